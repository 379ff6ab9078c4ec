"""Where the workflow's own files are, and whether the user's can be used."""

import hashlib
import os
import re
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from grayling.study.sample_sheet import is_remote

PACKAGE = Path(__file__).resolve().parents[1]
# The folder with Snakefile, rules/, envs/, config/ and workflow/. A wheel carries them inside the package.
BUNDLE = PACKAGE / "bundle" if (PACKAGE / "bundle").is_dir() else PACKAGE.parents[1]
RESULTS = Path("results")
EXAMPLE = RESULTS / "example"
PRIVATE = RESULTS / "private"
STATE = Path(".snakemake/grayling")

_PLUGINS = {"https": "http", "gs": "gcs", "az": "azure", "ftps": "ftp", "root": "xrootd"}  # others: as the scheme
# Snakemake takes braces and angle brackets for placeholders, and leaves the rest unescaped in a cluster job's command.
_ACTIVE = re.compile(r'[{}<>"$`\\\x00-\x1f]')


def is_simulated(path: str) -> bool:
    """Whether the rule `example` makes this file."""
    return Path(path).parent == EXAMPLE


def file_problem(path: str, must_exist: bool) -> str | None:
    """What is wrong with an input path, if anything."""
    if is_remote(path):
        return _address_problem(path)
    if not must_exist or is_simulated(path):
        return None
    if Path(path).is_dir():
        return f"{path} is a folder, not a file"
    if Path(path).exists():
        return None
    hint = "" if Path(path).is_absolute() else f" (relative paths start from the working directory, {Path.cwd()})"
    return f"{path} does not exist{hint}"


def storage_plugin(address: str) -> str:
    scheme = address.partition(":")[0]
    return _PLUGINS.get(scheme, scheme)


def _address_problem(address: str) -> str | None:
    if _ACTIVE.search(address):
        return f"{address} holds a character that Snakemake would misread. Write it in the form %24"
    plugin = storage_plugin(address)
    if not find_spec(f"snakemake_storage_plugin_{plugin.replace('+', '_')}"):
        return f"{address} needs a plugin beside Snakemake: pip install snakemake-storage-plugin-{plugin}"
    # The plugin names its local copy after the address without the query, so two such files would be one.
    if plugin == "http" and "?" in address:
        return f"{address} has a query, which Snakemake does not tell from another. Download the file first"
    return None


def plain_path(path: str) -> str:
    """The path itself or, if Snakemake would misread it, a link to it under a plain name."""
    if not _ACTIVE.search(path) or not Path(path).exists():
        return path
    target = Path(path).absolute()
    link = STATE / "links" / hashlib.sha256(bytes(target)).hexdigest()[:16] / _ACTIVE.sub("_", target.name)
    link.parent.mkdir(parents=True, exist_ok=True)
    with suppress(FileExistsError):
        link.symlink_to(target)
        os.utime(link, (0, 0), follow_symlinks=False)  # only the file's own time may trigger a rerun
    return str(link)
