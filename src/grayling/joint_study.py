"""Joins a study's evidence to its differences. Each sample is read twice, so that memory holds only a few."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import numpy as np

from grayling.data.arrays import Floats
from grayling.data.differences import Differences, Joint
from grayling.data.evidence import Evidence, Kind
from grayling.devices import open_solver
from grayling.errors import GraylingError
from grayling.estimate import joint
from grayling.estimate.problem import Problem
from grayling.estimate.solver import Solver
from grayling.io.atomic import claiming_folder
from grayling.pipeline import Run
from grayling.qc.confounding import Traits, confounders
from grayling.qc.failures import failures
from grayling.qc.samples import listed
from grayling.store.differences import MARKS, write_differences
from grayling.store.evidence import read_evidence
from grayling.study import edger
from grayling.study.contrast import Contrast
from grayling.study.design import Design, read_designs
from grayling.study.folders import by_sample, in_sheet
from grayling.study.sample_sheet import composed
from grayling.study.tester import tester
from grayling.threads import map_threads

Result = TypeVar("Result")

_MOST_AT_ONCE = 8  # samples
_MOST_TRIED = 8  # samples, whose fragments are held out


@dataclass(frozen=True)
class _Alone:
    estimates: Floats
    votes: Floats
    traits: Traits


def find_differences(
    folders: Sequence[Path], sheet: Path, contrasts: Sequence[str], blocks: Sequence[str], output: Path, run: Run
) -> dict[str, Differences]:
    """By the name of its folder in `output`."""
    names, designs = read_designs(sheet, contrasts, blocks)
    places = {composed(name): place for name, place in in_sheet(by_sample(folders), sheet, names, run.warn).items()}
    paths = {name: _evidence_in(places[name]) for name in names if name in places}
    left_out = {name: "no folder was given for it" for name in names if name not in paths}
    _without(designs, left_out)
    tester()
    with claiming_folder(output, MARKS):
        study = _Study(paths, run)
        alone = dict(zip(paths, study.map(study.alone, list(paths)), strict=True))
        for name, finding in zip(paths, failures([each.traits.library for each in alone.values()]), strict=True):
            if finding or not alone[name].votes.any():
                cause = f"{finding.topic}: {finding.seen.rstrip('.')}" if finding else "no transcript has a count"
                left_out[name] = f"it failed ({cause})"
                del alone[name]
        usable = _without(designs, left_out)
        together = study.together(alone)
        edger.use_threads(run.threads)
        found = {}
        for asked, design in zip(designs, usable, strict=True):
            warnings = _causes(asked.groups, left_out)
            if asked.unlabeled:
                whose = f"whose {asked.column} is empty, or like no other sample's"
                warnings.append(f"The test leaves out {listed(asked.unlabeled)}, {whose}.")
            warnings += confounders(design, [alone[name].traits for name in design.samples])
            found[design.folder] = Contrast(together, design).differences(warnings)
        write_differences(output, together, found)
    tested = {name for design in designs for name in design.groups}
    run.warn(_causes([name for name in paths if name not in tested], left_out))
    run.warn(dict.fromkeys(study.warnings))
    run.warn(f"{name}: {warning}" for name, each in found.items() for warning in each.account.warnings)
    return found


def _evidence_in(folder: Path) -> Path:
    if not (path := folder / "evidence.parquet").exists():
        raise GraylingError(
            f"{folder} has no evidence.parquet. Run `grayling quant` with --keep-evidence, or give the folders of a "
            "workflow's results/align."
        )
    return path


def _without(designs: Sequence[Design], left_out: dict[str, str]) -> list[Design]:
    kept = []
    for design in designs:
        try:
            kept.append(design.among(design.groups.keys() - left_out.keys()))
        except GraylingError as error:
            raise GraylingError(" ".join([str(error), *_causes(design.groups, left_out)[:3]])) from None
    return kept


def _causes(names: Iterable[str], left_out: dict[str, str]) -> list[str]:
    return [f"{name} is left out, since {left_out[name]}." for name in names if name in left_out]


class _Study:
    def __init__(self, paths: dict[str, Path], run: Run) -> None:
        self._paths, self._run, self.warnings = paths, run, list[str]()
        self._at_once = 1 if run.device == "gpu" else min(run.threads, len(paths), _MOST_AT_ONCE)
        self._first = read_evidence(next(iter(paths.values())))
        self._size = int(np.count_nonzero(self._first.targets.kinds == Kind.TRANSCRIPT))

    def map(self, work: Callable[[str], Result], names: Sequence[str]) -> list[Result]:
        return map_threads(work, names, self._at_once)

    def alone(self, name: str) -> _Alone:
        evidence = self._read(name)
        sample = self._sample(evidence)
        own = sample.alone()
        return _Alone(own, sample.votes(own), Traits(evidence.library, sample.unspliced_share(own)))

    def together(self, alone: dict[str, _Alone]) -> Joint:
        names, votes = list(alone), sum((each.votes for each in alone.values()), np.zeros(self._size))

        def predictions(name: str) -> Floats:
            others = np.maximum(votes - alone[name].votes, 0)
            return self._sample(self._read(name)).predictions(alone[name].estimates, others)

        strength = joint.strength_from(self.map(predictions, sorted(names)[:: -(-len(names) // _MOST_TRIED)]))
        counts, lengths = (np.empty((self._size, len(names)), order="F") for _ in range(2))

        def estimate(name: str) -> Floats:
            sample = self._sample(self._read(name))
            found = sample.together(alone[name].estimates, votes, strength)
            counts[:, names.index(name)], lengths[:, names.index(name)] = found.counts, sample.lengths
            return np.array([found.variances, found.centers], np.float32)

        variances, centers = sum(self.map(estimate, names), np.zeros((2, self._size)))
        targets, (gene_ids, genes) = self._first.targets, self._first.targets.gene_numbers
        gene_ids = gene_ids[: genes[: self._size].max() + 1] if any(targets.genes) else []
        return Joint(
            samples=names,
            transcripts=targets.names[: self._size],
            gene_ids=gene_ids,
            symbols=list(map(self._first.annotation.symbols.get, gene_ids)),
            genes=genes[: self._size],
            counts=counts,
            lengths=lengths,
            ambiguity=np.maximum(variances / centers, 1),
            strength=strength,
        )

    def _read(self, name: str) -> Evidence:
        evidence = read_evidence(self._paths[name])
        if _reference_of(evidence) != _reference_of(self._first):
            raise GraylingError(
                f"{name} and {next(iter(self._paths))} were aligned to different transcripts or genes, so their counts "
                "do not compare. Quantify all samples with one index."
            )
        return evidence

    def _sample(self, evidence: Evidence) -> joint.Sample:
        threads = self._run.threads // self._at_once

        def solver_of(problem: Problem) -> Solver:
            solver, warnings = open_solver(problem, threads, self._run.device)
            self.warnings += warnings
            return solver

        return joint.Sample(evidence, solver_of, threads)


def _reference_of(evidence: Evidence) -> object:
    targets = evidence.targets
    size = np.count_nonzero(targets.kinds == Kind.TRANSCRIPT)
    return evidence.library.reference.get("sequence_hash"), targets.names[:size], targets.genes[:size]
