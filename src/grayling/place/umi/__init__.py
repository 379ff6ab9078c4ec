"""Molecules from fragments with UMIs."""

from grayling.place.umi.molecules import Molecules, holding_copies

__all__ = ["Molecules", "holding_copies"]
