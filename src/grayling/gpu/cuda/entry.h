// What the entry points share. Each takes first the number of items, and gives one thread to each. No thread waits
// for another, or reads more of what another writes in the same launch than a counter.
#pragma once

#include "kernels/base.h"

#define ENTRY extern "C" __global__ void

using namespace grayling;

KERNEL_FN i64 thread_number() { return i64(blockIdx.x) * blockDim.x + threadIdx.x; }

// Where an item starts, by the inclusive prefix sums that CuPy gives.
KERNEL_FN i64 start_of(const i64* ends, i64 item) { return item ? ends[item - 1] : 0; }

// Adds to a counter, and returns what it was.
KERNEL_FN u64 claim(u64& counter, u64 amount) { return atomicAdd(&counter, amount); }
