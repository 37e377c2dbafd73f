"""Small things. The cells that one lights are merged into a point, which places it more finely."""

import numpy as np

from pri_agent.compiled import FloatTable, Points, compiled, squared
from pri_agent.messages import Floats
from pri_agent.views import Views

SPAN = 1.1  # steps: the widest that a small thing looks
DEPTH_PER_SPREAD = 0.85  # how far the centre of a round thing lies behind what is seen of it
MOST_SIGHTINGS = 10_000
MOST_SPRAWLING = 0.65  # of its sightings; small things often lie close together by chance


def thing_radii(cells: Points, views: Views, unseen: Floats) -> Floats:
    """For each channel, how deep its things are, or 0 if they sprawl as walls do.

    A colour that these views hardly show gets its value from `unseen`.
    """
    count, sprawling, spread = _shapes(views, cells[views.cell], len(unseen))
    small = sprawling < MOST_SPRAWLING * count
    spread = np.sqrt(spread / np.maximum(count, 1))
    return np.where(count < 10, unseen, small * np.maximum(DEPTH_PER_SPREAD * spread, 0.01))


@compiled
def _shapes(views: Views, points: Points, channels: int) -> FloatTable:
    """By channel: sightings, those with their colour just beyond a span too, and their spread."""
    _, start, view, _, channel = views
    sums = np.zeros((3, channels))
    for at in range(0, len(points), 1 + len(points) // MOST_SIGHTINGS):
        near, spread, sprawls = 0, 0.0, False
        for other in range(start[view[at]], start[view[at] + 1]):
            if channel[other] == channel[at]:
                gap = squared(points[other] - points[at])
                sprawls |= SPAN**2 <= gap < (2 * SPAN) ** 2
                if gap < SPAN**2:
                    near += 1
                    spread += gap / 2
        if near:
            sums[0, channel[at]] += 1
            sums[1, channel[at]] += sprawls
            sums[2, channel[at]] += spread / near
    return sums
