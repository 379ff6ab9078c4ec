"""Conda environments that hold the very code that the Snakefile came with.

Snakemake builds an environment anew only when its YAML changes, and it copies that YAML, which breaks relative paths.
So the YAML is written here: the template in envs/, plus the package's absolute address and a hash of its sources.
"""

import hashlib
import json
from functools import cache
from importlib import metadata
from pathlib import Path

import yaml

from grayling import __version__
from grayling.io.atomic import replacing
from grayling.workflow.paths import PACKAGE

_BUILD_FILES = ["pyproject.toml", "CMakeLists.txt"]
_SCRIPT = ".post-deploy.sh"  # which Snakemake runs in a new environment


def template(root: Path, name: str) -> Path:
    return root / "envs" / f"{name}.yaml"


@cache
def write_environment(root: Path, name: str, folder: Path, extra: str = "") -> Path:
    """Fill in a template, whose last entry is the pip section with the package in it. `root` has the Snakefile."""
    environment = yaml.safe_load(template(root, name).read_text())
    origin, sources = _origin(root)
    pip = environment["dependencies"][-1]["pip"]
    extras = f",{extra}]" if extra else "]"
    pip[:] = [entry.replace("]", extras) + origin if entry.startswith("grayling[") else entry for entry in pip]
    text = f"# sources: {_hash(sources)}\n{yaml.safe_dump(environment, sort_keys=False, width=float('inf'))}"
    path = folder / f"grayling-{name}-{hashlib.sha256(text.encode()).hexdigest()[:12]}.yaml"
    files = {path: text}
    if (script := template(root, name).with_suffix(_SCRIPT)).exists():
        files[path.with_suffix(_SCRIPT)] = script.read_text()
    for each, content in files.items():
        if not each.exists() or each.read_text() != content:
            with replacing(each) as scratch:
                scratch.write_text(content)
    return path


def _origin(root: Path) -> tuple[str, list[Path]]:
    """What follows the package's name in a requirement, and the files that must not change behind it."""
    if (root / "src" / "grayling").is_dir():
        sources = _files(root / "src" / "grayling") + [root / name for name in _BUILD_FILES]
        # A build folder of its own leaves the checkout as it was, and reuses nothing from another compiler.
        return f" @ {root.as_uri()} --config-settings=build-dir=", sources
    recorded = json.loads(metadata.distribution("grayling").read_text("direct_url.json") or "{}")
    if repository := recorded.get("vcs_info"):
        return f" @ {repository['vcs']}+{recorded['url']}@{repository['commit_id']}", _files(PACKAGE)
    return f" @ {recorded['url']}" if recorded else f"=={__version__}", _files(PACKAGE)


def _files(package: Path) -> list[Path]:
    return [
        path
        for path in sorted(package.rglob("*"))
        if path.is_file() and "__pycache__" not in path.parts and path.suffix != ".so" and path.name[0] != "."
    ]


def _hash(sources: list[Path]) -> str:
    digest = hashlib.sha256()
    for path in sources:
        digest.update(f"{path.name}\0{path.stat().st_size}\0".encode() + path.read_bytes())
    return digest.hexdigest()
