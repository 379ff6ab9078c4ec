"""Stores a small file of each format, as this release writes it, in a folder named after the release.

Run it for a release that raises a format's version. The folders of published releases must never change.

The sample has two transcripts of equal length that share their second half, with 100 pairs unique to the first,
10 unique to the second and 90 shared. So the likeliest counts are 200 * 100 / 110 and 200 * 10 / 110.
"""

import random
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from grayling import __version__
from grayling.evaluation.paper.tables import write_rows
from grayling.store import interval_weights
from grayling.store.weights import SHIPPED

KEPT = ["index/index.bin", "reads.fa", "evidence.parquet", "comparison.parquet", "compared.parquet"]
KEPT += ["sample/abundance.parquet", "sample/genes.parquet", "sample/quant.sf"]
KEPT += ["private/sample.parquet", "sample/explain.parquet"]
KEPT += ["records/sample/inputs.json", "provenance.json"]
KEPT += ["matrices/gene_counts.parquet", "matrices/samples.parquet"]
KEPT += [f"differences/group_x_vs_y/{unit}.parquet" for unit in ("genes", "transcripts", "usage")]
COMMANDS = [
    "index transcripts.fa --tx2gene tx2gene.tsv -o index",
    "align -i index -1 reads.fa --interleaved --evidence pseudo --device cpu -o evidence.parquet"
    " --write-inputs records/sample/inputs.json --write-sketch private/sample.parquet",
    "estimate evidence.parquet --estimator em --device cpu -o sample",
    "compare evidence.parquet --write-counts compared.parquet --device cpu -o comparison.parquet",
    "collect sample --inputs records --provenance provenance.json -o matrices",
    "differences a b c d --samples sheet.csv --contrast group:x:y -o differences",
]


def write_inputs(folder):
    generator = random.Random(1)
    first, second, shared = ("".join(generator.choices("ACGT", k=400)) for _ in range(3))
    (folder / "transcripts.fa").write_text(f">t1\n{first}{shared}\n>t2\n{second}{shared}\n")
    (folder / "tx2gene.tsv").write_text("t1\tg\nt2\tg\n")
    with (folder / "reads.fa").open("w") as file:
        for number, part in enumerate([first] * 100 + [second] * 10 + [shared] * 90):
            fragment = part[(start := generator.randrange(250)) : start + 150]
            mate = fragment[::-1].translate(str.maketrans("ACGT", "TGCA"))
            file.write(f">r{number}/1\n{fragment[:40]}\n>r{number}/2\n{mate[:40]}\n")


def main():
    release = Path(__file__).with_name(__version__)
    with tempfile.TemporaryDirectory() as scratch:
        write_inputs(Path(scratch))
        Path(scratch, "sheet.csv").write_text("sample,group\na,x\nb,x\nc,y\nd,y\n")
        for name in "abcd":
            Path(scratch, name).symlink_to(".")
        for command in COMMANDS:
            subprocess.run([sys.executable, "-m", "grayling", *command.split()], cwd=scratch, check=True)
        for name in KEPT:
            (release / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(Path(scratch) / name, release / name)
    shutil.copyfile(SHIPPED, release / "weights.json")
    shutil.copyfile(interval_weights.SHIPPED, release / "interval_weights.json")
    write_rows(release / "paper.parquet", [{"dataset": "tiny", "mard": 0.25}])


if __name__ == "__main__":
    main()
