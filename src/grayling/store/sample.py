"""The columns and the header that evidence.parquet and abundance.parquet share."""

from typing import Any

import numpy as np
import pyarrow as pa

from grayling.data.evidence import Kind, Targets
from grayling.data.library import Learned, Library

_KINDS = [kind.name.lower() for kind in Kind]


def target_columns(targets: Targets) -> dict[str, Any]:
    return {
        "name": pa.array(targets.names, pa.string()),
        "kind": pa.array(np.array(_KINDS, object)[targets.kinds], pa.string()),
        "gene": pa.array(targets.genes, pa.string()),
        "category": pa.array(targets.categories, pa.string()),
        "length": targets.lengths,
        "effective_length": targets.effective_lengths,
    }


def targets_in(rows: pa.Table, **further: Any) -> Targets:
    return Targets(
        names=rows["name"].to_pylist(),
        kinds=np.fromiter(map(_KINDS.index, rows["kind"].to_pylist()), np.uint8),
        genes=rows["gene"].to_pylist(),
        categories=rows["category"].to_pylist(),
        lengths=rows["length"].to_numpy(),
        effective_lengths=rows["effective_length"].to_numpy(),
        references=rows["reference"].to_pylist() if "reference" in rows.column_names else [],
        **further,
    )


def as_stored(library: Library) -> dict[str, Any]:
    return vars(library.publishable()) | {"learned": library.learned.stated()}


def library_in(header: dict[str, Any]) -> Library:
    return Library(**header["library"] | {"learned": Learned(**header["library"]["learned"])})
