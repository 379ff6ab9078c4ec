// Looks at the reads that found no place, and writes them out.
#include <algorithm>
#include <array>
#include <bitset>
#include <cstring>
#include <string_view>
#include <vector>

#include "bindings.h"

namespace grayling {
namespace {

constexpr u32 WORD = 16, STEP = 4, OPENING_BYTES = 12;
constexpr u32 FIRST_KIND_REACH = 1U << 30, OTHER_REACH = 32;  // how far into a read a marker's word may start

// As `Opening` in place/unplaced_origins.py. A byte holds four bases, the first in its high bits.
struct Opening {
    std::array<u8, OPENING_BYTES> bases;
    u32 size;  // in bytes
};

struct Marker {
    u32 word, kind;
};

struct Mate {
    const u8* text;
    const Record* records;
};

std::vector<Mate> mates_from(const nb::sequence& mates) {
    std::vector<Mate> found;
    for (const nb::handle reads : mates)
        found.push_back({view<const u8>(reads.attr("text")).data, view<const Record, u32>(reads.attr("records")).data});
    return found;
}

// An N comes out as G.
u8 four_bases(const u8* letters) {
    u32 four = 0;
    std::memcpy(&four, letters, sizeof four);
    return u8((four >> 1 & 0x03030303U) * 0x40100401U >> 24);
}

Opening opening_of(const u8* letters, u32 length) {
    Opening opening = {{}, lesser(length / STEP, OPENING_BYTES)};
    for (u32 at = 0; at < opening.size; ++at) opening.bases[at] = four_bases(letters + size_t(STEP) * at);
    bool unknown = false;
    for (u32 at = 0; at < STEP * opening.size; ++at) unknown |= (letters[at] & 0x0F) == ('N' & 0x0F);  // or a dot
    return unknown ? Opening{} : opening;
}

// For each row: the opening of its first mate, and the lowest kind of marker that its reads hold, or `none`.
// `marker_array` is sorted by word.
nb::tuple inspect_lost(const nb::sequence& owners, nb::handle row_array, nb::handle marker_array, u32 none) {
    const std::vector<Mate> mates = mates_from(owners);
    const auto rows = view<const i64>(row_array);
    const auto markers = view<const Marker, u32>(marker_array);
    std::vector<Opening> openings;
    std::vector<u8> kinds;
    {
        const nb::gil_scoped_release unlocked;
        auto slot = [](u32 word) { return word * 0x9E3779B1U >> 15; };
        std::bitset<1U << 17> maybe;
        for (const Marker marker : markers) maybe[slot(marker.word)] = true;
        for (const i64 row : rows) {
            u32 kind = none;
            for (const Mate& mate : mates) {
                const Record& record = mate.records[row];
                for (u32 at = 0, word = 0; at + STEP <= record.length && kind; at += STEP) {
                    word = word << 8 | four_bases(mate.text + record.sequence + at);
                    if (!maybe[slot(word)] || at + STEP < WORD) continue;
                    const Marker* found = std::partition_point(markers.begin(), markers.end() - 1,
                                                               [&](Marker marker) { return marker.word < word; });
                    if (found->word == word && at + STEP - WORD <= (found->kind ? OTHER_REACH : FIRST_KIND_REACH))
                        kind = lesser(kind, found->kind);
                }
            }
            const Record& first = mates[0].records[row];
            openings.push_back(opening_of(mates[0].text + first.sequence, first.length));
            kinds.push_back(u8(kind));
        }
    }
    return nb::make_tuple(give(std::move(openings)), give(std::move(kinds)));
}

// These rows as FASTQ, with mates after each other.
nb::object format_fastq(const nb::sequence& owners, nb::handle row_array) {
    const std::vector<Mate> mates = mates_from(owners);
    const auto rows = view<const i64>(row_array);
    std::vector<u8> text;
    {
        const nb::gil_scoped_release unlocked;
        auto append = [&](std::string_view before, const u8* field, u32 length) {
            text.insert(text.end(), before.begin(), before.end());
            text.insert(text.end(), field, field + length);
            text.push_back('\n');
        };
        for (const i64 row : rows)
            for (const Mate& mate : mates) {
                const Record& record = mate.records[row];
                append("@", mate.text + record.name, record.name_length);
                append("", mate.text + record.sequence, record.length);
                append("+\n", mate.text + record.quality, record.length);
            }
    }
    return give(std::move(text));
}

}  // namespace

void bind_lost(nb::module_& module) {
    module.def("inspect_lost", inspect_lost);
    module.def("format_fastq", format_fastq);
}

}  // namespace grayling
