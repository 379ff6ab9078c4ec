// Builds the index: packs the text, then sorts its minimizers into buckets by counting.
#include <algorithm>
#include <cstring>

#include "bindings.h"
#include "kernels/place/minimizers.h"
#include "kernels/place/pack.h"
#include "kernels/place/seed_table.h"
#include "native/dispatch.h"

namespace grayling {
namespace {

struct Ambiguous {  // a run of one letter that is not a base
    i64 start;
    u32 length, letter;
};

// Packs `letters`, which lie `offset` bases into a sequence that starts at `start`; both are multiples of 64.
// An ambiguous letter becomes a base chosen by its offset, so that a run of N attracts no reads.
nb::object pack_sequence(nb::handle text_array, i64 start, i64 offset, nb::handle letters_array) {
    Planes* text = view<Planes>(text_array).data + (start + offset) / 64;
    const auto letters = view<const u8>(letters_array);
    std::vector<Ambiguous> runs;
    {
        nb::gil_scoped_release unlocked;
        for (i64 at = 0; at < letters.size; at += 64) {
            const int count = int(std::min<i64>(64, letters.size - at));
            u8 padded[64] = {};
            std::memcpy(padded, letters.data + at, count);
            const Letters packed = pack_letters(padded);
            const u64 unknown = packed.unknown & low_bits(count), filler = mix(offset + at + 1);
            text[at / 64] = {packed.planes.low | (filler & unknown), packed.planes.high | (mix(filler) & unknown)};
            for (u64 rest = unknown; rest; rest &= rest - 1) {
                const Ambiguous next = {start + offset + at + lowest_one(rest), 1, padded[lowest_one(rest)] & 0xDFu};
                if (runs.size() && runs.back().start + runs.back().length == next.start && runs.back().letter == next.letter)
                    ++runs.back().length;
                else
                    runs.push_back(next);
            }
        }
    }
    return give(std::move(runs));
}

void store_entry(const Reference& reference, u64 number, u64 entry) {
    u8* bytes = reinterpret_cast<u8*>(const_cast<u64*>(reference.seeds)) + number * reference.seed_bytes;
    const u32 low = u32(entry >> flip_shift(reference)), high = u32(entry >> 32);  // which overlap
    std::memcpy(bytes, &low, sizeof low);
    std::memcpy(bytes + reference.seed_bytes - sizeof high, &high, sizeof high);
}

// Counts the seeds in [start, end) of the text into `cursors`, or with `write` stores each at its bucket's cursor.
// Threads share the cursors; sorting the buckets afterward removes any trace of their order.
void deal_seeds(nb::handle tables, nb::handle cursor_array, i64 start, i64 end, bool write) {
    const Reference reference = reference_from(tables);
    const auto sequences = view<const Extent>(tables.attr("sequences"));
    u32* cursors = view<u32>(cursor_array).data;
    nb::gil_scoped_release unlocked;
    dispatch([&] {
        constexpr int GROUP = 128;  // seeds whose cache misses overlap
        u64 entries[GROUP], places[GROUP];
        int count = 0;
        auto flush = [&] {
            for (int at = 0; at < count; ++at) places[at] = __atomic_fetch_add(cursors + places[at], 1, __ATOMIC_RELAXED);
            for (int at = 0; write && at < count; ++at) store_entry(reference, places[at], entries[at]);
            count = 0;
        };
        for (i64 number = reference.blocks[start >> BLOCK_BITS]; number < sequences.size && sequences[number].start < end; ++number)
            for_each_minimizer(reference, reference.text, sequences[number], {start, end}, [&](i64 position) {
                const Key key = key_of(planes_at(reference.text, position), int(reference.minimizer_length));
                entries[count] = entry_of(reference, key.hash, position, key.flipped);
                places[count] = key.hash >> reference.bucket_shift;
                prefetch(cursors + places[count]);
                if (++count == GROUP) flush();
            });
        flush();
    });
}

// Entries are compared with the bytes below them, which decide nothing, since no two are equal.
void sort_buckets(nb::handle tables, nb::handle bucket_array) {
    const Reference reference = reference_from(tables);
    const auto buckets = view<const u32>(bucket_array);
    nb::gil_scoped_release unlocked;
    std::vector<u64> entries(buckets[buckets.size - 1] - buckets[0]);
    for (size_t at = 0; at < entries.size(); ++at) entries[at] = entry_at(reference, buckets[0] + at);
    for (i64 at = 0; at + 1 < buckets.size; ++at)
        std::sort(entries.begin() + (buckets[at] - buckets[0]), entries.begin() + (buckets[at + 1] - buckets[0]));
    for (size_t at = 0; at < entries.size(); ++at) store_entry(reference, buckets[0] + at, entries[at]);
}

// Whether the entries from `first` to `last` all have positions from `start` to `end`.
bool seeds_lie_within(nb::handle tables, i64 first, i64 last, i64 start, i64 end) {
    const Reference reference = reference_from(tables);
    nb::gil_scoped_release unlocked;
    i64 outside = 0;
    dispatch([&outside, reference, first, last, start, end] {
        i64 signs = 0;
        for (i64 at = first; at < last; ++at) signs |= (position_at(reference, at) - start) | (end - 1 - position_at(reference, at));
        outside = signs;
    });
    return outside >= 0;
}

}  // namespace

void bind_indexing(nb::module_& module) {
    module.def("pack_sequence", pack_sequence);
    module.def("deal_seeds", deal_seeds);
    module.def("sort_buckets", sort_buckets);
    module.def("seeds_lie_within", seeds_lie_within);
}

}  // namespace grayling
