"""Make a set, which is a reference, read pairs and their true counts; or an input that stresses time and memory.

The sets `clean`, `hard` and `mouse` are unstranded 2 x 75 from RSEM's simulator. The other four are reverse-stranded
2 x 100; `total` and `degraded` have lumpy coverage, and follow no quantifier's model. They need the data folder. The
last four commands take any genome and its GTF.
"""

import argparse
from pathlib import Path

import numpy as np
from script import new_parser, positive, run, seed
from sets import groups, large, rough, rsem, stress
from sets.data import MOUSE_ARCHIVE, read_human, read_mouse, read_profile
from sets.folder import write_sequences
from sets.sequencer import read_qualities

from grayling.errors import GraylingError
from grayling.io.atomic import replacing
from grayling.io.text import read_lines

SETS = {
    "clean": "human chr20 and chrX; even coverage, no variants",
    "hard": "the same with its genome; uneven coverage, variants, and 15% unspliced RNA",
    "mouse": "the whole mouse transcriptome; even coverage, no variants",
    "total": "human, rRNA-depleted: 45% unspliced RNA with piles of reads in its introns, and 3% genomic DNA",
    "degraded": "human, poly-A selected from broken RNA: coverage falls away from the 3' end; 8% unspliced RNA",
    "study": "12 human samples with known differences: controls, treated ones, and treated ones of a worse batch",
    "large": "a model of a whole human genome, for time and memory: 3 Gb, 385,000 transcripts, and 30% intronic pairs",
}
STRESS_INPUTS = {
    stress.transcripts: ["genome", "gtf"],
    stress.repeats: ["genome"],
    stress.isoforms: ["gtf"],
    stress.reads: ["genome", "gtf"],
}
PAIRS = dict.fromkeys(["clean", "hard", "total", "degraded"], 1_500_000) | dict.fromkeys(["mouse", "large"], 10_000_000)
PAIRS["study"] = 400_000


def write_set(folder: Path, arguments: argparse.Namespace) -> None:
    kind, data, pairs = arguments.kind, arguments.data, arguments.pairs or PAIRS[arguments.kind]
    profile = arguments.profile or data / ("mouse" if kind == "mouse" else "chr20X") / "profile.tsv.gz"
    if kind == "mouse":
        transcripts = read_mouse(arguments.mouse_archive)
    else:
        human = read_human(data)
        transcripts = human.transcripts()
    tpm = read_profile(profile, [each.name for each in transcripts])

    real_reads = data / "mouse/GLDS-104_FLT1_R2.fastq.gz"
    if kind == "study":
        groups.write_study(folder, human, tpm, read_qualities(real_reads), arguments.isoform_sd, pairs, arguments.seed)
    elif kind in rough.LIBRARIES:
        qualities = read_qualities(real_reads)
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


def make_set(arguments: argparse.Namespace) -> None:
    if arguments.folder.exists():
        raise GraylingError(f"{arguments.folder} exists already. Remove it, or name a new folder.")
    with replacing(arguments.folder) as scratch:
        scratch.mkdir()
        write_set(scratch, arguments)


def set_options() -> argparse.ArgumentParser:
    parser = new_parser(None, data=True)
    parser.add_argument("folder", type=Path, help="a new folder for the set")
    parser.add_argument("--pairs", type=positive, help="default: 1.5 million; 10 for mouse and large, 0.4 in a study")
    parser.add_argument("--seed", type=seed, default=1)
    parser.add_argument("--profile", type=Path, help="a table of transcript and tpm, in place of the data folder's")
    parser.add_argument("--decay", type=positive, default=1200, help="for degraded: mean bases between two breaks")
    parser.add_argument("--isoform-sd", type=float, default=0.1, help="for study: how isoforms vary between samples")
    parser.add_argument("--copies", type=positive, default=large.COPIES, help="for large: its size, in 133 Mb")
    parser.add_argument("--mouse-archive", type=Path, default=MOUSE_ARCHIVE, help="default: that of Debian's rsem")
    return parser


def main() -> None:
    parser = new_parser(__doc__)
    commands, options = parser.add_subparsers(dest="kind", required=True), {}
    for kind, text in SETS.items():
        commands.add_parser(
            kind, parents=[set_options()], add_help=False, help=text.replace("%", "%%"), description=text
        )
    for step, names in STRESS_INPUTS.items():
        command = commands.add_parser(step.__name__, help=step.__doc__, description=step.__doc__)
        command.set_defaults(step=step)
        for name in *names, "output":
            command.add_argument(name, type=Path)
        command.add_argument("--seed", type=seed, default=0)
        options[step.__name__] = command.add_argument
    options["repeats"]("--times", type=positive, default=50, help="how much larger that genome is")
    options["isoforms"]("--isoforms", type=positive, default=80)
    options["isoforms"]("--genes", type=positive, default=40)
    options["reads"]("--pairs", type=positive, default=100_000)
    options["reads"](
        "--mix", type=float, nargs=3, default=[1, 0, 0], help="shares of transcripts, introns and the rest"
    )
    options["reads"]("--bias", type=float, default=0, help="the share of coverage lost at the 5' end")
    for kind in "isoforms", "reads":
        options[kind]("--profile", type=Path, help="a table of transcript and tpm")
    arguments = parser.parse_args()
    if arguments.kind in SETS:
        make_set(arguments)
    else:
        arguments.step(arguments, np.random.default_rng(arguments.seed))


if __name__ == "__main__":
    run(main)
