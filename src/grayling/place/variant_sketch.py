"""A sample's variants, from the fragments that the fit learns from. native/align/sketch.cpp has the rules."""

from grayling import _align
from grayling.data.evidence import BIN, SITE, Sketch
from grayling.data.index import SeedTables
from grayling.place.placed import Placed


def sketch_of(tables: SeedTables, subset: Placed) -> Sketch:
    sites, bins = _align.pile_up(tables, subset)
    return Sketch(sites.view(SITE), bins.view(BIN))
