// The kernels' structs, filled from the Python objects whose attributes have the same names.
#pragma once

#include "arrays.h"
#include "kernels/place/batch.h"
#include "kernels/weigh/weigh.h"
#include "loci.h"

namespace grayling {

#define BORROW(field) borrow(result.field, owner, #field)

inline Placed placed_from(nb::handle owner) {
    Placed result;
    BORROW(fragments), BORROW(placements), BORROW(edits);
    return result;
}

inline Loci loci_from(nb::handle owner) {
    Loci result;
    BORROW(runs), BORROW(loci), BORROW(blocks);
    return result;
}

#undef BORROW

// Of an object whose `struct` is a HostStruct (kernels/structs.py).
template <class T>
T struct_from(nb::handle owner) { return view<const T>(owner.attr("struct").attr("packed"))[0]; }

inline Reference reference_from(nb::handle owner) { return struct_from<Reference>(owner); }
inline Rules rules_from(nb::handle owner) { return struct_from<Rules>(owner); }
inline Model model_from(nb::handle owner) { return struct_from<Model>(owner); }

inline View<const Fragment> fragments_of(nb::handle placed) { return view<const Fragment>(placed.attr("fragments")); }

void bind_indexing(nb::module_& module);
void bind_placing(nb::module_& module);
void bind_holding(nb::module_& module);
void bind_spooling(nb::module_& module);
void bind_fitting(nb::module_& module);
void bind_surveying(nb::module_& module);
void bind_splicing(nb::module_& module);
void bind_bias(nb::module_& module);
void bind_contrasts(nb::module_& module);
void bind_sketch(nb::module_& module);
void bind_lost(nb::module_& module);
void bind_sharing(nb::module_& module);
void bind_classes(nb::module_& module);

}  // namespace grayling
