// Finds the UMI at the end of a read's name.
#pragma once

#include <string_view>

#include "native/reads/scan.h"

namespace grayling::umi {

constexpr int FEWEST_NAMED_BASES = 4;  // fewer letters may end a name by chance
constexpr u8 UNKNOWN = 4;              // after the codes of kernels/text.h

enum class NameFault { none, missing, ambiguous, other_length };

// The code of a letter, or -1 if it is not A, C, G, T or N.
inline int code_of(char letter) {
    const auto code = std::string_view("ACTGN").find(char(letter & 0xDF));
    return code == std::string_view::npos ? -1 : int(code);
}

// Takes the last field off `name`. It is empty if no `:` or `_` comes before it.
inline std::string_view pop_field(std::string_view& name) {
    const auto separator = name.find_last_of(":_");
    if (separator == std::string_view::npos) return {};
    const std::string_view field = name.substr(separator + 1);
    name = name.substr(0, separator);
    return field;
}

// The number of bases in a field, or 0 if it is no UMI. The first `room` of them are written to `codes`.
// Parts are joined by `+` or `-`, and bcl-convert puts `r` before one that it has reversed.
inline int read_field(std::string_view field, u8* codes, int room) {
    int length = 0;
    for (const char letter : field) {
        if (letter == '+' || letter == '-' || letter == 'r') continue;
        const int code = code_of(letter);
        if (code < 0) return 0;
        if (length < room) codes[length] = u8(code);
        ++length;
    }
    return length < FEWEST_NAMED_BASES ? 0 : length;
}

struct Named {
    NameFault fault;
    int length;
};

inline Named read_name(std::string_view name, u8* codes, int expected_length) {
    if (name.size() >= 2 && reads::is_mate_suffix(reinterpret_cast<const u8*>(name.data()) + name.size() - 2))
        name.remove_suffix(2);
    const int length = read_field(pop_field(name), codes, expected_length);
    if (!length) return {NameFault::missing, 0};
    if (read_field(pop_field(name), nullptr, 0)) return {NameFault::ambiguous, length};
    return {length == expected_length ? NameFault::none : NameFault::other_length, length};
}

}  // namespace grayling::umi
