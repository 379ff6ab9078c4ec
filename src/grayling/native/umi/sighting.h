// What is kept of a fragment to find its copies: its ends and its UMI.
#pragma once

#include <tuple>
#include <utility>

#include "kernels/base.h"

namespace grayling::umi {

// Three bit planes, with the first base in bit 0. An unknown base is a fifth letter, as in UMI-tools.
struct Umi {
    u32 low = 0, high = 0, unknown = 0;

    Umi with(int at, u32 code) const {
        const u32 others = ~(1U << at);
        return {(low & others) | (code & 1) << at, (high & others) | (code >> 1 & 1) << at,
                (unknown & others) | (code >> 2) << at};
    }
    u64 bases() const { return u64(high) << 32 | low; }
    auto key() const { return std::pair(bases(), unknown); }
    u64 hash() const { return mix(bases() + mix(unknown)); }
    bool operator==(const Umi& other) const { return bases() == other.bases() && unknown == other.unknown; }
};

// Values of `other_end` that stand for no end.
constexpr u32 ALONE = 0;    // a single read or a lone mate
constexpr u32 WITNESS = 1;  // a pair, seen again from its second mate so that lone second mates can meet it

// A fragment, as seen from the 5' end of one of its reads. Python sees seven words, and deals them by the first.
struct Sighting {
    u64 end;       // a hash of the mate's number and the reference's first bases under the read
    u64 sites;     // a bit, chosen by hash, for each place where that end fits best
    u64 rank;      // of a molecule's copies, the highest is kept
    u64 fragment;  // its place in the input
    u32 other_end;
    u32 count;  // of the fragments merged into this one
    Umi umi;
    u32 target;  // a transcript that it fits best; or else their number, plus its cell of the genome

    // Between equal copies, the earlier read.
    bool beats(const Sighting& other) const {
        return std::pair(rank, other.fragment) > std::pair(other.rank, fragment);
    }
    auto key() const { return std::tuple(end, other_end, umi.bases(), umi.unknown, sites); }
};
static_assert(sizeof(Sighting) == 7 * sizeof(u64));

}  // namespace grayling::umi
