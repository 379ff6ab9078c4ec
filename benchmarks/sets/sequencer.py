"""From the rough sets' fragments to reverse-stranded reads, and the true alignment of each."""

from itertools import islice, pairwise
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from grayling.errors import GraylingError
from grayling.io.text import read_lines
from grayling.reference.genome import reverse_complement
from sets.donor import substituted
from sets.folder import create_reads, reads_of
from sets.fragments import READ_LENGTH, Fragments, Integers, Pool

Letters = NDArray[np.uint8]

_PAIRS_AT_ONCE = 100_000
_COMPLEMENT = np.frombuffer(reverse_complement(bytes(range(256)))[::-1], np.uint8)
_ERROR_RATES = 10 ** ((33 - np.arange(128)) / 10)  # by FASTQ's letter


def read_qualities(fastq: Path) -> Letters:
    """A row for each read that is long enough."""
    lines = [line[:READ_LENGTH] for line in islice(read_lines(fastq), 3, None, 4) if len(line.strip()) >= READ_LENGTH]
    if not lines:
        raise GraylingError(f"{fastq} has no read of {READ_LENGTH} bases to take qualities from.")
    return np.frombuffer("".join(lines).encode(), np.uint8).reshape(-1, READ_LENGTH)


def cigar(places: Integers) -> str:
    """For a read whose bases lie at these ascending places."""
    if places[-1] - places[0] < len(places):
        return f"{len(places)}M"
    blocks = np.split(places, np.flatnonzero(np.diff(places) > 1) + 1)
    return "".join(f"{len(one)}M{two[0] - one[-1] - 1}N" for one, two in pairwise(blocks)) + f"{len(blocks[-1])}M"


def write_reads(
    folder: Path,
    drawn: list[tuple[Pool, Fragments]],
    order: Integers,
    genome: Letters,
    offsets: dict[str, int],
    qualities: Letters,
    random: np.random.Generator,
) -> None:
    """`order` shuffles the fragments of all pools, and `offsets` has the start of each chromosome in `genome`."""
    owners = np.repeat(np.arange(len(drawn)), [len(fragments.starts) for _, fragments in drawn])
    molecules, starts, lengths = np.hstack([np.array(fragments) for _, fragments in drawn])
    alignments = []
    first_path, second_path = reads_of(folder)
    with create_reads(first_path) as first_file, create_reads(second_path) as second_file:
        for done in range(0, len(order), _PAIRS_AT_ONCE):
            batch = order[done : done + _PAIRS_AT_ONCE]
            left, right = np.empty((2, len(batch), READ_LENGTH), np.int64)
            reverse = np.empty(len(batch), bool)
            for number, (pool, _) in enumerate(drawn):
                rows = owners[batch] == number
                own = batch[rows]
                left[rows] = pool.on_genome(starts[own, None] + np.arange(READ_LENGTH))
                right[rows] = pool.on_genome((starts[own] + lengths[own])[:, None] + np.arange(-READ_LENGTH, 0))
                reverse[rows] = pool.reverse[molecules[own]]
            for mate, file, backward in (1, first_file, ~reverse[:, None]), (2, second_file, reverse[:, None]):
                places = np.where(backward, right, left)
                bases = np.where(backward, _COMPLEMENT[genome[places[:, ::-1]]], genome[places])
                file.write(_fastq(bases, qualities, done, random))
                alignments.append(_alignments(places, offsets, done, mate))
    table = pa.concat_tables(alignments).sort_by([("pair", "ascending"), ("mate", "ascending")])
    pq.write_table(table, folder / "alignments.parquet")


def _fastq(bases: Letters, qualities: Letters, first_number: int, random: np.random.Generator) -> bytes:
    chosen = qualities[random.integers(len(qualities), size=len(bases))]
    wrong = random.random(bases.shape, np.float32) < _ERROR_RATES[chosen]
    bases[wrong] = substituted(bases[wrong], random)
    reads = enumerate(zip(bases, chosen, strict=True), first_number)
    return b"".join(b"@%d\n%b\n+\n%b\n" % (number, bytes(read), bytes(scores)) for number, (read, scores) in reads)


def _alignments(places: Integers, offsets: dict[str, int], first_number: int, mate: int) -> pa.Table:
    names, starts = np.array(list(offsets)), np.array(list(offsets.values()))
    chromosomes = np.searchsorted(starts, places[:, 0], side="right") - 1
    return pa.table(
        {
            "pair": first_number + np.arange(len(places)),
            "mate": np.full(len(places), mate),
            "chrom": names[chromosomes],
            "start": places[:, 0] - starts[chromosomes],
            "cigar": list(map(cigar, places)),
        }
    )
