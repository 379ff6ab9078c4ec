"""The kernels' text, and the structs and constants that it declares, so that Python does not repeat them."""

import re
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

PACKAGE = Path(__file__).parents[1]

_INCLUDE = re.compile(r'#include "(.+)"')
_SCALARS = {f"{sign}{8 * size}": f"{sign}{size}" for sign in "iu" for size in (1, 2, 4, 8)}
_SCALARS |= {"float": "f4", "double": "f8"}
_DECLARATION = re.compile(r"^    (?!static|KERNEL_FN|using)(?:const )?(\w+)([ *][^(;=\n]+);", re.MULTILINE)
_MEMBER = re.compile(r"(\*?) *(\w+)(?:\[(\w+)\])?")


def pasted(path: Path, seen: set[Path]) -> str:
    """A file with those that it includes, apart from the ones in `seen`."""
    if path in seen:
        return ""
    seen.add(path)
    name = path.relative_to(PACKAGE).as_posix()
    lines = [f'#line 1 "{name}"']
    for number, line in enumerate(path.read_text("utf-8").splitlines(), 1):
        if include := _INCLUDE.match(line):
            header = (PACKAGE if "/" in include[1] else path.parent) / include[1]
            lines.append(f'{pasted(header, seen)}#line {number + 1} "{name}"')
        else:
            lines.append("" if line == "#pragma once" else line)
    return "\n".join(lines) + "\n"


@cache
def constant(file: str, name: str) -> int:
    """A whole number or a plain enumerator, as this file of the package declares it, or one that it includes."""
    if stated := re.search(rf" {name} = (\d+)[,;]", _text(file)):
        return int(stated[1])
    return int(re.findall(rf"\nenum [^{{]*{{([^}}=]*)\b{name}\b", _text(file))[0].count(","))


@cache
def layout(file: str, name: str) -> np.dtype[Any]:
    """A struct of plain members. A pointer is a uint64, whose metadata has the arguments for what it points to."""
    if name in _SCALARS:
        return np.dtype(_SCALARS[name])
    text = _text(file)
    base, body = re.findall(rf"\nstruct (?:alignas\(4\) )?{name}(?: : (\w+))? {{(.*?)\n}};", text, re.DOTALL)[0]
    members: list[Any] = [(each, layout(file, base)[each]) for each in layout(file, base).names or ()] if base else []
    for kind, declared in _DECLARATION.findall(body):
        for star, member, size in _MEMBER.findall(declared):
            item = np.dtype(np.uint64, metadata={"to": (file, kind)}) if star else layout(file, kind)
            members.append((member, item, (int(size) if size.isdigit() else constant(file, size),) if size else ()))
    return np.dtype(members, align=True)


@cache
def _text(file: str) -> str:
    return re.sub("//.*", "", pasted(PACKAGE / file, set()))
