"""Expression profiles. Each has laws of its own, so that the network has to learn a sample's laws from the sample."""

import numpy as np

from grayling.data.arrays import Floats
from grayling.reference.records import Reference

_DENSE_SHARE = 0.06
_HIGHEST = 0.995  # the quantile at which genes' levels are cut, so that a few do not take all the reads


def draw_profile(reference: Reference, random: np.random.Generator) -> Floats:
    """Shares of molecules."""
    genes = np.unique([str(each.gene) for each in reference.transcripts], return_inverse=True)[1]
    lengths = np.array([len(each.sequence) for each in reference.transcripts], np.float64)
    sizes = np.bincount(genes)
    dense = random.random() < _DENSE_SHARE

    # Genes are active, faint or silent. In real annotations, those with many isoforms are more often active.
    crowding = random.uniform(0, 2) * (np.log(sizes) - np.log(sizes).mean())
    active = random.random(len(sizes)) < _chance(random.uniform(-1.2, 2.5) + crowding)
    leaks = random.random(len(sizes)) < _chance(random.uniform(-2.5, 2) + crowding / 2)
    levels = np.where(
        active | dense,
        random.normal(0, random.uniform(1, 2), len(sizes)),
        random.normal(random.uniform(-6, -3), random.uniform(1, 2), len(sizes)),
    )
    levels = np.minimum(levels, np.quantile(levels, _HIGHEST))

    relative = np.log(lengths) - (np.bincount(genes, np.log(lengths)) / sizes)[genes]
    favor = random.uniform(0, 1.4) * relative + random.normal(0, random.uniform(0.6, 2), len(genes))
    favor -= random.uniform(0, 1) * random.exponential(1, len(genes))
    highest = np.full(len(sizes), -np.inf)
    np.maximum.at(highest, genes, favor)
    odds = random.uniform(-1, 3.5) + random.uniform(0, 0.7) * levels[genes] + random.uniform(0, 1.4) * relative
    odds -= random.uniform(0, 0.6) * (np.log(sizes[genes]) - 1.5)
    on = dense | (favor == highest[genes]) | (random.random(len(genes)) < _chance(odds))
    usage = np.exp(favor) * on
    shares = (np.exp(levels) * (active | leaks | dense) / np.bincount(genes, usage))[genes] * usage
    shares *= lengths ** -random.uniform(0, 0.5)

    # Some profiles end sharply at a least level, and others fade out.
    masses = shares * lengths / (shares * lengths).mean()
    if not dense and random.random() < 0.3:
        shares *= masses * np.exp(random.uniform(np.log(30), np.log(3000))) > random.lognormal(0, 0.5, len(genes))
    return np.asarray(shares / shares.sum())


def _chance(log_odds: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(-log_odds)))
