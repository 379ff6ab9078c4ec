"""A simulation as files."""

from contextlib import ExitStack
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from xopen import xopen

from grayling.io.atomic import claiming_folder, replacing
from grayling.reference.annotation import write_gtf
from grayling.reference.fasta import write_fasta
from grayling.reference.records import Reference
from grayling.simulate.expression import Expression, draw_expression
from grayling.simulate.genome import simulate_reference
from grayling.simulate.library import simulate_library
from grayling.simulate.options import Protocol


def write_simulation(
    folder: Path,
    protocol: Protocol | None = None,
    *,
    samples: int = 1,
    genes: int = 200,
    expression: Expression = "sparse",
    seed: int = 1,
    reference: Reference | None = None,
) -> tuple[Reference, list[NDArray[np.int64]]]:
    """Write a reference and libraries. Return the reference, and each sample's counts as `write_library` does.

    A given `reference` takes the place of a simulated one, and only its transcripts and their genes are written.
    """
    with claiming_folder(folder, "*_truth.tsv"), ExitStack() as finished:

        def output(name: str) -> Path:
            return finished.enter_context(replacing(folder / name))

        if reference is None:
            reference, isoforms = simulate_reference(genes, seed)
            write_fasta(output("genome.fa"), reference.chromosomes.items())
            write_gtf(output("genes.gtf"), isoforms)
        write_fasta(output("transcripts.fa"), ((each.name, each.sequence) for each in reference.transcripts))
        rows = [f"{each.name}\t{each.gene or each.name}" for each in reference.transcripts]
        output("tx2gene.tsv").write_text("".join(f"{row}\n" for row in rows), "utf-8")

        protocol = protocol or Protocol()
        truths = []
        for sample in range(1, samples + 1):
            paths = [output(f"sample{sample}_{mate + 1}.fq.gz") for mate in range(1 + protocol.paired)]
            shares = draw_expression(reference, expression, seed, sample)
            truths.append(write_library(paths, reference, shares, protocol, seed, sample))
            lines = (f"{row}\t{count}\n" for row, count in zip(rows, truths[-1].tolist(), strict=False))
            output(f"sample{sample}_truth.tsv").write_text("transcript\tgene\tcount\n" + "".join(lines), "utf-8")
    return reference, truths


def write_library(
    paths: list[Path],
    reference: Reference,
    expression: NDArray[np.float64],
    protocol: Protocol,
    seed: int = 1,
    sample: int = 1,
) -> NDArray[np.int64]:
    """Write a FASTQ file for each mate, compressed as its name says.

    Return the true counts: of each transcript, then of each gene span, then of noise.
    """
    counts = np.zeros(len(reference.transcripts) + len(reference.spans) + 1, np.int64)
    with ExitStack() as stack:
        files = [stack.enter_context(xopen(path, "wb", compresslevel=1, threads=0)) for path in paths]
        for batch in simulate_library(reference, expression, protocol, seed, sample):
            counts += np.bincount(batch.sources, minlength=len(counts))
            for file, text in zip(files, batch.fastq(), strict=True):
                file.write(text)
    return counts
