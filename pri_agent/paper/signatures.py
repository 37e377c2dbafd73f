"""Mechanism M1: signatures of interactions (sections 4.1, 4.3.1 and 5.3.1)."""

from typing import ClassVar

import numpy as np

from pri_agent.body import Body
from pri_agent.compiled import get_ready
from pri_agent.messages import NO_FLOATS, NO_INTS, Enacted, Floats, Prediction
from pri_agent.paper.alternatives import Alternatives
from pri_agent.paper.interactions import Interactions
from pri_agent.paper.messages import PaperSignatureModel
from pri_agent.paper.neurons import BLOCK, Neurons, Singles
from pri_agent.state import State, gather, part_of

RATE = 0.5
MOST_INTERACTIONS = 17_000  # with a signature each, their weights take 1.2 GB
INFANCY = 300  # cycles for each primary, during which they are all tested at random
PUBLISHED_EVERY = 2500  # cycles of learning
LEAST_WEIGHT = 5.0  # a relevant weight is above this,
LEAST_SHARE = 1 / 3  # and above this share of its signature's greatest
WIDEST = 0.01  # a visual signature is undefined if more of its weights than this share are strong,
FEW = 8  # unless that is no more than this many for each group
# A visual interaction is worth testing only if:
ENACTABLE = 0.8  # its primary's certitude is above this,
STREAK = 5  # its last predictions were right,
PREDICTABLE = 0.2  # and its certitude is not as low as coincidences would leave it


class PaperSignatures:
    """One neuron for each interaction, primary or visual.

    A retina too large for that has its visual interactions merged, as the paper's larger one has.
    """

    GIVES: ClassVar[type] = PaperSignatureModel
    MERGED: ClassVar[bool] = False

    def __init__(self, body: Body, seed: int) -> None:
        get_ready()
        merged = self.MERGED or Interactions(body, False).count > MOST_INTERACTIONS
        self.interactions = every = Interactions(body, merged)
        self.alternatives = Alternatives(every.primaries)
        self.neurons = Neurons(every.count, every.primaries if merged else every.count, RATE)
        self.context = NO_INTS
        self.model = PaperSignatureModel(merged=merged)
        self._primary, self._visual = slice(0, every.primaries), slice(every.primaries, None)
        self._channels = body.channels
        self._streak = np.zeros(len(self.neurons.bias), np.int8)
        self._seed, self._age = seed, 0

    def step(self, enacted: Enacted) -> Prediction:
        if enacted.learning:
            self._learn(enacted)
        self.context = self.interactions.context(enacted)
        certitudes = self.neurons.certitudes(self.context, self._primary).astype(float)
        return Prediction(enacted, self.model.version, certitudes, self._sureness(certitudes))

    def signature(self, primary: int, feature: int | None = None) -> Singles:
        """The weights, by group and feature, of a primary or of one of its visual interactions."""
        every = self.interactions
        interaction = primary if feature is None else every.group(primary).start + feature
        return self.neurons.weights[every.primaries :, interaction].reshape(every.groups, -1)

    def _learn(self, enacted: Enacted) -> None:
        every = self.interactions
        results = self.alternatives.judge(enacted)
        if len(self.context) and not enacted.displaced:
            self.neurons.reinforce(self.context, self._primary, results)
            if enacted.sighted and not every.merged:
                self._learn_visual(enacted)
        self._age += 1
        if self._age % PUBLISHED_EVERY == 0:
            self.model = self.read(enacted.cycle)

    def _learn_visual(self, enacted: Enacted) -> None:
        group = self.interactions.group(enacted.primary)
        results = np.full(self.interactions.features, -1, np.float32)
        results[enacted.seen] = 1
        results.reshape(-1, self._channels)[enacted.unknown] = 0
        right = self.neurons.reinforce(self.context, group, results) * results
        streak = self._streak[group]
        streak[:] = np.minimum(streak + (right > 0), STREAK) * (right >= 0)

    def _sureness(self, certitudes: Floats) -> Floats:
        """For each primary, the least absolute certitude of its visual interactions to test."""
        every = self.interactions
        if self._age < INFANCY * every.primaries:
            # A signature can be sure and wrong after a few trials, and is then never tested again.
            return PREDICTABLE * np.random.default_rng([self._seed, self._age]).random(
                len(certitudes)
            )
        if every.merged:
            return NO_FLOATS
        sure = np.abs(self.neurons.certitudes(self.context, self._visual))
        candidate = (self._streak[self._visual] >= STREAK) & (sure > PREDICTABLE)
        least = np.where(candidate, sure, 1).reshape(every.groups, -1).min(axis=1)
        return np.where(certitudes > ENACTABLE, least, 1)

    def read(self, version: int, least: float = LEAST_WEIGHT) -> PaperSignatureModel:
        """The relevant weights as they now are (section 5.2)."""
        count, neurons = self.interactions.primaries, self.neurons
        visual = neurons.weights[count:]
        floor = LEAST_SHARE * np.maximum(visual.max(axis=0), -visual.min(axis=0))
        blocks = range(0, len(visual), BLOCK)
        spread = sum((np.abs(visual[at : at + BLOCK]) > floor).sum(axis=0) for at in blocks)
        # What cannot be seen coming has weights by coincidence, and they are spread everywhere.
        undefined = spread > max(WIDEST * len(visual), FEW * self.interactions.groups)
        floor = np.maximum(floor, least)
        floor[count:][np.asarray(undefined)[count:]] = np.inf
        relevant = np.concatenate(
            [
                np.flatnonzero(np.abs(visual[at : at + BLOCK]) > floor) + at * len(floor)
                for at in blocks
            ]
        )
        source, interaction = np.divmod(relevant, len(floor))
        return PaperSignatureModel(
            version,
            self.interactions.merged,
            self.alternatives.opposite.astype(np.int32).ravel(),
            (neurons.weights[:count, :count] + neurons.bias[:count]).T.astype(float).ravel(),
            interaction.astype(np.int32),
            (source + count).astype(np.int32),
            visual[source, interaction].astype(float),
        )

    def snapshot(self) -> State:
        return gather(
            model=self.model,
            neurons=self.neurons,
            instead=self.alternatives.instead,
            context=self.context,
            streak=self._streak,
            age=self._age,
        )

    def restore(self, state: State) -> None:
        self.model = PaperSignatureModel(**part_of(state, "model"))
        self.neurons.restore(part_of(state, "neurons"))
        self.alternatives.instead[:], self._streak[:] = state["instead"], state["streak"]
        self.context, self._age = np.array(state["context"]), int(state["age"])


class MergedSignatures(PaperSignatures):
    """Section 5.3.1: a feature is one interaction whatever the move, and has no signature."""

    MERGED = True
