// Names a fragment's ends, so that its copies get the same names whichever placements each of them has.
//
// A target and a position would not do: a copy with a shorter read fits more isoforms. But at every good placement the
// reference has the same bases under the read's 5' end, and unlike the read's own they have no miscalls.
#pragma once

#include <algorithm>
#include <stdexcept>
#include <vector>

#include "kernels/place/batch.h"
#include "native/umi/sighting.h"

namespace grayling::umi {

constexpr int END_BASES = 18;  // no aligned read is shorter

// Where a UMI's base was in its read.
struct Origin {
    i32 mate;      // -1 if that read is not aligned
    i32 distance;  // back from the first base that was left in the read
};

// A read's first base in the text, and the way that the read runs from it.
struct Point {
    i64 position;
    bool reverse;
};

// In bits, as if every base had a high quality, since qualities differ between copies.
inline int loss_of(const Placement& placement, const Edit* edits) {
    int loss = 0;
    for (int at = 0; at < placement.edit_count; ++at) {
        const int kind = edits[placement.first_edit + at].code / EDIT_VALUES;
        const int size = edits[placement.first_edit + at].code % EDIT_VALUES;
        if (kind == MISMATCH) loss += MISMATCH_LOSS;
        else if (kind == CLIP) loss += CLIP_OPEN + MATCH * size;
        else loss += GAP_OPEN + GAP_EXTEND * size;
    }
    return loss;
}

class EndReader {
  public:
    EndReader(const Planes* text, const i64* starts, i64 target_count, u32 transcripts, Placed placed)
        : text_(text), starts_(starts), target_count_(target_count), transcripts_(transcripts), placed_(placed) {}

    i64 compared = 0, matching = 0;  // UMI bases, against the reference's bases before the read
    std::vector<u32> links;          // pairs of transcripts that a fragment fits alike

    // Adds one sighting for a placed fragment, or two for a pair.
    void read(const Fragment& fragment, u64 number, const u8* codes, const Origin* origins, int length,
              std::vector<Sighting>& sightings) {
        losses_.clear();
        for (int at = 0; at < fragment.placement_count; ++at)
            losses_.push_back(loss_of(placed_.placements[fragment.first_placement + at], placed_.edits));
        const End ends[2] = {end_of(fragment, 0), end_of(fragment, 1)};
        Umi umi;
        for (int at = 0; at < length; ++at) {
            umi = umi.with(at, codes[at]);
            if (origins[at].mate < 0 || !ends[origins[at].mate].sites) continue;
            ++compared;
            matching += base_before(ends[origins[at].mate].point, origins[at].distance) == codes[at];
        }
        const bool paired = ends[0].sites && ends[1].sites;
        const End& leader = ends[ends[0].sites ? 0 : 1];
        const u32 other_end = paired ? std::max(u32(ends[1].name), WITNESS + 1) : ALONE;
        sightings.push_back({leader.name, leader.sites, rank_of(fragment), number, other_end, 1, umi,
                             locus_of(fragment, leader.point)});
        if (paired) sightings.push_back({ends[1].name, ends[1].sites, 0, number, WITNESS, 1, umi, 0});
    }

  private:
    struct End {
        u64 name = ~0ULL;
        u64 sites = 0;  // none if this mate is not placed
        Point point = {};
    };

    static bool is_reverse(const Placement& placement, int mate) { return bool(placement.flags & ANTISENSE) != mate; }

    static bool holds(const Placement& placement, int mate) {
        if (placement.flags & OVERHANG) return false;  // its place on the genome has both ends
        return !(placement.flags & LONE) || bool(placement.flags & LONE_REVERSE) == is_reverse(placement, mate);
    }

    End end_of(const Fragment& fragment, int mate) const {
        const Placement* placements = placed_.placements + fragment.first_placement;
        int least = -NO_SCORE;
        for (int at = 0; at < fragment.placement_count; ++at)
            if (holds(placements[at], mate)) least = std::min(least, losses_[at]);
        End end;
        for (int at = 0; at < fragment.placement_count; ++at) {
            if (!holds(placements[at], mate) || losses_[at] >= least + MISMATCH_LOSS) continue;
            const Point point = point_of(placements[at], mate);
            end.sites |= 1ULL << (mix(2 * point.position + point.reverse) & 63);
            if (losses_[at] > least) continue;
            const u64 name = mix(2 * bases_at(point) + mate + 1);
            if (name < end.name) end = {name, end.sites, point};
        }
        return end;
    }

    u32 locus_of(const Fragment& fragment, Point point) {
        constexpr int GENOME_CELL_BITS = 13;
        const int least = *std::min_element(losses_.begin(), losses_.end());
        u32 locus = transcripts_ + u32(point.position >> GENOME_CELL_BITS);
        for (int at = 0; at < fragment.placement_count; ++at) {
            const u32 target = placed_.placements[fragment.first_placement + at].target;
            if (target >= transcripts_ || losses_[at] >= least + MISMATCH_LOSS) continue;
            if (locus < transcripts_) links.push_back(locus), links.push_back(target);
            locus = std::min(locus, target);
        }
        return locus;
    }

    Point point_of(const Placement& placement, int mate) const {
        if (placement.target >= target_count_) throw std::out_of_range("a placement's target is not in the table");
        const bool reverse = is_reverse(placement, mate);
        const i64 offset = i64(placement.start) + (reverse ? placement.length - 1 : 0);
        return {starts_[placement.target] + offset, reverse};
    }

    u64 bases_at(Point point) const {
        const Planes bases = point.reverse ? flipped(planes_at(text_, point.position - END_BASES + 1), END_BASES)
                                           : planes_at(text_, point.position);
        return (bases.high & low_bits(END_BASES)) << END_BASES | (bases.low & low_bits(END_BASES));
    }

    int base_before(Point point, int distance) const {
        if (point.reverse) return base_at(text_, point.position + distance) ^ 2;
        return base_at(text_, point.position - distance);
    }

    // The score, above a hash of all that later steps see. So between equal ranks it does not matter which is kept.
    u64 rank_of(const Fragment& fragment) const {
        u64 hash = 0;
        for (int at = 0; at < fragment.placement_count; ++at) {
            const Placement& placement = placed_.placements[fragment.first_placement + at];
            u64 own = mix(u64(placement.target) << 32 | placement.start) + (placement.length << 8 | placement.flags);
            for (int edit = 0; edit < placement.edit_count; ++edit)
                own = mix(own) + placed_.edits[placement.first_edit + edit].code;
            hash += mix(own);
        }
        hash = mix(hash + (u64(fragment.hash) << 32 | fragment.bases << 8 | fragment.outcome));
        const int score = MATCH * fragment.bases - *std::min_element(losses_.begin(), losses_.end());
        return u64(std::max(score, 1)) << 48 | hash >> 16;
    }

    const Planes* text_;
    const i64* starts_;  // of each target, in the text
    i64 target_count_;
    u32 transcripts_;
    Placed placed_;
    std::vector<int> losses_;  // of the fragment's placements
};

}  // namespace grayling::umi
