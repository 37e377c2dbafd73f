"""Distant affordances: the remembered things that afford each interaction, and the way to them."""

from typing import Annotated, NamedTuple

import numpy as np

from pri_agent.body import Body
from pri_agent.compiled import FloatTable, Points, compiled
from pri_agent.messages import Affordances, Floats, Ints, SpaceModel
from pri_agent.space.approach import PIXEL, SIDE, approach, goals_of, moves_of, usual_primaries
from pri_agent.space.memory import Memory

MOST_INSTANCES = 6  # for each primary
INSTANCE_RADIUS = 0.9  # steps
LONGEST_WAY = 24
LEAST_CERTITUDE = 0.3


class _Objects(NamedTuple):
    """One entry for each primary that needs an object."""

    primary: Ints
    certitude: FloatTable  # by channel: the chance that a thing of it, well placed, affords it
    first_step: Annotated[Ints, 3]  # by pixel: a primary, this one itself once the thing is there
    spin: Points
    shift: Points


class AffordanceFinder:
    def __init__(self, body: Body, model: SpaceModel) -> None:
        goals = goals_of(model)
        spin, shift = moves_of(model)
        usual = usual_primaries(model, body.action_of)
        usual = usual[np.isfinite(spin[usual])]
        moves = tuple((complex(spin[primary]), complex(shift[primary]), 0.0) for primary in usual)
        spared = np.ones((len(goals), body.channels))
        row = np.searchsorted(list(goals), model.probe_primary)
        np.multiply.at(spared, (row, model.probe_channel), 1 - model.probe_strength)
        first_step = np.empty((len(goals), SIDE, SIDE), np.int32)
        for row, (primary, goal) in enumerate(goals.items()):
            first_step[row] = np.append(usual, primary)[approach(goal, 1.0, moves, 0.9)[1]]
        self._objects = _Objects(
            np.array(list(goals), np.int32), 1 - spared, first_step, spin, shift
        )

    def find(self, memory: Memory) -> Affordances:
        return Affordances(*_find(memory.points, memory.channel, self._objects))


@compiled
def _find(
    points: Points, channel: Ints, objects: _Objects
) -> tuple[Ints, Floats, Floats, Floats, Ints, Ints]:
    room = len(objects.primary) * MOST_INSTANCES
    primary, certitude = np.empty(room, np.int32), np.empty(room)
    x, y = np.empty(room), np.empty(room)
    start, steps = np.zeros(room + 1, np.int32), np.empty(room * LONGEST_WAY, np.int32)
    left = np.empty(len(points), np.int32)
    found = 0
    for kind in range(len(objects.primary)):
        count = 0
        for at in range(len(points)):
            left[count] = at
            count += objects.certitude[kind, channel[at]] > LEAST_CERTITUDE
        for _ in range(MOST_INSTANCES):
            if not count:
                break
            nearest, least = 0, np.inf
            for at in left[:count]:
                if points[at].real ** 2 + points[at].imag ** 2 < least:
                    nearest, least = at, points[at].real ** 2 + points[at].imag ** 2
            thing, before, count = 0j, count, 0
            for at in left[:before]:
                gap = points[at] - points[nearest]
                if gap.real**2 + gap.imag**2 < INSTANCE_RADIUS**2:
                    thing += points[at]
                else:
                    left[count] = at
                    count += 1
            thing /= before - count
            primary[found] = objects.primary[kind]
            certitude[found] = objects.certitude[kind, channel[nearest]]
            x[found], y[found] = thing.real, thing.imag

            end = start[found]
            for _ in range(LONGEST_WAY):
                row = min(max(round(thing.real / PIXEL) + SIDE // 2, 0), SIDE - 1)
                column = min(max(round(thing.imag / PIXEL) + SIDE // 2, 0), SIDE - 1)
                step = objects.first_step[kind, row, column]
                if step == objects.primary[kind]:
                    break
                thing = (thing - objects.shift[step]) * objects.spin[step].conjugate()
                steps[end] = step
                end += 1
            found += 1
            start[found] = end
    return (
        primary[:found],
        certitude[:found],
        x[:found],
        y[:found],
        start[: found + 1],
        steps[: start[found]],
    )
