"""evidence.parquet: one row for each target, then one row for each class. Columns of the other kind are null."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from grayling.data.evidence import EXON_PLACE, WITNESS, Annotation, Classes, Evidence
from grayling.errors import GraylingError
from grayling.store.lists import as_lists, from_lists
from grayling.store.parquet import read_table, write_table
from grayling.store.sample import as_stored, library_in, target_columns, targets_in
from grayling.store.variants import sketch_in

VERSION = 2
# Columns that only those targets have:
_BACKGROUND = {"prior_count": "priors", "owner": "owners", "owned": "owned", "strand": "strands"}
_SPLICING = {"spliced_count": "spliced", "novel_count": "novel"}  # and only transcripts
_WITNESSES = WITNESS.names or ()  # as also these


def write_evidence(path: Path, evidence: Evidence) -> None:
    """Without the sketch."""
    targets, classes, annotation = evidence.targets, evidence.classes, evidence.annotation
    target_rows = pa.table(target_columns(targets))
    partial = {column: getattr(targets, name) for column, name in (_BACKGROUND | _SPLICING).items()}
    for column, given in (partial | {column: targets.witnesses[column] for column in _WITNESSES}).items():
        if len(values := pa.array(given)):
            others = pa.nulls(len(targets) - len(values), values.type)
            parts = [others, values] if column in _BACKGROUND else [values, others]
            target_rows = target_rows.append_column(column, pa.concat_arrays(parts))
    further = as_lists(annotation.exons, "exon", len(targets)) if len(annotation.exons) else {}
    further |= {"reference": pa.array(targets.references, pa.string())} if targets.references else {}
    for column, labels in {"symbol": annotation.symbols, "biotype": annotation.biotypes}.items():
        further |= {column: pa.array([labels.get(gene or "") for gene in targets.genes], pa.string())} if labels else {}
    for column, values in further.items():
        target_rows = target_rows.append_column(column, values)
    class_rows = pa.table(
        {
            "count": classes.counts,
            "targets": pa.LargeListArray.from_arrays(classes.offsets, classes.targets),
            "weights": pa.LargeListArray.from_arrays(classes.offsets, classes.weights),
            "noise": classes.noise,
        }
    )
    table = pa.concat_tables([target_rows, class_rows], promote_options="default")
    metadata = {"targets": len(targets), "library": as_stored(evidence.library), "chromosomes": annotation.chromosomes}
    write_table(path, table, "evidence", VERSION, metadata)


def read_evidence(path: Path) -> Evidence:
    table, metadata = read_table(path, "evidence", VERSION)
    target_rows, class_rows = table.slice(0, metadata["targets"]), table.slice(metadata["targets"])
    partial = {name: column for column, name in (_BACKGROUND | _SPLICING).items() if column in table.column_names}
    targets = targets_in(target_rows, **{name: table[each].drop_null().to_numpy() for name, each in partial.items()})
    if _WITNESSES[0] in table.column_names:
        columns = [table[column].drop_null().to_numpy() for column in _WITNESSES]
        targets = replace(targets, witnesses=np.stack(columns, axis=1).view(WITNESS).ravel())
    members = class_rows["targets"].combine_chunks()
    offsets = members.offsets.to_numpy() if len(members) else np.zeros(1, np.int64)
    classes = Classes(
        offsets=offsets - offsets[0],
        targets=members.flatten().to_numpy(),
        weights=class_rows["weights"].combine_chunks().flatten().to_numpy(),
        counts=class_rows["count"].to_numpy(),
        noise=class_rows["noise"].to_numpy(),
    )
    # Native code indexes with these, so a file that another program wrote must not get past here with bad ones.
    if len(classes) and (
        len(classes.weights) != len(classes.targets)
        or np.diff(classes.offsets).min() < 1
        or not 0 <= classes.targets.min() <= classes.targets.max() < len(targets)
    ):
        raise GraylingError(f"{path} is damaged: its classes do not fit its targets. Make it again.")

    def by_gene(column: str) -> dict[str, str]:
        labels = target_rows[column].to_pylist() if column in table.column_names else []
        return {gene: label for gene, label in zip(targets.genes, labels, strict=False) if gene and label}

    annotation = Annotation(by_gene("symbol"), by_gene("biotype"), chromosomes=metadata["chromosomes"])
    if (exons := from_lists(target_rows, "exon", EXON_PLACE)) is not None:
        annotation = replace(annotation, exons=exons)
    return Evidence(targets, classes, library_in(metadata), sketch_in(target_rows), annotation)
