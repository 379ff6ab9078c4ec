"""The workflow away from the checkout. Each of these compiles the package, from what is committed."""

import shutil
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest
from workflow_runs import CHECKOUT, read_tsv, require, run, write_study

pytestmark = pytest.mark.slow

# These builds try the packaging. The wheel has the same code, optimized.
QUICK_BUILD = {"SKBUILD_CMAKE_BUILD_TYPE": "None", "CMAKE_CXX_COMPILER_LAUNCHER": "", "PIP_COMPILE": "false"}


@pytest.fixture
def clone(tmp_path):
    require("git")
    run("git", "clone", "--quiet", CHECKOUT, "clone", cwd=tmp_path)
    return tmp_path / "clone"


def install(folder, *requirements, env=None):
    """A new virtual environment; returns its bin folder."""
    run(sys.executable, "-m", "venv", folder, cwd=folder.parent)
    run(folder / "bin" / "pip", "install", "--quiet", "--no-compile", *requirements, cwd=folder.parent, env=env)
    return folder / "bin"


def only(*folders):
    """An environment in which no other Grayling can be found."""
    return {"PATH": ":".join([*map(str, folders), "/usr/bin", "/bin"]), "PYTHONPATH": ""}


def assert_finished(folder):
    counts = read_tsv(folder / "results/matrices/gene_counts.tsv")
    assert sum(row["sample3"] for row in counts.values()) > 40_000


def test_the_wheel_finishes_the_example_with_no_compiler(clone, tmp_path):
    run("make", "wheel", f"PYTHON={sys.executable}", cwd=clone)
    (wheel,) = clone.glob("dist/grayling-*-cp311-abi3-manylinux*.whl")
    kernels = {path.relative_to(clone / "src").as_posix() for path in clone.glob("src/grayling/kernels/**/*.h")}
    assert kernels <= set(zipfile.ZipFile(wheel).namelist())
    (tmp_path / "shell").mkdir()
    (tmp_path / "shell/bash").symlink_to(shutil.which("bash"))
    env = {"PATH": str(tmp_path / "shell"), "PYTHONPATH": ""}
    grayling, work = install(tmp_path / "venv", wheel, env=env) / "grayling", tmp_path / "work"
    shutil.rmtree(clone)
    work.mkdir()
    run(grayling, "run", cwd=work, env=env)
    assert_finished(work)
    run(grayling, "export", "results/quant/sample1", "--format=kallisto", "-o", "k", cwd=work, env=env)
    assert (work / "k/abundance.h5").exists()
    # Here, and not only with the other runs, because pytest brings packages that hide a missing dependency.
    run(grayling, "run", "--report", "report.zip", cwd=work, env=only())
    assert zipfile.is_zipfile(work / "report.zip")


def test_an_install_from_git_carries_the_workflow(clone, tmp_path, small_data):
    programs = install(tmp_path / "venv", f"git+{clone.as_uri()}", env=QUICK_BUILD)
    shutil.rmtree(clone)
    work, rows = tmp_path / "work", [["a", small_data / "sample1_1.fq.gz", small_data / "sample1_2.fq.gz", "auto", ""]]
    write_study(work, rows, reference={"transcripts": str(small_data / "transcripts.fa")}, compare={"samples": 0})
    run(programs / "grayling", "run", "config.yaml", cwd=work, env=only())
    assert sum(row["a"] for row in read_tsv(work / "results/matrices/transcript_counts.tsv").values()) > 2000
    assert (work / "results/report.html").exists()


@pytest.fixture(scope="module")
def bare(tmp_path_factory):
    """The command and the variables of a machine that has only Snakemake and conda."""
    require("conda")
    programs = install(tmp_path_factory.mktemp("bare") / "venv", "snakemake")
    env = only(programs, Path(shutil.which("conda")).parent) | QUICK_BUILD
    assert not shutil.which("grayling", path=env["PATH"]), f"conda must not lie in {sysconfig.get_path('scripts')}"
    return [programs / "snakemake", "--use-conda", "--cores", 2], env


def test_use_conda_from_a_clean_clone_with_only_snakemake_installed(clone, bare):
    command, env = bare
    run(*command, cwd=clone, env=env)
    assert_finished(clone)
    assert run("git", "status", "--porcelain", cwd=clone).stdout == ""
    assert "Nothing to be done" in run(*command, "--dry-run", cwd=clone, env=env).stdout

    with (clone / "src/grayling/kernels/base.h").open("a") as header:
        header.write("// changed\n")
    assert "will be created" in run(*command, "--dry-run", cwd=clone, env=env).stdout


def test_a_module_from_git_as_snakedeploy_writes_it_with_only_snakemake_installed(clone, tmp_path, bare):
    (command, env), work = bare, tmp_path / "work"
    run("git", "tag", "tried", cwd=clone)
    shutil.copytree(clone / "config", work / "config")
    (work / "Snakefile").write_text(
        'configfile: "config/config.yaml"\n'
        f'module grayling:\n    snakefile: gitfile("{clone}", path="workflow/Snakefile", tag="tried")\n'
        "    config: config\nuse rule * from grayling\n"
    )
    run(*command, cwd=work, env=env)
    assert_finished(work)
    assert "Nothing to be done" in run(*command, "--dry-run", cwd=work, env=env).stdout


def test_python_3_14_needs_no_other_compiler_than_that_of_c(tmp_path):
    """Every dependency has a wheel, but for these, whose sources are C or Python."""
    require("uv")
    from_source = [f"--no-binary={name}" for name in ("pybigwig", "immutables", "connection-pool")]
    system = "--python-version=3.14", "--python-platform=x86_64-manylinux_2_28", f"--python={sys.executable}"
    command = "uv", "pip", "compile", CHECKOUT / "pyproject.toml", *system, "--only-binary=:all:", *from_source
    assert "\npybigwig==" in run(*command, cwd=tmp_path).stdout
