"""A checked config and its samples. Every mistake in either is reported at once, before any job starts."""

import difflib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from grayling.errors import GraylingError
from grayling.options import NEED_READS
from grayling.study.design import read_designs
from grayling.study.sample_sheet import Sample, is_remote, read_sample_sheet, typed_path
from grayling.workflow.archived import is_aligned, is_outdated, missing_reads
from grayling.workflow.arguments import request
from grayling.workflow.config import Config, Estimate, Index
from grayling.workflow.paths import file_problem
from grayling.workflow.reference import Contents, contents_of


@dataclass(frozen=True)
class Study:
    config: Config
    samples: dict[str, Sample]
    contents: Contents
    archived: list[str] = field(default_factory=list)  # the samples that are aligned, and whose reads are gone

    @property
    def compared(self) -> list[str]:
        compare = self.config.compare
        if not compare.samples:
            return []
        return [name for row, name in enumerate(self.samples) if row < compare.samples or name in compare.truth]

    @property
    def estimation(self) -> Estimate:
        """Unless the network is the estimator, its weights serve the comparison alone."""
        section = self.config.estimate
        return section if section.estimator == "neural" else section.model_copy(update={"weights": None})


def load_study(given: Mapping[str, Any], config_files: Iterable[Path] = (), files_must_exist: bool = True) -> Study:
    """`given` is the merged config. The files that it came from are searched for keys that hide one another."""
    problems = [problem for path in config_files for problem in repeated_keys(Path(path))]
    config = None
    try:
        config = Config.model_validate(dict(given), context={"files_must_exist": files_must_exist})
    except ValidationError as error:
        problems += [_describe(mistake) for mistake in error.errors()]

    samples: dict[str, Sample] = {}
    if not any(problem.startswith("samples:") for problem in problems):
        sheet = typed_path(given["samples"])
        try:
            if is_remote(sheet):
                raise GraylingError("the sheet must be a local file")
            if problem := file_problem(sheet, must_exist=True):
                raise GraylingError(problem)
            samples = read_sample_sheet(
                Path(sheet), lambda name, path: file_problem(path, files_must_exist and not is_aligned(name))
            )
        except GraylingError as error:
            problems += [f"samples: {line}" for line in str(error).splitlines()]

    study = None
    if config:
        try:
            archived = [name for name, sample in samples.items() if files_must_exist and any(missing_reads(sample))]
            study = Study(config, samples, contents_of(config.reference), archived)
            problems += _disagreements(study) if samples else ()
        except GraylingError as error:
            problems.append(str(error))
    if problems or not study:
        raise GraylingError("\n  ".join(["Mend the config, then run again:", *problems]))
    return study


def _disagreements(study: Study) -> Iterator[str]:
    """Between the config, the sheet, the index and what is aligned."""
    config, align = study.config, study.config.align
    for name in config.compare.truth.keys() - study.samples.keys():
        yield f"compare.truth.{name}: the sheet has no such sample"
    if config.block and not config.contrasts:
        yield "block: would not be used, since there are no `contrasts`"
    for contrast in config.contrasts:
        try:
            read_designs(Path(config.samples), [contrast], config.block)
        except GraylingError as error:
            yield f"contrasts: {error}"
    if config.reference.index and config.index != Index():
        yield "index: these options would not be used, since reference.index is built already"
    if align.on_genome and study.contents.lacks_genome:
        yield f"align: `{align.on_genome[0]}` needs an index that was built with a genome"
    need_reads = [key for key in NEED_READS if getattr(align, key)]
    if need_reads and (bam := next((name for name, sample in study.samples.items() if sample.bam), None)):
        yield f"align: `{need_reads[0]}` needs reads, but {bam} is a BAM file. Give its reads, or turn that off"
    for name in study.archived:
        if is_outdated(name, request(config, study.samples[name])):
            yield (
                f"samples: {name} must be aligned again, since its files, its strandedness, `reference`, `index` or "
                f"`align` changed; but {next(missing_reads(study.samples[name]))}. Restore the "
                "reads, or undo the change"
            )


def repeated_keys(path: Path) -> list[str]:
    """YAML readers keep the last of two equal keys without a word."""
    try:
        text = path.read_text(encoding="utf-8")
        document = yaml.compose(text)
    except UnicodeDecodeError:
        raise GraylingError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except yaml.MarkedYAMLError as error:
        row = error.problem_mark.line if error.problem_mark else 0
        shown = "".join(text.splitlines()[row : row + 1])[:200]
        raise GraylingError(f"{path}, line {row + 1}, is not valid YAML ({error.problem}): {shown!r}") from None
    except yaml.YAMLError as error:
        raise GraylingError(f"{path} is not YAML text: {str(error).splitlines()[0]}. Save it as UTF-8.") from None
    if not isinstance(document, yaml.MappingNode):
        raise GraylingError(f"{path} has no lines of the form `key: value`. `grayling init` writes a config to edit.")
    return [f"{key}: is given a second time on line {line} of {path}" for key, line in _repeats(document, "")]


def _repeats(mapping: yaml.MappingNode, prefix: str) -> Iterator[tuple[str, int]]:
    seen = set()
    for key, value in mapping.value:
        name = f"{prefix}{key.value}"
        if name in seen:
            yield name, key.start_mark.line + 1
        seen.add(name)
        # No section lies deeper, and an alias can lead back to its own parent.
        if isinstance(value, yaml.MappingNode) and name.count(".") < 2:
            yield from _repeats(value, f"{name}.")


def _describe(mistake: ErrorDetails) -> str:
    location, given = mistake["loc"], mistake["input"]
    key = ".".join(str(part) for part in location if part != "[key]").removesuffix(".0")
    match mistake["type"]:
        case "missing":
            problem = "is missing"
        case "extra_forbidden" | "invalid_key":
            problem = _unknown_key(tuple(map(str, location)))
        case "value_error":
            problem = str(mistake["ctx"]["error"])
        case "model_type" | "dict_type":
            problem = f"should have indented `key: value` lines below it, not {given!r}"
        case "string_type" if not isinstance(given, list | dict):
            problem = f"YAML read this as {given!r}; put quotes around it"
        case _:
            problem = f"{mistake['msg'].removeprefix('Input ')}, not {given!r}"
    return f"{key}: {problem}"


def _unknown_key(location: tuple[str, ...]) -> str:
    schema = Config.model_json_schema()

    def resolved(node: dict[str, Any]) -> dict[str, Any]:
        node = node.get("anyOf", [node])[0]
        return dict(schema["$defs"][node["$ref"].rpartition("/")[2]]) if "$ref" in node else node

    node = schema
    for step in location[:-1]:
        node = resolved(node.get("properties", {}).get(step) or node.get("items") or node["additionalProperties"])
    key, known = location[-1], list(node["properties"])
    guesses = difflib.get_close_matches(key.lower(), known, n=1, cutoff=0.7)
    if len(location) == 1:
        sections = schema["properties"].items()
        guesses[:0] = [f"{name}.{key}" for name, field in sections if key in resolved(field).get("properties", ())]
    return f"is not a known key; did you mean {guesses[0]}?" if guesses else f"is not one of {', '.join(known)}"
