"""The config as command lines. Each function returns words, which the rules quote one by one."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from grayling.options import AlignOptions, Options, ReadOptions
from grayling.workflow.study import Study


def flags(group: type[Options], values: Mapping[str, Any] | Iterable[tuple[str, Any]]) -> list[str]:
    """Only what differs from its default, so that a release with a new option makes no finished job run again."""
    given = dict(values)
    return [
        each.flag if each.kind is bool else f"{each.flag}={given[each.name]}"
        for each in group.declared()
        if each.kind is not Path and given[each.name] != each.default
    ]


def file_flags(files: Any, *without: str) -> list[str]:
    """Flags for a rule's named inputs, apart from these. A rule gives an absent file as []."""
    return [f"--{name.replace('_', '-')}={path}" for name, path in files.items() if path and name not in without]


def lanes(first: Iterable[str], second: Iterable[str]) -> list[str]:
    return [word for flag, paths in (("-1", first), ("-2", second)) for path in paths for word in (flag, path)]


def align_outputs(study: Study, name: str, output: Any) -> list[str]:
    """Flags for the outputs beside the evidence."""
    files = {"write_bam": output.get("bam"), **{key: output.get(key) for key in ("genome_bam", "junctions")}}
    files["write_unassigned"] = output.get("unassigned")
    files["coverage"] = str(output.get("forward_coverage") or "").removesuffix(".forward.bw")
    about_bam = [f"--read-group={name}", f"--bam-index={study.config.align.bam_index}"]
    return file_flags(files) + about_bam * study.config.align.genome_bam


def report_labels(study: Study) -> list[str]:
    reference, title = study.config.reference, study.config.report.title
    names = ", ".join(Path(path).name for path in (*reference.transcripts, reference.genome, reference.gtf) if path)
    return [f"--reference={names}", *[f"--title={title}"] * bool(title)]


def align_options(study: Study, name: str) -> list[str]:
    sample = study.samples[name]
    values: dict[str, Any] = dict(study.config.align, strandedness=sample.strandedness)
    values["interleaved"] &= not sample.second
    # Where one mate is only a UMI, the other is a single read, and needs these.
    if (sample.second or values["interleaved"]) and not values["umi"]:
        values |= {"fragment_mean": None, "fragment_sd": None}
    return flags(ReadOptions, values) + flags(AlignOptions, values)
