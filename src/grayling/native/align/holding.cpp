// Copies the reads that are held for the second pass out of their batch's text.
#include <algorithm>
#include <vector>

#include "bindings.h"

namespace grayling {
namespace {

constexpr size_t PADDING = 64;  // that a kernel may read past a record

// The text and records of the chosen rows alone.
nb::tuple copy_reads(nb::handle reads, nb::handle row_array, bool with_names) {
    const u8* source = view<const u8>(reads.attr("text")).data;
    const auto all = view<const Record, u32>(reads.attr("records"));
    const auto rows = view<const i64>(row_array);
    std::vector<u8> text;
    std::vector<Record> records;
    {
        const nb::gil_scoped_release unlocked;
        size_t size = PADDING;
        for (const i64 row : rows) size += 2 * size_t(all[row].length) + (with_names ? all[row].name_length : 0);
        text.reserve(size);
        records.reserve(rows.size);
        auto append = [&](u32 start, u32 length) {
            text.insert(text.end(), source + start, source + start + length);
            return u32(text.size() - length);
        };
        for (const i64 row : rows) {
            const Record& record = all[row];
            const u32 name_length = with_names ? record.name_length : 0;
            records.push_back({append(record.name, name_length), name_length, append(record.sequence, record.length),
                               append(record.quality, record.length), record.length});
        }
        text.resize(size);
    }
    return nb::make_tuple(give(std::move(text)), give(std::move(records)));
}

// Folds each read's bases and qualities into its digest.
void digest_reads(nb::handle reads, nb::handle digest_array) {
    const u8* text = view<const u8>(reads.attr("text")).data;
    const auto records = view<const Record, u32>(reads.attr("records"));
    const auto digests = view<u64>(digest_array);
    const nb::gil_scoped_release unlocked;
    for (i64 row = 0; row < records.size; ++row) {
        const Record& record = records[row];
        u64 digest = digests[row];
        for (u32 at = 0; at < record.length; ++at) {
            const u8 letter = text[record.sequence + at] & 0xDF;  // case does not matter, and U is T
            const bool known = letter == 'A' || letter == 'C' || letter == 'G' || letter == 'T' || letter == 'U';
            digest = 1031 * digest + 8 * u64(text[record.quality + at]) + (known ? letter & 6 : 1);
        }
        digests[row] = mix(digest);
    }
}

}  // namespace

void bind_holding(nb::module_& module) {
    module.def("copy_reads", copy_reads);
    module.def("digest_reads", digest_reads);
}

}  // namespace grayling
