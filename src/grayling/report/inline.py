"""matplotlib's SVG as an element of the page, in which each point and curve tells plots.js what it stands for."""

import io
import re
from collections.abc import Sequence
from typing import Literal, NamedTuple
from xml.etree import ElementTree

from matplotlib.artist import Artist
from matplotlib.figure import Figure

_BEYOND_A_TENTH = re.compile(r"(?<=\.\d)\d+")
_UNUSED = "metadata", "style", "clipPath"  # the axes' limits hold all the data, so nothing needs clipping


class Mark(NamedTuple):
    sample: str  # empty if it stands for none
    note: str


class Marks(NamedTuple):
    artist: Artist
    tag: Literal["use", "path"]  # of the element that the artist writes for each
    each: Sequence[Mark]


def inline_svg(figure: Figure, marks: Sequence[Marks], name: str, description: str) -> str:
    """Users' text is only ever an element's text or an attribute's value, both of which the serializer escapes."""
    for number, some in enumerate(marks):
        some.artist.set_gid(f"marks_{number}")
    figure.savefig(file := io.BytesIO(), format="svg")
    svg = ElementTree.fromstring(file.getvalue())
    for element in svg.iter():
        element.tag, element.tail = _local(element.tag), None
        element.attrib = {_local(key): value for key, value in element.items() if key != "clip-path"}
    for number, some in enumerate(marks):
        (group,) = svg.iterfind(f".//g[@id='marks_{number}']")
        _describe(group, some)
    for element in svg.iter():
        element[:] = [child for child in element if child.tag not in _UNUSED]
        _shrink(element, name)
    svg.attrib = {"class": "plot", "id": name, "viewBox": svg.attrib["viewBox"], "role": "img"}
    svg.set("aria-label", description)
    return ElementTree.tostring(svg, "unicode")


def _local(name: str) -> str:
    return name.rpartition("}")[2]


def _describe(group: ElementTree.Element, marks: Marks) -> None:
    """The marks of an artist look alike, so their style is said once."""
    for holder in group.iterfind(f".//{marks.tag}/.."):
        holder.set("style", holder.findall(marks.tag)[0].get("style", ""))
    for element, mark in zip(group.iter(marks.tag), marks.each, strict=True):
        del element.attrib["style"]
        element.attrib |= {"data-note": mark.note} | ({"data-sample": mark.sample} if mark.sample else {})


def _shrink(element: ElementTree.Element, name: str) -> None:
    """Identifiers must be unique in a page of many plots. Those of groups, such as ytick_3, become classes."""
    attributes = element.attrib
    if element.tag != "text":
        element.text = None
    if element.tag == "g" and "id" in attributes:
        attributes["class"] = attributes.pop("id").rpartition("_")[0]
    if "id" in attributes:
        attributes["id"] += name
    else:
        for key in attributes.keys() & {"d", "x", "y"}:
            attributes[key] = " ".join(_BEYOND_A_TENTH.sub("", attributes[key]).split())
    if "href" in attributes:
        attributes["href"] += name
