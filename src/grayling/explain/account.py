"""One gene in one sample, as far as its folder tells."""

import difflib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grayling.data.abundance import Sharing
from grayling.data.evidence import Annotation
from grayling.errors import GraylingError
from grayling.store.abundance import VERSION, read_abundance
from grayling.store.explanation import read_explanation
from grayling.store.parquet import read_table

_ENTANGLED = -0.5  # a correlation
_WIDE = 4  # the ratio of an interval's limits
_FEWEST_TO_MATTER = 5  # fragments


@dataclass(frozen=True)
class Count:
    name: str
    count: float
    limits: tuple[float, float] | None
    alone: int  # of a transcript: the fragments that fit nothing else, not even unspliced RNA
    sharing: dict[str, int] | None  # as in SHARING


@dataclass(frozen=True)
class Taken:
    """The fragments on a gene's exons that were not counted for it, and the witnesses of their other sources."""

    count: float
    dna: float | None  # the library's share
    borders: float | None  # these are as in genes.parquet
    junctions: float | None
    antisense: float | None


@dataclass(frozen=True)
class Account:
    sample: str
    gene: Count
    label: str
    biotype: str | None
    unspliced: float
    taken: Taken
    isoforms: list[Count]  # the highest first
    exons: dict[str, NDArray[Any]]  # EXON_PLACE, by isoform
    chromosomes: list[str]
    partners: list[tuple[str, int, float]]  # a gene, the fragments that fit both, and its own count
    identical: list[tuple[list[str], float]]  # transcripts that every fragment fits alike, and their sum
    entangled: list[tuple[list[str], float]]  # and those whose counts trade against each other


class Results:
    """A sample's folder."""

    def __init__(self, name: str, folder: Path) -> None:
        self.name, self._folder, self._abundance = name, folder, read_abundance(folder / "abundance.parquet")
        self._genes, self._owners = self._abundance.targets.gene_numbers
        path = folder / "genes.parquet"
        self._rows: list[dict[str, Any]] = read_table(path, "genes", VERSION)[0].to_pylist() if path.exists() else []
        self.symbols: dict[str, str] = {row["gene"]: row["symbol"] for row in self._rows if row.get("symbol")}

    @cached_property
    def _explanation(self) -> tuple[Sharing | None, Annotation]:
        path = self._folder / "explain.parquet"
        sharing, annotation = read_explanation(path) if path.exists() else (None, Annotation())
        if sharing and len(sharing.transcripts) != self._abundance.is_transcript.sum():
            raise GraylingError(f"{path} does not fit the abundance.parquet beside it. Estimate that sample again.")
        return sharing, annotation

    def find(self, wanted: str, symbols: dict[str, str]) -> str:
        """The gene with this identifier, symbol or transcript. Letter case and a version matter only to break a tie."""
        genes, names = self._genes, self._abundance.targets.names
        known = [*zip(genes, genes, strict=True), *((symbols[gene], gene) for gene in genes if gene in symbols)]
        known += zip(names, (genes[owner] for owner in self._owners.tolist()), strict=True)
        for plain in str, str.casefold, lambda name: re.sub(r"\.\d+$", "", name.casefold()):
            key = plain(wanted.strip())
            found = list(dict.fromkeys(gene for name, gene in known if plain(name) == key))
            if len(found) == 1:
                return found[0]
            if found:
                raise GraylingError(f"{wanted} names {len(found)} genes. Give one of {', '.join(found[:20])}.")
        spellings = {name.casefold(): name for name in [*genes, *symbols.values()]}
        near = [spellings[name] for name in difflib.get_close_matches(wanted.casefold(), spellings, 5)]
        hint = f" Did you mean {', '.join(near)}?" * bool(near)
        if not symbols:
            hint += " These results have no symbols. For those, build the index again from a GTF, and quantify again."
        raise GraylingError(f"{self._folder} has no gene {wanted}.{hint}")

    def account(self, gene: str, symbols: dict[str, str]) -> Account:
        if gene not in self._genes:
            raise GraylingError(f"{self._folder} has no gene {gene}. Was it quantified against another reference?")
        abundance, (sharing, annotation), number = self._abundance, self._explanation, self._genes.index(gene)
        names, counts, intervals = abundance.targets.names, abundance.counts, abundance.intervals
        rows = np.flatnonzero((self._owners == number) & abundance.is_transcript)
        rows = rows[np.argsort(-counts[rows], kind="stable")]
        isoforms = [
            Count(
                name=names[row],
                count=counts[row],
                limits=(intervals.low[row], intervals.high[row]) if intervals else None,
                alone=int(abundance.unique_counts[row]),
                sharing=_fields(sharing.transcripts[row]) if sharing else None,
            )
            for row in rows
        ]
        stored = self._rows[number] if self._rows else {}
        limits = (stored["count_low"], stored["count_high"]) if "count_low" in stored else None
        totals = np.bincount(self._owners, counts * abundance.is_transcript)
        partners = sharing.partners[sharing.partners[:, 0] == number, 1:].tolist() if sharing else []
        identical = [np.flatnonzero(abundance.groups == group).tolist() for group in np.unique(abundance.groups[rows])]
        return Account(
            sample=self.name,
            gene=Count(gene, totals[number], limits, 0, _fields(sharing.genes[number]) if sharing else None),
            label=_label(gene, symbols),
            biotype=stored.get("biotype"),
            unspliced=counts[(self._owners == number) & ~abundance.is_transcript].sum(),
            taken=Taken(
                stored.get("background_count", 0),
                abundance.library.learned.dna,
                *(stored.get(f"{witness}_count") for witness in ("border", "junction", "antisense")),
            ),
            isoforms=isoforms,
            exons={
                names[row]: own for row in rows if len(own := annotation.exons[annotation.exons["transcript"] == row])
            },
            chromosomes=annotation.chromosomes,
            partners=[(_label(self._genes[other], symbols), shared, totals[other]) for other, shared in partners],
            identical=self._summed([members for members in identical if len(members) > 1]),
            entangled=self._summed(self._entangled(rows.tolist())),
        )

    def _entangled(self, rows: list[int]) -> list[list[int]]:
        """Sets that are linked by a transcript whose count is in doubt because of its rival."""
        abundance, sharing = self._abundance, self._explanation[0]
        sets: list[set[int]] = []
        for row in rows if sharing and abundance.intervals else []:
            assert sharing and abundance.intervals
            rival, low, high = int(sharing.rivals[row]), abundance.intervals.low[row], abundance.intervals.high[row]
            is_doubtful = high >= max(_WIDE * low, _FEWEST_TO_MATTER) and sharing.correlations[row] <= _ENTANGLED
            if is_doubtful and rival < len(abundance.counts) and abundance.groups[row] != abundance.groups[rival]:
                joined = {row, rival}.union(*(each for each in sets if each & {row, rival}))
                sets = [each for each in sets if not each & joined] + [joined]
        return [sorted(each) for each in sets]

    def _summed(self, sets: Sequence[list[int]]) -> list[tuple[list[str], float]]:
        names, counts = self._abundance.targets.names, self._abundance.counts
        return [([names[row] for row in rows], total) for rows in sets if (total := counts[rows].sum()) >= 0.5]


def _label(gene: str, symbols: dict[str, str]) -> str:
    return f"{symbols[gene]} ({gene})" if symbols.get(gene, gene) != gene else gene


def _fields(record: np.void) -> dict[str, int]:
    return dict(zip(record.dtype.names or (), record.item(), strict=True))
