// Each target's mean bias.
#include <algorithm>

#include "bindings.h"
#include "native/dispatch.h"

namespace grayling {
namespace {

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

    // The 4-mers from INSIDE bases before `origin` on.
    void read_contexts(i64 origin, int length) {
        const int count = length + 2 * STEP + CONTEXT_LENGTH;
        if (int(words_.size()) < count + 32) words_.resize(count + 32);
        u8* words = words_.data();
        for (int at = 0; at < count; at += 16) {
            const Planes bases = planes_at(model_.text, origin - INSIDE + at);
            const u32 low = u32(bases.low), high = u32(bases.high);
#pragma GCC unroll 1
            for (u32 lane = 0; lane < 16; ++lane) words[at + lane] = u8((low >> lane & 15) | (high >> lane) << 4);
        }
    }

    // The factors of `count` neighboring 12-mers, added up.
    template <int count>
    Both sum_contexts(const u8* words) const {
        Both sum = contexts_[0][words[0]] * contexts_[1][words[4]] * contexts_[2][words[8]];
        if constexpr (count > 1) sum += sum_contexts<count - 1>(words + 1);
        return sum;
    }

    void sum_blocks(const Target& target, i64 origin, int length) {
        const bool contextual = model_.active_bias & CONTEXT_TERMS;
        const bool positional = model_.active_bias & POSITION_TERMS && !target.unspliced;
        if (contextual) read_contexts(origin, length);
        Both early = contextual ? sum_contexts<LAG>(words_.data()) : Both{};
        for (int from = 0; from < length; from += STEP) {
            const int size = std::min(STEP, length - from);
            float start_sum = float(size), end_sum = float(size);
            if (contextual) {
                const u8* words = words_.data() + from;
                const Both late = sum_contexts<STEP - LAG>(words + LAG);
                end_sum *= (early + late)[1] / STEP;
                early = sum_contexts<LAG>(words + STEP);
                start_sum *= (late + early)[0] / STEP;
            }
            if (positional) {
                start_sum *= factor(POSITION, position_bin(from + size / 2, length));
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

}  // namespace

void bind_bias(nb::module_& module) {
    module.def("mean_bias", mean_bias);
    module.def("position_bin", position_bin).def("decay_bin", decay_bin);
    module.def("context_bin", [](u64 low, u64 high) { return context_bin({low, high}, 0); });
#define SHARE(name) module.attr(#name) = int(name)
    SHARE(POSITION), SHARE(GC), SHARE(START_CONTEXT);
    SHARE(END_CONTEXT), SHARE(BIAS_TERMS), SHARE(BIAS_BINS), SHARE(POSITION_BINS), SHARE(GC_BINS);
    SHARE(DECAY_FROM_START), SHARE(DECAY_FROM_END), SHARE(FARTHEST_DECAY);
#undef SHARE
}

}  // namespace grayling
