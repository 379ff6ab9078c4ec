"""Where the results are, as the page tells it."""

import os
from collections.abc import Sequence
from pathlib import Path

_OF_A_SAMPLE = {
    "quant.sf": "counts and TPM of transcripts, for tximport",
    "quant.genes.sf": "the same of genes",
    "abundance.parquet": "transcripts at full precision, with their intervals",
    "genes.parquet": "the same of genes, with symbols and unspliced RNA",
    "aux_info/meta_info.json": "what was learned, the sources of lost reads, and warnings",
    "aux_info/bootstrap": "replicates, for edgeR and swish",
    "explain.parquet": "what grayling explain reads",
    "variants.parquet": "a sketch from release 0.2.0. It can identify a donor: remove it before you share the folder",
}
_OF_THE_WORKFLOW = {
    "matrices/": "all samples together: counts, TPM, lengths, uncertainty and unspliced counts, as TSV and Parquet",
    "align/SAMPLE/": "any BAM, junctions, chimeras, coverage or unassigned reads; from Snakemake, the evidence",
    "private/": "the sketches of variants, which can identify donors. Guard them as you do the reads",
    "compare/SAMPLE/": "the comparison of estimators, where it was run",
}
_MOST_PLACES = 20


def result_files(
    folders: Sequence[Path], page: Path, table: Path | None, results: Path | None, differences: Path | None
) -> dict[str, str]:
    """What each path holds. `results` is the workflow's folder."""

    def near(path: Path) -> str:
        return os.path.relpath(path, page.absolute().parent)

    files = {near(table): "each sample's status and findings, for pipelines"} if table else {}
    files |= (
        {f"{near(differences)}/": "a folder of tables for each contrast, and the joint counts"} if differences else {}
    )
    files |= {f"{near(results / name)}/": content for name, content in _OF_THE_WORKFLOW.items() if results}
    files |= {near(results / "provenance.json"): "versions, options and checksums"} if results else {}
    places = list(dict.fromkeys(str(Path(near(folder)).parent / "SAMPLE") for folder in folders))
    files |= {f"{place}/": "a sample's folder" for place in places[:_MOST_PLACES]}
    held = (name for name in _OF_A_SAMPLE if any((folder / name).exists() for folder in folders))
    return files | {f"SAMPLE/{name}": _OF_A_SAMPLE[name] for name in held}


def counts_file(unit: str, in_workflow: bool) -> str:
    if in_workflow:
        return f"matrices/{unit}_counts.tsv"
    return f"each sample's quant{'.genes' * (unit == 'gene')}.sf, which grayling collect joins as {unit}_counts.tsv"
