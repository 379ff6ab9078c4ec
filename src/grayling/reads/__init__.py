"""FASTQ and FASTA files as batches of checked reads."""

from grayling._reads import MAX_READ_LENGTH
from grayling.reads.batch import FASTA_QUALITY, BatchSource, ReadBatch, Reads
from grayling.reads.lane import Lane, lanes_of
from grayling.reads.source import ReadSource

__all__ = ["FASTA_QUALITY", "MAX_READ_LENGTH", "BatchSource", "Lane", "ReadBatch", "ReadSource", "Reads", "lanes_of"]
