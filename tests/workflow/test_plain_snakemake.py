"""The workflow under `snakemake` itself, with no launcher around it."""

import re
import shutil
import sys

import pytest
from workflow_runs import CHECKOUT, require, run, write_study

SNAKEFILE = "-s", CHECKOUT / "workflow/Snakefile"
MODULE = """
configfile: "config.yaml"

module grayling:
    snakefile: {source}
    config: config

use rule * from grayling
"""


@pytest.fixture
def study(tmp_path, small_data):
    rows = [["a", small_data / "sample1_1.fq.gz", small_data / "sample1_2.fq.gz", "auto", ""]]
    write_study(tmp_path, rows, reference={"transcripts": str(small_data / "transcripts.fa")}, compare={"samples": 0})
    return tmp_path


def test_a_run_ends_with_the_verdict(study):
    said = run("snakemake", *SNAKEFILE, "--cores", 2, "--configfile", "config.yaml", cwd=study).stdout
    assert re.search(r"of 1 samples look fine\.\n.*results/report\.html ", said.rpartition("100%")[2], re.DOTALL)


def test_without_the_command_it_says_what_to_add_and_starts_no_job(study):
    script = "import sysconfig; from snakemake import cli; path = sysconfig.get_path;"
    script += (
        "sysconfig.get_path = lambda name, *rest, **more: '/' if name == 'scripts' else path(name, *rest, **more);"
    )
    options = *SNAKEFILE, "--cores", 1, "--configfile", "config.yaml"
    command = sys.executable, "-c", f"{script} cli.main()", *options
    result = run(*command, cwd=study, env={"PATH": "/usr/bin:/bin"}, check=False)
    assert (result.returncode, "Add --use-conda" in result.stdout, (study / "logs").exists()) == (1, True, False)


@pytest.mark.parametrize("path", ["workflow/Snakefile", "Snakefile"])
@pytest.mark.parametrize("hosted", [False, True])
def test_a_module_from_git_has_the_rules_of_its_commit(study, path, hosted):
    """The hosted repository is this local one, by git's own rewriting of addresses."""
    require("git")
    repository = study / "served/lab/grayling"
    for name in "rules", "workflow", "envs":
        shutil.copytree(CHECKOUT / name, repository / name)
    shutil.copy(CHECKOUT / "Snakefile", repository)
    git = "git", "-c", "user.name=Test", "-c", "user.email=test@example.invalid"
    for step in ["init", "-q"], ["add", "."], ["commit", "-qm", "All"], ["tag", "v1"]:
        run(*git, *step, cwd=repository)
    (repository / "rules/align.smk").write_text("not committed")
    source = f'gitfile("{repository}", path="{path}", tag="v1")'
    if hosted:
        source = f'github("lab/grayling", path="{path}", tag="v1", host="git.invalid")'
    (study / "Snakefile").write_text(MODULE.format(source=source))
    env = {"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": f"url.{study}/served/.insteadOf", "GITHUB_TOKEN": ""}
    env |= {"GIT_CONFIG_VALUE_0": "https://git.invalid/", "XDG_CACHE_HOME": str(study / "cache")}
    assert "\nrule align:" in run("snakemake", "--cores", 1, "--dry-run", cwd=study, env=env).stdout


@pytest.mark.parametrize(
    ("options", "partition"),
    [
        ("--set-resources align:mem_mb=16000 --default-resources slurm_partition=short --config block=[]", "gpu"),
        ("--config gpu_partition=cards", "cards"),
        ("--config device=cpu", None),
    ],
)
def test_options_on_the_command_line_leave_the_rest_of_the_gpu_profile(study, options, partition):
    profile = study / "profile"
    profile.mkdir()
    shipped = (CHECKOUT / "workflow/profiles/gpu/config.yaml").read_text()
    (profile / "config.yaml").write_text(re.sub(r"^(executor|slurm-\S+):.*", "", shipped, flags=re.MULTILINE))
    command = "snakemake", *SNAKEFILE, "--configfile", "config.yaml", "--workflow-profile", profile, "-npc", 2
    said = run(*command, *options.split(), cwd=study).stdout
    for rule in "align", "estimate":
        job = said.partition(f"rule {rule}:")[2]
        resources = re.search(r"resources: (.*)", job)[1].split(", ")
        assert {"gpu=1", f"slurm_partition={partition}"} <= {*resources} if partition else "gpu=1" not in resources
        assert re.search(r"--device (\w+)", job)[1] == ("gpu" if partition else "cpu")
