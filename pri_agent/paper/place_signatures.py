"""Signatures of places and of presence (sections 4.2.4, 4.2.7 and 5.3.2, eq. 7, 12 and 13).

They differ only in their context: the positions at which an object is detected, or the places
that locate a stored instance. Both predict the final place that it is in once a path is enacted.
"""

import math

import numpy as np

from pri_agent.compiled import compiled
from pri_agent.messages import Floats, Ints
from pri_agent.paper.backmoving import Path
from pri_agent.paper.neurons import Neurons, Singles
from pri_agent.paper.places import Places

RATE = 0.05


class PlaceSignatures(Neurons):
    """A neuron for each place. Those of primitive places stay blank."""

    def __init__(self, inputs: int, places: Places) -> None:
        super().__init__(inputs, places.count, RATE)
        self._places = places

    def learn(self, context: Ints, path: Path, held: Singles) -> None:
        """The path was enacted from this context, and the object is now in the places `held`."""
        if run := self._places.run(path):
            self.reinforce(context, run, np.where(held > 0, 1, -1).astype(np.float32))

    def evoke(self, context: Ints, listed: Singles, least: float) -> None:
        """Put on a list the places whose certitude in this context is above `least`."""
        _list_above(self.activations(context), 2 * math.atanh(least), listed)

    def sureness(self, context: Ints, begun: Path) -> Floats:
        """For each move, the least absolute certitude of the places whose path it would end."""
        places = self._places
        run = places.run((*begun, places.moves[0]))
        if run is None:
            return np.ones(len(places.moves))
        span = slice(run.start, run.start + len(places.moves) * places.finals)
        least = np.abs(self.activations(context, span)).reshape(-1, places.finals).min(axis=1)
        return np.asarray(np.tanh(least / 2), float)


@compiled
def _list_above(activations: Singles, least: float, listed: Singles) -> None:
    for place, activation in enumerate(activations):
        if activation > least:
            listed[place] = max(listed[place], math.tanh(activation / 2))
