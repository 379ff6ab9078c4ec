"""The time that one pair takes to place when it is as awkward as a pair can be."""

import tempfile
import time
from pathlib import Path

import numpy as np
from script import new_parser, run, show

from grayling.align.aligner import CpuAligner
from grayling.io.spool import Spool
from grayling.place.rules import RULES
from grayling.place.survey import Survey
from grayling.reads import Lane
from grayling.reference.genome import reverse_complement
from grayling.reference.indexing import make_index
from grayling.reference.records import Reference, Transcript

PAIRS, LENGTH = 2000, 100
random = np.random.default_rng(1)


def bases(count: int) -> bytes:
    return random.choice(list(b"ACGT"), count).astype(np.uint8).tobytes()


def diverged(sequence: bytes, rate: float) -> bytes:
    letters = np.frombuffer(sequence, np.uint8)
    return np.where(
        random.random(len(letters)) < rate * 4 / 3, np.frombuffer(bases(len(letters)), np.uint8), letters
    ).tobytes()


def main() -> None:
    new_parser(__doc__).parse_args()
    unit = bases(300)
    families = {
        "unique": [bases(300) for _ in range(PAIRS)],
        "poly-A": [b"A" * 300] * 1000,
        "dinucleotide repeat": [b"CA" * 150] * 20,
        "tandem repeat of 20 bases": [bases(20) * 15] * 100,
        "50,000 copies, 10% diverged": [diverged(unit, 0.1) for _ in range(50_000)],
        "4,096 identical copies": [bases(300)] * 4096,
        "20,000 identical copies": [bases(300)] * 20_000,
    }
    sequences = [sequence for family in families.values() for sequence in family]
    index = make_index(Reference([Transcript(str(n), None, None, sequence) for n, sequence in enumerate(sequences)]))
    for name, family in families.items():
        with tempfile.NamedTemporaryFile(suffix=".fa") as file, Spool() as spool:
            for number in range(PAIRS):
                fragment = diverged(family[number % len(family)][20:280], 0.01)
                for read in fragment[:LENGTH], reverse_complement(fragment)[:LENGTH]:
                    file.write(b">%d\n%s\n" % (number, read))
            file.flush()
            survey, start = Survey(spool, index.tables), time.process_time()
            lanes = [Lane(Path(file.name), interleaved=True)]
            CpuAligner().place(index.tables, lanes, RULES["full"], survey, lambda *_: None)
            show(name, microseconds=(time.process_time() - start) / PAIRS * 1e6, assigned=survey.outcomes[0] / PAIRS)


if __name__ == "__main__":
    run(main)
