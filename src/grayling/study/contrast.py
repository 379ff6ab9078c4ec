"""One contrast on a study's joint counts: its tables of genes, transcripts and isoform usage."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from grayling.data.arrays import Floats, Indices, highest_of
from grayling.data.differences import CALLED, Account, Differences, Joint, Unit
from grayling.study import edger
from grayling.study.design import Design
from grayling.study.tester import tester

_MOST_DRAWN = 5  # isoforms


class Contrast:
    def __init__(self, joint: Joint, design: Design) -> None:
        self._joint, self._design, self._matrix = joint, design, np.array(design.matrix()).T
        columns = list(map(joint.samples.index, design.samples))
        self._counts, lengths = joint.counts[:, columns], joint.lengths[:, columns]
        self._rates, self._lengths = self._counts / lengths, edger.relative(lengths)
        self._gene_counts, self._gene_rates = joint.by_gene(self._counts), joint.by_gene(self._rates)
        # Where a gene has no count, its isoforms are taken to have their shares in the other samples.
        usual = self._rates.sum(axis=1, keepdims=True) + 1e-12
        gene_lengths = joint.by_gene(usual * lengths) / joint.by_gene(usual)
        np.divide(self._gene_counts, self._gene_rates, out=gene_lengths, where=self._gene_rates > 0)
        self._gene_lengths = edger.relative(gene_lengths)
        self._sizes = edger.library_sizes(self._gene_counts, self._gene_lengths, self._matrix)

    def differences(self, warnings: list[str]) -> Differences:
        joint, design, switch = self._joint, self._design, None
        tables: dict[Unit, pa.Table] = {"transcripts": self._transcripts()}
        if joint.gene_ids:
            usage, switch = self._usage()
            tables = {"genes": self._genes(), **tables, "usage": usage}
        account = Account(
            column=design.column,
            level=design.level,
            reference=design.reference,
            blocks=list(design.blocks),
            samples={name: design.groups[name] for name in design.samples},
            estimated_together=len(joint.samples),
            strength=joint.strength,
            tester=tester(),
            warnings=warnings,
            switch=switch,
        )
        return Differences(account, tables)

    def _genes(self) -> pa.Table:
        tested = edger.test_levels(self._gene_counts, self._gene_lengths, self._sizes, self._matrix)
        return _table(self._about_genes, tested)

    def _transcripts(self) -> pa.Table:
        joint = self._joint
        tested = edger.test_levels(self._counts / joint.ambiguity[:, None], self._lengths, self._sizes, self._matrix)
        genes, symbols = (
            _texts(each or [None] * len(joint.genes), joint.genes) for each in (joint.gene_ids, joint.symbols)
        )
        columns = {"transcript_id": _texts(joint.transcripts), "gene_id": genes, "symbol": symbols}
        return _table(columns | self._means(self._counts / self._lengths), tested, ambiguity=joint.ambiguity)

    def _usage(self) -> tuple[pa.Table, dict[str, Any] | None]:
        joint, genes = self._joint, self._joint.genes.astype(np.int64)
        scaled = self._counts / self._lengths / joint.ambiguity[:, None]
        tested = edger.test_usage(scaled, joint.genes, self._sizes, self._matrix)
        with np.errstate(invalid="ignore"):
            shares = self._rates / self._gene_rates[genes]
            pooled = {
                group: (rates := (self._rates / self._sizes)[:, members].sum(axis=1)) / np.bincount(genes, rates)[genes]
                for group, members in self._members().items()
            }
        # In proportion to the change of its share, once the blocks are allowed for.
        gains = sum(map(np.nan_to_num, pooled.values())) * np.tanh(tested.changes * np.log(2) / 2)
        rising, falling = (highest_of(np.nan_to_num(sign * gains, nan=-np.inf), genes) for sign in (1, -1))
        untested, further = np.isnan(tested.p), dict[str, Any]()
        for name, isoforms in ("rising", rising), ("falling", falling):
            further[name] = _texts(joint.transcripts, pa.array(isoforms, mask=untested))
            further |= {
                f"{name}_share_{group}": np.where(untested, np.nan, each[isoforms]) for group, each in pooled.items()
            }
        tested = edger.Tested(tested.changes[rising] - tested.changes[falling], tested.p)
        table = _table(self._about_genes, tested, **further)
        if not np.any(tested.fdr < CALLED):
            return table, None
        surest = int(np.nanargmin(tested.p))
        others = sorted(np.flatnonzero(genes == surest), key=lambda row: -self._rates[row].sum())
        drawn = list(dict.fromkeys([rising[surest], falling[surest], *others]))[:_MOST_DRAWN]
        by_isoform = {joint.transcripts[row]: _column(shares[row].round(4)).to_pylist() for row in drawn}
        return table, {"gene": joint.symbols[surest] or joint.gene_ids[surest], "shares": by_isoform}

    @cached_property
    def _about_genes(self) -> dict[str, Any]:
        labels = {"gene_id": _texts(self._joint.gene_ids), "symbol": _texts(self._joint.symbols)}
        return labels | self._means(self._gene_counts / self._gene_lengths)

    def _means(self, counts: Floats) -> dict[str, Floats]:
        """In fragments of a library of the mean size."""
        evened = counts * (self._sizes.mean() / self._sizes)
        return {f"mean_{group}": evened[:, members].mean(axis=1) for group, members in self._members().items()}

    def _members(self) -> dict[str, Indices]:
        is_level = self._matrix[:, -1]
        return {self._design.level: np.flatnonzero(is_level), self._design.reference: np.flatnonzero(1 - is_level)}


def _table(columns: dict[str, Any], tested: edger.Tested, **further: Any) -> pa.Table:
    columns = columns | {"log2_fold_change": tested.changes, "p": tested.p, "fdr": tested.fdr} | further
    table = pa.table({name: _column(values) for name, values in columns.items()})
    return table.take(np.argsort(tested.p, kind="stable"))


def _column(values: Any) -> pa.Array:
    return pa.array(values, mask=np.isnan(values)) if isinstance(values, np.ndarray) else values


def _texts(values: Sequence[str | None], rows: NDArray[Any] | pa.Array | None = None) -> pa.Array:
    array = pa.array(values, pa.string())
    return array if rows is None else array.take(rows)
