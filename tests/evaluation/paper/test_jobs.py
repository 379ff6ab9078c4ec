import pytest
import yaml
from pydantic import ValidationError
from workflow_runs import CHECKOUT

from grayling.evaluation.paper.jobs import installed, notes_on, plan_jobs, plan_trials
from grayling.workflow.config import Paper


@pytest.fixture
def install(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    return lambda *programs: [(tmp_path / program).touch(0o755) for program in programs]


def test_the_nearest_list_of_peers_holds():
    plain, own = {"fastq_1": "reads.fq"}, {"fastq_1": "reads.fq", "peers": ["rsem"]}
    library = {"reference": {"transcripts": "t.fa"}, "replicates": [plain, own]}
    datasets = {"one": library, "other": library | {"peers": ["salmon"]}, "alone": library | {"peers": []}}
    jobs = plan_jobs(Paper.model_validate({"peers": ["kallisto"], "datasets": datasets}))
    assert [job.peers for job in jobs.values()] == [[["kallisto"], ["rsem"]], [["salmon"], ["rsem"]], [[], ["rsem"]]]


def test_star_runs_only_with_a_genome():
    references = {"without": {"transcripts": "t.fa"}, "with": {"genome": "g.fa", "gtf": "g.gtf"}}
    datasets = {name: {"reference": each, "replicates": [{"fastq_1": "reads.fq"}]} for name, each in references.items()}
    jobs = plan_jobs(Paper.model_validate({"peers": ["star"], "datasets": datasets}))
    assert [job.peers for job in jobs.values()] == [[[]], [["star"]]]


def test_the_manuals_study_halves_only_the_library_with_no_truth():
    paper = yaml.safe_load((CHECKOUT / "benchmarks/paper.yaml").read_text())["paper"]
    assert [name for name, job in plan_jobs(Paper.model_validate(paper)).items() if job.halves] == ["airway"]


def test_salmon_2_is_one_program_with_two_modes(install):
    install("salmon2")
    assert installed(Paper().peers) == ["salmon2", "salmon2-sketch"]


def test_a_peer_with_a_program_missing_is_left_out_and_named(install):
    install("salmon", "rsem-prepare-reference", "rsem-calculate-expression")
    assert (installed(Paper().peers), notes_on(["salmon"])) == (["salmon"], [])
    assert notes_on(["salmon", "rsem"]) == ["Not installed, so left out: rsem (the PATH lacks bowtie2, bowtie2-build)."]


def test_the_slow_peers_run_on_the_first_simulated_library_alone():
    assert plan_jobs(Paper(seeds=2, peers=["salmon", "rsem"]))["simulation"].peers == [["salmon", "rsem"], ["salmon"]]


def test_a_study_of_your_own_data_downloads_and_simulates_nothing_unasked():
    mine = {"datasets": {"liver": {"reference": {"transcripts": "t.fa"}, "replicates": [{"fastq_1": "r.fq"}]}}}

    def folders(config):
        return {name: trial.folder for name, trial in plan_trials(Paper.model_validate(config), "fetched").items()}

    assert folders({}) == {"splicing": None, "mixtures": None, "spike_ins": "fetched", "differences": None}
    assert folders(mine) == {}
    assert folders(mine | {"spike_ins": True, "study": "twelve"}) == {"spike_ins": "fetched", "differences": "twelve"}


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
