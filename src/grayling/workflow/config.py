"""The config file. Its reference, its JSON schema and the file that `grayling init` writes all come from here."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ModelWrapValidatorHandler,
    ValidationError,
    ValidationInfo,
    create_model,
    field_validator,
    model_validator,
)

from grayling import __version__
from grayling.options import (
    ON_GENOME,
    AlignOptions,
    EstimateOptions,
    IndexOptions,
    Options,
    ReadOptions,
    ReferenceOptions,
    TrainOptions,
    conflicts,
    unmet_by_umi,
)
from grayling.store.index_header import FILE_NAME
from grayling.study.sample_sheet import typed_path
from grayling.workflow.paths import file_problem


def _usable_file(path: str, info: ValidationInfo) -> str:
    path = typed_path(path)
    if problem := file_problem(path, must_exist=bool(info.context and info.context["files_must_exist"])):
        raise ValueError(problem)
    return path


def _usable_index(path: str, info: ValidationInfo) -> str:
    folder = typed_path(path).removesuffix(f"/{FILE_NAME}").rstrip("/")
    _usable_file(f"{folder}/{FILE_NAME}", info)
    return folder


def _usable_folder(path: str, info: ValidationInfo) -> str:
    if info.context and info.context["files_must_exist"] and not Path(typed_path(path)).is_dir():
        raise ValueError(f"{path} is not a folder")
    return typed_path(path)


def _not_a_switch(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("should be a number")
    return value


File = Annotated[str, Field(min_length=1), AfterValidator(_usable_file)]
Folder = Annotated[str, Field(min_length=1), AfterValidator(_usable_folder)]
OneOrMore = BeforeValidator(
    lambda value: value if isinstance(value, list) else [value], json_schema_input_type=str | list[str]
)
Files = Annotated[list[File], OneOrMore]
Texts = Annotated[list[str], OneOrMore, Field(json_schema_extra={"format": "text, or a list"})]
Number = BeforeValidator(_not_a_switch)
AnyCase = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _drop_blanks(cls, given: Any) -> Any:
        """A key with nothing after it, such as a section whose lines are all commented out, means the default."""
        if not isinstance(given, dict):
            return given
        return {key: value for key, value in given.items() if value not in (None, "") or key not in cls.model_fields}


class Declared(Section):
    """A section that has the keys of groups of options too."""

    @model_validator(mode="wrap")
    @classmethod
    def _without_conflicts(cls, given: Any, validate: ModelWrapValidatorHandler[Self]) -> Self:
        """These mistakes are reported along with those in the values, and are then judged on the keys as given."""
        try:
            section, errors = validate(given), list[Any]()
        except ValidationError as error:
            errors = error.errors()
        values = (given if isinstance(given, dict) else {}) if errors else dict(section)
        for key, problem in cls._conflicts(values).items() if values else ():
            errors.append({"type": "value_error", "loc": (key,), "input": given, "ctx": {"error": ValueError(problem)}})
        if errors:
            raise ValidationError.from_exception_data(cls.__name__, errors)
        return section

    @classmethod
    def _conflicts(cls, given: dict[str, Any]) -> dict[str, str]:
        """The weights serve the comparison too, whichever the estimator."""
        return dict(conflicts(given | {"weights": None}, "`{}`".format))

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...


Extended = TypeVar("Extended", bound=Declared)


def _with_keys(*groups: type[Options], without: str = "") -> Callable[[type[Extended]], type[Extended]]:
    keys: dict[str, Any] = {}
    for each in (each for group in groups for each in group.declared() if each.name != without):
        if each.several:
            keys[each.name] = Files, Field([], description=each.help)
            continue
        kind: Any = File if each.kind is Path else each.kind
        if each.choices:
            kind = Annotated[Literal[each.choices], AnyCase]
        elif each.kind in (int, float):
            limits: dict[str, Any] = each.limits
            kind = Annotated[kind, Field(**limits), Number]
        elif each.kind is str:
            kind = Annotated[str, Field(json_schema_extra={"format": "text"})]
        keys[each.name] = kind | None if each.default is None else kind, Field(each.default, description=each.help)
    return lambda section: create_model(section.__name__, __base__=section, **keys)


@_with_keys(ReferenceOptions)
class ReferenceFiles(Declared):
    transcripts: Files = []
    """Transcript FASTA, plain or compressed: one file or a list. Not needed with both genome and gtf."""

    @property
    def files(self) -> list[str]:
        """In the order in which `grayling index` records them."""
        return [*self.transcripts, *(path for key in ReferenceOptions.declared() for path in getattr(self, key.name))]

    @classmethod
    def _conflicts(cls, given: dict[str, Any]) -> dict[str, str]:
        return super()._conflicts({"transcripts": None} | given)


class StudyReference(ReferenceFiles):
    index: Annotated[str, Field(min_length=1), AfterValidator(_usable_index)] | None = None
    """A folder from `grayling index`, in place of all the files above. It is only read, so projects can share it."""

    @classmethod
    def _conflicts(cls, given: dict[str, Any]) -> dict[str, str]:
        if not given.get("index"):
            return super()._conflicts(given)
        others = [key for key in ReferenceFiles.model_fields if given.get(key)]
        return dict.fromkeys(others, "would not be used, since reference.index is given; remove one of them")


@_with_keys(IndexOptions)
class Index(Declared):
    pass


@_with_keys(ReadOptions, AlignOptions, without="strandedness")  # which the sheet has for each sample
class Align(Declared):
    write_bam: bool = False
    """Also write results/align/SAMPLE/alignments.bam."""
    write_unassigned: bool = False
    """Also write results/align/SAMPLE/unassigned.fq.gz."""
    genome_bam: bool = False
    """Also write results/align/SAMPLE/genome.bam, sorted and indexed. This and the next three need reference.genome."""
    junctions: bool = False
    """Also write results/align/SAMPLE/SJ.out.tab."""
    chimeras: bool = False
    """Also write results/align/SAMPLE/Chimeric.out.junction, and put fragments across fusions in genome.bam."""
    coverage: bool = False
    """Also write results/align/SAMPLE/coverage.forward.bw, coverage.reverse.bw and coverage.both.bw."""
    bam_index: Annotated[Literal["bai", "csi"], AnyCase] = "bai"
    """The kind of genome.bam's index. A chromosome of over 536 Mb needs csi."""

    @property
    def on_genome(self) -> list[str]:
        return [key for key in ON_GENOME if getattr(self, key)]

    @field_validator("umi", check_fields=False)
    @classmethod
    def _a_pattern(cls, umi: str) -> str:
        if need := unmet_by_umi(umi):
            raise ValueError(f"must be {need}")
        return umi


