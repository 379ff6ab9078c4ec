#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <math.h>

#include <cstring>

#include "kernels/posterior/gibbs.h"
#include "kernels/posterior/laplace.h"
#include "kernels/posterior/perceptron.h"
#include "kernels/solve/em_quasi_newton.h"
#include "kernels/solve/em_squarem.h"
#include "kernels/solve/network.h"
#include "native/solve/arrange.h"
#include "native/solve/component.h"
#include "native/solve/families.h"

namespace nb = nanobind;
using namespace grayling;

namespace {

template <class T>
using Input = nb::ndarray<const T, nb::c_contig, nb::device::cpu>;
template <class T>
using Output = nb::ndarray<T, nb::c_contig, nb::device::cpu>;

// An array that `owner` keeps alive. It is never converted, since a converted copy would not outlive this call.
template <class T, template <class> class Array = Input>
auto field(nb::handle owner, const char* name) {
    return nb::cast<Array<T>>(owner.attr(name), false).data();
}

template <class T>
nb::object to_numpy(std::vector<T>& values) {
    auto* kept = new std::vector<T>(std::move(values));
    nb::capsule owner(kept, [](void* pointer) noexcept { delete static_cast<std::vector<T>*>(pointer); });
    return nb::ndarray<nb::numpy, T>(kept->data(), {kept->size()}, owner).cast();
}

void check_signals() {
    nb::gil_scoped_acquire lock;
    if (PyErr_CheckSignals()) throw nb::python_error();
}

nb::dict arrange_classes(Input<i64> offsets, Input<i32> targets, Input<float> weights, Input<i64> counts,
                         Input<float> noise, i32 target_count, int threads) {
    const Classes classes{i64(counts.size()), offsets.data(), targets.data(),
                          weights.data(), counts.data(), noise.data()};
    Team team(threads, check_signals);
    Arrangement result;
    {
        nb::gil_scoped_release unlocked;
        result = arrange(classes, target_count, team);
    }
    nb::dict arrays;
    arrays["targets"] = to_numpy(result.targets);
    arrays["component_targets"] = to_numpy(result.component_targets);
    arrays["component_chunks"] = to_numpy(result.component_chunks);
    arrays["chunk_tiles"] = to_numpy(result.chunk_tiles);
    arrays["chunk_slots"] = to_numpy(result.chunk_slots);
    arrays["tile_rows"] = to_numpy(result.tile_rows);
    arrays["row_slots"] = to_numpy(result.row_slots);
    arrays["row_weights"] = to_numpy(result.row_weights);
    arrays["class_noise"] = to_numpy(result.lane_noise);
    arrays["slot_targets"] = to_numpy(result.slot_targets);
    arrays["target_slot_offsets"] = to_numpy(result.target_slot_offsets);
    arrays["target_slots"] = to_numpy(result.target_slots);
    arrays["counts"] = to_numpy(result.counts);
    arrays["unique_fragments"] = to_numpy(result.unique_fragments);
    arrays["fingerprints"] = to_numpy(result.fingerprints);
    return arrays;
}

Problem view_problem(nb::handle problem) {
    return {field<i64>(problem, "component_targets"), field<i64>(problem, "component_chunks"),
            field<i64>(problem, "chunk_tiles"),       field<i64>(problem, "chunk_slots"),
            field<i64>(problem, "tile_rows"),         field<i32>(problem, "row_slots"),
            field<float>(problem, "row_weights"),     field<float>(problem, "class_noise"),
            field<i32>(problem, "slot_targets"),      field<i64>(problem, "target_slot_offsets"),
            field<i32>(problem, "target_slots"),      field<double>(problem, "inverse_lengths")};
}

template <class Method>
void solve(nb::handle given_problem, nb::handle given_settings, Input<double> counts, Input<double> start,
           Input<double> background, nb::handle solution, int threads) {
    const Problem problem = view_problem(given_problem);
    const Settings settings{nb::cast<i32>(given_settings.attr("max_passes")),
                            nb::cast<double>(given_settings.attr("tolerance")),
                            nb::cast<double>(given_settings.attr("prior")), field<float>(given_settings, "weights")};
    const i64 components = nb::cast<i64>(given_problem.attr("components"));
    const i64 replicates = background.size(), targets = start.shape(1), width = counts.shape(1);
    double* estimates = field<double, Output>(solution, "counts");
    double* bounds = field<double, Output>(solution, "bounds");
    double* objectives = field<double, Output>(solution, "objectives");
    i32* passes = field<i32, Output>(solution, "passes");
    bool* converged = field<bool, Output>(solution, "converged");

    Team team(threads, check_signals);
    nb::gil_scoped_release unlocked;
    team.run(components * replicates, [&](i64 job) {
        const i64 component = job / replicates, replicate = job % replicates, at = replicate * components + component;
        const double* lanes = counts.data() + replicate * width;
        const Sample sample{lanes, lanes + width - targets, start.data() + replicate * targets,
                            background.data()[replicate]};
        const Progress end =
            ComponentSolver<Method>(problem, component, settings, sample, team).solve(estimates + replicate * targets);
        bounds[at] = end.bound;
        objectives[at] = end.objective;
        passes[at] = end.passes;
        converged[at] = end.converged;
    });
}

nb::dict gather(nb::handle problem, Input<double> centers, Input<i32> twins, int threads) {
    const Problem view = view_problem(problem);
    const Kinship kinship{field<double>(problem, "counts"), centers.data(), twins.data(),
                          nb::cast<i64>(problem.attr("components")), i64(centers.size())};
    Team team(threads, check_signals);
    Gathering result;
    {
        nb::gil_scoped_release unlocked;
        result = gather_families(view, kinship, team);
    }
    nb::dict arrays;
    arrays["targets"] = to_numpy(result.targets);
    arrays["family_members"] = to_numpy(result.family_members);
    arrays["family_visits"] = to_numpy(result.family_visits);
    arrays["visit_tiles"] = to_numpy(result.visit_tiles);
    arrays["row_members"] = to_numpy(result.row_members);
    return arrays;
}

// Runs a kernel on each item, as a GPU would. A thread takes BLOCK items at a time.
template <class Work, void (*kernel)(const Work&, i64), i64 BLOCK>
void launch(i64 count, nb::bytes packed, int threads) {
    Work work;
    if (packed.size() != sizeof work) throw nb::value_error("The struct is not the kernel's.");
    std::memcpy(&work, packed.data(), sizeof work);
    Team team(threads, check_signals);
    nb::gil_scoped_release unlocked;
    team.run((count + BLOCK - 1) / BLOCK, [&](i64 block) {
        dispatch([&] {
            for (i64 item = block * BLOCK; item < lesser((block + 1) * BLOCK, count); ++item) kernel(work, item);
        });
    });
}

}  // namespace

NB_MODULE(_solve, module) {
    module.attr("COUNT_STEPS") = COUNT_STEPS;
    module.attr("TILE_WIDTH") = LANES;
    module.def("arrange", arrange_classes);
    module.def("plain_em", solve<PlainEm>);
    module.def("quasi_newton", solve<QuasiNewton>);
    module.def("network", solve<Network>);
    module.def("squarem", solve<Squarem<Likelihood>>);
    module.def("variational", solve<Squarem<Variational>>);
    module.def("gather_families", gather);
    module.def("approximate_families", launch<Laplace, approximate_family, 4>);
    module.def("judge_items", launch<Perceptron, judge_item, 1024>);
    module.def("deal_tiles", launch<Chain, deal_tile, 512>);
    module.def("draw_families", launch<Chain, draw_family, 4>);
}
