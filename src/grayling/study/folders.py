"""Samples are named after their folders."""

import os
from collections.abc import Callable, Collection, Iterable, Sequence
from pathlib import Path

from grayling.errors import GraylingError
from grayling.study.sample_sheet import composed, name_problem


def by_sample(folders: Sequence[Path]) -> dict[str, Path]:
    places: dict[str, Path] = {}
    seen: set[str] = set()
    for folder in folders:
        name = os.path.basename(os.path.abspath(folder))  # noqa: PTH100, PTH119 (a link keeps its own name)
        if problem := name_problem(name):
            raise GraylingError(f"{folder}: {problem}. Samples are named after their folders.")
        if composed(name) in seen:
            raise GraylingError(f"two folders are named {name}, and samples are named after their folders.")
        seen.add(composed(name))
        places[name] = folder
    return places


def in_sheet(
    places: dict[str, Path], sheet: Path, listed: Collection[str], warn: Callable[[Iterable[str]], None]
) -> dict[str, Path]:
    """Once every `listed` sample has a folder, any other is that of a sample since renamed or dropped."""
    kept = {name: folder for name, folder in places.items() if composed(name) in listed}
    for name in (name for name in places if name not in kept):
        problem = f"{sheet} has no sample {name}, which is the name of the folder {places[name]}."
        if len(kept) < len(listed):
            raise GraylingError(problem)
        warn([f"{problem} It is left out."])
    return kept
