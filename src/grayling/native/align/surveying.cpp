// What the fit reads from placements apart from their weights: strands, places on the genome, and layouts.
#include <algorithm>
#include <tuple>

#include "bindings.h"
#include "kernels/tally.h"

namespace grayling {
namespace {

// The keys of each table of kernels/tally.h.
nb::list list_tallies(nb::handle tables, nb::handle owner, bool paired) {
    const Reference reference = reference_from(tables);
    const Placed placed = placed_from(owner);
    const auto fragments = fragments_of(owner);
    std::vector<i64> keys[TALLIES];
    {
        nb::gil_scoped_release unlocked;
        keys[BY_OUTCOME].reserve(fragments.size), keys[BY_STRAND].reserve(fragments.size);
        for (const Fragment& fragment : fragments)
            if (fragment.outcome < OUTCOMES)
                for_each_tally(reference, placed, fragment, paired,
                               [&](Tally table, i64 key) { keys[table].push_back(key); });
    }
    nb::list lists;
    for (auto& each : keys) lists.append(give(std::move(each)));
    return lists;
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
        // The fit draws one by its place in this list, which must not depend on which mate came first.
        std::sort(placements.begin() + first, placements.end(), [](const Placement& a, const Placement& b) {
            return std::tie(a.target, a.start, a.length) < std::tie(b.target, b.start, b.length);
        });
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
    module.attr("CELL_BITS") = CELL_BITS;
    module.attr("SOLID_OVERHANG") = SOLID_OVERHANG;
    module.attr("CHANNEL_SHIFT") = CHANNEL_SHIFT;
    module.def("list_tallies", list_tallies);
    module.def("count_keys", count_keys<i64>, nb::arg().noconvert(), nb::arg());
    module.def("count_keys", count_keys<u32>, nb::arg().noconvert(), nb::arg());
    module.def("keep_sources", keep_sources);
    module.def("lay_out", lay_out);
}

}  // namespace grayling
