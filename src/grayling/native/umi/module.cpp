#include "native/align/arrays.h"
#include "native/umi/directional.h"
#include "native/umi/ends.h"
#include "native/umi/names.h"
#include "native/umi/scatter.h"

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

nb::tuple sight(nb::handle text, nb::handle start_array, u32 transcripts, nb::handle owner, nb::handle umis) {
    const auto numbers = view<const u64>(umis.attr("numbers"));
    const auto starts = view<const i64>(start_array);
    const auto fragments = view<const Fragment>(owner.attr("fragments"));
    const auto origins = view<const Origin, i32>(umis.attr("origins"));
    const auto codes = view<const u8>(umis.attr("codes"));
    if (codes.size != fragments.size * origins.size) throw nb::value_error("each fragment needs one UMI");
    Placed placed = {};
    borrow(placed.placements, owner, "placements");
    borrow(placed.edits, owner, "edits");
    EndReader reader(view<const Planes>(text).data, starts.data, starts.size, transcripts, placed);
    std::vector<Sighting> sightings;
    {
        const nb::gil_scoped_release unlocked;
        sightings.reserve(fragments.size);
        for (i64 row = 0; row < fragments.size; ++row)
            if (fragments[row].placement_count)
                reader.read(fragments[row], numbers[row], codes.data + row * origins.size, origins.data,
                            int(origins.size), sightings);
    }
    return nb::make_tuple(give(std::move(sightings)), give(std::move(reader.links)), reader.compared, reader.matching);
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

void link_loci(nb::handle parent_array, nb::handle link_array) {
    LocusLinks loci(view<u32>(parent_array).data);
    const auto links = view<const u32>(link_array);
    const nb::gil_scoped_release unlocked;
    for (i64 at = 0; at < links.size; at += 2) loci.link(links[at], links[at + 1]);
}

template <class Visit>
void for_each_locus(nb::handle site_array, nb::handle owner, Visit visit) {
    const auto given = view<const Molecule, u64>(site_array);
    const Frequencies frequencies = {view<const u32>(owner.attr("counts")).data, nb::cast<double>(owner.attr("total")),
                                     nb::cast<double>(owner.attr("even")), nb::cast<double>(owner.attr("weight"))};
    const nb::gil_scoped_release unlocked;
    std::vector<Molecule> sites(given.begin(), given.end());
    for_each_locus(sites, frequencies, visit);
}

nb::object list_families(nb::handle sites, nb::handle frequencies) {
    std::vector<double> numbers;
    for_each_locus(sites, frequencies, [&](const std::vector<Family>& families) {
        for (const Family& each : families) numbers.insert(numbers.end(), {double(each.size), each.expected});
    });
    return give(std::move(numbers));
}

nb::object thin_families(nb::handle sites, nb::handle frequencies, int length, double scatter) {
    Thinner thinner(length, scatter);
    for_each_locus(sites, frequencies, [&](const std::vector<Family>& families) { thinner.thin(families); });
    return give(std::move(thinner.kept));
}

void bind(nb::module_& module) {
    module.attr("UNKNOWN") = UNKNOWN;
    module.attr("WHOLE") = WHOLE;
    module.attr("UMI_CELLS") = UMI_CELLS;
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
    module.def("link_loci", link_loci);
    module.def("list_families", list_families);
    module.def("thin_families", thin_families);
}

}  // namespace
}  // namespace grayling::umi

NB_MODULE(_umi, module) { grayling::umi::bind(module); }
