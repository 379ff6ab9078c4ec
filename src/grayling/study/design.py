"""Which samples a contrast compares, and whether they can answer it. The sheet alone decides that."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import Path

from grayling.errors import GraylingError
from grayling.io.table import Row, plain_name, read_table
from grayling.study.sample_sheet import composed, is_missing

_LONGEST_NAME = 200  # bytes
_MOST_LISTED = 12


@dataclass(frozen=True)
class Design:
    column: str
    level: str
    reference: str
    groups: dict[str, str]  # by sample, the level or the reference
    blocks: dict[str, dict[str, str]]  # by column, and then by sample
    unlabeled: list[str]  # samples with no level, or one that no other has, as after a slip in typing

    def __str__(self) -> str:
        return f"{self.column}:{self.level}:{self.reference}"

    @property
    def folder(self) -> str:
        return re.sub(r"^\W|[^\w.+-]", "_", f"{self.column}_{self.level}_vs_{self.reference}")

    @property
    def samples(self) -> list[str]:
        """Those of the reference first."""
        return sorted(self.groups, key=lambda name: self.groups[name] == self.level)

    def among(self, samples: Collection[str]) -> "Design":
        """With only these samples. It is an error if they cannot answer the contrast."""
        design = replace(self, groups={name: group for name, group in self.groups.items() if name in samples})
        for group in self.level, self.reference:
            if len(members := [name for name in design.groups if design.groups[name] == group]) < 2:
                has = f"only the sample {members[0]}" if members else "no sample"
                raise GraylingError(f"{self}: the group {group} has {has}. A test needs two replicates in each group.")
        design.matrix()
        return design

    def matrix(self) -> list[list[float]]:
        """Its columns: the intercept, the blocks' levels that the earlier columns do not imply, and the contrast."""
        samples, span = self.samples, _Span()
        columns = [[1.0] * len(samples)]
        for column, values in self.blocks.items():
            if blank := [name for name in samples if is_missing(values[name])]:
                raise GraylingError(f"{self}: the sample {blank[0]} has no {column}, which is a block. Fill it in.")
            levels = [_key(values[name]) for name in samples]
            columns += [[float(each == level) for each in levels] for level in dict.fromkeys(levels)]
        columns = list(filter(span.grows_by, columns))
        contrast, blocks = [float(self.groups[name] == self.level) for name in samples], " and ".join(self.blocks)
        if not span.grows_by(contrast):
            raise GraylingError(
                f"{self}: the block {blocks} is confounded with the groups, so their effects cannot be told apart. "
                "A block's values are categories, and some must have samples of both groups."
            )
        if len(columns) + 1 == len(samples):
            raise GraylingError(f"{self}: with the block {blocks}, no replicate is left to measure the variation by.")
        return [*columns, contrast]


class _Span:
    """By Gram and Schmidt, since a workflow is planned without NumPy."""

    def __init__(self) -> None:
        self._basis: list[list[float]] = []

    def grows_by(self, rest: list[float]) -> bool:
        for unit in self._basis:
            along = sum(a * b for a, b in zip(rest, unit, strict=True))
            rest = [a - along * b for a, b in zip(rest, unit, strict=True)]
        if (size := sum(a * a for a in rest) ** 0.5) > 1e-6:
            self._basis.append([a / size for a in rest])
        return bool(size > 1e-6)


def read_designs(sheet: Path, contrasts: Sequence[str], blocks: Sequence[str]) -> tuple[list[str], list[Design]]:
    """The sheet's samples, and a design for each contrast. Letter case matters to no column and no level."""
    if not contrasts:
        raise GraylingError("Name a contrast, as COLUMN:LEVEL:REFERENCE.")
    if bad := [text for text in contrasts if text.count(":") < 2 or not all(map(str.strip, text.split(":")))]:
        raise GraylingError(f"the contrast {bad[0]!r} must be COLUMN:LEVEL:REFERENCE, as in group:treated:control.")
    named = {plain_name(name): name.strip() for name in [*blocks, *(text.split(":")[0] for text in contrasts)]}
    table = read_table(sheet, list((named | {"sample": "sample"}).values()))
    if blank := [row.line for row in table.rows if not row.cells["sample"]]:
        raise GraylingError(f"{sheet}, line {blank[0]}: the sample name is empty.")

    def values_of(name: str) -> dict[str, str]:
        return _by_sample(
            sheet, table.rows, next(each for each in table.columns if plain_name(each) == plain_name(name))
        )

    designs: dict[str, Design] = {}
    for text in contrasts:
        column, levels = (each.strip() for each in text.split(":", 1))
        values = values_of(column)
        level, reference = _levels(levels, values, f"{text}: the column {column} of {sheet}")
        spelled = {_key(level): level, _key(reference): reference}
        groups = {name: spelled[_key(value)] for name, value in values.items() if _key(value) in spelled}
        sizes, others = Counter(map(_key, values.values())), [name for name in values if name not in groups]
        unlabeled = [name for name in others if is_missing(values[name]) or sizes[_key(values[name])] == 1]
        design = Design(column, level, reference, groups, {each: values_of(each) for each in blocks}, unlabeled)
        if len(design.folder.encode()) > _LONGEST_NAME:
            raise GraylingError(f"{text}: this is too long for the name of a folder. Shorten the levels.")
        if (other := designs.setdefault(design.folder.casefold(), design.among(groups))).groups != groups:
            raise GraylingError(f"{design} and {other} would both go into {design.folder}. Rename a level.")
    return list(values_of("sample")), list(designs.values())


def _by_sample(sheet: Path, rows: Sequence[Row], column: str) -> dict[str, str]:
    """A further lane may leave the cell empty."""
    values: dict[str, str] = {}
    for line, cells in rows:
        name, value = composed(cells["sample"]), cells[column]
        if value and values.get(name) and _key(value) != _key(values[name]):
            raise GraylingError(
                f"{sheet}, line {line}: {name} has the {column} {value!r} here, and {values[name]!r} above."
            )
        values[name] = values.get(name) or value
    return values


def _levels(text: str, values: Mapping[str, str], place: str) -> tuple[str, str]:
    """As the sheet first spells them. A level may have a colon of its own, as a time of day does."""
    known = {_key(value): value for value in reversed(list(values.values())) if value}
    splits = list(_splits(text))
    fitting = [(known[_key(a)], known[_key(b)]) for a, b in splits if {_key(a), _key(b)} <= known.keys()]
    if not fitting:
        unknown = next(each for each in splits[0] if _key(each) not in known)
        levels = sorted(known.values())
        listed = ", ".join(levels[:_MOST_LISTED]) + ", and more" * (len(levels) > _MOST_LISTED)
        raise GraylingError(f"{place} has no level {unknown.strip()!r}. It has {listed or 'none'}.")
    if any(a != b for a, b in combinations(fitting, 2)) or fitting[0][0] == fitting[0][1]:
        raise GraylingError(f"{place} must have the level and the reference as two values, and in one way only.")
    return fitting[0]


def _splits(text: str) -> Iterator[tuple[str, str]]:
    return ((text[: colon.start()], text[colon.end() :]) for colon in re.finditer(":", text))


def _key(value: str) -> str:
    return composed(value).strip().casefold()
