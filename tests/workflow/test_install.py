"""The workflow away from the checkout. Each of these compiles the package, from what is committed."""

import shutil
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest
from workflow_runs import CHECKOUT, read_tsv, require, run

pytestmark = pytest.mark.slow


@pytest.fixture
def clone(tmp_path):
    require("git")
    run("git", "clone", "--quiet", CHECKOUT, "clone", cwd=tmp_path)
    return tmp_path / "clone"


def install(folder, *requirements, env=None):
    """A new virtual environment; returns its bin folder."""
    run(sys.executable, "-m", "venv", folder, cwd=folder.parent)
    run(folder / "bin" / "pip", "install", "--quiet", *requirements, cwd=folder.parent, env=env)
    return folder / "bin"


def only(*folders):
    """An environment in which no other Grayling can be found."""
    return {"PATH": ":".join([*map(str, folders), "/usr/bin", "/bin"]), "PYTHONPATH": ""}


def assert_finished(folder):
    counts = read_tsv(folder / "results/matrices/gene_counts.tsv")
    assert sum(row["sample3"] for row in counts.values()) > 40_000


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_an_installed_package_finishes_the_example(clone, tmp_path, origin):
    requirement, env = f"git+{clone.as_uri()}", only()
    if origin == "wheel":
        run("make", "wheel", f"PYTHON={sys.executable}", cwd=clone)
        (requirement,) = clone.glob("dist/grayling-*-cp311-abi3-manylinux*.whl")
        (tmp_path / "shell").mkdir()
        (tmp_path / "shell/bash").symlink_to(shutil.which("bash"))
        env = {"PATH": str(tmp_path / "shell"), "PYTHONPATH": ""}  # with no compiler
        kernels = {path.relative_to(clone / "src").as_posix() for path in clone.glob("src/grayling/kernels/**/*.h")}
        assert kernels <= set(zipfile.ZipFile(requirement).namelist())
    unoptimized = {"SKBUILD_CMAKE_BUILD_TYPE": "None"}  # since the wheel has the same code, optimized
    programs = install(tmp_path / "venv", requirement, env=env if origin == "wheel" else unoptimized)
    shutil.rmtree(clone)
    (tmp_path / "work").mkdir()
    run(programs / "grayling", "run", cwd=tmp_path / "work", env=env)
    assert_finished(tmp_path / "work")
    run(
        programs / "grayling",
        "export",
        "results/quant/sample1",
        "--format=kallisto",
        "-o",
        "k",
        cwd=tmp_path / "work",
        env=env,
    )
    assert (tmp_path / "work/k/abundance.h5").exists()
    # Here, and not only with the other runs, because pytest brings packages that hide a missing dependency.
    run(programs / "grayling", "run", "--report", "report.zip", cwd=tmp_path / "work", env=only())
    assert zipfile.is_zipfile(tmp_path / "work/report.zip")


def test_use_conda_from_a_clean_clone_with_only_snakemake_installed(clone, tmp_path):
    require("conda")
    programs = install(tmp_path / "venv", "snakemake")
    env = only(programs, Path(shutil.which("conda")).parent)
    assert not shutil.which("grayling", path=env["PATH"]), f"conda must not lie in {sysconfig.get_path('scripts')}"
    command = [programs / "snakemake", "--use-conda", "--cores", 2]
    run(*command, cwd=clone, env=env)
    assert_finished(clone)
    assert run("git", "status", "--porcelain", cwd=clone).stdout == ""
    assert "Nothing to be done" in run(*command, "--dry-run", cwd=clone, env=env).stdout

    with (clone / "src/grayling/kernels/base.h").open("a") as header:
        header.write("// changed\n")
    assert "will be created" in run(*command, "--dry-run", cwd=clone, env=env).stdout
