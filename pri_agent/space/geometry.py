"""A learned plane: where each cell looks, and how each primary moves the agent.

Points are complex numbers. After primary `e`, the point `z` is where `spin[e] * z + shift[e]` was.
"""

from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from pri_agent.compiled import IntTable, Points
from pri_agent.messages import NO_FLOATS, Floats, Ints

MAP_SIDE = 128
FEWEST_CELLS = 8


class Geometry(NamedTuple):
    cells: Points  # NaN where a cell could not be placed
    spin: Points  # NaN where a primary's move is unknown
    shift: Points
    radii: Floats = NO_FLOATS  # by channel: the depth of its things, or 0 where they sprawl


class Field(NamedTuple):
    """The observable space: the part of the plane that the cells cover."""

    cells: Points
    sizes: Floats
    cell_map: IntTable  # the cell that sees each pixel, or -1; the outermost pixels are all -1
    pixel: float  # the eye is in the middle of the map


def cell_sizes(cells: Points) -> Floats:
    """Roughly the side of each cell, from the distance to its neighbours."""
    placed = np.isfinite(cells)
    xy = _as_xy(cells[placed])
    sizes = np.full(len(cells), np.nan)
    sizes[placed] = np.maximum(KDTree(xy).query(xy, [3, 4, 5])[0].mean(1), 0.01)
    return sizes


def field_of(cells: Points) -> Field:
    sizes = cell_sizes(cells)
    placed = np.flatnonzero(np.isfinite(cells))
    xy = _as_xy(cells[placed])
    side = max(MAP_SIDE, 4 * int(np.sqrt(len(placed))))
    pixel = 2 * float((np.abs(xy).max(1) + sizes[placed]).max()) / (side - 4)
    axis = (np.arange(side) + 0.5 - side / 2) * pixel
    distance, nearest = KDTree(xy).query(
        _as_xy(axis[:, None] + 1j * axis), distance_upper_bound=np.nanmax(sizes)
    )
    cell = np.append(placed, -1)[nearest]
    return Field(
        cells, sizes, np.where(distance < 0.7 * sizes[cell], cell, -1).astype(np.int32), pixel
    )


def cells_at(field: Field, points: Points) -> Ints:
    """The cell that sees each point, or -1."""
    side = len(field.cell_map)
    x, y = (
        np.fmin(np.fmax(part / field.pixel + side / 2, 0), side - 1).astype(int)
        for part in (points.real, points.imag)
    )
    return field.cell_map[x, y]


def _as_xy(points: Points) -> Floats:
    return np.stack([points.real, points.imag], axis=-1)
