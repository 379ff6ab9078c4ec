"""A plot as data, which drawing.py draws."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from numpy.typing import ArrayLike

MOST_ON_AXIS = 30  # names


@dataclass(frozen=True)
class Series:
    label: str
    color: str
    x: ArrayLike
    y: ArrayLike  # for curves, a row for each sample
    samples: Sequence[str] = ()  # of each point, or each curve
    notes: Sequence[str] = ()  # what the pointer tells of each point, in place of its value


@dataclass(frozen=True)
class Plot:
    title: str
    caption: str  # what is normal
    kind: Literal["points", "curves", "stack", "paths"]
    series: list[Series]  # with none, the page has only the title and the caption
    y_label: str
    x_label: str = ""
    categories: Sequence[str] = ()  # the samples or groups along the x axis, if that is what it has
    logarithmic: str = ""  # "x", "y" or both
    span: tuple[float, float] | None = None  # the least that the y axis shows
    named: Sequence[str] = ()  # the samples whose points get their names
    counts_hidden: bool = False  # whether points that hide each other get their number
