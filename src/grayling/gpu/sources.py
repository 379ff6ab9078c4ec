"""The CUDA modules as text, put together from the installed package's own files."""

from pathlib import Path

from grayling.estimate.solver import Method
from grayling.kernels.source import PACKAGE, pasted

# Without fused multiply-add, the device rounds as the host does. Warning 161 is for the pragmas that guide GCC.
OPTIONS = ("--std=c++17", "--fmad=false", "--diag-suppress=161")


def solve_module(method: Method) -> str:
    return f"solve_{method.name.lower()}"


_METHODS = {solve_module(method): method for method in Method}
MODULES = ["scan", "place", "weigh", "transpose", "posterior", *_METHODS]


def source_of(module: str) -> str:
    """Headers are pasted in, because CuPy's cache of compiled kernels would not notice a change in an included file."""
    seen: set[Path] = set()
    if module not in _METHODS:
        return pasted(PACKAGE / "gpu" / "cuda" / f"{module}.cu", seen)
    headers = sorted((PACKAGE / "kernels" / "solve").glob("*.h"))
    return "".join(
        [
            *(pasted(header, seen) for header in headers),
            f"namespace grayling {{ using Method = {_METHODS[module].value}; }}\n",
            pasted(PACKAGE / "gpu" / "cuda" / "solve.cu", seen),
        ]
    )
