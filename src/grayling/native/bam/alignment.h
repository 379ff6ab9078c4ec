// One of a fragment's alignments, as it is written.
#pragma once

#include <string>
#include <vector>

#include "native/align/loci.h"

namespace grayling {

struct AlignedPart {
    const Block* blocks = nullptr;  // along the untrimmed read
    int count = 0;                  // 0 if it did not align
    bool reverse = false, turned = false;
    int score = 0;
    i32 sequence = -1;  // in the header
    i64 origin = 0;     // of that sequence, in the text

    i64 start() const { return blocks[0].start(); }
    i64 stop() const { return blocks[count - 1].stop(); }
    i32 position() const { return count ? i32(start() - origin) : -1; }
};

struct Alignment {
    AlignedPart parts[PARTS];
    Chimerism chimerism = LINEAR;
    int linear_score = 0;

    int split_mate() const { return chimerism - FIRST_SPLIT; }  // negative if there is none

    // Mates that make a pair share it.
    u8 intron_strand(int part) const {
        auto of = [&](int each) { return grayling::intron_strand(parts[each].blocks, parts[each].count); };
        return part == PIECE || chimerism == DISCORDANT ? of(part) : of(0) | of(1);
    }
};

enum Operation : u32 { ALIGNED, INSERTED, DELETED, SKIPPED, CLIPPED };

using Cigar = std::vector<u32>;

inline void add_cigar(const AlignedPart& part, int read_length, Cigar& cigar) {
    auto add = [&](i64 length, Operation operation) {
        if (!length) return;
        if (cigar.empty() || (cigar.back() & 15) != operation) cigar.push_back(operation);
        cigar.back() += u32(length) << 4;
    };
    add(part.blocks[0].begin, CLIPPED);
    for (const Block* block = part.blocks; block < part.blocks + part.count; ++block) {
        if (block > part.blocks) {
            add(block->begin - block[-1].end, INSERTED);
            add(block->start() - block[-1].stop(), follows_junction(block) ? SKIPPED : DELETED);
        }
        add(block->end - block->begin, ALIGNED);
    }
    add(read_length - part.blocks[part.count - 1].end, CLIPPED);
}

inline std::string text_of(const Cigar& cigar) {
    std::string text;
    for (const u32 step : cigar) text += std::to_string(step >> 4) + "MIDNS"[step & 15];
    return text;
}

}  // namespace grayling
