// Copies that share a UMI and a locus but not their ends, as where cDNA is amplified before it is cut.
// place/umi/scatter.py has the model.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "native/umi/directional.h"

namespace grayling::umi {

// Transcripts that share a fragment are one locus, which has the number of the first.
class LocusLinks {
  public:
    explicit LocusLinks(u32* parents) : parents_(parents) {}

    u32 find(u32 target) {
        while (parents_[target] != target) target = parents_[target] = parents_[parents_[target]];
        return target;
    }
    void link(u32 one, u32 other) {
        one = find(one), other = find(other);
        parents_[std::max(one, other)] = std::min(one, other);
    }

  private:
    u32* parents_;
};

// How common each UMI is in the library.
struct Frequencies {
    const u32* counts;  // by cell
    double total;
    double even, weight;  // the share of a UMI that is drawn by its letters, and as how many sites that counts
};

// The sites that have one UMI in one locus, from the best down.
struct Family {
    const Molecule* first;
    int size;
    double expected;  // sites, if each in the locus had a UMI of its own drawing
};

// Calls `visit` with the families of each locus, in the order of their UMIs. A molecule's target is its locus here.
template <class Visit>
void for_each_locus(std::vector<Molecule>& sites, Frequencies frequencies, Visit visit) {
    std::sort(sites.begin(), sites.end(), [](const Molecule& a, const Molecule& b) {
        return std::tuple(a.target, a.umi.key(), b.rank, a.fragment) <
               std::tuple(b.target, b.umi.key(), a.rank, b.fragment);
    });
    std::vector<Family> families;
    const Molecule* const stop = sites.data() + sites.size();
    for (const Molecule *first = sites.data(), *last = first; first < stop; first = last) {
        last = std::find_if(first, stop, [&](const Molecule& each) { return each.target != first->target; });
        const auto count = double(last - first);
        families.clear();
        for (const Molecule *from = first, *to = from; from < last; from = to) {
            to = std::find_if(from, last, [&](const Molecule& each) { return !(each.umi == from->umi); });
            const double elsewhere = frequencies.counts[from->cell] - double(to - from);
            const double share =
                (elsewhere + frequencies.weight * frequencies.even) / (frequencies.total - count + frequencies.weight);
            families.push_back({from, int(to - from), count * share});
        }
        visit(families);
    }
}

// Keeps of each family as many sites as it has molecules, drawn from their posterior by the family's own lot.
class Thinner {
  public:
    std::vector<u64> kept;

    Thinner(int length, double scatter) : length_(length), scatter_(scatter) {}

    void thin(const std::vector<Family>& families) {
        present_.assign(size_t(64) << highest_one(families.size()), false);
        for (const Family& family : families) present_[family.first->umi.hash() & (present_.size() - 1)] = true;
        for (const Family& family : families) {
            const double lot = std::ldexp(double(mix(family.first->rank + family.first->umi.hash())), -64);
            // How much likelier a site is to be a molecule of its own than one more copy.
            const double odds = family.expected * (1 - scatter_) * (1 - scatter_) / scatter_;
            const int count = family.size > 1 ? molecules_among(family.size, odds, lot)
                                              : lot * (odds + miscall_odds(family, families)) < odds;
            for (int at = 0; at < count; ++at) kept.push_back(family.first[at].fragment);
        }
    }

  private:
    int molecules_among(int sites, double odds, double lot) {
        weights_.assign(1, 0);
        for (int count = 1; count < sites; ++count)
            weights_.push_back(weights_.back() + std::log(odds * (sites - count) / count / (count + 1)));
        const double top = *std::max_element(weights_.begin(), weights_.end());
        double sum = 0;
        for (double& weight : weights_) weight = sum += std::exp(weight - top);
        return 1 + int(std::lower_bound(weights_.begin(), weights_.end(), lot * sum) - weights_.begin());
    }

    // That a lone site is a copy of a family whose UMI is one base away. Of two lone ones, only one can be.
    double miscall_odds(const Family& lone, const std::vector<Family>& families) const {
        constexpr double MISCALL = 0.001;  // of one base as one other
        const Umi own = lone.first->umi;
        int sites = 0;
        for (int at = 0; at < length_; ++at)
            for (u32 code = 0; code < UNKNOWN; ++code) {
                const Umi near = own.with(at, code);
                if (near == own || !present_[near.hash() & (present_.size() - 1)]) continue;
                const auto found = std::partition_point(families.begin(), families.end(), [&](const Family& each) {
                    return each.first->umi.key() < near.key();
                });
                if (found != families.end() && found->first->umi == near)
                    sites += found->size > 1 ? found->size + 1 : 2 * (own.unknown || near.hash() < own.hash());
            }
        return MISCALL * sites;
    }

    int length_;
    double scatter_;
    std::vector<bool> present_;
    std::vector<double> weights_;
};

}  // namespace grayling::umi
