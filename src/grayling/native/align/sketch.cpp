// Piles placed fragments up on their transcripts, for the places where the reads differ from the reference.
#include <algorithm>
#include <array>
#include <numeric>
#include <tuple>
#include <vector>

#include "bindings.h"

namespace grayling {
namespace {

constexpr int MARGIN = 8;  // bases at each end of a read, where clipping and new junctions distort the counts
constexpr int BIN_BITS = 5;
constexpr i32 LEAST_DEPTH = 6, FEWEST_READS = 2, LEAST_PERCENT = 2;

struct Piece {
    u32 start, hash;
    const Fragment* fragment;
    const Placement* placement;
};

struct Site {
    i32 transcript, place, reads, depth;  // the place is 4 * the position + the base that the reads have
};

struct Bin {
    i32 transcript, number, depth;  // the least depth in it
};

// The placement with the fewest edits, and of those the first; null if that is not a plain one on a transcript.
const Placement* plain_placement(const Reference& reference, const Placed& placed, const Fragment& fragment) {
    const Placement* first = placed.placements + fragment.first_placement;
    const Placement* best = std::min_element(first, first + fragment.placement_count, [](const auto& a, const auto& b) {
        return std::tie(a.edit_count, a.target) < std::tie(b.edit_count, b.target);
    });
    if (!fragment.placement_count || best->target >= reference.transcript_count || best->flags & (OVERHANG | NOVEL))
        return nullptr;
    const Extent sequence = reference.sequences[best->target];
    const bool at_end = !best->start || best->start + best->length >= sequence.end - sequence.start;
    for (const Edit edit : View<const Edit>{placed.edits + best->first_edit, best->edit_count})
        if (edit.code > CLIP * EDIT_VALUES + (at_end ? 0 : MARGIN)) return nullptr;
    return best;
}

class Pileup {
  public:
    std::vector<Site> sites;
    std::vector<Bin> bins;

    Pileup(const Reference& reference, const Edit* edits) : reference_(reference), edits_(edits) {}

    void add_transcript(i32 transcript, View<Piece> pieces) {
        const Extent sequence = reference_.sequences[transcript];
        depths_.assign(sequence.end - sequence.start + 1, 0);
        places_.clear();
        auto key = [](const Piece& piece) { return u64(piece.start) << 32 | piece.hash; };
        std::sort(pieces.begin(), pieces.end(), [&](const Piece& a, const Piece& b) { return key(a) < key(b); });
        // Fragments with the same bases count once, since they may be copies of one molecule.
        for (i64 at = 0; at < pieces.size; ++at)
            if (!at || key(pieces[at]) != key(pieces[at - 1])) add_piece(pieces[at], sequence.start);
        std::partial_sum(depths_.begin(), depths_.end(), depths_.begin());

        std::sort(places_.begin(), places_.end());
        for (auto run = places_.begin(); run != places_.end();) {
            const auto end = std::upper_bound(run, places_.end(), *run);
            const Site site = {transcript, *run, i32(end - run), depths_[*run >> 2]};
            if (site.depth >= LEAST_DEPTH && site.reads >= FEWEST_READS &&
                100 * i64(site.reads) >= LEAST_PERCENT * i64(site.depth))
                sites.push_back(site);
            run = end;
        }
        for (i64 bin = 0; bin < i64(depths_.size()) >> BIN_BITS; ++bin) {
            i32 least = depths_[bin << BIN_BITS];
            for (i64 at = bin << BIN_BITS; at < (bin + 1) << BIN_BITS; ++at) least = lesser(least, depths_[at]);
            if (least >= LEAST_DEPTH) bins.push_back({transcript, i32(bin), least});
        }
    }

  private:
    // Where mates overlap, the left one speaks for both.
    void add_piece(const Piece& piece, i64 origin) {
        const Placement& placement = *piece.placement;
        const int length = placement.length, first = piece.fragment->first_bases;
        int left = placement.flags & ANTISENSE ? piece.fragment->bases - first : first;
        int right = piece.fragment->bases - left;
        if (placement.flags & LONE) left = placement.flags & LONE_REVERSE ? 0 : length, right = length - left;
        const int left_end = greater(lesser(left, length) - MARGIN, MARGIN);
        const std::array<Extent, 2> seen = {
            {{MARGIN, left_end}, {greater(length - right + MARGIN, left_end), length - MARGIN}}};
        for (const Extent& part : seen)
            if (part.start < part.end) ++depths_[placement.start + part.start], --depths_[placement.start + part.end];
        for (const Edit edit : View<const Edit>{edits_ + placement.first_edit, placement.edit_count}) {
            const bool on_right = edit.place & RIGHT_READ;
            const int at = on_right ? length - 1 - (edit.place ^ RIGHT_READ) : edit.place;
            if (edit.code >= EDIT_VALUES || at < seen[on_right].start || at >= seen[on_right].end) continue;
            const i32 position = i32(placement.start) + at, change = (edit.code >> 2 ^ edit.code) & 3;
            places_.push_back(position << 2 | (base_at(reference_.text, origin + position) ^ change));
        }
    }

    const Reference& reference_;
    const Edit* edits_;
    std::vector<i32> depths_, places_;
};

// Each Site and each Bin, in order.
nb::tuple pile_up(nb::handle tables, nb::handle owner) {
    constexpr i64 LONGEST = 1 << 24;
    const Reference reference = reference_from(tables);
    const Placed placed = placed_from(owner);
    const auto fragments = fragments_of(owner);
    Pileup pileup(reference, placed.edits);
    {
        const nb::gil_scoped_release unlocked;
        std::vector<const Placement*> chosen(fragments.size);
        std::vector<i64> ends(reference.transcript_count + 1);
        for (i64 at = 0; at < fragments.size; ++at) {
            chosen[at] = plain_placement(reference, placed, fragments[at]);
            if (chosen[at]) ++ends[chosen[at]->target + 1];
        }
        std::partial_sum(ends.begin(), ends.end(), ends.begin());
        std::vector<Piece> pieces(ends.back());
        for (i64 at = 0; at < fragments.size; ++at)
            if (const Placement* placement = chosen[at])
                pieces[ends[placement->target]++] = {placement->start, fragments[at].hash, &fragments[at], placement};
        for (i32 transcript = 0; transcript < reference.transcript_count; ++transcript) {
            const i64 first = transcript ? ends[transcript - 1] : 0, count = ends[transcript] - first;
            const Extent sequence = reference.sequences[transcript];
            if (count >= LEAST_DEPTH && sequence.end - sequence.start <= LONGEST)
                pileup.add_transcript(transcript, {pieces.data() + first, count});
        }
    }
    return nb::make_tuple(give(std::move(pileup.sites)), give(std::move(pileup.bins)));
}

}  // namespace

void bind_sketch(nb::module_& module) { module.def("pile_up", pile_up); }

}  // namespace grayling
