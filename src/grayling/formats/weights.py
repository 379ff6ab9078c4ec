"""The network's shape, and its weights as versioned JSON."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grayling.errors import GraylingError
from grayling.formats.atomic import replacing

VERSION = 1
SHIPPED = Path(__file__).parents[1] / "neural" / "weights.json"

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
    header = {"format": "weights", "version": VERSION, "training": training}
    arrays = {name: [float(str(value)) for value in weights[name].ravel()] for name in SHAPES}
    lines = [f"{json.dumps(key)}: {json.dumps(value, allow_nan=False)}" for key, value in (header | arrays).items()]
    with replacing(path) as scratch:
        scratch.write_text("{\n" + ",\n".join(lines) + "\n}\n")


def read_weights(path: Path = SHIPPED) -> Weights:
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] != "weights":
            raise ValueError("it holds something else")
        if stored["version"] > VERSION:
            raise GraylingError(
                f"{path} has format version {stored['version']}, from a newer Grayling. Upgrade Grayling."
            )
        weights = {name: np.array(stored[name], np.float64).reshape(shape) for name, shape in SHAPES.items()}
        if not all((np.abs(array) < 1e6).all() for array in weights.values()):
            raise ValueError("a weight is out of range")
    except (ValueError, KeyError, TypeError) as error:
        raise GraylingError(f"{path} is not a file of weights from grayling train ({error}).") from error
    return {name: array.astype(np.float32) for name, array in weights.items()}
