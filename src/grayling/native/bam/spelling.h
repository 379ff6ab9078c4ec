// A read on one strand, as all of its records hold it.
#pragma once

#include <algorithm>
#include <vector>

#include "kernels/text.h"

namespace grayling {

constexpr char LETTERS[] = "ACTGN";  // the text's four codes, and one for any other letter

class Spelling {
  public:
    std::vector<u8> bytes;  // BAM's bases, and then its qualities

    void spell(const u8* letters, const u8* qualities, u32 length, bool reverse) {
        constexpr u8 UNKNOWN = 4;
        const size_t words = length / 64 + 1, half = (length + 1) / 2;
        code_words_.assign(8 * words, 0), planes_.resize(words + 1), unknown_.resize(words + 1);
        bytes.resize(std::max(half + length, 32 * words));
        u8 *codes = reinterpret_cast<u8*>(code_words_.data()), *bases = bytes.data();
        std::transform(letters, letters + length, codes, [reverse](u8 letter) {
            letter &= 0xDF;
            const bool known = (letter == 'A') | (letter == 'C') | (letter == 'G') | (u8(letter & 0xFE) == 'T');
            return known ? u8((letter >> 1 & 3) ^ 2 * reverse) : UNKNOWN;
        });
        if (reverse) std::reverse(codes, codes + length);
        for (size_t word = 0; word < words; ++word) {
            const u64* own = code_words_.data() + 8 * word;
            planes_[word] = {gather_bit(own, 0), gather_bit(own, 1)}, unknown_[word] = gather_bit(own, 2);
        }
        auto nibble = [](u8 code) { return u8(code + 1 + (code == 2 ? 5 : 0) + (code == UNKNOWN ? 10 : 0)); };
        for (size_t at = 0; at < 32 * words; ++at)
            bases[at] = u8(nibble(codes[2 * at]) << 4 | nibble(codes[2 * at + 1]));
        if (length % 2) bases[half - 1] &= 0xF0;
        std::transform(qualities, qualities + length, bases + half, [](u8 letter) { return letter - 33; });
        if (reverse) std::reverse(bases + half, bases + half + length);
        bytes.resize(half + length);
    }

    // Among the 64 bases from `at` on, if the read lies on this diagonal.
    u64 mismatches(const Planes* text, i64 diagonal, int at) const {
        return differences(planes_at(planes_.data(), at), planes_at(text, diagonal + at)) |
               funnel(unknown_[at >> 6], unknown_[(at >> 6) + 1], at & 63);
    }

  private:
    std::vector<u64> code_words_, unknown_;
    std::vector<Planes> planes_;
};

}  // namespace grayling
