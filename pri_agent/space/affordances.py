"""Distant affordances: the remembered things that afford each interaction, and the way to them."""

from typing import Annotated, NamedTuple

import numpy as np

from pri_agent.body import Body
from pri_agent.compiled import Flags, FloatTable, Points, compiled, inlined, pixel_of, squared
from pri_agent.messages import NO_PRIMARY, Affordances, Floats, Ints, SpaceModel
from pri_agent.space.approach import PIXEL, SIDE, approach, goals_of, moves_of, usual_primaries
from pri_agent.space.memory import Memory

MOST_INSTANCES = 8  # for each primary
INSTANCE_RADIUS = 0.8  # steps
OBSTACLE_RANGE = 3.0  # steps: of what only stops the agent, far parts are of no interest
LONGEST_WAY = 24
LEAST_CERTITUDE = 0.3


class _Objects(NamedTuple):
    """One entry for each primary that needs an object."""

    primary: Ints
    stops: Flags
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
        spared = np.ones((len(goals), body.channels + 1))  # the last is EMPTY
        row = np.searchsorted(list(goals), model.probe_primary)
        np.multiply.at(spared, (row, model.probe_channel), 1 - model.probe_strength)
        first_step = np.empty((len(goals), SIDE, SIDE), np.int32)
        for kind, (primary, goal) in enumerate(goals.items()):
            first_step[kind] = np.append(usual, primary)[approach(goal, 1.0, moves, 0.9)[1]]
        primaries = np.array(list(goals), np.int32)
        stops = (shift[primaries] == 0) & (primaries != NO_PRIMARY)
        self._objects = _Objects(primaries, stops, 1 - spared, first_step, spin, shift)

    def find(self, memory: Memory) -> Affordances:
        return Affordances(*_find(memory.points, memory.channel, self._objects))


@inlined
def _without(points: Points, chosen: Ints, thing: complex) -> Ints:
    count = 0
    for at in chosen:
        chosen[count] = at
        count += squared(points[at] - thing) >= INSTANCE_RADIUS**2
    return chosen[:count]


@inlined
def _centre(points: Points, chosen: Ints, around: complex) -> complex:
    total, count = 0j, 0
    for at in chosen:
        if squared(points[at] - around) < INSTANCE_RADIUS**2:
            total += points[at]
            count += 1
    return total / count


@inlined
def _walk(objects: _Objects, kind: int, thing: complex, steps: Ints, end: int) -> int:
    """Write the way to a thing into `steps` from `end` on, and give the new end."""
    for _ in range(LONGEST_WAY):
        row, column = pixel_of(thing, PIXEL, SIDE)
        step = objects.first_step[kind, row, column]
        if step == objects.primary[kind]:
            break
        thing = (thing - objects.shift[step]) * objects.spin[step].conjugate()
        steps[end] = step
        end += 1
    return end


@compiled
def _find(
    points: Points, channel: Ints, objects: _Objects
) -> tuple[Ints, Floats, Floats, Floats, Ints, Ints]:
    room = len(objects.primary) * MOST_INSTANCES
    primary, certitude = np.empty(room, np.int32), np.empty(room)
    x, y = np.empty(room), np.empty(room)
    start, steps = np.zeros(room + 1, np.int32), np.empty(room * LONGEST_WAY, np.int32)
    found = 0
    for kind, affording in enumerate(objects.certitude):
        within = OBSTACLE_RANGE if objects.stops[kind] else np.inf
        left, count = np.empty(len(points), np.int32), 0
        for at in range(len(points)):
            left[count] = at
            count += (affording[channel[at]] > LEAST_CERTITUDE) & (squared(points[at]) < within**2)
        left = left[:count]
        for _ in range(MOST_INSTANCES):
            if not len(left):
                break
            nearest = left[0]
            for each in left:
                nearest = each if squared(points[each]) < squared(points[nearest]) else nearest
            thing = _centre(points, left, points[nearest])
            left = _without(points, left, thing)
            primary[found], certitude[found] = objects.primary[kind], affording[channel[nearest]]
            x[found], y[found] = thing.real, thing.imag
            start[found + 1] = _walk(objects, kind, thing, steps, start[found])
            found += 1
    start = start[: found + 1]
    return primary[:found], certitude[:found], x[:found], y[:found], start, steps[: start[-1]]
