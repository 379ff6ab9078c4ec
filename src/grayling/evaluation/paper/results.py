"""From one dataset's measurements to the rows of each figure's table."""

from collections.abc import Iterator
from itertools import combinations
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from grayling.data.arrays import Floats
from grayling.evaluation.compare.errors import present, relative_differences
from grayling.evaluation.paper.mixtures import blend_errors, in_order, ratio_errors
from grayling.evaluation.paper.scores import accuracy, gene_tpm_error, interval, mard, spearman
from grayling.evaluation.paper.tables import Row, column, grouped, read_columns, read_notes, read_rows, where
from grayling.evaluation.paper.tools import GPU, WITH_BAM
from grayling.store.comparison import read_compared_transcripts, read_comparison

LEVELS = ["transcript", "gene"]
# The lower edge of each stratum.
ABUNDANCE = {"0": 0, "1-10": 0.5, "11-100": 10.5, "101-1k": 100.5, ">1k": 1000.5}
AMBIGUITY = {"none": 0, "<10%": 1e-12, "10-50%": 0.1, ">50%": 0.5, "all": 1}
STRATA = {"abundance": ABUNDANCE, "ambiguity": AMBIGUITY}
_SCORES = ["mard", "rare_mard", "gene_mard", "spearman", "misplaced_percent", "lost_percent", "gene_tpm"]
_FEWEST_IN_BLENDS = 20  # fragments, in the mean of all methods


