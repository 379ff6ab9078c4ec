// The fields that `--bam` needs of a record, from BAM's bytes or SAM's text.
#pragma once

#include <charconv>
#include <optional>
#include <unordered_map>

#include "records.h"

namespace grayling {

// Finds where the read would start if all of it lay as its longest match does, counted from its first aligned base.
struct DiagonalShift {
    i64 best = 0, shift = 0, stretch = 0, longest = 0;

    void add(char operation, i64 size) {
        stretch = operation == 'M' || operation == '=' || operation == 'X' ? stretch + size : 0;
        shift += operation == 'D' || operation == 'N' ? size : operation == 'I' || operation == 'S' ? -size : 0;
        if (stretch > longest) longest = stretch, best = shift;
    }
};

struct Decoded {
    std::string_view name;
    int flags;
    i32 sequence;  // in the header, or -1
    i64 start;
    size_t length;
    std::string_view bases, qualities;  // as they are stored; the second is empty if there are none
    bool is_binary;

    // As letters, and as Phred+33.
    void spell(std::string& letters, std::string& scores, char assumed) const {
        letters.resize(length), scores.assign(length, assumed);
        for (size_t at = 0; at < length; ++at)
            letters[at] = is_binary ? "=ACMGRSVTWYHKDBN"[bases[at / 2] >> (at % 2 ? 0 : 4) & 15] : bases[at];
        for (size_t at = 0; at < qualities.size(); ++at)
            scores[at] = is_binary ? char(33 + std::min<u8>(qualities[at], 94)) : qualities[at];
    }
};

// Of one whole record. Nothing if it is corrupt.
inline std::optional<Decoded> decode_bam(std::string_view record, size_t sequences) {
    if (record.size() < sizeof(RecordHead)) return {};
    const RecordHead head = RecordHead::at(reinterpret_cast<const u8*>(record.data()));
    const size_t cigar = sizeof head + head.name_size, bases = cigar + sizeof(u32) * head.operations,
                 qualities = bases + (size_t(head.length) + 1) / 2;
    if (!head.name_size || qualities + head.length > record.size() || head.sequence < -1 ||
        head.sequence >= i64(sequences))
        return {};
    DiagonalShift shift;
    for (size_t at = cigar; at < bases; at += sizeof(u32)) {
        u32 step;
        std::memcpy(&step, record.data() + at, sizeof step);
        shift.add("MIDNSHP=XB??????"[step & 15], step >> 4);
    }
    const bool scored = head.length && u8(record[qualities]) != 255;
    return Decoded{record.substr(sizeof head, head.name_size - 1),
                   head.flags,
                   head.sequence,
                   head.position + shift.best,
                   head.length,
                   record.substr(bases),
                   record.substr(qualities, scored ? head.length : 0),
                   true};
}

using SequenceNumbers = std::unordered_map<std::string_view, i32>;

// Of one line without its end. Nothing if it is corrupt.
inline std::optional<Decoded> decode_sam(std::string_view line, const SequenceNumbers& numbers) {
    enum Column : u8 { NAME, FLAGS, SEQUENCE, POSITION, CIGAR = 5, BASES = 9, SCORES, COLUMNS };
    std::string_view cells[COLUMNS];
    for (std::string_view& cell : cells) {
        cell = line.substr(0, line.find('\t'));
        if (cell.empty()) return {};
        line.remove_prefix(std::min(cell.size() + 1, line.size()));
    }
    auto parse = [](std::string_view cell, auto& number) {
        const auto [end, error] = std::from_chars(cell.data(), cell.data() + cell.size(), number);
        return error == std::errc() && end == cell.data() + cell.size();
    };
    u16 flags = 0;
    u32 position = 0;
    const auto known = numbers.find(cells[SEQUENCE]);
    const size_t length = cells[BASES] == "*" ? 0 : cells[BASES].size();
    const bool scored = cells[SCORES] != "*";
    if (!parse(cells[FLAGS], flags) || !parse(cells[POSITION], position) ||
        (known == numbers.end() && cells[SEQUENCE] != "*") || (scored && cells[SCORES].size() != length))
        return {};
    DiagonalShift shift;
    for (std::string_view rest = cells[CIGAR] == "*" ? "" : cells[CIGAR]; !rest.empty();) {
        const size_t digits = rest.find_first_of("MIDNSHP=XB");
        u32 size = 0;
        if (digits == std::string_view::npos || !parse(rest.substr(0, digits), size)) return {};
        shift.add(rest[digits], size);
        rest.remove_prefix(digits + 1);
    }
    return Decoded{cells[NAME],
                   flags,
                   known == numbers.end() ? -1 : known->second,
                   position + shift.best - 1,
                   length,
                   cells[BASES],
                   scored ? cells[SCORES] : "",
                   false};
}

}  // namespace grayling
