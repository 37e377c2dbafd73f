"""Signatures of primary interactions: which alternative of an action a view affords."""

import numpy as np

from pri_agent.body import Body
from pri_agent.compiled import FloatTable, compiled
from pri_agent.messages import Enacted, Floats, Ints
from pri_agent.signatures.alternatives import Alternatives, certitudes_from
from pri_agent.signatures.noisy_or import NoisyOr
from pri_agent.state import State, gather, part_of


class PrimarySignatures:
    """One noisy-OR over the lit features for each primary but the usual one of its action."""

    def __init__(self, body: Body) -> None:
        self._alternatives = Alternatives(body)
        self._features = body.cells * body.channels
        self._causes = {
            primary: NoisyOr(self._features)
            for primary in range(len(body.primaries))
            if self._alternatives.rivalled[primary]
        }
        self._publish()

    def add(self, context: Ints, enacted: Enacted) -> None:
        """Learn from one trial: the features that were on before it, and what came of it."""
        if self._alternatives.count(enacted):
            for rival in self._alternatives.tested(enacted.primary, enacted.sighted):
                self._causes[rival].add(context, rival == enacted.primary)

    def fit(self) -> None:
        usual = self._alternatives.usual
        for primary, causes in self._causes.items():
            if primary in usual:
                self._causes[primary] = NoisyOr(self._features)
            else:
                causes.fit()
        self._publish()

    def certitudes(self, context: Ints) -> Floats:
        """For each primary, from -1 (it will fail in this context) to 1 (it will succeed)."""
        return _certitudes(context, self.strength, self._order, self._alternatives.action_of)

    def _publish(self) -> None:
        self._order = self._alternatives.order
        self.strength = np.zeros((len(self._order), self._features + 1))
        for primary, causes in self._causes.items():
            self.strength[primary] = causes.strength
        self.strength[:, -1] = self._alternatives.leaks(self.strength[:, -1])

    def snapshot(self) -> State:
        causes = {str(primary): causes for primary, causes in self._causes.items()}
        enactions = self._alternatives.enactions
        return gather(enactions=enactions, order=self._order, strength=self.strength, **causes)

    def restore(self, state: State) -> None:
        self._alternatives.enactions = state["enactions"].tolist()
        self._order, self.strength = state["order"], state["strength"]
        for primary, causes in self._causes.items():
            causes.restore(part_of(state, str(primary)))


@compiled
def _certitudes(context: Ints, strength: FloatTable, order: Ints, action_of: Ints) -> Floats:
    spared = 1 - strength[:, -1]
    for primary in order:
        for feature in context:
            spared[primary] *= 1 - strength[primary, feature]
    return certitudes_from(spared, order, action_of)
