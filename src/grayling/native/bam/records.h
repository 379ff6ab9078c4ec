// A fragment's alignments as BAM records.
#pragma once

#include <algorithm>
#include <charconv>
#include <cstring>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "alignment.h"
#include "native/align/arrays.h"
#include "spelling.h"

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
    Buffer bytes;

    explicit Records(const RecordStyle& style) : style_(style) {}

    void set_read(int mate, const u8* text, const Record& record) {
        reads_[mate] = {text + record.sequence, text + record.quality, record.length};
        spelled_[mate][0] = spelled_[mate][1] = false;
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

    static u16 bin_of(i64 start, i64 end) {
        for (int shift = 14, first = 4681; shift < 29; shift += 3, first >>= 3)
            if (start >> shift == (end - 1) >> shift) return u16(first + (start >> shift));
        return 0;
    }

    static void append(u8*& out, const void* data, size_t size) {
        std::memcpy(std::exchange(out, out + size), data, size);
    }

    static void add_tag(u8*& out, const char* name, int value) {
        append(out, name, 2);
        const bool small = value >= 0 && value < 256;
        *out++ = small ? 'C' : 'i';
        std::memcpy(std::exchange(out, out + (small ? 1 : sizeof value)), &value, sizeof value);
    }
    static void add_tag(u8*& out, const char* name, std::string_view value) {
        append(out, name, 2);
        *out++ = 'Z';
        append(out, value.data(), value.size());
        *out++ = 0;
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
    std::string pointer_to(const AlignedPart& part, int mate, int hits) {
        const int distance = describe(part, mate);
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
            mate == alignment.split_mate() ? pointer_to(alignment.parts[mate + PIECE - part], mate, hits) : "";
        const bool reverse = own.count && own.reverse;
        const int distance = describe(own, mate);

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

        constexpr size_t TAG_BYTES = 64;  // apart from their texts
        const std::vector<u8>& spelled = spelling_of(mate, reverse).bytes;
        const size_t start = bytes.size(),
                     texts = differences_.size() + rest.size() + umi_.size() + style_.read_group.size();
        bytes.resize(start + sizeof head + head.name_size + cigar_.size() * sizeof(u32) + spelled.size() + TAG_BYTES +
                     texts);
        u8* out = bytes.data() + start + sizeof head;
        append(out, name_.c_str(), head.name_size);
        for (const u32 operation : cigar_) append(out, &operation, sizeof operation);
        out = std::copy(spelled.begin(), spelled.end(), out);
        if (own.count) {
            add_tag(out, "NH", hits), add_tag(out, "HI", rank + 1), add_tag(out, "AS", own.score);
            add_tag(out, "NM", distance), add_tag(out, "MD", differences_);
            if (const u8 strand = alignment.intron_strand(part))
                append(out, strand == FORWARD_INTRON ? "XSA+" : "XSA-", 4);
        }
        if (!rest.empty()) add_tag(out, "SA", rest);
        if (!umi_.empty()) add_tag(out, "RX", umi_);
        if (!style_.read_group.empty()) add_tag(out, "RG", style_.read_group);
        bytes.resize(out - bytes.data());
        head.size = u32(bytes.size() - start - sizeof head.size);
        std::memcpy(bytes.data() + start, &head, sizeof head);
    }

    const Spelling& spelling_of(int mate, bool reverse) {
        const Letters& read = reads_[mate];
        if (!std::exchange(spelled_[mate][reverse], true))
            spellings_[mate][reverse].spell(read.bases, read.qualities, read.length, reverse);
        return spellings_[mate][reverse];
    }

    void add_matches(int count) {
        char digits[8];
        for (const char *digit = digits, *end = std::to_chars(digits, digits + sizeof digits, count).ptr; digit < end;
             ++digit)
            differences_ += *digit;
    }

    // Makes the CIGAR and the MD tag, and returns the edit distance.
    int describe(const AlignedPart& part, int mate) {
        cigar_.clear();
        differences_.clear();
        if (!part.count) return 0;
        add_cigar(part, int(reads_[mate].length), cigar_);
        const Spelling& read = spelling_of(mate, part.reverse);
        auto run_from = [&](i64 position) {
            return std::partition_point(style_.runs, style_.runs_end,
                                        [&](const AmbiguousRun& each) { return each.start + each.length <= position; });
        };
        const AmbiguousRun* first_run = run_from(part.start());
        const bool plain = first_run == style_.runs_end || first_run->start >= part.stop();
        auto ambiguous_at = [&](i64 position) {
            const AmbiguousRun* run = plain ? style_.runs_end : run_from(position);
            return run < style_.runs_end && run->start <= position ? char(run->letter) : char(0);
        };
        auto letter_at = [&](i64 position) {
            const char ambiguous = ambiguous_at(position);
            return ambiguous ? ambiguous : LETTERS[base_at(style_.text, position)];
        };
        int matched = 0, distance = 0;
        for (const Block* block = part.blocks; block < part.blocks + part.count; ++block) {
            if (block > part.blocks) {
                const i64 deleted = follows_junction(block) ? 0 : block->start() - block[-1].stop();
                distance += block->begin - block[-1].end + int(deleted);
                if (deleted) add_matches(std::exchange(matched, 0)), differences_ += '^';
                for (i64 at = 0; at < deleted; ++at) differences_ += letter_at(block[-1].stop() + at);
            }
            int counted = block->begin;
            for (int base = block->begin; base < block->end; base += 64) {
                u64 wrong = read.mismatches(style_.text, block->diagonal, base);
                for (int at = 0; !plain && at < 64; ++at)
                    wrong |= u64(ambiguous_at(block->diagonal + base + at) != 0) << at;
                for (wrong &= low_bits(block->end - base); wrong; wrong &= wrong - 1, ++distance) {
                    const int at = base + lowest_one(wrong);
                    add_matches(std::exchange(matched, 0) + at - std::exchange(counted, at + 1));
                    differences_ += letter_at(block->diagonal + at);
                }
            }
            matched += block->end - counted;
        }
        add_matches(matched);
        return distance;
    }

    const RecordStyle style_;
    Letters reads_[2] = {};
    std::string name_, differences_, umi_;
    bool is_copy_ = false;
    Spelling spellings_[2][2];  // by mate and strand
    bool spelled_[2][2] = {};
    Cigar cigar_;
};

}  // namespace grayling
