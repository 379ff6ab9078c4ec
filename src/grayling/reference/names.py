"""What identifiers and FASTA headers tell, and how those of two files are matched."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence

_GENCODE = re.compile(r"(ENS[^|]++)\|(ENS[^|]+)?")
_VERSION = re.compile(r"\.\d+(?=(?:_PAR_Y)?$)")
_ENSEMBL_GENE = re.compile(r"(?:^|\s)gene[:=](\S+)")
_ENSEMBL_PLACE = re.compile(r"\b(?:chromosome|primary_assembly):[^:\s]*:([^:\s]+):")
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
_PARTNERS = {"y": "x", "w": "z"}
_ENSEMBL_LABEL = re.compile(r"\sgene_(symbol|biotype):(\S+)")


def short_name(name: str) -> str:
    """GENCODE joins several fields with bars, of which the first is the transcript. Other bars belong to the name."""
    match = _GENCODE.match(name)
    return match[1] if match else name


def header_gene(name: str, description: str) -> str | None:
    if match := _GENCODE.match(name):
        return match[2]
    match = _ENSEMBL_GENE.search(description)
    return match[1] if match and match[1].isprintable() else None


def header_labels(name: str, description: str) -> dict[str, str]:
    """The gene's `symbol` and `biotype`, as far as a header has them."""
    labels = _ENSEMBL_LABEL.findall(description)
    if _GENCODE.match(name):
        labels = [("symbol", symbol) for symbol in name.split("|")[5:6] if symbol]
    return {key: value for key, value in labels if value.isprintable()}


def header_category(name: str, description: str) -> str | None:
    if _GENCODE.match(name):
        fields = name.rstrip("|").split("|")
        symbol = fields[5] if len(fields) > 5 else ""
        return "mitochondrial" if symbol.upper().startswith("MT-") else category("", fields[-1])
    if not description:
        return None
    if description.endswith(_REFSEQ_RIBOSOMAL):
        return "rRNA"
    place, biotype = _ENSEMBL_PLACE.search(description), _ENSEMBL_BIOTYPE.search(description)
    return category(place[1] if place else "", biotype[1] if biotype else "")


def category(chromosome: str, biotype: str) -> str | None:
    """Mitochondrial rRNA counts as mitochondrial."""
    biotype = biotype.lower()
    if biotype.startswith("mt_") or _MITOCHONDRION.fullmatch(chromosome):
        return "mitochondrial"
    return "rRNA" if biotype in ("rrna", "rrna_pseudogene") else None


def plain_chromosome(name: str) -> str:
    """The same for every usual spelling of a chromosome."""
    return "mt" if _MITOCHONDRION.fullmatch(name) else name.lower().removeprefix("chr")


def is_alternate(name: str, description: str = "") -> bool:
    """Whether a sequence is an alt, patch or haplotype contig: a second version of a part of the genome."""
    header = f"{name[:200]} {description[:500]}".strip()
    return bool(_ALTERNATE.search(header)) and not _NOT_ALTERNATE.search(header)


def partner(chromosome: str) -> str | None:
    """The plain name of the sex chromosome whose pseudoautosomal region this one repeats."""
    return _PARTNERS.get(plain_chromosome(chromosome))


def is_second(chromosome: str, alternates: Collection[str]) -> bool:
    """Whether a gene that is both here and elsewhere has its original elsewhere."""
    return chromosome in alternates or partner(chromosome) is not None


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
