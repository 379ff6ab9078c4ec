// One pass of the EM in model/terms/lumps.py.
#include <vector>

#include "bindings.h"

namespace grayling {
namespace {

// Over the classes from `first` to `last`: each target's slope of the log likelihood; the same with each fragment
// divided by its site's factor; and the part of its owner's slope that each site gives.
nb::object sum_lumps(nb::handle classes, nb::handle site_counts, nb::handle owner_array, nb::handle rate_array,
                     nb::handle factor_array, i64 first, i64 last) {
    const i64* offsets = view<const i64>(classes.attr("offsets")).data;
    const i32* targets = view<const i32>(classes.attr("targets")).data;
    const float* weights = view<const float>(classes.attr("weights")).data;
    const i64* counts = view<const i64>(classes.attr("counts")).data;
    const i64* site_offsets = view<const i64>(site_counts.attr("offsets")).data;
    const u32* sites = view<const u32>(site_counts.attr("sites")).data;
    const i64* at_sites = view<const i64>(site_counts.attr("counts")).data;
    const i64* owners = view<const i64>(owner_array).data;
    const auto rates = view<const double>(rate_array), factors = view<const double>(factor_array);
    std::vector<double> sums(2 * rates.size + factors.size);
    {
        const nb::gil_scoped_release unlocked;
        double *plain = sums.data(), *evened = plain + rates.size, *by_site = evened + rates.size;
        for (i64 number = first; number < last; ++number) {
            const i64 begin = offsets[number], end = offsets[number + 1];
            double total = 0;
            for (i64 at = begin; at < end; ++at) total += weights[at] * rates[targets[at]];
            const double scale = 1 / total, fragments = double(counts[number]) * scale;
            double even = fragments;
            for (i64 part = site_offsets[number]; part < site_offsets[number + 1]; ++part) {
                const double own = double(at_sites[part]) * scale;
                even += own / factors[sites[part]] - own;
                for (i64 at = begin; at < end; ++at)
                    if (targets[at] == owners[sites[part]]) by_site[sites[part]] += own * weights[at];
            }
            for (i64 at = begin; at < end; ++at) {
                plain[targets[at]] += fragments * weights[at];
                evened[targets[at]] += even * weights[at];
            }
        }
    }
    return give(std::move(sums));
}

}  // namespace

void bind_lumps(nb::module_& module) {
    module.attr("SITE_BASES") = SITE_BASES;
    module.def("sum_lumps", sum_lumps);
}

}  // namespace grayling
