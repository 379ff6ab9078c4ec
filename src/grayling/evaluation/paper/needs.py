"""The memory and time that the study's jobs ask of a cluster. The hungriest peer sets them."""

from pathlib import Path

from grayling.evaluation.paper.jobs import SLOW, Job, Trial
from grayling.workflow.resources import Need, text_megabytes

_PAIR_MB = 400e-6  # of simulated FASTQ


def need_of(work: Job | Trial) -> Need:
    if isinstance(work, Trial):
        files = [str(path) for path in Path(work.folder).rglob("*.f*")] if work.folder else []
        reads = text_megabytes(files, "reads") + 2 * _PAIR_MB * work.fragments
        return Need(
            1, 2000 + 12 * text_megabytes([name for name in files if name.endswith(".fa")], "genome"), reads / 50
        )
    if work.dataset:
        reference = work.dataset.reference
        bases = text_megabytes(reference.genome, "genome") + 2 * text_megabytes(reference.transcripts, "transcripts")
        libraries = [text_megabytes([each.fastq_1, each.fastq_2], "reads") for each in work.dataset.replicates]
    else:
        bases, libraries = 0, [_PAIR_MB * work.fragments] * len(work.peers)
    rates = [1 / 50 + sum(peer in SLOW for peer in peers) / 10 for peers in work.peers]  # minutes for a megabyte
    minutes = sum(size * rate for size, rate in zip(libraries, rates, strict=True)) + 2 * libraries[0] * rates[0]
    return Need(1, 2000 + 12 * bases + max(libraries) / 2, minutes + bases / 10)
