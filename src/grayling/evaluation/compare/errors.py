"""Errors of an answer, overall and by stratum. Transcripts that the evidence cannot tell apart are judged as one."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from grayling.data.arrays import Floats
from grayling.data.evidence import Evidence, Kind
from grayling.estimate.problem import Problem

_ABSENT_BELOW = 0.5
_ABUNDANCES = {"0-1": 0, "1-10": 1, "10-100": 10, "100-1000": 100, "1000+": 1000}
# Of the fragments that fit a transcript, all (unique), some (shared) or none (ambiguous) fit it alone.
_AMBIGUITIES = ["unique", "shared", "ambiguous", "indistinguishable"]


def present(counts: Floats) -> Floats:
    return np.where(counts < _ABSENT_BELOW, 0, counts)


def relative_differences(counts: Floats, others: Floats) -> Floats:
    """Their mean is the MARD."""
    counts, others = present(counts), present(others)
    return np.asarray(np.abs(counts - others) / np.maximum(counts + others, _ABSENT_BELOW))


class Judge:
    """Arrays given to it have an entry for every target."""

    def __init__(self, evidence: Evidence, problem: Problem, optimum: Floats, truth: Floats | None) -> None:
        self._targets, self._optimum, self._truth = evidence.targets, optimum, truth
        self._groups, self._unique = problem.groups(), problem.unique_fragments
        self._is_transcript = evidence.targets.kinds == Kind.TRANSCRIPT
        self._leaders = np.unique(self._groups[self._is_transcript])
        linked = problem.for_all_targets(np.diff(problem.component_targets)[problem.target_components] * 1.0) > 1
        grouped = np.bincount(self._groups)[self._groups] > 1
        self._ambiguity = np.select([grouped, ~linked, self._unique > 0], [3, 0, 1], 2)
        # Rounded, since a count of exactly 1 or 10 is common and must not fall either side by chance.
        bins = np.digitize(self._by_group(optimum).round(3), list(_ABUNDANCES.values())) - 1
        self._strata = {("all", "all"): np.ones(len(self._leaders), bool)}
        self._strata |= {("abundance", name): bins == number for number, name in enumerate(_ABUNDANCES)}
        ambiguity = self._ambiguity[self._leaders]
        self._strata |= {("ambiguity", name): ambiguity == number for number, name in enumerate(_AMBIGUITIES)}

    def _by_group(self, counts: Floats) -> Floats:
        return np.asarray(np.bincount(self._groups, counts * self._is_transcript)[self._leaders].astype(np.float64))

    def errors(self, counts: Floats) -> Iterator[dict[str, Any]]:
        """A row for each stratum that has transcripts; a group counts as one."""
        counts = self._by_group(counts)
        to_em = relative_differences(counts, self._by_group(self._optimum))
        to_truth = None if self._truth is None else relative_differences(counts, self._by_group(self._truth))
        for (stratified_by, stratum), chosen in self._strata.items():
            if chosen.any():
                yield {
                    "stratified_by": stratified_by,
                    "stratum": stratum,
                    "transcripts": int(chosen.sum()),
                    "mard_to_em": float(to_em[chosen].mean()),
                    "mard_to_truth": None if to_truth is None else float(to_truth[chosen].mean()),
                }

    def table(self, answers: dict[str, Floats]) -> pa.Table:
        names = pa.array(self._targets.names, pa.string())
        columns = {
            "name": names,
            "gene": pa.array(self._targets.genes, pa.string()),
            "unique_count": self._unique,
            "group": names.take(pa.array(self._groups, mask=self._ambiguity != 3)),
            "ambiguity": pa.array(_AMBIGUITIES).take(self._ambiguity),
            "em": self._optimum,
            **answers,
            "truth": pa.nulls(len(names), pa.float64()) if self._truth is None else self._truth,
        }
        return pa.table(columns).filter(self._is_transcript)