class Results:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._runs = read_rows(folder / "runs.parquet")
        self.notes = read_notes(folder / "runs.parquet")
        self._columns = read_columns(folder / "counts.parquet")
        _, self._firsts, self._genes = np.unique(
            self._columns["gene"].to_pylist(), return_index=True, return_inverse=True
        )

    def approximation(self) -> Iterator[Row]:
        table = read_comparison(self._folder / "comparison.parquet")[0]
        yield from (row for row in table.to_pylist() if row["stratified_by"] != "abundance")

    def alignment(self) -> Iterator[Row]:
        keys = "replicate", "method", "fragments", "threads", "seconds", "megabytes", "mard"
        yield from ({key: run[key] for key in keys} for run in self.accuracy())

    def accuracy(self) -> Iterator[Row]:
        for run in where(self._runs, half=0):
            scores = dict.fromkeys(_SCORES)
            if self._knows("truth", run):
                true = self._values(f"truth{run['replicate']}")
                scores |= accuracy(self._counts(run), true, self._genes)
                if self._knows("profile", run):
                    tpm, true_tpm = self._values(f"{run['key']}_tpm"), self._values(f"profile{run['replicate']}")
                    scores["gene_tpm"] = gene_tpm_error(tpm, true_tpm, true, self._genes)
            yield {key: value for key, value in run.items() if key not in ("key", "half", "mix")} | scores

    def errors(self) -> Iterator[Row]:
        """All methods are scored on the libraries on which all ran, and each way of counting is scored once."""
        scored = [run for run in where(self._runs, half=0) if self._knows("truth", run)]
        scored = [run for run in scored if run["method"] not in (GPU.name, WITH_BAM.name)]
        libraries = grouped(scored, "replicate").values()
        fullest = max((set(column(runs, "method")) for runs in libraries), key=len, default=None)
        shared = [run for runs in libraries if set(column(runs, "method")) == fullest for run in runs]
        for method, runs in grouped(shared, "method").items():
            for level in LEVELS:
                true = np.array([self._summed(self._values(f"truth{run['replicate']}"), level) for run in runs])
                errors = relative_differences(np.array([self._summed(self._counts(run), level) for run in runs]), true)
                own = self._values(f"{level}_own")[self._firsts if level == "gene" else slice(None)]
                for by, values in {"abundance": true, "ambiguity": np.broadcast_to(own, true.shape)}.items():
                    strata = np.digitize(values, list(STRATA[by].values())) - 1
                    for number, stratum in enumerate(STRATA[by]):
                        if (inside := strata == number).any():
                            place = {"method": method, "level": level, "stratified_by": by, "stratum": stratum}
                            yield place | self._mean_error(errors, inside, level)

    def convergence(self) -> Iterator[Row]:
        for row in where(read_comparison(self._folder / "comparison.parquet")[0].to_pylist(), stratified_by="all"):
            yield {key: value for key, value in row.items() if key not in ("stratified_by", "stratum", "mard_to_truth")}

    def network(self) -> Iterator[Row]:
        columns = ["name", "gene", "group", "ambiguity", "em", "neural", "neural_polished"]
        yield from read_compared_transcripts(self._folder / "transcripts.parquet")[0].select(columns).to_pylist()

    def agreement(self) -> Iterator[Row]:
        for first, second in zip(where(self._runs, half=1), where(self._runs, half=2), strict=True):
            yield from self._agreement("halves", first, second)
        if where(self._runs, half=1):
            for first, second in combinations(where(self._runs, replicate=1, half=0), 2):
                yield from self._agreement("methods", first, second)
        for run in where(self._runs, half=0):
            for kind, level in {"concentrations": "transcript", "qpcr": "gene"}.items():
                if self._knows(kind, run):
                    known = self._values(f"{kind}{run['replicate']}")[self._firsts if level == "gene" else slice(None)]
                    tpm, measured = self._summed(self._values(f"{run['key']}_tpm"), level), ~np.isnan(known)
                    yield _agreement_row(kind, run, None, level, None, spearman(tpm[measured], known[measured]))

    def time(self) -> Iterator[Row]:
        yield from read_rows(self._folder / "phases.parquet")

    def intervals(self) -> Iterator[Row]:
        yield from read_comparison(self._folder / "comparison.parquet")[1].get("intervals", [])

    def splicing(self) -> Iterator[Row]:
        yield from read_rows(self._folder / "splicing.parquet")

    def mixtures(self) -> Iterator[Row]:
        """All methods are judged on the same transcripts and genes, which their mean picks."""
        runs = [run for run in where(self._runs, half=0) if run["mix"] is not None]
        mixes = sorted(grouped(runs, "mix"))
        methods = {name: own for name, own in grouped(runs, "method").items() if sorted(grouped(own, "mix")) == mixes}
        for level in LEVELS if methods else ():
            tpms = {name: self._blends(own, "tpm", level) for name, own in methods.items()}
            counts = np.mean([self._blends(own, "count", level) for own in methods.values()], axis=0)[[0, -1]]
            second, first = np.mean(list(tpms.values()), axis=0)[[0, -1]]
            seen = counts.max(axis=0) >= _FEWEST_IN_BLENDS
            differing = seen & (np.maximum(first, second) >= 2 * np.minimum(first, second))
            known = np.array([self._concentrations(where(runs, mix=mix)[0]) for mix in (0, 1)])
            for method, tpm in tpms.items():
                scores = {"in_order": in_order(tpm[:, differing], np.sign(first - second)[differing])}
                scores["blend_error"] = blend_errors(tpm[:, seen], np.array(mixes))
                if (
                    level == "transcript"
                    and (spiked := ((known > 0) & (counts >= _FEWEST_IN_BLENDS)).all(axis=0)).any()
                ):
                    scores["spike_in_error"] = ratio_errors(tpm[:, spiked], known[:, spiked])
                for measure, values in scores.items():
                    place = {"method": method, "level": level, "measure": measure, "size": len(values)}
                    yield place | {"value": float(values.mean()) if len(values) else None}

    def _blends(self, runs: list[Row], measure: str, level: str) -> Floats:
        """The mean over each blend's libraries."""
        by_mix = [own for _, own in sorted(grouped(runs, "mix").items())]
        means = [np.mean([self._values(f"{run['key']}_{measure}") for run in own], axis=0) for own in by_mix]
        return np.array([self._summed(mean, level) for mean in means])

    def _concentrations(self, run: Row) -> Floats:
        known = self._knows("concentrations", run)
        return self._values(f"concentrations{run['replicate']}") if known else np.zeros(len(self._genes))

    def _agreement(self, between: str, first: Row, second: Row) -> Iterator[Row]:
        for level in LEVELS:
            pair = [present(self._summed(self._counts(run), level)) for run in (first, second)]
            yield _agreement_row(between, first, second["method"], level, mard(*pair), spearman(*pair))

    def _mean_error(self, errors: Floats, inside: NDArray[np.bool_], level: str) -> Row:
        # Isoforms of a gene err together, so it is genes that are resampled.
        sums, sizes = (
            np.array([self._summed(row, "gene") for row in each]) if level == "transcript" else each
            for each in (errors * inside, inside.astype(np.float64))
        )
        low, high = interval(sums, sizes)
        size = {"replicates": len(errors), "size": int(inside.sum())}
        return size | {"mard": float(errors[inside].mean()), "low": low, "high": high}

    def _knows(self, kind: str, run: Row) -> bool:
        return f"{kind}{run['replicate']}" in self._columns.column_names

    def _values(self, name: str) -> Floats:
        return np.asarray(self._columns[name].to_numpy())

    def _counts(self, run: Row) -> Floats:
        return self._values(f"{run['key']}_count")

    def _summed(self, values: Floats, level: str) -> Floats:
        return np.bincount(self._genes, values).astype(np.float64) if level == "gene" else values


def _agreement_row(
    between: str, run: Row, other: str | None, level: str, difference: float | None, correlation: float | None
) -> Row:
    place = {"between": between, "replicate": run["replicate"], "method": run["method"], "other": other}
    return place | {"level": level, "mard": difference, "spearman": correlation}
