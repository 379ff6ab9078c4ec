// From letters to bit planes, on both strands, without tails and adapters.
#pragma once

#include "batch.h"
#include "trim.h"

namespace grayling {

struct Letters {
    Planes planes;
    u64 unknown;
};

// Reads all 64 bytes. Case does not matter, and U is T.
KERNEL_FN Letters pack_letters(const u8* text) {
    u64 codes[8];  // for each letter a byte: its two bits, and a third if it is unknown
    u8* bytes = reinterpret_cast<u8*>(codes);
    for (int at = 0; at < 64; ++at) {
        const u8 letter = text[at] & 0xDF;
        const bool known = (letter == 'A') | (letter == 'C') | (letter == 'G') | (u8(letter & 0xFE) == 'T');
        bytes[at] = known ? letter & 6 : 1;
    }
    return {{gather_bit(codes, 1), gather_bit(codes, 2)}, gather_bit(codes, 0)};
}

// The length of a run of `letter`, if it is long enough to be a tail.
KERNEL_FN int tail_length(const u8* from, int step, int length, u8 letter) {
    if (length < SHORTEST_TAIL) return 0;
    const u64 eight = eight_bytes(step > 0 ? from : from - 7);
    if ((eight ^ letter * 0x0101010101010101ull) & 0xDFDFDFDFDFDFDFDFull) return 0;
    int run = 8;
    while (run < length && (from[run * step] & 0xDF) == letter) ++run;
    return run < SHORTEST_TAIL ? 0 : run;
}

KERNEL_FN void pack_strands(const Work& work, i64 number, const Record& record, int front, int length) {
    const Batch& batch = work.batch;
    const u8* letters = batch.texts[mate_of(batch, number)] + record.sequence;
    Planes *forward = batch.planes + 2 * number * batch.words, *backward = forward + batch.words;
    u64 *unknown = batch.unknown + 2 * number * batch.words, *back_unknown = unknown + batch.words;
    const int words = (length + 63) / 64;
    for (int word = 0; word < words; ++word) {
        const Letters packed = pack_letters(letters + front + 64 * word);
        const u64 inside = first_bits(lesser(length - 64 * word, 64));
        forward[word] = {packed.planes.low & inside, packed.planes.high & inside};
        unknown[word] = packed.unknown & inside;
    }
    for (int word = words; word < batch.words; ++word) {
        forward[word] = backward[word] = {};
        unknown[word] = back_unknown[word] = 0;
    }
    u64 hashes[2] = {};
    for (int word = 0; word < words; ++word) {
        const int count = lesser(64, length - 64 * word), from = length - 64 * word - count;
        const u64 gone = funnel(unknown[from >> 6], unknown[(from >> 6) + 1], from & 63);
        back_unknown[word] = gone ? reverse_bits(gone) >> (64 - count) : 0;
        backward[word] = flipped(planes_at(forward, from), count);
        backward[word].high &= ~back_unknown[word];  // an unknown base is stored as A on both strands
        hashes[0] = mix(hashes[0] + forward[word].low + forward[word].high * 0x9E3779B97F4A7C15ull);
        hashes[1] = mix(hashes[1] + backward[word].low + backward[word].high * 0x9E3779B97F4A7C15ull);
    }
    batch.reads[number] = {record.quality + front, u32((hashes[0] + hashes[1]) >> 32), u16(length), u16(front),
                           u16(record.length - length - front), false, u8(work.rules.worst_mismatch)};
}

// A first pass cuts only exact tails, which is quick, since it holds the reads that need more.
KERNEL_FN void pack_read(const Work& work, i64 number) {
    const Batch& batch = work.batch;
    const Record& record = batch.records[mate_of(batch, number)][fragment_of(batch, number)];
    const u8* letters = batch.texts[mate_of(batch, number)] + record.sequence;
    int length = int(record.length), front = 0;
    for (int part = 0; part < 3; ++part) prefetch(batch.texts[mate_of(batch, number)] + record.quality + part * length / 2);
    if (!work.rules.whole_reads && work.rules.holding_loss) {
        length -= tail_length(letters + length - 1, -1, length, 'G');
        length -= tail_length(letters + length - 1, -1, length, 'A');
        front = tail_length(letters, 1, length, 'T');
        length -= front;
    }
    pack_strands(work, number, record, front, length);
    if (work.rules.holding_loss) return;
    if (!work.rules.whole_reads) {
        const int back = foreign_bases(work, strand_of(batch, number, false));
        front = lesser(foreign_bases(work, strand_of(batch, number, true)), length - back);
        if (front || back) pack_strands(work, number, record, front, length - front - back);
    }
    if (Read& read = batch.reads[number]; work.rules.turned_mates >> mate_of(batch, number) & 1)
        read = {read.quality, read.hash, read.length, read.trimmed_back, read.trimmed_front, true, read.worst_mismatch};
}

KERNEL_FN void start_fragment(const Work& work, i64 fragment) {
    u64 hash = 1;
    for (int mate = 0; mate < work.batch.mates; ++mate) hash += work.batch.reads[fragment * work.batch.mates + mate].hash;
    work.batch.fragments[fragment] = {0, u32(mix(hash)), 0, 0, 0, RETRY};
}

// Counts a placed fragment's bases, as counts[sample level][quality][base]: the denominator of the error rates.
KERNEL_FN void count_bases(const Batch& batch, i64 number, i64 lowest_level, u64* counts) {
    const Fragment& fragment = batch.fragments[fragment_of(batch, number)];
    const int level = sample_level(fragment.hash);
    if (level < lowest_level || fragment.outcome != ASSIGNED) return;
    const Strand read = strand_of(batch, number, batch.reads[number].turned);
    for (int at = fragment.hash >> 30; at < read.length; at += 4)  // every fourth base stands for four
        if (!read.is_unknown(at)) tally(counts[(level * QUALITIES + read.quality(at)) * 4 + base_at(read.planes, at)], 4);
}

}  // namespace grayling
