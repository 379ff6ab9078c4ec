"""Records that each belong to a row of a table, as columns of lists."""

from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray


def as_lists(records: NDArray[Any], prefix: str, rows: int) -> dict[str, pa.Array]:
    """A column for each field but the first, which is the row. `records` are in its order."""
    owner, *names = records.dtype.names or ()
    offsets = np.cumsum(np.r_[0, np.bincount(records[owner], minlength=rows)], dtype=np.int32)
    return {f"{prefix}_{name}": pa.ListArray.from_arrays(offsets, records[name].copy()) for name in names}


def from_lists(table: pa.Table, prefix: str, dtype: np.dtype[Any]) -> NDArray[Any] | None:
    """None if the table lacks the columns."""
    owner, *names = dtype.names or ()
    if f"{prefix}_{names[0]}" not in table.column_names:
        return None
    columns = [table[f"{prefix}_{name}"].combine_chunks() for name in names]
    sizes = columns[0].value_lengths().fill_null(0).to_numpy()
    records = np.zeros(sizes.sum(), dtype)
    records[owner] = np.repeat(np.arange(len(sizes)), sizes)
    for name, column in zip(names, columns, strict=True):
        records[name] = column.flatten().to_numpy(zero_copy_only=False)
    return records
