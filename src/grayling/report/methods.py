"""How the counts were made: a paragraph to paste, its citations, and every option."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from grayling.qc.samples import Summary, listed

_PAPERS = {
    "Baldoni et al. 2024": (
        "Dividing out quantification uncertainty allows efficient assessment of differential transcript expression "
        "with edgeR. Nucleic Acids Research 52:e13. doi:10.1093/nar/gkad1167"
    ),
    "Benjamini and Hochberg 1995": (
        "Controlling the false discovery rate: a practical and powerful approach to multiple testing. Journal of the "
        "Royal Statistical Society B 57:289. doi:10.1111/j.2517-6161.1995.tb02031.x"
    ),
    "Bray et al. 2016": (
        "Near-optimal probabilistic RNA-seq quantification. Nature Biotechnology 34:525. doi:10.1038/nbt.3519"
    ),
    "Chen et al. 2025": (
        "edgeR v4: powerful differential analysis of sequencing data with expanded functionality and improved support "
        "for small counts and larger datasets. Nucleic Acids Research 53:gkaf018. doi:10.1093/nar/gkaf018"
    ),
    "Hensman et al. 2015": (
        "Fast and accurate approximate inference of transcript expression from RNA-seq data. Bioinformatics "
        "31:3881. doi:10.1093/bioinformatics/btv483"
    ),
    "Jun et al. 2012": (
        "Detecting and estimating contamination of human DNA samples in sequencing and array-based genotype "
        "data. American Journal of Human Genetics 91:839. doi:10.1016/j.ajhg.2012.09.004"
    ),
    "Li and Dewey 2011": (
        "RSEM: accurate transcript quantification from RNA-Seq data with or without a reference genome. BMC "
        "Bioinformatics 12:323. doi:10.1186/1471-2105-12-323"
    ),
    "Smith et al. 2017": (
        "UMI-tools: modeling sequencing errors in Unique Molecular Identifiers to improve quantification "
        "accuracy. Genome Research 27:491. doi:10.1101/gr.209601.116"
    ),
}
_MODELS = {
    "full": (
        "a quality-aware model that extends RSEM's (Li and Dewey 2011) with gaps and the biases "
        "learned from each library"
    ),
    "rsem": "RSEM's model (Li and Dewey 2011)",
    "pseudo": "kallisto's model (Bray et al. 2016)",
}
_ESTIMATORS = {
    "vb": "variational Bayes with a sparse prior (Hensman et al. 2015)",
    "em": "expectation-maximization",
    "neural": "a neural approximation of expectation-maximization",
}


class Methods(NamedTuple):
    paragraph: str
    citations: dict[str, str]


def methods(samples: Sequence[Summary], reference: str, has_identity: bool) -> Methods:
    def each(values: Sequence[str]) -> str:
        return " or ".join(dict.fromkeys(values))

    libraries, fits = [sample.library for sample in samples], [sample.fit for sample in samples]
    layouts = each(
        [
            f"{'paired' if one.paired else 'single'}-end, "
            f"{one.strandedness}{'-stranded' * (one.strandedness != 'unstranded')}"
            for one in libraries
        ]
    )
    releases = listed(sorted({sample.release for sample in samples}))
    sentences = [
        f"Reads ({layouts}) were quantified with Grayling {releases} against {reference}.",
        f"Alignments were weighted by {each([_MODELS[one.level] for one in libraries])}.",
    ]
    if any(one.options.get("umi") for one in libraries):
        sentences.append(
            "Copies of a molecule were merged by their UMIs, with the directional method (Smith et al. 2017)."
        )
    if any(sample.shares.get("unspliced") for sample in samples):
        sentences.append("Each gene's unspliced RNA competed for the reads, and was left out of the counts.")
    sentences.append(f"Counts were estimated by {each([_ESTIMATORS[fit.estimator] for fit in fits])}.")
    for key, kind in ("bootstraps", "bootstrap replicates"), ("gibbs", "draws from the posterior"):
        if numbers := [f"{fit.options[key]:,}" for fit in fits if fit.options.get(key)]:
            sentences.append(f"Uncertainty was assessed with {each(numbers)} {kind}.")
    if has_identity:
        sentences.append("Samples were screened for swaps and mixtures by their expressed variants (Jun et al. 2012).")
    return cited(" ".join(sentences))


def cited(paragraph: str) -> Methods:
    return Methods(paragraph, {key: paper for key, paper in _PAPERS.items() if key in paragraph})


def settings(samples: Sequence[Summary]) -> dict[str, list[tuple[str, int]]]:
    """Each option's values, with the number of samples that had each."""
    values: dict[str, Counter[str]] = {}
    for sample in samples:
        library, fit = sample.library, sample.fit
        own = {
            "release": sample.release,
            "evidence": library.level,
            **{name: value for name, value in library.options.items() if name != "level"},
            **fit.options,
            "alignment device": library.device,
            "estimation device": fit.device,
            **library.reference,
        }
        for name, value in own.items():
            text = "not set" if value is None else ("no", "yes")[value] if isinstance(value, bool) else str(value)
            label = {"k": "seed length (k)", "seed": "random seed of the replicates"}.get(name, name.replace("_", " "))
            values.setdefault(label, Counter())[text] += 1
    return {name: counts.most_common() for name, counts in values.items()}
