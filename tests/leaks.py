"""A search of any file for a donor's variants, as bases or as numbers."""

import gzip
import re

import pyarrow.parquet as pq
from placing import flip

from grayling.store.variants import read_variants

_FLANK, _RUN = 12, 4


def text_of(path):
    if path.suffix == ".parquet":
        return f"{pq.read_table(path).to_pydict()} {pq.read_metadata(path).metadata}"
    return (gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()).decode("latin-1")


def files_with_variants(folder, sketch, transcripts):
    """`sketch` is a file that has the donor's variants, and `transcripts` are the reference's sequences in order."""
    sites = read_variants(sketch).sites
    words = set()
    for transcript, place, *_ in sites[(sites["reads"] > 0.3 * sites["depth"]) & (sites["reads"] > 3)].tolist():
        bases, at = transcripts[transcript], place // 4
        if _FLANK <= at < len(bases) - _FLANK:
            word = bases[at - _FLANK : at] + "ACTG"[place % 4] + bases[at + 1 : at + 1 + _FLANK]
            words |= {word, flip(word)}
    assert len(words) > 10
    runs = [sites["place"][:_RUN], sites["place"][:_RUN] // 4, sites["place"][:_RUN] // 4 + 1]
    numbers = re.compile("|".join(r"\b" + r"\D{1,200}".join(map(str, run)) + r"\b" for run in runs))

    def shows(text):
        return numbers.search(text) or any(word in each for each in re.findall("[ACGT]{25,}", text) for word in words)

    files = filter(lambda path: path.is_file(), folder.rglob("*"))
    return {str(path.relative_to(folder)) for path in files if shows(text_of(path))}
