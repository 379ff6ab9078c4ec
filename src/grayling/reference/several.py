"""Several genomes, annotations or tables in one reference. Their names must not clash."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

from grayling.errors import GraylingError
from grayling.reference.annotation import Annotation
from grayling.reference.names import some

Value = TypeVar("Value")

_ENDINGS = re.compile(r"(?<=.)(\.(fa|fas|fna|fasta|gtf|gff3?|tsv|csv|txt))?(\.(gz|bgz|bz2|xz|zst))?$", re.IGNORECASE)


def refuse_twice(paths: Iterable[Path]) -> None:
    for path, times in Counter(paths).items():
        if times > 1:
            raise GraylingError(f"{path} is given twice. Give each file of the reference once.")


def homes_of(names: Mapping[Path, Iterable[str]], what: str) -> dict[str, Path]:
    """The one file that has each name."""
    homes: dict[str, Path] = {}
    for path, its_names in names.items():
        if clashing := [name for name in dict.fromkeys(its_names) if homes.setdefault(name, path) != path]:
            first = homes[clashing[0]]
            raise GraylingError(
                f"{first} and {path} both have the {what} {some([each for each in clashing if homes[each] == first])}. "
                "Names must differ from one file to the next: give those of one species a prefix, in all its files."
            )
    return homes


def refuse_clashes(annotations: Mapping[Path, Annotation], on_several_genomes: bool) -> None:
    """Annotations of one genome share its sequences."""
    kinds = {"name": "transcript", "gene": "gene"} | ({"chromosome": "sequence"} if on_several_genomes else {})
    for key, what in kinds.items() if len(annotations) > 1 else ():
        homes_of({path: [getattr(one, key) for one in each.isoforms] for path, each in annotations.items()}, what)


def united(parts: Iterable[Mapping[str, Value]]) -> dict[str, Value]:
    return {key: value for part in parts for key, value in part.items()}


def labels_of(paths: Sequence[Path]) -> dict[Path, str]:
    """The files' names without their endings. Where two are the same, their folders or their order tell them apart."""
    stems = [_ENDINGS.sub("", path.name) for path in paths]
    in_folders = [f"{path.resolve().parent.name}/{stem}" for path, stem in zip(paths, stems, strict=True)]
    numbered = [f"{number}/{stem}" for number, stem in enumerate(stems, 1)]
    forms = (
        ["".join(letter if letter.isprintable() else "?" for letter in name) for name in form]
        for form in (stems, in_folders, numbered)
    )
    return dict(zip(paths, next(form for form in forms if len(set(form)) == len(form)), strict=True))
