"""Exploitation: choose the sequence that promises most, given one model and one set of valences."""

import numpy as np

from pri_agent.body import Body
from pri_agent.decision.prospect import prospect
from pri_agent.decision.rules import Taste, make_rules
from pri_agent.decision.search import search
from pri_agent.messages import NO_INTS, Ints, SpaceModel, Surroundings
from pri_agent.space.approach import moves_of

WANDERLUST = 0.19  # what one long-unseen place promises, as a share of the best prize
RECHART = 6  # cycles
COMMITMENT = 4  # cycles for which a sequence may be followed without searching again
CLEAR = 0.9  # a certitude
STILL = 0.3  # steps: a move shorter than this gets nowhere
OBSTACLE = 0.15  # the least strength of an unpleasant zone, for its colour to be gone round


class LookAhead:
    def __init__(self, body: Body, model: SpaceModel, taste: Taste) -> None:
        self._rules = rules = make_rules(body, model, taste)
        outcomes = rules.outcomes
        usual = rules.first_outcome[1:] - 1
        self._actions = np.take(body.action_of, outcomes["primary"][usual])
        self._still = np.abs(outcomes["shift"][usual]) < STILL
        self._no_handicap = np.zeros(len(usual))
        self._moves = list(zip(*(part.tolist() for part in moves_of(model)), strict=True))

        unpleasant = outcomes["reward"] < np.repeat(
            outcomes["reward"][usual], np.diff(rules.first_outcome)
        )
        feared = np.isin(model.zone_primary, outcomes["primary"][unpleasant])
        colours = model.zone_channel[feared & (model.zone_strength > OBSTACLE)]
        self._obstacle = np.isin(np.arange(body.channels), colours)
        self._wanderlust = WANDERLUST * float(
            outcomes["reward"][outcomes["prize"] >= 0].max(initial=0)
        )
        self._straight = (np.abs(moves_of(model)[1]) >= STILL).tolist()
        self._wanted = (rules.prize_of >= 0).tolist()
        self._cycle = self._charted = self._searched = -2
        self._sequence, self._targets = NO_INTS, 0
        self._place, self._facing = 0j, 1 + 0j  # on the last chart of the outlook

    def best_sequence(self, around: Surroundings, impatience: float, stuck: int | None) -> Ints:
        """Starting with a turn costs `impatience`, and the action `stuck` may not come first."""
        follows = around.cycle == self._cycle + 1
        self._cycle = around.cycle
        if follows:
            spin, shift = self._moves[around.primary]
            self._place += self._facing * shift
            self._facing *= spin
        targets = sum(map(self._wanted.__getitem__, around.affordances.primary.tolist()))
        if follows and self._still_good(around, targets):
            self._sequence = self._sequence[1:]
            return self._sequence
        if not follows or around.cycle >= self._charted + RECHART:
            remembered = around.x, around.y, around.channel, around.age
            self._outlook = prospect(*remembered, self._obstacle, self._wanderlust)
            self._place, self._facing, self._charted = 0j, 1 + 0j, around.cycle

        handicap = self._no_handicap
        if impatience or stuck is not None:
            handicap = np.where(self._actions == stuck, 1e12, impatience * self._still)
        things = around.affordances
        self._sequence = search(
            *self._rules,
            *(around.x, around.y, around.channel, things.primary, things.x, things.y),
            *(handicap, self._outlook, self._place, self._facing),
        )
        self._searched, self._targets = around.cycle, targets
        return self._sequence

    def _still_good(self, around: Surroundings, targets: int) -> bool:
        """Whether a fresh sequence went as foreseen, goes straight on, and nothing is new."""
        if len(self._sequence) < 3 or targets != self._targets:
            return False
        done, following = self._sequence[:2].tolist()
        return bool(
            around.cycle - self._searched <= COMMITMENT
            and done == around.primary
            and self._straight[following]
            and around.certitudes.item(following) > CLEAR
        )
