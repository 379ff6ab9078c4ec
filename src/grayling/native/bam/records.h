// A fragment's alignments as BAM records.
#pragma once

#include <algorithm>
#include <cstring>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "alignment.h"

namespace grayling {

enum Flag {
    PAIRED = 1,
    PROPER = 2,
    UNALIGNED = 4,
    MATE_UNALIGNED = 8,
    REVERSE = 16,
    MATE_REVERSE = 32,
    FIRST_MATE = 64,
    SECOND_MATE = 128,
    SECONDARY = 256,
    DUPLICATE = 1024,
    SUPPLEMENTARY = 2048
};

// The fixed part of a record. The name, the CIGAR, the bases, the qualities and the tags follow it.
struct RecordHead {
    u32 size;  // of all that follows this field
    i32 sequence, position;
    u8 name_size, quality;
    u16 bin, operations, flags;
    u32 length;
    i32 mate_sequence, mate_position, span;

    static RecordHead at(const u8* bytes) {
        RecordHead head;
        std::memcpy(&head, bytes, sizeof head);
        return head;
    }
    size_t bytes() const { return sizeof size + size; }
    u64 key() const { return u64(u32(sequence)) << 32 | u32(position); }  // records without a place sort last
};

struct AmbiguousRun {  // of one letter that the text cannot hold
    i64 start;
    u32 length, letter;
};

struct RecordStyle {
    const Planes* text;
    const AmbiguousRun *runs, *runs_end;  // in the text's order
    int mates;
    int unique_quality;
    std::string_view read_group;            // may be empty
    const std::vector<std::string>* names;  // of the header's sequences; needed for fusions alone
};

class Records {
  public:
    std::vector<u8> bytes;

    explicit Records(const RecordStyle& style) : style_(style) {}

    void set_read(int mate, const u8* text, const Record& record) {
        reads_[mate] = {text + record.sequence, text + record.quality, record.length};
        if (mate) return;
        // SAM allows 1 to 254 printable characters other than '@'.
        name_.assign(text + record.name, text + record.name + std::min(record.name_length, 254u));
        for (char& letter : name_)
            if (letter < '!' || letter > '~' || letter == '@') letter = '_';
        if (name_.empty()) name_ = "*";
    }

    void set_molecule(const u8* umi_codes, int length, bool is_copy) {
        umi_.resize(length);
        std::transform(umi_codes, umi_codes + length, umi_.begin(), [](u8 code) { return LETTERS[code]; });
        is_copy_ = is_copy;
    }

    const std::string& name() const { return name_; }

    // The first alignment is the primary one, and the two mates of each follow one another.
    void add_fragment(const std::vector<Alignment>& alignments) {
        const Alignment none = {};
        for (size_t rank = 0; rank < std::max<size_t>(alignments.size(), 1); ++rank)
            for (int part = 0; part < PARTS; ++part) {
                const Alignment& alignment = alignments.empty() ? none : alignments[rank];
                if (alignment.parts[part].count || (!rank && part < style_.mates))
                    add(alignment, part, int(rank), int(alignments.size()));
            }
    }

  private:
    struct Letters {
        const u8 *bases, *qualities;
        u32 length;
    };

    static constexpr u8 UNKNOWN = 4;  // after the text's four codes
    static constexpr char LETTERS[] = "ACTGN";

    static u16 bin_of(i64 start, i64 end) {
        for (int shift = 14, first = 4681; shift < 29; shift += 3, first >>= 3)
            if (start >> shift == (end - 1) >> shift) return u16(first + (start >> shift));
        return 0;
    }

    u8* grow(size_t size) {
        bytes.resize(bytes.size() + size);
        return bytes.data() + bytes.size() - size;
    }
    void append(const void* data, size_t size) {
        bytes.insert(bytes.end(), static_cast<const u8*>(data), static_cast<const u8*>(data) + size);
    }

