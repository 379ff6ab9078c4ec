// The weigh step on the CPU, and the table in which equal rows become one class.
#include <algorithm>
#include <cstring>
#include <mutex>

#include "bindings.h"
#include "native/dispatch.h"

namespace grayling {
namespace {

struct Row {
    const u32* entries;
    u32 size, hash;
    u64 count;
};

u32 hash_of(const u32* entries, u32 size) {
    u64 hash = 0;
    for (u32 at = 0; at < size; ++at) hash = (hash + entries[at] + 1) * 0x9E3779B97F4A7C15ull, hash ^= hash >> 29;
    return u32(mix(hash));
}

// Distinct rows with their counts, by open addressing.
class RowSet {
public:
    void prefetch_slot(const Row& row) const { prefetch(&slots_[row.hash & (slots_.size() - 1)]); }
    void prefetch_entries(const Row& row) const { prefetch(words_.data() + slots_[row.hash & (slots_.size() - 1)].start); }

    void add(const Row& row) {
        size_t at = row.hash & (slots_.size() - 1);
        for (; slots_[at].start; at = (at + 1) & (slots_.size() - 1)) {
            u32* stored = words_.data() + slots_[at].start;
            if (slots_[at].hash != row.hash || stored[2] != row.size || !std::equal(row.entries, row.entries + row.size, stored + HEAD))
                continue;
            return store_count(stored, row_at(slots_[at]).count + row.count);
        }
        slots_[at] = {row.hash, u32(words_.size())};
        words_.insert(words_.end(), HEAD, row.size);
        words_.insert(words_.end(), row.entries, row.entries + row.size);
        store_count(words_.data() + slots_[at].start, row.count);
        if (3 * ++size_ > 2 * slots_.size()) grow();
    }

    std::vector<Row> rows() const {
        std::vector<Row> rows;
        rows.reserve(size_);
        for (const Slot& slot : slots_)
            if (slot.start) rows.push_back(row_at(slot));
        return rows;
    }

    size_t size() const { return size_; }
    size_t entry_count() const { return words_.size() - 1 - HEAD * size_; }

private:
    static constexpr int HEAD = 3;  // two words of count and one of size come before a row's entries
    struct Slot {
        u32 hash, start;
    };

    static void store_count(u32* stored, u64 count) { std::memcpy(stored, &count, sizeof count); }

    Row row_at(Slot slot) const {
        Row row = {words_.data() + slot.start + HEAD, words_[slot.start + 2], slot.hash, 0};
        std::memcpy(&row.count, words_.data() + slot.start, sizeof row.count);
        return row;
    }

    void grow() {
        const std::vector<Slot> old = std::exchange(slots_, std::vector<Slot>(2 * slots_.size()));
        for (const Slot& slot : old) {
            size_t at = slot.hash & (slots_.size() - 1);
            while (slot.start && slots_[at].start) at = (at + 1) & (slots_.size() - 1);
            if (slot.start) slots_[at] = slot;
        }
    }

    std::vector<Slot> slots_ = std::vector<Slot>(16);
    std::vector<u32> words_ = {0};  // so that no row starts at 0, which marks a free slot
    size_t size_ = 0;
};

// All threads' classes, in shards by first target. Each shard has its own lock and is sorted on its own.
class ClassTable {
public:
    static constexpr int SHARDS = 256;

    explicit ClassTable(i64 target_count) : target_count_(target_count) {}

    // Returns how many fragments lie on the wrong strand alone, and how many others are lone reads.
    nb::tuple weigh(nb::handle model_owner, nb::handle owner) {
        const Model model = model_from(model_owner);
        const Placed placed = placed_from(owner);
        const auto fragments = fragments_of(owner);
        const i64 placement_count = view<const Placement>(owner.attr("placements")).size;
        i64 wrong_strand = 0, lone = 0;
        {
            nb::gil_scoped_release unlocked;
            std::vector<u32> entries(placement_count + fragments.size);
            std::vector<u64> scratch;
            std::vector<Row> rows;
            rows.reserve(fragments.size);
            dispatch([&] {
                u32* next = entries.data();
                for (i64 number = 0; number < fragments.size; ++number) {
                    const Fragment& fragment = fragments[number];
                    if (number + 8 < fragments.size) warm(model, placed, fragments[number + 8]);
                    if (fragment.outcome != ASSIGNED) continue;
                    if (scratch.size() < fragment.placement_count) scratch.resize(fragment.placement_count);
                    const u32 size = weigh_fragment(model, placed, fragment, scratch.data(), next);
                    wrong_strand += !size;
                    if (!size) continue;
                    lone += bool(placed.placements[fragment.first_placement].flags & LONE);
                    rows.push_back({next, size, hash_of(next, size), 1});
                    next += size;
                }
            });
            merge(rows);
        }
        return nb::make_tuple(wrong_strand, lone);
    }

