"""The fit step: learns the likelihood's terms from the subset, in turns with EM."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from grayling.data.arrays import Floats, Indices
from grayling.data.index import Index
from grayling.data.library import Learned
from grayling.model.background import Background, learn_background
from grayling.model.background.patches import patch_targets
from grayling.model.strand import Strand, leaked_shares
from grayling.model.subset import Subset
from grayling.model.tables import LEVELS, STRANDS, Model, Patches, fixed, target_table
from grayling.model.terms import SETTLED, Draft, Term
from grayling.model.terms.coverage import Coverage
from grayling.model.terms.edits import VARIANT_RATE, Edits
from grayling.model.terms.lengths import EqualLengths, Lengths, TruncatedLengths, assumed_lengths, even_lengths
from grayling.model.terms.overhang import Overhang
from grayling.model.terms.starts import Starts
from grayling.options import MAX_FRAGMENT, AlignOptions
from grayling.place.survey import Survey

# For each turn, the EM passes before the terms are learned again. RSEM learns its model in its first ten passes.
_TURNS = {"pseudo": [8], "rsem": [1] * 10, "full": [8] * 8}


@dataclass(frozen=True)
class Fitted:
    model: Model
    effective_lengths: Floats
    fragment_lengths: Floats
    curves: dict[str, list[float]]
    background: Background
    learned: Learned


def fit(
    index: Index,
    survey: Survey,
    strand: Strand,
    traits: Learned,
    options: AlignOptions,
    threads: int,
    choose: Callable[[list[Term]], list[Term]],
) -> Fitted:
    full, placed = options.evidence == "full", survey.subset()
    background = learn_background(index, survey, placed, strand) if full else Background(strand.leak)
    blank = _blank(index, survey, replace(strand, leak=background.leak), background, options)
    priors, patches = np.zeros(len(blank.targets)), background.patches
    priors[blank.patches.first_target :] = patches["shape"] / 2**survey.lowest_tier
    subset = Subset(placed, blank, priors, threads)
    extent = int(np.median(placed.placements["length"])) if len(placed.placements) else 0
    terms = choose(_terms_of(options, index, survey, background, extent, threads))

    def tabulated(wanted: Indices) -> Draft:
        # No placement is ever on a span: its patches stand for it.
        wanted = wanted[(wanted < blank.transcript_count) | (wanted >= blank.patches.first_target)]
        draft = Draft(blank, wanted, replace(traits, dna=background.dna, piles=background.piles))
        for term in terms:
            term.tabulate(draft)
        # A Gamma prior acts as further fragments, which `priors` adds, on further length.
        own = slice(blank.patches.first_target, None)
        draft.effective[own] = patches["room"] + patches["shape"] / patches["level"]
        draft.logs[own] = draft.patch_logs - np.log(1 - background.leak)
        draft.set(target_terms=fixed(draft.logs), overhang_terms=fixed(draft.logs + draft.overhang_logs))
        return draft

    for turn, passes in enumerate(_TURNS[options.evidence]):
        draft = tabulated(subset.targets)
        expectation = subset.expect(draft.model, draft.effective, passes)
        moves = [term.learn(draft, subset, expectation) for term in terms]
        if full and turn >= 2 and max(moves) < SETTLED:
            break
    draft = tabulated(np.arange(len(blank.targets)))
    for term in terms:
        term.describe(draft)
    return Fitted(draft.model, draft.effective, draft.lengths, draft.curves, background, draft.learned)


def _terms_of(
    options: AlignOptions, index: Index, survey: Survey, background: Background, extent: int, threads: int
) -> list[Term]:
    stated, bases = assumed_lengths(options.fragment_mean, options.fragment_sd), survey.subset_bases()
    first = assumed_lengths() if survey.paired else stated
    seen = survey.paired or options.fragment_mean is None
    levels: dict[str, list[Term]] = {
        "pseudo": [Lengths(first, survey.paired)],
        "rsem": [Lengths(even_lengths() if seen else stated, seen), Edits(bases, 1e-6)],
        "full": [
            TruncatedLengths(first, survey.paired),
            Edits(bases, VARIANT_RATE),
            Overhang(extent),
            Coverage(index.genes, background.patches, threads),
        ],
    }
    if not options.length_correction:
        return [*levels[options.evidence], EqualLengths(options.evidence == "full")]
    return levels[options.evidence] + [Starts()] * (options.evidence == "rsem")


def _blank(index: Index, survey: Survey, strand: Strand, background: Background, options: AlignOptions) -> Model:
    """The model before any term: its targets, and which of a fragment's placements count."""
    level, patches = options.evidence, background.patches
    named, leak = target_table(index.tables, with_unspliced=level == "full"), strand.leak * (level == "full")
    return Model(
        text=index.tables.text,
        targets=np.concatenate([named, patch_targets(patches, MAX_FRAGMENT)]),
        # A tag's place on its transcript says nothing, so RSEM's term for starts has to go.
        level=LEVELS.index("full" if level == "rsem" and not options.length_correction else level),
        strands=STRANDS[strand.strandedness],
        target_terms=np.zeros(0, np.int32),
        leaked=np.rint(255 * leaked_shares(survey.transcripts, strand)).astype(np.uint8),
        paired=survey.paired,
        leak_term=int(fixed(np.log(leak / (1 - leak)))) if leak else 0,
        patches=Patches(
            patches["key"].copy(),
            patches["key"] + patches["length"],
            len(patches),
            len(named),
            strand.strandedness != "unstranded",
        ),
        read_is_fragment=level == "rsem" and not survey.paired and options.fragment_mean is None,
    )
