"""Which remembered points to believe.

Each point is in a state, such as "seen once, alone, near, where nothing was a moment ago". The
agent counts how often points in each state are seen again, and believes those that mostly are. So
a clean eye is trusted at once, and a noisy one is fooled by neither a speck nor a blink.
"""

import math

import numpy as np

from pri_agent.compiled import FloatTable, inlined, squared

RANGES, RANGE = 4, 1.6  # bands of distance, and the steps in each but the last
PLAIN, SUDDEN, COVERED = range(3)  # a new point: where the eye had just seen through, or is blocked
MOST_COMPANY = 3
# GLIMPSED was seen once and then hidden. FELT was bumped into, which sight cannot deny. MISSED and
# FRESH each begin a run of states.
CONFIRMED, GLIMPSED, FELT, MISSED = range(4)
FRESH = MISSED + 2 * RANGES
STATES = FRESH + 2 * RANGES * MOST_COMPANY * 3

CREDIBLE = 0.5  # the share of its like that are seen again
CASES = 200.0  # that a count goes by


def no_fates() -> FloatTable:
    """By state, the points that were lost and those that were seen again. Trusting at first."""
    return np.tile([0.5, 1.5], (STATES, 1))


@inlined
def _sort(place: complex, small: bool) -> int:
    return 2 * min(int(math.sqrt(squared(place)) / RANGE), RANGES - 1) + small


@inlined
def missed(place: complex, small: bool) -> int:
    return MISSED + _sort(place, small)


@inlined
def fresh(place: complex, small: bool, company: int, oddity: int) -> int:
    return (
        FRESH + 3 * (_sort(place, small) * MOST_COMPANY + min(company, MOST_COMPANY) - 1) + oddity
    )


@inlined
def credible(fates: FloatTable, state: int) -> bool:
    return bool(fates[state, 1] * (1 - CREDIBLE) > fates[state, 0] * CREDIBLE)


@inlined
def tally(fates: FloatTable, state: int, seen_again: int) -> None:
    if state >= MISSED:
        fates[state, seen_again] += 1
        fates[state, 0] *= 1 - 1 / CASES
        fates[state, 1] *= 1 - 1 / CASES
