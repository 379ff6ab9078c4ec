"""The index's size, build time and memory, for random genomes with 450 Mb of transcripts to each 3.1 Gb."""

import tempfile
from pathlib import Path

import numpy as np
from script import new_parser, run, show

from grayling.evaluation.paper.tools import Bench
from grayling.workflow.config import ReferenceFiles

CHROMOSOME, TRANSCRIPT = 100_000_000, 1800
LETTERS = bytes(b"ACGT"[byte % 4] for byte in range(256))


def write_reference(work: Path, chromosomes: int) -> None:
    random = np.random.default_rng(1)
    with (work / "genome.fa").open("wb") as genome, (work / "transcripts.fa").open("wb") as transcripts:
        for number in range(chromosomes):
            bases = random.bytes(CHROMOSOME).translate(LETTERS)
            genome.write(b">chr%d\n" % number)
            genome.writelines(bases[at : at + 10_000] + b"\n" for at in range(0, CHROMOSOME, 10_000))
            for at in range(0, CHROMOSOME - TRANSCRIPT, TRANSCRIPT * 3100 // 450):
                transcripts.write(b">t%d_%d\n%s\n" % (number, at, bases[at : at + TRANSCRIPT]))


def main() -> None:
    parser = new_parser(__doc__, threads=True)
    parser.add_argument("gigabases", type=float, nargs="+")
    arguments = parser.parse_args()
    for size in arguments.gigabases:
        with tempfile.TemporaryDirectory() as scratch:
            work = Path(scratch)
            write_reference(work, round(size * 1e9 / CHROMOSOME))
            files = ReferenceFiles.model_validate({key: str(work / f"{key}.fa") for key in ("transcripts", "genome")})
            cost = Bench(work, files, arguments.threads).index("grayling")
            show(f"{size} Gb", index_megabytes=(work / "grayling/index.bin").stat().st_size / 1e6, **cost._asdict())


if __name__ == "__main__":
    run(main)
