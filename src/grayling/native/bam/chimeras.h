// Fragments across a fusion, in the first 20 columns of STAR's Chimeric.out.junction.
#pragma once

#include <algorithm>

#include "alignment.h"
#include "native/align/fusion.h"

namespace grayling {

struct ChimeraLines {
    const Planes* text;
    const std::vector<std::string>& names;
    std::string lines;

    void add(const std::vector<Alignment>& alignments, const std::string& name, const int* lengths) {
        int best = 0;
        for (const Alignment& each : alignments) best = std::max(best, each.parts[0].score);
        for (const Alignment& each : alignments) {
            const int split = each.split_mate();
            const Side first = side_of(each, 0, lengths), second = side_of(each, 1, lengths);
            for (const Side* side : {&first, &second})
                cell(names[side->part.sequence]), cell(side->beyond()), cell(side->forward ? "+" : "-");
            cell(split < 0 ? -1 : motif_of(text, first.edge, second.edge));
            cell(split < 0 ? 0 : slack(second.edge, first.edge)), cell(split < 0 ? 0 : slack(first.edge, second.edge));
            cell(name);
            for (const Side* side : {&first, &second}) cell(side->start + 1), cell(side->cigar);
            cell(i64(alignments.size())), cell(lengths[0] + lengths[1]), cell(each.linear_score);
            cell(each.parts[0].score), cell(best);
            lines += "0\n";
        }
    }

  private:
    // What lies before or after the fusion, as the fragment is read from its first mate on.
    struct Side {
        const AlignedPart& part;  // the one beside the fusion
        Break edge;
        bool forward;
        i64 start;
        std::string cigar;

        i64 beyond() const { return edge.edge - part.origin + (edge.step > 0); }  // the first base past it, from 1
    };

    static std::string cigar_of(const AlignedPart& part, int length) {
        Cigar cigar;
        add_cigar(part, length, cigar);
        return text_of(cigar);
    }

    // A side starts with the 5' end of its mate, or else of the single read, and may hold a part of the other mate.
    static Side side_of(const Alignment& alignment, int mate, const int* lengths) {
        const int split = alignment.split_mate();
        const bool has_inner = split == 1 - mate;
        const AlignedPart& outer = alignment.parts[split == mate ? PIECE : mate];
        const AlignedPart& part = has_inner ? alignment.parts[split] : outer;
        const int step = (part.reverse != part.turned) != has_inner ? -1 : 1;
        Side side = {part, Break::of(part.blocks, part.count, step), (step > 0) != mate, part.position(),
                     cigar_of(part, lengths[has_inner ? split : mate])};
        if (!has_inner || !outer.count) return side;
        const AlignedPart &left = step > 0 ? outer : part, &right = step > 0 ? part : outer;
        const std::string gap = std::to_string(right.start() - left.stop()) + 'p',
                          other = cigar_of(outer, lengths[mate]);
        side.start = left.position();
        side.cigar = step > 0 ? other + gap + side.cigar : side.cigar + gap + other;
        return side;
    }

    // By how many bases the break could slide into one piece, because the text past the other has them too.
    int slack(Break past, Break into) const {
        constexpr int LONGEST = 100;
        int count = 0;
        while (count < LONGEST && past.base(text, count) == (into.base(text, -1 - count) ^ 2)) ++count;
        return count;
    }

    void cell(const std::string& value) { lines += value + '\t'; }
    void cell(i64 value) { cell(std::to_string(value)); }
};

}  // namespace grayling
