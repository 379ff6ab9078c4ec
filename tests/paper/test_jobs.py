import pytest
import yaml
from pydantic import ValidationError
from workflow_runs import CHECKOUT

from grayling.paper.jobs import plan_jobs
from grayling.workflow.config import Paper


@pytest.fixture
def install(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    return lambda *programs: [(tmp_path / program).touch(0o755) for program in programs]


def test_the_nearest_list_of_peers_holds(install):
    install("kallisto", "salmon", "rsem-prepare-reference", "rsem-calculate-expression", "bowtie2", "bowtie2-build")
    install("STAR")
    paper = yaml.safe_load((CHECKOUT / "benchmarks/paper.yaml").read_text())["paper"]
    quick, every = ["kallisto", "salmon"], ["kallisto", "salmon", "rsem"]
    paper["datasets"]["mouse"]["replicates"][0]["peers"] = every  # against its dataset's own list
    jobs = plan_jobs(Paper.model_validate(paper))
    assert {name: job.peers for name, job in jobs.items()} == {
        "clean": [every, quick],
        "hard": [every, quick],
        "mouse": [every, quick],
        "total": [[*quick, "star"]] * 2,
        "degraded": [quick] * 2,
        "partial": [["star"]] * 2,
        "airway": [every],
    }
    assert [name for name, job in jobs.items() if job.halves] == ["airway"]


def test_salmon_2_is_one_program_with_two_modes(install):
    install("salmon2")
    assert plan_jobs(Paper(seeds=1))["simulation"].peers == [["salmon2", "salmon2-sketch"]]


def test_a_peer_with_a_program_missing_is_left_out(install):
    install("salmon", "rsem-prepare-reference", "rsem-calculate-expression")
    assert plan_jobs(Paper(seeds=2))["simulation"].peers == [["salmon"], ["salmon"]]


@pytest.mark.parametrize("known", [[{"mix": 0}, {"mix": 1}], [{"mix": 0}, {"mix": 0.5}], [{"alignments": "a.parquet"}]])
def test_what_could_not_be_scored_is_refused_before_any_run(known):
    dataset = {"reference": {"transcripts": "t.fa"}, "replicates": [{"fastq_1": "r.fq", **each} for each in known]}
    with pytest.raises(ValidationError, match="needs"):
        Paper.model_validate({"datasets": {"liver": dataset}})


def test_a_dataset_name_must_be_a_plain_folder_name():
    dataset = {"reference": {"transcripts": "t.fa"}, "replicates": [{"fastq_1": "r.fq"}]}
    assert list(Paper.model_validate({"datasets": {"liver-2": dataset}}).datasets) == ["liver-2"]
    with pytest.raises(ValidationError):
        Paper.model_validate({"datasets": {"../liver": dataset}})
