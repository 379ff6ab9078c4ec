"""What the probe tells about a library, the rules that follow for the second pass, and what a user should know."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from grayling.data.index import SeedTables
from grayling.data.library import Learned, Lost
from grayling.place.adapters import learn_adapters
from grayling.place.diverged_loci import diverged_stretches
from grayling.place.divergence import Divergence, lost_share, measure_divergence
from grayling.place.facing import Facing, learn_facing
from grayling.place.probe import Tried, try_rules
from grayling.place.rules import (
    DEEP_GAIN,
    DISTANT_SHARE,
    DIVERGED,
    FEWEST_FOR_DIVERGENCE,
    ILLUMINA_ADAPTERS,
    LOST_SHARE,
    MAX_ADAPTERS,
    Rules,
    packed_adapters,
)
from grayling.reads import Reads

_CLOSER_REFERENCE = "Index the transcripts of a closer strain or species, or an assembly of these reads"


@dataclass(frozen=True)
class Traits:
    rules: Rules
    learned: Learned = field(default_factory=Learned)
    warnings: list[str] = field(default_factory=list)
    lost: Lost = field(default_factory=Lost)


def learn_traits(
    tables: SeedTables, mates: Sequence[Reads], witnesses: Sequence[Reads], rules: Rules, threads: int
) -> Traits:
    """Each trait is learned with those before it allowed for. An ordinary library takes one trial."""
    if not mates:
        return Traits(rules)
    paired, lenient = len(mates) == 2, rules.for_probing()
    tried = try_rules(tables, mates, lenient)

    adapters = learn_adapters(mates, tried)
    if has_adapters := bool(adapters.at_back or adapters.at_front):
        lenient = replace(lenient, adapters=packed_adapters(adapters.at_back, adapters.at_front))
        tried = try_rules(tables, mates, lenient)
    # A pair's insert ends where the other mate starts, so only single reads gain from adapters that few of them show.
    seen = {adapter[:12] for adapter in adapters.at_back}
    assumed = [] if paired else [adapter for adapter in ILLUMINA_ADAPTERS if adapter[:12] not in seen]
    at_back = (adapters.at_back + assumed)[: MAX_ADAPTERS - len(adapters.at_front)]

    facing = learn_facing(tables, mates, lenient, tried) if paired else Facing()
    if facing.turned_mates:
        lenient = replace(lenient, turned_mates=facing.turned_mates)
        tried = try_rules(tables, mates, lenient)
    rules = replace(
        rules,
        adapters=packed_adapters(at_back, adapters.at_front),
        turned_mates=facing.turned_mates,
        quick_round=bool(facing.turned_mates) or (has_adapters and not paired),
    )

    divergence = measure_divergence(mates, tried)
    if divergence and divergence.rate >= DIVERGED:
        seeded = len(tried.rows)  # these are the less diverged ones
        tried = try_rules(tables, mates, lenient.with_deep_round(divergence.rate))
        divergence = measure_divergence(mates, tried) or divergence
        if not rules.whole_reads:
            rules = rules.for_divergence(max(divergence.rate, DIVERGED))
            rules = rules.with_deep_round(divergence.rate) if len(tried.rows) > (1 + DEEP_GAIN) * seeded else rules
    if not rules.whole_reads and rules.worst_mismatch > rules.where_diverged.worst_mismatch:
        rules = replace(rules, stretches=diverged_stretches(tables, witnesses, lenient, threads))

    learned = Learned(
        adapter=adapters.commonest,
        mates=facing.name if paired else None,
        divergence=round(divergence.rate, 4) if divergence else None,
    )
    return Traits(rules, learned, _divergence_warnings(tables, tried, rules, divergence) if divergence else [])


def _divergence_warnings(tables: SeedTables, tried: Tried, rules: Rules, divergence: Divergence) -> list[str]:
    if divergence.rate >= DIVERGED and (lost := lost_share(tables, tried, rules, divergence.rate)) >= LOST_SHARE:
        remedy = "Leave out --evidence rsem, which does not adapt" if rules.whole_reads else _CLOSER_REFERENCE
        return [
            f"The reads diverge from the reference at {divergence.rate:.1%} of their bases or more, so at least about "
            f"{lost:.0%} of them are lost, most from the genes that differ most. {remedy}."
        ]
    allowed = rules.mismatches_at(rules.pair_percent if tried.alignments.shape[1] == 2 else rules.single_percent)
    distant = divergence.rates > allowed
    if distant.sum() < max(FEWEST_FOR_DIVERGENCE, DISTANT_SHARE * len(distant)):
        return []
    return [
        f"{distant.mean():.0%} of the fragments that align diverge from the reference by too much to count, typically "
        f"at {np.median(divergence.rates[distant]):.0%} of their bases. If the sample is a hybrid or a mixture of "
        "species, add the other one's transcripts to the index. If they are repeats in introns, index the genome too."
    ]
