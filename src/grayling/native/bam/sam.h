// A fragment's placements on transcripts, as lines of SAM.
#pragma once

#include <algorithm>
#include <charconv>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "kernels/place/batch.h"

namespace grayling {

struct AmbiguousRun {  // of one letter that the text cannot hold
    i64 start;
    u32 length, letter;
};

struct Transcripts {
    Reference reference;
    const AmbiguousRun *runs, *runs_end;  // in the text's order
    const char* names;                    // end to end
    const i64* name_offsets;
};

class SamLines {
public:
    std::string text;

    SamLines(const Transcripts& transcripts, int mates) : transcripts_(transcripts), mates_(mates) {}

    void set_read(int mate, const u8* read_text, const Record& record) {
        const char* bytes = reinterpret_cast<const char*>(read_text);
        if (mate == 0) set_name({bytes + record.name, record.name_length});
        Mate& read = reads_[mate];
        read.qualities[0].assign(bytes + record.quality, record.length);
        read.qualities[1].assign(read.qualities[0].rbegin(), read.qualities[0].rend());
        for (std::string& bases : read.bases) bases.resize(record.length);
        for (u32 at = 0; at < record.length; ++at) {
            const u8 letter = read_text[record.sequence + at] & 0xDF;
            const bool known = letter == 'A' || letter == 'C' || letter == 'G' || letter == 'T' || letter == 'U';
            const int code = letter >> 1 & 3;
            read.bases[0][at] = known ? LETTERS[code] : 'N';
            read.bases[1][record.length - 1 - at] = known ? LETTERS[code ^ 2] : 'N';
        }
    }

    // The best placement comes first, as the primary one, and the two mates of each placement follow one another.
    void add_fragment(const Placement* placements, const MateAlignment* alignments, int count) {
        order_.clear();
        for (int at = 0; at < count; ++at)
            if (placements[at].target < transcripts_.reference.transcript_count && !(placements[at].flags & OVERHANG))
                order_.push_back(at);
        const auto score = [&](int at) { return alignments[at * mates_].score + (mates_ == 2 ? alignments[at * 2 + 1].score : 0); };
        std::stable_sort(order_.begin(), order_.end(), [&](int one, int other) { return score(one) > score(other); });
        if (order_.empty())
            for (int mate = 0; mate < mates_; ++mate) add_unaligned(mate, 0, nullptr);
        for (size_t rank = 0; rank < order_.size(); ++rank) {
            const MateAlignment* pair = alignments + order_[rank] * mates_;
            const u32 target = placements[order_[rank]].target;
            for (int mate = 0; mate < mates_; ++mate) {
                const MateAlignment* other = mates_ == 2 && is_aligned(pair[1 - mate]) ? &pair[1 - mate] : nullptr;
                if (is_aligned(pair[mate])) add_aligned(mate, target, pair[mate], other, rank);
                else if (rank == 0) add_unaligned(mate, target, other);
            }
        }
    }

private:
    static constexpr char LETTERS[] = "ACTG";
    static constexpr size_t MAX_NAME = 254;
    enum Flag { PAIRED = 1, PROPER = 2, UNALIGNED = 4, MATE_UNALIGNED = 8, REVERSE = 16, MATE_REVERSE = 32, FIRST = 64, SECONDARY = 256 };

    struct Mate {
        std::string bases[2], qualities[2];  // by strand
    };

    static bool is_aligned(const MateAlignment& alignment) { return alignment.end > alignment.begin; }

    static i64 end_of(const MateAlignment& alignment) {
        i64 end = i64(alignment.start) + alignment.end - alignment.begin;
        for (int gap = 0; gap < alignment.gap_count; ++gap) end += alignment.gaps[gap].size;
        return end;
    }

    static void append(std::string& target, std::string_view part) { target += part; }
    static void append(std::string& target, i64 number) {
        char digits[24];
        target.append(digits, std::to_chars(digits, digits + sizeof digits, number).ptr);
    }

    template <class... Field>
    void add_fields(const Field&... fields) { ((text += '\t', append(text, fields)), ...); }

    // SAM allows 1 to 254 printable characters other than '@'.
    void set_name(std::string_view name) {
        name_ = name.empty() ? "*" : name.substr(0, MAX_NAME);
        for (char& letter : name_)
            if (letter < '!' || letter > '~' || letter == '@') letter = '_';
    }

    std::string_view name_of(u32 target) const {
        const i64* offset = transcripts_.name_offsets + target;
        return {transcripts_.names + offset[0], size_t(offset[1] - offset[0])};
    }

