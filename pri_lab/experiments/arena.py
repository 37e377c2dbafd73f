"""An empty room in which scenes are staged. Places are complex numbers, in tiles."""

import cmath
import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pri_agent.compiled import Points
from pri_agent.errors import InputError
from pri_agent.motives import Motives
from pri_agent.stages import Chain
from pri_lab.experiments.subject import Setup, Subject
from pri_sim.plans import EMPTY
from pri_sim.world import FRAME, World

MARGIN = 8  # steps for which the agent can go before it sees the room's own walls
MOST_TILES = 250  # from the middle to a side
PACKING = 1.6  # radii between algae, which leaves no gap to see through
MOST_ALGAE = 40  # across a carpet


class Scene(NamedTuple):
    """What a picture needs of a trial."""

    path: Points
    heading: float  # at the start
    things: list[tuple[int, float, float]]  # as in `World.things`
    walls: Points  # their centres
    bumps: Points
    reached: bool


def check_prey(setup: Setup, experiment: str) -> None:
    if setup.prey is None:
        raise InputError(f"{experiment}: this body sees nothing that it likes to touch")
    if setup.stride is None:
        raise InputError(f"{experiment}: this body has no action that only goes straight ahead")


class Arena:
    """Takes an agent with prey and a stride out of its world, and ends its learning and needs."""

    def __init__(self, subject: Subject, seed: int) -> None:
        self.subject, self.setup = subject, subject.setup
        setup = self.setup
        assert setup.prey is not None and setup.stride is not None
        self.prey, self.stride = setup.prey, setup.stride
        self.step = setup.step
        half = min(math.ceil(setup.body_plan.retina.reach + MARGIN * self.step), MOST_TILES)
        self.middle = complex(half + 0.5, half + 0.5)  # of a tile
        tiles = np.full((2 * half + 1,) * 2, EMPTY, np.int8)
        kinds = tuple(replace(kind, count=0) for kind in setup.plan.kinds)
        self.world = World(
            replace(setup.plan, kinds=kinds, tiles=tiles, start=None), setup.body_plan, seed
        )
        subject.stop_learning()
        if isinstance(chain := subject.chain, Chain):  # or one trial's meal would spoil the next
            chain.motives = Motives(replace(setup.body, needs=()), chain.motives.chosen)

    @property
    def place(self) -> complex:
        return complex(*self.world.position)

    def begin(self, place: complex, heading: float) -> None:
        """Empty the room, and set the agent down one stride short of this place."""
        world = self.world
        world.clear()
        world.tiles[FRAME:-FRAME, FRAME:-FRAME] = EMPTY
        start = place - cmath.rect(self.step, heading)
        world.put(start.real, start.imag)
        world.heading = heading
        self.subject.move_to(world)

    def glance(self) -> None:
        """Drive it one stride, to let it see the scene."""
        self.subject.act(self.stride)

    def present(self, kind: int, point: complex) -> complex:
        """Let it see one thing at this point of the body's frame, and give where that fell."""
        solid = self.setup.plan.kinds[kind].solid
        # A block fills a tile, so the agent is moved to suit it.
        place = self.middle - point if solid else self.middle
        self.begin(place, 0)
        self.add(kind, place + point)
        self.glance()
        return self.relative(place + point)

    def add(self, kind: int, place: complex) -> None:
        """Place a disc, or fill a tile if the kind is solid."""
        if self.setup.plan.kinds[kind].solid:
            self.world.tiles[int(place.imag) + FRAME, int(place.real) + FRAME] = kind
        else:
            self.world.add(kind, place.real, place.imag)

    def ring(self, kind: int, centre: complex, radius: float) -> None:
        size = self.setup.plan.kinds[kind].radius
        count = math.ceil(math.tau * radius / (PACKING * size))
        for index in range(count):
            self.add(kind, centre + cmath.rect(radius, math.tau * index / count))

    def carpet(self, kind: int, centre: complex, radius: float) -> None:
        """Mask the room with algae, as the paper does."""
        gap = max(PACKING * self.setup.plan.kinds[kind].radius, 2 * radius / MOST_ALGAE)
        self.add(kind, centre)
        for each in np.arange(gap, radius, gap).tolist():
            self.ring(kind, centre, each)

    def relative(self, place: complex) -> complex:
        """In the body's frame: x is ahead and y to the left."""
        return (place - self.place) * cmath.rect(1, -self.world.heading)

    def hunt(self, cycles: int) -> Scene:
        """Leave it to itself until it touches the prey, or for this many cycles."""
        world, setup = self.world, self.setup
        path, bumps, heading, things = [self.place], [], world.heading, world.things
        reached = False
        while len(path) <= cycles and not reached:
            primary = self.subject.act().primary
            reached = setup.kind_of.get(primary) == self.prey
            path.append(self.place)
            if primary in setup.bumps:
                bumps.append(self.place)
        rows, columns = np.nonzero(world.tiles[FRAME:-FRAME, FRAME:-FRAME] != EMPTY)
        walls = columns + 1j * rows + (0.5 + 0.5j)
        return Scene(np.array(path), heading, things, walls, np.array(bumps, complex), reached)
