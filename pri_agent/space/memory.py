"""The spatial memory: coloured points that the learned moves carry around the agent."""

import math
from typing import NamedTuple

import numpy as np

from pri_agent.compiled import Points, compiled, inlined
from pri_agent.messages import NO_FLOATS, NO_INTS, Floats, Ints
from pri_agent.space.geometry import Field

GLIMPSE = 40  # cycles for which a thing seen once is kept
LIFETIME = 150  # and a thing seen again
MOST_POINTS = 2000
BEARINGS = 96
SAME_PLACE = 0.3  # steps
DRIFT = 0.003  # variance that a remembered place gains in a move
FELT = -1.0  # in place of a variance: it was bumped into, so sight cannot deny it
FELT_LIFETIME = 15


class Memory(NamedTuple):
    points: Points = np.zeros(0, complex)
    channel: Ints = NO_INTS
    variance: Floats = NO_FLOATS
    cycles_left: Ints = NO_INTS


class Spots(NamedTuple):
    """Discs in which points of a channel are erased."""

    centre: Points
    channel: Ints
    radius: Floats


def with_felt(memory: Memory, point: complex, channel: int) -> Memory:
    return Memory(
        np.append(memory.points, point),
        np.append(memory.channel, np.int32(channel)),
        np.append(memory.variance, FELT),
        np.append(memory.cycles_left, np.int32(FELT_LIFETIME)),
    )


@inlined
def _squared(z: complex) -> float:
    return z.real * z.real + z.imag * z.imag


@inlined
def _bearing(z: complex) -> float:
    return (math.atan2(z.imag, z.real) / math.tau + 1) * BEARINGS


@compiled
def moved(
    memory: Memory,
    erased: Spots,
    spin: complex,
    shift: complex,
    field: Field,
    seen: Ints,
    unknown: Ints,
    channels: int,
) -> tuple[Points, Ints, Floats, Ints]:
    """The memory after a move and the view that followed it.

    A point is merged with a sighting of it, kept while it is hidden or out of view, and dropped
    when the eye sees past the place where it should be.
    """
    cells, sizes, cell_map, pixel = field
    sighting = cells[seen // channels]
    size = sizes[seen // channels]
    colour = seen % channels
    depth = np.full(BEARINGS, np.inf)
    for at in range(len(seen)):
        if not np.isnan(size[at]):
            distance, middle = abs(sighting[at]), _bearing(sighting[at])
            half = math.atan2(0.6 * size[at], distance) / math.tau * BEARINGS
            for bearing in range(int(middle - half), int(middle + half) + 1):
                depth[bearing % BEARINGS] = min(depth[bearing % BEARINGS], distance - size[at] / 2)

    room = len(memory.points) + len(seen)
    points, channel = np.empty(room, np.complex128), np.empty(room, np.int32)
    variance, cycles_left = np.empty(room), np.empty(room, np.int32)
    twin = np.full(len(seen), -1)  # the remembered point that each sighting shows again
    side, kept = len(cell_map), 0
    ageing = 1 if len(memory.points) < MOST_POINTS else 10
    for old in range(len(memory.points)):
        point, felt = memory.points[old], memory.variance[old] == FELT
        gone = memory.cycles_left[old] <= ageing
        for spot in range(len(erased.centre)):
            if erased.channel[spot] == memory.channel[old]:
                gone |= _squared(point - erased.centre[spot]) < erased.radius[spot] ** 2
        if gone:
            continue
        point = (point - shift) * spin.conjugate()
        x, y = point.real / pixel + side / 2, point.imag / pixel + side / 2
        cell = cell_map[int(x), int(y)] if 0 <= x < side and 0 <= y < side else -1
        if cell >= 0 and not felt:
            nearest, least = -1, np.inf
            for at in range(len(seen)):
                if colour[at] == memory.channel[old] and _squared(sighting[at] - point) < least:
                    nearest, least = at, _squared(sighting[at] - point)
            if nearest >= 0 and least < max(0.75 * size[nearest], SAME_PLACE) ** 2:
                if twin[nearest] < 0:
                    twin[nearest] = kept
                elif _squared(points[twin[nearest]] - point) < SAME_PLACE**2:
                    continue
            elif abs(point) < depth[int(_bearing(point)) % BEARINGS]:
                judged = np.searchsorted(unknown, cell)
                if judged == len(unknown) or unknown[judged] != cell:
                    continue
        points[kept], channel[kept] = point, memory.channel[old]
        variance[kept] = FELT if felt else memory.variance[old] + DRIFT
        cycles_left[kept] = memory.cycles_left[old] - ageing
        kept += 1

    for at in range(len(seen)):
        noise = size[at] ** 2 / 12
        if twin[at] >= 0:
            gain = variance[twin[at]] / (variance[twin[at]] + noise)
            points[twin[at]] += gain * (sighting[at] - points[twin[at]])
            variance[twin[at]] *= 1 - gain
            cycles_left[twin[at]] = LIFETIME
        elif not np.isnan(noise):
            points[kept], channel[kept] = sighting[at], colour[at]
            variance[kept], cycles_left[kept] = noise, GLIMPSE
            kept += 1
    return points[:kept], channel[:kept], variance[:kept], cycles_left[:kept]
