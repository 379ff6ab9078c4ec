// Seeds for a read that differs from the reference in every minimizer: the k-mers that are one base away from its own.
#pragma once

#include "batch.h"
#include "minimizers.h"
#include "seed_table.h"

namespace grayling {

constexpr int LONGEST_MINIMIZER = 23;

// Calls `visit(key, offset)` with each k-mer of the index that is at most one base from the read's at that offset.
template <class Visit>
KERNEL_FN void for_each_neighbor(const Reference& reference, const Strand& read, Visit visit) {
    const int length = int(reference.minimizer_length), window = int(reference.seed_length) - length + 1;
    // Nine in ten minimizers rank this low, so the other neighbors are not looked up.
    const u64 highest_rank = (3ull << 32) / (window + 1);
    for (int offset = 0; offset + length <= read.length; ++offset) {
        const Planes ahead = planes_at(read.planes, offset);
        const Planes own = {ahead.low & low_bits(length), ahead.high & low_bits(length)}, back = flipped(own, length);
        Planes kmers[3 * LONGEST_MINIMIZER + 2] = {own};
        int count = 1;
        for (int at = 0; at < length; ++at) {
            for (u64 change = 1; change < 4; ++change) {
                const u64 low = change & 1, high = change >> 1;
                const int back_at = length - 1 - at;
                kmers[count] = {own.low ^ low << at, own.high ^ high << at};
                count += rank_of(u32(kmers[count].low + (back.low ^ low << back_at)),
                                 u32(kmers[count].high + (back.high ^ high << back_at))) < highest_rank;
            }
        }
        Key keys[3 * LONGEST_MINIMIZER + 1];
        for (int at = 0; at < count; ++at) {
            keys[at] = key_of(kmers[at], length);
            prefetch(reference.buckets + (keys[at].hash >> reference.bucket_shift));
        }
        for (int at = 0; at < count; ++at) prefetch_entry(reference, bucket_of(reference, keys[at].hash).first);
        for (int at = 0; at < count; ++at)
            if (matching(reference, bucket_of(reference, keys[at].hash), keys[at].hash, end_of_text(reference)).count)
                visit(keys[at], offset);
    }
}

}  // namespace grayling
