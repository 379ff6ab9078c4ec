"""What a run's reference holds, as far as that shows before any job. It decides which outputs are declared."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from grayling.errors import GraylingError
from grayling.io.text import read_lines
from grayling.reference.names import header_gene
from grayling.store.index_header import FILE_NAME, fingerprint_of, read_header
from grayling.study.sample_sheet import is_remote
from grayling.workflow.config import StudyReference


@dataclass(frozen=True)
class Contents:
    has_genes: bool  # false where it is not known
    lacks_genome: bool  # the same
    transcript_megabytes: float = 0  # these three are known of an index alone
    index_megabytes: float = 0
    fingerprint: str | None = None


def contents_of(reference: StudyReference) -> Contents:
    if not reference.index:
        named = bool(reference.gtf or reference.tx2gene) or any(map(_names_a_gene, reference.transcripts))
        return Contents(named, lacks_genome=not reference.genome)
    path = Path(reference.index, FILE_NAME)
    if is_remote(reference.index) or not path.exists():
        return Contents(has_genes=False, lacks_genome=False)
    header = read_header(path.parent)
    try:
        # A transcript has about 1,500 bases.
        sizes = header["transcript_count"] * 1500 / 1e6, path.stat().st_size / 1e6
        return Contents(any(header["genes"]), not header["chromosomes"], *sizes, fingerprint_of(header))
    except (LookupError, TypeError):
        raise GraylingError(f"{path} is damaged. Build the index again.") from None


def _names_a_gene(fasta: str) -> bool:
    """By its first header. What is wrong with the file is for the rule `index` to say."""
    if Path(fasta).is_file():  # a pipe would lose what is read here
        with suppress(GraylingError, ValueError):
            header = next(filter(str.strip, read_lines(Path(fasta))), "")
            name, *description = header.strip().removeprefix(">").split(maxsplit=1)
            return bool(header_gene(name, "".join(description)))
    return False
