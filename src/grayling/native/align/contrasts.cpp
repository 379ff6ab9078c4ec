// The loops of the regression in model/terms/regression.py. Sums are in fixed point, so no order bears on them.
#include <algorithm>
#include <array>

#include "bindings.h"
#include "native/dispatch.h"

namespace grayling {
namespace {

constexpr float UNIT = 1 << 24;
constexpr int SET = 4;  // the observed fragment, then its controls
constexpr int GROUPS = 32;
constexpr int SMOOTH_BINS = 65;  // enough for each term up to GC

// Observed fragments, each beside controls of the same length from random places on the same target.
class Contrasts {
  public:
    // For each target, `says` has the weight of one of its fragments, which under 1 is its chance to be used;
    // and `genes` has a number that isoforms share.
    Contrasts(nb::handle model_owner, nb::handle owner, nb::handle drawn_array, nb::handle say_array,
              nb::handle gene_array)
        : genes_(view<const i32>(gene_array).data) {
        const Model model = model_from(model_owner);
        const Placed placed = placed_from(owner);
        const auto drawn = view<const i32>(drawn_array);
        const double* says = view<const double>(say_array).data;
        const nb::gil_scoped_release unlocked;
        dispatch([&] {
            for (i64 number = 0; number < drawn.size; ++number) {
                if (number + 1 < drawn.size && drawn[number + 1] >= 0) {
                    const Target& next = model.targets[placed.placements[drawn[number + 1]].target];
                    for (int at = 0; at < std::min(next.length, 4096); at += 256)
                        prefetch(model.text + ((next.start + at) >> 6));
                }
                if (drawn[number] < 0) continue;
                const Placement& placement = placed.placements[drawn[number]];
                add(model, placement, placed.fragments[number].hash, float(says[placement.target]));
            }
        });
    }

    void scale(int term, nb::handle factor_array) {
        const float* factors = view<const float>(factor_array).data;
        const nb::gil_scoped_release unlocked;
        for (size_t set = 0; set < factors_.size(); ++set)
            for (int member = 0; member < SET; ++member) factors_[set][member] *= factors[bins_[term][set][member]];
    }

    // For each group of targets and bin of a term: the fragments observed beyond those expected, and its variance.
    [[nodiscard]] nb::object compare(int term) const {
        std::vector<i64> all(size_t(GROUPS) * BIAS_BINS * 2);
        {
            const nb::gil_scoped_release unlocked;
            for (size_t set = 0; set < factors_.size(); ++set) {
                const auto& bins = bins_[term][set];
                const auto chances = chances_of(set);
                const float say = UNIT * observed_[set].say;
                i64* sums = all.data() + size_t(genes_[observed_[set].target] % GROUPS) * BIAS_BINS * 2;
                for (int member = 0; member < SET; ++member) {
                    float elsewhere = 0;
                    for (int other = 0; other < SET; ++other)
                        elsewhere += chances[other] * float(bins[other] != bins[member]);
                    i64* own = sums + size_t(2) * bins[member];
                    own[0] += i64(say * (float(!member) - chances[member]));
                    own[1] += i64(say * chances[member] * elsewhere);
                }
            }
        }
        return give(std::move(all));
    }

    // With its transpose added, the information between all bins of the terms up to GC.
    [[nodiscard]] nb::object curvature() const {
        constexpr size_t SIZE = size_t(GC + 1) * SMOOTH_BINS;
        std::vector<i64> sums(SIZE * SIZE);
        {
            const nb::gil_scoped_release unlocked;
            for (size_t set = 0; set < factors_.size(); ++set) {
                // The observed fragment against one control: a sixth of the work of all pairs, for the same mean.
                const auto chances = chances_of(set);
                const int other = 1 + int(observed_[set].start % (SET - 1));
                const i64 amount = i64(UNIT * observed_[set].say * chances[other] * (SET - 1) / 4);
                std::array<size_t, GC + 1> ones{}, others{};
                for (int term = 0; term <= GC; ++term) {
                    ones[term] = term * SMOOTH_BINS + bins_[term][set][0];
                    others[term] = term * SMOOTH_BINS + bins_[term][set][other];
                }
                for (int row = 0; row <= GC; ++row)
                    for (int column = 0; column <= GC; ++column) {
                        sums[ones[row] * SIZE + ones[column]] += amount;
                        sums[others[row] * SIZE + others[column]] += amount;
                        sums[ones[row] * SIZE + others[column]] -= 2 * amount;
                    }
            }
        }
        return give(std::move(sums));
    }

    nb::object take_observed() {
        for (size_t set = 0; set < factors_.size(); ++set) observed_[set].factor = factors_[set][0];
        factors_.clear();
        return give(std::move(observed_));
    }

  private:
    void add(const Model& model, const Placement& placement, u32 hash, float say) {
        const Layout layout = layout_of(model, placement);
        // A fragment that was cut to fit would pile up at the target's end.
        const bool guessed = placement.flags & LONE && (model.paired || layout.length < model.typical_length);
        u64 random = mix(hash + (1ull << 32));
        if (float(random >> 40) >= say * UNIT || placement.flags & OVERHANG || guessed) return;
        const Target& target = model.targets[placement.target];
        const u32 choices = target.length - layout.length + 1;
        for (auto& bins : bins_) bins.push_back({NO_BIN, NO_BIN, NO_BIN, NO_BIN});
        factors_.push_back({1, 1, 1, 1});
        observed_.push_back({placement.target, layout.start, choices, std::max(say, 1.0f), 1});
        for (int member = 0; member < SET; ++member) {
            random = mix(random + 1);
            const u32 start = member ? u32((random >> 32) * choices >> 32) : layout.start;
            for_each_feature(model.text, target, start, layout.length, layout.seen, ~0u,
                             [&](int term, int bin) { bins_[term].back()[member] = u16(bin); });
        }
    }

    // That each member is the observed one.
    [[nodiscard]] std::array<float, SET> chances_of(size_t set) const {
        const auto& factors = factors_[set];
        const float scale = 1 / (factors[0] + factors[1] + factors[2] + factors[3]);
        return {factors[0] * scale, factors[1] * scale, factors[2] * scale, factors[3] * scale};
    }

    const i32* genes_;
    std::vector<Observed> observed_;
    std::array<std::vector<std::array<u16, SET>>, BIAS_TERMS> bins_;
    std::vector<std::array<float, SET>> factors_;
};

}  // namespace

void bind_contrasts(nb::module_& module) {
    nb::class_<Contrasts>(module, "Contrasts")
        .def(nb::init<nb::handle, nb::handle, nb::handle, nb::handle, nb::handle>(), nb::keep_alive<1, 6>())
        .def("scale", &Contrasts::scale)
        .def("compare", &Contrasts::compare)
        .def("curvature", &Contrasts::curvature)
        .def("take_observed", &Contrasts::take_observed);
}

}  // namespace grayling
