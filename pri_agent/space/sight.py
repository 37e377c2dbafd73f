"""A view, read in the learned plane: what is seen where, and what would have been."""

import math
from typing import NamedTuple

import numpy as np

from pri_agent.compiled import Flags, Points, compiled, inlined, pixel_of, squared
from pri_agent.messages import EMPTY, Floats, Ints
from pri_agent.space.geometry import Field
from pri_agent.space.surface import normal_of, surface

BEARINGS = 96
SMOOTHING = 1.8  # over 1, since no surface that cells draw is perfectly flat
EDGE_MARGIN = 0.25  # steps
SCATTER = 7919  # a prime, to visit the cells in no particular order


class Sight(NamedTuple):
    points: Points  # by sighting, like the next two
    channel: Ints
    size: Floats
    in_sight: Flags  # by place asked about: whether a thing there would have been seen


@inlined
def _bearing(point: complex) -> float:
    """From BEARINGS / 2 to 3 * BEARINGS / 2, within 0.5°, and cheaper than `atan2`."""
    slope = (abs(point.real) - abs(point.imag)) / (abs(point.real) + abs(point.imag) + 1e-12)
    eighths = 1 - slope * (1.2397 - 0.2397 * slope * slope)
    eighths = eighths if point.real >= 0 else 4 - eighths
    return (1 + math.copysign(eighths, point.imag) / 8) * BEARINGS


@inlined
def _cell_at(field: Field, point: complex) -> int:
    row, column = pixel_of(point, field.pixel, len(field.cell_map))
    return int(field.cell_map[row, column])


@inlined
def _clear_to(depth: Floats, towards: complex, distance: float) -> bool:
    return bool(distance < depth[int(_bearing(towards)) % BEARINGS])


@compiled
def look(
    field: Field,
    radii: Floats,
    seen: Ints,
    unknown: Ints,
    places: Points,
    colours: Ints,
    cycle: int,
) -> tuple[Points, Ints, Floats, Flags]:
    """The fields of a `Sight`. Near things are taken to hide far ones on the same bearing.

    A small thing gives one sighting, at its centre. The last sighting may be of an EMPTY place.
    """
    room = len(seen) + 1
    points, channel = np.empty(room, np.complex128), np.empty(room, np.int32)
    size, merged = np.empty(room), np.ones(room)
    depth = np.full(BEARINGS, np.inf)
    count = 0
    for feature in seen:
        cell, colour = divmod(feature, len(radii))
        point, side = field.cells[cell], field.sizes[cell]
        if np.isnan(side):
            continue
        distance, middle = math.sqrt(squared(point)), _bearing(point)
        half = min(0.6 * side / distance, 1.0) / math.tau * BEARINGS
        for bearing in range(int(middle - half), int(middle + half) + 1):
            depth[bearing % BEARINGS] = min(depth[bearing % BEARINGS], distance - 0.4 * side)
        same = count
        for at in range(count if radii[colour] else 0):
            if (
                channel[at] == colour
                and squared(points[at] - point) < (2 * radii[colour] + side) ** 2
            ):
                same = at
        if same == count:
            points[count], channel[count], size[count] = point, colour, side
            count += 1
        else:
            merged[same] += 1
            points[same] += (point - points[same]) / merged[same]

    rough = points[:count].copy()
    for at in range(count):
        if radii[channel[at]]:
            points[at] *= 1 + radii[channel[at]] / (math.sqrt(squared(points[at])) + 1e-9)
        else:
            # Cells draw a wall as a staircase. Smooth it across, so that it keeps its length.
            centre, grain = surface(rough, channel, at, size[at])
            across = normal_of(grain)
            points[at] += SMOOTHING * across * ((centre - points[at]) * across.conjugate()).real

    in_sight = np.zeros(len(places), np.bool_)
    for at, place in enumerate(places):
        if _cell_at(field, place) < 0:
            continue
        distance = math.sqrt(squared(place)) + 1e-9
        radius = 0.0 if colours[at] == EMPTY else radii[colours[at]]
        cell = _cell_at(field, place * (1 - radius / distance))
        # The map of cells overhangs the true edge of the view a little.
        aside = place * (1j * EDGE_MARGIN / distance)
        inside = min(cell, _cell_at(field, place + aside), _cell_at(field, place - aside)) >= 0
        if inside and _clear_to(depth, place, distance):
            judged = np.searchsorted(unknown, cell)
            in_sight[at] = judged == len(unknown) or unknown[judged] != cell

    point = field.cells[cycle * SCATTER % len(field.cells)]
    if not np.isnan(point.real) and _clear_to(depth, point, math.sqrt(squared(point)) + 0.5):
        points[count], channel[count], size[count] = point, EMPTY, 0
        count += 1
    return points[:count], channel[:count], size[:count], in_sight
