"""Evidence rearranged for the solvers: independent components, made of chunks, made of tiles."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from grayling import _solve
from grayling.data.evidence import Evidence, Kind, Targets

TILE_WIDTH = _solve.TILE_WIDTH


@dataclass(frozen=True)
class Problem:
    """The targets that have evidence, renumbered by connected component, largest component first.

    A tile holds TILE_WIDTH classes of one component, with a row of weights for each target that any of them has. A
    chunk is a run of tiles, and has a slot for each target in it, where its part of that target's sums goes. Classes
    with one target and no noise need no tile. An array `a_bs` has, for each a, the first of its bs, then their number.
    """

    targets: NDArray[np.int32]  # each one's number in the evidence
    inverse_lengths: NDArray[np.float64]
    component_targets: NDArray[np.int64]
    component_chunks: NDArray[np.int64]
    chunk_tiles: NDArray[np.int64]
    chunk_slots: NDArray[np.int64]
    tile_rows: NDArray[np.int64]
    row_slots: NDArray[np.int32]  # each row's slot, counted from the first of its chunk
    row_weights: NDArray[np.float32]  # TILE_WIDTH for each row
    class_noise: NDArray[np.float32]
    slot_targets: NDArray[np.int32]  # each slot's target
    target_slot_offsets: NDArray[np.int64]  # with `target_slots`, the transpose of `slot_targets`
    target_slots: NDArray[np.int32]
    counts: NDArray[np.float64]  # fragments in each class of a tile, then each target's fragments that are in no tile
    priors: NDArray[np.float64]  # the part of `counts` that is no fragments, but the background's prior
    unaligned: int  # fragments that only noise explains
    transcripts: int  # in the evidence, where they come first
    # Where there is a background: the gene of each of those, and for each gene a number that it shares with like ones.
    genes: NDArray[np.int32]
    gene_kinds: NDArray[np.int64]
    lumpiness: float
    # For every target of the evidence:
    unique_fragments: NDArray[np.int64]
    fingerprints: NDArray[np.uint64]  # a hash of its classes and its weights in them

    @property
    def components(self) -> int:
        return len(self.component_targets) - 1

    @property
    def target_components(self) -> NDArray[np.int64]:
        return np.repeat(np.arange(self.components), np.diff(self.component_targets))

    def component_fragments(self) -> NDArray[np.float64]:
        tiled = len(self.class_noise)
        in_tiles = np.concatenate([[0], np.cumsum(self.counts[:tiled])])[
            self.chunk_tiles[self.component_chunks] * TILE_WIDTH
        ]
        outside = np.concatenate([[0], np.cumsum(self.counts[tiled:])])[self.component_targets]
        return np.asarray(np.diff(in_tiles + outside))

    def even_start(self) -> NDArray[np.float64]:
        """Each component's fragments, split equally among its targets."""
        return (self.component_fragments() / np.diff(self.component_targets))[self.target_components]

    def for_all_targets(self, values: NDArray[np.float64]) -> NDArray[np.float64]:
        """`values`, whose last axis is this problem's targets, in the order of the evidence and with zeros added."""
        spread = np.zeros((*values.shape[:-1], len(self.fingerprints)))
        spread[..., self.targets] = values
        return spread

    @cached_property
    def twins(self) -> NDArray[np.int32]:
        """As `groups`, within this problem's targets."""
        _, first, inverse = np.unique(self.fingerprints[self.targets], return_index=True, return_inverse=True)
        return first[inverse].astype(np.int32)

    def groups(self) -> NDArray[np.int32]:
        """For every target, the first one that each fragment fits exactly as well; itself, if it has no evidence."""
        groups = np.arange(len(self.fingerprints), dtype=np.int32)
        groups[self.targets] = self.targets[self.twins]
        return groups


def arrange(evidence: Evidence, threads: int) -> Problem:
    targets, classes, outcomes = evidence.targets, evidence.classes, evidence.library.outcomes
    arrays = _solve.arrange(
        classes.offsets, classes.targets, classes.weights, classes.counts, classes.noise, len(targets), threads
    )
    priors = np.zeros(len(arrays["counts"]))
    steps = np.rint(targets.all_priors[arrays["targets"]] * _solve.COUNT_STEPS)
    priors[len(priors) - len(steps) :] = steps / _solve.COUNT_STEPS
    arrays["counts"] = arrays["counts"] + priors
    transcripts = int(np.count_nonzero(targets.kinds == Kind.TRANSCRIPT))
    genes = (
        targets.gene_numbers[1][: len(targets) - len(targets.priors)] if len(targets.priors) else np.zeros(0, np.int32)
    )
    return Problem(
        priors=priors,
        transcripts=transcripts,
        genes=genes[:transcripts],
        gene_kinds=_gene_kinds(targets, genes, arrays["unique_fragments"]),
        lumpiness=evidence.library.learned.lumpiness or 0,
        inverse_lengths=1 / targets.effective_lengths[arrays["targets"]],
        unaligned=outcomes.get("no_seed", 0) + outcomes.get("low_score", 0),
        **arrays,
    )


def _gene_kinds(targets: Targets, genes: NDArray[np.int32], unique: NDArray[np.int64]) -> NDArray[np.int64]:
    """By the doublings of the longest isoform, and by whether the introns show that the gene is transcribed."""
    is_transcript, longest = targets.kinds[: len(genes)] == Kind.TRANSCRIPT, np.ones(genes.max(initial=-1) + 1)
    np.maximum.at(longest, genes, targets.lengths[: len(genes)] * is_transcript)
    transcribed = np.bincount(genes, unique[: len(genes)] * ~is_transcript) > 1
    return np.asarray(2 * np.log2(longest).astype(np.int64) + transcribed)
