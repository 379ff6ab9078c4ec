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
_CONSTANT = re.compile(r" ([A-Z_]+) = (\d+)[,;]")
_ENUM = re.compile(r"\nenum [^{]*{([^}=]*)}")
_STRUCT = re.compile(r"\nstruct (?:alignas\(4\) )?(\w+)(?: : (\w+))? {(\n.*?)\n};", re.DOTALL)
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
            lines.append(f'{pasted(_included(path, include[1]), seen)}#line {number + 1} "{name}"')
        else:
            lines.append("" if line == "#pragma once" else line)
    return "\n".join(lines) + "\n"


def constant(file: str, name: str) -> int:
    """A whole number or a plain enumerator, as this file of the package declares it, or one that it includes."""
    return int(_declared(PACKAGE / file)[name])


@cache
def layout(file: str, name: str) -> np.dtype[Any]:
    """A struct of plain members. A pointer is a uint64, whose metadata has the arguments for what it points to."""
    if name in _SCALARS:
        return np.dtype(_SCALARS[name])
    base, body = _declared(PACKAGE / file)[name]
    members: list[Any] = [(each, layout(file, base)[each]) for each in layout(file, base).names or ()] if base else []
    for kind, declared in _DECLARATION.findall(body):
        for star, member, size in _MEMBER.findall(declared):
            item = np.dtype(np.uint64, metadata={"to": (file, kind)}) if star else layout(file, kind)
            members.append((member, item, (int(size) if size.isdigit() else constant(file, size),) if size else ()))
    return np.dtype(members, align=True)


@cache
def _declared(path: Path) -> dict[str, Any]:
    """Each constant's value, and each struct's base and body."""
    text, found = re.sub("//.*", "", path.read_text("utf-8")), dict[str, Any]()
    for name in _INCLUDE.findall(text):
        found |= _declared(_included(path, name))
    for names in _ENUM.findall(text):
        found |= {name.strip(): number for number, name in enumerate(names.split(","))}
    found |= dict(_CONSTANT.findall(text))
    return found | {name: (base, body) for name, base, body in _STRUCT.findall(text)}


def _included(path: Path, name: str) -> Path:
    return (PACKAGE if "/" in name else path.parent) / name
