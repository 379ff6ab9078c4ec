// The loops of the fit step. Sums are in fixed point, so they depend on neither threads nor the order of reads.
#include <algorithm>
#include <cmath>

#include "bindings.h"

namespace grayling {
namespace {

constexpr double WHOLE = 1 << 24;  // one fragment

// How many placed fragments each sample level holds, and how many placements.
void count_levels(nb::handle placed, nb::handle count_array) {
    const auto counts = view<i64>(count_array);
    for (const Fragment& fragment : fragments_of(placed)) {
        if (fragment.outcome != ASSIGNED) continue;
        ++counts[2 * sample_level(fragment.hash)];
        counts[2 * sample_level(fragment.hash) + 1] += fragment.placement_count;
    }
}

// One copy of the placed fragments of all parts, from `lowest_level` up.
nb::tuple thin(nb::sequence owners, int lowest_level) {
    std::vector<std::pair<Placed, View<const Fragment>>> parts;
    for (nb::handle owner : owners) parts.emplace_back(placed_from(owner), fragments_of(owner));
    std::vector<Fragment> fragments;
    std::vector<Placement> placements;
    std::vector<Edit> edits;
    {
        nb::gil_scoped_release unlocked;
        auto is_kept = [&](const Fragment& fragment) { return fragment.outcome == ASSIGNED && sample_level(fragment.hash) >= lowest_level; };
        size_t fragment_count = 0, placement_count = 0;
        for (const auto& [placed, all] : parts)
            for (const Fragment& fragment : all)
                fragment_count += is_kept(fragment), placement_count += is_kept(fragment) ? fragment.placement_count : 0;
        fragments.reserve(fragment_count), placements.reserve(placement_count);
        for (const auto& [placed, all] : parts) for (Fragment fragment : all) {
            if (!is_kept(fragment)) continue;
            const Placement* first = placed.placements + std::exchange(fragment.first_placement, u32(placements.size()));
            fragments.push_back(fragment);
            View<const Edit> copied = {};  // isoforms share their edits
            placements.insert(placements.end(), first, first + fragment.placement_count);
            for (Placement& placement : View<Placement>{&placements[fragment.first_placement], fragment.placement_count}) {
                const View<const Edit> own = {placed.edits + placement.first_edit, placement.edit_count};
                if (own.data != copied.data || own.size != copied.size) edits.insert(edits.end(), own.begin(), own.end());
                copied = own;
                placement.first_edit = u32(edits.size() - own.size);
            }
        }
    }
    return nb::make_tuple(give(std::move(fragments)), give(std::move(placements)), give(std::move(edits)));
}

// Each placement's weight against the fragment's best.
void weigh_placements(nb::handle model_owner, nb::handle owner, nb::handle weight_array) {
    const Model model = model_from(model_owner);
    const Placed placed = placed_from(owner);
    const auto fragments = fragments_of(owner);
    float* weights = view<float>(weight_array).data;
    nb::gil_scoped_release unlocked;
    for (const Fragment& fragment : fragments) {
        const View<float> own = {weights + fragment.first_placement, fragment.placement_count};
        float best = -1e30f;
        for (i64 at = 0; at < own.size; ++at) {
            const Placement& placement = placed.placements[fragment.first_placement + at];
            own[at] = float(log_weight(model, placement, placed.edits));
            best = std::max(best, own[at]);
        }
        for (float& weight : own) weight = std::exp((weight - best) / NAT);
    }
}

// The expectation step: calls `visit(fragment number, placement number, probability)`.
// `rates` is each target's abundance over its effective length.
template <class Visit>
void expect(nb::handle owner, nb::handle weight_array, nb::handle rate_array, Visit visit) {
    const Placed placed = placed_from(owner);
    const auto fragments = fragments_of(owner);
    const float* weights = view<const float>(weight_array).data;
    const double* rates = view<const double>(rate_array).data;
    nb::gil_scoped_release unlocked;
    for (i64 number = 0; number < fragments.size; ++number) {
        const u32 first = fragments[number].first_placement, end = first + fragments[number].placement_count;
        double total = 0;
        for (u32 at = first; at < end; ++at) total += weights[at] * rates[placed.placements[at].target];
        if (!(total > 0)) continue;
        const double scale = 1 / total;
        for (u32 at = first; at < end; ++at) visit(number, at, weights[at] * rates[placed.placements[at].target] * scale);
    }
}

void count_targets(nb::handle owner, nb::handle weights, nb::handle rates, nb::handle count_array) {
    const Placement* placements = placed_from(owner).placements;
    i64* counts = view<i64>(count_array).data;
    expect(owner, weights, rates, [&](i64, u32 at, double share) { counts[placements[at].target] += i64(share * WHOLE + 0.5); });
}

// Adds expected counts to `tallies`, and returns one placement for each fragment, drawn by its probability (-1 for none).
nb::object count_events(nb::handle model_owner, nb::handle owner, nb::handle weights, nb::handle rates, nb::handle tallies) {
    const Model model = model_from(model_owner);
    const Placed placed = placed_from(owner);
    i64 *lengths = view<i64>(tallies.attr("lengths")).data, *edits = view<i64>(tallies.attr("edits")).data;
    i64* starts = view<i64>(tallies.attr("starts")).data;
    std::vector<i32> drawn(fragments_of(owner).size, -1);
    i64 current = -1;
    double left = 0;
    expect(owner, weights, rates, [&](i64 number, u32 at, double share) {
        if (number != current) current = number, left = (mix(placed.fragments[number].hash) >> 11) * 0x1p-53;
        if (left >= 0 && (left -= share) < 0) drawn[number] = i32(at);
        const Placement& placement = placed.placements[at];
        const i64 amount = i64(share * WHOLE + 0.5);
        if (!amount) return;
        if (!(placement.flags & LONE) || model.read_is_fragment) lengths[placement.length] += amount;
        // RSEM learns where single reads start from one strand: the sense one, unless only the other counts.
        if (!(placement.flags & LONE) || bool(placement.flags & ANTISENSE) == (model.strands == 2))
            starts[position_bin(layout_of(model, placement).start, model.targets[placement.target].length)] += amount;
        for (int edit = 0; edit < placement.edit_count; ++edit) edits[placed.edits[placement.first_edit + edit].code] += amount;
    });
    return give(std::move(drawn));
}

}  // namespace

void bind_fitting(nb::module_& module) {
    module.attr("WHOLE") = WHOLE;
    module.def("count_tiers", count_levels);
    module.def("thin", thin);
    module.def("weigh_placements", weigh_placements);
    module.def("count_targets", count_targets);
    module.def("count_events", count_events);
}

}  // namespace grayling
