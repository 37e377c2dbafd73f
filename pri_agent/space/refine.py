"""Sharpen a geometry by laying each view over those a few moves before, as a scan matcher does.

Only the gap across a smoothed surface counts. Along a wall any shift fits, and matching point to
point would round every move to a whole number of cells.
"""

import numpy as np

from pri_agent.compiled import FloatTable, Points, compiled, squared
from pri_agent.messages import NO_PRIMARY, Floats, Ints
from pri_agent.space.geometry import Geometry, cell_sizes, trail
from pri_agent.space.surface import normal_of, surface
from pri_agent.views import Views

LAGS = (1, 3, 8)
ROUNDS = 3
VIEWS_USED = 1500
FURTHEST_MATCH = 1.4  # steps
OVERSHOOT = 1.2  # a cell's nearest match understates how far off it is
CELL_STIFFNESS = 10.0
STIFFNESS = 30.0  # holds a move that was seldom enacted where it is


def refine(geometry: Geometry, views: Views, tied_to: Ints, straight: int) -> Geometry:
    """Better moves and cells, with the turns' pivot at the origin and `straight` along x.

    Each primary moves as the one that it is `tied_to`.
    """
    cells, spin, shift, _ = geometry
    move = np.where(views.move == NO_PRIMARY, NO_PRIMARY, tied_to[views.move])
    move[:-VIEWS_USED] = NO_PRIMARY
    moving = np.abs(spin - 1) + np.abs(shift) > 0  # one that is found to stay put does so exactly
    enacted = (move[:, None] == np.arange(len(spin))) & moving
    stretch = trail(geometry, move)[2]
    later, lag = np.nonzero(np.stack([stretch == np.roll(stretch, lag) for lag in LAGS], 1))
    earlier = later - np.array(LAGS)[lag]
    later, earlier = later[earlier >= 0].astype(np.int32), earlier[earlier >= 0].astype(np.int32)
    size = cell_sizes(cells)[views.cell]
    for _ in range(ROUNDS):
        centre, grain = _surfaces(views, cells[views.cell], size)
        place, facing, _ = trail(Geometry(cells, spin, shift), move)
        faced = np.roll(facing, 1)
        turn = facing[views.view]
        normal, target, pulls = _misfits(
            views,
            place[views.view] + turn * cells[views.cell],
            place[views.view] + turn * centre,
            turn**2 * grain,
            size,
            earlier,
            later,
            place,
            facing,
            len(cells),
        )
        # Each cell's own 2 x 2 normal equations, solved in complex form.
        pull, grip, skew = pulls.T
        grip = grip.real + CELL_STIFFNESS
        nudge = 2 * (grip * pull - skew * pull.conj()) / (grip**2 - np.abs(skew) ** 2)
        cells = cells + OVERSHOOT * nudge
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
    """The centre and grain of the surface around each sighting."""
    centre, grain = points.copy(), np.zeros(len(points), np.complex128)
    _, start, view_of, _, channel = views
    for at, view in enumerate(view_of):
        first, end = start[view], start[view + 1]
        if not np.isnan(size[at]):
            centre[at], grain[at] = surface(
                points[first:end], channel[first:end], at - first, size[at]
            )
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
    facing: Points,
    cells: int,
) -> tuple[FloatTable, FloatTable, Points]:
    """The normal equations of each pair of views (a turn and a slide), and of each cell."""
    start, channel = views.start, views.channel
    normal, target = np.zeros((len(later), 9)), np.zeros((len(later), 3))
    nearest, least = np.empty(len(points), np.int32), np.empty(len(points))
    # Colours are set far apart, so that no test of them slows the search for the nearest.
    x, y = points.real + 1000.0 * channel, points.imag.copy()
    pulls = np.zeros((cells, 3), np.complex128)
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
            b = int(nearest[a])
            if b < 0 or nearest[b] != a:
                continue
            across = normal_of((grain[a] + grain[b]) / 2)
            variance = (size[a] ** 2 + size[b] ** 2) / 2
            weight = 1 / (variance + 0.1) / (1 + (least[a] / variance) ** 2)
            arm = (centre[b] - place[later[pair]]).conjugate()
            row = (arm * across).imag, across.real, across.imag
            gap = ((centre[a] - centre[b]) * across.conjugate()).real
            for i in range(3):
                target[pair, i] += weight * row[i] * gap
                for j in range(3):
                    normal[pair, 3 * i + j] += weight * row[i] * row[j]
            raw = ((points[a] - points[b]) * across.conjugate()).real
            for at, view, sign in ((a, earlier[pair], -1), (b, later[pair], 1)):
                way = across * facing[view].conjugate()
                pulls[views.cell[at], 0] += weight * sign * raw * way
                pulls[views.cell[at], 1] += weight * squared(way)
                pulls[views.cell[at], 2] += weight * way * way
    return normal, target, pulls
