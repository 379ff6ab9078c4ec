"""Alignment: from reads to weighted classes."""

from grayling.align.stage import align_reads

__all__ = ["align_reads"]
