"""grayling run"""

import os
import sys
import sysconfig
from itertools import pairwise
from pathlib import Path

import click

from grayling.errors import GraylingError
from grayling.workflow.paths import BUNDLE
from grayling.workflow.study import repeated_keys

_SETS_CORES = ("-c", "--cores", "-j", "--jobs", "-e", "--executor", "--profile", "--workflow-profile")


@click.command(context_settings={"ignore_unknown_options": True, "allow_interspersed_args": False})
@click.argument("arguments", metavar="[CONFIG.yaml] [SNAKEMAKE OPTIONS]", nargs=-1, type=click.UNPROCESSED)
def command(arguments: tuple[str, ...]) -> None:
    """Run the bundled Snakemake workflow.

    Without CONFIG.yaml it takes config/config.yaml if there is one, and otherwise simulates an example. All options go
    to Snakemake: --cores N (by default all), --dry-run, --use-conda, --workflow-profile slurm, and so on.
    """
    words, config = list(arguments), []
    if words and not words[0].startswith("-"):
        path = Path(words.pop(0))
        if not path.is_file():
            raise GraylingError(f"{path} does not exist. `grayling init` writes a config to edit.")
        repeated_keys(path)  # Snakemake would not say on which line the YAML breaks.
        config = ["--configfile", str(path.absolute())]
    elif misplaced := _misplaced_config(words):
        raise GraylingError(f"The config goes first: grayling run {misplaced} --cores N")

    words = [_profile(word) if flag == "--workflow-profile" else word for flag, word in pairwise(["", *words])]
    if "SNAKEMAKE_PROFILE" not in os.environ and not any(word.startswith(_SETS_CORES) for word in words):
        config += ["--cores", "all"]
    # The option after the config ends Snakemake's list of config files, so a target may follow.
    snakefile = BUNDLE / "workflow" / "Snakefile"
    snakemake = ["-m", "grayling.workflow.launch", *config, "--snakefile", str(snakefile), "--show-failed-logs", *words]
    path_first = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    os.execve(sys.executable, [sys.executable, *snakemake], {**os.environ, "PATH": path_first})


def _misplaced_config(words: list[str]) -> str | None:
    """Snakemake would take it for a target, find that it exists, and report that there is nothing to do."""
    if any(word.startswith(("--configfile", "--profile", "--workflow-profile")) for word in words):
        return None
    return next((word for word in words if word.endswith((".yaml", ".yml")) and "=" not in word), None)


def _profile(name: str) -> str:
    """Snakemake finds the bundled profiles by name, but not past a folder of that name, such as one for logs."""
    bundled = BUNDLE / "workflow" / "profiles" / name
    hidden = Path(name).exists() and not any(Path(name).glob("*.yaml"))
    return str(bundled) if hidden and bundled.is_dir() else name
