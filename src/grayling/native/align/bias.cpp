// The loops of the bias fit, and each target's mean bias.
#include <algorithm>
#include <array>

#include "bindings.h"
#include "native/dispatch.h"

namespace grayling {
namespace {

// Observed fragments, each beside controls of the same length from random places on the same target.
class Contrasts {
public:
    // `keep` is, for each target, the probability with which one of its fragments is used.
    void add(nb::handle model_owner, nb::handle owner, nb::handle drawn_array, nb::handle keep_array, bool paired) {
        const Model model = model_from(model_owner);
        const Placed placed = placed_from(owner);
        const auto drawn = view<const i32>(drawn_array);
        const double* keep = view<const double>(keep_array).data;
        nb::gil_scoped_release unlocked;
        dispatch([&] {
            for (i64 number = 0; number < drawn.size; ++number) {
                if (drawn[number] < 0) continue;
                const Placement& placement = placed.placements[drawn[number]];
                u64 random = mix(placed.fragments[number].hash + (1ull << 32));
                if ((random >> 11) * 0x1p-53 >= keep[placement.target]) continue;
                if (placement.flags & OVERHANG) continue;
                const Layout layout = layout_of(model, placement);
                // A fragment that was cut to fit would pile up at the target's end.
                if (placement.flags & LONE && (paired || layout.length < model.typical_length)) continue;
                const Target& target = model.targets[placement.target];
                for (auto& bins : bins_) bins.push_back({NO_BIN, NO_BIN, NO_BIN, NO_BIN});
                if (number + 1 < drawn.size && drawn[number + 1] >= 0) {
                    const Placement& next = placed.placements[drawn[number + 1]];
                    const Target& ahead = model.targets[next.target];
                    for (int at = 0; at < std::min(ahead.length, 4096); at += 256) prefetch(model.text + ((ahead.start + at) >> 6));
                }
                weights_.push_back({1, 1, 1, 1});
                groups_.push_back(u8(placement.target / NEIGHBORS % GROUPS));
                for (int member = 0; member < SET; ++member) {
                    random = mix(random + 1);
                    const u32 start = member ? u32((random >> 32) * (target.length - layout.length + 1) >> 32) : layout.start;
                    for_each_feature(model.text, target, start, layout.length, layout.seen, ~DECAY_TERMS | u32(model.active_bias),
                                     [&](int term, int bin) { bins_[term].back()[member] = u16(bin); });
                }
            }
        });
    }

    void scale(int term, nb::handle factor_array) {
        const float* factors = view<const float>(factor_array).data;
        nb::gil_scoped_release unlocked;
        for (size_t set = 0; set < weights_.size(); ++set)
            for (int member = 0; member < SET; ++member) weights_[set][member] *= factors[bins_[term][set][member]];
    }

    // For each group of targets and bin of a term: fragments observed, fragments expected, and the variance of that, in units of 2^-24.
    nb::object compare(int term) const {
        std::vector<i64> all(GROUPS * 3 * BIAS_BINS);
        {
            nb::gil_scoped_release unlocked;
            for (size_t set = 0; set < weights_.size(); ++set) {
                const auto& weights = weights_[set];
                const auto& bins = bins_[term][set];
                i64* sums = all.data() + groups_[set] * 3 * BIAS_BINS;
                const float scale = 1 / (weights[0] + weights[1] + weights[2] + weights[3]);
                sums[3 * bins[0]] += 1 << 24;
                for (int member = 0; member < SET; ++member) {
                    float elsewhere = 0;
                    for (int other = 0; other < SET; ++other) elsewhere += weights[other] * (bins[other] != bins[member]);
                    const float share = weights[member] * scale * (1 << 24);
                    sums[3 * bins[member] + 1] += i64(share);
                    sums[3 * bins[member] + 2] += i64(share * elsewhere * scale);
                }
            }
        }
        return give(std::move(all));
    }

private:
    static constexpr int SET = 4;  // the observed fragment, then its controls
    static constexpr int GROUPS = 16, NEIGHBORS = 8;  // neighbors share a group, since they are often isoforms
    std::vector<u8> groups_;
    std::vector<std::array<u16, SET>> bins_[BIAS_TERMS];
    std::vector<std::array<float, SET>> weights_;
};

// The mean factor over all fragments that a target can give. Starts and ends are summed in blocks of 32 bases, and
// two blocks are joined by the probability of their distance, so the cost is a few operations for each base.
class MeanBias {
public:
    MeanBias(const Model& model, const float* factors, const double* lengths) : model_(model), factors_(factors) {
        for (int length = 1; length <= MAX_FRAGMENT; ++length) {
            const int apart = (length - 1) / BLOCK, rest = (length - 1) % BLOCK;
            apart_[apart] += float(lengths[length] * (BLOCK - rest) / BLOCK);
            apart_[apart + 1] += float(lengths[length] * rest / BLOCK);
        }
        for (int part = 0; part < 3; ++part)
            for (u64 bin = 0; bin < 256; ++bin)
                contexts_[part][bin] = Both{factor(START_CONTEXT + part, int(bin)),
                                            factor(END_CONTEXT + 2 - part, context_bin(flipped({bin & 15, bin >> 4}, 4), 0))};
        for (int end = 0; end < 2 && model.active_bias & DECAY_TERMS; ++end) {
            decay_sums_[end].assign(1, 0);
            for (u32 distance = 0; distance <= FARTHEST_DECAY; ++distance)
                decay_sums_[end].push_back(decay_sums_[end].back() + factor(DECAY_FROM_START + end, decay_bin(distance)));
        }
    }

