"""The C++ compiler checks every struct and constant that the driver repeats."""

import subprocess
from pathlib import Path

import numpy as np
import pytest

from grayling.estimate import kernel_launcher as kernels
from grayling.estimate.posterior.laplace import SPREAD
from grayling.estimate.solver import Method
from grayling.gpu import layouts
from grayling.gpu.sources import solve_module, source_of
from grayling.place import placed, rules
from grayling.store import interval_weights

SCALARS = {"i8": "i64", "i4": "i32", "u4": "u32", "u2": "u16", "u1": "u8", "f8": "double"}
TRAITS = "template <class T> constexpr bool pointer = false; template <class T> constexpr bool pointer<T*> = true;\n"


def facts_about(struct, layout):
    yield f"sizeof({struct}) == {layout.itemsize}"
    for name, (kind, offset) in layout.fields.items():
        name = {"class_noise": "lane_noise"}.get(name, name)
        member = f"decltype({struct}::{name})"
        yield f"__builtin_offsetof({struct}, {name}) == {offset} && sizeof({member}) == {kind.itemsize}"
        if kind.names:
            yield from facts_about(member, kind)
        elif kind == layouts.POINTER:
            yield f"pointer<{member}>"
        elif not kind.shape:
            yield f"__is_same({member}, {SCALARS[kind.str[1:]]})"


def complaints(module, structs, facts=()):
    facts = [*facts, *(fact for name, layout in structs.items() for fact in facts_about(name, layout))]
    source = source_of(module) + TRAITS + "".join(f'static_assert({fact}, "{fact}");\n' for fact in facts)
    shim = Path(__file__).parent / "emulation/device.h"
    command = ["g++", "-std=c++17", "-fsyntax-only", "-w", "-include", shim, "-x", "c++", "-"]
    return subprocess.run(command, input=source, text=True, capture_output=True).stderr


CASES = {
    "place": (
        {
            "Work": layouts.WORK,
            "Tables": layouts.TABLES,
            "Fragment": placed.FRAGMENT,
            "Placement": placed.PLACEMENT,
            "Edit": placed.EDIT,
        },
        [
            f"QUICK_SEEDS == {layouts.QUICK_SEEDS} && MAX_BAND == {layouts.MAX_BAND}",
            f"SAMPLE_LEVELS == {placed.TIERS} && QUALITIES == {placed.QUALITIES}",
            f"sizeof(Counters) == {layouts.COUNTERS.itemsize} && RANKS == {layouts.RANKS} && sizeof(Job) == 8",
            *(f"__builtin_offsetof(Counters, {name}) == {at}" for name, (_, at) in layouts.COUNTERS.fields.items()),
            f"MAX_BANDED == {layouts.MAX_BANDED} && TALLIES == {layouts.TALLIES} && HANDED == {placed.HANDED}",
            f"HELD == {placed.HELD} && MATCH == {rules.MATCH} && WORST_MISMATCH == {rules.WORST_MISMATCH}",
            f"QUICK == {layouts.QUICK} && THOROUGH == {layouts.THOROUGH} && DEEP == {layouts.DEEP}",
            "sizeof(Record) == 20 && sizeof(Planes) == 16",
        ],
    ),
    "scan": ({}, [f"CHUNK == {layouts.SCAN_CHUNK}"]),
    "weigh": ({"Model": layouts.MODEL, "Placed": layouts.PLACED}, [f"sizeof(Row) == {layouts.ROW_BYTES}"]),
    "posterior": (
        {"Laplace": kernels.LAPLACE, "Chain": kernels.CHAIN, "Perceptron": kernels.PERCEPTRON, "Spread": SPREAD},
        [
            "sizeof(Visit) == 3 * sizeof(Lanes)",
            *(f"Perceptron::{name} == {vars(interval_weights)[name]}" for name in ("INPUTS", "WIDTH", "OUTPUTS")),
        ],
    ),
    solve_module(Method.PLAIN_EM): (
        {"Solve": layouts.SOLVE, "Progress": layouts.PROGRESS},
        [f"2 * sizeof(Lanes) == {layouts.RATIO_BYTES}"],
    ),
}


@pytest.mark.parametrize("module", CASES)
def test_numpy_and_cpp_agree(module):
    assert complaints(module, *CASES[module]) == ""


def test_swapped_fields_would_show():
    swapped = np.dtype([(name, "i8") for name in ("genome_use", "whole_reads", "margin")])
    assert "offsetof(Rules, genome_use) == 0" in complaints("scan", {"Rules": swapped})
