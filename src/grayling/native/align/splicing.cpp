// What is read from loci about introns.
#include "bindings.h"
#include "kernels/splice/novel.h"
#include "loci.h"

namespace grayling {
namespace {

// The fragments that a known junction might carry further, and those that have a gap or a new junction.
nb::object list_improvable(nb::handle tables, nb::handle owner) {
    const Reference reference = reference_from(tables);
    const Loci loci = loci_from(owner);
    const i64 count = view<const LocusRun>(owner.attr("runs")).size;
    std::vector<i64> rows;
    {
        const nb::gil_scoped_release unlocked;
        const Junctions rightward(reference, 1), leftward(reference, -1);
        for (i64 row = 0; row < count; ++row) {
            bool improvable = false;
            for (u32 at = 0; at < loci.runs[row].count; ++at)
                for (int mate = 0; mate < 2; ++mate) {
                    const Locus& locus = loci.loci[loci.runs[row].first + at];
                    const Block *first = loci.blocks_of(locus, mate), *end = first + locus.counts[mate];
                    for (const Block* block = first + 1; block < end; ++block)
                        improvable |= block->cost || block->link == GAP_LINK || block->begin > block[-1].end;
                    if (locus.ragged[mate] & 1)
                        improvable |= leftward.has_site(first->start() - UNDERRUN, first->start() + OVERRUN);
                    if (locus.ragged[mate] & 2)
                        improvable |= rightward.has_site(end[-1].stop() - OVERRUN, end[-1].stop() + UNDERRUN);
                }
            if (improvable) rows.push_back(row);
        }
    }
    return give(std::move(rows));
}

// Each new junction in a fragment's best loci, as in kernels/splice/junctions.h, and by how many bits its shorter side
// pays for it.
nb::tuple list_new_junctions(nb::handle owner) {
    const Loci loci = loci_from(owner);
    std::vector<u64> junctions;
    std::vector<i32> gains;
    for (const LocusRun& run : view<const LocusRun>(owner.attr("runs"))) {
        const size_t earlier = junctions.size();
        for (const Locus* locus = loci.loci + run.first; locus < loci.loci + run.first + run.count; ++locus)
            for (int mate = 0; mate < 2; ++mate) {
                const Block* blocks = loci.blocks_of(*locus, mate);
                for (int at = 1; at < locus->counts[mate]; ++at) {
                    if (!blocks[at].cost) continue;
                    const u64 junction = junction_before(blocks + at).bits | 1;
                    const int gain = MATCH * overhang_at(blocks, locus->counts[mate], at) + CLIP_OPEN - blocks[at].cost;
                    const size_t place =
                        std::find(junctions.begin() + earlier, junctions.end(), junction) - junctions.begin();
                    if (place == junctions.size()) junctions.push_back(junction), gains.push_back(gain);
                    gains[place] = std::max(gains[place], gain);
                }
            }
    }
    return nb::make_tuple(give(std::move(junctions)), give(std::move(gains)));
}

}  // namespace

void bind_splicing(nb::module_& module) {
    module.def("list_improvable", list_improvable);
    module.def("list_new_junctions", list_new_junctions);
}

}  // namespace grayling
