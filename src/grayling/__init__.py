"""Bulk RNA-seq quantification by real alignment. The names in `__all__` are the public API; all else is private."""

import importlib
from typing import TYPE_CHECKING

from grayling.errors import GraylingError

__version__ = "0.2.0"
__all__ = [
    "GraylingError",
    "build_index",
    "find_differences",
    "load_genes",
    "load_matrix",
    "load_transcripts",
    "quantify",
]

if TYPE_CHECKING:
    from grayling.api import build_index, find_differences, load_genes, load_matrix, load_transcripts, quantify
else:
    # Loaded on first use, so that the command starts quickly and a Snakefile can plan a run without native code.
    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module("grayling.api"), name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
