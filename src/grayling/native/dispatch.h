// Runs one source with the best instructions that this processor has.
#pragma once

#include <cstdlib>

namespace grayling {

#if defined(__x86_64__)
// GRAYLING_PORTABLE=1 forces the portable path; tests use it to show that both give the same bytes.
inline bool use_avx2() {
    static const bool chosen =
        __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") && !std::getenv("GRAYLING_PORTABLE");
    return chosen;
}

// `flatten` inlines all that `work` calls, so all of it is compiled again for these instructions.
template <class Work>
__attribute__((target("avx2,bmi,bmi2,popcnt,lzcnt"), flatten, noinline)) void run_avx2(Work& work) { work(); }
#endif

template <class Work>
void dispatch(Work work) {
#if defined(__x86_64__)
    if (use_avx2()) return run_avx2(work);
#endif
    work();
}

}  // namespace grayling
