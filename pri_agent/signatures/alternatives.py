"""The order in which an action's alternatives are asked; the first that fires is enacted."""

import numpy as np

from pri_agent.body import Body
from pri_agent.compiled import Flags, compiled
from pri_agent.messages import Enacted, Floats, Ints


class Alternatives:
    """Those that give no view come first, since they stop the agent before it reaches anything.

    The commonest comes last and needs no cause: the absence of the others' objects affords it.
    """

    def __init__(self, body: Body) -> None:
        self.action_of = np.array(body.action_of, np.int32)
        self._rivals = [np.flatnonzero(self.action_of == each).tolist() for each in body.action_of]
        self.rivalled = [len(rivals) > 1 for rivals in self._rivals]
        self.enactions = [[0, 0] for _ in body.primaries]  # without a view, and with one

    def count(self, enacted: Enacted) -> bool:
        """Note an enaction, and say whether another could have come of its action."""
        self.enactions[enacted.primary][enacted.sighted] += 1
        return self.rivalled[enacted.primary]

    def tested(self, primary: int, sighted: bool) -> list[int]:
        """The alternatives that had their chance when this one was enacted, itself among them."""
        rivals = self._rivals[primary]
        return rivals if sighted else [each for each in rivals if not self.enactions[each][True]]

    @property
    def blind(self) -> Flags:
        """Which primaries mostly give no view."""
        return np.array([without > with_view for without, with_view in self.enactions])

    @property
    def order(self) -> Ints:
        return np.lexsort((np.sum(self.enactions, 1), ~self.blind)).astype(np.int32)

    @property
    def usual(self) -> list[int]:
        """By primary, the last of its action."""
        last = {self.action_of[primary]: primary for primary in self.order.tolist()}
        return [last[action] for action in self.action_of]

    def leaks(self, learned: Floats) -> Floats:
        """With the usual ones made certain, and the alternatives of an untried action even."""
        order, leaks = self.order, learned.copy()
        tried = np.bincount(self.action_of, np.sum(self.enactions, 1)) > 0
        for place, primary in enumerate(order):
            later = self.action_of[order[place + 1 :]] == self.action_of[primary]
            if not later.any() or not tried[self.action_of[primary]]:
                leaks[primary] = 1 / (1 + later.sum())
        return leaks


@compiled
def certitudes_from(spared: Floats, order: Ints, action_of: Ints) -> Floats:
    """From -1 to 1, given each primary's chance of not firing if it is asked."""
    certitudes = np.empty(len(order))
    undecided = np.ones(len(order))
    for primary in order:
        certitudes[primary] = 2 * undecided[action_of[primary]] * (1 - spared[primary]) - 1
        undecided[action_of[primary]] *= spared[primary]
    return certitudes
