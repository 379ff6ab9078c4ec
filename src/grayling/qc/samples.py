"""What the report knows of each sample."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from grayling import __version__
from grayling.data.abundance import Fit
from grayling.data.evidence import Sketch
from grayling.data.library import Library
from grayling.store.abundance import VERSION
from grayling.store.parquet import read_table
from grayling.store.sample import library_in
from grayling.store.upgrade import OLD_SKETCH
from grayling.store.variants import read_variants
from grayling.study.sample_sheet import is_missing

Unit = Literal["gene", "transcript"]
Names = Sequence[tuple[str, str]]  # the identifier and the symbol, if any, that go with each count


@dataclass(frozen=True)
class Summary:
    name: str
    columns: dict[str, str]  # the sample sheet's further ones
    library: Library
    fit: Fit
    shares: dict[str, float | None]
    unit: Unit
    counts: NDArray[np.float32]  # of each `unit`
    sketch: Sketch | None = None
    release: str = __version__
    reference_shares: dict[str, float] = field(default_factory=dict)  # where the index has several genomes
    error: str | None = None  # why it has no result; all else about it is then empty
    read_names: Callable[[], Names] = list

    @property
    def assigned_share(self) -> float:
        return self.library.share_of("assigned")

    @property
    def forward_share(self) -> float | None:
        forward, reverse = (self.library.orientations.get(strand, 0) for strand in ("forward", "reverse"))
        return forward / (forward + reverse) if forward + reverse else None

    @property
    def mean_length(self) -> float:
        return float(np.arange(len(self.library.fragment_lengths)) @ self.library.fragment_lengths)

    @property
    def reference(self) -> tuple[str, str, int]:
        """The same for samples whose counts can be compared."""
        return self.library.reference.get("sequence_hash", ""), self.unit, len(self.counts)


def load_sample(name: str, folder: Path, columns: dict[str, str], sketches: Path | None = None) -> Summary:
    """`sketches` has SAMPLE.parquet. Names are read only on demand, which keeps hundreds of samples quick."""
    table, metadata = read_table(folder / "abundance.parquet", "abundance", VERSION, ["count"])
    unit: Unit = "gene" if (folder / "genes.parquet").exists() else "transcript"
    if unit == "gene":
        table, _ = read_table(folder / "genes.parquet", "genes", VERSION, ["count"])
    library = library_in(metadata).publishable()
    places = [sketches / f"{name}.parquet"] if sketches else []
    sketch = next(filter(Path.exists, [*places, folder / OLD_SKETCH]), None)
    return Summary(
        name=name,
        columns=columns,
        library=library,
        fit=Fit(**metadata["fit"]),
        shares=metadata["shares"],
        unit=unit,
        counts=table["count"].to_numpy().astype(np.float32),
        sketch=read_variants(sketch, library) if sketch else None,
        release=metadata["release"],
        reference_shares=metadata["reference_shares"],
        read_names=partial(_read_names, folder, unit),
    )


def without_result(name: str, columns: dict[str, str], error: str, other: Summary) -> Summary:
    """`other` is a sample of the same study."""
    library = Library(other.library.level, False, "unstranded", {"assigned": 0}, {}, [])
    return Summary(name, columns, library, other.fit, {}, other.unit, np.zeros(0, np.float32), error=error)


def _read_names(folder: Path, unit: Unit) -> Names:
    kind, key = ("genes", "gene") if unit == "gene" else ("abundance", "name")
    table, _ = read_table(folder / f"{kind}.parquet", kind, VERSION, [key, "symbol"])
    return [(row[key], row.get("symbol") or "") for row in table.to_pylist()]


def usual_reference(samples: Sequence[Summary]) -> tuple[str, str, int]:
    return Counter(sample.reference for sample in samples).most_common(1)[0][0]


def sheet_columns(samples: Sequence[Summary]) -> list[str]:
    return list(dict.fromkeys(column for sample in samples for column in sample.columns))


def groups_in(samples: Sequence[Summary], column: str) -> NDArray[np.int64]:
    """A number for each value, whatever its letter case, and -1 where there is none."""
    values, numbers = (sample.columns.get(column, "").strip().casefold() for sample in samples), dict[str, int]()
    return np.array(
        [-1 if is_missing(value) else numbers.setdefault(value, len(numbers)) for value in values], np.int64
    )


def listed(names: Sequence[str], most: int = 3) -> str:
    shown = [*names[:most], f"{len(names) - most:,} more"] if len(names) > most + 1 else list(names)
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))
