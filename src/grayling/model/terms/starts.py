"""RSEM's density of starts, by the share of the transcript's length."""

import numpy as np

from grayling._align import POSITION_BINS
from grayling.data.arrays import Floats
from grayling.model.subset import Expectation, Subset
from grayling.model.tables import COVERAGE_STEPS, fixed
from grayling.model.terms import Draft, Term


class Starts(Term):
    density: Floats = np.ones(POSITION_BINS)  # with mean 1

    def learn(self, draft: Draft, subset: Subset, expectation: Expectation) -> float:
        self.density = (expectation.starts + 1e-3) / (expectation.starts + 1e-3).mean()
        return 0

    def tabulate(self, draft: Draft) -> None:
        draft.set(bias_terms=fixed(np.log(self.density)), coverage_terms=fixed(log_coverage(self.density)))
        draft.logs += np.log(draft.effective)

    def describe(self, draft: Draft) -> None:
        draft.curves["position"] = self.density.round(4).tolist()


def log_coverage(density: Floats) -> Floats:
    """The log of the mean density from a transcript's start up to each step."""
    steps = np.maximum(np.arange(COVERAGE_STEPS + 1), 1) / COVERAGE_STEPS
    cumulative = np.concatenate([[0], np.cumsum(density)]) / len(density)
    return np.asarray(np.log(np.interp(steps, np.linspace(0, 1, len(cumulative)), cumulative) / steps))
