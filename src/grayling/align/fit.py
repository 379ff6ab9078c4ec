"""The fit step: learns the likelihood's terms from the subset, in turns with EM."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from grayling._align import BIAS_BINS, BIAS_TERMS, POSITION_BINS
from grayling.align import lengths as fragment_lengths
from grayling.align.bias import active_terms, bias_curves, mean_bias, refit_bias
from grayling.align.edits import VARIANT_RATE, edit_terms, mismatch_rates
from grayling.align.model import COVERAGE_STEPS, LEVELS, STRANDS, Model, fixed, target_table
from grayling.align.placed import EDIT_VALUES
from grayling.align.subset import Expectation, Subset
from grayling.align.survey import Survey
from grayling.index import SeedTables
from grayling.options import AlignOptions, Strandedness

# For each turn, the EM passes before the terms are learned again. RSEM learns its model in its first ten passes.
_TURNS = {"pseudo": [8], "rsem": [1] * 10, "full": [6, 6, 6]}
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


def fit(tables: SeedTables, survey: Survey, strandedness: Strandedness, options: AlignOptions, threads: int) -> Fitted:
    terms = _Terms(tables, survey, strandedness, options, threads)
    for passes in _TURNS[options.evidence]:
        model, effective_lengths = terms.tabulate(terms.subset.targets)
        terms.learn(model, terms.subset.expect(model, effective_lengths, passes))
    model, effective_lengths = terms.tabulate(np.arange(len(terms.blank.targets)))
    return Fitted(model, effective_lengths, terms.lengths, terms.curves())


class _Terms:
    """The terms as learned so far."""

    def __init__(
        self, tables: SeedTables, survey: Survey, strandedness: Strandedness, options: AlignOptions, threads: int
    ) -> None:
        self.level, self.paired, self.threads = options.evidence, survey.paired, threads
        self.length_correction = options.length_correction
        targets = target_table(tables, with_unspliced=self.level == "full")
        self.target_lengths = np.ascontiguousarray(targets["length"])
        self.subset = Subset(survey.subset(), len(targets), threads)
        self.bases = survey.subset_bases()
        self.blank = Model(
            text=tables.text,
            targets=targets,
            # A tag's place on its transcript says nothing, so RSEM's term for starts has to go.
            level=LEVELS.index("full" if self.level == "rsem" and not self.length_correction else self.level),
            strands=STRANDS[strandedness],
            target_terms=np.zeros(len(targets), np.int32),
            read_is_fragment=self.level == "rsem" and not self.paired and options.fragment_mean is None,
        )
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
        if self.length_correction and self.level == "full" and self.subset.size >= FEWEST_FOR_BIAS:
            self.bias = refit_bias(self.bias, model, self.subset, expectation, self.paired, _SWEEPS)

    def tabulate(self, wanted: NDArray[np.int64]) -> tuple[Model, NDArray[np.float64]]:
        """The model, and effective lengths that are right for the `wanted` targets."""
        effective = fragment_lengths.effective_lengths(self.lengths, self.target_lengths)
        target_terms = -np.log(fragment_lengths.fitting_share(self.lengths, self.target_lengths))
        possible = np.maximum(self.lengths, 1e-30)
        model = replace(
            self.blank,
            edit_terms=fixed(self.edit_terms),
            length_terms=fixed(np.log(possible)),
            room_terms=fixed(np.log(np.cumsum(possible))),
            bias_terms=fixed(self.bias),
            active_bias=active_terms(self.bias),
            typical_length=round(float(np.sum(self.lengths * fragment_lengths.LENGTHS))),
        )
        if not self.length_correction:
            room_terms = np.zeros_like(model.room_terms)
            return replace(model, room_terms=room_terms), np.full(len(effective), _UNCORRECTED_LENGTH)
        if self.level == "rsem":
            model = replace(
                model, bias_terms=fixed(np.log(self.starts)), coverage_terms=fixed(_log_coverage(self.starts))
            )
            target_terms += np.log(effective)
        elif self.bias.any():
            means = mean_bias(self.bias, model, self.lengths, wanted, self.threads)
            # Only ratios matter. On this scale, the typical fragment's transcript keeps its plain effective length.
            scale = np.average(means, weights=self.subset.counts * (model.targets["unspliced"] == 0) + 1e-9)
            effective *= means / scale
            target_terms -= np.log(scale)
        return replace(model, target_terms=fixed(target_terms)), effective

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
