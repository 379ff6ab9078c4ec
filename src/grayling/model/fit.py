"""The fit step: learns the likelihood's terms from the subset, in turns with EM."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grayling._align import BIAS_BINS, BIAS_TERMS, POSITION_BINS
from grayling.data.index import Index
from grayling.data.library import Learned
from grayling.model.background import Background, learn_background
from grayling.model.background.patches import patch_targets
from grayling.model.foreign_fragments import allowed_accidents
from grayling.model.strand import Strand
from grayling.model.subset import Expectation, Subset
from grayling.model.tables import COVERAGE_STEPS, LEVELS, STRANDS, Model, Patches, fixed, target_table
from grayling.model.terms import lengths as fragment_lengths
from grayling.model.terms.bias import DECAY_TERMS, active_terms, bias_curves, mean_bias, refit_bias
from grayling.model.terms.decay import Decay, find_decay
from grayling.model.terms.edits import VARIANT_RATE, edit_terms, mismatch_rates
from grayling.model.terms.lumps import Sites, find_sites
from grayling.model.terms.overhang import OFF_CENTER_CHANCE, Overhang
from grayling.options import MAX_FRAGMENT, AlignOptions
from grayling.place.placed import EDIT_VALUES, LONE, OVERHANG
from grayling.place.survey import Survey

# For each turn, the EM passes before the terms are learned again. RSEM learns its model in its first ten passes.
_TURNS = {"pseudo": [8], "rsem": [1] * 10, "full": [6] * 6}
_USUAL_TURNS = 3  # decay and overhangs move many fragments between transcripts, and so take the further turns
_SWEEPS = 2
# With fewer fragments, most transcripts have so few that EM can move them to wherever the bias is highest, and a
# false bias feeds itself. In simulation, a true one is then no longer worth correcting.
FEWEST_FOR_BIAS = 20_000
_UNCORRECTED_LENGTH = 100.0  # every target's effective length in a 3' tag library; the value is salmon's


@dataclass(frozen=True)
class Fitted:
    model: Model
    effective_lengths: NDArray[np.float64]
    fragment_lengths: NDArray[np.float64]
    curves: dict[str, list[float]]
    background: Background
    learned: Learned
    sites: Sites | None  # where coverage is lumpy


def fit(index: Index, survey: Survey, strand: Strand, traits: Learned, options: AlignOptions, threads: int) -> Fitted:
    terms = _Terms(index, survey, strand, traits, options, threads)
    for turn, passes in enumerate(_TURNS[options.evidence]):
        if options.evidence == "full" and turn == _USUAL_TURNS and not (terms.decay or terms.overhang.matters):
            break
        model, effective_lengths = terms.tabulate(terms.subset.targets)
        expectation = terms.subset.expect(model, effective_lengths, passes)
        terms.learn(model, expectation)
    model, effective_lengths = terms.tabulate(np.arange(len(terms.blank.targets)))
    sites = None
    # Tags and overhanging fragments fit in part, and lie unevenly, by their nature.
    if options.evidence == "full" and options.length_correction and not terms.overhang.matters and not terms.has_tags:
        # With the genome, unspliced RNA has a place of its own.
        model = replace(model, doubts_partial=not index.chromosomes)
        sites = find_sites(model, terms.subset, expectation, terms.bias, terms.lengths, survey.lowest_tier)
        terms.learned = replace(terms.learned, lumpiness=round(sites.lumpiness, 3))
        model, sites = (sites.marked_in(model, effective_lengths), sites) if sites.lumpiness else (model, None)
    return Fitted(model, effective_lengths, terms.lengths, terms.curves(), terms.background, terms.learned, sites)


class _Terms:
    """The terms as learned so far."""

    def __init__(
        self, index: Index, survey: Survey, strand: Strand, traits: Learned, options: AlignOptions, threads: int
    ) -> None:
        self.level, self.paired, self.threads = options.evidence, survey.paired, threads
        self.length_correction = options.length_correction
        full, placed = self.level == "full", survey.subset()
        extent = int(np.median(placed.placements["length"])) if len(placed.placements) else 0
        self.background = learn_background(index, survey, placed, strand) if full else Background(strand.leak)
        strand = replace(strand, leak=self.background.leak)
        targets = target_table(index.tables, with_unspliced=full)
        patches = self.background.patches
        self.patches = slice(len(targets), None)
        targets = np.concatenate([targets, patch_targets(patches, MAX_FRAGMENT)])
        self.target_lengths = np.ascontiguousarray(targets["length"])
        self.leak = strand.leak * full
        self.blank = Model(
            text=index.tables.text,
            targets=targets,
            # A tag's place on its transcript says nothing, so RSEM's term for starts has to go.
            level=LEVELS.index("full" if self.level == "rsem" and not self.length_correction else self.level),
            strands=STRANDS[strand.strandedness],
            target_terms=np.zeros(len(targets), np.int32),
            allowances=allowed_accidents(survey.transcripts, strand),
            paired=self.paired,
            leak_term=int(fixed(np.log(self.leak / (1 - self.leak)))) if self.leak else 0,
            patches=Patches(
                patches["key"].copy(),
                patches["key"] + patches["length"],
                len(patches),
                self.patches.start,
                strand.strandedness != "unstranded",
            ),
            read_is_fragment=self.level == "rsem" and not self.paired and options.fragment_mean is None,
        )
        priors = np.zeros(len(targets))
        priors[self.patches] = patches["shape"] / 2**survey.lowest_tier
        self.subset = Subset(placed, self.blank, priors, threads)
        self.bases = survey.subset_bases()
        self.overhang = Overhang(self.paired, extent)
        self.decay: Decay | None = None
        self.learned = replace(traits, dna=self.background.dna, piles=self.background.piles)
        self.learns_lengths = self.paired or self.blank.read_is_fragment
        if self.learns_lengths:
            self.lengths = (
                fragment_lengths.even_lengths() if self.level == "rsem" else fragment_lengths.assumed_lengths()
            )
        else:
            self.lengths = fragment_lengths.assumed_lengths(options.fragment_mean, options.fragment_sd)
        self.floor = VARIANT_RATE if self.level == "full" else 1e-6
        self.edits = np.zeros((4, EDIT_VALUES))
        self.edit_terms = edit_terms(self.edits, np.zeros_like(self.bases), 0, self.floor)
        self.starts = np.ones(POSITION_BINS)  # RSEM's start density, with mean 1
        self.bias = np.zeros((BIAS_TERMS, BIAS_BINS))

    @property
    def has_tags(self) -> bool:
        return self.decay is not None and self.decay.kind.endswith("tags")

    def learn(self, model: Model, expectation: Expectation) -> None:
        if self.learns_lengths and self.level == "full":
            starts = fragment_lengths.effective_lengths(self.lengths, self.target_lengths)
            starts *= np.maximum(fragment_lengths.fitting_share(self.lengths, self.target_lengths), 0.1)
            rates = self.subset.counts / starts
            self.lengths = fragment_lengths.learned_lengths(expectation.lengths, self.target_lengths, rates)
        elif self.learns_lengths:
            self.lengths = fragment_lengths.observed_lengths(expectation.lengths)
        self.edits = expectation.edits
        self.edit_terms = edit_terms(self.edits, self.bases, self.subset.size * (1 + self.paired), self.floor)
        if self.length_correction and self.level == "rsem":
            self.starts = (expectation.starts + 1e-3) / (expectation.starts + 1e-3).mean()
        if self.level == "full":
            self._learn_coverage(self.subset.drawn(model, expectation))
            model = replace(model, active_bias=active_terms(self.bias))
        if self.length_correction and self.level == "full" and self.subset.size >= FEWEST_FOR_BIAS:
            self.bias = refit_bias(self.bias, model, self.subset, expectation, self.paired, _SWEEPS)

    def _learn_coverage(self, drawn: NDArray[Any]) -> None:
        self.overhang.learn(drawn, self.lengths, self.target_lengths)
        # A lone mate's fragment is a guess, but single reads have nothing better.
        drawn = drawn.compress(drawn["flags"] & (OVERHANG | LONE * self.paired) == 0)
        positions, self.decay = find_decay(drawn, self.target_lengths, self.subset.size < FEWEST_FOR_BIAS)
        self.bias[DECAY_TERMS] = 0
        if self.decay:
            self.bias[self.decay.term, : len(self.decay.logs)] = self.decay.logs
        self.learned = replace(
            self.learned,
            coverage=self.decay.kind if self.decay else "even" if positions.enough else "unknown",
            three_prime_share=round(positions.three_prime_share(), 3),
            overhang=round(self.overhang.rate, 3) if self.overhang.matters else 0,
        )

    def tabulate(self, wanted: NDArray[np.int64]) -> tuple[Model, NDArray[np.float64]]:
        """The model, and effective lengths that are right for the `wanted` targets."""
        effective, starts = self.overhang.lengths(self.lengths, self.target_lengths)
        target_terms = np.log(effective / starts)
        possible = np.maximum(self.lengths, 1e-30)
        model = replace(
            self.blank,
            edit_terms=fixed(self.edit_terms),
            length_terms=fixed(np.log(possible)),
            room_terms=fixed(np.log(self.overhang.room(possible))),
            bias_terms=fixed(self.bias),
            active_bias=active_terms(self.bias),
            typical_length=round(float(np.sum(self.lengths * fragment_lengths.LENGTHS))),
            off_center_term=int(fixed(np.log(OFF_CENTER_CHANCE))),
        )
        means = np.ones(len(effective))
        if self.level == "rsem" and self.length_correction:
            model = replace(
                model, bias_terms=fixed(np.log(self.starts)), coverage_terms=fixed(_log_coverage(self.starts))
            )
            target_terms += np.log(effective)
        elif self.bias.any():
            targets = model.targets.copy()
            targets[self.patches] = patch_targets(self.background.patches, model.typical_length)
            # No placement is ever on a span: its patches stand for it.
            wanted = wanted[(wanted < model.transcript_count) | (wanted >= self.patches.start)]
            means = mean_bias(self.bias, replace(model, targets=targets), self.lengths, wanted, self.threads)
            # Only ratios matter. On this scale, the typical fragment's transcript keeps its plain effective length.
            count = model.transcript_count
            scale = np.average(means[:count], weights=self.subset.counts[:count] + 1e-9)
            effective[:count] *= means[:count] / scale
            target_terms -= np.log(scale)
        if not self.length_correction:
            if self.decay:  # then the reads have shown over how many bases a tag spreads
                target_terms += np.log(_UNCORRECTED_LENGTH / effective)
            else:
                model, target_terms = replace(model, room_terms=np.zeros_like(model.room_terms)), 0 * target_terms
            effective[:] = _UNCORRECTED_LENGTH
        # A Gamma prior acts as further fragments, which `priors` adds, on further length.
        patches = self.background.patches
        effective[self.patches] = patches["room"] + patches["shape"] / patches["level"]
        target_terms[self.patches] = -np.log(means[self.patches] * (1 - self.leak))
        overhang_terms = target_terms + np.log(self.overhang.against_inside(starts, self.target_lengths))
        return replace(model, target_terms=fixed(target_terms), overhang_terms=fixed(overhang_terms)), effective

    def curves(self) -> dict[str, list[float]]:
        if self.level == "pseudo":
            return {}
        rates = mismatch_rates(self.edits, self.bases, self.floor).sum(axis=2).mean(axis=1)
        curves = {"error_rate": (rates * self.bases.any(axis=1)).round(7).tolist()}
        if self.level == "rsem":
            return curves | {"position": self.starts.round(4).tolist()}
        return curves | bias_curves(self.bias)


def _log_coverage(density: NDArray[np.float64]) -> NDArray[np.float64]:
    """The log of the mean density from a transcript's start up to each step."""
    steps = np.maximum(np.arange(COVERAGE_STEPS + 1), 1) / COVERAGE_STEPS
    cumulative = np.concatenate([[0], np.cumsum(density)]) / len(density)
    return np.asarray(np.log(np.interp(steps, np.linspace(0, 1, len(cumulative)), cumulative) / steps))
