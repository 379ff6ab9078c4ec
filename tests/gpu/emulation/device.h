// CUDA, as far as the kernels use it, for the host compiler. It has no barriers, shuffles or shared memory, so a kernel
// that uses one does not build here; the others can run one thread at a time, in any order.
#pragma once

#define __CUDACC__
#define __global__
#define __device__
#define __grid_constant__

// Only square roots are rounded alike everywhere. The one other function that kernels use is off in its last bit, as CUDA's may be.
inline double exp(double value) { return __builtin_exp(value) * (1 + 0x1p-52); }
extern "C" double sqrt(double);
extern "C" float sqrtf(float);

struct Dimensions {
    unsigned x, y, z;
};
static Dimensions threadIdx, blockIdx, blockDim, gridDim;

inline int __popcll(unsigned long long bits) { return __builtin_popcountll(bits); }
inline int __ffsll(long long bits) { return __builtin_ffsll(bits); }
inline int __clzll(long long bits) { return bits ? __builtin_clzll(bits) : 64; }
inline unsigned long long __umul64hi(unsigned long long a, unsigned long long b) { return static_cast<unsigned __int128>(a) * b >> 64; }
inline unsigned long long __brevll(unsigned long long bits) {
    unsigned long long reversed = 0;
    for (int bit = 0; bit < 64; ++bit) reversed |= (bits >> bit & 1) << (63 - bit);
    return reversed;
}
template <class Unsigned>
Unsigned atomicAdd(Unsigned* address, Unsigned amount) {
    return (*address += amount) - amount;
}

namespace emulation {

// A parameter's type: a kind as NumPy has them (V for a struct), its size, and whether it is behind a pointer.
struct Parameter {
    int kind, size, is_pointer;
};

template <class T>
struct Describe {
    static constexpr Parameter of() {
        if constexpr (__is_class(T)) return {'V', sizeof(T), false};
        else if constexpr (__is_same(T, bool)) return {'b', 1, false};
        else return {T(0.5) > 0 ? 'f' : T(-1) < T(0) ? 'i' : 'u', sizeof(T), false};
    }
};
template <class T>
struct Describe<const T> : Describe<T> {};
template <class T>
struct Describe<T*> {
    static constexpr Parameter of() { return {Describe<T>::of().kind, sizeof(T), true}; }
};

template <class... Types>
int describe(void (*)(Types...), Parameter* parameters) {
    int count = 0;
    ((parameters[count++] = Describe<Types>::of()), ...);
    return count;
}

template <int... at>
struct Positions {};

template <class... Types, int... at>
void run_thread(void (*kernel)(Types...), void** arguments, Positions<at...>) {
    kernel(*static_cast<Types*>(arguments[at])...);
}

// `threads` numbers every thread of the grid once.
template <class... Types>
void run(void (*kernel)(Types...), void** arguments, const unsigned* shape, const long long* threads) {
    gridDim = {shape[0], shape[1], 1}, blockDim = {shape[2], 1, 1};
    for (long long at = 0; at < 1ll * gridDim.x * gridDim.y * blockDim.x; ++at) {
        const long long block = threads[at] / blockDim.x;
        threadIdx = {unsigned(threads[at] % blockDim.x), 0, 0};
        blockIdx = {unsigned(block % gridDim.x), unsigned(block / gridDim.x), 0};
        run_thread(kernel, arguments, Positions<__integer_pack(int(sizeof...(Types)))...>{});
    }
}

}  // namespace emulation

#define EMULATE(name)                                                                          \
    extern "C" int describe_##name(emulation::Parameter* parameters) {                         \
        return emulation::describe(&::name, parameters);                                       \
    }                                                                                          \
    extern "C" void run_##name(void** arguments, const unsigned* shape, const long long* threads) { \
        emulation::run(&::name, arguments, shape, threads);                                    \
    }
