// The index's seeds. From its top bit down, an entry has the low bits of its k-mer's hash, its position in the text,
// and whether the text holds the flipped k-mer. A bucket's entries ascend. They have 5 to 8 bytes, and lie end to end.
#pragma once

#include "kernels/text.h"

namespace grayling {

// The entry in the top bytes, above those of the entry before it. So a table of narrow entries leaves its first unused.
KERNEL_FN u64 entry_at(const Reference& reference, u64 number) {
    const u64 start = (number + 1) * reference.seed_bytes - sizeof(u64);
#ifdef __CUDACC__
    return funnel(reference.seeds[start >> 3], reference.seeds[(start + 7) >> 3], int(8 * (start & 7)));
#else
    u64 entry = 0;
    __builtin_memcpy(&entry, reinterpret_cast<const u8*>(reference.seeds) + start, sizeof entry);
    return entry;
#endif
}

KERNEL_FN void prefetch_entry(const Reference& reference, u64 number) {
    prefetch(reinterpret_cast<const u8*>(reference.seeds) + number * reference.seed_bytes);
}

KERNEL_FN int flip_shift(const Reference& reference) { return int(64 - 8 * reference.seed_bytes); }
KERNEL_FN int check_shift(const Reference& reference) { return int(64 - reference.check_bits); }

KERNEL_FN u64 entry_of(const Reference& reference, u64 hash, i64 position, bool flipped = false) {
    return hash << check_shift(reference) | (u64(position) << 1 | flipped) << flip_shift(reference);
}

// Twice the position, plus 1 if it is flipped.
KERNEL_FN u64 place_of(const Reference& reference, u64 entry) {
    return entry << reference.check_bits >> (reference.check_bits + flip_shift(reference));
}

KERNEL_FN i64 position_at(const Reference& reference, u64 number) {
    return i64(place_of(reference, entry_at(reference, number)) >> 1);
}

struct Entries {
    u32 first, count;
};

KERNEL_FN Entries bucket_of(const Reference& reference, u64 hash) {
    const u32* bucket = reference.buckets + (hash >> reference.bucket_shift);
    return {bucket[0], bucket[1] - bucket[0]};
}

// Those of `entries` that have this hash, and lie before the position `end`.
KERNEL_FN Entries matching(const Reference& reference, Entries entries, u64 hash, i64 end) {
    constexpr u32 FEW = 16;
    const u64 low = entry_of(reference, hash, 0), high = entry_of(reference, hash, end);
    auto past = [&](u64 limit) {
        u64 first = entries.first, count = entries.count;
        for (; count > 1; count -= count / 2)
            first += entry_at(reference, first + count / 2 - 1) < limit ? count / 2 : 0;
        return u32(first + (entry_at(reference, first) < limit));
    };
    if (entries.count > FEW) {
        const u32 first = past(low);
        return {first, greater(past(high), first) - first};
    }
    u32 before = 0, below = 0;
    for (u64 number = entries.first, stop = number + entries.count; number < stop; ++number) {
        const u64 entry = entry_at(reference, number);
        before += entry < low, below += entry < high;
    }
    return {entries.first + before, below - before};
}

// Past every position.
KERNEL_FN i64 end_of_text(const Reference& reference) { return i64(place_of(reference, ~0ULL) >> 1); }
KERNEL_FN i64 end_of_transcripts(const Reference& reference) {
    return reference.sequences[reference.transcript_count - 1].end;
}

}  // namespace grayling
