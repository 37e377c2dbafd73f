"""Signatures of primary interactions: which alternative of an action a context affords."""

import numpy as np

from pri_agent.body import Body
from pri_agent.compiled import Flags, FloatTable, compiled
from pri_agent.messages import Enacted, Floats, Ints
from pri_agent.signatures.noisy_or import NoisyOr
from pri_agent.state import State, gather, part_of


class PrimarySignatures:
    """One noisy-OR for each primary that has alternatives, over features of any meaning.

    An action's alternatives are asked in `order`, and the first that fires is enacted. Those that
    give no view come first, since they stop the agent before it can reach anything. The commonest
    comes last and needs no cause: it is afforded by the absence of the others' objects.
    """

    def __init__(self, body: Body, features: int) -> None:
        self._action_of = np.array(body.action_of, np.int32)
        self._rivals = [
            [other for other, its in enumerate(body.action_of) if its == action]
            for action in body.action_of
        ]
        self._causes = {
            primary: NoisyOr(features)
            for primary, rivals in enumerate(self._rivals)
            if len(rivals) > 1
        }
        self._features = features
        self._enactions = [[0, 0] for _ in body.primaries]  # without a view, and with one
        self._publish(self._rank())

    def add(self, context: Ints, enacted: Enacted) -> None:
        """Learn from one trial: the features that were on before it, and what came of it."""
        self._enactions[enacted.primary][enacted.sighted] += 1
        if enacted.primary in self._causes:
            for rival in self._rivals[enacted.primary]:
                if enacted.sighted or not self._enactions[rival][True]:
                    self._causes[rival].add(context, rival == enacted.primary)

    def fit(self) -> None:
        order = self._rank()
        usual = {self._action_of[primary]: primary for primary in order.tolist()}.values()
        for primary, causes in self._causes.items():
            if primary in usual:
                self._causes[primary] = NoisyOr(self._features)
            else:
                causes.fit()
        self._publish(order)

    def certitudes(self, context: Ints) -> Floats:
        """For each primary, from -1 (it will fail in this context) to 1 (it will succeed)."""
        return _certitudes(context, self.strength, self.order, self._action_of)

    @property
    def blind(self) -> Flags:
        """Which primaries mostly give no view."""
        return np.array([without > with_view for without, with_view in self._enactions])

    def _rank(self) -> Ints:
        return np.lexsort((np.sum(self._enactions, 1), ~self.blind)).astype(np.int32)

    def _publish(self, order: Ints) -> None:
        self.order = order
        self.strength = np.zeros((len(order), self._features + 1))
        for primary, causes in self._causes.items():
            self.strength[primary] = causes.strength
        tried = np.bincount(self._action_of, np.sum(self._enactions, 1)) > 0
        for place, primary in enumerate(order):
            later = self._action_of[order[place + 1 :]] == self._action_of[primary]
            if not later.any() or not tried[self._action_of[primary]]:
                self.strength[primary, -1] = 1 / (1 + later.sum())

    def snapshot(self) -> State:
        causes = {str(primary): causes for primary, causes in self._causes.items()}
        return gather(enactions=self._enactions, order=self.order, strength=self.strength, **causes)

    def restore(self, state: State) -> None:
        self._enactions = state["enactions"].tolist()
        self.order, self.strength = state["order"], state["strength"]
        for primary, causes in self._causes.items():
            causes.restore(part_of(state, str(primary)))


@compiled
def _certitudes(context: Ints, strength: FloatTable, order: Ints, action_of: Ints) -> Floats:
    certitudes = np.empty(len(order))
    undecided = np.ones(len(order))
    for primary in order:
        spared = 1 - strength[primary, -1]
        for feature in context:
            spared *= 1 - strength[primary, feature]
        certitudes[primary] = 2 * undecided[action_of[primary]] * (1 - spared) - 1
        undecided[action_of[primary]] *= spared
    return certitudes