    double of(const Target& target) {
        total_ = plain_ = 0;
        add(target, target.start, target.length);
        return total_ > 0 ? total_ / plain_ : 1;
    }

    // Appends the share of the target's fragments whose middles lie in each of its sites.
    void spread(const Target& target, std::vector<double>& shares) {
        of(target);
        const size_t first = shares.size();
        shares.resize(first + target.length / SITE_BASES + 1);
        const int blocks = (target.length + BLOCK - 1) / BLOCK;
        for (int apart = 1; apart < std::min(blocks, FARTHEST) && total_ > 0; ++apart)
            for (int at = 0; at + apart < blocks; ++at) {
                const int bin = int((strong_[at + apart] - strong_[at]) / (middles_[at + apart] - middles_[at]));
                const double share = starts_[at] * ends_[at + apart] * factor(GC, std::min(bin, GC_BINS - 1)) * apart_[apart] / total_;
                const int middle = int(middles_[at] + middles_[at + apart]) / 2;
                for (const int side : {-1, 1}) shares[first + (middle + side) / SITE_BASES] += share / 2;
            }
    }

private:
    static constexpr int BLOCK = 32, FARTHEST = MAX_FRAGMENT / BLOCK + 2;
    static constexpr int STEP = 8;  // position terms change slowly
    // The context of an end begins this far before it, and that of a start LAG bases later.
    static constexpr int INSIDE = CONTEXT_LENGTH - CONTEXT_OUTSIDE - 1, LAG = INSIDE - CONTEXT_OUTSIDE;
    using Both = float __attribute__((vector_size(8)));  // a factor for starts and one for ends

    float factor(int term, int bin) const { return factors_[term * BIAS_BINS + bin]; }

    // The mean over `size` distances from an end, which is exact even where the factor is a spike.
    float mean_decay(int end, int distance, int size) const {
        const double* sums = decay_sums_[end].data() + std::min<int>(distance, FARTHEST_DECAY + 1 - size);
        return float((sums[size] - sums[0]) / size);
    }

    // The factors of each 12-mer, from INSIDE bases before `origin` on.
    void read_contexts(i64 origin, int length) {
        const int count = length + LAG + STEP;
        words_.resize(count + CONTEXT_LENGTH + 16), both_.resize(count);
        u8* words = words_.data();
        Both* both = both_.data();
        for (int at = 0; at < count + CONTEXT_LENGTH; at += 16) {
            const Planes bases = planes_at(model_.text, origin - INSIDE + at);
            const u32 low = u32(bases.low), high = u32(bases.high);
#pragma GCC unroll 1
            for (u32 lane = 0; lane < 16; ++lane) words[at + lane] = u8((low >> lane & 15) | (high >> lane) << 4);
        }
        for (int at = 0; at < count; ++at)
            both[at] = contexts_[0][words[at]] * contexts_[1][words[at + 4]] * contexts_[2][words[at + 8]];
    }

    void sum_blocks(const Target& target, i64 origin, int length) {
        const bool contextual = model_.active_bias & CONTEXT_TERMS;
        const bool positional = model_.active_bias & POSITION_TERMS && !target.unspliced;
        if (contextual) read_contexts(origin, length);
        for (int from = 0; from < length; from += STEP) {
            const int size = std::min(STEP, length - from);
            float start_sum = float(size), end_sum = float(size);
            if (contextual) {
                const Both* both = both_.data() + from;
                auto sum = [&](const Both* at) { return ((at[0] + at[1]) + (at[2] + at[3])) + ((at[4] + at[5]) + (at[6] + at[7])); };
                start_sum *= sum(both + LAG)[0] / STEP;
                end_sum *= sum(both)[1] / STEP;
            }
            if (positional) {
                const int middle = from + size / 2, bin = position_bin(middle, length);
                start_sum *= factor(POSITION, bin) * factor(POSITION_BY_LENGTH, target.length_class * POSITION_BINS + bin) *
                             factor(FROM_START, distance_bin(middle));
                end_sum *= factor(FROM_END, distance_bin(length - middle - 1));
                if (model_.active_bias & DECAY_TERMS) {
                    start_sum *= mean_decay(0, from, size);
                    end_sum *= mean_decay(1, length - from - size, size);
                }
            }
            starts_[from / BLOCK] += start_sum;
            ends_[from / BLOCK] += end_sum;
        }
    }

