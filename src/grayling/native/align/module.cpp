#include "bindings.h"

NB_MODULE(_align, module) {
    nanobind::set_leak_warnings(false);  // a caller that keeps an error keeps a Placer, through its traceback
    grayling::bind_indexing(module);
    grayling::bind_placing(module);
    grayling::bind_holding(module);
    grayling::bind_spooling(module);
    grayling::bind_fitting(module);
    grayling::bind_surveying(module);
    grayling::bind_splicing(module);
    grayling::bind_bias(module);
    grayling::bind_classes(module);
    grayling::bind_contrasts(module);
    grayling::bind_sketch(module);
    grayling::bind_lost(module);
    grayling::bind_sharing(module);
}
