"""Studies of evidence without reads, whose true counts are known."""

from dataclasses import replace

import numpy as np
from made_evidence import evidence_from

from grayling.data.evidence import Annotation
from grayling.store.evidence import write_evidence

GENES = 240
OWN = 0.08  # of an isoform's fragments, which fit it alone; all others fit the three of its gene


def usual_levels(seed=0):
    """A row for each gene."""
    random = np.random.default_rng(seed)
    return random.lognormal(5.3, 0.7, (GENES, 1)) * random.dirichlet([2, 2, 2], GENES)


def varied(levels, seed, isoforms=0.1):
    random = np.random.default_rng([1, seed])
    return levels * random.lognormal(0, 0.15, (len(levels), 1)) * random.lognormal(0, isoforms, levels.shape)


def sequenced(levels, seed, lengths=None, **library):
    """The evidence, and each transcript's true count."""
    random = np.random.default_rng([2, seed])
    counts = random.poisson(levels)
    own = random.binomial(counts, OWN)
    classes = {(number,): count for number, count in enumerate(own.ravel())}
    classes |= {(3 * gene, 3 * gene + 1, 3 * gene + 2): count for gene, count in enumerate((counts - own).sum(axis=1))}
    genes = [f"g{number // 3}" for number in range(counts.size)]
    filled = {targets: count for targets, count in classes.items() if count}
    evidence = evidence_from(filled, counts.size, genes=genes, lengths=lengths, **library)
    symbols = {f"g{gene}": f"SYM{gene}" for gene in range(2, len(levels))} | {"g1": "=<b>1</b>"}
    return replace(evidence, annotation=Annotation(symbols)), counts.ravel()


def changed(levels):
    """Genes 0 to 9 rise threefold, 10 to 19 fall as much, and 20 to 29 move most of t0 to t1."""
    levels = levels.copy()
    levels[:10] *= 3
    levels[10:20] /= 3
    levels[20:30] = levels[20:30, [1, 0, 2]]
    return levels


def switchable():
    levels = usual_levels()
    levels[:20] += 60
    levels[20:30] = 1500, 100, 400
    return levels


def write_samples(folder, samples):
    """`samples` has each one's evidence. A name's letters are its group, and its digits its donor."""
    for name, evidence in samples.items():
        write_evidence(folder / name / "evidence.parquet", evidence)
    rows = [f"{name},{name.rstrip('0123456789')},d{name[-1]}\n" for name in samples]
    (folder / "sheet.csv").write_text("".join(["sample,group,donor\n", *rows]))
    return [*(folder / name for name in samples), "--samples", folder / "sheet.csv"]


def two_groups(first, second, size=4, isoforms=0.1, seed=0):
    plan = [(f"{group}{n}", levels) for group, levels in (("control", first), ("treated", second)) for n in range(size)]
    return {
        name: sequenced(varied(levels, seed + number, isoforms), seed + number)[0]
        for number, (name, levels) in enumerate(plan)
    }
