"""The config file. Its reference, its JSON schema and the file that `grayling init` writes all come from here."""

from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ModelWrapValidatorHandler,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from grayling.formats.sample_sheet import typed_path
from grayling.workflow.paths import file_problem


def _usable_file(path: str, info: ValidationInfo) -> str:
    path = typed_path(path)
    if problem := file_problem(path, must_exist=bool(info.context and info.context["files_must_exist"])):
        raise ValueError(problem)
    return path


def _not_a_switch(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("should be a number")
    return value


File = Annotated[str, Field(min_length=1), AfterValidator(_usable_file)]
Files = Annotated[
    list[File],
    BeforeValidator(
        lambda value: value if isinstance(value, list) else [value], json_schema_input_type=str | list[str]
    ),
]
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


class Reference(Section):
    transcripts: Files = []
    """Transcript FASTA, plain or compressed: one file or a list. Not needed with both genome and gtf."""
    genome: File | None = None
    """Genome FASTA. Reads that fit it better are set aside; with gtf, unspliced RNA competes for reads too."""
    gtf: File | None = None
    """Annotation as GTF or GFF3, for gene totals."""
    tx2gene: File | None = None
    """A table of transcript and gene, in place of gtf."""
    spike_ins: File | None = None
    """FASTA of spike-in sequences to add to the transcripts."""

    @model_validator(mode="wrap")
    @classmethod
    def _enough_and_no_more(cls, given: Any, validate: ModelWrapValidatorHandler[Self]) -> Self:
        """Judge the keys as given, so that these mistakes are reported along with those in the values."""
        conflicts = {}
        if isinstance(given, dict):
            if not given.get("transcripts") and not (given.get("genome") and given.get("gtf")):
                conflicts["transcripts"] = "is missing; give it, or both genome and gtf"
            if given.get("gtf") and given.get("tx2gene"):
                conflicts["tx2gene"] = "give gtf or tx2gene, not both"
        errors: list[Any] = [
            {"type": "value_error", "loc": (key,), "input": given, "ctx": {"error": ValueError(problem)}}
            for key, problem in conflicts.items()
        ]
        try:
            reference = validate(given)
        except ValidationError as error:
            errors += error.errors()
        if errors:
            raise ValidationError.from_exception_data(cls.__name__, errors)
        return reference


class Index(Section):
    k: Annotated[int, Field(ge=18, le=32), Number] | None = None
    """Seed length. Lower it for very short reads. Empty means the default of `grayling index`."""


class Align(Section):
    evidence: Annotated[Literal["pseudo", "rsem", "full"], AnyCase] = "full"
    """The terms of the likelihood: kallisto's, RSEM's, or all of Grayling's."""
    fragment_mean: Annotated[float, Field(gt=0, le=1000), Number] | None = None
    """Mean fragment length, for the single-end samples."""
    fragment_sd: Annotated[float, Field(gt=0, le=1000), Number] | None = None
    """Standard deviation of the fragment length, for the single-end samples."""
    interleaved: bool = False
    """Whether a fastq_1 without a fastq_2 holds both mates in turn."""
    length_correction: bool = True
    """Set it to false for 3' tag libraries."""
    write_bam: bool = False
    """Also write results/align/SAMPLE/alignments.bam."""


class Estimate(Section):
    estimator: Annotated[Literal["em", "vb", "neural"], AnyCase] | None = None
    """Maximum likelihood, variational Bayes, or the network. Empty means the default of `grayling estimate`."""
    polish: bool = False
    """With the network, let EM finish the components that miss the tolerance."""
    bootstraps: Annotated[int, Field(ge=0, le=10_000), Number] = 0
    """The number of bootstrap replicates."""
    seed: Annotated[int, Field(ge=0), Number] = 0
    """The seed of the replicates."""
    weights: File | None = None
    """Weights from `grayling train`, for the network here and in the comparison, in place of the shipped ones."""

    @field_validator("polish")
    @classmethod
    def _only_the_network(cls, polish: bool, info: ValidationInfo) -> bool:
        if polish and info.data.get("estimator", "neural") != "neural":
            raise ValueError("continues from the network's answer, so it needs `estimator: neural`")
        return polish


class Train(Section):
    seed: Annotated[int, Field(ge=0), Number] = 0
    """The seed of the simulation and the training."""
    steps: Annotated[int, Field(ge=1), Number] | None = None
    """Steps of the optimizer. Empty means as many as made the shipped weights."""


class Compare(Section):
    samples: Annotated[int, Field(ge=0), Number] = 2
    """How many samples, from the top of the sheet, the estimators are compared on. 0 turns the comparison off."""
    truth: dict[str, File] = {}
    """For each sample whose true counts are known, a table of transcript and count. These samples are compared too."""


Peer = Literal["kallisto", "salmon", "rsem"]
Peers = list[Annotated[Peer, AnyCase]]


class Replicate(Section):
    fastq_1: File
    """Single reads or first mates."""
    fastq_2: File | None = None
    """Second mates."""
    truth: File | None = None
    """A table of transcript and count."""
    concentrations: File | None = None
    """A table of transcript and concentration, for spike-ins."""
    qpcr: File | None = None
    """A table of gene and expression, on a linear scale."""
    peers: Peers | None = None
    """In place of the dataset's peers."""


class Dataset(Section):
    reference: Reference
    """What every replicate is aligned to."""
    replicates: Annotated[list[Replicate], Field(min_length=1)]
    """Libraries, such as the seeds of one simulation."""
    peers: Peers | None = None
    """In place of paper.peers."""


class Paper(Section):
    seeds: Annotated[int, Field(ge=1, le=100), Number] = 3
    """How many libraries are simulated, if no dataset is named."""
    peers: Peers = ["kallisto", "salmon", "rsem"]
    """The other tools to run, where they are installed."""
    datasets: dict[Annotated[str, Field(pattern=r"^\w[\w.-]*$", max_length=100)], Dataset] = {}
    """References, reads and truth tables to use in place of the simulation: see docs/paper.md."""


class Config(Section):
    """The config of the Grayling workflow. Relative paths start from the working directory."""

    samples: File
    """The sample sheet: sample, fastq_1, fastq_2, strandedness, and any further columns."""
    reference: Reference
    """What the reads are aligned to."""
    device: Annotated[Literal["cpu", "gpu"], AnyCase] = "cpu"
    """With gpu, the align and estimate rules request a GPU and use the GPU environment."""
    index: Index = Index()
    """Options of `grayling index`."""
    align: Align = Align()
    """Options of `grayling align`."""
    estimate: Estimate = Estimate()
    """Options of `grayling estimate`."""
    compare: Compare = Compare()
    """The comparison of EM with the network."""
    train: Train = Train()
    """The target `train`, which runs only on request."""
    paper: Paper = Paper()
    """The study that the rule `paper` runs."""
