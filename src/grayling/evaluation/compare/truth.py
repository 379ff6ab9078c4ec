"""What is known about a library: true counts, spike-in concentrations or qPCR."""

import math
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from grayling.data.evidence import Evidence, Kind
from grayling.errors import GraylingError
from grayling.estimate import sparse_counts
from grayling.io.table import read_table
from grayling.reference.names import match_names

# The columns of each kind of table.
COLUMNS = {
    "truth": ("transcript", "count"),
    "concentrations": ("transcript", "concentration"),
    "qpcr": ("gene", "expression"),
    "profile": ("transcript", "tpm"),
    "expected": ("transcript", "expected"),
}
_FEWEST_FOR_RANKS = 3


def has_column(path: Path, kind: str) -> bool:
    return COLUMNS[kind][1] in read_table(path, ["transcript"], [COLUMNS[kind][1]]).columns


def read_expected(truth: Path | None, profile: Path | None, evidence: Evidence) -> NDArray[np.float64] | None:
    """Each target's expected count, which a profile can tell only by way of the estimated effective lengths."""
    targets = evidence.targets
    if truth and has_column(truth, "expected"):
        return read_known(truth, "expected", targets.names)
    if not (profile := profile or (truth if truth and has_column(truth, "profile") else None)):
        return None
    masses = read_known(profile, "profile", targets.names) * targets.effective_lengths
    counts = read_known(truth, "truth", targets.names) if truth else sparse_counts(evidence, 1)
    return np.asarray(masses * counts[: np.count_nonzero(targets.kinds == Kind.TRANSCRIPT)].sum() / masses.sum())


def read_known(path: Path, kind: str, names: list[str]) -> NDArray[np.float64]:
    """A value for each of `names`. An unlisted one has a true count or TPM of 0, or else was not measured (NaN)."""
    key, column = COLUMNS[kind]
    values: dict[str, float] = {}
    lines: dict[str, int] = {}
    for line, cells in read_table(path, [key, column]).rows:
        if cells[key] in values:
            raise GraylingError(f"{path}, line {line}: {cells[key]} is there twice.")
        try:
            value = float(cells[column])
        except ValueError:
            value = math.nan
        if not 0 <= value < math.inf:
            raise GraylingError(
                f"{path}, line {line}: the {column} {cells[column]!r} is not a number from 0 up, such as 1234.5."
            )
        values[cells[key]], lines[cells[key]] = value, line

    matched = match_names(list(dict.fromkeys(names)), values)
    if is_whole := kind in ("truth", "profile", "expected"):
        if strangers := {name for name, count in values.items() if count} - set(matched.values()):
            first = min(strangers, key=lines.__getitem__)
            raise GraylingError(
                f"{path}, line {lines[first]}: gives reads to {first}, which is not in the reference, "
                f"whose names look like {names[0]}."
            )
        if not any(values.values()):
            raise GraylingError(f"{path} gives no reads to any transcript.")
    elif len(matched) < _FEWEST_FOR_RANKS:
        raise GraylingError(
            f"{path} has {len(matched)} of the reference's {key}s, such as {names[0]}, and needs {_FEWEST_FOR_RANKS}."
        )
    absent = 0 if is_whole else math.nan
    return np.array([values[matched[name]] if name in matched else absent for name in names], np.float64)
