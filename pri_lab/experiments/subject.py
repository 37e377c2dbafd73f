"""An agent in a world, and what an observer knows of the two that the agent does not."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pri_agent.body import Body
from pri_agent.compiled import Points
from pri_agent.messages import NO_INTS, NO_PRIMARY, Enacted, Floats, Ints, awakening
from pri_agent.stages import Chain
from pri_sim.plans import BodyPlan, Motion, WorldPlan
from pri_sim.world import World


@dataclass(frozen=True)
class Setup:
    """A world and a body that fit. What a primary means is read from what it touches."""

    plan: WorldPlan
    body_plan: BodyPlan

    def world(self, seed: int) -> World:
        return World(self.plan, self.body_plan, seed)

    @property
    def body(self) -> Body:
        return self.body_plan.body

    @cached_property
    def centres(self) -> Points:
        """Where each cell truly looks."""
        return self.world(0).eye.centres

    @cached_property
    def motions(self) -> list[Motion]:
        """By action."""
        return [self.body_plan.motions[action] for action in self.body.actions]

    @cached_property
    def kind_of(self) -> dict[int, int]:
        """For each primary that needs a thing, the kind that it touches."""
        kinds = [kind.name for kind in self.plan.kinds]
        touching = self.body_plan.touching
        return {self.body.index(name): kinds.index(kind) for name, kind in touching.items()}

    @cached_property
    def plain(self) -> list[int]:
        """For each action, the primary that touches nothing."""
        primaries = set(range(len(self.body.primaries))) - set(self.kind_of)
        return sorted(primaries, key=self.body.action_of.__getitem__)

    @cached_property
    def bumps(self) -> list[int]:
        return [primary for primary, kind in self.kind_of.items() if self.plan.kinds[kind].solid]

    @cached_property
    def meals(self) -> list[int]:
        """The primaries that are better for touching a disc, the best first."""
        meals = [each for each in self.kind_of if each not in self.bumps and self._gain(each) > 0]
        return sorted(meals, key=self._gain, reverse=True)

    @cached_property
    def harms(self) -> list[int]:
        """The primaries that are worse for touching a disc."""
        return [each for each in self.kind_of if each not in self.bumps and self._gain(each) < 0]

    @cached_property
    def prey(self) -> int | None:
        """The best kind to touch, of those that the body sees."""
        kinds = (self.kind_of[primary] for primary in self.meals)
        return next((kind for kind in kinds if self.channel(kind) is not None), None)

    @cached_property
    def cover(self) -> int | None:
        """A kind like algae: never felt, and not of a colour that matters. Best if it is seen."""
        kinds, felt = self.plan.kinds, set(self.kind_of.values())
        taken = {kinds[kind].colour for kind in felt}
        free = [at for at, kind in enumerate(kinds) if not kind.solid and kind.colour not in taken]
        return min(free, key=lambda kind: self.channel(kind) is None, default=None)

    @cached_property
    def wall(self) -> int | None:
        """A solid kind that the body sees."""
        kinds = (self.kind_of[primary] for primary in self.bumps)
        return next((kind for kind in kinds if self.channel(kind) is not None), None)

    @cached_property
    def stride(self) -> int | None:
        """The first action that only goes straight ahead."""
        straight = (each.forward > 0 and not (each.left or each.turn) for each in self.motions)
        return next((action for action, goes in enumerate(straight) if goes), None)

    def _gain(self, primary: int) -> float:
        valences = self.body.valences
        return valences[primary] - valences[self.plain[self.body.action_of[primary]]]

    def channel(self, kind: int) -> int | None:
        """The channel in which the body sees this kind, if any."""
        colour, colours = self.plan.kinds[kind].colour, self.body_plan.colours
        return colours.index(colour) if colour in colours else None

    def valences(self, primaries: Ints) -> Floats:
        return np.take(self.body.valences, primaries)


class Subject:
    """A learner's stages, living in a world that the experimenter may change or replace."""

    def __init__(self, setup: Setup, method: str, seed: int, chain: Chain | None = None) -> None:
        self.setup, self.world = setup, setup.world(seed)
        self.chain = chain or Chain(setup.body, seed, method)
        self.age = 0
        # Without a memory, it is told at every cycle that it has been put somewhere else.
        self.remembers = True
        self._displaced = True

    def live(self, cycles: int) -> Ints:
        """The primaries that it enacts of its own accord."""
        return np.array([self.act().primary for _ in range(cycles)], np.int32)

    def act(self, action: int | None = None) -> Enacted:
        """Live one cycle, under teleoperation if an action is given."""
        decision, intended = self.chain.decision, NO_PRIMARY
        if action is None:
            intended = decision.intend().primary
            action = self.setup.body.action_of[intended]
        primary, seen = self.world.act(action)
        self.age += 1
        enacted = Enacted(
            self.age,
            intended,
            primary,
            seen is not None,
            NO_INTS if seen is None else seen,
            NO_INTS,
            decision.learning,
            self._displaced or not self.remembers,
        )
        self._displaced = False
        self.chain.step(enacted)
        return enacted

    def set_coefficients(self, **values: float) -> None:
        self.chain.decision.coefficients = {**self.chain.decision.coefficients, **values}

    def stop_learning(self) -> None:
        self.chain.decision.learning = False

    def move_to(self, world: World) -> None:
        """Pick it up and set it down in another world, its surroundings forgotten."""
        self.world, self._displaced = world, True
        self.chain.step(awakening(self.age))
