"""Samples for the report, made without reads."""

import numpy as np

from grayling.data.abundance import Fit
from grayling.data.evidence import BIN, SITE, Sketch
from grayling.data.library import Learned, Library
from grayling.qc.samples import Summary

_LEVELS = np.random.default_rng(0).lognormal(4, 1.5, (2, 300))
_FREQUENCIES = np.random.default_rng(1).random(1500) ** 2


def genotype(donor, inbred=False):
    random = np.random.default_rng([7, donor])
    return random.binomial(1, _FREQUENCIES) if inbred else random.binomial(2, _FREQUENCIES) / 2


def made_sketch(fractions, seed=0, depth=30):
    """One site in each of as many transcripts of 640 bases."""
    random = np.random.default_rng([8, seed])
    depths = random.poisson(depth * np.random.default_rng(2).lognormal(0, 0.8, len(fractions)))
    reads = random.binomial(depths, np.clip(fractions, 0.001, 0.997))
    covered = np.flatnonzero(depths >= 6)
    sites = [(at, 401, reads[at], depths[at]) for at in covered if reads[at] >= max(2, 0.02 * depths[at])]
    bins = np.zeros(20 * len(covered), BIN)
    bins["transcript"], bins["number"], bins["depth"] = (
        covered.repeat(20),
        np.resize(range(20), len(bins)),
        depths[covered].repeat(20),
    )
    return Sketch(np.array(sites, SITE), bins)


def made_sample(name, seed=None, group=0, columns=None, shares=None, sketch=None, **changes):
    """A sound sample, but for `changes` to its library. The two groups differ in a third of their genes."""
    random = np.random.default_rng(list(name.encode()) if seed is None else seed)
    lengths = np.exp(-(((np.arange(600) - random.normal(220, 15)) / 70) ** 2))
    library = {
        "level": "full",
        "paired": True,
        "strandedness": "reverse",
        "outcomes": {"assigned": 90_000, "no_seed": int(random.lognormal(9, 0.5)), "low_score": 2000},
        "orientations": {"forward": int(random.lognormal(7, 0.5)), "reverse": 80_000},
        "fragment_lengths": (lengths / lengths.sum()).tolist(),
        "model": {
            "position": np.exp(np.linspace(-1, 1, 20) * random.normal(0.3, 0.1)).tolist(),
            "gc": np.exp(-(np.linspace(-1, 1.2, 25) ** 2) * random.lognormal(0, 0.3)).tolist(),
            "error_rate": [0, 0, *(10 ** (-np.arange(2, 42) / 10) + random.lognormal(-7, 0.3))],
        },
        "learned": {
            "three_prime_share": random.normal(0.55, 0.01),
            "dna": 0.01,
            "duplication": random.normal(0.2, 0.02),
        },
        "reference": {"sequence_hash": "abc"},
    }
    fit = Fit("vb", {"estimator": "vb"}, "cpu", 10, 5, 0, 20, 0.1, 0.0)
    usual = {"unspliced": random.beta(10, 90), "rRNA": random.beta(2, 90), "mitochondrial": random.beta(4, 90)}
    counts = random.poisson(np.where(np.arange(300) < 100, _LEVELS[group], _LEVELS[0]) * random.lognormal(0, 0.2, 300))
    library |= changes
    library = Library(**library | {"learned": Learned(**library["learned"])})
    counts = counts.astype(np.float32) * bool(library.assigned)
    return Summary(name, columns or {}, library, fit, usual | (shares or {}), "gene", counts, sketch)


def made_study(count):
    """Two conditions from each donor, with every 97th sample poor and the last one empty."""
    samples = []
    for number in range(count - 1):
        columns = {
            "condition": ["control", "treated"][number % 2],
            "age": str(20 + number % 50),
            "site": f"s{number % 11}",
        }
        poor = (
            {"outcomes": {"assigned": 30_000, "no_seed": 70_000}, "shares": {"rRNA": 0.45}} if number % 97 == 96 else {}
        )
        sketch = made_sketch(genotype(number // 2), number)
        samples.append(made_sample(f"patient_{number + 1}", number, number % 2, columns, sketch=sketch, **poor))
    return [*samples, made_sample("empty", outcomes={"assigned": 0}, orientations={}, model={})]
