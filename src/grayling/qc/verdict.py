"""The study as judged: each sample's findings and status, the worst first."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from grayling.io.cells import as_text
from grayling.qc.donors import Identity, identify
from grayling.qc.expression_checks import copies, strangers
from grayling.qc.failures import failures, not_quantified
from grayling.qc.findings import Finding, own_findings
from grayling.qc.outliers import outliers
from grayling.qc.samples import Summary, listed, usual_reference
from grayling.qc.similarity import Similarity, compare_samples
from grayling.study.sample_sheet import natural

Status = Literal["failed", "check", "fine"]

_MOST_NAMED = 3
_OTHER_REFERENCE = Finding(
    "check",
    "another reference",
    "It was quantified against another reference than most samples.",
    "Its counts do not compare with theirs.",
    "Quantify all with one index.",
)


@dataclass(frozen=True)
class Verdict:
    sample: Summary
    findings: list[Finding]  # that decide its status
    notes: list[Finding]

    @property
    def status(self) -> Status:
        return "fine" if not self.findings else "failed" if self.findings[0].kind == "failed" else "check"

    @property
    def topics(self) -> list[str]:
        return list(dict.fromkeys(finding.topic for finding in self.findings))


@dataclass(frozen=True)
class Study:
    verdicts: list[Verdict]  # in the natural order of names
    usable: list[Summary]  # not failed, and on the usual reference
    alike: Similarity | None
    identity: Identity

    @property
    def quantified(self) -> list[Summary]:
        return [verdict.sample for verdict in self.verdicts if not verdict.sample.error]

    @cached_property
    def worst_first(self) -> list[Verdict]:
        return sorted(self.verdicts, key=lambda verdict: (verdict.status != "failed", -len(verdict.topics)))

    def named(self, status: Status) -> list[str]:
        return [verdict.sample.name for verdict in self.worst_first if verdict.status == status]

    @property
    def headline(self) -> str:
        failed, doubtful, count = self.named("failed"), self.named("check"), len(self.verdicts)
        parts = [f"{listed(failed, _MOST_NAMED)} failed"] * bool(failed)
        parts += [f"{listed(doubtful, _MOST_NAMED)} {'needs' if len(doubtful) == 1 else 'need'} a check"] * bool(
            doubtful
        )
        return "; ".join(parts) or (f"All {count:,} samples look fine" if count > 1 else "The sample looks fine")

    @property
    def notes(self) -> list[tuple[Finding, list[str]]]:
        """Each topic once: as the first sample has it, and with the names of all that do."""
        topics: dict[str, tuple[Finding, list[str]]] = {}
        for verdict in self.verdicts:
            for note in {note.topic: note for note in verdict.notes}.values():
                topics.setdefault(note.topic, (note, []))[1].append(verdict.sample.name)
        return list(topics.values())

    def table(self) -> str:
        """As TSV, in the order of names."""
        rows = [["sample", "status", "findings", "notes", "donor"]]
        for verdict in self.verdicts:
            said = (" | ".join(f"{each.topic}: {each}" for each in some) for some in (verdict.findings, verdict.notes))
            cells = [verdict.status, *said, str(self.identity.donors.get(verdict.sample.name, ""))]
            rows.append([verdict.sample.name, *(" ".join(cell.split()) for cell in cells)])
        return "".join("\t".join(map(as_text, row)) + "\n" for row in rows)


def judge(given: Sequence[Summary]) -> Study:
    samples = sorted(given, key=lambda sample: natural(sample.name))
    judged = zip(samples, failures([sample.library for sample in samples]), strict=True)
    failed = {sample.name: finding for sample, finding in judged if finding}
    failed |= {sample.name: not_quantified(sample.error) for sample in samples if sample.error}
    working = [sample for sample in samples if sample.name not in failed]
    reference = usual_reference(working or [sample for sample in samples if not sample.error])
    usable = [sample for sample in working if sample.reference == reference and sample.counts.any()]
    alike, identity = compare_samples(usable), identify(usable)

    found = [*identity.findings, *(copies(alike) if alike else ())]
    found += [(sample, finding) for sample in working for finding in own_findings(sample)]
    found += [(sample, _OTHER_REFERENCE) for sample in working if sample.reference != reference]
    found += [*(outliers(usable) if usable else ()), *(strangers(alike) if alike else ())]
    verdicts = {
        sample.name: Verdict(sample, [failed[sample.name]] if sample.name in failed else [], []) for sample in samples
    }
    for sample, finding in found:
        (verdicts[sample.name].notes if finding.kind == "note" else verdicts[sample.name].findings).append(finding)
    return Study(list(verdicts.values()), usable, alike, identity)
