"""Distant affordances: the remembered things that afford each interaction, and the way to them."""

from typing import Annotated

import numpy as np

from pri_agent.body import Body
from pri_agent.compiled import FloatTable, Points, compiled, pixel_of, squared
from pri_agent.messages import NO_PRIMARY, Affordances, Floats, Ints, SpaceModel
from pri_agent.space.approach import PIXEL, SIDE, approach, goals_of, moves_of, usual_primaries

MOST_INSTANCES = 8  # for each primary
INSTANCE_RADIUS = 0.8  # steps
OBSTACLES, OBSTACLE_RANGE = 3, 6.0  # of what only stops the agent, the nearest parts will do
LONGEST_WAY = 24
LEAST_CERTITUDE = 0.3


FirstSteps = Annotated[Ints, 3]


class AffordanceFinder:
    def __init__(self, body: Body, model: SpaceModel) -> None:
        goals = goals_of(model)
        spin, shift = moves_of(model)
        usual = usual_primaries(model, body.action_of)
        usual = usual[np.isfinite(spin[usual])]
        moves = tuple((complex(spin[primary]), complex(shift[primary]), 0.0) for primary in usual)
        spared = np.ones((len(goals), body.channels + 1))  # the last is EMPTY
        row = np.searchsorted(list(goals), model.zone_primary)
        np.multiply.at(spared, (row, model.zone_channel), 1 - model.zone_strength)
        first_step = np.empty((len(goals), SIDE, SIDE), np.int32)
        for kind, (primary, goal) in enumerate(goals.items()):
            first_step[kind] = np.append(usual, primary)[approach(goal, 1.0, moves, 0.9)[1]]
        primaries = np.array(list(goals), np.int32)
        stops = (shift[primaries] == 0) & (primaries != NO_PRIMARY)
        ranges = np.where(stops, OBSTACLE_RANGE, np.inf)
        self._objects = primaries, ranges, 1 - spared, first_step, spin, shift

    def find(self, x: Floats, y: Floats, channel: Ints) -> Affordances:
        return Affordances(*_find(x, y, channel, *self._objects))


@compiled
def _find(
    point_x: Floats,
    point_y: Floats,
    channel: Ints,
    primaries: Ints,
    ranges: Floats,
    affording: FloatTable,
    first_step: FirstSteps,
    spin: Points,
    shift: Points,
) -> tuple[Ints, Floats, Floats, Floats, Ints, Ints]:
    """For each primary that needs an object, `affording` is by channel the chance that a thing of
    it would do, and `first_step` is by pixel a primary: this one itself once the thing is there."""
    room = len(primaries) * MOST_INSTANCES
    primary, (certitude, x, y) = np.empty(room, np.int32), np.empty((3, room))
    start, steps = np.zeros(room + 1, np.int32), np.empty(room * LONGEST_WAY, np.int32)
    left, gaps = np.empty(len(channel) + 1, np.int32), point_x**2 + point_y**2
    found = end = 0
    for kind, its in enumerate(primaries):
        count = 0
        for at in range(len(channel)):
            left[count] = at
            count += (affording[kind, channel[at]] > LEAST_CERTITUDE) & (
                gaps[at] < ranges[kind] ** 2
            )
        for _ in range(MOST_INSTANCES if ranges[kind] == np.inf else OBSTACLES):
            if not count:
                break
            nearest = left[0]
            for at in range(count):
                nearest = left[at] if gaps[left[at]] < gaps[nearest] else nearest
            # The nearest point and those around it are one instance.
            seed, total, others = complex(point_x[nearest], point_y[nearest]), 0j, 0
            for at in range(count):
                point = complex(point_x[left[at]], point_y[left[at]])
                apart = squared(point - seed) >= INSTANCE_RADIUS**2
                total += 0 if apart else point
                left[others] = left[at]
                others += apart
            thing, count = total * (1 / (count - others)), others
            primary[found], certitude[found] = its, affording[kind, channel[nearest]]
            x[found], y[found] = thing.real, thing.imag
            for _ in range(LONGEST_WAY):
                row, column = pixel_of(thing, PIXEL, SIDE)
                step = first_step[kind, row, column]
                if step == its:
                    break
                thing = (thing - shift[step]) * spin[step].conjugate()
                steps[end] = step
                end += 1
            found += 1
            start[found] = end
    return primary[:found], certitude[:found], x[:found], y[:found], start[: found + 1], steps[:end]
