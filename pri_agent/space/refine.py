"""Sharpen the moves by laying each view over those a few moves before, as a scan matcher does.

Only the gap across a smoothed surface counts. Along a wall any shift fits, and matching point to
point would round every move to a whole number of cells.
"""

import numpy as np

from pri_agent.compiled import FloatTable, Points, compiled, squared
from pri_agent.messages import NO_PRIMARY, Floats, Ints
from pri_agent.space.geometry import Geometry, cell_sizes
from pri_agent.views import Views

LAGS = (1, 3, 8)
ROUNDS = 3
VIEWS_USED = 2000
SURFACE_RADIUS = 2.3  # cells
FURTHEST_MATCH = 1.4  # steps
STIFFNESS = 30.0  # holds a move that was seldom enacted where it is


def refine_moves(geometry: Geometry, views: Views, tied_to: Ints, straight: int) -> Geometry:
    """Better moves, in a frame with the turns' pivot at the origin and `straight` along x.

    Each primary moves as the one that it is `tied_to`.
    """
    cells, spin, shift, _ = geometry
    linked = (views.move != NO_PRIMARY) & np.isfinite(spin[views.move])
    linked[:-VIEWS_USED] = False
    move = tied_to[views.move]
    enacted = linked[:, None] & (move[:, None] == np.arange(len(spin)))
    stretch = np.cumsum(~linked)
    later, lag = np.nonzero(np.stack([stretch == np.roll(stretch, lag) for lag in LAGS], 1))
    earlier = later - np.array(LAGS)[lag]
    later, earlier = later[earlier >= 0].astype(np.int32), earlier[earlier >= 0].astype(np.int32)
    local, size = cells[views.cell], cell_sizes(cells)[views.cell]
    centre, grain = _surfaces(views, local, size)
    for _ in range(ROUNDS):
        facing = np.cumprod(np.where(linked, spin[move], 1))
        faced = np.roll(facing, 1)
        place = np.cumsum(np.where(linked, faced * shift[move], 0))
        turn = facing[views.view]
        normal, target = _misfits(
            views,
            place[views.view] + turn * local,
            place[views.view] + turn * centre,
            turn**2 * grain,
            size,
            earlier,
            later,
            place,
        )
        # How each unknown (a primary's turn, its x and its y) turns and slides the later view.
        turns = np.cumsum(np.hstack([enacted, 0 * enacted, 0 * enacted]), 0)
        slides = np.cumsum(
            np.hstack([enacted * way[:, None] for way in (-1j * place, faced, 1j * faced)]), 0
        )
        turned = turns[later] - turns[earlier]
        slid = slides[later] - slides[earlier] + 1j * turned * place[later, None]
        jacobian = np.stack([turned, slid.real, slid.imag], 1)
        flat = jacobian.reshape(-1, 3 * len(spin))
        system = flat.T @ (normal.reshape(-1, 3, 3) @ jacobian).reshape(flat.shape)
        step = np.linalg.solve(system + STIFFNESS * np.eye(len(system)), flat.T @ target.ravel())
        angle, x, y = step.reshape(3, -1)[:, tied_to]
        spin, shift = spin * np.exp(1j * angle), shift + x + 1j * y

    lever = np.nan_to_num(1 - spin) * np.sqrt(enacted.sum(0))
    pivot = np.nansum(shift * np.sqrt(enacted.sum(0)) * lever.conj()) / (
        np.vdot(lever, lever).real + 1e-9
    )
    shift = shift + np.nan_to_num(spin - 1) * pivot
    return Geometry((cells - pivot) / shift[straight], spin, shift / shift[straight])


@compiled
def _surfaces(views: Views, points: Points, size: Floats) -> tuple[Points, Points]:
    """Around each sighting: the centre of its colour, and the grain of that surface.

    A grain's angle is twice the surface's direction, and its length is 1 for a thin line.
    """
    _, start, view_of, _, channel = views
    centre, grain = points.copy(), np.zeros(len(points), np.complex128)
    for at in range(len(points)):
        total, first, second, spread = 0.0, 0j, 0j, 0.0
        for other in range(start[view_of[at]], start[view_of[at] + 1]):
            offset = points[other] - points[at]
            nearness = 1 - squared(offset) / (SURFACE_RADIUS * size[at]) ** 2
            if nearness > 0 and channel[other] == channel[at]:
                total += nearness
                first += nearness * offset
                second += nearness * offset * offset
                spread += nearness * squared(offset)
        if total > 0:
            mean = first / total
            centre[at] += mean
            variance = spread / total - squared(mean) + size[at] ** 2 / 6
            grain[at] = (second / total - mean * mean) / variance
    return centre, grain


@compiled
def _misfits(
    views: Views,
    points: Points,
    centre: Points,
    grain: Points,
    size: Floats,
    earlier: Ints,
    later: Ints,
    place: Points,
) -> tuple[FloatTable, FloatTable]:
    """For each pair of views, the normal equations of the turn and slide that would align them."""
    start, channel = views.start, views.channel
    normal, target = np.zeros((len(later), 9)), np.zeros((len(later), 3))
    nearest, least = np.empty(len(points), np.int32), np.empty(len(points))
    for pair in range(len(later)):
        old = range(start[earlier[pair]], start[earlier[pair] + 1])
        for a in old:
            nearest[a], least[a] = -1, np.inf
        for b in range(start[later[pair]], start[later[pair] + 1]):
            nearest[b], least[b] = -1, np.inf
            for a in old:
                gap = squared(points[a] - points[b])
                if gap < FURTHEST_MATCH**2 and channel[a] == channel[b]:
                    if gap < least[a]:
                        nearest[a], least[a] = b, gap
                    if gap < least[b]:
                        nearest[b], least[b] = a, gap
        for a in old:
            b = nearest[a]
            if b < 0 or nearest[b] != a:
                continue
            both = (grain[a] + grain[b]) / 2
            flatness = np.sqrt(squared(both))
            across = 1j * (both + flatness)  # half the angle, and far cheaper than a root
            variance = (size[a] ** 2 + size[b] ** 2) / 2
            weight = flatness**2 / (squared(across) + 1e-12)
            weight /= (variance + 0.1) * (1 + (least[a] / variance) ** 2)
            arm = (centre[b] - place[later[pair]]).conjugate()
            row = (arm * across).imag, across.real, across.imag
            gap = ((centre[a] - centre[b]) * across.conjugate()).real
            for i in range(3):
                target[pair, i] += weight * row[i] * gap
                for j in range(3):
                    normal[pair, 3 * i + j] += weight * row[i] * row[j]
    return normal, target
