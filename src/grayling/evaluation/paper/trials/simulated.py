"""The built-in simulations. Their size follows from `fragments`, the pairs in a library of the main one."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from grayling.evaluation.paper.jobs import Job, Trial
from grayling.evaluation.paper.measure import quantify
from grayling.evaluation.paper.results import Results
from grayling.evaluation.paper.splicing import Place
from grayling.evaluation.paper.tables import Row, read_notes
from grayling.reference.annotation import Isoform, write_gtf
from grayling.reference.fasta import write_fasta
from grayling.reference.records import Reference
from grayling.simulate import Protocol, draw_expression, simulate_library, simulate_reference, write_library
from grayling.simulate.groups import GENE_SD, GROUPS, PREPARATION_SD, samples, treat
from grayling.simulate.options import generator
from grayling.simulate.write import write_simulation
from grayling.workflow.config import Dataset

_FRAGMENTS_A_GENE = 1000
_SMALLER = 4  # times, the libraries of the other simulations
_LEFT_OUT = 6  # of so many isoforms, one is missing from the annotation
_MIXES = [0, 0.25, 0.75, 1]
_ISOFORM_SD = 0.1  # between samples, in logs


def write_libraries(folder: Path, seeds: int, fragments: int) -> Dataset:
    write_simulation(folder, Protocol(fragments), samples=seeds, genes=_genes(fragments))
    library = {"fastq_1": "1.fq.gz", "fastq_2": "2.fq.gz", "truth": "truth.tsv"}
    replicates = [
        {key: str(folder / f"sample{seed + 1}_{name}") for key, name in library.items()} for seed in range(seeds)
    ]
    return _dataset(folder, "genes.gtf", replicates)


def splicing(trial: Trial, scratch: Path, threads: int) -> tuple[list[Row], list[str]]:
    reference, isoforms = _write_reference(scratch, trial.fragments)
    write_gtf(scratch / "partial.gtf", [each for number, each in enumerate(isoforms) if number % _LEFT_OUT])
    # Without the donor's indels, a read's place on its transcript gives its true alignment.
    protocol = Protocol(trial.fragments // _SMALLER, variants=0, unspliced=0, noise=0)
    length, places, mates = protocol.read_length, list[Place](), (list[bytes](), list[bytes]())
    for batch in simulate_library(reference, draw_expression(reference), protocol):
        for row in np.flatnonzero(batch.lengths >= length).tolist():
            isoform = reference.isoforms[reference.transcripts[batch.sources[row]].name]
            ends = [int(batch.starts[row]), int(batch.starts[row] + batch.lengths[row]) - length]
            places += [place_of(isoform, start, length) for start in ends[:: -1 if batch.reverse[row] else 1]]
            for records, (bases, qualities) in zip(mates, batch.mates, strict=True):
                records.append(b"@%d\n%b\n+\n%b\n" % (len(records), bases[row].tobytes(), qualities[row].tobytes()))
    files = {"fastq_1": scratch / "1.fq", "fastq_2": scratch / "2.fq", "alignments": scratch / "places.parquet"}
    for path, records in zip(files.values(), mates, strict=False):
        path.write_bytes(b"".join(records))
    pq.write_table(pa.table(list(zip(*places, strict=True)), ["chrom", "start", "cigar"]), files["alignments"])
    dataset = _dataset(scratch, "partial.gtf", [{key: str(path) for key, path in files.items()}])
    return _measured(trial, dataset, scratch, threads)


def place_of(isoform: Isoform, start: int, length: int) -> Place:
    """The alignment to the genome of these bases of a transcript."""
    exons = isoform.exons()
    if isoform.reverse:
        start = sum(end - begin for begin, end in exons) - start - length

    def blocks() -> Iterator[tuple[int, int]]:
        offset = 0
        for begin, end in exons:
            low, high = max(start - offset, 0), min(start + length - offset, end - begin)
            if low < high:
                yield begin + low, begin + high
            offset += end - begin

    edges = np.ravel(list(blocks()))
    cigar = "".join(f"{size}{'MN'[step % 2]}" for step, size in enumerate(np.diff(edges).tolist()))
    return Place(isoform.chromosome, int(edges[0]), cigar)


def mixtures(trial: Trial, scratch: Path, threads: int) -> tuple[list[Row], list[str]]:
    reference, _ = _write_reference(scratch, trial.fragments)
    first, second = (draw_expression(reference, seed=seed) for seed in (1, 2))
    replicates: list[Row] = []
    for number, mix in enumerate(_MIXES):
        paths = [scratch / f"blend{number}_{mate}.fq.gz" for mate in (1, 2)]
        protocol = Protocol(trial.fragments // _SMALLER)
        write_library(paths, reference, mix * first + (1 - mix) * second, protocol, sample=number)
        replicates.append({"fastq_1": str(paths[0]), "fastq_2": str(paths[1]), "mix": mix})
    return _measured(trial, _dataset(scratch, "annotation.gtf", replicates), scratch, threads)


def write_study(folder: Path, fragments: int) -> Path:
    """In the layout of benchmarks/make_set.py's `study`."""
    folder.mkdir()
    reference, _ = _write_reference(folder, fragments)
    write_fasta(folder / "transcripts.fa", ((each.name, each.sequence) for each in reference.transcripts))
    random, control = generator(1, "study"), draw_expression(reference)
    genes = np.unique([str(each.gene) for each in reference.transcripts], return_inverse=True)[1]
    treated = treat(control, genes, random)
    rows = zip(reference.transcripts, control, treated, strict=True)
    truth = "".join(f"{each.name}\t{each.gene}\t{before}\t{after}\n" for each, before, after in rows)
    (folder / "truth.tsv").write_text(f"transcript\tgene\tcontrol\ttreated\n{truth}")
    (folder / "samples.tsv").write_text("".join("\t".join(row) + "\n" for row in [("sample", "group"), *samples()]))
    for number, (name, group) in enumerate(samples()):
        levels = (control if group == "control" else treated) * random.lognormal(0, _ISOFORM_SD, len(genes))
        levels *= random.lognormal(0, GENE_SD, len(genes))[genes]
        unspliced, _, breaks = (GROUPS[group] * random.lognormal(0, PREPARATION_SD, 3)).tolist()
        protocol = replace(Protocol(fragments // _SMALLER), unspliced=min(unspliced, 0.9), three_prime_bias=breaks)
        (folder / name).mkdir()
        paths = [folder / name / f"reads_{mate}.fq.gz" for mate in (1, 2)]
        write_library(paths, reference, levels, protocol, sample=number)
    return folder


def _genes(fragments: int) -> int:
    return max(fragments // _FRAGMENTS_A_GENE, 20)


def _write_reference(folder: Path, fragments: int) -> tuple[Reference, list[Isoform]]:
    reference, isoforms = simulate_reference(_genes(fragments // 2))
    write_fasta(folder / "genome.fa", reference.chromosomes.items())
    write_gtf(folder / "annotation.gtf", isoforms)
    return reference, isoforms


def _dataset(folder: Path, gtf: str, replicates: list[Row]) -> Dataset:
    reference = {"genome": str(folder / "genome.fa"), "gtf": str(folder / gtf)}
    return Dataset.model_validate({"reference": reference, "replicates": replicates})


def _measured(trial: Trial, dataset: Dataset, scratch: Path, threads: int) -> tuple[list[Row], list[str]]:
    job, output = Job(dataset=dataset, peers=[trial.peers] * len(dataset.replicates)), scratch / "measured"
    quantify(job, dataset, scratch / "runs", output, threads)
    rows = getattr(Results(output), trial.figure)()
    return [{"dataset": "simulation", **row} for row in rows], read_notes(output / "runs.parquet")
