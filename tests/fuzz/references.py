"""Fuzzes the readers of references and tables: each input must give a sound result or a GraylingError.

usage: PYTHONPATH=tests python -m fuzz.references fasta|annotation|table -max_total_time=600    (pip install atheris)

The readers are Python, so there is no memory for a sanitizer to watch. An input that fails is saved in the current
folder; give its name as the last argument to repeat it.
"""

import random
import re
import sys
import tempfile
from pathlib import Path
from unittest.mock import patch

from layouts import LAYOUTS

from grayling.errors import GraylingError
from grayling.io import bounded
from grayling.io.table import read_table
from grayling.reference import fasta
from grayling.reference.read import read_reference

BASES = "".join(random.Random(1).choices("ACGT", k=9000))
COPIES = "chrY", "chrX", "c_alt"
FILES = {
    "transcripts": ">T1.1 gene:G1\nACGTACGT\nacgn\n>ENST2.1|ENSG2.1|-|-|a|MT-b|4|rRNA|\r\nGGCC\n"
    ">T3\nA\n>FBtr1\nAC\n>NM_1.2\nA",
    "genome": f">chr1\n{BASES}\n>MT\n{BASES[:2000]}\n" + "".join(f">{name}\n{BASES[:950]}\n" for name in COPIES),
    "gtf": "".join(f'chrX\t.\texon\t{at}\t{at + 29}\t.\t-\t.\tgene_id "G1"; transcript_id "T1";\n' for at in (1, 61)),
}
SEEDS = {
    "fasta": [
        FILES["transcripts"],
        f"\ufeff>chrX\n{BASES[:150]}\n>NC_1 chromosome Y, primary\r{BASES[:150]}\r>c_alt\nACGU>chrM\nacgt\n",
        ">T1 cdna scaffold:A:HG1_PATCH:1:4:1 gene:G gene_biotype:rRNA gene_symbol:S\nAC\n>T1_PAR_Y\nAC\n",
    ],
    "annotation": [layout.text for layout in LAYOUTS.values()]
    + ["".join(FILES["gtf"].replace("chrX", name) for name in COPIES) + "##FASTA\n>chrX\nAC\n"],
    "table": ['Title\n"";tx;Gene ID\n1;T1;"G1"\n2;T3.2;G2\n', 'Title\nSample,fastq_1,dose\n001,"a,b" ,NA\n,,\n'],
}
WORDS = b'chrY c_alt MT exon CDS gene mRNA intron region + - . ? 0 9000 9001 %0A " = > part=2 Is_circular=true'.split()
_TOKEN = re.compile(rb"([^\t;=,\n\" ]+)")


def changed(data, generator):
    """With a few lines moved or lost, words swapped, or bytes changed. Changes to bytes alone seldom alter a graph."""
    for _ in range(generator.choice([1, 1, 2, 6])):
        kind = generator.random()
        parts = data.splitlines(keepends=True) if kind < 0.3 else _TOKEN.split(data)
        at = generator.randrange(len(parts) or 1)
        if kind < 0.3:
            parts[at : at + generator.randrange(2)] = generator.choices(parts or [b"\n"], k=generator.randrange(2))
        elif kind < 0.9 and at % 2:
            alike = [word for word in parts[1::2] if word.isdigit() == parts[at].isdigit()]
            parts[at] = generator.choice(generator.choice([alike, alike, WORDS]))
        elif kind >= 0.9:
            parts[at] = generator.randbytes(generator.randrange(3))
        data = b"".join(parts)
    return data


def checked(reference):
    names = [transcript.name for transcript in reference.transcripts]
    assert names and len(set(names)) == len(names)
    for name, gene, _, sequence in reference.transcripts:
        for cell in name, "none" if gene is None else gene:  # of quant.sf
            assert cell and cell.isprintable() and cell[0] not in "=@" and '"' not in cell
        assert re.fullmatch(rb"[ACGTNRYSWKMBDHVX]+", sequence, re.I)
    for span in reference.spans:
        assert 0 <= span.start < span.end <= len(reference.chromosomes[span.chromosome])
    for isoform in reference.isoforms.values():
        assert all(0 <= start < end <= len(reference.chromosomes[isoform.chromosome]) for start, end in isoform.exons())
    return reference.transcripts, reference.spans


def checked_table(table):
    assert all(list(row.cells) == table.columns for row in table.rows)
    return table


def prepare(folder):
    for name, text in FILES.items():
        (folder / name).write_text(text)


def one_input(target, folder, data):
    """Whether any reader took it. How the text is cut into blocks must change no result."""
    path, transcripts, genome, gtf = (folder / name for name in ("input", *FILES))
    path.write_bytes(data)
    readers = {
        "fasta": [lambda: checked(read_reference([path])), lambda: checked(read_reference(genome=path, gtf=gtf))],
        "annotation": [
            lambda: checked(read_reference(genome=genome, gtf=path)),
            lambda: checked(read_reference([transcripts], genome=genome, gtf=path)),
        ],
        "table": [
            lambda: checked(read_reference([transcripts], tx2gene=path)),
            lambda: checked_table(read_table(path, ["sample", "fastq_1"], ["fastq_2"])),
        ],
    }[target]

    def result(reader):
        try:
            return reader()
        except GraylingError as error:
            assert str(folder) in str(error)
            return None

    results = list(map(result, readers))
    with patch.object(fasta if target == "fasta" else bounded, "_BLOCK_SIZE", 1 + len(data) % 97):
        assert result(readers[0]) == results[0]
    return any(results)


def main(target, *options):
    import atheris

    for name, module in list(sys.modules.items()):
        if name.startswith(("grayling.io.", "grayling.reference.")):
            owners = [module, *(each for each in vars(module).values() if isinstance(each, type))]
            for function in (each for owner in owners for each in vars(owner).values() if hasattr(each, "__code__")):
                if function.__module__ == name:
                    atheris.instrument_func(function)

    def mutate(data, most, seed):
        return atheris.Mutate(data, most) if seed % 3 == 0 else changed(data, random.Random(seed))[:most]

    with tempfile.TemporaryDirectory() as name:
        prepare(folder := Path(name))
        (folder / "corpus").mkdir()
        for number, seed in enumerate(SEEDS[target]):
            (folder / "corpus" / str(number)).write_text(seed, "utf-8")
        repeating = any(not option.startswith("-") for option in options)
        # Under Atheris, and not without it, each input leaves about 25 kB behind.
        corpus = [] if repeating else ["-max_len=4000", "-timeout=25", "-rss_limit_mb=8192", str(folder / "corpus")]
        atheris.Setup([target, *options, *corpus], lambda data: one_input(target, folder, data), custom_mutator=mutate)
        atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
