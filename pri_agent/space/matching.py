"""Which sightings of two views show the same surface or thing, and how far apart they fall."""

from typing import NamedTuple

import numpy as np

from pri_agent.compiled import FloatTable, Points, compiled, inlined, squared
from pri_agent.messages import Floats, Ints
from pri_agent.space.surface import behind, normal_of, surface
from pri_agent.views import Views

FURTHEST_MATCH = 1.4  # steps
FACING = 0.5  # square steps: the least product of the two eyes' heights above a surface
WARPS = 6


class Scans(NamedTuple):
    """Pairs of views, and the pose from which each view was taken."""

    earlier: Ints
    later: Ints
    place: Points
    facing: Points


@inlined
def _warps(point: complex, into: Points) -> None:
    """The smooth ways in which a layout can be bent and still nearly agree with its turns."""
    distance = np.sqrt(squared(point)) + 1e-9
    outwards = point / distance
    into[0] = outwards * min(1.0, 2 * distance)
    into[1] = point / 4
    into[2] = point * distance / 16
    into[3] = point / 4 * outwards.imag
    into[4] = point / 4 * outwards.imag**2
    into[5] = outwards * outwards.imag * min(1.0, 2 * distance)


@compiled
def warps_at(points: Points) -> Points:
    """WARPS displacements for each point in turn."""
    warps = np.empty(len(points) * WARPS, np.complex128)
    for at, point in enumerate(points):
        _warps(point, warps[at * WARPS :])
    return warps


@compiled
def surfaces(views: Views, points: Points, size: Floats, radii: Floats) -> tuple[Points, Points]:
    """The centre of the surface or thing around each sighting, and the grain of that surface."""
    centre, grain = points.copy(), np.zeros(len(points), np.complex128)
    _, start, view_of, _, channel = views
    for at, view in enumerate(view_of):
        if not np.isnan(size[at]):
            radius = radii[channel[at]]
            centre[at], grain[at], _ = surface(
                points, channel, start[view], start[view + 1], at, max(size[at], 1.5 * radius)
            )
    return centre, grain


@compiled
def nearest_sightings(views: Views, points: Points, scans: Scans) -> tuple[Ints, Ints, Ints]:
    """The pair of views and both sightings, wherever each is the other's nearest of its colour."""
    _, start, view, _, channel = views
    earlier, later, place, facing = scans
    x, y = np.empty(len(points)), np.empty(len(points))
    for at, point in enumerate(points):
        # Colours are set far apart, so that no test of them slows the search.
        there = place[view[at]] + facing[view[at]] * point + 1000.0 * channel[at]
        x[at], y[at] = there.real, there.imag
    nearest, least = np.empty(len(points), np.int32), np.empty(len(points))
    found = np.empty((3, (start[earlier + 1] - start[earlier]).sum()), np.int32)
    count = 0
    for pair in range(len(later)):
        old = range(start[earlier[pair]], start[earlier[pair] + 1])
        for a in old:
            nearest[a], least[a] = -1, FURTHEST_MATCH**2
        for b in range(start[later[pair]], start[later[pair] + 1]):
            best, best_gap = -1, FURTHEST_MATCH**2
            for a in old:
                gap = (x[a] - x[b]) ** 2 + (y[a] - y[b]) ** 2
                best, best_gap = (a, gap) if gap < best_gap else (best, best_gap)
                nearest[a], least[a] = (b, gap) if gap < least[a] else (nearest[a], least[a])
            nearest[b] = best
        for a in old:
            if nearest[a] >= 0 and nearest[nearest[a]] == a:
                found[0, count], found[1, count], found[2, count] = pair, a, nearest[a]
                count += 1
    return found[0, :count].copy(), found[1, :count].copy(), found[2, :count].copy()


@compiled
def misfits(
    views: Views,
    scans: Scans,
    pairs: Ints,
    olds: Ints,
    news: Ints,
    size: Floats,
    centre: Points,
    grain: Points,
    radii: Floats,
) -> tuple[Ints, FloatTable]:
    """Weighted equations, and the pair of views of each.

    An equation has the gap, then how it closes with a turn and a slide of the later view, with
    each warp, and with each channel's radius. On a surface only the gap across it counts.
    """
    channel = views.channel
    earlier, later, place, facing = scans
    rows = np.zeros((2 * len(pairs), 4 + 2 * WARPS + len(radii)))
    pair_of = np.empty(len(rows), np.int32)
    then, now = np.empty(WARPS, np.complex128), np.empty(WARPS, np.complex128)
    count = 0
    for match, pair in enumerate(pairs):
        a, b = olds[match], news[match]
        # Everything is in the frame of the later view.
        spin = facing[earlier[pair]] * facing[later[pair]].conjugate()
        shift = (place[earlier[pair]] - place[later[pair]]) * facing[later[pair]].conjugate()
        old, new = behind(centre[a], radii[channel[a]]), behind(centre[b], radii[channel[a]])
        gap = spin * old + shift - new
        # Slopes are taken midway. At the ends they would hold noise, which shrinking would reduce.
        middle = new + gap / 2
        _warps((middle - shift) * spin.conjugate(), then)
        _warps(middle, now)
        small = radii[channel[a]] > 0
        across = 1 + 0j if small else normal_of((spin * spin * grain[a] + grain[b]) / 2)
        heights = (middle * across.conjugate()).real * ((middle - shift) * across.conjugate()).real
        if not small and heights < FACING * squared(across):
            continue  # seen edge on, or from opposite sides: perhaps the two faces of one wall
        variance = (size[a] ** 2 + size[b] ** 2) / 2
        off = squared(gap) if small else (gap * across.conjugate()).real ** 2
        weight = 1 / (variance + 0.1) / (1 + (off / (0.6 * variance + 0.03)) ** 2)
        for _ in range(1 + small):
            onto = across.conjugate() * np.sqrt(weight)
            row = rows[count]
            row[0], row[1] = (gap * onto).real, (1j * middle * onto).real
            slide = onto * facing[later[pair]].conjugate()
            row[2], row[3] = slide.real, -slide.imag
            for warp in range(WARPS):
                bend = (now[warp] - spin * then[warp]) * onto
                row[4 + warp], row[4 + WARPS + warp] = bend.real, -bend.imag
            row[4 + 2 * WARPS + channel[a]] = row[4] * small
            pair_of[count] = pair
            count += 1
            across *= 1j
    return pair_of[:count], rows[:count]
