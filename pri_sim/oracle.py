"""The yardstick: a planner that knows the true map, its own motions and where every prey is."""

import cmath
import math
from typing import Annotated

import numpy as np
from numba import njit

from pri_agent.compiled import FloatTable, Points
from pri_agent.messages import Floats
from pri_agent.space.approach import PIXEL, SIDE, approach
from pri_sim.physics import Tiles, solid_on_way
from pri_sim.plans import EMPTY
from pri_sim.world import World

MOST_PREY = 60


class Oracle:
    """A beam search with the world's own physics. It cannot know where prey will respawn."""

    def __init__(
        self, world: World, width: int = 100, depth: int = 20, discount: float = 0.93
    ) -> None:
        self._world, self._settings = world, (width, depth, discount)
        motions = [world.body_plan.motions[action] for action in world.body.actions]
        self._spin = np.array([cmath.rect(1, math.radians(each.turn)) for each in motions])
        self._shift = np.array([complex(each.forward, each.left) for each in motions])
        valence = np.array(world.body.valences)[world.outcomes]
        valence = np.where(world.outcomes < 0, valence[:, EMPTY, None], valence)
        self._valence = valence - valence[:, EMPTY].max()
        moves = zip(
            self._spin.tolist(), self._shift.tolist(), self._valence[:, EMPTY].tolist(), strict=True
        )
        self._stride = int(self._valence.max(1).argmax())
        self._worth = approach(
            self._shift[self._stride], self._valence.max(), tuple(moves), discount
        )[0]

    def choose(self) -> int:
        """The index of the best action."""
        world = self._world
        felt = np.flatnonzero(
            np.ptp(
                self._valence[:, [*range(len(world.plan.kinds)), EMPTY]]
                - self._valence[:, EMPTY, None],
                0,
            )[world.disc_kinds]
            > 0
        )
        discs = world.discs[felt]
        near = np.argsort(np.abs(discs[:, 0] + 1j * discs[:, 1] - world.place))[:MOST_PREY]
        gain = (self._valence - self._valence[:, EMPTY, None])[:, world.disc_kinds[felt[near]]]
        return int(
            _search(
                world.tiles,
                discs[near],
                np.ascontiguousarray(gain),
                world.place,
                cmath.rect(1, world.heading),
                world.body_plan.radius,
                self._spin,
                self._shift,
                self._valence[:, EMPTY].copy(),
                self._worth,
                *self._settings,
            )
        )


@njit(cache=True)
def _search(
    tiles: Tiles,
    discs: FloatTable,
    gain: FloatTable,
    start: complex,
    heading: complex,
    radius: float,
    spin: Points,
    shift: Points,
    reward: Floats,
    worth: FloatTable,
    width: int,
    depth: int,
    discount: float,
) -> int:
    # A node: its pose, what it has earned, the discs that it has eaten, and its first action.
    beam = [(start, heading, 0.0, 0, -1)]
    for level in range(depth):
        children, promises = beam[:0], []
        for place, facing, earned, eaten, first in beam:
            for action in range(len(spin)):
                move = facing * shift[action]
                if (
                    move != 0
                    and solid_on_way(tiles, place.real, place.imag, move.real, move.imag, radius)
                    != EMPTY
                ):
                    continue
                there, way, gained, gone = (
                    place + move,
                    facing * spin[action],
                    reward[action],
                    eaten,
                )
                best = second = 0.0
                for disc in range(len(discs)):
                    if eaten >> disc & 1:
                        continue
                    point = (complex(discs[disc, 0], discs[disc, 1]) - there) * way.conjugate()
                    touched = point.real**2 + point.imag**2 < (radius + discs[disc, 2]) ** 2
                    if touched and gain[action, disc] and gone == eaten:
                        gained += gain[action, disc]
                        gone |= 1 << disc
                    elif gain[:, disc].max() > 0:
                        row = min(max(int(point.real / PIXEL + SIDE / 2), 0), SIDE - 1)
                        column = min(max(int(point.imag / PIXEL + SIDE / 2), 0), SIDE - 1)
                        second += max(0.0, min(best, worth[row, column]))
                        best = max(best, worth[row, column])
                total = earned + discount**level * gained
                children.append((there, way, total, gone, action if first < 0 else first))
                promises.append(-total - discount ** (level + 1) * (best + 0.3 * second))
        if not children:
            break
        beam = beam[:0]
        poses = {(0, 0, 0, -1)}
        for child in np.argsort(np.array(promises)):
            there, way, _, gone, _ = children[child]
            pose = int(there.real * 4), int(there.imag * 4), round(cmath.phase(way) * 8), gone
            if pose not in poses and len(beam) < width:
                poses.add(pose)
                beam.append(children[child])
    return max(beam[0][4], 0)
