"""The structs of the GPU's entry points, and the constants that size their work space."""

from grayling.kernels.source import constant, layout

_PLACE, _SOLVE = "gpu/cuda/place.cu", "gpu/cuda/solve.cu"

QUICK, THOROUGH, DEEP = (constant(_PLACE, name) for name in ("QUICK", "THOROUGH", "DEEP"))
QUICK_SEEDS, MAX_BAND, MAX_BANDED = (constant(_PLACE, name) for name in ("QUICK_SEEDS", "MAX_BAND", "MAX_BANDED"))
SCAN_CHUNK = constant("gpu/cuda/scan.cu", "CHUNK")
ROW_BYTES = layout("gpu/cuda/weigh.cu", "Row").itemsize
RATIO_BYTES = 64  # for each tile

WORK, COUNTERS, TABLES, PLACED = (layout(_PLACE, name) for name in ("Work", "Counters", "Tables", "Placed"))
SOLVE, PROGRESS = layout(_SOLVE, "Solve"), layout(_SOLVE, "Progress")
