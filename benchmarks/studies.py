"""The report's verdicts on simulated studies of 24 samples: one with six faults, and some clean ones.

Donors share a population's variants, and give 1 to 4 samples each. Libraries differ in their biases, as real ones do.
It prints every sample that is not fine, and how well the variants sort the samples into donors.
"""

import shutil
import tempfile
from copy import deepcopy
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from script import new_parser, positive, run, seed, show

from grayling.align import align_reads
from grayling.estimate import estimate
from grayling.options import AlignOptions, EstimateOptions
from grayling.qc.samples import load_sample
from grayling.qc.verdict import Study, judge
from grayling.reads import Lane
from grayling.reference.indexing import make_index
from grayling.reference.records import Reference
from grayling.simulate import Protocol, draw_expression, simulate_reference, write_library
from grayling.store.quant_folder import write_quant_folder
from grayling.store.variants import write_variants
from grayling.threads import map_threads

SAMPLES = 24
_SAMPLES_A_DONOR = [2, 3, 4, 1]
_DONOR_EFFECT = 0.25  # the standard deviation of a transcript's log level between donors


@dataclass(frozen=True)
class Part:
    """Reads of one library."""

    number: int
    donor: int
    share: float = 1
    breaks: float | None = None  # of degraded RNA
    divergence: float | None = None  # of another species


def planted(parts: list[list[Part]]) -> dict[int, str]:
    """Put the faults into a study of three samples a donor. Returns the topic under which each should be named."""
    parts[0], parts[4] = [replace(parts[0][0], donor=2)], [replace(parts[4][0], donor=1)]
    parts[8] = parts[6]
    for row, other, share in (9, 21, 0.1), (12, 22, 0.4):
        parts[row] = [
            replace(parts[row][0], share=1 - share),
            replace(parts[other][0], number=SAMPLES + other + 1, share=share),
        ]
    parts[15], parts[18] = [replace(parts[15][0], breaks=1.5)], [replace(parts[18][0], divergence=0.12)]
    topics = {
        (0, 4): "label contradicts the variants",
        (6, 8): "duplicate",
        (9, 12): "mixture",
        (15,): "3' bias",
        (18,): "failed",
    }
    return {row: topic for rows, topic in topics.items() for row in rows}


def simulate_study(
    work: Path, seed: int, faulty: bool, pairs: int, genes: int, threads: int
) -> tuple[Study, dict[str, str], dict[str, int]]:
    """With the faults that were planted, and each sample's true donor."""
    reference, _ = simulate_reference(genes, seed)
    index, size = (
        make_index(deepcopy(reference), threads=threads),
        3 if faulty else _SAMPLES_A_DONOR[seed % len(_SAMPLES_A_DONOR)],
    )
    parts = [[Part(row + 1, row // size + 1)] for row in range(SAMPLES)]
    faults, names = planted(parts) if faulty else {}, [f"s{row + 1}" for row in range(SAMPLES)]

    def quantify(row: int) -> None:
        with tempfile.TemporaryDirectory(dir=work) as scratch:
            lanes = [
                _sequence(Path(scratch, str(at)), reference, part, pairs, seed) for at, part in enumerate(parts[row])
            ]
            evidence = align_reads(index, lanes, AlignOptions())
        assert evidence.sketch
        write_variants(work / f"{names[row]}.parquet", evidence.sketch, evidence)
        write_quant_folder(work / names[row], estimate(evidence, EstimateOptions()))

    map_threads(quantify, range(SAMPLES), threads)
    sheet = [{"donor": f"d{row // size + 1}", "condition": ["control", "treated"][row % 2]} for row in range(SAMPLES)]
    study = judge([load_sample(name, work / name, columns, work) for name, columns in zip(names, sheet, strict=True)])
    return (
        study,
        {names[row]: topic for row, topic in faults.items()},
        {name: each[0].donor for name, each in zip(names, parts, strict=True)},
    )


def _sequence(prefix: Path, reference: Reference, part: Part, pairs: int, seed: int) -> Lane:
    own, donors = np.random.default_rng([seed, 0, part.number]), np.random.default_rng([seed, 1, part.donor])
    levels = draw_expression(reference, "sparse", seed, part.number) * donors.lognormal(
        0, _DONOR_EFFECT, len(reference.transcripts)
    )
    protocol = Protocol(
        fragments=round(pairs * part.share),
        fragment_mean=own.uniform(190, 250),
        error_rate=own.uniform(0.002, 0.005),
        variants=0.0006,
        gc_bias=own.uniform(0.3, 0.7),
        three_prime_bias=part.breaks or own.uniform(0.1, 0.3),
        unspliced=own.uniform(0.05, 0.12),
        noise=own.uniform(0.005, 0.05),
        donor=part.donor,
    )
    if part.divergence:
        changed = [
            each._replace(sequence=_diverged(each.sequence, part.divergence, own)) for each in reference.transcripts
        ]
        reference = Reference(changed)
    paths = [Path(f"{prefix}_{mate}.fq") for mate in (1, 2)]
    write_library(paths, reference, levels / levels.sum(), protocol, seed, part.number)
    return Lane(paths[0], paths[1])


def _diverged(sequence: bytes, rate: float, random: np.random.Generator) -> bytes:
    letters = np.frombuffer(sequence, np.uint8)
    others = random.choice(np.frombuffer(b"ACGT", np.uint8), len(letters))
    return np.where(random.random(len(letters)) < rate * 4 / 3, others, letters).tobytes()


def errors(study: Study, faults: dict[str, str], donors: dict[str, int]) -> dict[str, float]:
    said = {each.sample.name: [each.status, *each.topics] for each in study.verdicts}
    found = study.identity.donors
    return {
        "missed": sum(topic not in said[name] for name, topic in faults.items()),
        "false_alarms": sum(status != "fine" for name, (status, *_) in said.items() if name not in faults),
        "given_a_donor": len(found),
        "wrong_pairs": sum((found[a] == found[b]) != (donors[a] == donors[b]) for a in found for b in found) / 2,
    }


def main() -> None:
    parser = new_parser(__doc__, threads=True)
    parser.add_argument("--seed", type=seed, default=1, help="of the faulty study; the clean ones follow")
    parser.add_argument("--clean", type=seed, default=10, help="how many clean studies")
    parser.add_argument("--pairs", type=positive, default=1_000_000)
    parser.add_argument("--genes", type=positive, default=3000)
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the results")
    arguments = parser.parse_args()
    for number in range(arguments.seed, arguments.seed + 1 + arguments.clean):
        with tempfile.TemporaryDirectory() as scratch:
            faulty = number == arguments.seed
            study, faults, donors = simulate_study(
                Path(scratch), number, faulty, arguments.pairs, arguments.genes, arguments.threads
            )
            if arguments.keep:
                shutil.copytree(scratch, arguments.keep / str(number))
        for verdict in study.worst_first:
            for finding in verdict.findings:
                show(number, verdict.sample.name, finding.kind, finding.seen)
        show(number, "faulty" if faulty else "clean", **errors(study, faults, donors))


if __name__ == "__main__":
    run(main)
