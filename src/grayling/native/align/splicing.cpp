// What is read from loci about introns.
#include <algorithm>

#include "bindings.h"
#include "kernels/splice/novel.h"
#include "loci.h"

namespace grayling {
namespace {

// The fragments that a known junction might carry further, those that have a gap or a new junction, and those in one
// of the `shadows`. With `fusions`, also those that are not aligned in full.
nb::object list_improvable(nb::handle tables, nb::handle owner, nb::handle shadow_array, bool fusions) {
    const Reference reference = reference_from(tables);
    const Loci loci = loci_from(owner);
    const auto shadows = view<const Extent>(shadow_array);
    const i64 count = view<const LocusRun>(owner.attr("runs")).size;
    std::vector<i64> rows;
    {
        const nb::gil_scoped_release unlocked;
        const Junctions rightward(reference, 1), leftward(reference, -1);
        for (i64 row = 0; row < count; ++row) {
            bool improvable = fusions && !loci.runs[row].count;
            for (const Locus& locus : loci.of(row)) {
                improvable |= fusions && locus.partial;
                loci.for_each_mate(locus, [&](const Block* first, int size, int mate) {
                    const i64 start = first->start(), stop = first[size - 1].stop();
                    for (const Block* block = first + 1; block < first + size; ++block)
                        improvable |= block->cost || gap_before(block);
                    if (locus.ragged >> 2 * mate & 1)
                        improvable |= leftward.has_site(start - UNDERRUN, start + OVERRUN);
                    if (locus.ragged >> 2 * mate & 2) improvable |= rightward.has_site(stop - OVERRUN, stop + UNDERRUN);
                    const i64 next = count_while(shadows.size, [&](i64 at) { return shadows[at].end <= start; });
                    improvable |= next < shadows.size && shadows[next].start < stop;
                });
            }
            if (improvable) rows.push_back(row);
        }
    }
    return give(std::move(rows));
}

// Each new junction in a fragment's loci, as in kernels/splice/junctions.h, and by how many bits its shorter side pays
// for it. It counts only where it fits better than all loci that need none. Those are its shadows, such as a retrocopy.
nb::tuple list_new_junctions(nb::handle owner) {
    const Loci loci = loci_from(owner);
    const i64 count = view<const LocusRun>(owner.attr("runs")).size;
    auto refund = [&](const Locus& locus) {
        int sum = 0;
        loci.for_each_mate(locus, [&](const Block* blocks, int size, int) { sum += refund_of(blocks, size); });
        return sum;
    };
    std::vector<u64> junctions;
    std::vector<i32> gains;
    std::vector<Extent> shadows;
    for (i64 row = 0; row < count; ++row) {
        int plain = NO_SCORE;
        for (const Locus& locus : loci.of(row))
            if (!refund(locus)) plain = std::max<int>(plain, locus.score);
        const size_t earlier = junctions.size();
        for (const Locus& locus : loci.of(row)) {
            if (locus.score + refund(locus) <= plain) continue;
            loci.for_each_mate(locus, [&](const Block* blocks, int size, int) {
                for (int at = 1; at < size; ++at) {
                    if (!blocks[at].cost) continue;
                    junctions.push_back(junction_before(blocks + at).bits | 1);
                    gains.push_back(MATCH * overhang_at(blocks, size, at) + CLIP_OPEN - blocks[at].cost);
                }
            });
        }
        for (const Locus& locus : loci.of(row))
            if (junctions.size() > earlier && !refund(locus))
                loci.for_each_mate(locus, [&](const Block* blocks, int size, int) {
                    if (size == 1) shadows.push_back({blocks->start(), blocks->stop()});
                });
    }
    return nb::make_tuple(give(std::move(junctions)), give(std::move(gains)), give(std::move(shadows)));
}

}  // namespace

void bind_splicing(nb::module_& module) {
    module.def("list_improvable", list_improvable);
    module.def("list_new_junctions", list_new_junctions);
}

}  // namespace grayling
