"""A sample's result in the layouts of RSEM and of kallisto."""

import gzip
import json
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np

from grayling import __version__
from grayling.data.abundance import Abundance
from grayling.data.arrays import Floats
from grayling.data.matrices import Column
from grayling.errors import GraylingError
from grayling.io.cells import as_texts
from grayling.store.abundance import read_abundance
from grayling.store.quant_columns import QuantColumns

Place = Callable[[str], Path]  # where to write the file of this name

# Readers choose how to parse the files by these, so they name the layout and not the program.
_KALLISTO = {"kallisto_version": "0.46.2", "index_version": 10}
_FRAGMENT_LENGTHS, _HEXAMERS = 1000, 4096  # the sizes of two tables that sleuth reads


@dataclass(frozen=True)
class Result:
    folder: Path
    abundance: Abundance
    values: Column  # as in quant.sf, so that every layout has the same counts

    @property
    def names(self) -> list[str]:
        return as_texts(list(compress(self.abundance.targets.names, self.abundance.is_transcript)))

    @property
    def lengths(self) -> Floats:
        return self.abundance.targets.lengths[self.abundance.is_transcript].astype(np.float64)

    @property
    def replicates(self) -> int:
        options = self.abundance.fit.options
        return int(options.get("gibbs") or options.get("bootstraps") or 0)


def read_result(folder: Path) -> Result:
    (values,) = QuantColumns([folder])
    return Result(folder, read_abundance(folder / "abundance.parquet"), values)


def write_rsem(result: Result, sample: str, place: Place) -> None:
    """As in RSEM, a gene's lengths are its isoforms', weighted by TPM, or evenly if it is silent."""
    values, names = result.values, result.names
    labels, owners = result.abundance.targets.gene_numbers
    genes, owners = as_texts(labels[: owners[: len(names)].max() + 1]), owners[: len(names)]

    def by_gene(each: Floats) -> Floats:
        return np.bincount(owners, each).astype(np.float64)

    fpkm = 1e9 * values.counts / np.maximum(values.effective_length, 1e-3) / (values.counts.sum() or 1)
    totals = by_gene(values.tpm)[owners]
    shares = values.tpm / np.where(totals > 0, totals, 1)
    weights = np.where(totals > 0, shares, 1 / np.bincount(owners)[owners])
    measures = values.effective_length, values.counts, values.tpm, fpkm
    isoforms: list[list[str]] = [[] for _ in genes]
    for name, owner in zip(names, owners.tolist(), strict=True):
        isoforms[owner].append(name)
    _write_columns(
        place(f"{sample}.isoforms.results"),
        "transcript_id gene_id length effective_length expected_count TPM FPKM IsoPct",
        "{} {} {:.0f} {:.3f} {:.3f} {:.6f} {:.6f} {:.2f}",
        [names, [genes[owner] for owner in owners], result.lengths, *measures, 100 * shares],
    )
    sums = [weights * result.lengths, weights * values.effective_length, values.counts, values.tpm, fpkm]
    _write_columns(
        place(f"{sample}.genes.results"),
        "gene_id transcript_id(s) length effective_length expected_count TPM FPKM",
        "{} {} {:.3f} {:.3f} {:.3f} {:.6f} {:.6f}",
        [genes, map(",".join, isoforms), *map(by_gene, sums)],
    )


def write_kallisto(result: Result, place: Place) -> None:
    import h5py  # which is slow to load

    values, names, library = result.values, result.names, result.abundance.library
    _write_columns(
        place("abundance.tsv"),
        "target_id length eff_length est_counts tpm",
        "{} {:.0f} {:.3f} {:.3f} {:.6f}",
        [names, result.lengths, values.effective_length, values.counts, values.tpm],
    )
    aligned = round(values.counts.sum())
    unique = int(result.abundance.unique_counts[result.abundance.is_transcript].sum())
    about = _KALLISTO | {"start_time": "", "call": f"grayling {__version__}"}
    run = {
        "n_targets": len(names),
        "n_bootstraps": result.replicates,
        "n_processed": library.fragments,
        "n_pseudoaligned": aligned,
        "n_unique": unique,
        "p_pseudoaligned": round(100 * aligned / max(library.fragments, 1), 1),
        "p_unique": round(100 * unique / max(library.fragments, 1), 1),
    }
    place("run_info.json").write_text(json.dumps(run | about | {"program": "grayling"}, indent=4) + "\n")

    shares = np.pad(library.fragment_lengths, (0, _FRAGMENT_LENGTHS))[:_FRAGMENT_LENGTHS]
    tables: dict[str, Any] = {
        "est_counts": values.counts,
        "aux/ids": np.array([name.encode() for name in names]),
        "aux/lengths": result.lengths.astype(np.int32),
        "aux/eff_lengths": values.effective_length,
        "aux/num_bootstrap": np.array([result.replicates], np.int32),
        "aux/num_processed": np.array([library.fragments], np.int32 if library.fragments < 2**31 else np.float64),
        "aux/fld": (shares * min(aligned, 2**31 - 1)).round().astype(np.int32),
        # Even, since the effective lengths hold the bias already.
        "aux/bias_observed": np.ones(_HEXAMERS, np.int32),
        "aux/bias_normalized": np.ones(_HEXAMERS),
    }
    tables |= {
        f"aux/{key}": np.array([value], "S" if isinstance(value, str) else np.int32) for key, value in about.items()
    }
    with place("abundance.h5").open("w+b") as stream, h5py.File(stream, "w") as file:
        for name, table in tables.items():
            file.create_dataset(name, data=table, compression="gzip")
        for number, replicate in enumerate(_replicates(result, len(names))):
            file.create_dataset(f"bootstrap/bs{number}", data=replicate, compression="gzip")


def _replicates(result: Result, transcripts: int) -> Iterator[Floats]:
    if not result.replicates:
        return
    path = result.folder / "aux_info/bootstrap/bootstraps.gz"
    try:
        with gzip.open(path) as file:
            for _ in range(result.replicates):
                yield np.frombuffer(file.read(8 * transcripts), "<f8", transcripts)
            if file.read(1):
                raise ValueError("it is too long")
    except (OSError, EOFError, ValueError, zlib.error) as error:
        raise GraylingError(
            f"{path} does not hold the sample's {result.replicates} replicates ({error}). Estimate it again."
        ) from error


def _write_columns(path: Path, header: str, form: str, columns: Sequence[Iterable[Any]]) -> None:
    """`header` and `form` have a space for each tab."""
    line = form.replace(" ", "\t") + "\n"
    path.write_text(header.replace(" ", "\t") + "\n" + "".join(map(line.format, *columns)), "utf-8")
