// With whom each transcript and each gene shares its fragments.
#include <algorithm>
#include <array>
#include <unordered_map>
#include <vector>

#include "bindings.h"

namespace grayling {
namespace {

constexpr size_t MOST_PARTNERS = 8;  // of one class; those with the highest counts

// As `SHARING` in abundance.py: the fragments that fit it, and of those the ones that fit each of these.
struct Sharing {
    i64 fitting, no_other, isoforms, other_genes, unspliced;

    void add(i64 count, bool alone, bool with_isoforms, bool with_genes, bool with_unspliced) {
        fitting += count, no_other += count * alone, isoforms += count * with_isoforms;
        other_genes += count * with_genes, unspliced += count * with_unspliced;
    }
};

// The Sharing of transcripts and of genes, and rows of a gene, another, and the fragments that fit both.
nb::tuple tally_sharing(nb::handle classes, nb::handle gene_array, nb::handle gene_count_array) {
    const auto offsets = view<const i64>(classes.attr("offsets")), counts = view<const i64>(classes.attr("counts"));
    const auto targets = view<const i32>(classes.attr("targets")), genes = view<const i32>(gene_array);
    const auto gene_counts = view<const double>(gene_count_array);
    std::vector<Sharing> of_transcripts(genes.size), of_genes(gene_counts.size);
    std::vector<std::array<i64, 3>> pairs;
    {
        const nb::gil_scoped_release unlocked;
        std::vector<i32> members(gene_counts.size), present;
        std::unordered_map<u64, i64> shared;
        for (i64 number = 0; number < counts.size; ++number) {
            const i32 *first = &targets[offsets[number]], *last = targets.data + offsets[number + 1], *end = first;
            for (; end < last && *end < genes.size; ++end)
                if (!members[genes[*end]]++) present.push_back(genes[*end]);
            const bool several = present.size() > 1;
            for (const i32* target = first; target < end; ++target)
                of_transcripts[*target].add(counts[number], end - first == 1, members[genes[*target]] > 1, several,
                                            end < last);
            if (present.size() > MOST_PARTNERS)
                std::sort(present.begin(), present.end(),
                          [&](i32 a, i32 b) { return std::pair(gene_counts[a], b) > std::pair(gene_counts[b], a); });
            for (const i32 gene : present) {
                of_genes[gene].add(counts[number], !several, std::exchange(members[gene], 0) > 1, several, end < last);
                for (size_t at = 0; at < lesser(present.size(), MOST_PARTNERS); ++at)
                    if (present[at] != gene) shared[u64(gene) << 32 | u32(present[at])] += counts[number];
            }
            present.clear();
        }
        for (const auto& [key, count] : shared) pairs.push_back({i64(key >> 32), i64(u32(key)), count});
    }
    return nb::make_tuple(give(std::move(of_transcripts)), give(std::move(of_genes)), give(std::move(pairs)));
}

}  // namespace

void bind_sharing(nb::module_& module) { module.def("tally_sharing", tally_sharing); }

}  // namespace grayling
