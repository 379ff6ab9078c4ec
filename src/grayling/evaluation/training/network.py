"""The network in PyTorch, for training. kernels/solve/network.h describes it, and computes the same."""

import warnings
from typing import Any

import numpy as np
import torch
from torch import Tensor

from grayling.data.arrays import Indices
from grayling.evaluation.training.examples import Example
from grayling.store.weights import LAYERS, MEMORY

_LEAST_COUNT = 1e-8
_SPAN = 6  # layers that a gradient flows back through; over all of them it is too erratic to learn from
_TINY = 1e-7  # relative changes below this carry no information


class _Product(torch.autograd.Function):  # type: ignore[misc]
    """A fixed sparse matrix times a vector. PyTorch's own backward pass would transpose the matrix every time."""

    @staticmethod
    def forward(context: Any, matrix: Tensor, transposed: Tensor, vector: Tensor) -> Tensor:
        context.transposed = transposed
        return matrix @ vector

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[None, None, Tensor]:
        return None, None, context.transposed @ gradient


class Graph:
    """An example as tensors."""

    def __init__(self, example: Example) -> None:
        order = np.argsort(example.columns, kind="stable")
        self._matrix = _sparse(example.rows, example.columns, example.values)
        self._transposed = _sparse(example.columns[order], example.rows[order], example.values[order])
        self._squares = _sparse(example.columns[order], example.rows[order], example.values[order] ** 2)
        self._class_components = torch.from_numpy(example.components[example.columns[self._matrix.crow_indices()[:-1]]])
        self.counts, self.lengths = torch.from_numpy(example.counts), torch.from_numpy(example.lengths)
        self.components, self.pools = torch.from_numpy(example.components), torch.from_numpy(example.pools)
        self.sizes = torch.bincount(self.components)
        self.start = (_sums(self._class_components, self.counts) / self.sizes)[self.components]
        self._best_densities = self._densities(torch.from_numpy(example.optimum))

    def _densities(self, abundances: Tensor) -> Tensor:
        return _Product.apply(self._matrix, self._transposed, abundances)

    def read(self, abundances: Tensor) -> tuple[Tensor, Tensor]:
        """One pass: each target's gradient, and its squared responsibilities over its abundance."""
        densities = self._densities(abundances)
        ratios = self.counts / densities
        with torch.no_grad():
            curvatures = abundances * (self._squares @ (ratios / densities))
        return _Product.apply(self._transposed, self._matrix, ratios), curvatures

    def gaps(self, counts: Tensor) -> Tensor:
        """Nats below the optimum, for each component."""
        return _sums(self._class_components, self.counts * torch.log(self._best_densities / self._densities(counts)))


def run(weights: dict[str, Tensor], graph: Graph) -> list[Tensor]:
    """Counts after every few layers and a plain pass; the last are the network's answer."""
    answers = []
    abundances = graph.start
    motion = earlier = torch.zeros_like(abundances)
    memory = torch.zeros(len(abundances), MEMORY)
    fixed = torch.stack([torch.log(graph.lengths / 1000) / 2, torch.log(torch.bincount(graph.pools))[graph.pools] / 4])
    for layer in range(LAYERS):
        gradient, curvature = graph.read(abundances)
        if layer and layer % _SPAN == 0:
            answers.append(abundances * gradient)
            abundances, gradient, motion, earlier, memory = (
                state.detach() for state in (abundances, gradient, motion, earlier, memory)
            )
        step = gradient - 1
        turn = step - earlier
        # Training does not follow the features back: their logarithms would make its gradients explode.
        with torch.no_grad():
            features = torch.cat(
                [_features(graph.pools, abundances, curvature, step, earlier, motion), fixed]
            ).T.float()
        hidden = torch.addmm(weights["input_bias"][layer], torch.cat([features, memory], 1), weights["input"]).relu()
        hidden = torch.addmm(weights["hidden_bias"], hidden, weights["hidden"]).relu()
        output = torch.addmm(weights["output_bias"], hidden, weights["output"])
        memory = output[:, 3:].clamp(-2, 2)
        boost, momentum, braking = output[:, :3].double().unbind(1)
        factor = 1 + torch.exp(boost.clamp(-4, 12)) * (step + braking * turn) + momentum * motion
        factor = torch.where(factor > 0.2, factor.clamp(max=20), 0.04 / (0.4 - factor.clamp(max=0.2)))
        moved = (abundances * factor).clamp(min=_LEAST_COUNT)
        abundances, motion, earlier = moved, (1 - abundances / moved).clamp(min=-10), step
    return [*answers, abundances * graph.read(abundances)[0]]


def _features(
    pools: Tensor, abundances: Tensor, curvature: Tensor, step: Tensor, earlier: Tensor, motion: Tensor
) -> Tensor:
    fall = earlier - step
    products = abundances * torch.stack([motion * fall, motion * motion, fall * fall, step * motion, step * fall])
    bend, motions, falls, ahead, across = _sums(pools, products)
    bend = bend.abs() + _TINY**2
    pooled = torch.stack(
        [
            torch.log((motions + _TINY**2) / bend) / 4,
            torch.log((falls + _TINY**2) / bend) / 4,
            _squash(ahead / bend),
            _squash(across / bend),
        ]
    )
    logs = torch.log(torch.stack([abundances, curvature, step.abs(), motion.abs()]) + _TINY) / 4 + 1
    scale = step.abs() + earlier.abs() + _TINY
    ratios = [step / scale, earlier / scale, motion / (motion.abs() + 10 * scale), _squash(step / (curvature + _TINY))]
    return torch.cat([logs, torch.stack(ratios), pooled[:, pools]])


def _squash(values: Tensor) -> Tensor:
    return 4 * values / (3 + values.abs())


def _sums(groups: Tensor, values: Tensor) -> Tensor:
    return values.new_zeros(*values.shape[:-1], int(groups.max()) + 1).index_add(-1, groups, values)


def _sparse(rows: Indices, columns: Indices, values: Any) -> Tensor:
    offsets = np.searchsorted(rows, np.arange(rows[-1] + 2)).astype(np.int32)
    with warnings.catch_warnings(action="ignore"):  # that this layout is in beta
        return torch.sparse_csr_tensor(*map(torch.from_numpy, (offsets, columns.astype(np.int32), values)))
