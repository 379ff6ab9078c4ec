from dataclasses import replace

import numpy as np
import pytest
from made_samples import made_sample, made_study

from grayling.qc.similarity import compare_samples
from grayling.report.curves import CURVES, coverage, priming
from grayling.study.sample_sheet import natural


def test_numbers_in_names_sort_by_their_value():
    names = ["1", "a", "patient_2", "Patient_03", "patient_10", "patient_10b", "s" + "9" * 5000]
    assert sorted(reversed(names), key=natural) == names


def test_the_first_component_separates_conditions_and_neighbors_share_one():
    similarity = compare_samples(made_study(9)[:-1])
    assert np.sign(similarity.coordinates[:, 0]).tolist() == [-1, 1] * 4
    assert similarity.explained[0] > 0.7
    assert all(int(name[-1]) % 2 == int(other[-1]) % 2 for name, (other, _) in similarity.nearest().items())


def test_depth_alone_makes_no_difference_between_samples():
    sample = made_sample("shallow")
    similarity = compare_samples([sample, replace(sample, name="deep", counts=16 * sample.counts)])
    assert similarity.nearest()["shallow"] == ("deep", pytest.approx(1))
    assert not similarity.coordinates.any()


def test_coverage_is_the_product_of_the_position_terms():
    rising = np.linspace(1, 3, 20)
    by_length = [*[1.0] * 40, *(1 / rising), *[1.0] * 40]
    alone = coverage(made_sample("a", model={"position": rising.tolist()}).library)
    assert alone == pytest.approx(rising[:18] / rising[:18].mean())
    both = made_sample("a", model={"position": rising.tolist(), "position_by_length": by_length})
    assert coverage(both.library) == pytest.approx(np.ones(18))


def test_priming_shows_the_place_of_a_favored_base():
    # G, which has both of its bits set, is three times as likely at the second place of the second word.
    words = [3.0 if word & 0b0010_0010 == 0b0010_0010 else 1.0 for word in range(256)]
    context = [*[1.0] * 256, *words, *[1.0] * 256]
    library = made_sample("a", model={"start_context": context, "end_context": context}).library
    assert priming(library) == pytest.approx([1] * 5 + [3] + [1] * 6)
    (curve,) = (each for each in CURVES if each.title == "Sequence at fragment ends")
    assert curve.of(library) == pytest.approx([np.nan] * 4 + [1, 3, 1, 1] + [np.nan] * 4, nan_ok=True)