    // Takes rows that another device has weighed, as a CSR matrix with a count for each row.
    void add(nb::handle offset_array, nb::handle entry_array, nb::handle count_array) {
        const i64* offsets = view<const i64>(offset_array).data;
        const u32* entries = view<const u32>(entry_array).data;
        const auto counts = view<const u64>(count_array);
        nb::gil_scoped_release unlocked;
        std::vector<Row> rows;
        for (i64 at = 0; at < counts.size; ++at) {
            const u32 size = u32(offsets[at + 1] - offsets[at]);
            rows.push_back({entries + offsets[at], size, hash_of(entries + offsets[at], size), counts[at]});
        }
        merge(rows);
    }

    // A shard's classes in ascending order, as sizes, entries, counts and noise codes. The shard is emptied.
    nb::tuple take(int shard) {
        std::vector<u32> sizes, entries;
        std::vector<u64> counts;
        std::vector<u8> noise;
        {
            nb::gil_scoped_release unlocked;
            const RowSet set = std::exchange(shards_[shard].set, {});
            std::vector<Row> rows = set.rows();
            std::sort(rows.begin(), rows.end(), [](const Row& a, const Row& b) {
                return std::lexicographical_compare(a.entries, a.entries + a.size, b.entries, b.entries + b.size);
            });
            entries.reserve(set.entry_count());
            for (const Row& row : rows) {
                const bool noisy = row.entries[row.size - 1] >> 8 == NOISE_TARGET;
                noise.push_back(noisy ? u8(row.entries[row.size - 1]) : NEGLIGIBLE);
                sizes.push_back(row.size - noisy), counts.push_back(row.count);
                entries.insert(entries.end(), row.entries, row.entries + row.size - noisy);
            }
        }
        return nb::make_tuple(give(std::move(sizes)), give(std::move(entries)), give(std::move(counts)), give(std::move(noise)));
    }

private:
    static void warm(const Model& model, const Placed& placed, const Fragment& fragment) {
        if (!(model.active_bias & ~POSITION_TERMS)) return;
        for (int at = 0; at < fragment.placement_count; ++at) {
            const Placement& placement = placed.placements[fragment.first_placement + at];
            if (placement.target >= model.transcript_count) continue;
            const Planes* text = model.text + ((model.targets[placement.target].start + placement.start) >> 6);
            prefetch(text), prefetch(text + 4);
        }
    }

    int shard_of(const Row& row) const { return int((row.entries[0] >> 8) * u32(SHARDS) / u32(target_count_)); }

    void merge(const std::vector<Row>& rows) {
        u32 ends[SHARDS + 1] = {};
        for (const Row& row : rows) ++ends[shard_of(row) + 1];
        for (int shard = 0; shard < SHARDS; ++shard) ends[shard + 1] += ends[shard];
        std::vector<Row> sorted(rows.size());
        for (const Row& row : rows) sorted[ends[shard_of(row)]++] = row;
        const u32 turn = rows.empty() ? 0 : rows[0].hash;  // so that threads do not queue for the same locks
        for (u32 step = 0; step < SHARDS; ++step) {
            const u32 shard = (turn + step) % SHARDS, first = shard ? ends[shard - 1] : 0;
            const View<const Row> own = {sorted.data() + first, ends[shard] - first};
            const std::lock_guard<std::mutex> lock(shards_[shard].mutex);
            RowSet& set = shards_[shard].set;
            for (const Row& row : own) set.prefetch_slot(row);
            for (const Row& row : own) set.prefetch_entries(row);
            for (const Row& row : own) set.add(row);
        }
    }

    struct Shard {
        std::mutex mutex;
        RowSet set;
    };
    Shard shards_[SHARDS];
    i64 target_count_;
};

}  // namespace

void bind_classes(nb::module_& module) {
    module.attr("SHARDS") = ClassTable::SHARDS;
    nb::class_<ClassTable>(module, "ClassTable")
        .def(nb::init<i64>())
        .def("weigh", &ClassTable::weigh)
        .def("add", &ClassTable::add)
        .def("take", &ClassTable::take);
}

}  // namespace grayling
