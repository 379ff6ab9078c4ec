// Weighs placed fragments, and merges equal rows: sorted by hash, a row that equals the one before it joins its class.
// Rows are compared in full, so a collision of hashes only leaves a class in parts, which the host's table joins.
#include "gpu/cuda/entry.h"
#include "kernels/weigh/weigh.h"

struct Row {
    const u32* entries;
    i64 size;
};

struct Totals {
    u64 wrong_strand, lone;
};

ENTRY measure_rows(i64 count, const Fragment* fragments, i64* sizes) {
    if (const i64 number = thread_number(); number < count)
        sizes[number] = fragments[number].outcome == ASSIGNED ? fragments[number].placement_count + 1 : 0;
}

// A fragment without a row gets the one key that no row has, and so sorts last.
ENTRY weigh_rows(i64 count, const __grid_constant__ Model model, Placed placed, const i64* ends, u64* scratch,
                 u32* entries, Row* rows, u64* keys, Totals* totals) {
    const i64 number = thread_number();
    if (number >= count) return;
    const Fragment& fragment = placed.fragments[number];
    const i64 start = start_of(ends, number);
    int size = 0;
    if (fragment.outcome == ASSIGNED) {
        size = weigh_fragment(model, placed, fragment, scratch + start, entries + start);
        if (!size) tally(totals->wrong_strand, 1);
        if (size && placed.placements[fragment.first_placement].flags & LONE) tally(totals->lone, 1);
    }
    u64 hash = 0;
    for (int at = 0; at < size; ++at) hash = mix(hash + entries[start + at] + 1);
    rows[number] = {entries + start, size};
    keys[number] = size ? hash >> 1 : ~0ull;
}

KERNEL_FN bool same_row(const Row& one, const Row& other) {
    bool same = one.size == other.size;
    for (i64 at = 0; same && at < one.size; ++at) same = one.entries[at] == other.entries[at];
    return same;
}

// Three runs of `count` sizes, for one prefix sum: new classes, their entries, and fragments with a row.
ENTRY measure_classes(i64 count, const Row* rows, const i64* order, i64* sizes) {
    const i64 item = thread_number();
    if (item >= count) return;
    const Row row = rows[order[item]];
    const bool fresh = row.size && (item == 0 || !same_row(row, rows[order[item - 1]]));
    sizes[item] = fresh;
    sizes[count + item] = fresh ? row.size : 0;
    sizes[2 * count + item] = row.size > 0;
}

// For each class: where its entries start, its entries, and how many fragments come before it.
ENTRY gather_classes(i64 count, const Row* rows, const i64* order, const i64* ends, i64* offsets, u32* entries,
                     i64* firsts) {
    const i64 item = thread_number();
    if (item >= count || ends[item] == start_of(ends, item)) return;
    const Row row = rows[order[item]];
    const i64 number = ends[item] - 1, offset = ends[count + item - 1] - ends[count - 1];
    offsets[number] = offset;
    firsts[number] = item;
    for (i64 at = 0; at < row.size; ++at) entries[offset + at] = row.entries[at];
}
