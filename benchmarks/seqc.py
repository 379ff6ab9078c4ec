"""The steps of benchmarks/seqc.smk."""

import csv
import hashlib
import io
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.request import urlopen, urlretrieve

from sets.folder import write_tsv

from grayling.errors import GraylingError


def fetch_checked(address: str, md5: str, output: Path) -> None:
    urlretrieve(address, output)
    with output.open("rb") as file:
        if (found := hashlib.file_digest(file, "md5").hexdigest()) != md5:
            raise GraylingError(f"{address} came with the MD5 sum {found}, but its publisher states {md5}.")


def fetch_reads(report: str, scheme: str, output: Path) -> None:
    """The file that has the name of `output`. A run may also have one of reads without mates."""
    for run in _table(report):
        for place, md5 in zip(run["fastq_ftp"].split(";"), run["fastq_md5"].split(";"), strict=True):
            if place.endswith(f"/{output.name}"):
                return fetch_checked(f"{scheme}://{place}", md5, output)
    raise GraylingError(f"{report} lists no file {output.name}.")


def fetch_listed(folder: str, output: Path) -> None:
    sums = {name: md5 for md5, name in map(str.split, _read(f"{folder}/MD5SUMS").decode().splitlines())}
    if output.name not in sums:
        raise GraylingError(f"{folder}/MD5SUMS lists no file {output.name}.")
    fetch_checked(f"{folder}/{output.name}", sums[output.name], output)


def fetch_spike_ins(address: str, output: Path) -> None:
    output.write_bytes(zipfile.ZipFile(io.BytesIO(_read(address))).read(output.name))


def write_concentrations(address: str, mix: float, output: Path) -> None:
    shares = {"concentration in Mix 1 (attomoles/ul)": mix, "concentration in Mix 2 (attomoles/ul)": 1 - mix}
    rows = [(row["ERCC ID"], sum(share * float(row[key]) for key, share in shares.items())) for row in _table(address)]
    write_tsv(output, [("transcript", "concentration"), *rows])


def paper_config(samples: Mapping[str, Any], reference: Mapping[str, str]) -> dict[str, Any]:
    replicates = [
        {f"fastq_{mate}": f"reads/{run}_{mate}.fastq.gz" for mate in (1, 2)}
        | {"mix": sample["mix"], "concentrations": f"concentrations/{name}.tsv"}
        for name, sample in samples.items()
        for run in sample["runs"]
    ]
    return {"paper": {"datasets": {"seqc": {"reference": dict(reference), "replicates": replicates}}}}


def _read(address: str) -> bytes:
    with urlopen(address) as response:
        return bytes(response.read())


def _table(address: str) -> list[dict[str, str]]:
    return list(csv.DictReader(_read(address).decode().splitlines(), delimiter="\t"))
