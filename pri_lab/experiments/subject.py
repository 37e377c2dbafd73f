"""An agent in a world, and what an observer knows of the two that the agent does not."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from pri_agent.body import Body
from pri_agent.compiled import Flags, Points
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
    def grain(self) -> float:
        """The usual distance between neighbouring cells."""
        points = np.column_stack([self.centres.real, self.centres.imag])
        return float(np.median(KDTree(points).query(points, [3])[0]))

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
        gain = self.body_plan.gain
        meals = [each for each in self.kind_of if each not in self.bumps and gain(each) > 0]
        return sorted(meals, key=gain, reverse=True)

    @cached_property
    def harms(self) -> list[int]:
        """The primaries that are worse for touching a disc."""
        gain = self.body_plan.gain
        return [each for each in self.kind_of if each not in self.bumps and gain(each) < 0]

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

    @cached_property
    def step(self) -> float:
        """The length of a stride, in tiles."""
        return 1.0 if self.stride is None else self.motions[self.stride].forward

    @cached_property
    def telling_actions(self) -> list[int]:
        """Those to draw: the stride, and the least turn."""
        turns = [action for action, motion in enumerate(self.motions) if motion.turn]
        turns.sort(key=lambda action: abs(self.motions[action].turn))
        return list(dict.fromkeys([self.stride or 0, *turns[:1]]))

    def touching(self, kind: int) -> int:
        """The primary that touches this kind: the stride's, if it has one."""
        primaries = (primary for primary, touched in self.kind_of.items() if touched == kind)
        return min(primaries, key=lambda primary: self.body.action_of[primary] != self.stride)

    def sees(self, points: Points) -> Flags:
        """Which of these points, in the body's frame, the retina covers."""
        retina, bearings = self.body_plan.retina, np.angle(points)
        inside = np.abs(bearings) <= np.radians(retina.view / 2)
        return np.asarray(inside & (retina.cell_at(np.abs(points), bearings) >= 0))

    def channel(self, kind: int) -> int | None:
        """The channel in which the body sees this kind, if any."""
        colour, colours = self.plan.kinds[kind].colour, self.body_plan.colours
        return colours.index(colour) if colour in colours else None

    def valences(self, primaries: Ints) -> Floats:
        return np.take(self.body.valences, primaries)


class Subject:
    """A learner's stages, living in a world that the experimenter may change or replace."""

    def __init__(self, setup: Setup, world: World, chain: Chain) -> None:
        self.setup, self.world, self.chain = setup, world, chain
        self.age = chain.surroundings.cycle
        self.last = awakening(self.age)
        # Without a memory, it is told at every cycle that it has been put somewhere else.
        self.remembers = True
        self._displaced = True

    def live(self, cycles: int) -> Ints:
        """The primaries that it enacts of its own accord."""
        return np.array([self.act().primary for _ in range(cycles)], np.int32)

    def act(self, action: int | None = None, blind: bool = False) -> Enacted:
        """Live one cycle, under teleoperation if an action is given."""
        if action is None:
            intended = self.chain.decision.intend().primary
            enacted = self.sense(self.setup.body.action_of[intended], intended)
        else:
            enacted = self.sense(action)
        if blind:
            every_cell = np.arange(self.setup.body.cells, dtype=np.int32)
            enacted = enacted._replace(seen=NO_INTS, unknown=every_cell)
        self.chain.step(enacted)
        self.last = enacted
        return enacted

    def sense(self, action: int, intended: int = NO_PRIMARY) -> Enacted:
        """Perform an action, and give what came of it without telling the stages."""
        primary, seen = self.world.act(action)
        displaced, self._displaced = self._displaced or not self.remembers, False
        self.age += 1
        view = (False, NO_INTS) if seen is None else (True, seen)
        learning = self.chain.decision.learning
        return Enacted(self.age, intended, primary, view[0], view[1], NO_INTS, learning, displaced)

    def set_coefficients(self, **values: float) -> None:
        chain = self.chain
        if isinstance(chain, Chain):
            chain.motives = chain.motives.with_coefficients(values)
        else:  # the staged protocol's agent has no needs to follow
            chain.decision.coefficients = {**chain.decision.coefficients, **values}

    def stop_learning(self) -> None:
        self.chain.decision.learning = False

    def move_to(self, world: World) -> None:
        """Pick it up and set it down in another world, its surroundings forgotten."""
        self.world, self._displaced = world, True
        self.chain.step(awakening(self.age))
