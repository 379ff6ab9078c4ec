// Lists each slot's rows, so that a pass can gather its sums instead of scattering them with atomics.
#include "gpu/cuda/entry.h"
#include "kernels/solve/em_pass.h"

// No two keys are equal, so their order does not depend on the sort.
ENTRY key_rows(i64 count, const __grid_constant__ Problem problem, const i32* tile_chunks, u64* keys, u32* row_tiles) {
    const i64 tile = thread_number();
    if (tile >= count) return;
    const i64 first_slot = problem.chunk_slots[tile_chunks[tile]];
    for (i64 row = problem.tile_rows[tile]; row < problem.tile_rows[tile + 1]; ++row) {
        keys[row] = u64(first_slot + problem.row_slots[row]) << 32 | u64(row);
        row_tiles[row] = u32(tile);
    }
}

ENTRY list_rows(i64 count, const u64* keys, const u32* row_tiles, const i64* order, u32* entry_rows, u32* entry_tiles,
                i64* slot_entries) {
    const i64 entry = thread_number();
    if (entry >= count) return;
    const i64 row = order[entry];
    entry_rows[entry] = u32(row);
    entry_tiles[entry] = row_tiles[row];
    if (entry == 0 || keys[order[entry - 1]] >> 32 != keys[row] >> 32) slot_entries[keys[row] >> 32] = entry;
}
