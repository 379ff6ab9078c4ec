import json
import shutil
import sys
from types import SimpleNamespace

import pytest
import yaml
from workflow_runs import CHECKOUT, run

from grayling import __version__
from grayling.workflow import environment

write = environment.write_environment.__wrapped__


def pip_section(path):
    return yaml.safe_load(path.read_text())["dependencies"][-1]["pip"]


@pytest.fixture
def checkout(tmp_path):
    root = tmp_path / "a checkout"
    for name in ("pyproject.toml", "CMakeLists.txt", "src/grayling/kernels/base.h", "src/grayling/cli.py"):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text("one")
    shutil.copytree(CHECKOUT / "envs", root / "envs")
    return root


@pytest.mark.parametrize("source", ["src/grayling/kernels/base.h", "src/grayling/cli.py", "CMakeLists.txt"])
def test_a_changed_source_changes_the_environment(checkout, tmp_path, source):
    before = write(checkout, "cpu", tmp_path).read_text()
    (checkout / "src/grayling/__pycache__").mkdir()
    (checkout / "src/grayling/__pycache__/cli.pyc").write_text("compiled")
    assert write(checkout, "cpu", tmp_path).read_text() == before
    (checkout / source).write_text("two")
    assert write(checkout, "cpu", tmp_path).read_text() != before


def test_the_gpu_environment_installs_the_checkout_with_cupy(checkout, tmp_path):
    assert pip_section(write(checkout, "gpu", tmp_path))[0].startswith(
        f"grayling[cuda12] @ file://{tmp_path}/a%20checkout "
    )


def test_the_papers_environment_has_its_peers_and_can_have_cupy(checkout, tmp_path):
    path = write(checkout, "paper", tmp_path, "cuda12")
    assert pip_section(path)[0].startswith("grayling[differences,cuda12] @ file:")
    assert path.with_suffix(".post-deploy.sh").read_text() == (checkout / "envs/paper.post-deploy.sh").read_text()


@pytest.mark.parametrize(
    ("origin", "requirement"),
    [
        (None, f"grayling[differences]=={__version__}"),
        ({"url": "file:///g.whl", "archive_info": {}}, "grayling[differences] @ file:///g.whl"),
        (
            {"url": "file:///g", "vcs_info": {"vcs": "git", "commit_id": "abc"}},
            "grayling[differences] @ git+file:///g@abc",
        ),
    ],
)
def test_an_installed_package_comes_from_where_it_came_from(checkout, tmp_path, monkeypatch, origin, requirement):
    installed = SimpleNamespace(read_text=lambda name: origin and json.dumps(origin))
    shutil.rmtree(checkout / "src")
    monkeypatch.setattr(environment.metadata, "distribution", lambda name: installed)
    assert pip_section(write(checkout, "cpu", tmp_path)) == [requirement]


def test_planning_a_run_needs_nothing_that_snakemake_lacks(tmp_path):
    script = f"""
import sys, pathlib
sys.modules.update(dict.fromkeys(["numpy", "pyarrow", "xopen", "click", "pysam"]))
from grayling.workflow import arguments, plan
config = dict(samples={str(CHECKOUT / "config/samples.csv")!r}, reference=dict(transcripts="results/example/t.fa"))
print(*plan.load_study(config).samples, plan.environment.write_environment(plan.BUNDLE, "cpu", pathlib.Path()).suffix)
"""
    assert run(sys.executable, "-c", script, cwd=tmp_path).stdout == "sample1 sample2 sample3 .yaml\n"
