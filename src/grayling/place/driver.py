"""The two passes of the place step, on either device.

The first places the fragments that fit well under the usual rules. The others wait until a probe of the reads has
shown the library's adapters, facing and divergence, and its diverged loci. The second pass places them under the rules
that follow.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from grayling.data.index import SeedTables
from grayling.place.diverged_loci import Witnesses
from grayling.place.placed import WAITING
from grayling.place.probe import Probe
from grayling.place.rules import Rules
from grayling.place.traits import Traits, learn_traits
from grayling.place.unplaced_origins import UnplacedOrigins
from grayling.reads import BatchSource, ReadBatch

# Called from any thread, with the fragments just placed and the share of the input read, where that is known.
Progress = Callable[[int, float | None], None]
# Called from any thread, with a batch and its FRAGMENT array.
Done = Callable[[ReadBatch, NDArray[Any]], None]


def no_progress(fragments: int, share: float | None) -> None:
    pass


class Passes(Protocol):
    """A device's part. It hands its placements to the survey."""

    @property
    def source(self) -> BatchSource: ...

    def first(self, rules: Rules, done: Done) -> None:
        """Place each batch of the source."""

    def keep(self, batch: ReadBatch, rows: NDArray[np.intp]) -> None:
        """For the second pass."""

    def second(self, rules: Rules, done: Done) -> None:
        """Place each batch that was kept."""


def place_twice(tables: SeedTables, rules: Rules, passes: Passes, progress: Progress, threads: int) -> Traits:
    def after_first(batch: ReadBatch, fragments: NDArray[Any]) -> None:
        probe.add(batch, fragments)
        witnesses.add(batch, fragments)
        origins.add(batch, fragments["outcome"])
        passes.keep(batch, np.flatnonzero(fragments["outcome"] == WAITING))
        progress(len(batch), passes.source.progress())

    probe, witnesses = Probe(), Witnesses()
    with UnplacedOrigins() as origins:
        passes.first(rules.for_first_pass(), after_first)
        traits = learn_traits(tables, probe.mates(), witnesses.mates(), rules, threads)
        passes.second(traits.rules, lambda batch, fragments: origins.add(batch, fragments["outcome"]))
        return replace(traits, lost=origins.summary())
