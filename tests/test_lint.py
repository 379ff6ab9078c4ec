""".ci/lint-cpp, on new files in a copy of the checkout."""

import shutil

import pytest
from workflow_runs import CHECKOUT, require, run

pytestmark = pytest.mark.slow

# Each includes headers that are exempt, and has a place for one expression.
FILES = {
    "kernels/place/new.h": """\
#pragma once

#include "kernels/place/pair.h"
#include "kernels/solve/em_squarem.h"

namespace grayling {

constexpr int FOR_OTHERS = 2;

KERNEL_FN int twice(int count) { return EXPRESSION; }

}  // namespace grayling
""",
    "native/reads/new.cpp": """\
#include <nanobind/nanobind.h>

#include "native/reads/scan.h"

NB_MODULE(_new, module) {
    module.def("twice", [](int count) { return EXPRESSION; });
}
""",
    "gpu/cuda/new.cu": """\
#include "gpu/cuda/entry.h"

ENTRY twice(i64 count, i64* results) { results[thread_number()] = EXPRESSION; }
""",
}


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize(
    ("expression", "fault"),
    [("2 * count", None), ("2*count", "clang-format-violations"), ("count - count", "misc-redundant-expression")],
)
def test_a_new_file_is_held_to_both_tools(tmp_path, name, expression, fault):
    require("clang-format", "clang-tidy")
    for folder in ("src", "tests/gpu/emulation", "benchmarks", ".ci"):
        shutil.copytree(CHECKOUT / folder, tmp_path / folder)
    for config in (".clang-format", ".clang-tidy"):
        shutil.copy(CHECKOUT / config, tmp_path)
    exempt = [path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("*.*")]
    (tmp_path / ".clang-format-ignore").write_text("\n".join(exempt))
    (tmp_path / "src/grayling" / name).write_text(FILES[name].replace("EXPRESSION", expression))
    result = run(".ci/lint-cpp", cwd=tmp_path, check=False)
    errors = [line for line in result.stdout.splitlines() if ": error: " in line]
    assert result.returncode == bool(fault), result.stdout
    assert bool(errors) == bool(fault)
    assert all(name in error and fault in error for error in errors), result.stdout
