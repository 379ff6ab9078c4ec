// What the fit reads from placements apart from their weights: strands, places on the genome, and layouts.
#include "bindings.h"

namespace grayling {
namespace {

View<const Placement> placements_of(const Placed& placed, const Fragment& fragment) {
    return {placed.placements + fragment.first_placement, fragment.placement_count};
}

// For each fragment that lies on transcripts in one orientation alone, 4 * its first transcript + 2 * whether it is
// partial + ANTISENSE. Then, for each placement on the genome, its window + `window_count` * (2 * whether a transcript
// has the fragment too + ANTISENSE). Then the fragments by outcome, and how many on the genome are lone reads.
nb::tuple list_tallies(nb::handle owner, i64 transcript_count, i64 window_count, bool paired) {
    const Placed placed = placed_from(owner);
    const auto fragments = fragments_of(owner);
    std::vector<i64> strands, windows, outcomes(OUTCOMES);
    i64 lone = 0;
    {
        nb::gil_scoped_release unlocked;
        for (const Fragment& fragment : fragments) {
            ++outcomes.at(fragment.outcome);
            lone += fragment.outcome == GENOME && fragment.placement_count && placed.placements[fragment.first_placement].flags & LONE;
            i64 first = -1;
            int seen = 0;
            for (const Placement& placement : placements_of(placed, fragment)) {
                const int antisense = placement.flags & ANTISENSE;
                if (placement.target >= transcript_count) {
                    const bool shared = fragment.outcome == ASSIGNED;
                    windows.push_back(window_of(transcript_count, placement) + window_count * (2 * shared + antisense));
                } else {
                    if (!seen) first = 4 * i64(placement.target) + antisense;
                    seen |= 1 << antisense;
                }
            }
            if (seen == 1 || seen == 2) strands.push_back(first + 2 * is_partial(placed, fragment, paired));
        }
    }
    return nb::make_tuple(give(std::move(strands)), give(std::move(windows)), give(std::move(outcomes)), lone);
}

// As `np.add.at(counts, keys, 1)`, but beside other threads.
template <class Count>
void count_keys(nb::ndarray<Count, nb::c_contig> count_array, nb::handle key_array) {
    constexpr i64 AHEAD = 16;
    Count* counts = count_array.data();
    const auto keys = view<const i64, u8>(key_array);
    nb::gil_scoped_release unlocked;
    for (i64 at = 0; at < keys.size; ++at) {
        prefetch(counts + keys[lesser(at + AHEAD, keys.size - 1)]);
        ++counts[keys[at]];
    }
}

// A copy with the placements that the model counts, those on the genome moved to their patches.
nb::tuple keep_sources(nb::handle model_owner, nb::handle owner) {
    const Model model = model_from(model_owner);
    const Placed placed = placed_from(owner);
    std::vector<Fragment> fragments;
    std::vector<Placement> placements;
    fragments.reserve(fragments_of(owner).size);
    placements.reserve(view<const Placement>(owner.attr("placements")).size);
    for (Fragment fragment : fragments_of(owner)) {
        const u32 first = placements.size();
        for_each_source(model, placed, fragment, [&](const Placement& placement) { placements.push_back(placement); });
        fragment.first_placement = first;
        fragment.placement_count = u16(placements.size() - first);
        fragments.push_back(fragment);
    }
    return nb::make_tuple(give(std::move(fragments)), give(std::move(placements)));
}

// The drawn placements on transcripts, each with the start and length of its whole fragment.
nb::object lay_out(nb::handle model_owner, nb::handle owner, nb::handle drawn_array) {
    const Model model = model_from(model_owner);
    const Placed placed = placed_from(owner);
    const auto drawn = view<const i32>(drawn_array);
    std::vector<Placement> placements;
    {
        nb::gil_scoped_release unlocked;
        placements.reserve(drawn.size);
        for (const i32 number : drawn) {
            if (number < 0 || placed.placements[number].target >= model.transcript_count) continue;
            Placement& placement = placements.emplace_back(placed.placements[number]);
            const Layout layout = layout_of(model, placement);
            placement.start = layout.start;
            placement.length = u16(layout.length);
        }
    }
    return give(std::move(placements));
}

}  // namespace

void bind_surveying(nb::module_& module) {
    module.attr("PIECE_BITS") = PIECE_BITS;
    module.attr("WINDOW_BITS") = WINDOW_BITS;
    module.attr("CHANNEL_SHIFT") = CHANNEL_SHIFT;
    module.def("list_tallies", list_tallies);
    module.def("count_keys", count_keys<i64>, nb::arg().noconvert(), nb::arg());
    module.def("count_keys", count_keys<u32>, nb::arg().noconvert(), nb::arg());
    module.def("keep_sources", keep_sources);
    module.def("lay_out", lay_out);
}

}  // namespace grayling