@_with_keys(EstimateOptions)
class Estimate(Declared):
    pass


@_with_keys(TrainOptions)
class Train(Declared):
    pass


class Report(Section):
    title: Annotated[str, Field(json_schema_extra={"format": "text"})] | None = None
    """The title of results/report.html."""


class Compare(Section):
    samples: Annotated[int, Field(ge=0), Number] = 2
    """How many samples, from the top of the sheet, the estimators are compared on. 0 turns the comparison off."""
    truth: dict[str, File] = {}
    """For each sample whose true counts are known, a table of transcript and count. These samples are compared too."""


Peer = Literal["kallisto", "salmon", "rsem", "salmon2", "salmon2-sketch", "star"]
Peers = list[Annotated[Peer, AnyCase]]


class Replicate(Section):
    fastq_1: File
    """Single reads or first mates."""
    fastq_2: File | None = None
    """Second mates."""
    truth: File | None = None
    """A table of transcript and count."""
    profile: File | None = None
    """A table of transcript and tpm, from which the reads were simulated. Intervals are judged by it."""
    concentrations: File | None = None
    """A table of transcript and concentration, for spike-ins."""
    qpcr: File | None = None
    """A table of gene and expression, on a linear scale."""
    alignments: File | None = None
    """A Parquet table of each read's true chrom, start and cigar."""
    mix: Annotated[float, Field(ge=0, le=1), Number] | None = None
    """For a blend of two RNAs, the share of the first."""
    peers: Peers | None = None
    """In place of the dataset's peers."""


