"""The files that tximport, edgeR and MultiQC expect of salmon, with Grayling named as their author."""

import gzip
import json
from collections.abc import Iterable
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grayling import __version__
from grayling._tables import format_rows
from grayling.data.abundance import Abundance
from grayling.io.cells import as_texts

# Readers choose how to parse the folder by this key, so it names the layout and not the program.
LAYOUT_VERSION = "1.10.0"

_AUTHOR = {"salmon_version": LAYOUT_VERSION, "program": "grayling", "grayling_version": __version__}
_DECIMALS = [3, 6, 3]  # of the effective length, the TPM and the count
_STRAND_CODES = {"unstranded": "U", "forward": "SF", "reverse": "SR"}


def write_salmon_files(folder: Path, abundance: Abundance) -> None:
    targets, kept = abundance.targets, abundance.is_transcript
    names = list(compress(targets.names, kept.tolist()))
    columns = np.array([targets.lengths, targets.effective_lengths, abundance.tpm, abundance.counts])
    _write_table(folder / "quant.sf", as_texts(names), columns.compress(kept, axis=1), [0, *_DECIMALS])
    if genes := abundance.genes:
        labels = list(map("{}\t{}".format, as_texts(genes.names), genes.lengths.round(3).tolist()))
        columns = np.array([genes.effective_lengths, genes.tpm, genes.counts])
        _write_table(folder / "quant.genes.sf", labels, columns, _DECIMALS)
    options = abundance.library.options | abundance.fit.options
    _write_json(folder / "cmd_info.json", _AUTHOR | {"auxDir": "aux_info"} | options)
    _write_json(folder / "lib_format_counts.json", _format_counts(abundance))
    _write_json(folder / "aux_info/meta_info.json", _meta_info(abundance))
    _create(folder / "libParams/flenDist.txt").write_text(
        "\t".join(f"{share:.6g}" for share in abundance.library.fragment_lengths) + "\n"
    )
    if abundance.bootstraps is not None:
        _write_gzip(folder / "aux_info/bootstrap/names.tsv.gz", [("\t".join(as_texts(names)) + "\n").encode()])
        rows = (row.astype("<f8").tobytes() for row in abundance.bootstraps)
        _write_gzip(folder / "aux_info/bootstrap/bootstraps.gz", rows)


def _create(path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def _write_table(path: Path, labels: list[str], columns: NDArray[np.float64], decimals: list[int]) -> None:
    path.write_bytes(b"Name\tLength\tEffectiveLength\tTPM\tNumReads\n" + format_rows(labels, columns, decimals))


def _write_json(path: Path, content: dict[str, Any]) -> None:
    _create(path).write_text(json.dumps(content, indent=4, allow_nan=False) + "\n")


def _write_gzip(path: Path, pieces: Iterable[bytes]) -> None:
    with gzip.GzipFile(_create(path), "wb", compresslevel=1, mtime=0) as file:
        for piece in pieces:
            file.write(piece)


def _library_type(abundance: Abundance) -> str:
    return "I" * abundance.library.paired + _STRAND_CODES[abundance.library.strandedness]


def _meta_info(abundance: Abundance) -> dict[str, Any]:
    library, fit = abundance.library, abundance.fit
    replicates = 0 if abundance.bootstraps is None else len(abundance.bootstraps)
    transcripts = int(abundance.is_transcript.sum())
    # As salmon does with decoys, fragments of the genome and of unspliced RNA do not count as mapped.
    mapped = round(abundance.counts[abundance.is_transcript].sum())
    shares = np.array(library.fragment_lengths)
    mean = float(shares @ np.arange(len(shares)))
    return _AUTHOR | {
        "samp_type": "gibbs" if fit.options.get("gibbs") else "bootstrap" if replicates else "none",
        "opt_type": fit.estimator,
        "quant_errors": [],
        "num_libraries": 1,
        "library_types": [_library_type(abundance)],
        "frag_dist_length": len(shares),
        "frag_length_mean": mean,
        "frag_length_sd": float(np.sqrt(shares @ (np.arange(len(shares)) - mean) ** 2)),
        "mapping_type": "mapping",
        "keep_duplicates": True,
        "num_valid_targets": transcripts,
        "num_decoy_targets": len(abundance.targets) - transcripts,
        "num_eq_classes": fit.classes,
        "index_seq_hash": library.reference.get("sequence_hash", ""),
        "index_name_hash": library.reference.get("name_hash", ""),
        "num_bootstraps": replicates,
        "num_processed": library.fragments,
        "num_mapped": mapped,
        "num_decoy_fragments": library.outcomes.get("genome", 0)
        + round(abundance.counts[~abundance.is_transcript].sum()),
        "percent_mapped": 100 * mapped / max(library.fragments, 1),
        "call": "quant",
        "grayling": {
            "evidence": library.level,
            "outcomes": library.outcomes,
            "learned": library.learned.stated(),
            "lost": library.lost,
            "shares": abundance.shares,
            "reference_shares": abundance.reference_shares,
            "bound": fit.bound,
            "devices": {"align": library.device, "estimate": fit.device},
            "warnings": library.warnings + fit.warnings,
        },
    }


def _format_counts(abundance: Abundance) -> dict[str, Any]:
    library = abundance.library
    forward, reverse = (library.orientations.get(strand, 0) for strand in ("forward", "reverse"))
    aligned = library.assigned + library.outcomes.get("wrong_strand", 0)
    inward = "I" * library.paired
    return {
        "expected_format": _library_type(abundance),
        "compatible_fragment_ratio": library.assigned / aligned if aligned else 0.0,
        "num_compatible_fragments": library.assigned,
        "num_assigned_fragments": aligned,
        "num_frags_with_concordant_consistent_mappings": library.assigned - library.lone_mates,
        "num_frags_with_inconsistent_or_orphan_mappings": aligned - library.assigned + library.lone_mates,
        "strand_mapping_bias": forward / max(forward + reverse, 1),
        **dict.fromkeys(["MSF", "OSF", "ISF", "MSR", "OSR", "ISR", "SF", "SR", "MU", "OU", "IU", "U"], 0),
        f"{inward}SF": forward,
        f"{inward}SR": reverse,
    }
