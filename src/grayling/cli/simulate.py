from pathlib import Path
from typing import Any, get_args

import click

from grayling.cli.shared import INPUT_FILE, OUTPUT_FOLDER, flags, warn
from grayling.reference.read import read_reference
from grayling.simulate import Protocol, write_simulation
from grayling.simulate.expression import Expression


@click.command("simulate")
@click.option("--output", "-o", type=OUTPUT_FOLDER, required=True, help="Folder to write.")
@click.option("--seed", type=click.IntRange(0), default=1, help="The same seed and options give the same files.")
@click.option("--samples", type=click.IntRange(1, 10_000), default=4, help="Even-numbered samples are treated.")
@click.option("--genes", type=click.IntRange(1, 200_000), default=200, help="25,000 gives a mammal's transcriptome.")
@click.option("--transcripts", type=INPUT_FILE, help="Draw reads from this FASTA instead of a simulated genome.")
@click.option("--tx2gene", type=INPUT_FILE, help="The genes of --transcripts.")
@click.option(
    "--expression",
    type=click.Choice(get_args(Expression)),
    default="sparse",
    help="Whether half of the transcripts are absent, or none.",
)
@click.option("--paired/--single", default=True, help="Read both ends of each fragment, or one.")
@flags(Protocol)
def command(
    output: Path,
    seed: int,
    samples: int,
    genes: int,
    transcripts: Path | None,
    tx2gene: Path | None,
    expression: Expression,
    **protocol: Any,
) -> None:
    """Simulate a reference, reads and their true counts.

    Writes transcripts.fa, genome.fa, genes.gtf and tx2gene.tsv, and for each sample sampleN_1.fq.gz, sampleN_2.fq.gz
    and sampleN_truth.tsv. A read is named NUMBER:SOURCE:START:LENGTH:STRAND, after the fragment that it came from.
    """
    if tx2gene and not transcripts:
        raise click.UsageError("--tx2gene needs --transcripts.")
    if transcripts and (output / "transcripts.fa").resolve() == transcripts.resolve():
        raise click.UsageError(f"The output would replace {transcripts}. Choose another folder.")
    given = read_reference([transcripts], tx2gene=tx2gene) if transcripts else None
    reference, _ = write_simulation(
        output, Protocol(**protocol), samples=samples, genes=genes, expression=expression, seed=seed, reference=given
    )
    warn(reference.warnings)
    click.echo(
        f"Simulated {samples:,} x {protocol['fragments']:,} fragments from {len(reference.transcripts):,} transcripts "
        f"in {output}",
        err=True,
    )
