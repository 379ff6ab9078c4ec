"""The steps of benchmarks/Snakefile: from public files to those of the data folder."""

import gzip
import hashlib
import re
import shutil
import tarfile
import tempfile
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from urllib.request import urlopen

from sets.data import read_human
from sets.folder import create_reads, write_sequences, write_tsv

from grayling.errors import GraylingError
from grayling.evaluation.paper.tools import PEERS, Bench
from grayling.io.stream import open_bytes
from grayling.io.table import read_table
from grayling.io.text import read_lines
from grayling.reference.fasta import read_fasta
from grayling.workflow.config import ReferenceFiles

CHROMOSOMES = {"chr20": 63_025_520, "chrX": 69_999_930}  # the bases kept: all of 20, and 70 Mb of X
_READS_KEPT = 50_000
_POSITION_BLOCK = 4  # of an RSEM model, after its type, strand, fragment lengths and read lengths


def fetch_first_reads(address: str, output: Path) -> None:
    with urlopen(address) as response, gzip.open(response) as reads, create_reads(output) as file:
        file.writelines(islice(reads, 4 * _READS_KEPT))


def unpack(archive: Path, outputs: Iterable[Path]) -> None:
    """Take out the members that have the outputs' names, in whatever folder."""
    wanted = {path.name: path for path in outputs}
    with tarfile.open(archive) as members:
        for member in members:
            if Path(member.name).name in wanted and (source := members.extractfile(member)):
                with wanted.pop(Path(member.name).name).open("wb") as file:
                    shutil.copyfileobj(source, file)
    if wanted:
        raise GraylingError(f"{archive} does not hold {min(wanted)}.")


def cut_chromosome(fasta: Path, name: str, output: Path) -> None:
    bases = next(read_fasta(fasta)).sequence[: CHROMOSOMES[name]]
    with gzip.open(output, "wb", compresslevel=4) as file:
        file.write(b"\n".join([f">{name}".encode(), *re.findall(rb".{1,60}", bases), b""]))


def cut_annotation(gtf: Path, output: Path) -> None:
    """The exons of the transcripts that lie wholly in the bases kept. A gene goes by its name."""
    exons, beyond = [], set()
    for line in read_lines(gtf):
        fields = line.split("\t")
        if (chromosome := f"chr{fields[0]}") in CHROMOSOMES and fields[2] == "exon":
            _, biotype, _, start, end, _, strand, _, attributes = fields  # this release has the biotype as the source
            values = dict(re.findall(r'(\w+) "([^"]*)"', attributes))
            exons.append(
                (chromosome, int(start), int(end), strand, values["gene_name"], values["transcript_id"], biotype)
            )
            if int(end) > CHROMOSOMES[chromosome]:
                beyond.add(values["transcript_id"])
    if not exons:
        raise GraylingError(f"{gtf} has no exon on chromosome 20 or X.")
    with gzip.open(output, "wt") as file:
        for chromosome, first, last, strand, gene, name, biotype in sorted(exons, key=lambda exon: exon[:3]):
            if name not in beyond:
                names = f'gene_id "{gene}"; transcript_id "{name}"; gene_name "{gene}"; transcript_biotype "{biotype}";'
                file.write(f"{chromosome}\tensembl\texon\t{first}\t{last}\t.\t{strand}\t.\t{names}\n")


def write_profile(table: Path, key: str, names: Iterable[str], output: Path) -> None:
    """The TPM of those of `names` that `table` finds expressed. Names match by their Ensembl ID, less its version."""
    known = {name.partition("_")[0]: name for name in names}
    levels = {
        known[identifier]: float(cells["TPM"])
        for _, cells in read_table(table, [key, "TPM"]).rows
        if (identifier := cells[key].partition(".")[0]) in known and float(cells["TPM"])
    }
    if not levels:
        raise GraylingError(f"{table} expresses no transcript of the reference.")
    with gzip.open(output, "wt") as file:
        file.writelines(["transcript\ttpm\n", *(f"{name}\t{level:.4g}\n" for name, level in levels.items())])


def learn_model(data: Path, reads: list[Path], output: Path, threads: int) -> None:
    """RSEM's model of a library: its fragment lengths, qualities, errors and coverage."""
    with tempfile.TemporaryDirectory() as scratch:
        transcripts = Path(scratch, "human.fa")
        write_sequences(transcripts, [(each.name, each.sequence) for each in read_human(data).transcripts()])
        bench = Bench(Path(scratch), ReferenceFiles(transcripts=[str(transcripts)]), threads)
        bench.index("rsem")
        bench.quant(PEERS["rsem"], reads)
        shutil.copyfile(bench.table(PEERS["rsem"]).parent / "out.stat/out.model", output)


def even_out(model: Path, output: Path) -> None:
    """The same model, with fragments that start anywhere alike."""
    blocks = model.read_text().split("\n\n")
    blocks[_POSITION_BLOCK] = "0"
    output.write_text("\n\n".join(blocks))


def compare(data: Path, checksums: Path, output: Path) -> None:
    """Say of each file whether, once inflated, it is the one behind the manual's figures."""
    rows = []
    for expected, name in map(str.split, checksums.read_text().splitlines()):
        with open_bytes(data / name) as file:
            rows.append((name, "same" if hashlib.sha256(file.read()).hexdigest() == expected else "differs"))
    write_tsv(output, rows)
