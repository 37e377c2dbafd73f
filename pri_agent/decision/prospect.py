"""Where to look next: things turn up over time, so places long unseen are worth heading for."""

import numpy as np

from pri_agent.compiled import Flags, FloatTable, compiled, inlined, pixel_of
from pri_agent.messages import EMPTY, Floats, Ints

SIDE = 64
PIXEL = 0.75  # steps
OPEN = 0.92**PIXEL  # what is left of a promise after each pixel of the way there
BLOCKED = 0.4  # and after a pixel of an obstacle; not 0, since memory may be wrong
NEIGHBOURHOOD = 3.5  # steps
RIPENING = 100.0  # cycles unseen, after which a place promises most of what it ever will


@inlined
def _spread(promise: FloatTable, passage: FloatTable, rows: range, columns: range) -> None:
    """One sweep that hands each pixel the best of its neighbours already passed."""
    for row in rows:
        before = row - rows.step
        for column in columns:
            best = max(promise[before, column], promise[row, column - columns.step])
            for beside in (column - 1, column + 1):
                # A diagonal is longer, and may not slip between two pixels of a wall.
                gap = min(passage[row, beside], passage[before, column]) / OPEN**0.59
                best = max(best, promise[before, beside] * gap)
            promise[row, column] = max(promise[row, column], passage[row, column] * best)


@compiled
def prospect(
    x: Floats, y: Floats, channel: Ints, age: Ints, obstacle: Flags, worth: float
) -> FloatTable:
    """For each pixel around the agent, the promise of the best place, faded by the way to it."""
    promise, passage = np.zeros((SIDE, SIDE)), np.full((SIDE, SIDE), OPEN)
    clearings, ripeness, count = np.empty(len(x), np.int32), np.empty(len(x)), 0
    for at in range(len(x)):
        if channel[at] == EMPTY:
            clearings[count], ripeness[count] = at, 1 - np.exp(-age[at] / RIPENING)
            count += 1
    top = bottom = left = right = SIDE // 2
    for at in range(len(x)):
        row, column = pixel_of(complex(x[at], y[at]), PIXEL, SIDE)
        if min(row, column) == 0 or max(row, column) == SIDE - 1:
            continue
        top, bottom, left, right = (
            min(top, row),
            max(bottom, row),
            min(left, column),
            max(right, column),
        )
        if channel[at] == EMPTY:
            near = 0.0
            for each in range(count):
                gap = (x[clearings[each]] - x[at]) ** 2 + (y[clearings[each]] - y[at]) ** 2
                near += ripeness[each] * (gap < NEIGHBOURHOOD**2)
            promise[row, column] = worth * near * min(1.0, age[at] / RIPENING)
        elif obstacle[channel[at]]:
            passage[row, column] = BLOCKED
    for _ in range(2):
        _spread(promise, passage, range(top, bottom + 1), range(left, right + 1))
        _spread(promise, passage, range(bottom, top - 1, -1), range(right, left - 1, -1))
    # A pose beside a wall may fall in the wall's pixel, which should not count against it.
    for row in range(top, bottom + 1):
        for column in range(left, right + 1):
            promise[row, column] /= passage[row, column]
    return promise
