"""The spatial memory: coloured points that the learned moves carry around the agent."""

from typing import NamedTuple

import numpy as np

from pri_agent.compiled import FloatTable, Points, compiled, inlined, squared
from pri_agent.messages import EMPTY, NO_FLOATS, NO_INTS, Floats, Ints
from pri_agent.space.sight import Sight

# Lifetimes, in cycles since a point was last seen.
FELT = 30  # what was bumped into, which sight cannot deny
GLIMPSED = 60  # what was seen once, which may have been noise
CONFIRMED = 160
MOST_POINTS = 2000

# Steps within which two points are one: on a wall, of a small thing, and of empty places.
SAME_PLACE, SAME_THING, SAME_CLEARING = 0.45, 0.75, 2.0
DRIFT = 0.0007  # variance that a remembered place gains in a move


class Memory(NamedTuple):
    points: Points = np.zeros(0, complex)
    channel: Ints = NO_INTS
    variance: Floats = NO_FLOATS
    age: Ints = NO_INTS
    lifetime: Ints = NO_INTS


class Spots(NamedTuple):
    """Discs in which the points of a channel are erased."""

    centre: Points
    channel: Ints
    radius: Floats


NO_SPOTS = Spots(np.zeros(0, complex), NO_INTS, NO_FLOATS)


def with_felt(memory: Memory, point: complex, channel: int) -> Memory:
    return Memory(
        np.append(memory.points, point),
        np.append(memory.channel, np.int32(channel)),
        np.append(memory.variance, 0),
        np.append(memory.age, np.int32(0)),
        np.append(memory.lifetime, np.int32(FELT)),
    )


@inlined
def _within(spots: Spots, point: complex, channel: int) -> bool:
    inside = False
    for at, centre in enumerate(spots.centre):
        inside |= spots.channel[at] == channel and squared(point - centre) < spots.radius[at] ** 2
    return inside


@inlined
def _nearest(points: Points, channels: Ints, point: complex, channel: int) -> tuple[int, float]:
    nearest, least = -1, np.inf
    for at in range(len(points)):
        gap = squared(points[at] - point) + 1e6 * (channels[at] != channel)
        nearest, least = (at, gap) if gap < least else (nearest, least)
    return nearest, least


@inlined
def _boxes(points: Points, channel: Ints, channels: int, margin: float) -> FloatTable:
    """By channel, the bounds of its points. Most of the memory lies outside, and is passed over."""
    boxes = np.full((channels + 1, 4), -np.inf)
    for at, point in enumerate(points):
        for side, value in enumerate((point.real, -point.real, point.imag, -point.imag)):
            boxes[channel[at], side] = max(boxes[channel[at], side], value + margin)
    return boxes


@inlined
def _inside(boxes: FloatTable, point: complex, channel: int) -> bool:
    along = (point.real < boxes[channel, 0]) & (-point.real < boxes[channel, 1])
    return bool(along & (point.imag < boxes[channel, 2]) & (-point.imag < boxes[channel, 3]))


@compiled
def updated(
    old: Memory, erased: Spots, places: Points, sight: Sight, radii: Floats
) -> tuple[Points, Ints, Floats, Ints, Ints]:
    """The fields of the memory after a move, which took its points to `places`, and a view.

    A point is merged with a sighting of it, kept while it is hidden or out of view, and dropped
    when the eye sees past the place where it should be.
    """
    before, old_channel, old_variance, old_age, old_lifetime = old
    sighting, colour, size, in_sight = sight
    noise = size**2 / 12
    room = len(places) + len(sighting)
    points, channel = np.empty(room, np.complex128), np.empty(room, np.int32)
    variance, age, lifetime = np.empty(room), np.zeros(room, np.int32), np.empty(room, np.int32)
    twin = np.full(len(sighting), -1)  # the remembered point that each sighting shows again
    ageing = 1 if len(places) < MOST_POINTS else 10
    near_erased = _boxes(erased.centre, erased.channel, len(radii), SAME_CLEARING)
    near_seen = _boxes(sighting, colour, len(radii), SAME_CLEARING)

    kept = 0
    for at, place in enumerate(places):
        its, older = old_channel[at], old_age[at] + ageing
        if older > old_lifetime[at]:
            continue
        if _inside(near_erased, before[at], its) and _within(erased, before[at], its):
            continue
        if old_lifetime[at] != FELT:
            same = SAME_CLEARING if its == EMPTY else SAME_THING if radii[its] else SAME_PLACE
            shown, gap = -1, np.inf
            if _inside(near_seen, place, its):
                shown, gap = _nearest(sighting, colour, place, its)
            matched = shown >= 0 and gap < max(0.75 * size[shown], same) ** 2
            if matched and twin[shown] < 0:
                twin[shown] = kept
            elif its != EMPTY and (
                squared(points[twin[shown]] - place) < same**2 if matched else in_sight[at]
            ):
                continue
            if its == EMPTY and (in_sight[at] or squared(place) < 1):
                older = 0
        points[kept], channel[kept], variance[kept] = place, its, old_variance[at] + DRIFT
        age[kept], lifetime[kept] = older, old_lifetime[at]
        kept += 1

    for at, again in enumerate(twin):
        if again < 0:
            points[kept], channel[kept], variance[kept] = sighting[at], colour[at], noise[at]
            lifetime[kept] = CONFIRMED if colour[at] == EMPTY else GLIMPSED
            kept += 1
        elif colour[at] != EMPTY:
            gain = variance[again] / (variance[again] + noise[at])
            points[again] += gain * (sighting[at] - points[again])
            variance[again] *= 1 - gain
            age[again], lifetime[again] = 0, CONFIRMED
    return points[:kept], channel[:kept], variance[:kept], age[:kept], lifetime[:kept]
