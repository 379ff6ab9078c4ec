"""grayling align, and the options and summary that quant shares with it."""

import functools
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

import click

from grayling.align import AlignOptions, align_reads
from grayling.align.devices import CpuAligner, Progress, open_aligner
from grayling.align.options import DEFAULT_FRAGMENT_MEAN, DEFAULT_FRAGMENT_SD
from grayling.cli.shared import INPUT_FILE, OUTPUT_FILE, device_option, threads_option, warn
from grayling.evidence import Evidence, Level, Library, Strandedness
from grayling.formats.evidence import write_evidence
from grayling.formats.index import open_index
from grayling.gpu import device_note
from grayling.reads import Lane, lanes_of

_OPTIONS = [
    click.option("--index", "-i", type=click.Path(path_type=Path), required=True, help="From grayling index."),
    click.option("-1", "first", type=INPUT_FILE, multiple=True, help="Single reads or first mates; repeat for lanes."),
    click.option("-2", "second", type=INPUT_FILE, multiple=True, help="Second mates, one file for each -1."),
    click.option("--interleaved", is_flag=True, help="Each -1 file holds both mates, one after the other."),
    click.option("--bam", type=INPUT_FILE, help="In place of reads: Bowtie 2's or STAR's alignments to transcripts."),
    click.option("--write-bam", type=OUTPUT_FILE, help="Also write the alignments to transcripts, as BAM."),
    click.option(
        "--evidence",
        type=click.Choice(get_args(Level)),
        default=AlignOptions.evidence,
        help="pseudo: kallisto's model. rsem: RSEM's. full: also gaps, clips, biases and unspliced RNA.",
    ),
    click.option(
        "--strandedness",
        type=click.Choice(["auto", *get_args(Strandedness)], case_sensitive=False),
        default=AlignOptions.strandedness,
        help="How the first mate lies on its transcript; dUTP libraries are reverse.",
    ),
    click.option("--fragment-mean", type=float, help=f"For single reads.  [default: {DEFAULT_FRAGMENT_MEAN:.0f}]"),
    click.option("--fragment-sd", type=float, help=f"For single reads.  [default: {DEFAULT_FRAGMENT_SD:.0f}]"),
    click.option("--no-length-correction", is_flag=True, help="For 3' tags: a long transcript gives no more reads."),
]


@dataclass(frozen=True)
class Alignment:
    """What the command line asks of the align stage."""

    index: Path
    lanes: list[Lane]
    options: AlignOptions
    bam: Path | None = None
    write_bam: Path | None = None

    def run(self, threads: int, device: str) -> Evidence:
        if (self.bam or self.write_bam) and device == "gpu":
            raise click.UsageError("--bam and --write-bam work on the CPU. Use --device cpu or auto.")
        index = open_index(self.index, threads)
        if self.bam:
            from grayling.bam import align_bam

            with _progress_bar() as progress:
                return align_bam(index, self.bam, self.options, threads, progress)
        if self.write_bam:
            from grayling.bam import writing_bam

            with writing_bam(self.write_bam, index, threads) as sink, _progress_bar() as progress:
                writing = CpuAligner(threads, alignment_sink=sink)
                return align_reads(index, self.lanes, self.options, threads, writing, progress)
        aligner, notes = open_aligner(index.tables, threads, device)
        warn(notes)
        with _progress_bar() as progress:
            return align_reads(index, self.lanes, self.options, threads, aligner, progress)


def align_options(function: Callable[..., None]) -> Callable[..., None]:
    """Add the flags of alignment to a command, which gets them as one argument, `alignment`."""

    @functools.wraps(function)
    def with_options(
        index: Path,
        first: tuple[Path, ...],
        second: tuple[Path, ...],
        interleaved: bool,
        bam: Path | None,
        write_bam: Path | None,
        evidence: Level,
        strandedness: Strandedness,
        fragment_mean: float | None,
        fragment_sd: float | None,
        no_length_correction: bool,
        **others: Any,
    ) -> None:
        if not first and not bam:
            raise click.UsageError("Give the reads with -1, and their mates with -2; or alignments with --bam.")
        if bam and (first or second or interleaved or write_bam):
            raise click.UsageError("--bam takes the place of -1 and -2, and excludes --interleaved and --write-bam.")
        if (
            write_bam
            and write_bam.exists()
            and (not write_bam.is_file() or any(map(write_bam.samefile, first + second)))
        ):
            raise click.UsageError(f"--write-bam would replace {write_bam}, which is an input, a pipe or a device.")
        lanes = lanes_of(first, second, interleaved)
        options = AlignOptions(evidence, strandedness, fragment_mean, fragment_sd, not no_length_correction)
        function(alignment=Alignment(index, lanes, options, bam, write_bam), **others)

    return functools.reduce(lambda command, option: option(command), reversed(_OPTIONS), with_options)


@contextmanager
def _progress_bar() -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield lambda fragments, share: None
        return
    from tqdm import tqdm

    lock = threading.Lock()
    with tqdm(desc="aligning", unit=" fragments", unit_scale=True, leave=False) as bar:

        def advance(fragments: int, share: float | None) -> None:
            with lock:
                if share:
                    bar.total = round((bar.n + fragments) / min(share, 1))
                bar.update(fragments)

        yield advance


def summary(library: Library) -> list[str]:
    total = max(library.fragments, 1)
    kind = "pairs" if library.paired else "single reads"
    outcomes = [f"{name.replace('_', ' ')} {count / total:.1%}" for name, count in library.outcomes.items() if count]
    mean = sum(length * share for length, share in enumerate(library.fragment_lengths))
    return [
        f"{library.fragments:,} {kind} on {library.device}: {', '.join(outcomes) or 'none assigned'}",
        f"strandedness {library.strandedness}, mean fragment length {mean:.0f}",
    ]


@click.command()
@align_options
@click.option("--output", "-o", type=OUTPUT_FILE, required=True, help="The evidence, as Parquet.")
@threads_option
@device_option
def command(alignment: Alignment, output: Path, threads: int, device: str) -> None:
    """Align reads, and write their weighted classes."""
    evidence = alignment.run(threads, device)
    write_evidence(output, evidence)
    warn(evidence.library.warnings)
    click.echo("\n".join(summary(evidence.library) + device_note(device)), err=True)