    void add(const Target& target, i64 origin, int length) {
        constexpr int LANES = 8;
        const int blocks = (length + BLOCK - 1) / BLOCK;
        for (auto* sums : {&starts_, &ends_, &sizes_, &strong_, &middles_}) sums->assign(blocks + LANES, 0);
        sum_blocks(target, origin, length);
        for (int block = 0, strong = 0; block < blocks + LANES; ++block) {  // the blocks past the end are empty
            const int first = block * BLOCK, size = std::clamp(length - first, 0, BLOCK);
            const int own = count_gc(model_.text, origin + first, size);
            sizes_[block] = float(size);
            strong_[block] = (strong + own * 0.5f) * GC_BINS;
            middles_[block] = first + size * 0.5f;
            strong += own;
        }
        const float* gc_factors = factors_ + GC * BIAS_BINS;
        const float least = 2e-3f * *std::max_element(apart_, apart_ + std::min(blocks, FARTHEST));
        for (int apart = 1; apart < std::min(blocks, FARTHEST); ++apart) {
            if (apart_[apart] < least) continue;
            const float *ends = &ends_[apart], *sizes = &sizes_[apart], *strong = &strong_[apart], *middles = &middles_[apart];
            float totals[LANES] = {}, plains[LANES] = {};
            for (int from = 0; from < blocks - apart; from += LANES) {
#pragma GCC unroll 1
                for (int lane = 0; lane < LANES; ++lane) {
                    const int at = from + lane, bin = int((strong[at] - strong_[at]) / (middles[at] - middles_[at]));
                    totals[lane] += starts_[at] * ends[at] * gc_factors[std::min(bin, GC_BINS - 1)];
                    plains[lane] += sizes_[at] * sizes[at];
                }
            }
            for (int lane = 0; lane < LANES; ++lane) total_ += totals[lane] * apart_[apart], plain_ += plains[lane] * apart_[apart];
        }
    }

    const Model& model_;
    const float* factors_;
    float apart_[FARTHEST] = {};  // the probability that a fragment's ends lie this many blocks apart
    Both contexts_[3][256];       // for each third of a 12-mer on the text's strand
    std::vector<double> decay_sums_[2];
    std::vector<u8> words_;
    std::vector<Both> both_;
    std::vector<float> starts_, ends_, sizes_, strong_, middles_;
    double total_ = 0, plain_ = 0;
};

nb::object mean_bias(nb::handle model_owner, nb::handle factor_array, nb::handle length_array, nb::handle target_array) {
    const Model model = model_from(model_owner);
    MeanBias mean(model, view<const float>(factor_array).data, view<const double>(length_array).data);
    const auto targets = view<const i64>(target_array);
    std::vector<double> means(targets.size);
    {
        nb::gil_scoped_release unlocked;
        dispatch([&] {
            for (i64 at = 0; at < targets.size; ++at) means[at] = mean.of(model.targets[targets[at]]);
        });
    }
    return give(std::move(means));
}

nb::object site_shares(nb::handle model_owner, nb::handle factor_array, nb::handle length_array, nb::handle target_array) {
    const Model model = model_from(model_owner);
    MeanBias mean(model, view<const float>(factor_array).data, view<const double>(length_array).data);
    const auto targets = view<const i64>(target_array);
    std::vector<double> shares;
    {
        nb::gil_scoped_release unlocked;
        for (const i64 target : targets) mean.spread(model.targets[target], shares);
    }
    return give(std::move(shares));
}

}  // namespace

void bind_bias(nb::module_& module) {
    nb::class_<Contrasts>(module, "Contrasts")
        .def(nb::init<>())
        .def("add", &Contrasts::add)
        .def("scale", &Contrasts::scale)
        .def("compare", &Contrasts::compare);
    module.def("mean_bias", mean_bias).def("site_shares", site_shares);
    module.def("position_bin", position_bin).def("distance_bin", distance_bin).def("decay_bin", decay_bin);
    module.def("context_bin", [](u64 low, u64 high) { return context_bin({low, high}, 0); });
#define SHARE(name) module.attr(#name) = int(name)
    SHARE(POSITION), SHARE(POSITION_BY_LENGTH), SHARE(FROM_START), SHARE(FROM_END), SHARE(GC), SHARE(START_CONTEXT);
    SHARE(END_CONTEXT), SHARE(BIAS_TERMS), SHARE(BIAS_BINS), SHARE(POSITION_BINS), SHARE(GC_BINS);
    SHARE(DECAY_FROM_START), SHARE(DECAY_FROM_END), SHARE(FARTHEST_DECAY);
#undef SHARE
}

}  // namespace grayling
