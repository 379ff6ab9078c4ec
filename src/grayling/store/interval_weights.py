"""The shape of the intervals' network, and its weights. There is one set for transcripts, and one for genes."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grayling.store.weights import SHIPPED as _BESIDE
from grayling.store.weights import Weights, read_arrays, write_arrays

VERSION = 1
SHIPPED = _BESIDE.with_name("interval_weights.json")

# As in kernels/posterior/perceptron.h. A layer has a row for each input, and then one of biases.
INPUTS, WIDTH, OUTPUTS = 52, 48, 8
LAYERS = {"input": (INPUTS + 1, WIDTH), "hidden": (WIDTH + 1, WIDTH), "output": (WIDTH + 1, OUTPUTS)}
# `range` has the least and the greatest value of each input in training, to which it is held.
_PARTS = {"range": (2, INPUTS), **LAYERS}
_SHAPES = {f"{level}_{part}": shape for level in ("transcript", "gene") for part, shape in _PARTS.items()}


def flatten(weights: Weights, level: str) -> NDArray[np.float32]:
    return np.concatenate([weights[f"{level}_{part}"].ravel() for part in _PARTS])


def write_interval_weights(path: Path, weights: Weights, training: dict[str, Any]) -> None:
    write_arrays(path, "interval weights", VERSION, {name: weights[name] for name in _SHAPES}, training)


def read_interval_weights(path: Path = SHIPPED) -> Weights:
    return read_arrays(path, "interval weights", VERSION, _SHAPES, "grayling train --intervals")
