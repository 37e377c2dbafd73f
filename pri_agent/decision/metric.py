"""The decision stage of the metric method."""

from collections.abc import Sequence

import numpy as np

from pri_agent.body import Body
from pri_agent.compiled import get_ready
from pri_agent.decision.babbling import Babbling
from pri_agent.decision.lookahead import LookAhead
from pri_agent.messages import NO_FLOATS, NO_PRIMARY, Intended, SpaceModel, Surroundings
from pri_agent.state import State, gather

PATIENCE = 3200  # cycles of babbling, after which the agent mostly makes do without a geometry
RESTLESS = 30  # cycles without a treat, after which it may be going round in circles
WHIM = 0.05


class MetricDecision:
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
        self._lost = 0  # cycles without a geometry
        self._unmoved = self._unrewarded = 0

    def step(self, surroundings: Surroundings, space: SpaceModel) -> None:
        self._around, self._space = surroundings, space
        primary = surroundings.primary
        if primary == NO_PRIMARY:
            self._unmoved = self._unrewarded = 0
        elif len(space.order):
            self._lost = 0
            still = abs(space.move_x[primary]) + abs(space.move_y[primary]) < 0.3
            self._unmoved = self._unmoved + 1 if still else 0
            self._unrewarded = (
                0 if self.valences[primary] == max(self.valences) else self._unrewarded + 1
            )
        else:
            self._lost += 1

    def intend(self) -> Intended:
        around = self._around
        action, spare, chance = self._babbling.draw(around.cycle)
        if not len(self._space.order):
            if self.learning and (self._lost < PATIENCE or self._lost % 1000 < 160):
                return self._try(spare if self._refused(action, chance) else action, "babbling")
            return self._try(self._best_now(spare, chance), "reacting")
        if self._unrewarded > RESTLESS and chance < WHIM:
            return self._try(spare, "restless")
        settings = self._space.version, tuple(self.valences), self.learning
        if settings != self._planned_for:
            self._planned_for = settings
            self._look_ahead = LookAhead(self._body, self._space, self.valences, self.learning)
        impatience = max(0, self._unmoved - 1) * 0.05 * (max(self.valences) - min(self.valences))
        sequence = self._look_ahead.best_sequence(around, impatience)
        return Intended(around.cycle + 1, int(sequence[0]), sequence, "planning", self.learning)

    def _expected(self) -> list[float]:
        return np.bincount(
            self._action_of, (self._around.certitudes + 1) / 2 * self.valences
        ).tolist()

    def _stuck(self, action: int) -> bool:
        around = self._around
        return (
            around.primary != NO_PRIMARY
            and not around.sighted
            and self._action_of[around.primary] == action
        )

    def _refused(self, action: int, chance: float) -> bool:
        """Whether an action has just been stopped, or is all but sure to end in the worst way."""
        worst = int(np.argmin(self.valences))
        certitude = self._around.certitudes[worst]
        dreaded = self._action_of[worst] == action and 0.7 < certitude < 1 and chance < 0.8
        return bool(self._stuck(action) or dreaded)

    def _best_now(self, spare: int, chance: float) -> int:
        expected = self._expected()
        best = int(np.argmax(expected))
        return (
            spare
            if chance < WHIM or self._stuck(best) or expected[spare] == expected[best]
            else best
        )

    def _try(self, action: int, reason: str) -> Intended:
        certitudes = np.where(self._action_of == action, self._around.certitudes, -2)
        primary = int(certitudes.argmax())
        return Intended(
            self._around.cycle + 1, primary, np.array([primary], np.int32), reason, self.learning
        )

    def snapshot(self) -> State:
        return gather(lost=self._lost)

    def restore(self, state: State) -> None:
        self._lost = int(state["lost"])
