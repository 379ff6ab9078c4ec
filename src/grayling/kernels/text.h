// The reference as the kernels see it: one long text of all sequences, and a table of its seeds.
#pragma once

#include "base.h"

namespace grayling {

// 64 bases as two bit planes, the first base in bit 0. A base's code is bits 1 and 2 of its ASCII letter:
// A 0, C 1, T 2, G 3. So `low` marks G and C, and inverting `high` gives the complement.
struct Planes {
    u64 low, high;
};

struct Extent {
    i64 start, end;
};

// Where a transcript stops on the genome. Ends are sorted by position.
struct TranscriptEnd {
    i64 position;
    i64 inner;  // the other edge of that exon
    u32 transcript, reverse;
};

struct Exon {
    i64 start, end;
    u32 transcript, reverse;
};

// Where an exon or a chromosome starts or ends: the position, and below it the strands on which an exon has the next base.
struct Border {
    i64 bits;

    KERNEL_FN i64 position() const { return bits >> 2; }
    KERNEL_FN int strands() const { return int(bits & 3); }  // 1 forward, 2 reverse
};

constexpr int BLOCK_BITS = 10;
constexpr int REGION_BITS = 13;

struct Reference {
    const Planes* text;       // padded at both ends, so that a read that hangs over a sequence stays inside
    const Extent* sequences;  // transcripts, then chromosomes
    const u32* blocks;        // for each 1,024 bases, the first sequence that ends after their start
    const u32* buckets;       // where each bucket starts in `seeds`; a key's top bits choose its bucket
    const u64* seeds;         // see place/seed_table.h
    const TranscriptEnd* ends;
    const u32* first_ends;   // for each 8,192 bases, and one more
    const Exon* exons;       // by transcript and start
    const u32* first_exons;  // by transcript, and one more
    const u64* junctions;    // see splice/junctions.h: by their starts, and then again by their ends
    const Border* borders;   // by position
    const u32* first_borders;  // as `first_ends`
    i64 transcript_count, end_count, junction_count, border_count;
    i64 bucket_shift;
    i64 seed_bytes, check_bits;  // of an entry of `seeds`, and of the hash in it
    i64 seed_length;       // every exact match of this many bases shares a minimizer
    i64 minimizer_length;  // odd, so that none is its own reverse complement
};

// The 64 bits that start `shift` bits into `first`.
KERNEL_FN u64 funnel(u64 first, u64 second, int shift) { return first >> shift | (second << 1) << (~shift & 63); }

KERNEL_FN Planes planes_at(const Planes* text, i64 position) {
    const Planes* word = text + (position >> 6);
    const int shift = int(position & 63);
    return {funnel(word[0].low, word[1].low, shift), funnel(word[0].high, word[1].high, shift)};
}

KERNEL_FN void prefetch_text(const Planes* text, i64 position, int length) {
    prefetch(text + (position >> 6));
    prefetch(text + ((position + length) >> 6) + 1);
}

KERNEL_FN int base_at(const Planes* text, i64 position) {
    const Planes word = text[position >> 6];
    return int((word.low >> (position & 63) & 1) | (word.high >> (position & 63) & 1) << 1);
}

// The reverse complement of the first `count` bases, 1 to 64.
KERNEL_FN Planes flipped(Planes bases, int count) {
    return {reverse_bits(bases.low) >> (64 - count), reverse_bits(~bases.high) >> (64 - count)};
}

KERNEL_FN u64 differences(Planes a, Planes b) { return (a.low ^ b.low) | (a.high ^ b.high); }

// Takes 64 bases into a digest. Two texts get the same one by a chance of about 2^-64.
KERNEL_FN u64 digested(u64 digest, Planes bases) {
    const u64 one = digest ^ bases.low ^ 0x9E3779B97F4A7C15ull, other = bases.high ^ 0xBF58476D1CE4E5B9ull;
    return one * other ^ high_product(one, other);
}

// Where `bases` holds the base with this code.
KERNEL_FN u64 positions_of(Planes bases, int code) {
    return ~differences(bases, {0 - u64(code & 1), 0 - u64(code >> 1)});
}

// Of the 64 positions from `position` on, those at which the first `count` bases of `word` occur.
KERNEL_FN u64 occurrences(const Planes* text, i64 position, Planes word, int count) {
    const Planes first = planes_at(text, position), second = planes_at(text, position + 64);
    auto matching = [&](int at) {
        const Planes shifted = {funnel(first.low, second.low, at), funnel(first.high, second.high, at)};
        return positions_of(shifted, base_at(&word, at));
    };
    constexpr int UNROLLED = 5;  // after which few blocks have a position left
    u64 found = ~0ull;
    for (int at = 0; at < UNROLLED; ++at) found &= at < count ? matching(at) : ~0ull;
    for (int at = UNROLLED; at < count && found; ++at) found &= matching(at);
    return found;
}

// The sequence at `position`, which is `sequence` or one after it.
KERNEL_FN u32 sequence_from(const Reference& reference, u32 sequence, i64 position) {
    // The usual steps take no branch, so that the cache misses of one call overlap those of the next.
    for (int step = 0; step < 2; ++step) sequence += reference.sequences[sequence].end <= position;
    while (reference.sequences[sequence].end <= position) ++sequence;
    return sequence;
}

KERNEL_FN u32 sequence_at(const Reference& reference, i64 position) {
    return sequence_from(reference, reference.blocks[position >> BLOCK_BITS], position);
}

}  // namespace grayling
