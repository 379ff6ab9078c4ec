"""Alignments as BAM, in and out, and what else is made of those on the genome."""