    void add_tag(const char* name, int value) {
        append(name, 2);
        const bool small = value >= 0 && value < 256;
        bytes.push_back(small ? 'C' : 'i');
        append(&value, small ? 1 : 4);
    }
    void add_tag(const char* name, std::string_view value) {
        append(name, 2);
        bytes.push_back('Z');
        append(value.data(), value.size());
        bytes.push_back(0);
    }

    // As STAR's: from the forward mate's start to the reverse mate's end, even where they overrun each other.
    static i32 span_of(const AlignedPart& own, const AlignedPart& other, int mate) {
        const AlignedPart &forward = own.reverse ? other : own, &reverse = own.reverse ? own : other;
        if (own.reverse != other.reverse && forward.start() < reverse.stop())
            return i32(reverse.stop() - forward.start()) * (own.reverse ? -1 : 1);
        const bool leftmost = own.start() != other.start() ? own.start() < other.start() : !mate;
        return i32(std::max(own.stop(), other.stop()) - std::min(own.start(), other.start())) * (leftmost ? 1 : -1);
    }

    int quality_of(int hits) const {  // -10 log10(1 - 1 / hits)
        return hits == 1 ? style_.unique_quality : hits == 2 ? 3 : hits <= 4;
    }

    // The SA tag that points at this part of a read.
    std::string pointer_to(const AlignedPart& part, const Letters& read, int hits) {
        spell(read, part.reverse);
        const int distance = describe(part);
        return (*style_.names)[part.sequence] + ',' + std::to_string(part.position() + 1) +
               (part.reverse ? ",-," : ",+,") + text_of(cigar_) + ',' + std::to_string(quality_of(hits)) + ',' +
               std::to_string(distance) + ';';
    }

    // Beside an aligned mate, one that is not takes that mate's position.
    void add(const Alignment& alignment, int part, int rank, int hits) {
        const int mate = part == PIECE ? alignment.split_mate() : part;
        const AlignedPart &own = alignment.parts[part], &other = alignment.parts[1 - mate];
        const AlignedPart &home = own.count ? own : other, &mates_home = other.count ? other : own;
        const Letters& read = reads_[mate];
        const std::string rest =
            mate == alignment.split_mate() ? pointer_to(alignment.parts[mate + PIECE - part], read, hits) : "";
        const bool reverse = own.count && own.reverse;
        spell(read, reverse);
        const int distance = describe(own);

        RecordHead head = {
            0, home.sequence, home.position(), u8(name_.size() + 1), 0, 0, u16(cigar_.size()), 0, read.length, -1, -1,
            0};
        head.flags = (own.count ? 0 : UNALIGNED) | (reverse ? REVERSE : 0) | (rank ? SECONDARY : 0) |
                     (part == PIECE ? SUPPLEMENTARY : 0) | (is_copy_ && own.count ? DUPLICATE : 0);
        head.bin = bin_of(head.position, head.position + (own.count ? own.stop() - own.start() : 1));
        if (own.count) head.quality = u8(quality_of(hits));
        if (style_.mates == 2) {
            head.flags |= PAIRED | FIRST_MATE << mate |
                          (!other.count    ? MATE_UNALIGNED
                           : other.reverse ? MATE_REVERSE
                                           : 0);
            head.mate_sequence = mates_home.sequence;
            head.mate_position = mates_home.position();
        }
        if (own.count && other.count && part != PIECE && alignment.chimerism != DISCORDANT)
            head.flags |= PROPER, head.span = span_of(own, other, mate);

        const size_t start = bytes.size();
        grow(sizeof head);
        append(name_.c_str(), head.name_size);
        append(cigar_.data(), cigar_.size() * sizeof(u32));
        u8* bases = grow((read.length + 1) / 2 + read.length);
        u8* qualities = bases + (read.length + 1) / 2;
        constexpr u8 NIBBLES[] = {1, 2, 8, 4, 15};
        const u8* codes = codes_.data();
        const size_t pairs = read.length / 2;
        for (size_t at = 0; at < pairs; ++at) bases[at] = u8(NIBBLES[codes[2 * at]] << 4 | NIBBLES[codes[2 * at + 1]]);
        if (read.length % 2) bases[pairs] = u8(NIBBLES[codes_.back()] << 4);
        std::transform(read.qualities, read.qualities + read.length, qualities, [](u8 letter) { return letter - 33; });
        if (reverse) std::reverse(qualities, qualities + read.length);
        if (own.count) {
            add_tag("NH", hits), add_tag("HI", rank + 1), add_tag("AS", own.score);
            add_tag("NM", distance), add_tag("MD", differences_);
            if (const u8 strand = alignment.intron_strand(part)) append(strand == FORWARD_INTRON ? "XSA+" : "XSA-", 4);
        }
        if (!rest.empty()) add_tag("SA", rest);
        if (!umi_.empty()) add_tag("RX", umi_);
        if (!style_.read_group.empty()) add_tag("RG", style_.read_group);
        head.size = u32(bytes.size() - start - sizeof head.size);
        std::memcpy(bytes.data() + start, &head, sizeof head);
    }

