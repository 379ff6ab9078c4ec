"""Fits the weights of the network that stands in for EM. It needs PyTorch."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor

from grayling.data.evidence import Evidence
from grayling.errors import GraylingError
from grayling.evaluation.training.examples import Source
from grayling.evaluation.training.network import Graph, run
from grayling.store.weights import SHAPES, Weights

_LEARNING_RATE = 5e-3
_STEPS_AN_EXAMPLE = 5  # drawing an example costs about as much as a step on it


def train(libraries: Sequence[Evidence], steps: int, seed: int, progress: Callable[[], object]) -> Weights:
    """One thread runs it: its tensors are too small for more."""
    torch.set_num_threads(1)
    random = np.random.default_rng(seed)
    sources = [Source(library) for library in libraries if len(library.classes)]
    drawn = (
        source.draw(random) for _ in range(steps // _STEPS_AN_EXAMPLE // max(len(sources), 1) + 3) for source in sources
    )
    examples = [example for example in drawn if example]
    if not examples:
        raise GraylingError("No fragment in this evidence fits two transcripts, so there is nothing to train on.")

    weights = _first_weights(random)
    optimizer = torch.optim.Adam(weights.values(), betas=(0.9, 0.99))
    for step in range(steps):
        optimizer.param_groups[0]["lr"] = _LEARNING_RATE * min((step + 1) / 50, 1.01 - step / steps)
        graph = Graph(examples[random.integers(len(examples))])
        losses = torch.stack([_loss(graph, counts) for counts in run(weights, graph)])
        optimizer.zero_grad()
        (losses.sum() + losses[-1]).backward()
        if torch.nn.utils.clip_grad_norm_(weights.values(), 0.1).isfinite():
            optimizer.step()
        progress()
    return {name: array.detach().numpy() for name, array in weights.items()}


def _first_weights(random: np.random.Generator) -> dict[str, Tensor]:
    """With an output of zero, a layer is plain EM; training starts from that, with some momentum."""
    arrays = {name: np.zeros(shape, np.float32) for name, shape in SHAPES.items()}
    for name, gain in ("input", 1), ("hidden", 1.4), ("output", 0.02):
        arrays[name] += random.normal(0, gain / np.sqrt(SHAPES[name][0]), SHAPES[name])
    arrays["output_bias"][1] = 0.5
    return {name: torch.tensor(array, requires_grad=True) for name, array in arrays.items()}


def _loss(graph: Graph, counts: Tensor) -> Tensor:
    # On a log scale, so that deep components do not drown the rest; below the floor, nothing more is gained.
    gaps = graph.gaps(counts).clamp(min=0) / graph.sizes
    return (graph.sizes * torch.log(gaps + 3e-5)).sum() / graph.sizes.sum()
