// Reads that wait for a later pass, in about half of their size. Only the process that packed them reads them.
//
// After `Totals`, each read has its length, perhaps its name, and then one byte a base: its quality above its code. A
// read with another letter than A, C, G and T, or a quality of 64 or more, keeps its letters and qualities as they are.
// A name is stored without the start that it shares with the one before.
#include <algorithm>
#include <cstring>
#include <vector>

#include "bindings.h"

namespace grayling {
namespace {

constexpr size_t PADDING = 64;  // that a kernel may read past a record, and that these loops may write past one
constexpr u16 VERBATIM = 1 << 15;
constexpr u32 MOST_SHARED = 255, LANES = 16;
using Bytes = u8 __attribute__((vector_size(LANES)));

struct Totals {
    u32 reads, text, with_names;
};

template <class T>
T load(const u8* bytes) {
    T item;
    std::memcpy(&item, bytes, sizeof item);
    return item;
}

template <class T>
T take(const u8*& in) {
    return load<T>(std::exchange(in, in + sizeof(T)));
}

template <class T>
void put(u8*& out, T item) {
    std::memcpy(std::exchange(out, out + sizeof item), &item, sizeof item);
}

Bytes letters_of(Bytes codes) { return 'A' + codes + codes + ((codes == 2) & ('T' - 'A' - 4)); }

// False if that would lose something.
bool pack_bases(const u8* letters, const u8* qualities, u32 length, u8* out) {
    const Bytes lanes = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    Bytes lost = {};
    for (u32 at = 0; at < length; at += LANES) {
        const auto own = load<Bytes>(letters + at);
        const Bytes codes = own >> 1 & 3, phred = load<Bytes>(qualities + at) - 33;
        put(out, phred << 2 | codes);
        lost |= ((own ^ letters_of(codes)) | (phred & 0xC0)) & (lanes < u8(std::min(length - at, LANES)));
    }
    u64 halves[2];
    std::memcpy(halves, &lost, LANES);
    return !(halves[0] | halves[1]);
}

nb::object pack_reads(nb::handle reads, nb::handle row_array, bool with_names) {
    const u8* text = view<const u8>(reads.attr("text")).data;
    const auto all = view<const Record, u32>(reads.attr("records"));
    const auto rows = view<const i64>(row_array);
    Buffer packed;
    {
        const nb::gil_scoped_release unlocked;
        Totals totals = {u32(rows.size), 0, with_names};
        for (const i64 row : rows) totals.text += 2 * all[row].length + with_names * all[row].name_length;
        packed.resize(sizeof totals + totals.text + rows.size * (sizeof(u16) + sizeof(u32)) + PADDING);
        u8* out = packed.data();
        put(out, totals);
        Record last = {};
        for (const i64 row : rows) {
            const Record& record = all[row];
            u8* head = std::exchange(out, out + sizeof(u16));
            if (with_names) {
                const u8 *name = text + record.name,
                         *end = name + std::min({record.name_length, last.name_length, MOST_SHARED});
                const u32 shared = u32(std::mismatch(name, end, text + last.name).first - name);
                put(out, record.name_length << 8 | shared);
                out = std::copy(name + shared, name + record.name_length, out);
                last = record;
            }
            const bool fits = pack_bases(text + record.sequence, text + record.quality, record.length, out);
            put(head, u16(fits ? record.length : record.length | VERBATIM));
            out = fits ? out + record.length
                       : std::copy_n(text + record.quality, record.length,
                                     std::copy_n(text + record.sequence, record.length, out));
        }
        packed.resize(std::fill_n(out, LANES, 0) - packed.data());
    }
    return give(std::move(packed));
}

// Their text and their records.
nb::tuple unpack_reads(nb::handle packed) {
    const u8* in = view<const u8>(packed).data;
    const auto totals = take<Totals>(in);
    Buffer text(totals.text + PADDING);
    std::vector<Record> records(totals.reads);
    {
        const nb::gil_scoped_release unlocked;
        u8* const start = text.data();
        u8* out = start;
        const u8* last_name = start;
        for (Record& record : records) {
            const auto head = take<u16>(in);
            const u32 length = head & (VERBATIM - 1), named = totals.with_names ? take<u32>(in) : 0;
            const u32 name = u32(out - start), name_length = named >> 8, shared = named & MOST_SHARED;
            record = {name, name_length, name + name_length, name + name_length + length, length};
            if (named) {
                out = std::copy_n(in, name_length - shared, std::copy_n(last_name, shared, out));
                in += name_length - shared, last_name = start + name;
            }
            if (head & VERBATIM) {
                out = std::copy_n(in, 2 * length, out), in += size_t(2) * length;
                continue;
            }
            for (u8* next = out; next < out + length;) put(next, letters_of(load<Bytes>(in + (next - out)) & 3));
            out += length;
            for (u8* next = out; next < out + length;) put(next, (load<Bytes>(in + (next - out)) >> 2) + 33);
            out += length, in += length;
        }
        std::fill_n(out, PADDING, 0);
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
    module.def("pack_reads", pack_reads);
    module.def("unpack_reads", unpack_reads);
    module.def("digest_reads", digest_reads);
}

}  // namespace grayling
