"""The integer likelihood against the formulas, written plainly."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from placing import bases, flip, index_of, mates, mutate, place_raw

from grayling import _align
from grayling._align import BIAS_BINS, BIAS_TERMS, GC
from grayling.model.classes import take_classes
from grayling.model.tables import LEVELS, STRANDS, Model, fixed, target_table
from grayling.model.terms import lengths
from grayling.model.terms.coverage import active_terms, mean_bias
from grayling.model.terms.edits import edit_terms
from grayling.model.terms.starts import log_coverage
from grayling.report.curves import coverage

LENGTHS = lengths.assumed_lengths(200, 50)
CORE = bases(240, 1)


def model_of(index, level="full", strandedness="unstranded", **terms):
    targets = target_table(index.tables, True)
    plain = {
        "target_terms": np.zeros(len(targets), np.int32),
        "length_terms": fixed(np.log(LENGTHS + 1e-30)),
        "room_terms": fixed(np.log(np.cumsum(LENGTHS) + 1e-30)),
        "edit_terms": fixed(edit_terms(np.zeros((4, 1024)), np.zeros((64, 4), int), 0, 1e-6)),
        "typical_length": 200,
    }
    return Model(index.tables.text, targets, LEVELS.index(level), STRANDS[strandedness], **plain | terms)


def weights_of(index, model, *reads):
    placed, _ = place_raw(index, [reads], LEVELS[model.level])
    weights = np.zeros(len(placed.placements), np.float32)
    _align.weigh_placements(model, placed, weights)
    return weights


def classes_of(index, model, fragments):
    table = _align.ClassTable(len(model.targets))
    wrong_strand, *_ = table.weigh(model, place_raw(index, fragments)[0])
    return take_classes(table, 1), wrong_strand


@pytest.mark.parametrize("quality", [10, 20, 30])
def test_a_mismatch_costs_what_its_quality_says(quality):
    index = index_of(CORE, mutate(CORE, 40))
    first, second = mates(CORE)
    error = 10 ** (-quality / 10)
    weights = weights_of(index, model_of(index), (first, chr(33 + quality) * 75), second)
    assert weights == pytest.approx([1, error / 3 / (1 - error)], rel=0.01)


def test_isoforms_are_weighed_by_the_fragment_length_that_each_implies():
    index = index_of(CORE, CORE[:120] + bases(60, 2) + CORE[120:])
    assert weights_of(index, model_of(index), *mates(CORE)) == pytest.approx([1, LENGTHS[300] / LENGTHS[240]], rel=0.01)


def test_a_single_read_needs_room_for_its_fragment():
    index = index_of(CORE + bases(900, 2), CORE[:150])
    assert weights_of(index, model_of(index), CORE[:75]) == pytest.approx([1, LENGTHS[:151].sum()], rel=0.01)


def test_rsems_start_position_term():
    sequences = [bases(100, 2) + CORE + bases(700, 3), bases(1500, 4) + CORE + bases(260, 5)]
    index, density = index_of(*sequences), np.linspace(0.2, 1.8, 20)
    model = model_of(index, "rsem", bias_terms=fixed(np.log(density)), coverage_terms=fixed(log_coverage(density)))
    expected = []
    for sequence in sequences:
        by_start = density[np.arange(len(sequence) - len(CORE) + 1) * 20 // len(sequence)]
        expected.append(by_start[sequence.index(CORE)] / by_start.sum())
    assert weights_of(index, model, *mates(CORE)) == pytest.approx(expected / max(expected), rel=0.02)


def test_equal_fragments_merge_and_placements_on_one_target_add_up():
    index = index_of(CORE + bases(1200, 2) + CORE, CORE)
    classes, _ = classes_of(index, model_of(index), [mates(CORE), mates(CORE), mates(flip(CORE))])
    assert (classes.counts.tolist(), classes.targets.tolist()) == ([3], [0, 1])
    assert classes.weights == pytest.approx([1, 0.5], rel=1 / 32)


@pytest.mark.parametrize("loss", [0.01, 0.02, 0.05, 0.4, 0.99, 1.93])
def test_a_weight_is_rounded_to_a_32nd_of_a_nat_and_is_right_on_average(loss):
    index = index_of(text := bases(1200, 3), text)
    model = model_of(index, target_terms=fixed([0, -loss]))
    classes, _ = classes_of(index, model, [mates(text[at : at + 200]) for at in range(1000)])
    losses = -np.log(classes.weights[1::2])
    assert set((32 * losses).round(3)) <= {np.floor(32 * loss), np.ceil(32 * loss)}
    assert np.average(losses, weights=classes.counts) == pytest.approx(loss, abs=1 / 256)


def test_a_stranded_library_drops_the_other_strand():
    index = index_of(CORE, flip(CORE), bases(240, 2))
    classes, wrong_strand = classes_of(index, model_of(index, "full", "reverse"), [mates(CORE), mates(bases(240, 2))])
    assert (classes.targets.tolist(), wrong_strand) == ([1], 1)


def test_noise_competes_for_a_very_short_read_alone():
    index = index_of(CORE + bases(900, 2), k=20)
    classes, _ = classes_of(index, model_of(index), [(CORE[:20],), (CORE[:75],)])
    assert classes.noise[0] == 0
    assert np.log(classes.noise[1]) == pytest.approx(20 * np.log(1 / 4), abs=0.5)


def plain_bias(bias, sequence, start, length):
    def word(letters):
        return sum(("ACTG".index(x) & 1) << at | ("ACTG".index(x) >> 1) << at + 4 for at, x in enumerate(letters))

    def distance(count, first, steps):
        octave = int(np.log2(count / first + 1))
        return steps * octave + int(((count / first + 1) / 2**octave - 1) * steps)

    padded, position = "AAA" + sequence + "AAA", start * 20 // len(sequence)
    around = padded[start : start + length + 6]
    gc = min(sum(map(around[3:-3].count, "GC")) * 25 // length, 24)
    bins = [position, *(distance(count, 64, 8) for count in (start, len(sequence) - start - length)), gc]
    bins += [word(side[at : at + 4]) for side in (around, flip(around)) for at in (0, 4, 8)]
    return np.exp(bias[range(BIAS_TERMS), bins].sum())


@pytest.fixture
def bias():
    logs = np.random.default_rng(1).normal(0, 0.3, (BIAS_TERMS, BIAS_BINS))
    logs[:GC] = np.cumsum(logs[:GC], axis=1) / 3  # positions change smoothly
    logs[:, -1] = 0
    return logs


def test_bias_weighs_each_placement_by_its_features(bias):
    sequences = [bases(100, 2) + CORE + bases(300, 3), bases(1500, 4) + CORE]
    index = index_of(*sequences)
    model = model_of(index, bias_terms=fixed(bias), active_bias=active_terms(bias))
    expected = np.array([plain_bias(bias, s, s.index(CORE), 240) for s in sequences])
    assert weights_of(index, model, *mates(CORE)) == pytest.approx(expected / expected.max(), rel=0.02)


def test_the_reports_coverage_is_what_the_kernel_applies(bias):
    bias[GC:] = 0
    index = index_of(sequence := bases(2000, 2))
    model = model_of(index, bias_terms=fixed(bias), active_bias=active_terms(bias))
    # Beside a copy of itself that stays in one place, so that the weights of all starts share a scale.
    placed, _ = place_raw(index, [mates(sequence[:200])], "full")
    pair = replace(placed, fragments=placed.fragments.copy(), placements=np.repeat(placed.placements, 2))
    pair.fragments["placement_count"], weights, by_start = 2, np.zeros(2, np.float32), np.zeros(1800)
    for start in range(len(by_start)):
        pair.placements["start"][1] = start
        _align.weigh_placements(model, pair, weights)
        by_start[start] = weights[1] / weights[0]
    names = "position", "decay_from_start", "decay_from_end"
    curves = {name: np.exp(logs).tolist() for name, logs in zip(names, bias, strict=False)}
    shown = coverage(SimpleNamespace(model=curves))
    assert shown == pytest.approx(by_start.reshape(-1, 100).mean(axis=1) / by_start.mean(), rel=0.01)


def test_mean_bias_is_near_the_sum_over_every_fragment(bias):
    sequences = [bases(500, 2), bases(600, 3).replace("AT", "GC") + bases(400, 4)]
    index = index_of(*sequences)
    model = replace(model_of(index), active_bias=active_terms(bias))
    sizes = range(62, 340, 7)
    expected = [
        sum(LENGTHS[size] * plain_bias(bias, s, at, size) for size in sizes for at in range(len(s) - size + 1))
        / sum(LENGTHS[size] * (len(s) - size + 1) for size in sizes)
        for s in sequences
    ]
    assert mean_bias(bias, model, LENGTHS, np.arange(2), 1) == pytest.approx(expected, rel=0.04)


def test_effective_length_is_the_mean_number_of_starts():
    two_sizes = np.zeros(1001)
    two_sizes[[100, 300]] = 0.5
    assert lengths.effective_lengths(two_sizes, np.array([150, 2000])).tolist() == [51, 1801]
