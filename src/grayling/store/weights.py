"""The network's shape, and its weights as versioned JSON."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grayling.errors import GraylingError
from grayling.io.atomic import replacing
from grayling.store.upgrade import refuse_newer

VERSION = 1
SHIPPED = Path(__file__).parents[1] / "estimate" / "weights.json"

# As in kernels/solve/network.h, which reads the arrays end to end in this order.
LAYERS = 24
FEATURES = 14
MEMORY = 5  # numbers that a transcript carries from layer to layer
WIDTH = 24
OUTPUTS = 3 + MEMORY  # the coefficients of the step come first
SHAPES = {
    "input": (FEATURES + MEMORY, WIDTH),
    "input_bias": (LAYERS, WIDTH),
    "hidden": (WIDTH, WIDTH),
    "hidden_bias": (WIDTH,),
    "output": (WIDTH, OUTPUTS),
    "output_bias": (OUTPUTS,),
}

Weights = dict[str, NDArray[np.float32]]


def flatten(weights: Weights) -> NDArray[np.float32]:
    return np.concatenate([weights[name].ravel() for name in SHAPES])


def write_weights(path: Path, weights: Weights, training: dict[str, Any]) -> None:
    write_arrays(path, "weights", VERSION, {name: weights[name] for name in SHAPES}, training)


def read_weights(path: Path = SHIPPED) -> Weights:
    return read_arrays(path, "weights", VERSION, SHAPES, "grayling train")


def write_arrays(path: Path, kind: str, version: int, weights: Weights, training: dict[str, Any]) -> None:
    header = {"format": kind, "version": version, "training": training}
    arrays = {name: [float(str(value)) for value in array.ravel()] for name, array in weights.items()}
    lines = [f"{json.dumps(key)}: {json.dumps(value, allow_nan=False)}" for key, value in (header | arrays).items()]
    with replacing(path) as scratch:
        scratch.write_text("{\n" + ",\n".join(lines) + "\n}\n")


def read_arrays(path: Path, kind: str, version: int, shapes: Mapping[str, tuple[int, ...]], command: str) -> Weights:
    """`version` is the newest that this release reads, and `command` the one that writes such a file."""
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] != kind:
            raise ValueError(f"it holds {str(stored['format'])[:40]}")
        refuse_newer(path, stored["version"], version)
        weights = {name: np.array(stored[name], np.float64).reshape(shape) for name, shape in shapes.items()}
        if not all((np.abs(array) < 1e6).all() for array in weights.values()):
            raise ValueError("a weight is out of range")
    except (ValueError, KeyError, TypeError) as error:
        raise GraylingError(f"{path} is not a file of weights from {command} ({error}).") from error
    return {name: array.astype(np.float32) for name, array in weights.items()}
