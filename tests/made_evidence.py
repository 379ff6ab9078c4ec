"""Evidence made without alignment, and plain NumPy estimators to hold the solvers to."""

import numpy as np

from grayling.data.evidence import Classes, Evidence, Targets
from grayling.data.library import Learned, Library


def evidence_from(classes, targets=None, *, lengths=None, genes=None, kinds=None, categories=None, **library):
    """`classes` lists (targets, count) or (targets, count, noise); targets are numbers, or a dict of their weights."""
    classes = [(*one, 0.0)[:3] for one in (classes.items() if isinstance(classes, dict) else classes)]
    members = [sorted((one if isinstance(one, dict) else dict.fromkeys(one, 1.0)).items()) for one, _, _ in classes]
    size = targets or 1 + max(target for one in members for target, _ in one)
    lengths = np.full(size, 1000.0) if lengths is None else np.array(lengths, float)
    counts = np.array([count for _, count, _ in classes], np.int64)
    outcomes = {"assigned": int(counts.sum()), "no_seed": library.pop("unaligned", 0)}
    defaults = dict(level="full", paired=True, strandedness="unstranded", fragment_lengths=[0.0, 0.25, 0.75])
    library["learned"] = Learned(**library.get("learned", {}))
    return Evidence(
        Targets(
            names=[f"t{number}" for number in range(size)],
            kinds=np.array(kinds or [0] * size, np.uint8),
            genes=genes or [None] * size,
            categories=categories or [None] * size,
            lengths=lengths.astype(np.int64) + 100,
            effective_lengths=lengths,
        ),
        Classes(
            offsets=np.cumsum([0, *map(len, members)]),
            targets=np.array([target for one in members for target, _ in one], np.int32),
            weights=np.array([weight for one in members for _, weight in one], np.float32),
            counts=counts,
            noise=np.array([noise for _, _, noise in classes], np.float32),
        ),
        Library(**{**defaults, "outcomes": outcomes, "orientations": {"forward": 3, "reverse": 1}, **library}),
    )


def random_evidence(seed, targets=40, classes=150, family=5, noise=False, **library):
    """Classes within families of `family` targets; with one family, a single component."""
    rng = np.random.default_rng(seed)
    made = []
    for _ in range(classes):
        first = rng.integers(targets // family) * family
        members = first + rng.choice(family, rng.integers(1, min(family, 4) + 1), replace=False)
        weights = rng.choice([1, 1, 0.5, 0.01], len(members))
        weights = dict(zip(members.tolist(), weights / weights.max(), strict=True))
        made.append((weights, int(rng.lognormal(1, 1.5)) + 1, 1e-3 * (noise and rng.random() < 0.2)))
    return evidence_from(made, targets, lengths=rng.uniform(200, 3000, targets), **library)


def dense(evidence):
    """P(class | target) as a matrix, with noise as a last target and the unaligned as a last class; and the counts."""
    classes, size = evidence.classes, len(evidence.targets)
    matrix = np.zeros((len(classes) + 1, size + 1))
    rows = np.repeat(np.arange(len(classes)), np.diff(classes.offsets))
    matrix[rows, classes.targets] = classes.weights / evidence.targets.effective_lengths[classes.targets]
    matrix[:, -1] = np.append(classes.noise, 1)
    return matrix, np.append(classes.counts, evidence.library.outcomes["no_seed"])


def em_step(matrix, counts, abundances):
    return abundances * (counts / (matrix @ abundances + 1e-300) @ matrix)


def plain_em(evidence, passes):
    matrix, counts = dense(evidence)
    abundances = np.ones(matrix.shape[1])
    for _ in range(passes):
        abundances = em_step(matrix, counts, abundances)
    return abundances[:-1]


def log_likelihood(evidence, estimates):
    matrix, counts = dense(evidence)
    abundances = np.append(estimates, max(counts.sum() - estimates.sum(), 0))
    return counts @ np.log(matrix @ abundances + 1e-300)
