"""The surface that a sighting belongs to, from its neighbours of the same colour."""

import numpy as np

from pri_agent.compiled import Points, inlined, squared
from pri_agent.messages import Ints

RADIUS = 2.3  # cells


@inlined
def surface(
    points: Points, channel: Ints, start: int, end: int, at: int, size: float
) -> tuple[complex, complex, int]:
    """Among these points: its centre, its grain, and how many points it has.

    The grain has twice its direction, and is of length 1 for a thin line.
    """
    total, first, second, spread, count = 0.0, 0j, 0j, 0.0, 0
    scale = 1 / (RADIUS * size) ** 2
    for other in range(start, end):
        offset = points[other] - points[at]
        nearness = 1 - squared(offset) * scale
        if nearness > 0 and channel[other] == channel[at]:
            total += nearness
            first += nearness * offset
            second += nearness * offset * offset
            spread += nearness * squared(offset)
            count += 1
    mean = first * (1 / total)
    variance = spread / total - squared(mean) + size**2 / 6
    return points[at] + mean, (second * (1 / total) - mean * mean) * (1 / variance), count


@inlined
def behind(face: complex, radius: float) -> complex:
    """The centre of a round thing whose near side is seen here."""
    return complex(face * (1 + radius / (np.sqrt(squared(face)) + 1e-9)))


@inlined
def normal_of(grain: complex) -> complex:
    """The direction across a surface, as long as its grain is."""
    flatness = np.sqrt(squared(grain))
    across = 1j * (grain + flatness)  # half the angle, far cheaper than by a complex root
    return complex(across * flatness / np.sqrt(squared(across) + 1e-12))
