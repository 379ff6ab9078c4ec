"""How many molecules of each transcript a sample has."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray

from grayling.reference.records import Reference
from grayling.simulate.options import generator

Expression = Literal["sparse", "dense"]

_CATEGORY_SHARES = {"rRNA": 0.02, "mitochondrial": 0.04}
_TREATED_GENES = 0.2


def draw_expression(
    reference: Reference, expression: Expression = "sparse", seed: int = 1, sample: int = 1
) -> NDArray[np.float64]:
    """Shares of molecules. Samples of one seed are replicates, and even-numbered ones have had a treatment.

    With `sparse`, about half of the transcripts are absent and one isoform tends to dominate; with `dense`, none is.
    """
    transcripts = reference.transcripts
    numbers: dict[str, int] = {}
    gene_of = np.array([numbers.setdefault(each.gene or each.name, len(numbers)) for each in transcripts])
    sparse = expression == "sparse"

    random = generator(seed, "expression")
    abundances = random.lognormal(0, 1.7 if sparse else 1.0, len(numbers))
    usage = random.gamma(0.6 if sparse else 3, size=len(transcripts)) + 1e-9
    effects = np.where(random.random(len(numbers)) < _TREATED_GENES, random.lognormal(0, 1.2, len(numbers)), 1)
    if sparse:
        on = (random.random(len(numbers)) > 0.2)[gene_of] & (random.random(len(transcripts)) > 0.35)
        on[np.argmax(abundances[gene_of] * usage)] = True
        usage *= on
    shares = abundances[gene_of] * usage / np.maximum(np.bincount(gene_of, usage), 1e-9)[gene_of]

    total = shares.sum()
    for category, share in _CATEGORY_SHARES.items():
        members = np.array([transcript.category == category for transcript in transcripts])
        shares[members] = share * total / max(members.sum(), 1)

    replicate = generator(seed, "replicate", sample).lognormal(0, 0.15, len(numbers))
    shares *= (replicate * effects if sample % 2 == 0 else replicate)[gene_of]
    normalized: NDArray[np.float64] = shares / shares.sum()
    return normalized