class Dataset(Section):
    reference: ReferenceFiles
    """What every replicate is aligned to."""
    replicates: Annotated[list[Replicate], Field(min_length=1)]
    """Libraries, such as the seeds of one simulation."""
    peers: Peers | None = None
    """In place of paper.peers."""

    @model_validator(mode="after")
    def _can_be_scored(self) -> Self:
        mixes = {each.mix for each in self.replicates if each.mix is not None}
        if mixes and not mixes > {0, 1}:
            raise ValueError("needs replicates with a `mix` of 0, of 1, and of something between, or none with a mix")
        if any(each.alignments and not (each.fastq_2 and self.reference.genome) for each in self.replicates):
            raise ValueError("needs paired reads and a genome for `alignments`")
        return self


class Paper(Section):
    seeds: Annotated[int, Field(ge=1, le=100), Number] = 3
    """How many libraries are simulated, if no dataset is named."""
    fragments: Annotated[int, Field(ge=10_000, le=20_000_000), Number] = 500_000
    """The pairs in each of those. The reference and the other simulations grow with it."""
    peers: Peers = ["kallisto", "salmon", "rsem", "salmon2", "salmon2-sketch", "star"]
    """The other tools to run. The figures name those that are not installed."""
    datasets: dict[Annotated[str, Field(pattern=r"^\w[\w.-]*$", max_length=100)], Dataset] = {}
    """References, reads and truth tables to use in place of the simulation: see docs/how-it-works/paper.md."""
    spike_ins: bool | Folder | None = None
    """Whether to fetch and score real spike-ins (50 MB), or their folder. By default, if no dataset is named."""
    study: bool | Folder | None = None
    """Whether to simulate and test a study with known differences, or the folder of one. The default is the same."""


class Config(Section):
    """The config of the Grayling workflow. Relative paths start from the working directory."""

    samples: File
    """The sample sheet: sample, fastq_1, fastq_2, strandedness, and any further columns."""
    reference: StudyReference
    """What the reads are aligned to."""
    contrasts: Texts = []
    """The groups to compare, each as COLUMN:LEVEL:REFERENCE of the sheet, such as group:treated:control."""
    block: Texts = []
    """Columns of the sheet that the contrasts allow for, such as donor or batch."""
    device: Annotated[Literal["cpu", "gpu"], AnyCase] = "cpu"
    """With gpu, the align and estimate rules request a GPU and use the GPU environment."""
    gpu_partition: Annotated[str, Field(json_schema_extra={"format": "text"})] | None = None
    """The Slurm partition of the jobs that request a GPU. Under the profile `gpu`, it is `gpu` unless given."""
    container: Annotated[str, Field(json_schema_extra={"format": "text"})] = f"grayling-{__version__}.sif"
    """The image in which jobs run under --use-apptainer: a file, or an address such as docker://HOST/IMAGE."""
    index: Index = Index()
    """Options of `grayling index`."""
    align: Align = Align()
    """Options of `grayling align`."""
    estimate: Estimate = Estimate()
    """Options of `grayling estimate`."""
    compare: Compare = Compare()
    """The comparison of EM with the network."""
    report: Report = Report()
    """The page that judges the samples."""
    train: Train = Train()
    """The target `train`, which runs only on request."""
    paper: Paper = Paper()
    """The study that the rule `paper` runs."""

    @field_validator("index", mode="before")
    @classmethod
    def _not_a_folder(cls, given: Any) -> Any:
        if isinstance(given, str):
            raise ValueError("holds the options of indexing; a ready index goes under `reference:`, as `index:`")
        return given

    @field_validator("align")
    @classmethod
    def _with_a_genome(cls, align: Align, info: ValidationInfo) -> Align:
        reference = info.data.get("reference")
        if align.on_genome and reference and not (reference.genome or reference.index):
            raise ValueError(f"`{align.on_genome[0]}` needs reference.genome")
        return align

    @property
    def align_device(self) -> str:
        """Alignments are written on the CPU alone."""
        return "cpu" if self.align.write_bam or self.align.write_unassigned or self.align.on_genome else self.device
