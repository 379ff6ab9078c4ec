"""The one object that the rules see. It joins the study to the Snakemake process that runs it."""

import os
import sysconfig
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from snakemake.exceptions import WorkflowError
from snakemake.io import local
from snakemake.settings.types import DeploymentMethod

from grayling.errors import GraylingError
from grayling.options import Options
from grayling.workflow import environment
from grayling.workflow.paths import BUNDLE, STATE, is_simulated, plain_path
from grayling.workflow.resources import Resources
from grayling.workflow.study import load_study

_CONFIG = "config/config.yaml"
_SHEET = "config/samples.csv"
_NEED_NO_SAMPLES = {"paper", "train"}  # a config of these sections alone goes on top of the default one


def default_config(workflow: Any, config: Mapping[str, Any]) -> str | None:
    """The config file to load, unless the user gave a config. Snakemake would merge the example's genome into that."""
    if "reference" in config or (workflow.overwrite_configfiles and not set(config) <= _NEED_NO_SAMPLES):
        return None
    return _CONFIG if Path(_CONFIG).exists() else str(BUNDLE / _CONFIG)


class Plan:
    def __init__(self, workflow: Any, config: Mapping[str, Any]) -> None:
        if BUNDLE / _CONFIG in map(Path, workflow.configfiles) and config.get("samples") == _SHEET:
            config = {**config, "samples": str(BUNDLE / _SHEET)}
        # A module may be handed files that its parent's rules have yet to make, and a cluster job needs no second look.
        in_charge = workflow.modifier.is_main_snakefile() and workflow.is_main_process
        try:
            self.study = load_study(config, workflow.configfiles if in_charge else (), files_must_exist=in_charge)
        except GraylingError as error:
            raise WorkflowError(str(error)) from None
        self.config = self.study.config
        self.samples = self.study.samples
        self.resources = Resources(self.study)
        # What the rules that can use a GPU add to their resources.
        self.gpu = {"gpu": 1} if self.config.device == "gpu" else {}
        # A checkout's Snakefile runs that checkout's code, whatever is installed. A remote one has no folder here.
        folder = Path(workflow.current_basedir.get_path_or_uri(secret_free=True))
        self._root = folder.resolve() if (folder / "envs").is_dir() else BUNDLE
        self._conda = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method

        # Jobs find the command that is installed beside Snakemake, also where that environment was not activated.
        scripts = sysconfig.get_path("scripts")
        if scripts not in os.get_exec_path():
            os.environ["PATH"] = os.pathsep.join([*os.get_exec_path(), scripts])

    def align_output(self, key: str, name: str) -> Any:
        """A sample's file, or [] if the config's `align` does not ask for it."""
        return f"results/align/{{sample}}/{name}" if getattr(self.config.align, key) else []

    def environment(self, name: str = "cpu") -> str:
        if not self._conda:
            return str(environment.template(self._root, name))
        return str(environment.write_environment(self._root, name, STATE.resolve()))

    @staticmethod
    def file(path: str | None) -> Any:
        """A user's file as a rule's input, or [] for none. `local` keeps a module's prefix off it."""
        if path is None:
            return []
        return path if is_simulated(path) else local(plain_path(path))

    def inputs(self, group: type[Options], section: Any) -> dict[str, Any]:
        """The files among a section's options, as a rule's named inputs."""
        return {each.name: self.file(getattr(section, each.name)) for each in group.declared() if each.kind is Path}

    def files(self, paths: Iterable[str]) -> list[Any]:
        return [self.file(path) for path in paths]
