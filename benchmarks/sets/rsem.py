"""The sets whose reads come from RSEM's simulator: clean, hard and mouse.

A read is named NUMBER_STRAND_SOURCE_POSITION_LENGTH. SOURCE is a line of sources.txt, counted from 1; 0 is noise.
"""

import shutil
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np

from grayling.errors import GraylingError
from grayling.evaluation.paper.tools import timed
from grayling.io.table import read_table
from grayling.reference.annotation import Isoform
from grayling.reference.records import Transcript
from sets.data import Annotated
from sets.donor import Donor
from sets.folder import create_reads, reads_of, write_sequences, write_transcripts, write_truth, write_tsv

_MEAN_FRAGMENT = 170
_NOISE_SHARE = 0.02
_UNSPLICED_SHARE = 0.15
_PROFILE_HEADER = "transcript_id", "gene_id", "length", "effective_length", "expected_count", "TPM", "FPKM", "IsoPct"


class Source(NamedTuple):
    """A molecule that gives reads."""

    sequence: bytes
    tpm: float

    @property
    def mass(self) -> float:
        """Its share of the fragments, up to a factor."""
        return self.tpm * max(len(self.sequence) - _MEAN_FRAGMENT, 0)


def reference_sources(transcripts: list[Transcript], tpm: dict[str, float]) -> dict[str, Source]:
    return {each.name: Source(each.sequence, tpm[each.name]) for each in transcripts}


def donor_sources(human: Annotated, tpm: dict[str, float], seed: int) -> dict[str, Source]:
    """A donor's transcripts, and an unspliced molecule for each expressed gene that has introns."""
    random = np.random.default_rng(seed)
    donor = Donor(human.genome, random)
    mature = {
        isoform.name: Source(donor.rna(isoform.chromosome, isoform.exons(), isoform.reverse), tpm[isoform.name])
        for isoform in human.isoforms
    }
    genes: dict[str, list[Isoform]] = defaultdict(list)
    for isoform in human.isoforms:
        if tpm[isoform.name] and len(isoform.exons()) > 1:
            genes[f"unspliced-{isoform.chromosome}-{isoform.gene}"].append(isoform)
    unspliced = {}
    for name, isoforms in genes.items():
        major = max(isoforms, key=lambda isoform: tpm[isoform.name])
        sequence = donor.rna(major.chromosome, [(min(major.bounds), max(major.bounds))], major.reverse)
        unspliced[name] = Source(sequence, sum(tpm[isoform.name] for isoform in isoforms) * random.lognormal(0, 1))
    wanted = sum(source.mass for source in mature.values()) * _UNSPLICED_SHARE / (1 - _UNSPLICED_SHARE)
    total = sum(source.mass for source in unspliced.values())
    if not total:
        raise GraylingError("The profile expresses no gene with an intron, so there can be no unspliced RNA.")
    return mature | {name: Source(sequence, level * (wanted / total)) for name, (sequence, level) in unspliced.items()}


def write_set(
    folder: Path, transcripts: list[Transcript], sources: dict[str, Source], model: Path, pairs: int, seed: int
) -> None:
    """`model` is RSEM's description of a library."""
    if not model.is_file():
        raise GraylingError(f"{model} is missing. docs/how-it-works/benchmarks.md says how to fill the data folder.")
    sources = {name: source for name, source in sources.items() if source.mass}
    if not sources:
        raise GraylingError(f"The profile expresses no transcript that is longer than {_MEAN_FRAGMENT} bases.")
    names = sorted(sources)  # RSEM sorts its reference, and matches the profile to it by row
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        fasta, reference, profile, reads = (Path(scratch, name) for name in ("all.fa", "all", "profile", "reads"))
        write_sequences(fasta, [(name, source.sequence) for name, source in sources.items()])
        write_tsv(profile, [_PROFILE_HEADER, *((name, name, 0, 0, 0, sources[name].tpm, 0, 0) for name in names)])
        timed(["rsem-prepare-reference", "-q", fasta, reference])
        timed(["rsem-simulate-reads", reference, model, profile, _NOISE_SHARE, pairs, reads, "--seed", seed, "-q"])
        for mate, path in enumerate(reads_of(folder), 1):
            with Path(f"{reads}_{mate}.fq").open("rb") as plain, create_reads(path) as packed:
                shutil.copyfileobj(plain, packed)
        rows = read_table(Path(f"{reads}.sim.isoforms.results"), ["transcript_id", "count", "effective_length"]).rows
    counts = {cells["transcript_id"]: round(float(cells["count"])) for _, cells in rows}
    write_tsv(folder / "sources.txt", zip(names))
    write_transcripts(folder, transcripts)
    masses = {
        each["transcript_id"]: float(each["effective_length"]) * sources[each["transcript_id"]].tpm for _, each in rows
    }
    given, expected = ([found.get(each.name, 0) for each in transcripts] for found in (counts, masses))
    scale = sum(counts.values()) / sum(masses.values())
    write_truth(folder / "truth.tsv", transcripts, count=given, expected=[round(scale * each, 3) for each in expected])
