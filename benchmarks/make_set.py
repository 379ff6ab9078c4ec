"""Make a set: a reference, read pairs and their true counts.

clean     human chr20 and chrX; even coverage, no variants
hard      the same with its genome; uneven coverage, variants, and 15% unspliced RNA
mouse     the whole mouse transcriptome; even coverage, no variants
total     human, rRNA-depleted: 45% unspliced RNA with piles of reads in its introns, and 3% genomic DNA
degraded  human, poly-A selected from broken RNA: coverage falls away from the 3' end; 8% unspliced RNA
large     a model of a whole human genome, for time and memory: 3 Gb, 385,000 transcripts, and 30% intronic pairs

The first three are unstranded 2 x 75 from RSEM's simulator. The others are reverse-stranded 2 x 100; `total` and
`degraded` have lumpy coverage, and follow no quantifier's model.
"""

import argparse
from pathlib import Path

from script import new_parser, positive, run, seed
from sets import large, rough, rsem
from sets.data import MOUSE_ARCHIVE, read_human, read_mouse, read_profile
from sets.folder import write_sequences
from sets.sequencer import read_qualities

from grayling.errors import GraylingError
from grayling.io.atomic import replacing
from grayling.io.text import read_lines

PAIRS = dict.fromkeys(["clean", "hard", "total", "degraded"], 1_500_000) | dict.fromkeys(["mouse", "large"], 10_000_000)


def write_set(folder: Path, arguments: argparse.Namespace) -> None:
    kind, data, pairs = arguments.kind, arguments.data, arguments.pairs or PAIRS[arguments.kind]
    profile = arguments.profile or data / ("mouse" if kind == "mouse" else "chr20X") / "profile.tsv.gz"
    if kind == "mouse":
        transcripts = read_mouse(arguments.mouse_archive)
    else:
        human = read_human(data)
        transcripts = human.transcripts()
    tpm = read_profile(profile, [each.name for each in transcripts])

    if kind in rough.LIBRARIES:
        qualities = read_qualities(data / "mouse/GLDS-104_FLT1_R2.fastq.gz")
        rough.write_set(folder, human, tpm, qualities, rough.LIBRARIES[kind], arguments.decay, pairs, arguments.seed)
    elif kind == "large":
        large.write_set(folder, human, tpm, arguments.copies, pairs, arguments.seed)
    elif kind == "hard":
        write_sequences(folder / "genome.fa", human.genome.items())
        (folder / "annotation.gtf").write_text("".join(read_lines(data / "chr20X/annotation.gtf.gz")))
        sources = rsem.donor_sources(human, tpm, arguments.seed)
        rsem.write_set(folder, transcripts, sources, data / "chr20X/uneven.rsem-model", pairs, arguments.seed)
    else:
        sources = rsem.reference_sources(transcripts, tpm)
        rsem.write_set(folder, transcripts, sources, data / "chr20X/even.rsem-model", pairs, arguments.seed)


def main() -> None:
    parser = new_parser(__doc__, data=True)
    parser.add_argument("kind", choices=PAIRS)
    parser.add_argument("folder", type=Path, help="a new folder for the set")
    parser.add_argument("--pairs", type=positive, help="default: 1.5 million, or 10 million for mouse and large")
    parser.add_argument("--seed", type=seed, default=1)
    parser.add_argument("--profile", type=Path, help="a table of transcript and tpm, in place of the data folder's")
    parser.add_argument("--decay", type=positive, default=1200, help="for degraded: mean bases between two breaks")
    parser.add_argument("--copies", type=positive, default=large.COPIES, help="for large: its size, in 133 Mb")
    parser.add_argument("--mouse-archive", type=Path, default=MOUSE_ARCHIVE, help="default: that of Debian's rsem")
    arguments = parser.parse_args()
    if arguments.folder.exists():
        raise GraylingError(f"{arguments.folder} exists already. Remove it, or name a new folder.")
    with replacing(arguments.folder) as scratch:
        scratch.mkdir()
        write_set(scratch, arguments)


if __name__ == "__main__":
    run(main)
