"""What identifiers and FASTA headers tell, and how those of two files are matched."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from enum import Enum, auto
from functools import lru_cache

_GENCODE = re.compile(r"(ENS[^|]++)\|(ENS[^|]+)?")
_ENSEMBL_GENE = re.compile(r"(?:^|\s)gene[:=](\S+)")
_VERSION = re.compile(r"\.\d+(?=(?:_PAR_Y)?$)")
_ENSEMBL_PLACE = re.compile(r"\b(?:chromosome|primary_assembly|scaffold):[^:\s]*:([^:\s]+):")
_ENSEMBL_BIOTYPE = re.compile(r"_biotype:(\S+)")
_REFSEQ_RIBOSOMAL = (", ribosomal RNA", ", rRNA")
# As UCSC, Ensembl, FlyBase and WormBase spell it, then RefSeq's human and mouse accessions.
_MITOCHONDRION = re.compile(r"(chr)?(M|MT|Mito|MtDNA)|(dmel_)?mitochondrion_genome|NC_(012920|005089)\.\d", re.I)

# In the name or description, as UCSC, Ensembl, the Genome Reference Consortium and NCBI mark them.
_ALTERNATE = re.compile(
    r"^\S+_(alt|fix)(\s|$)|^chr[^\s_]+_[^\s_]+_hap\d+(\s|$)|^CHR_[A-Z]{2}\S*_|^HLA-\w+\*|\w_(PATCH|ALT)\b"
    r"|\bHSCHR(?!UN)(?!\S*(RANDOM|UNLOCALIZED))\w+|alternate locus|\bALT_REF_LOCI|patch of type|\s(HAP|PATCH_\w+)$"
    r"|\brl:(alt-scaffold|\w+-patch)"
)
_NOT_ALTERNATE = re.compile(r"unlocalized|unplaced|\sREF$")
_SEX_CHROMOSOME = re.compile(r"(?i:chr(?:omosome)?_?)?([XYZW])(?:\s|$)|.*?\bchromosome:? ([XYZW])(?:,|$)")
_ENSEMBL_LABEL = re.compile(r"\sgene_(symbol|biotype):(\S+)")


class Kind(Enum):
    """Of a genome's sequence."""

    X = auto()  # or Z
    Y = auto()  # or W, whose pseudoautosomal region repeats that of X
    ALTERNATE = auto()  # an alt, patch or haplotype contig: a second version of a part of the genome
    OTHER = auto()


SECOND = Kind.Y, Kind.ALTERNATE  # a gene that is both here and elsewhere has its original elsewhere


def short_name(name: str) -> str:
    """GENCODE joins several fields with bars, of which the first is the transcript. Other bars belong to the name."""
    match = _GENCODE.match(name)
    return match[1] if match else name


def header_gene(name: str, description: str) -> str | None:
    if match := _GENCODE.match(name):
        return match[2]
    match = _ENSEMBL_GENE.search(description)
    return match[1] if match and match[1].isprintable() else None


def header_labels(name: str, description: str) -> tuple[str, str]:
    """The gene's symbol and biotype. Either may be empty."""
    labels = {key: value for key, value in _ENSEMBL_LABEL.findall(description) if value.isprintable()}
    symbol = "".join(name.split("|")[5:6]) if _GENCODE.match(name) else labels.get("symbol", "")
    return symbol, labels.get("biotype", "")


def header_chromosome(description: str) -> str:
    place = _ENSEMBL_PLACE.search(description)
    return place[1] if place else ""


def header_category(name: str, description: str) -> str | None:
    if _GENCODE.match(name):
        fields = name.rstrip("|").split("|")
        symbol = fields[5] if len(fields) > 5 else ""
        return "mitochondrial" if symbol.upper().startswith("MT-") else category("", fields[-1])
    if not description:
        return None
    if description.endswith(_REFSEQ_RIBOSOMAL):
        return "rRNA"
    biotype = _ENSEMBL_BIOTYPE.search(description)
    return category(header_chromosome(description), biotype[1] if biotype else "")


def category(chromosome: str, biotype: str) -> str | None:
    """Mitochondrial rRNA counts as mitochondrial."""
    biotype = biotype.lower()
    if biotype.startswith("mt_") or _MITOCHONDRION.fullmatch(chromosome):
        return "mitochondrial"
    return "rRNA" if biotype in ("rrna", "rrna_pseudogene") else None


def plain_chromosome(name: str) -> str:
    """The same for every usual spelling of a chromosome."""
    return "mt" if _MITOCHONDRION.fullmatch(name) else name.lower().removeprefix("chr")


@lru_cache(1024)
def kind_of(name: str, description: str = "") -> Kind:
    header = f"{name[:200]} {description[:500]}".strip()
    if _ALTERNATE.search(header) and not _NOT_ALTERNATE.search(header):
        return Kind.ALTERNATE
    if match := _SEX_CHROMOSOME.match(header):
        return Kind.X if (match[1] or match[2]) in "XZ" else Kind.Y
    return Kind.OTHER


def without_version(name: str) -> str:
    return _VERSION.sub("", name) if "." in name else name


def match_names(names: Sequence[str], known: Collection[str]) -> dict[str, str]:
    """Pair `names` with `known` ones: exactly, then with the version dropped on one side or both, if unambiguous."""
    matches = {name: name for name in names if name in known}
    if len(matches) in (len(names), len(known)):
        return matches
    whole, bare = _by_unique(names, str), _by_unique(names, without_version)
    known_whole, known_bare = _by_unique(known, str), _by_unique(known, without_version)
    taken = set(matches)
    for ours, theirs in ((bare, known_whole), (whole, known_bare), (bare, known_bare)):
        for key, name in ours.items():
            if name not in matches and key in theirs and theirs[key] not in taken:
                matches[name] = theirs[key]
                taken.add(theirs[key])
    return matches


def _by_unique(names: Collection[str], key_of: Callable[[str], str]) -> dict[str, str]:
    keys = list(map(key_of, names))
    uses = Counter(keys)
    return {key: name for key, name in zip(keys, names, strict=True) if uses[key] == 1}


def some(names: Sequence[str]) -> str:
    """A few examples for a message."""
    return ", ".join(names[:3]) + (", ..." if len(names) > 3 else "")
