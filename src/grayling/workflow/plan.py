"""The one object that the rules see. It joins the study to the Snakemake process that runs it."""

import os
import shutil
import sysconfig
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from snakemake.exceptions import WorkflowError
from snakemake.io import local
from snakemake.logging import logger
from snakemake.settings.types import DeploymentMethod

from grayling.errors import GraylingError
from grayling.options import Options
from grayling.store import index_header
from grayling.study.sample_sheet import is_remote
from grayling.study.tester import tester
from grayling.workflow import environment, summary
from grayling.workflow.alive import show_life
from grayling.workflow.archived import is_recorded
from grayling.workflow.failure import failed_jobs, wind_up
from grayling.workflow.freshness import digests, marker_of
from grayling.workflow.paths import BUNDLE, PRIVATE, RESULTS, STATE, is_simulated, plain_path, storage_plugin
from grayling.workflow.resources import Resources
from grayling.workflow.review import review_study
from grayling.workflow.study import load_study

_CONFIG = "config/config.yaml"
_SHEET = "config/samples.csv"
_NEED_NO_SAMPLES = {"paper", "train"}  # a config of these sections alone goes on top of the default one
_NOT_INSTALLED = (
    "The jobs need the command `grayling`, which is not installed here. "
    "Add --use-conda, which builds it, or install Grayling beside Snakemake."
)


def default_config(workflow: Any, config: Mapping[str, Any]) -> str | None:
    """The config file to load, unless the user gave a config. Snakemake would merge the example's genome into that."""
    if "reference" in config or (workflow.overwrite_configfiles and not set(config) <= _NEED_NO_SAMPLES):
        return None
    return _CONFIG if Path(_CONFIG).exists() else str(BUNDLE / _CONFIG)


def for_each(outputs: Any, **wildcard: Iterable[str]) -> list[Any]:
    """Snakemake's `expand` for one wildcard, which refuses a rule's outputs when they lie in a bucket."""
    ((name, values),) = wildcard.items()
    files: list[Any] = [outputs] if isinstance(outputs, str) else outputs
    return [file.apply_wildcards({name: value}) for file in files for value in values]