    int pair_flags(int mate, const MateAlignment* other) const {
        return mates_ == 1 ? 0 : PAIRED | FIRST << mate | (!other ? MATE_UNALIGNED : other->reverse ? MATE_REVERSE : 0);
    }

    // Beside an aligned mate, it takes that mate's position.
    void add_unaligned(int mate, u32 target, const MateAlignment* other) {
        const Mate& read = reads_[mate];
        const i64 position = other ? other->start + 1 : 0;
        text += name_;
        add_fields(UNALIGNED | pair_flags(mate, other), other ? name_of(target) : "*", position, "0\t*", other ? "=" : "*", position, "0");
        if (read.bases[0].empty()) add_fields("*\t*");
        else add_fields(read.bases[0], read.qualities[0]);
        text += '\n';
    }

    void add_aligned(int mate, u32 target, const MateAlignment& own, const MateAlignment* other, size_t rank) {
        const std::string& bases = reads_[mate].bases[own.reverse];
        const int distance = describe(own, bases, transcripts_.reference.sequences[target].start);
        const int flags = pair_flags(mate, other) | (other ? PROPER : 0) | (own.reverse ? REVERSE : 0) | (rank ? SECONDARY : 0);
        const size_t hits = order_.size();
        const int mapping_quality = hits == 1 ? 60 : hits == 2 ? 3 : hits <= 4 ? 1 : 0;  // -10 log10(1 - 1 / hits)
        const i64 span = other ? greater(end_of(own), end_of(*other)) - lesser(own.start, other->start) : 0;
        const bool leftmost = other && (own.start == other->start ? !own.reverse : own.start < other->start);
        text += name_;
        add_fields(flags, name_of(target), own.start + 1, mapping_quality, cigar_);
        add_fields(mates_ == 1 ? "*" : "=", mates_ == 1 ? 0 : (other ? other : &own)->start + 1, leftmost ? span : -span);
        add_fields(bases, reads_[mate].qualities[own.reverse]);
        add_tag("NH:i:", hits), add_tag("HI:i:", rank + 1), add_tag("AS:i:", own.score);
        add_tag("NM:i:", distance), add_tag("MD:Z:", differences_);
        text += '\n';
    }

    template <class Value>
    void add_tag(std::string_view tag, const Value& value) { add_fields(tag), append(text, value); }

    // Spells the CIGAR and the MD tag, and returns the edit distance.
    int describe(const MateAlignment& alignment, const std::string& bases, i64 sequence_start) {
        cigar_.clear();
        differences_.clear();
        const auto add_operation = [&](int length, char code) {
            if (length) append(cigar_, length), cigar_ += code;
        };
        i64 position = sequence_start + alignment.start;
        const AmbiguousRun* run = std::partition_point(transcripts_.runs, transcripts_.runs_end,
                                                       [&](const AmbiguousRun& run) { return run.start + run.length <= position; });
        const auto next_letter = [&] {
            const i64 here = position++;
            if (run < transcripts_.runs_end && run->start + run->length <= here) ++run;
            const bool ambiguous = run < transcripts_.runs_end && run->start <= here;
            return ambiguous ? char(run->letter) : LETTERS[base_at(transcripts_.reference.text, here)];
        };
        int at = alignment.begin, matched = 0, distance = 0;
        add_operation(at, 'S');
        for (int gap = 0; gap <= alignment.gap_count; ++gap) {
            const int end = gap < alignment.gap_count ? alignment.gaps[gap].at : alignment.end;
            add_operation(end - at, 'M');
            for (; at < end; ++at, ++matched) {
                const char expected = next_letter();
                if (expected == bases[at] && expected != 'N') continue;
                append(differences_, std::exchange(matched, -1));
                differences_ += expected;
                ++distance;
            }
            const int size = gap < alignment.gap_count ? alignment.gaps[gap].size : 0;
            add_operation(magnitude(size), size < 0 ? 'I' : 'D');
            distance += magnitude(size);
            if (size < 0) at -= size;
            if (size > 0) append(differences_, std::exchange(matched, 0)), differences_ += '^';
            for (int deleted = 0; deleted < size; ++deleted) differences_ += next_letter();
        }
        append(differences_, matched);
        add_operation(int(bases.size()) - at, 'S');
        return distance;
    }

    const Transcripts transcripts_;
    const int mates_;
    Mate reads_[2];
    std::string name_, cigar_, differences_;
    std::vector<int> order_;
};

}  // namespace grayling
