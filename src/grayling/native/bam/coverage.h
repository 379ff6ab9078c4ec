// The depth of primary alignments along the genome, from records in the order of their positions.
#pragma once

#include <queue>

#include "records.h"

namespace grayling {

struct Plateau {
    u32 chromosome, start, end, depth;
};

// Of the reads whose first mate lies on one of these strands: bit 0 is the forward one, and bit 1 the reverse.
class Coverage {
  public:
    u64 reads = 0;

    explicit Coverage(int strands) : strands_(strands) {}

    // The stretches that these records complete. No records end the file.
    std::vector<Plateau> add(const u8* records, size_t size) {
        std::vector<Plateau> done;
        for (const u8* record = records; record < records + size; record += RecordHead::at(record).bytes()) {
            const RecordHead head = RecordHead::at(record);
            if (head.flags & (UNALIGNED | SECONDARY | DUPLICATE) ||
                !(strands_ >> (bool(head.flags & REVERSE) != bool(head.flags & SECOND_MATE)) & 1))
                continue;
            reads += !(head.flags & SUPPLEMENTARY);
            u64 key = head.key();
            advance(key, done);
            for (int at = 0; at < head.operations; ++at) {
                u32 operation;
                std::memcpy(&operation, record + sizeof head + head.name_size + at * sizeof operation,
                            sizeof operation);
                const u32 kind = operation & 15, length = kind == INSERTED || kind == CLIPPED ? 0 : operation >> 4;
                if (kind == ALIGNED) changes_.emplace(key, 1), changes_.emplace(key + length, -1);
                key += length;
            }
        }
        if (!size) advance(~0ull, done);
        return done;
    }

  private:
    void advance(u64 limit, std::vector<Plateau>& done) {
        while (!changes_.empty() && changes_.top().first < limit) {
            const u64 key = changes_.top().first;
            int change = 0;
            for (; !changes_.empty() && changes_.top().first == key; changes_.pop()) change += changes_.top().second;
            if (!change) continue;
            if (depth_) done.push_back({u32(key >> 32), u32(since_), u32(key), depth_});
            since_ = key;
            depth_ += change;
        }
    }

    using Change = std::pair<u64, int>;

    int strands_;
    u64 since_ = 0;
    u32 depth_ = 0;
    std::priority_queue<Change, std::vector<Change>, std::greater<>> changes_;
};

}  // namespace grayling
