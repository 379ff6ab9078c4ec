"""The gene that a transcript's FASTA header names."""

import re

GENCODE = re.compile(r"(ENS[^|]++)\|(ENS[^|]+)?")
_ENSEMBL_GENE = re.compile(r"(?:^|\s)gene[:=](\S+)")


def header_gene(name: str, description: str) -> str | None:
    if match := GENCODE.match(name):
        return match[2]
    match = _ENSEMBL_GENE.search(description)
    return match[1] if match and match[1].isprintable() else None
