"""Names beside a plot's points, and the number of points that hide each other. All lengths are in points."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import product
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Bbox

from grayling.data.arrays import Floats
from grayling.report.plot import Plot
from grayling.report.style import INK, literal

HIDING = 2.5  # the distance within which two points look like one

_SIZE = 8
_POINT_RADIUS = 4
_DISTANCES = [10, 18, 30, 44, 60, 80, 110]  # the first clears the ring of a marked point
_DIRECTIONS = np.array([(1, 0), (-1, 0), (0, 1), (0, -1), (0.7, 0.7), (-0.7, 0.7), (0.7, -0.7), (-0.7, -0.7)])


@contextmanager
def any_glyphs() -> Iterator[None]:
    """The browser's fonts draw the text, so glyphs that matplotlib's lack do not matter."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


@any_glyphs()
def text_width(text: str, size: float, weight: str = "normal") -> float:
    """In DejaVu Sans, which is wider than the fonts that browsers usually choose."""
    font = FontProperties(family=["DejaVu Sans"], size=size, weight=weight)
    return float(text_to_path.get_text_width_height_descent(text, font, ismath=False)[0])


def label_points(axes: Axes, plot: Plot) -> None:
    """Each label takes the nearest free place, at the end of a line. A number that finds none is left out."""
    if not plot.named and not plot.counts_hidden:
        return
    samples = [sample for each in plot.series for sample in each.samples]
    points = axes.transData.transform(np.concatenate([np.c_[each.x, each.y] for each in plot.series]))
    piles = list(_piles(points)) if plot.counts_hidden else []
    sheet = _Sheet(axes, points)
    for row in (samples.index(name) for name in plot.named if name in samples):
        sheet.write(literal(samples[row], 24), points[row], _DISTANCES, f"name_{row}", insist=True)
    for number, pile in enumerate(piles):
        sheet.write(f"\N{MULTIPLICATION SIGN}{len(pile)}", pile.mean(axis=0), _DISTANCES[:2], f"pile_{number}")


def _piles(points: Floats) -> Iterator[Floats]:
    """The largest first."""
    near = np.linalg.norm(points[:, None] - points, axis=2) < HIDING
    while (members := near[near.sum(axis=1).argmax()].copy()).sum() > 1:
        yield points[members]
        near[members] = near[:, members] = False


class _Place(NamedTuple):
    box: Bbox
    line: Floats  # its two ends, at the point and at the box


class _Sheet:
    def __init__(self, axes: Axes, points: Floats) -> None:
        self._axes, self._points, self._taken = axes, points, list[_Place]()

    def write(self, text: str, point: Floats, distances: Sequence[int], name: str, insist: bool = False) -> None:
        half, places = np.array([text_width(text, _SIZE) + 2, _SIZE + 2]) / 2, []
        for distance, direction in product(distances, _DIRECTIONS):
            center = point + distance * direction + np.sign(direction) * half
            box = Bbox([center - half, center + half])
            places.append(_Place(box, np.array([point, point.clip(box.min, box.max)])))
        if self._cost(best := min(places, key=self._cost)) and not insist:
            return
        self._taken.append(best)
        to_data = self._axes.transData.inverted().transform
        x, y = to_data(best.box.get_points().mean(axis=0))
        self._axes.text(x, y, text, size=_SIZE, ha="center", va="center", gid=name)
        self._axes.plot(*to_data(best.line).T, color=INK, linewidth=0.4, scalex=False, scaley=False)

    def _cost(self, place: _Place) -> int:
        """From bad to worst: to cover points, to cross a label with a line, to cover a label, to leave the axes."""
        crossed = sum(
            Path(place.line).intersects_bbox(other.box) + Path(other.line).intersects_bbox(place.box)
            for other in self._taken
        )
        overlaps = place.box.count_overlaps([other.box for other in self._taken])
        is_outside = self._axes.bbox.count_contains(place.box.get_points()) < 2
        covered = place.box.padded(_POINT_RADIUS).count_contains(self._points)
        return int(covered + 3 * crossed + len(self._points) * (10 * overlaps + 1000 * is_outside))
