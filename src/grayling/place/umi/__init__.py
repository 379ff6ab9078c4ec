"""Molecules from fragments with UMIs."""

from grayling.place.umi.molecules import CopySink, Molecules, filtering_copies

__all__ = ["CopySink", "Molecules", "filtering_copies"]
