// The kernels of the intervals and of the sampler, each with a thread for an item.
#include "gpu/cuda/entry.h"
#include "kernels/posterior/gibbs.h"
#include "kernels/posterior/laplace.h"
#include "kernels/posterior/perceptron.h"

ENTRY approximate_families(i64 count, const __grid_constant__ Laplace work) {
    if (thread_number() < count) approximate_family(work, thread_number());
}

ENTRY judge_items(i64 count, const __grid_constant__ Perceptron work) {
    if (thread_number() < count) judge_item(work, thread_number());
}

ENTRY deal_tiles(i64 count, const __grid_constant__ Chain work) {
    if (thread_number() < count) deal_tile(work, thread_number());
}

ENTRY draw_families(i64 count, const __grid_constant__ Chain work) {
    if (thread_number() < count) draw_family(work, thread_number());
}
