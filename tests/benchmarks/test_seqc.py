"""benchmarks/seqc.smk and the study that it sets up, on small stand-ins that this process serves."""

import gzip
import hashlib
import zipfile

import numpy as np
import pytest
import yaml
from benchmarks.made_data import reverse_complement
from local_server import serving
from workflow_runs import CHECKOUT, require, run

from grayling.evaluation.paper.tables import column, read_rows, where

pytestmark = pytest.mark.slow

SOURCES = yaml.safe_load((CHECKOUT / "benchmarks/seqc.yaml").read_text())
RUNS = {sample["runs"][0]: sample["mix"] for sample in SOURCES["samples"].values()}
GENES, SPIKE_INS, PAIRS = 12, 4, 8000


def md5(path):
    return hashlib.md5(path.read_bytes()).hexdigest()


def write_sources(folder, host):
    """Genes of one exon. A has 1.4 times the mRNA of B, and half of the genes are four times as high in it."""
    random = np.random.default_rng(1)
    sequences = ["".join(random.choice(list("ACGT"), 1000)) for _ in range(GENES + SPIKE_INS)]
    levels = np.array([[4, 1], [1, 4]] * (GENES // 2) + [[4, 1], [2, 2], [2, 3], [1, 2]], float).T
    exons = "".join(f'c{n}\tx\texon\t1\t1000\t.\t+\t.\tgene_id "g{n}"; transcript_id "t{n}";\n' for n in range(GENES))
    genome = "".join(f">c{n}\n{bases}\n" for n, bases in enumerate(sequences[:GENES]))
    for key, text in {"genome": genome, "gtf": exons}.items():
        (folder / SOURCES[key]).write_bytes(gzip.compress(text.encode()))
    (folder / "MD5SUMS").write_text("".join(f"{md5(path)}  {path.name}\n" for path in folder.glob("*.gz")))
    with zipfile.ZipFile(folder / "ERCC92.zip", "w") as archive:
        archive.writestr("ERCC92.fa", "".join(f">ERCC-{n}\n{bases}\n" for n, bases in enumerate(sequences[GENES:])))
    header = "Re-sort ID\tERCC ID\tconcentration in Mix 1 (attomoles/ul)\tconcentration in Mix 2 (attomoles/ul)\n"
    rows = [f"{n}\tERCC-{n}\t{one}\t{two}\n" for n, (one, two) in enumerate(levels.T[GENES:])]
    (folder / "mixes.txt").write_text("".join([header, *rows]))

    for accession, mix in RUNS.items():
        blend = [1.4 * mix, 1 - mix] @ (levels / levels.sum(axis=1)[:, None])
        drawn = zip(
            random.choice(len(blend), PAIRS, p=blend / blend.sum()), random.integers(750, size=PAIRS), strict=True
        )
        fragments = [sequences[source][start : start + random.integers(180, 250)] for source, start in drawn]
        paths = [folder / f"{accession}_{mate}.fastq.gz" for mate in (1, 2)]
        for path, reads in zip(paths, [fragments, map(reverse_complement, fragments)], strict=True):
            text = "".join(f"@{accession}.{n}\n{read[:75]}\n+\n{'I' * 75}\n" for n, read in enumerate(reads))
            path.write_bytes(gzip.compress(text.encode()))
        cells = accession, ";".join(f"{host}/{path.name}" for path in paths), ";".join(map(md5, paths))
        (folder / f"{accession}.tsv").write_text("run_accession\tfastq_ftp\tfastq_md5\n" + "\t".join(cells) + "\n")


@pytest.fixture
def fetch(tmp_path):
    """Runs the workflow into tmp_path/study, on the files of tmp_path/served."""
    served = tmp_path / "served"
    served.mkdir()
    with serving(served) as host:
        write_sources(served, host)
        paths = {"run_report": "/{run}.tsv", "gencode": "", "spike_in_sequences": "/ERCC92.zip"}
        config = {
            key: f"http://{host}{path}" for key, path in (paths | {"spike_in_concentrations": "/mixes.txt"}).items()
        }
        assert config.keys() == {key for key, value in SOURCES.items() if "://" in str(value)}
        samples = {name: {"runs": sample["runs"][:1]} for name, sample in SOURCES["samples"].items()}
        (tmp_path / "local.yaml").write_text(yaml.safe_dump(config | {"scheme": "http", "samples": samples}))
        options = "--directory", tmp_path / "study", "--cores", 2, "--configfile", tmp_path / "local.yaml"
        yield lambda *targets, check=True: run(
            "snakemake", *targets, "-s", "benchmarks/seqc.smk", *options, cwd=CHECKOUT, check=check
        )


def test_every_tool_is_scored_on_what_was_fetched(fetch, tmp_path):
    require("salmon", "STAR")
    fetch()
    peers = "--config", "paper={peers: [salmon, star]}"
    run("grayling", "run", "paper.yaml", "--cores", 2, "paper", *peers, cwd=tmp_path / "study")
    rows = read_rows(tmp_path / "study/results/paper/mixtures.parquet")
    assert set(column(rows, "method")) >= {"Grayling full", "salmon", "STAR + salmon"}
    assert min(column(where(rows, measure="in_order"), "value")) > 0.9
    assert max(column(where(rows, measure="blend_error"), "value")) < 0.04
    spike_ins = where(rows, measure="spike_in_error")
    assert (set(column(spike_ins, "size")), max(column(spike_ins, "value")) < 0.15) == ({SPIKE_INS}, True)
    correlations = where(read_rows(tmp_path / "study/results/paper/agreement.parquet"), between="concentrations")
    assert len(correlations) == len(RUNS) * len(spike_ins)


@pytest.mark.parametrize("target", ["reads/SRR896743_2.fastq.gz", f"gencode/{SOURCES['gtf']}"])
def test_a_file_that_differs_from_its_published_checksum_is_not_kept(fetch, tmp_path, target):
    (tmp_path / "served" / target.partition("/")[2]).write_bytes(gzip.compress(b"other"))
    result = fetch(target, check=False)
    assert (result.returncode, "its publisher states" in result.stdout) == (1, True)
    assert not (tmp_path / "study" / target).exists()
