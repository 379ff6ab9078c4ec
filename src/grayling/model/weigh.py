"""The weigh step: every spooled fragment under the fitted model, merged into classes."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from grayling import _align
from grayling.clock import Clock
from grayling.data.evidence import Classes, Kind, Targets
from grayling.data.index import Index
from grayling.io.spool import Spool
from grayling.model.classes import add_strays, take_classes
from grayling.model.fit import Fitted
from grayling.model.tables import Model
from grayling.place.placed import OUTCOMES
from grayling.place.survey import Survey


@dataclass(frozen=True)
class Tally:
    wrong_strand: int  # fragments that lost all their placements to the library's strandedness
    lone: int  # assigned fragments that rest on one read


@dataclass(frozen=True)
class Weighed:
    targets: Targets
    classes: Classes
    outcomes: dict[str, int]
    lone_mates: int


def weigh(
    index: Index,
    survey: Survey,
    fitted: Fitted,
    on_device: Callable[[Model, Spool, _align.ClassTable], Tally],
    threads: int,
    clock: Clock,
) -> Weighed:
    table, background = _align.ClassTable(len(fitted.model.targets)), fitted.background
    with clock.phase("weigh"):
        tally = on_device(fitted.model, survey.spool, table)
    add_strays(table, background, fitted.effective_lengths)
    with clock.phase("sort classes"):
        classes = take_classes(table, threads)

    outcomes = dict(zip(OUTCOMES, survey.outcomes.tolist(), strict=True))
    from_genome = int(background.unspliced.sum() + background.continuing.sum()) - background.refused
    lone = tally.lone + round(survey.lone_on_genome * from_genome / max(outcomes["genome"], 1))
    wrong_strand = tally.wrong_strand - background.refused
    outcomes["genome"] -= from_genome
    outcomes["assigned"] += from_genome - wrong_strand
    outcomes["wrong_strand"] += wrong_strand
    return Weighed(_targets(index, fitted), classes, outcomes, lone if survey.paired else 0)


def _targets(index: Index, fitted: Fitted) -> Targets:
    patches, table = fitted.background.patches, fitted.model.targets
    named, unnamed = len(table) - len(patches), [None] * len(patches)
    return Targets(
        names=index.names[:named] + ["background"] * len(patches),
        kinds=np.r_[table["unspliced"][:named], np.full(len(patches), Kind.BACKGROUND, np.uint8)],
        genes=[*index.genes[:named], *unnamed],
        categories=[*index.categories[:named], *unnamed],
        lengths=np.r_[table["length"][:named], patches["length"]],
        effective_lengths=fitted.effective_lengths,
        priors=patches["shape"].copy(),
        owners=np.where(patches["span"] < 0, 0, index.tables.transcript_count + patches["span"]),
        owned=patches["unspliced"].copy(),
        strands=patches["strand"].copy(),
        witnesses=fitted.background.witnesses,
        references=[*index.references[:named], *unnamed] if index.references else [],
    )
