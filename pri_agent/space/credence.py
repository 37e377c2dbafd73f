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
# GLIMPSED was seen once and then hidden. FELT was bumped into, which sight cannot deny. STALE was
# confirmed long ago, and on wheels that slip may be anywhere. The last three begin runs of states.
CONFIRMED, GLIMPSED, FELT, STALE = range(4)
STALENESS, STALE_BANDS = 16, 6  # cycles unseen in each band
MISSED = STALE + 2 * STALE_BANDS
FRESH = MISSED + 2 * RANGES
STATES = FRESH + 2 * RANGES * MOST_COMPANY * 3

CREDIBLE = 0.42  # the share of its like that are seen again
CREDIBLE_STALE = 0.6  # higher, since one that has strayed behind a wall is never found out
# Real things seldom vanish, so a missed one is nearly always seen again. What counts for those
# states is how often a trusted point is missed: above this share, the eye blinks.
BLINKS = 0.04
CASES = 200.0  # that a count goes by


def no_fates() -> FloatTable:
    """By state, the cases against believing a point and those for it. Trusting at first."""
    return np.tile([0.5, 1.5], (STATES, 1))


@inlined
def _sort(place: complex, small: bool) -> int:
    return 2 * min(int(math.sqrt(squared(place)) / RANGE), RANGES - 1) + small


@inlined
def trusted(state: int) -> bool:
    """Whether it has been seen twice, and not missed since."""
    return state == CONFIRMED or STALE <= state < MISSED


@inlined
def stale(age: int, small: bool) -> int:
    return STALE + 2 * (min(age // STALENESS, STALE_BANDS) - 1) + small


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
    least = CREDIBLE if not STALE <= state < FRESH else CREDIBLE_STALE if state < MISSED else BLINKS
    return bool(fates[state, 1] * (1 - least) > fates[state, 0] * least)


@inlined
def _count(fates: FloatTable, state: int, column: int) -> None:
    fates[state, column] += 1
    fates[state, 0] *= 1 - 1 / CASES
    fates[state, 1] *= 1 - 1 / CASES


@inlined
def tally(fates: FloatTable, state: int, place: complex, small: bool, seen_again: int) -> None:
    if state == CONFIRMED:
        _count(fates, missed(place, small), 1 - seen_again)
    elif state >= FRESH or trusted(state):
        _count(fates, state, seen_again)
