"""Molecules from fragments with UMIs."""

from grayling.place.umi.molecules import Molecules, filtering_copies

__all__ = ["Molecules", "filtering_copies"]
