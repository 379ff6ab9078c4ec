"""The CUDA modules as text, put together from the installed package's own files."""

import re
from pathlib import Path

from grayling.estimate.solver import Method

# Without fused multiply-add, the device rounds as the host does. Warning 161 is for the pragmas that guide GCC.
OPTIONS = ("--std=c++17", "--fmad=false", "--diag-suppress=161")

_PACKAGE = Path(__file__).parents[1]
_INCLUDE = re.compile(r'#include "(.+)"')


def solve_module(method: Method) -> str:
    return f"solve_{method.name.lower()}"


_METHODS = {solve_module(method): method for method in Method}
MODULES = ["scan", "place", "weigh", "transpose", "posterior", *_METHODS]


def source_of(module: str) -> str:
    """Headers are pasted in, because CuPy's cache of compiled kernels would not notice a change in an included file."""
    seen: set[Path] = set()
    if module not in _METHODS:
        return _pasted(_PACKAGE / "gpu" / "cuda" / f"{module}.cu", seen)
    headers = sorted((_PACKAGE / "kernels" / "solve").glob("*.h"))
    return "".join(
        [
            *(_pasted(header, seen) for header in headers),
            f"namespace grayling {{ using Method = {_METHODS[module].value}; }}\n",
            _pasted(_PACKAGE / "gpu" / "cuda" / "solve.cu", seen),
        ]
    )


def _pasted(path: Path, seen: set[Path]) -> str:
    if path in seen:
        return ""
    seen.add(path)
    name = path.relative_to(_PACKAGE).as_posix()
    lines = [f'#line 1 "{name}"']
    for number, line in enumerate(path.read_text("utf-8").splitlines(), 1):
        if include := _INCLUDE.match(line):
            header = (_PACKAGE if "/" in include[1] else path.parent) / include[1]
            lines.append(f'{_pasted(header, seen)}#line {number + 1} "{name}"')
        else:
            lines.append("" if line == "#pragma once" else line)
    return "\n".join(lines) + "\n"