    void spell(const Letters& read, bool reverse) {
        codes_.resize(read.length);
        std::transform(read.bases, read.bases + read.length, codes_.begin(), [reverse](u8 letter) {
            letter &= 0xDF;
            const bool known = (letter == 'A') | (letter == 'C') | (letter == 'G') | (u8(letter & 0xFE) == 'T');
            return known ? u8((letter >> 1 & 3) ^ 2 * reverse) : UNKNOWN;
        });
        if (reverse) std::reverse(codes_.begin(), codes_.end());
    }

    bool eight_match(int at, i64 position) const {
        auto spread = [](u64 bits) {  // each of the low 8 into a byte
            constexpr u64 ONES = 0x0101010101010101;
            return (((bits & 255) * ONES & 0x8040201008040201) + 127 * ONES) >> 7 & ONES;
        };
        const Planes bases = planes_at(style_.text, position);
        const u64 codes = spread(bases.low) | spread(bases.high) << 1;
        return !std::memcmp(&codes, codes_.data() + at, sizeof codes);
    }

    // Makes the CIGAR and the MD tag, and returns the edit distance.
    int describe(const AlignedPart& mate) {
        cigar_.clear();
        differences_.clear();
        if (!mate.count) return 0;
        add_cigar(mate, int(codes_.size()), cigar_);
        const AmbiguousRun* run = std::partition_point(style_.runs, style_.runs_end, [&](const AmbiguousRun& each) {
            return each.start + each.length <= mate.start();
        });
        const bool plain = run == style_.runs_end || run->start >= mate.stop();
        auto letter_at = [&](i64 position) {
            while (!plain && run < style_.runs_end && run->start + run->length <= position) ++run;
            const bool ambiguous = !plain && run < style_.runs_end && run->start <= position;
            return ambiguous ? char(run->letter) : LETTERS[base_at(style_.text, position)];
        };
        int matched = 0, distance = 0;
        for (const Block* block = mate.blocks; block < mate.blocks + mate.count; ++block) {
            if (block > mate.blocks) {
                const i64 deleted = follows_junction(block) ? 0 : block->start() - block[-1].stop();
                distance += block->begin - block[-1].end + int(deleted);
                if (deleted) differences_ += std::to_string(std::exchange(matched, 0)) + '^';
                for (i64 at = 0; at < deleted; ++at) differences_ += letter_at(block[-1].stop() + at);
            }
            for (int at = block->begin; at < block->end; ++at, ++matched) {
                while (plain && at + 8 < block->end && eight_match(at, block->diagonal + at)) at += 8, matched += 8;
                const char expected = letter_at(block->diagonal + at);
                if (expected == LETTERS[codes_[at]] && expected != 'N') continue;
                differences_ += std::to_string(std::exchange(matched, -1)) + expected;
                ++distance;
            }
        }
        differences_ += std::to_string(matched);
        return distance;
    }

    const RecordStyle style_;
    Letters reads_[2] = {};
    std::string name_, differences_, umi_;
    bool is_copy_ = false;
    std::vector<u8> codes_;
    Cigar cigar_;
};

}  // namespace grayling
