// Bounds the time that a repeat can take, without taking the isoforms of one gene for a repeat.
#pragma once

#include "batch.h"
#include "seed_table.h"

namespace grayling {

// A seed is followed to all of its hits or to none, so identical transcripts always share a fate.
constexpr u32 HIT_BUDGET = 256;       // a read's cheapest seeds are followed until they cost this much together
constexpr u32 MAX_HITS = 4096;        // its cheapest seed alone may have this many hits
constexpr u32 ISOFORMS_PER_HIT = 32;  // this many hits on one exon cost as much as one on a repeat

// Isoforms go on alike on at least one side of a seed, where the copies of a repeat have drifted apart on both.
KERNEL_FN bool are_isoforms(const Reference& reference, Entries entries) {
    constexpr int PROBES = 8, MOST_LOCI = 4, FLANK = 20;
    const u64 sides[2] = {low_bits(FLANK), low_bits(FLANK) << (FLANK + reference.minimizer_length)};
    Planes texts[PROBES];
    for (int probe = 0; probe < PROBES; ++probe)
        texts[probe] = planes_at(
            reference.text, position_at(reference, entries.first + (entries.count - 1) * probe / (PROBES - 1)) - FLANK);
    int loci = 0;
    for (int probe = 0; probe < PROBES; ++probe) {
        bool seen = false;
        for (int earlier = 0; earlier < probe; ++earlier) {
            const u64 different = differences(texts[earlier], texts[probe]);
            seen |= !(different & sides[0]) || !(different & sides[1]);
        }
        loci += !seen;
    }
    return loci <= MOST_LOCI;
}

KERNEL_FN u32 cost_of(const Reference& reference, const Seed& seed) {
    constexpr u32 FEWEST_ISOFORMS = 16;
    if (seed.count < FEWEST_ISOFORMS || seed.count > MAX_HITS) return seed.count;
    const Entries on_transcripts =
        matching(reference, {seed.first, seed.count}, seed.hash, end_of_transcripts(reference));
    if (on_transcripts.count < FEWEST_ISOFORMS || !are_isoforms(reference, on_transcripts)) return seed.count;
    return seed.count - on_transcripts.count + on_transcripts.count / ISOFORMS_PER_HIT + 1;
}

// Gives up a read's dearest seeds until the rest fit the budget.
KERNEL_FN void keep_to_budget(const Work& work, Seed* seeds, Search& search) {
    u32 total = 0;
    for (int at = 0; at < search.seed_count; ++at) total += seeds[at].cost = cost_of(work.reference, seeds[at]);
    while (total > HIT_BUDGET) {
        Seed* worst = seeds;
        for (Seed* seed = seeds + 1; seed < seeds + search.seed_count; ++seed)
            if (seed->cost > worst->cost || (seed->cost == worst->cost && seed->hash > worst->hash)) worst = seed;
        if (work.round.thorough && total == worst->cost && total <= MAX_HITS) break;
        total -= worst->cost;
        search.hit_count -= worst->count;
        worst->count = worst->cost = 0;
        ++search.skipped_seeds;
    }
}

}  // namespace grayling
