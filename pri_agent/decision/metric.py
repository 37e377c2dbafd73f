"""The decision stage of the metric method."""

from collections.abc import Sequence

import numpy as np

from pri_agent.body import Body
from pri_agent.compiled import get_ready
from pri_agent.decision.babbling import Babbling
from pri_agent.decision.lookahead import STILL, LookAhead
from pri_agent.messages import NO_FLOATS, NO_PRIMARY, Intended, SpaceModel, Surroundings
from pri_agent.state import State, gather

PATIENCE = 3000  # cycles of babbling, after which the agent mostly makes do without a geometry
RELAPSE = 160  # cycles in each thousand that it still babbles, in case one can be found after all
RESTLESS = 40  # cycles without its favourite interaction, after which it may be going in circles
WHIM = 0.04  # the chance, then, of a random turn
IMPATIENCE = 0.05  # what each turn in a row costs the next, as a share of the valences' range
FORESEEN = 0.7  # a certitude above which the worst interaction teaches little


class MetricDecision:
    """Babbles until there is a geometry, then looks ahead. `Intended.reason` says which."""

    def __init__(self, body: Body, seed: int) -> None:
        get_ready()
        self._body = body
        self.valences: Sequence[float] = body.valences
        self.learning = True
        self._action_of = np.array(body.action_of)
        self._babbling = Babbling(body, seed)
        self._around = Surroundings(0, NO_PRIMARY, False, 0, NO_FLOATS)
        self._space = SpaceModel()
        self._planned_for: tuple[int, tuple[float, ...], bool] | None = None
        self._lost = self._unmoved = self._unrewarded = 0  # each in cycles

    def step(self, surroundings: Surroundings, space: SpaceModel) -> None:
        self._around, self._space = surroundings, space
        primary = surroundings.primary
        if primary == NO_PRIMARY:
            self._unmoved = self._unrewarded = 0
            self._planned_for = None
        elif len(space.order):
            still = abs(space.move_x[primary]) + abs(space.move_y[primary]) < STILL
            favourite = self.valences[primary] == max(self.valences)
            self._lost = 0
            self._unmoved = self._unmoved + 1 if still else 0
            self._unrewarded = 0 if favourite else self._unrewarded + 1
        else:
            self._lost += 1

    def intend(self) -> Intended:
        around = self._around
        # Nothing has changed since an action was stopped, so it would be stopped again.
        stopped = around.primary != NO_PRIMARY and not around.sighted
        stuck = self._body.action_of[around.primary] if stopped else None
        action, turn, chance = self._babbling.draw(around.cycle)
        if len(self._space.order):
            if self._unrewarded > RESTLESS and chance < WHIM:
                return self._try(turn, "restless")
            return self._plan(stuck)
        if self.learning and (self._lost < PATIENCE or self._lost % 1000 < RELAPSE):
            worst = int(np.argmin(self.valences))
            dreaded = self._action_of[worst] == action and FORESEEN < around.certitudes[worst] < 1
            return self._try(
                turn if action == stuck or (dreaded and chance < 0.8) else action, "babbling"
            )
        expected = np.bincount(self._action_of, (around.certitudes + 1) * self.valences)
        best = int(expected.argmax())
        undecided = chance < WHIM or best == stuck or expected[turn] == expected[best]
        return self._try(turn if undecided else best, "reacting")

    def _plan(self, stuck: int | None) -> Intended:
        settings = self._space.version, tuple(self.valences), self.learning
        if settings != self._planned_for:
            self._planned_for = settings
            self._look_ahead = LookAhead(self._body, self._space, self.valences, self.learning)
        impatience = (
            IMPATIENCE * max(0, self._unmoved - 1) * (max(self.valences) - min(self.valences))
        )
        sequence = self._look_ahead.best_sequence(self._around, impatience, stuck)
        return Intended(
            self._around.cycle + 1, int(sequence[0]), sequence, "planning", self.learning
        )

    def _try(self, action: int, reason: str) -> Intended:
        primary = int(np.where(self._action_of == action, self._around.certitudes, -2).argmax())
        sequence = np.array([primary], np.int32)
        return Intended(self._around.cycle + 1, primary, sequence, reason, self.learning)

    def snapshot(self) -> State:
        return gather(lost=self._lost)

    def restore(self, state: State) -> None:
        self._lost = int(state["lost"])
