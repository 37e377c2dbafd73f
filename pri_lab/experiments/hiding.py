"""Random trials in which a prey is seen, and then hidden. A side is 1 for left and -1 for right."""

import cmath
import math
from collections.abc import Callable

import numpy as np

from pri_lab.experiments.arena import Arena, Scene
from pri_lab.experiments.subject import Setup

NEAR_LIMIT, DETOUR_LIMIT = 12, 20  # cycles, for a body that turns about in two
NEAREST, FARTHEST = 3.0, 5.0  # steps to a prey when it is seen
BEARINGS = 0.3, 0.85  # as shares of the way from straight ahead to the edge of the view
WALL = 3  # tiles
SKEW = math.radians(20)  # between the way to a prey and the normal of the wall across it
SAME_THING = 1.5  # steps


def sight_range(setup: Setup, bearing: float) -> tuple[float, float]:
    """Between which distances the retina sees on this bearing."""
    distances = np.linspace(0, setup.body_plan.retina.reach, 200)
    seen = distances[setup.sees(distances * np.exp(1j * bearing))]
    return (float(seen.min()), float(seen.max())) if len(seen) else (0.0, 0.0)


class Hiding:
    """Each trial gives None if it cannot be staged for this body."""

    def __init__(self, arena: Arena, rng: np.random.Generator) -> None:
        self._arena, self._setup, self._rng = arena, arena.setup, rng
        setup = arena.setup
        self._size = setup.plan.kinds[arena.prey].radius
        self._touch = self._size + setup.body_plan.radius
        self._edge = math.radians(setup.body_plan.retina.view / 2)
        self._turns = {
            action: math.radians(math.remainder(motion.turn, 360))
            for action, motion in enumerate(setup.motions)
            if motion.turn % 360 and not (motion.forward or motion.left)
        }
        widest = max(map(abs, self._turns.values()), default=math.pi)
        slowness = max(0, math.ceil(math.pi / widest - 1e-9) - 2)
        self.near_limit = NEAR_LIMIT + slowness
        self.detour_limit = round(DETOUR_LIMIT / min(arena.step, 1)) + 2 * slowness
        self.trials: dict[str, Callable[[int], Scene | None]] = {
            "behind": self._behind,
            "ringed": self._ringed,
            "masked": self._masked,
            "blocked": lambda side: self._detour(side, 1, masked=False),
            "walled": lambda side: self._detour(side, WALL, masked=False),
            "detours": lambda side: self._detour(side, WALL, masked=True),
        }

    def show(
        self, side: int, least: float = 0.0, kind: int | None = None, jitter: float = 0.5
    ) -> complex | None:
        """Let it see a prey, or another kind, to one side and at least this far; give its place.

        After one more stride, the middle of the way to it is within `jitter` of a tile's centre.
        """
        arena, rng = self._arena, self._rng
        widest = min(self._edge, math.pi / 2)
        for _ in range(100):
            bearing = side * widest * rng.uniform(*BEARINGS)
            blind, reach = sight_range(self._setup, bearing)
            far = min(max(FARTHEST * arena.step, least + arena.step), reach - self._size)
            near = max(far * NEAREST / FARTHEST, least, blind + self._size)
            distance = near + (far - near) * rng.random()
            # Going straight on must miss it, or that would pass for memory.
            if near <= far and distance * abs(math.sin(bearing)) > 1.25 * self._touch:
                way = rng.integers(4) * math.pi / 2 + rng.uniform(-SKEW, SKEW)
                place = arena.middle + complex(*rng.uniform(-jitter, jitter, 2))
                place -= (cmath.rect(distance, way) + cmath.rect(arena.step, way - bearing)) / 2
                arena.begin(place, way - bearing)
                prey = place + cmath.rect(distance, way)
                arena.add(arena.prey if kind is None else kind, prey)
                arena.glance()
                return prey
        return None

    def _turn_until(self, prey: complex, seen: bool) -> bool:
        """Turn it the quickest way until the prey's place is well inside, or outside, its view."""
        arena = self._arena
        for _ in range(100 if self._turns else 0):
            point = arena.relative(prey)
            margin = math.asin(min(1, self._size / abs(point))) + 0.1
            bearing = abs(cmath.phase(point))
            if bearing < self._edge - margin if seen else bearing > max(self._edge, 1.6) + margin:
                return True
            after = {
                action: abs(cmath.phase(point * cmath.rect(1, -turn)))
                for action, turn in self._turns.items()
            }
            arena.subject.act((min if seen else max)(after, key=after.__getitem__))
        return False

    def _behind(self, side: int) -> Scene | None:
        prey = self.show(side)
        if prey is None or not self._turn_until(prey, seen=False):
            return None
        return self._arena.hunt(self.near_limit)

    def _ringed(self, side: int) -> Scene | None:
        cover = self._setup.cover
        if cover is None:
            return None
        size = self._setup.plan.kinds[cover].radius
        prey = self.show(side, self._arena.step + self._touch + 2 * size)
        if prey is None:
            return None
        self._arena.ring(cover, prey, self._size + size)
        self._arena.glance()
        return self._arena.hunt(self.near_limit)

    def _masked(self, side: int) -> Scene | None:
        if self._setup.cover is None or (prey := self.show(side)) is None:
            return None
        self._mask(prey)
        self._arena.glance()  # or its first choice would be made with the prey still in view
        return self._arena.hunt(self.near_limit)

    def _mask(self, prey: complex) -> None:
        arena = self._arena
        assert self._setup.cover is not None
        radius = abs(prey - arena.place) / 2 + 3 * max(arena.step, 1)
        arena.carpet(self._setup.cover, (prey + arena.place) / 2, radius)

    def _detour(self, side: int, blocks: int, masked: bool) -> Scene | None:
        """It sees the prey, then a wall across the way to it, and then perhaps neither."""
        arena, setup = self._arena, self._setup
        if setup.wall is None or (masked and setup.cover is None):
            return None
        # Room for a stride, then the wall wherever the tiles fall, with the body on either side.
        least = arena.step + 2.5 + 2 * max(setup.body_plan.radius, self._size)
        prey = self.show(side, least, jitter=0.5 if blocks > 1 else 0)
        if prey is None:
            return None
        way = prey - (arena.place + cmath.rect(arena.step, arena.world.heading))
        along = 1j if abs(way.real) > abs(way.imag) else 1
        for index in range(blocks):
            arena.add(setup.wall, prey - way / 2 + along * (index - blocks // 2))
        arena.glance()
        if masked:
            self._mask(prey)
        return arena.hunt(self.detour_limit)

    def gone(self, side: int) -> bool | None:
        """Whether a prey taken away behind its back is believed in until it looks, and no more."""
        prey = self.show(side)
        if prey is None or not self._turn_until(prey, seen=False):
            return None
        self._arena.world.clear()
        kept = self._believes_in(prey)
        return kept and not self._believes_in(prey) if self._turn_until(prey, seen=True) else None

    def _believes_in(self, prey: complex) -> bool:
        arena = self._arena
        things = arena.subject.chain.surroundings.affordances
        meals = np.isin(things.primary, self._setup.meals)
        if len(things.x) != len(meals):  # a method need not give places
            return bool(meals.any())
        point = arena.relative(prey) / arena.step
        gaps = np.hypot(things.x - point.real, np.abs(things.y) - abs(point.imag))  # either mirror
        return bool((meals & ~(gaps > SAME_THING)).any())
