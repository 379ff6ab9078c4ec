"""Why some fragments of a transcript are sequenced more than others: their place, GC and the bases at their ends."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grayling import _align
from grayling._align import (
    BIAS_BINS,
    BIAS_TERMS,
    DECAY_FROM_END,
    DECAY_FROM_START,
    END_CONTEXT,
    GC,
    GC_BINS,
    POSITION,
    POSITION_BINS,
    START_CONTEXT,
)
from grayling.data.arrays import Floats, Indices
from grayling.data.library import Coverage as Kind
from grayling.model.background.patches import patch_targets
from grayling.model.subset import Expectation, Subset
from grayling.model.tables import DECAY_BINS, NAT, Model, fixed
from grayling.model.terms import FEW, SETTLED, Draft, Term, says_of
from grayling.model.terms.coverage_effects import PARTS, context_column, decay_bins, smooth_columns, smooth_logs
from grayling.model.terms.lumpiness import OBSERVED, lumpiness_of, three_prime_share
from grayling.model.terms.regression import Effects, Sums
from grayling.threads import map_threads

_ENOUGH, _MOST_WEIGHT = 120_000, 16  # the fragments that are used, and the most that one weighs
_STEPS = 4  # of Newton's in a turn, at most
_LARGEST_EFFECT = 12  # nats


@dataclass
class Coverage(Term):
    genes: Sequence[str | None]
    patches: NDArray[Any]
    threads: int
    parts: Collection[str] = PARTS

    def __post_init__(self) -> None:
        # Where genes are unknown, runs of neighbors stand in for them, since those are often isoforms.
        numbers: dict[object, int] = {}
        labels = (gene or at // 8 for at, gene in enumerate(self.genes))
        self._groups = np.fromiter((numbers.setdefault(label, len(numbers)) for label in labels), np.int32)
        self._smooth = Effects(range(GC + 1), smooth_columns(self.parts))
        terms = range(START_CONTEXT, BIAS_TERMS) if "context" in self.parts else ()
        self._contexts = [Effects(range(term, term + 1), [context_column()]) for term in terms]
        self.logs, self._observed, self._counts = np.zeros((BIAS_TERMS, BIAS_BINS)), np.zeros(0, OBSERVED), np.ones(1)

    def learn(self, draft: Draft, subset: Subset, expectation: Expectation) -> float:
        counts, model = subset.counts, draft.model
        says = says_of(counts) * (model.targets["unspliced"] == 0)
        says *= _ENOUGH / max(float(np.sum(says * counts)), _ENOUGH / _MOST_WEIGHT)
        pairs = list(zip(subset.slices, expectation.drawn, strict=True))
        sums = Sums(map_threads(lambda pair: _align.Contrasts(model, *pair, says, self._groups), pairs, len(pairs)))
        for term, logs in enumerate(self.logs):
            sums.scale(term, logs)
        moved = 0.0
        for _ in range(_STEPS):
            moved += (step := self._smooth.step(sums))
            for term, logs in enumerate(smooth_logs(self._smooth)):
                self._move(sums, term, logs)
            if step < 5 * SETTLED:
                break
        for effects in self._contexts:
            effects.step(sums)
            self._move(sums, effects.terms[0], np.append(effects.design @ effects.values, 0))
        self._observed = np.concatenate([part.take_observed() for part in sums.parts]).view(OBSERVED)
        self._counts = counts
        return moved

    def tabulate(self, draft: Draft) -> None:
        draft.set(bias_terms=fixed(self.logs), active_bias=active_terms(self.logs))
        count, first = draft.model.transcript_count, draft.model.patches.first_target
        targets = np.concatenate([draft.model.targets[:first], patch_targets(self.patches, draft.model.typical_length)])
        means = mean_bias(self.logs, replace(draft.model, targets=targets), draft.lengths, draft.wanted, self.threads)
        # Only ratios matter. On this scale, the typical fragment's transcript keeps its plain effective length.
        scale = np.average(means[:count], weights=np.broadcast_to(self._counts, means.shape)[:count] + 1e-9)
        draft.effective[:count] *= means[:count] / scale
        draft.logs, draft.patch_logs = draft.logs - np.log(scale), -np.log(means[first:])

    def describe(self, draft: Draft) -> None:
        share, targets = three_prime_share(self._observed)
        lumpiness = lumpiness_of(self._observed)
        draft.learned = replace(
            draft.learned, coverage=self._kind(targets), three_prime_share=share, lumpiness=lumpiness
        )
        curves = {
            "position": self.logs[POSITION, :POSITION_BINS],
            "decay_from_start": self.logs[DECAY_FROM_START, :DECAY_BINS],
            "decay_from_end": self.logs[DECAY_FROM_END, :DECAY_BINS],
            "gc": self.logs[GC, :GC_BINS],
            "start_context": self.logs[START_CONTEXT:END_CONTEXT, :-1],
            "end_context": self.logs[END_CONTEXT:, :-1],
        }
        draft.curves |= {name: np.exp(logs).ravel().round(4).tolist() for name, logs in curves.items() if logs.any()}

    def _move(self, sums: Sums, term: int, logs: Floats) -> None:
        logs = fixed(logs.clip(-_LARGEST_EFFECT, _LARGEST_EFFECT)) / NAT
        sums.scale(term, logs - self.logs[term])
        self.logs[term] = logs

    def _kind(self, targets: int) -> Kind:
        """Only a name, by the shares of a 3 kb transcript's fragments in its first and its last sixth."""
        bins = decay_bins()[:3000]
        starts = np.exp(self.logs[DECAY_FROM_START, bins] + self.logs[DECAY_FROM_END, bins[::-1]])
        first, *_, last = starts.reshape(6, -1).sum(axis=1) / starts.sum()
        if max(first, last) >= 0.8:
            return "3' tags" if last > first else "5' tags"
        if max(first, last) >= 0.25:
            return "3' biased" if last > first else "5' biased"
        return "even" if targets >= FEW else "unknown"


def active_terms(logs: Floats) -> int:
    return sum(1 << term for term in range(BIAS_TERMS) if logs[term].any())


def mean_bias(logs: Floats, model: Model, lengths: Floats, targets: Indices, threads: int) -> Floats:
    """Each target's mean factor over the fragments that it can give; 1 for those not in `targets`."""
    means = np.ones(len(model.targets))
    if logs.any():
        factors, parts = np.exp(logs).astype(np.float32), np.array_split(targets, len(targets) // 500 + 1)
        found = map_threads(lambda part: _align.mean_bias(model, factors, lengths, part), parts, threads)
        means[targets] = np.concatenate(found).view(np.float64)
    return means
