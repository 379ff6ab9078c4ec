// What every kernel header builds on. These headers compile under both the host compiler and NVRTC, so they use no
// standard library, allocate nothing and do not recurse.
#pragma once

#ifdef __CUDACC__
#define KERNEL_FN __device__ inline
#else
#define KERNEL_FN inline
#endif

namespace grayling {

using u8 = unsigned char;
using u16 = unsigned short;
using u32 = unsigned int;
using u64 = unsigned long long;
using i8 = signed char;
using i16 = short;
using i32 = int;
using i64 = long long;

template <class T>
KERNEL_FN T lesser(T a, T b) { return b < a ? b : a; }
template <class T>
KERNEL_FN T greater(T a, T b) { return a < b ? b : a; }
template <class T>
KERNEL_FN T clamped(T value, T low, T high) { return lesser(greater(value, low), high); }
template <class T>
KERNEL_FN T magnitude(T value) { return value < 0 ? -value : value; }

#ifdef __CUDACC__
KERNEL_FN int count_ones(u64 bits) { return __popcll(bits); }
KERNEL_FN int lowest_one(u64 bits) { return __ffsll((long long)bits) - 1; }
KERNEL_FN int highest_one(u64 bits) { return 63 - __clzll((long long)bits); }
KERNEL_FN u64 reverse_bits(u64 bits) { return __brevll(bits); }
KERNEL_FN u64 high_product(u64 a, u64 b) { return __umul64hi(a, b); }
KERNEL_FN void prefetch(const void*) {}
KERNEL_FN void tally(u64& counter, u64 amount) { atomicAdd(&counter, amount); }
#else
KERNEL_FN int count_ones(u64 bits) { return __builtin_popcountll(bits); }
KERNEL_FN int lowest_one(u64 bits) { return __builtin_ctzll(bits); }
KERNEL_FN int highest_one(u64 bits) { return 63 - __builtin_clzll(bits); }
KERNEL_FN u64 reverse_bits(u64 bits) {
    bits = __builtin_bswap64(bits);
    bits = (bits >> 4 & 0x0F0F0F0F0F0F0F0Full) | (bits & 0x0F0F0F0F0F0F0F0Full) << 4;
    bits = (bits >> 2 & 0x3333333333333333ull) | (bits & 0x3333333333333333ull) << 2;
    return (bits >> 1 & 0x5555555555555555ull) | (bits & 0x5555555555555555ull) << 1;
}
KERNEL_FN u64 high_product(u64 a, u64 b) { return u64(static_cast<unsigned __int128>(a) * b >> 64); }
KERNEL_FN void prefetch(const void* address) { __builtin_prefetch(address); }
KERNEL_FN void tally(u64& counter, u64 amount) { counter += amount; }  // each CPU thread has counters of its own
#endif

KERNEL_FN u64 eight_bytes(const u8* bytes) {  // which the host's compiler makes one load
    return u64(bytes[0]) | u64(bytes[1]) << 8 | u64(bytes[2]) << 16 | u64(bytes[3]) << 24 | u64(bytes[4]) << 32 |
           u64(bytes[5]) << 40 | u64(bytes[6]) << 48 | u64(bytes[7]) << 56;
}

// One bit of each of 64 bytes, the first byte's in bit 0.
KERNEL_FN u64 gather_bit(const u64* words, int bit) {
    u64 bits = 0;
#if defined(__SSE2__) && !defined(__CUDACC__)
    using Words = u64 __attribute__((vector_size(16)));
    using Bytes = char __attribute__((vector_size(16)));
    for (int at = 0; at < 8; at += 2) {
        Words two;
        __builtin_memcpy(&two, words + at, sizeof two);
        bits |= u64(__builtin_ia32_pmovmskb128(Bytes(two << (7 - bit)))) << 8 * at;
    }
#else
    for (int at = 0; at < 8; ++at) bits |= ((words[at] >> bit & 0x0101010101010101ull) * 0x0102040810204080ull >> 56) << 8 * at;
#endif
    return bits;
}

// The lowest `count` bits; any count is allowed.
KERNEL_FN u64 low_bits(int count) { return count >= 64 ? ~0ull : count <= 0 ? 0 : (1ull << count) - 1; }

// The same, for a count from 1 to 64.
KERNEL_FN u64 first_bits(int count) { return ~0ull >> (64 - count); }

// How many of the first `size` numbers pass a test that fails from some number on.
template <class Test>
KERNEL_FN i64 count_while(i64 size, Test passes) {
    i64 count = 0;
    while (size > 0) {
        const i64 half = size / 2;
        const bool right = passes(count + half);
        count += right ? half + 1 : 0;
        size = right ? size - half - 1 : half;
    }
    return count;
}

// A bijective scramble (the finalizer of SplitMix64).
KERNEL_FN u64 mix(u64 bits) {
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9ull;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBull;
    return bits ^ bits >> 31;
}

}  // namespace grayling
