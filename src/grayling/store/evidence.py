"""evidence.parquet: one row for each target, then one row for each class. Columns of the other kind are null."""

from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from grayling.data.evidence import EXON_PLACE, WITNESS, Annotation, Classes, Evidence, Kind, Library, Targets
from grayling.errors import GraylingError
from grayling.store.lists import as_lists, from_lists
from grayling.store.parquet import read_table, write_table
from grayling.store.variants import sketch_in

VERSION = 2
# Columns that only those targets have:
_BACKGROUND = {"prior_count": "priors", "owner": "owners", "owned": "owned", "strand": "strands"}
_SPLICING = {"spliced_count": "spliced", "novel_count": "novel"}  # and only transcripts
_WITNESSES = WITNESS.names or ()  # as also these


def write_evidence(path: Path, evidence: Evidence) -> None:
    """Without the sketch."""
    targets, classes, annotation = evidence.targets, evidence.classes, evidence.annotation
    target_rows = pa.table(
        {
            "name": pa.array(targets.names, pa.string()),
            "kind": pa.array([kind.name.lower() for kind in Kind]).take(targets.kinds),
            "gene": pa.array(targets.genes, pa.string()),
            "category": pa.array(targets.categories, pa.string()),
            "length": targets.lengths,
            "effective_length": targets.effective_lengths,
        }
    )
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
    library = asdict(evidence.library.publishable())
    metadata = {"targets": len(targets), "library": library, "chromosomes": annotation.chromosomes}
    write_table(path, table, "evidence", VERSION, metadata)


def read_evidence(path: Path) -> Evidence:
    table, metadata = read_table(path, "evidence", VERSION)
    target_rows, class_rows = table.slice(0, metadata["targets"]), table.slice(metadata["targets"])
    targets = Targets(
        names=target_rows["name"].to_pylist(),
        kinds=np.array([Kind[kind.upper()] for kind in target_rows["kind"].to_pylist()], np.uint8),
        genes=target_rows["gene"].to_pylist(),
        categories=target_rows["category"].to_pylist(),
        lengths=target_rows["length"].to_numpy(),
        effective_lengths=target_rows["effective_length"].to_numpy(),
        references=target_rows["reference"].to_pylist() if "reference" in table.column_names else [],
        **{
            name: table[column].drop_null().to_numpy()
            for column, name in (_BACKGROUND | _SPLICING).items()
            if column in table.column_names
        },
    )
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

    annotation = Annotation(by_gene("symbol"), by_gene("biotype"), chromosomes=metadata.get("chromosomes", []))
    if (exons := from_lists(target_rows, "exon", EXON_PLACE)) is not None:
        annotation = replace(annotation, exons=exons)
    return Evidence(targets, classes, Library(**metadata["library"]), sketch_in(target_rows), annotation)
