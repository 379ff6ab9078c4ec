"""The junctions that the genome BAM has, in the columns of STAR's SJ.out.tab."""

import threading
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grayling.bam.listed import Listed
from grayling.data.index import SeedTables, junction_fields
from grayling.io.cells import as_text

CROSSING = np.dtype([("junction", "u8"), ("overhang", "u2"), ("motif", "u1"), ("unique", "u1")], align=True)

_ROW = np.dtype([("junction", "u8"), ("motif", "i8"), ("unique", "i8"), ("multiple", "i8"), ("overhang", "i8")])
_MOST_WAITING = 1 << 19


class JunctionTable:
    def __init__(self) -> None:
        self._rows, self._lock = np.zeros(0, _ROW), threading.Lock()
        self._waiting: list[NDArray[Any]] = []

    def add(self, crossings: NDArray[Any]) -> None:
        """From any thread."""
        rows = np.zeros(len(crossings), _ROW)
        for name in "junction", "motif", "unique", "overhang":
            rows[name] = crossings[name]
        rows["multiple"] = 1 - rows["unique"]
        with self._lock:
            self._waiting.append(rows)
            if sum(map(len, self._waiting)) > max(_MOST_WAITING, len(self._rows)):
                self._fold()

    def write(self, path: Path, tables: SeedTables, listed: Listed) -> None:
        self._fold()
        rows = self._rows
        starts, lengths, strands = junction_fields(rows["junction"])
        homes = np.searchsorted(tables.sequences["start"], starts, "right") - 1
        starts = starts - tables.sequences["start"][homes]
        annotated = np.isin(rows["junction"], tables.annotated_junctions)
        columns = [starts + 1, starts + lengths, strands, rows["motif"], annotated]
        numbers = np.column_stack([*columns, rows["unique"], rows["multiple"], rows["overhang"]])
        with path.open("w", encoding="utf-8") as file:
            for home, row in zip(listed.numbers[homes].tolist(), numbers.tolist(), strict=True):
                print(as_text(listed.names[home]), *row, sep="\t", file=file)

    def _fold(self) -> None:
        rows, self._waiting = np.concatenate([self._rows, *self._waiting]), []
        junctions, places = np.unique(rows["junction"], return_inverse=True)
        self._rows = np.zeros(len(junctions), _ROW)
        self._rows["junction"] = junctions
        for name, join in ("motif", np.maximum), ("overhang", np.maximum), ("unique", np.add), ("multiple", np.add):
            join.at(self._rows[name], places, rows[name])
