"""The angles of turns, from the way a view comes back when the agent spins on the spot.

This needs no overlap between one view and the next, so it serves narrow and polar retinas too.
"""

import math

import numpy as np
from scipy import sparse

from pri_agent.compiled import Flags, FloatTable, IntTable, compiled
from pri_agent.messages import NO_PRIMARY, Floats, Ints, SignatureModel
from pri_agent.views import Views

TICKS = 720  # angles are searched in half degrees
SHORTEST_SPIN, LONGEST_SPIN = 8, 40
LIKENESS_WIDTH = math.radians(10)  # views this far apart in heading still look fairly alike
BEAM = 10
LEAST_CORRELATION = 0.3
RESCALED = 6  # the best guesses, whose multiples are tried too
POLISH = 8  # ticks by which an angle may then move
AS_GOOD = 0.03  # correlations this close leave the choice to the caller


def turn_angles(
    views: Views, signatures: SignatureModel, turns: list[int], cells: int, channels: int
) -> list[dict[int, float]]:
    """Guesses at the angle of each of `turns`, best first, leaving out those that are no turn.

    Multiples of the true angles can bring the view back as often, so the caller must choose.
    """
    repeated = np.isin(views.move, turns)
    for lag in range(1, SHORTEST_SPIN):
        repeated &= views.move == np.roll(views.move, lag)
    if repeated.sum() < SHORTEST_SPIN:
        return []  # short runs of turns give angles that are in proportion, but wrong
    counts, likeness, weight = _spins(views, signatures, turns, cells, channels)
    kernel = _kernel(LIKENESS_WIDTH)
    beam = np.zeros((1, len(turns)), np.int32)
    found = np.zeros(len(turns), bool)
    left = list(range(len(turns)))
    while left:
        # Next, the turn that was most often mixed with those already found, and with no other.
        usable = [~counts[:, ~found & (np.arange(len(turns)) != turn)].any(1) for turn in left]
        evidence = [
            weight[rows & (counts[:, turn] > 0)].sum()
            for turn, rows in zip(left, usable, strict=True)
        ]
        best = int(np.argmax(evidence))
        turn, rows = left.pop(best), usable[best]
        if not evidence[best]:
            break
        fit = _correlations(
            beam @ counts[rows].T, counts[rows, turn], likeness[rows], weight[rows], kernel
        )
        if not found.any():
            fit[:, TICKS // 2 + 1 :] = -1  # a mirror image is as good
        peaks = np.argwhere((fit >= np.roll(fit, 1, 1)) & (fit > np.roll(fit, -1, 1)))
        peaks = peaks[np.argsort(-fit[tuple(peaks.T)], kind="stable")[:BEAM]]
        if len(peaks) and fit.max() > LEAST_CORRELATION:
            beam = beam[peaks[:, 0]]
            beam[:, turn] = peaks[:, 1]
            found[turn] = True
    if not found.any():
        return []
    rows = ~counts[:, ~found].any(1)
    spins = np.ascontiguousarray(counts[rows][:, found]), likeness[rows], weight[rows]
    guesses = sorted((_rescaled(ticks[found], *spins) for ticks in beam[:RESCALED]), reverse=True)
    return [
        dict(zip(np.compress(found, turns).tolist(), angles, strict=True))
        for fit, angles in guesses
        if fit > guesses[0][0] - AS_GOOD
    ]


def _kernel(width: float) -> Floats:
    """How alike two views look, by the ticks between their headings."""
    return np.asarray(np.exp((np.cos(np.arange(TICKS) * math.tau / TICKS) - 1) / width**2))


def _signed(ticks: Ints) -> Ints:
    return (ticks + TICKS // 2) % TICKS - TICKS // 2


def _rescaled(
    ticks: Ints, counts: IntTable, likeness: Floats, weight: Floats
) -> tuple[float, list[float]]:
    """The best guess that is about a multiple of this one: its correlation, and its angles.

    Views that stay alike over several turns pass for small turns. Stretching the angles and the
    kernel together leaves that part of the fit as it is, so that only the view's return decides.
    """
    ticks = _signed(ticks)
    widest = max(1, int(np.abs(ticks).max()))
    factors = np.arange(widest // 2 + 1, min(TICKS // 2, 4 * widest) + 1) / widest
    factor = factors[_stretched_fits(counts @ ticks, factors, likeness, weight).argmax()]
    ticks, kernel = np.rint(factor * ticks).astype(np.int32), _kernel(factor * LIKENESS_WIDTH)
    near, best = np.arange(-POLISH, POLISH + 1), 0.0
    for turn in np.argsort(-np.abs(ticks), kind="stable"):
        count = counts[:, turn].copy()
        others = counts @ ticks - count * ticks[turn]
        fit = _correlations(others[None], count, likeness, weight, kernel)[0]
        tried = (ticks[turn] + near) % TICKS
        ticks[turn], best = tried[fit[tried].argmax()], float(fit[tried].max())
    return best, (_signed(ticks) * math.tau / TICKS).tolist()


@compiled
def _stretched_fits(turned: Ints, factors: Floats, likeness: Floats, weight: Floats) -> Floats:
    """Up to a constant, the correlation when all angles are multiplied by each factor."""
    total, fits = weight.sum(), np.empty(len(factors))
    mean = (weight * likeness).sum() / total
    for at, factor in enumerate(factors):
        first = second = both = 0.0
        for mix, ticks in enumerate(turned):
            laps = factor * ticks / TICKS
            off = (laps - np.rint(laps)) * math.tau / (factor * LIKENESS_WIDTH)
            if abs(off) < 3:
                expected = math.exp(-off * off / 2)
                first += weight[mix] * expected
                second += weight[mix] * expected**2
                both += weight[mix] * expected * (likeness[mix] - mean)
        fits[at] = both / math.sqrt(max(second - first**2 / total, 0.0) + 1e-6)
    return fits


def _spins(
    views: Views, signatures: SignatureModel, turns: list[int], cells: int, channels: int
) -> tuple[IntTable, Floats, Floats]:
    """Each mix of turns that was enacted in a row, how alike its ends look, and its weight."""
    same_view = signatures.move == NO_PRIMARY
    neighbours = (
        signatures.score[same_view],
        (signatures.cell[same_view], signatures.source[same_view]),
    )
    blur = sparse.kron(sparse.csr_array(neighbours, (cells, cells)), sparse.eye(channels), "csr")
    lit = np.ones(len(views.cell)), views.cell * channels + views.channel, views.start
    blurred = sparse.csr_array(lit, (len(views.move), cells * channels)) @ blur
    is_turn = views.move[:, None] == np.array(turns, int)
    first, last, likeness = _likeness(
        blurred.indptr.astype(np.int32),
        blurred.indices.astype(np.int32),
        blurred.data,
        cells * channels,
        is_turn.any(1),
    )
    total = np.cumsum(is_turn, 0, np.int32)
    mixes = total[last] - total[first]
    # Sorting one random sum per mix is much quicker than sorting the rows.
    key = mixes @ np.random.default_rng(0).integers(2**52, size=len(turns))
    _, example, mix = np.unique(key, return_index=True, return_inverse=True)
    pairs = np.bincount(mix)
    counts = mixes[example]
    return counts, np.bincount(mix, likeness) / pairs, pairs / (2 + pairs) / np.sqrt(counts.sum(1))


@compiled
def _likeness(
    start: Ints, feature: Ints, value: Floats, features: int, turned: Flags
) -> tuple[Ints, Ints, Floats]:
    """The cosine between each two views that only turns separate."""
    first = np.empty(len(turned) * LONGEST_SPIN, np.int32)
    last = np.empty(len(first), np.int32)
    cosine = np.empty(len(first))
    norm = np.zeros(len(turned))
    dense = np.zeros(features)
    pairs = 0
    for view in range(len(turned)):
        for at in range(start[view], start[view + 1]):
            dense[feature[at]] = value[at]
            norm[view] += value[at] ** 2
        earlier = view
        while turned[earlier] and view - earlier < LONGEST_SPIN:
            earlier -= 1
            if norm[view] + norm[earlier] > 0:
                dot = 0.0
                for at in range(start[earlier], start[earlier + 1]):
                    dot += dense[feature[at]] * value[at]
                first[pairs], last[pairs] = earlier, view
                cosine[pairs] = 2 * dot / (norm[view] + norm[earlier])
                pairs += 1
        for at in range(start[view], start[view + 1]):
            dense[feature[at]] = 0
    return first[:pairs], last[:pairs], cosine[:pairs]


@compiled
def _correlations(
    known: IntTable, count: Ints, likeness: Floats, weight: Floats, kernel: Floats
) -> FloatTable:
    """How well each angle of one more turn explains the likenesses, under each guess so far."""
    total = weight.sum()
    centred = likeness - (weight * likeness).sum() / total
    spread = (weight * centred * centred).sum()
    fit = np.empty((len(known), TICKS))
    for guess in range(len(known)):
        sums = np.zeros((TICKS + 1, 3))  # the last row is for mixes without the new turn
        for mix in range(len(count)):
            heading = known[guess, mix] % TICKS
            for tick in range(TICKS if count[mix] else 1):
                expected = kernel[heading] * weight[mix]
                row = tick if count[mix] else TICKS
                sums[row, 0] += expected
                sums[row, 1] += expected * kernel[heading]
                sums[row, 2] += expected * centred[mix]
                heading += count[mix]
                if heading >= TICKS:
                    heading -= TICKS
        for tick in range(TICKS):
            mean = (sums[tick, 0] + sums[TICKS, 0]) / total
            variance = max(sums[tick, 1] + sums[TICKS, 1] - total * mean**2, 0.0)
            fit[guess, tick] = (sums[tick, 2] + sums[TICKS, 2]) / np.sqrt(spread * variance + 1e-6)
    return fit
