"""explain.parquet: a row for each transcript in the order of quant.sf, and then one for each gene."""

from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from grayling.data.abundance import SHARING, Abundance, Sharing
from grayling.data.evidence import EXON_PLACE, Annotation
from grayling.store.lists import as_lists, from_lists
from grayling.store.parquet import read_table, write_table

VERSION = 1
_PARTNER = np.dtype([("row", "i8"), ("gene", "i8"), ("fragments", "i8")])
_PACKING: dict[str, Any] = {
    "use_dictionary": False,
    "column_encoding": {"exon_start.list.element": "DELTA_BINARY_PACKED"},
}


def write_explanation(path: Path, abundance: Abundance, sharing: Sharing) -> None:
    """Exons are kept for the genes that any fragment fits."""
    counts, annotation = np.concatenate([sharing.transcripts, sharing.genes]), abundance.annotation
    transcripts, others = len(sharing.transcripts), len(sharing.genes)
    is_seen = sharing.genes["fitting"][abundance.targets.gene_numbers[1][:transcripts]] > 0
    columns: dict[str, Any] = {name: counts[name] for name in SHARING.names or ()}
    columns["rival"] = np.pad(sharing.rivals, (0, others), constant_values=-1)
    columns["correlation_percent"] = np.pad(100 * sharing.correlations, (0, others)).round().astype(np.int8)
    columns |= as_lists(
        (sharing.partners + np.array([transcripts, 0, 0])).view(_PARTNER).ravel(), "partner", len(counts)
    )
    columns |= as_lists(annotation.exons[is_seen[annotation.exons["transcript"]]], "exon", len(counts))
    metadata = {"transcripts": transcripts, "chromosomes": annotation.chromosomes}
    write_table(path, pa.table(columns), "explanation", VERSION, metadata, **_PACKING)


def read_explanation(path: Path) -> tuple[Sharing, Annotation]:
    table, metadata = read_table(path, "explanation", VERSION)
    transcripts, counts = metadata["transcripts"], np.zeros(len(table), SHARING)
    for name in SHARING.names or ():
        counts[name] = table[name].to_numpy()
    partners: NDArray[Any] = np.asarray(from_lists(table, "partner", _PARTNER))
    sharing = Sharing(
        transcripts=counts[:transcripts],
        genes=counts[transcripts:],
        partners=partners.view(np.int64).reshape(-1, 3) - [transcripts, 0, 0],
        rivals=table["rival"].to_numpy()[:transcripts],
        correlations=table["correlation_percent"].to_numpy()[:transcripts] / 100,
    )
    return sharing, Annotation(
        exons=np.asarray(from_lists(table, "exon", EXON_PLACE)), chromosomes=metadata["chromosomes"]
    )
