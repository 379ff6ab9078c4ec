#include "native/align/arrays.h"
#include "native/umi/directional.h"
#include "native/umi/ends.h"
#include "native/umi/names.h"

namespace grayling::umi {
namespace {

nb::tuple read_names(nb::handle owner, nb::handle code_array, int length) {
    const char* text = view<const char>(owner.attr("text")).data;
    const auto records = view<const reads::Record, u32>(owner.attr("records"));
    u8* codes = view<u8>(code_array).data;
    i64 row = 0;
    Named named = {NameFault::none, length};
    {
        const nb::gil_scoped_release unlocked;
        for (; row < records.size; ++row) {
            named = read_name({text + records[row].name, records[row].name_length}, codes + row * length, length);
            if (named.fault != NameFault::none) break;
        }
    }
    return nb::make_tuple(row, named.fault, named.length);
}

nb::tuple sight(nb::handle text, nb::handle start_array, nb::handle owner, nb::handle umis, u64 batch) {
    const auto starts = view<const i64>(start_array);
    const auto fragments = view<const Fragment>(owner.attr("fragments"));
    const auto origins = view<const Origin, i32>(umis.attr("origins"));
    const auto codes = view<const u8>(umis.attr("codes"));
    if (codes.size != fragments.size * origins.size) throw nb::value_error("each fragment needs one UMI");
    Placed placed = {};
    borrow(placed.placements, owner, "placements");
    borrow(placed.edits, owner, "edits");
    EndReader reader(view<const Planes>(text).data, starts.data, starts.size, placed);
    std::vector<Sighting> sightings;
    {
        const nb::gil_scoped_release unlocked;
        sightings.reserve(fragments.size);
        for (i64 row = 0; row < fragments.size; ++row)
            if (fragments[row].placement_count)
                reader.read(fragments[row], batch << 32 | row, codes.data + row * origins.size, origins.data,
                            int(origins.size), sightings);
    }
    return nb::make_tuple(give(std::move(sightings)), reader.compared, reader.matching);
}

std::vector<Sighting> merged_copy(nb::handle array) {
    const auto given = view<const Sighting, u64>(array);
    const nb::gil_scoped_release unlocked;
    std::vector<Sighting> sightings(given.begin(), given.end());
    merge(sightings);
    return sightings;
}

nb::object find_molecules(nb::handle array, int length, double same, double adjacent) {
    std::vector<Sighting> sightings = merged_copy(array);
    Grouper grouper(length, {same, adjacent});
    {
        const nb::gil_scoped_release unlocked;
        grouper.group(sightings);
    }
    return give(std::move(grouper.molecules));
}

void bind(nb::module_& module) {
    module.attr("UNKNOWN") = UNKNOWN;
    module.attr("WHOLE") = WHOLE;
    module.attr("SIGHTING_WORDS") = sizeof(Sighting) / sizeof(u64);
    nb::enum_<NameFault>(module, "NameFault")
        .value("NONE", NameFault::none)
        .value("MISSING", NameFault::missing)
        .value("AMBIGUOUS", NameFault::ambiguous)
        .value("OTHER_LENGTH", NameFault::other_length);
    module.def("read_names", read_names);
    module.def("sight", sight);
    module.def("merge", [](nb::handle array) { return give(merged_copy(array)); });
    module.def("find_molecules", find_molecules);
}

}  // namespace
}  // namespace grayling::umi

NB_MODULE(_umi, module) { grayling::umi::bind(module); }
