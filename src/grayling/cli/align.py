"""grayling align, and the options and summary that quant shares with it."""

import functools
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from grayling import pipeline
from grayling.cli.progress import progress_bar
from grayling.cli.shared import INPUT_FILE, OUTPUT_FILE, device_option, flags, threads_option, warn
from grayling.data.library import Library
from grayling.devices import device_note
from grayling.io.atomic import claiming
from grayling.options import AlignOptions, GenomeOptions, ReadOptions, SketchOptions, refuse_conflicts
from grayling.qc.library_notes import library_notes
from grayling.reads import lanes_of
from grayling.study.provenance import index_record, recording

_FLAGS = [
    click.option("--index", "-i", type=click.Path(path_type=Path), required=True, help="From grayling index."),
    click.option("-1", "first", type=INPUT_FILE, multiple=True, help="Single reads or first mates; repeat for lanes."),
    click.option("-2", "second", type=INPUT_FILE, multiple=True, help="Second mates, one file for each -1."),
    flags(ReadOptions),
    click.option("--bam", type=INPUT_FILE, help="In place of reads: Bowtie 2's or STAR's alignments to transcripts."),
    click.option("--write-bam", type=OUTPUT_FILE, help="Also write the alignments to transcripts, as BAM."),
    click.option("--write-unassigned", type=OUTPUT_FILE, help="Also write the reads that fit no gene, as one FASTQ."),
    flags(SketchOptions, files=OUTPUT_FILE),
    flags(GenomeOptions, "genome_bam", "junctions", "chimeras", files=OUTPUT_FILE),
    flags(GenomeOptions, "coverage", "read_group", "bam_index", files=click.Path(path_type=Path)),  # of files' names
    flags(AlignOptions),
    threads_option,
    device_option,
    click.option("--write-inputs", type=OUTPUT_FILE, hidden=True, help="Write the inputs' checksums, as JSON."),
    click.option("--request", hidden=True, help="The workflow's name for this run, to be kept with those."),
]


def align_flags(command: Callable[..., None]) -> Callable[..., None]:
    return functools.reduce(lambda so_far, add: add(so_far), reversed(_FLAGS), command)


def asked_for(given: Mapping[str, Any]) -> tuple[pipeline.Alignment, pipeline.Run]:
    """From the values of `align_flags`."""
    first, second, bam, write_bam = (given[name] for name in ("first", "second", "bam", "write_bam"))
    reads = ReadOptions.of(given)
    if not first and not bam:
        raise click.UsageError("Give the reads with -1, and their mates with -2; or alignments with --bam.")
    refuse_conflicts(given)
    lanes = lanes_of(first, second, reads.interleaved, reads.umi)
    alignment = pipeline.Alignment(
        given["index"],
        lanes,
        AlignOptions.of(given),
        bam,
        write_bam,
        GenomeOptions.of(given),
        given["write_unassigned"],
        given["write_sketch"],
    )
    return alignment, pipeline.Run(given["threads"], given["device"], warn, functools.partial(progress_bar, "aligning"))


@contextmanager
def recording_inputs(given: Mapping[str, Any]) -> Iterator[None]:
    """`request` is the workflow's name for what it asked, by which it later sees that nothing has changed."""
    roles = {"fastq_1": given["first"], "fastq_2": given["second"], "bam": filter(None, [given["bam"]])}
    files = [(role, path) for role, paths in roles.items() for path in paths]
    record = given["write_inputs"]
    with (
        claiming(record),
        recording(record, files, lambda: {"index": index_record(given["index"]), "request": given["request"]}),
    ):
        yield


def summary(library: Library) -> list[str]:
    total = max(library.fragments, 1)
    kind = "pairs" if library.paired else "single reads"
    outcomes = [f"{name.replace('_', ' ')} {count / total:.1%}" for name, count in library.outcomes.items() if count]
    mean = sum(length * share for length, share in enumerate(library.fragment_lengths))
    return [
        f"{library.fragments:,} {kind} on {library.device}: {', '.join(outcomes) or 'none assigned'}",
        f"strandedness {library.strandedness}, mean fragment length {mean:.0f}",
        *library_notes(library.learned),
    ]


@click.command()
@align_flags
@click.option("--output", "-o", type=OUTPUT_FILE, required=True, help="The evidence, as Parquet.")
def command(output: Path, **given: Any) -> None:
    """Align reads, and write their weighted classes."""
    alignment, run = asked_for(given)
    with claiming(output, *alignment.outputs, alignment.write_sketch), recording_inputs(given):
        evidence = pipeline.align(alignment, run)
        from grayling.store.evidence import write_evidence  # once the index is gone, since pyarrow is large

        write_evidence(output, evidence)
    warn(evidence.library.warnings)
    click.echo("\n".join(summary(evidence.library) + device_note(run.device, evidence.library.device)), err=True)
