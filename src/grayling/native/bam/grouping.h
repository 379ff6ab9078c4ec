// Gathers the adjacent records of each fragment into its reads, and the places where they were found.
#pragma once

#include "decoding.h"
#include "hits.h"

namespace grayling {

enum class RecordFault : u8 {
    NONE,
    CORRUPT,
    MIXED,
    LONG_READ,
    NO_BASES,
    BAD_QUALITY,
    SAME_NAME,
    LONE_MATE,
    LONE_SECONDARY
};

class RecordGrouper {
  public:
    // The fragments that are complete. The caller may take them away between two calls of `add`.
    std::vector<u8> texts[2];
    std::vector<Record> records[2];
    std::vector<u32> hit_counts;  // by read
    std::vector<Hit> hits;

    i64 taken = 0;  // records
    bool paired = false;
    RecordFault fault = RecordFault::NONE;
    std::string culprit;  // the name of its read

    // `transcripts` has the index's number for each of the header's sequences.
    RecordGrouper(bool is_binary, std::vector<std::string> names, std::vector<i32> transcripts, int longest_read,
                  int assumed_quality)
        : is_binary_(is_binary),
          names_(std::move(names)),
          transcripts_(std::move(transcripts)),
          longest_read_(longest_read),
          assumed_(char(33 + assumed_quality)) {
        for (size_t at = 0; !is_binary && at < names_.size(); ++at) numbers_[names_[at]] = i32(at);
    }
    RecordGrouper(const RecordGrouper&) = delete;  // `numbers_` points into `names_`

    // Takes whole records up to the first fault, and returns their bytes.
    size_t add(std::string_view bytes, bool is_last) {
        constexpr size_t LONGEST_RECORD = 1 << 24;
        std::string_view rest = bytes;
        while (fault == RecordFault::NONE && !rest.empty()) {
            const size_t size = size_of_next(rest, is_last);
            if (size > rest.size()) {
                if (is_last || rest.size() > LONGEST_RECORD) fault = RecordFault::CORRUPT;
                break;
            }
            std::string_view record = rest.substr(0, size);
            rest.remove_prefix(size);
            if (!is_binary_) record = record.substr(0, record.find_last_not_of(" \r\n") + 1);
            if (record.empty()) continue;
            const auto decoded = is_binary_ ? decode_bam(record, names_.size()) : decode_sam(record, numbers_);
            if (decoded) ++taken, take(*decoded);
            else fault = RecordFault::CORRUPT;
        }
        if (is_last && fault == RecordFault::NONE) complete();
        return bytes.size() - rest.size();
    }

  private:
    // What the adjacent records of one read say.
    struct Gathered {
        std::string name, bases, qualities;  // as sequenced, from the primary record
        std::vector<Hit> hits;
        bool seen = false, has_primary = false, mate_aligned = false;
    };

    size_t size_of_next(std::string_view rest, bool is_last) const {
        if (!is_binary_) return std::min(rest.find('\n'), rest.size() - is_last) + 1;
        u32 size = 0;
        std::memcpy(&size, rest.data(), std::min(sizeof size, rest.size()));
        return sizeof size + size;
    }

    void refuse(RecordFault cause, std::string_view name) {
        if (fault == RecordFault::NONE) fault = cause, culprit = name;
    }

    static std::string_view without_suffix(std::string_view name) {
        const bool has_one = name.size() > 1 && name.back() >= '1' && name.back() <= '4' &&
                             std::string_view("/._").find(name[name.size() - 2]) != std::string_view::npos;
        return name.substr(0, name.size() - (has_one ? 2 : 0));
    }

    void take(const Decoded& record) {
        if (taken == 1) paired = record.flags & PAIRED;
        if (record.flags & SUPPLEMENTARY) return;
        if (bool(record.flags & PAIRED) != paired) return refuse(RecordFault::MIXED, record.name);
        const int mate = paired && record.flags & SECOND_MATE;
        Gathered& read = reads_[mate];
        if (read.seen ? read.name != record.name : without_suffix(reads_[1 - mate].name) != without_suffix(record.name))
            complete();
        if (!std::exchange(read.seen, true)) read.name = record.name;
        if (!(record.flags & SECONDARY)) take_bases(read, record);
        constexpr i64 FARTHEST = (i64(1) << 31) - 1;
        if (!(record.flags & UNALIGNED) && record.sequence >= 0)
            read.hits.push_back({transcripts_[record.sequence], i32(std::clamp(record.start, -FARTHEST, FARTHEST)),
                                 bool(record.flags & REVERSE)});
    }

    void take_bases(Gathered& read, const Decoded& record) {
        if (record.length > longest_read_) return refuse(RecordFault::LONG_READ, record.name);
        if (!record.length && !(record.flags & UNALIGNED)) return refuse(RecordFault::NO_BASES, record.name);
        record.spell(letters_, read.qualities, assumed_);
        bool sound = true;
        for (const char score : read.qualities) sound &= score >= '!' && score <= '~';
        if (!sound) return refuse(RecordFault::BAD_QUALITY, record.name);
        const bool reverse = record.flags & REVERSE;
        for (char& letter : letters_) {
            letter = char(letter & 0xDF);
            const bool weak = letter == 'A' || letter == 'T', strong = letter == 'C' || letter == 'G';
            letter = weak ? char(letter ^ reverse * ('A' ^ 'T')) : strong ? char(letter ^ reverse * ('C' ^ 'G')) : 'N';
        }
        if (reverse) std::reverse(letters_.begin(), letters_.end());
        if (reverse) std::reverse(read.qualities.begin(), read.qualities.end());
        if (read.has_primary && read.bases != letters_) return refuse(RecordFault::SAME_NAME, record.name);
        std::swap(read.bases, letters_);
        read.has_primary = true;
        read.mate_aligned = (record.flags & (PAIRED | MATE_UNALIGNED)) == PAIRED;
    }

    // A mate that has no record stays empty.
    void complete() {
        if (!reads_[0].seen && !reads_[1].seen) return;
        for (int mate = 0; mate <= paired; ++mate) {
            const Gathered &read = reads_[mate], &other = reads_[1 - mate];
            if (!read.has_primary && read.seen) refuse(RecordFault::LONE_SECONDARY, read.name);
            if (!read.seen && other.mate_aligned) refuse(RecordFault::LONE_MATE, other.name);
            std::vector<u8>& text = texts[mate];
            const u32 start = u32(text.size()), length = u32(read.bases.size());
            records[mate].push_back({0, 0, start, start + length, length});
            text.insert(text.end(), read.bases.begin(), read.bases.end());
            text.insert(text.end(), read.qualities.begin(), read.qualities.end());
            hit_counts.push_back(u32(read.hits.size()));
            hits.insert(hits.end(), read.hits.begin(), read.hits.end());
        }
        for (Gathered& read : reads_) {
            read.bases.clear(), read.qualities.clear(), read.hits.clear();
            read.seen = read.has_primary = read.mate_aligned = false;
        }
    }

    const bool is_binary_;
    const std::vector<std::string> names_;
    const std::vector<i32> transcripts_;
    const size_t longest_read_;
    const char assumed_;
    SequenceNumbers numbers_;
    Gathered reads_[2];
    std::string letters_;
};

}  // namespace grayling
