// Placed fragments in a third of their size, for the temporary folder. Only the process that wrote them reads them.
//
// After three totals, each fragment has its fields from `hash` on, and then its placements. A placement is a byte of
// `Control`, the step from the last target, the start, and whatever else differs from the last placement. Numbers are
// written in full and then overwritten in part, so that their sizes cost no branch.
#include <cstddef>
#include <cstring>
#include <memory>

#include "bindings.h"

namespace grayling {
namespace {

enum Control : u8 { STEP_BYTES = 3, START_SHIFT = 2, NEW_SHAPE = 16, NEW_EDITS = 32 };
constexpr size_t FRAGMENT_BYTES = 11, MOST_PLACEMENT_BYTES = 13, SHAPE_BYTES = 4, SLACK = 4;
static_assert(offsetof(Fragment, outcome) + 1 == offsetof(Fragment, hash) + FRAGMENT_BYTES);
static_assert(offsetof(Placement, length) + SHAPE_BYTES == sizeof(Placement));

struct Totals {
    u32 fragments, placements, edits;
};

u8* bytes_of(void* item, size_t offset) { return static_cast<u8*>(item) + offset; }

u32 load(const void* source) {
    u32 number = 0;
    std::memcpy(&number, source, sizeof number);
    return number;
}

u32 shape_of(Placement placement) { return load(bytes_of(&placement, offsetof(Placement, length))); }

// Returns its size in bytes, less one.
int put(u8*& out, u32 number) {
    const int extra = (number > 0xFF) + (number > 0xFFFF) + (number > 0xFFFFFF);
    std::memcpy(out, &number, sizeof number);
    out += extra + 1;
    return extra;
}

u32 get(const u8*& in, int extra) {
    const u32 number = load(in) & (~0U >> (24 - 8 * extra));
    in += extra + 1;
    return number;
}

nb::object pack_placed(nb::handle owner) {
    const Placed placed = placed_from(owner);
    const auto fragments = fragments_of(owner);
    std::vector<u8> bytes;
    {
        const nb::gil_scoped_release unlocked;
        Totals totals = {u32(fragments.size), 0, 0};
        std::vector<Edit> edits;
        const size_t most = sizeof totals + FRAGMENT_BYTES * fragments.size + SLACK;
        for (const Fragment& fragment : fragments) totals.placements += fragment.placement_count;
        const std::unique_ptr<u8[]> room(new u8[most + MOST_PLACEMENT_BYTES * totals.placements]);
        u8* out = room.get() + sizeof totals;
        for (Fragment fragment : fragments) {
            std::memcpy(out, bytes_of(&fragment, offsetof(Fragment, hash)), FRAGMENT_BYTES);
            out += FRAGMENT_BYTES;
            Placement last = {};
            for (u32 at = 0; at < fragment.placement_count; ++at) {
                const Placement& placement = placed.placements[fragment.first_placement + at];
                const u32 shape = shape_of(placement);
                const bool new_shape = shape != shape_of(last);
                const bool new_edits =
                    placement.first_edit != last.first_edit || placement.edit_count != last.edit_count;
                u8* control = out++;
                const int step_size = put(out, placement.target - last.target), start_size = put(out, placement.start);
                *control = u8(step_size | start_size << START_SHIFT | new_shape * NEW_SHAPE | new_edits * NEW_EDITS);
                std::memcpy(out, &shape, SHAPE_BYTES);
                out += new_shape * SHAPE_BYTES;
                for (int edit = 0; edit < new_edits * placement.edit_count; ++edit)
                    edits.push_back(placed.edits[placement.first_edit + edit]);
                last = placement;
            }
        }
        totals.edits = u32(edits.size());
        std::memcpy(room.get(), &totals, sizeof totals);
        const u8* edit_bytes = bytes_of(edits.data(), 0);
        bytes.reserve(out - room.get() + SLACK + sizeof(Edit) * edits.size());
        bytes.assign(room.get(), out);
        bytes.resize(bytes.size() + SLACK);
        bytes.insert(bytes.end(), edit_bytes, edit_bytes + sizeof(Edit) * edits.size());
    }
    return give(std::move(bytes));
}

nb::tuple unpack_placed(nb::handle array) {
    const auto bytes = view<const u8>(array);
    std::vector<Fragment> fragments;
    std::vector<Placement> placements;
    std::vector<u8> edits;
    {
        const nb::gil_scoped_release unlocked;
        Totals totals = {};
        std::memcpy(&totals, bytes.data, sizeof totals);
        fragments.resize(totals.fragments), placements.resize(totals.placements);
        edits.assign(bytes.end() - sizeof(Edit) * totals.edits, bytes.end());
        const u8* in = bytes.data + sizeof totals;
        u32 next = 0, edits_end = 0;
        for (Fragment& fragment : fragments) {
            std::memcpy(bytes_of(&fragment, offsetof(Fragment, hash)), in, FRAGMENT_BYTES);
            in += FRAGMENT_BYTES;
            fragment.first_placement = next;
            u32 target = 0, shape = 0;
            for (const u32 end = next + fragment.placement_count; next < end; ++next) {
                Placement& placement = placements[next];
                const int control = *in++;
                placement.target = target += get(in, control & STEP_BYTES);
                placement.start = get(in, control >> START_SHIFT & STEP_BYTES);
                shape = control & NEW_SHAPE ? load(in) : shape;
                in += control & NEW_SHAPE ? SHAPE_BYTES : 0;
                std::memcpy(bytes_of(&placement, offsetof(Placement, length)), &shape, SHAPE_BYTES);
                edits_end += control & NEW_EDITS ? placement.edit_count : 0;
                placement.first_edit = edits_end - placement.edit_count;
            }
        }
    }
    return nb::make_tuple(give(std::move(fragments)), give(std::move(placements)), give(std::move(edits)));
}

}  // namespace

void bind_spooling(nb::module_& module) {
    module.def("pack_placed", pack_placed);
    module.def("unpack_placed", unpack_placed);
}

}  // namespace grayling
