"""The C++ compiler checks the structs and constants that Python reads from the headers, and those that it repeats."""

import subprocess
from pathlib import Path

import numpy as np
import pytest

from grayling.data import index
from grayling.estimate import kernel_launcher
from grayling.estimate.posterior.laplace import SPREAD
from grayling.estimate.solver import Method
from grayling.gpu import layouts
from grayling.gpu.sources import solve_module, source_of
from grayling.kernels.structs import HostStruct
from grayling.model.tables import MODEL, TARGET
from grayling.place import placed, rules
from grayling.place.loci import BLOCK
from grayling.store import interval_weights

SCALARS = {"i8": "i64", "u8": "u64", "i2": "i16", "i4": "i32", "u4": "u32", "u2": "u16", "u1": "u8", "f8": "double"}
TRAITS = "template <class T> constexpr bool pointer = false; template <class T> constexpr bool pointer<T*> = true;\n"


def facts_about(struct, layout):
    yield f"sizeof({struct}) == {layout.itemsize}"
    for name, (kind, offset) in layout.fields.items():
        member = f"decltype({struct}::{name})"
        yield f"__builtin_offsetof({struct}, {name}) == {offset} && sizeof({member}) == {kind.itemsize}"
        if kind.names:
            yield from facts_about(member, kind)
        elif kind.metadata:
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
            "MateAlignment": placed.MATE_ALIGNMENT,
            "Counters": layouts.COUNTERS,
            "Block": BLOCK,
            "TranscriptEnd": index.END,
            "Exon": index.EXON,
            "Extent": index.EXTENT,
            "Planes": index.PLANES,
        },
        [
            f"QUICK_SEEDS == {layouts.QUICK_SEEDS} && MAX_BAND == {layouts.MAX_BAND}",
            f"SAMPLE_LEVELS == {placed.TIERS} && QUALITIES == {placed.QUALITIES}",
            f"MAX_BANDED == {layouts.MAX_BANDED} && HANDED == {placed.HANDED}",
            f"HELD == {placed.WAITING} && MATCH == {rules.MATCH} && WORST_MISMATCH == {rules.WORST_MISMATCH}",
            f"QUICK == {layouts.QUICK} && THOROUGH == {layouts.THOROUGH} && DEEP == {layouts.DEEP}",
            "sizeof(Record) == 20 && sizeof(Job) == 8",
        ],
    ),
    "scan": ({}, [f"CHUNK == {layouts.SCAN_CHUNK}"]),
    "weigh": ({"Model": MODEL, "Target": TARGET, "Placed": layouts.PLACED}, [f"sizeof(Row) == {layouts.ROW_BYTES}"]),
    "posterior": (
        {
            "Laplace": kernel_launcher.LAPLACE,
            "Chain": kernel_launcher.CHAIN,
            "Perceptron": kernel_launcher.PERCEPTRON,
            "Spread": SPREAD,
        },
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


@pytest.mark.parametrize("terms", [np.zeros(4, np.int64), np.zeros(4, np.uint8), np.zeros(4, np.int32)[::2]])
def test_the_cpu_gets_no_array_that_its_kernel_would_misread(terms):
    with pytest.raises(TypeError, match="contiguous items of the size of i32"):
        HostStruct(MODEL).set(edit_terms=terms)
