"""The config as command lines. Each function returns words, which the rules quote one by one."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from grayling.options import AlignOptions, Options, ReadOptions, ReferenceOptions
from grayling.study.sample_sheet import Sample
from grayling.workflow.config import Config


def flags(group: type[Options], values: Mapping[str, Any] | Iterable[tuple[str, Any]]) -> list[str]:
    """Only what differs from its default, so that a release with a new option makes no finished job run again."""
    given = dict(values)
    return [
        each.flag if each.kind is bool else f"{each.flag}={given[each.name]}"
        for each in group.declared()
        if each.kind is not Path and given[each.name] != each.default
    ]


def file_flags(files: Any, *without: str) -> list[str]:
    """Flags for a rule's named inputs, apart from these. Each is a file, or a list of them."""
    lists = {name: each if isinstance(each, list) else [each] for name, each in files.items() if name not in without}
    return [f"--{name.replace('_', '-')}={path}" for name, paths in lists.items() for path in paths if path]


def reads(files: Any) -> list[str]:
    flagged = ("-1", files.first), ("-2", files.second), ("--bam", files.alignments)
    return [word for flag, paths in flagged for path in paths for word in (flag, path)]


def align_outputs(config: Config, name: str, output: Any) -> list[str]:
    """Flags for the outputs beside the evidence."""
    files = {"write_bam": output.get("bam")} | {key: output.get(key) for key in ("genome_bam", "junctions", "chimeras")}
    files["write_unassigned"] = output.get("unassigned")
    files["write_sketch"] = output.get("sketch")
    files["coverage"] = str(output.get("forward_coverage") or "").removesuffix(".forward.bw")
    about_bam = [f"--read-group={name}", f"--bam-index={config.align.bam_index}"]
    return file_flags(files) + about_bam * config.align.genome_bam


def guard(sketch: Any) -> list[str]:
    """A command that closes the sketch's folder, which Snakemake has made, to all but its owner."""
    return ["command", "-p", "chmod", "700", "--", str(Path(sketch).parent)] if sketch else ["true"]


def report_labels(config: Config) -> list[str]:
    reference, title = config.reference, config.report.title
    paths = *reference.transcripts, *reference.genome, *reference.gtf, reference.index
    names = ", ".join(Path(path).name for path in paths if path)
    return [f"--reference={names}", *[f"--title={title}"] * bool(title)]


def design(config: Config) -> list[str]:
    return [f"--contrast={each}" for each in config.contrasts] + [f"--block={each}" for each in config.block]


def align_options(config: Config, sample: Sample) -> list[str]:
    values: dict[str, Any] = dict(config.align, strandedness=sample.strandedness)
    values["interleaved"] &= not (sample.second or sample.bam)
    # Where one mate is only a UMI, the other is a single read, and needs these.
    if (sample.second or values["interleaved"]) and not values["umi"]:
        values |= {"fragment_mean": None, "fragment_sd": None}
    return flags(ReadOptions, values) + flags(AlignOptions, values)


def request(config: Config, sample: Sample) -> str:
    """A digest of all that a sample's alignment follows from. Files count by name, so a folder of them may move."""
    sections = config.model_dump(include={"reference", "index"}, exclude_defaults=True)
    # One file counts as it did before these keys took lists, so that the records of archived samples hold.
    for key in ReferenceOptions.declared():
        if len(paths := sections["reference"].get(key.name, ())) == 1:
            sections["reference"][key.name] = paths[0]
    outputs = [key for key in ("write_bam", "write_unassigned") if getattr(config.align, key)] + config.align.on_genome
    parts = [sections, outputs, align_options(config, sample), [Path(path).name for path in sample.files]]
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]
