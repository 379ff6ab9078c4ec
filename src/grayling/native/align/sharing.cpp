// With whom each transcript and each gene shares its fragments.
#include <algorithm>
#include <array>
#include <cstdint>
#include <unordered_map>
#include <vector>

#include "bindings.h"

namespace grayling {
namespace {

constexpr size_t MOST_PARTNERS = 8;  // of one class; those with the highest counts

// As `SHARING` in data/abundance.py: the fragments that fit it, and of those the ones that fit each of these.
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

// For each gene, the fragments that fit its transcripts and that `rates` give to the background on its strand.
nb::object tally_background(nb::handle classes, nb::handle gene_array, nb::handle rate_array, nb::handle strand_array) {
    const auto offsets = view<const i64>(classes.attr("offsets")), counts = view<const i64>(classes.attr("counts"));
    const auto targets = view<const i32>(classes.attr("targets")), genes = view<const i32>(gene_array);
    const auto weights = view<const float>(classes.attr("weights"));
    const auto rates = view<const double>(rate_array);
    const auto strands = view<const std::int8_t>(strand_array);
    std::vector<double> taken(*std::max_element(genes.begin(), genes.end()) + 1);
    {
        const nb::gil_scoped_release unlocked;
        std::vector<i64> last_classes(taken.size(), -1);
        for (i64 number = 0; number < counts.size; ++number) {
            const i64 first = offsets[number], last = offsets[number + 1];
            if (targets[last - 1] < genes.size) continue;
            double total = 0, by_strand[3] = {};
            for (i64 at = first; at < last; ++at) {
                const double chance = weights[at] * rates[targets[at]];
                total += chance, by_strand[strands[targets[at]] + 1] += targets[at] < genes.size ? 0 : chance;
            }
            for (i64 at = first; total > 0 && targets[at] < genes.size; ++at) {
                const i32 gene = genes[targets[at]];
                const std::int8_t strand = strands[targets[at]];
                const double own = by_strand[0] * (strand <= 0) + by_strand[1] + by_strand[2] * (strand >= 0);
                if (std::exchange(last_classes[gene], number) != number) taken[gene] += counts[number] * own / total;
            }
        }
    }
    return give(std::move(taken));
}

}  // namespace

void bind_sharing(nb::module_& module) {
    module.def("tally_sharing", tally_sharing);
    module.def("tally_background", tally_background);
}

}  // namespace grayling
