"""Signatures of places and of presence (sections 4.2.4, 4.2.7 and 5.3.2, eq. 7, 12 and 13).

They differ only in their context: the positions at which an object is detected, or the places
that locate a stored instance. Both predict the final place that it is in once a path is enacted.
"""

import numpy as np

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

    def sureness(self, context: Ints, begun: Path) -> Floats:
        """For each move, the least absolute certitude of the places whose path it would go on."""
        places = self._places
        moves = len(places.moves)
        if not begun:
            span = slice(places.finals, places.count)
        elif run := places.run((*begun, places.moves[0])):
            span = slice(run.start, run.start + moves * places.finals)
        else:
            return np.ones(moves)
        sure = np.where(self.succeeded[span], np.abs(self.certitudes(context, span)), 1)
        next_step, beyond = np.split(sure, [moves * places.finals])
        least = next_step.reshape(moves, -1).min(axis=1)
        return np.asarray(np.minimum(least, beyond.reshape(moves, -1).min(axis=1, initial=1)))
