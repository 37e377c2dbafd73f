"""Formal neurons and the delta rule (eq. 3, 4, 12 and 13): every kind of signature is one."""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from pri_agent.compiled import compiled
from pri_agent.messages import Ints
from pri_agent.state import State, gather

Singles = NDArray[np.float32]
SingleTable = Annotated[Singles, 2]

LEAST_ERROR = 0.1  # a smaller one changes no weight
# Weights are whole multiples of this, so that a snapshot holds each exactly in two bytes.
GRAIN = 1 / 256
HEAVIEST = 127.0
BLOCK = 64  # rows handled at once where a copy of all the weights would not fit
EVERY = slice(0, None)


class Neurons:
    """Signatures over the same binary inputs. A context lists the inputs that are 1."""

    def __init__(self, inputs: int, count: int, rate: float) -> None:
        self.rate = rate
        self.weights = np.zeros((inputs, count), np.float32)  # by input, then by signature
        self.bias = np.zeros(count, np.float32)

    def activations(self, context: Ints, which: slice = EVERY) -> Singles:
        """The weighted sums of a run of signatures."""
        total = self.bias[which].copy()
        _add_rows(self.weights, context, which.start, total)
        return total

    def certitudes(self, context: Ints, which: slice = EVERY) -> Singles:
        """Eq. 3."""
        return np.tanh(self.activations(context, which) / 2)

    def reinforce(self, context: Ints, which: slice, results: Singles) -> Singles:
        """Eq. 4, where the result is 1 or -1. Gives the certitudes as they were before."""
        certitudes = self.certitudes(context, which)
        _delta_rule(self.weights, self.bias, context, which.start, results, certitudes, self.rate)
        return certitudes

    def snapshot(self) -> State:
        """The rows in use, a bit for each of their weights, and those that are not zero."""
        rows = np.flatnonzero(self.weights.any(axis=1))
        used, grains = [], []
        for block in np.array_split(rows, len(rows) // BLOCK + 1):
            weights = self.weights[block]
            used.append(np.packbits(weights != 0, axis=1))
            grains.append((np.extract(weights != 0, weights) / GRAIN).astype(np.int16))
        return gather(rows=rows, used=np.vstack(used), grains=np.hstack(grains), bias=self.bias)

    def restore(self, state: State) -> None:
        self.bias[:], grains = state["bias"], state["grains"]
        for row, used in zip(state["rows"], state["used"], strict=True):
            at = np.flatnonzero(np.unpackbits(used).view(bool))
            self.weights[row, at], grains = grains[: len(at)] * GRAIN, grains[len(at) :]


@compiled
def _add_rows(weights: SingleTable, context: Ints, first: int, total: Singles) -> None:
    for source in context:
        row = weights[source, first:]
        for at in range(len(total)):
            total[at] += row[at]


@compiled
def _delta_rule(
    weights: SingleTable,
    bias: Singles,
    context: Ints,
    first: int,
    results: Singles,
    certitudes: Singles,
    rate: float,
) -> None:
    errors = results - certitudes
    wrong = np.flatnonzero((results != 0) & (np.abs(errors) >= LEAST_ERROR))
    changes = np.rint(errors[wrong] * rate / GRAIN) * GRAIN
    bias[first + wrong] += changes
    for source in context:
        row = weights[source, first:]
        for at, signature in enumerate(wrong):
            row[signature] = min(max(row[signature] + changes[at], -HEAVIEST), HEAVIEST)