class Plan:
    def __init__(self, workflow: Any, config: Mapping[str, Any], home: Any) -> None:
        """`home` is the folder of the Snakefile."""
        if "gpu_profile" in workflow.resource_settings.overwrite_scatter:
            typed = {key: value for key, value in workflow.config_settings.config.items() if key == "device"}
            config = {"gpu_partition": "gpu", **config, "device": "gpu", **typed}
        if BUNDLE / _CONFIG in map(Path, workflow.configfiles) and config.get("samples") == _SHEET:
            config = {**config, "samples": str(BUNDLE / _SHEET)}
        # A module may be handed files that its parent's rules have yet to make, and a cluster job needs no second look.
        in_charge = workflow.modifier.is_main_snakefile() and workflow.is_main_process
        self._workflow, self._in_charge = workflow, in_charge
        self.results = Path(workflow.modifier.path_modifier.prefix or "", RESULTS)
        try:
            self.study = load_study(config, workflow.configfiles if in_charge else (), files_must_exist=in_charge)
            if workflow.is_main_process:
                show_life(Path.cwd())
                review_study(self.study, self.results)
            if in_charge and self.study.config.contrasts and not workflow.deployment_settings.deployment_method:
                tester()
        except GraylingError as error:
            raise WorkflowError(str(error)) from None
        self.config = self.study.config
        self.samples = self.study.samples
        self.resources = Resources(self.study)
        self._storage = workflow.storage_registry
        self._archived = set(self.study.archived)
        if archived := self.study.archived:
            names = ", ".join(archived[:3]) + f" and {len(archived) - 3:,} more" * (len(archived) > 3)
            logger.warning(f"The reads of {names} are gone, so what was aligned from them is used as it stands.")
        # What the rules that can use a GPU add to their resources.
        partition = {"slurm_partition": self.config.gpu_partition} if self.config.gpu_partition else {}
        self.gpu = {"gpu": 1, **partition} if self.config.device == "gpu" else {}
        # A checkout's Snakefile runs that checkout's code, whatever is installed. A remote one has no folder here.
        folder = Path(home.get_path_or_uri(secret_free=True))
        self._root = folder.resolve() if (folder / "envs").is_dir() else BUNDLE
        self._conda = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method

        # Jobs find the command that is installed beside Snakemake, also where that environment was not activated.
        scripts = sysconfig.get_path("scripts")
        if scripts not in os.get_exec_path():
            os.environ["PATH"] = os.pathsep.join([*os.get_exec_path(), scripts])
        brings_its_own = (
            workflow.deployment_settings.deployment_method or workflow.storage_settings.default_storage_provider
        )
        self._lacks_command = workflow.is_main_process and not (brings_its_own or shutil.which("grayling"))
        if self._lacks_command and not in_charge:  # Snakemake runs no handler of a module
            logger.warning(_NOT_INSTALLED)
        self._earlier_verdict = summary.written(Path())

    def start(self) -> None:
        if self._lacks_command:
            raise WorkflowError(_NOT_INSTALLED)

    def conclude(self) -> None:
        if summary.written(Path()) != self._earlier_verdict:
            logger.info("\n".join(["", *summary.of_success(Path(), Path()), ""]))

    def wind_up(self) -> None:
        wind_up(self._workflow, self.study)
        logs = (str(log) for job in failed_jobs(self._workflow) for log in job.log)
        logger.info("\n".join(["", *summary.of_failures(Path(), logs), ""]))

    def align_output(self, key: str, name: str) -> Any:
        """A sample's file, or [] if the config's `align` does not ask for it."""
        return f"results/align/{{sample}}/{name}" if getattr(self.config.align, key) else []

    def marker(self, *folder: str) -> Any:
        """An input that is newer than the results in this folder if they are outdated in a way that dates hide."""
        return local(str(marker_of(self.results.joinpath(*folder))))

    def contents(self, *paths: str | None) -> list[str]:
        """Parameters that change with these small files, whatever their dates. Some may be a parent's to make."""
        return digests([path for path in paths if path and self._in_charge and not is_simulated(path)])

    @property
    def sketched(self) -> list[str]:
        """The samples that have a sketch, or can get one."""
        names = self.samples if self.config.align.sketch else ()
        return [name for name in names if name not in self._archived or (PRIVATE / f"{name}.parquet").exists()]

    def index(self, built: Any) -> Any:
        """The input of `align`: the file of the config's index, or else the folder that the rule `index` builds."""
        folder = self.config.reference.index
        return self.file(f"{folder}/{index_header.FILE_NAME}") if folder else built

    def reads(self, name: str, role: str) -> list[Any]:
        """Snakemake keeps the outputs of a job whose input is missing, but not if that is a broken link."""
        sample = self.samples[name]
        if name in self._archived:
            return [local(str(STATE / "archived" / name))]
        return self.files({"first": sample.first, "second": sample.second, "bam": filter(None, [sample.bam])}[role])

    @property
    def with_reads(self) -> list[str]:
        return [name for name in self.samples if name not in self._archived]

    @property
    def recorded(self) -> list[str]:
        """The samples that have a record of their inputs, or can get one."""
        return [name for name in self.samples if name not in self._archived or is_recorded(name)]

    def estimate_outputs(self) -> dict[str, Any]:
        """Those that depend on the config, or [] in their place."""
        genes, section = self.study.contents.has_genes, self.config.estimate
        replicates = section.bootstraps or section.gibbs
        files = {
            "genes": ("genes.parquet", genes),
            "gene_quant": ("quant.genes.sf", genes),
            "replicates": ("aux_info/bootstrap/bootstraps.gz", replicates),
            "replicate_names": ("aux_info/bootstrap/names.tsv.gz", replicates),
        }
        return {key: f"results/quant/{{sample}}/{name}" if made else [] for key, (name, made) in files.items()}

    def environment(self, name: str = "cpu", extra: str = "") -> str:
        """`extra` is one of the package's, to add to those that the template names."""
        if not self._conda:
            return str(environment.template(self._root, name))
        return str(environment.write_environment(self._root, name, STATE.resolve(), extra))

    def file(self, path: str | None) -> Any:
        """A user's file as a rule's input, or [] for none. `local` keeps a module's prefix off it."""
        if path is None:
            return []
        if is_remote(path):
            return getattr(self._storage, storage_plugin(path))(path)
        return path if is_simulated(path) else local(plain_path(path))

    def inputs(self, group: type[Options], section: Any) -> dict[str, Any]:
        """The files among a section's options, as a rule's named inputs."""
        declared = (each for each in group.declared() if each.kind is Path)
        return {
            each.name: (self.files if each.several else self.file)(getattr(section, each.name)) for each in declared
        }

    def files(self, paths: Iterable[str]) -> list[Any]:
        return [self.file(path) for path in paths]
