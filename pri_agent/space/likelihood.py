"""Finer places for the cells, by the likelihood of how often each is lit after each other.

The count for two cells is taken as Poisson, with a mean that falls off with the gap that the move
leaves between them. Unlike best matches this uses every count, and noughts push cells apart.
"""

from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from pri_agent.compiled import FloatTable, IntTable, Points, compiled, inlined, squared
from pri_agent.messages import NO_PRIMARY, Floats, Ints
from pri_agent.space.geometry import Geometry, as_xy
from pri_agent.views import Views, colour_weights

RIVALS = 20  # the cells nearest to where a cell was, among which its source is sought
ROUNDS = 7
CHANCE = 0.3  # of the count that two unrelated cells would have
PRIOR = 10.0  # holds a cell that was seldom lit where it is
MOMENTUM = 0.5


class Counts(NamedTuple):
    """By pair: after `move`, `cell` showed what `source` had shown."""

    move: Ints
    cell: Ints
    source: Ints
    together: Floats  # the count
    chance: Floats  # what the count would be by chance
    most: Floats  # and if the two always went together


def likeliest_cells(geometry: Geometry, views: Views, move: Ints) -> Points:
    """`move` stands for `views.move`, with one name for primaries that move alike."""
    cells, spin, shift = geometry[:3]
    placed = np.flatnonzero(np.isfinite(cells))
    moves = np.unique(move[(move != NO_PRIMARY) & np.isfinite(spin[move])])
    before = spin[moves, None] * cells[placed] + shift[moves, None]
    gap, rival = KDTree(as_xy(cells[placed])).query(as_xy(before), RIVALS, distance_upper_bound=2.5)
    kind, cell, _ = near = np.nonzero(np.isfinite(gap))
    pairs = np.array([moves[kind], placed[cell], placed[rival[near]]], np.int32)
    weight = colour_weights(views, len(geometry.radii))
    counts = Counts(*pairs, *_counted(views, move, pairs, weight, len(cells), len(spin)))
    distance = np.nan_to_num(np.abs(cells) / np.abs(cells[placed]).mean())
    return _ascend(counts, cells, np.minimum(1.5 * distance, 2).astype(np.int32), spin, shift)


@inlined
def _ones(word: np.uint64) -> np.uint64:
    """How many bits are set. LLVM knows this form, and makes it one instruction."""
    twos = word - ((word >> np.uint64(1)) & np.uint64(0x5555555555555555))
    pairs = np.uint64(0x3333333333333333)
    fours = (twos & pairs) + ((twos >> np.uint64(2)) & pairs)
    eights = (fours + (fours >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return (eights * np.uint64(0x0101010101010101)) >> np.uint64(56)


@compiled
def _counted(
    views: Views, move: Ints, pairs: IntTable, weight: Floats, cells: int, primaries: int
) -> FloatTable:
    _, start, _, cell_of, channel_of = views
    channels = len(weight)
    counted = np.zeros((3, pairs.shape[1]))
    for primary in range(primaries):
        trials = np.flatnonzero(move == primary)
        # One bit for each trial: whether a feature was lit after it, and before it.
        lit = np.zeros((2, cells, channels, len(trials) // 64 + 1), np.uint64)
        times = np.zeros((2, cells, channels))
        for trial, view in enumerate(trials):
            for lag in range(2):
                for at in range(start[view - lag], start[view - lag + 1]):
                    lit[lag, cell_of[at], channel_of[at], trial // 64] |= np.uint64(1 << trial % 64)
                    times[lag, cell_of[at], channel_of[at]] += 1
        for pair in np.flatnonzero(pairs[0] == primary):
            cell, source = pairs[1, pair], pairs[2, pair]
            for channel in range(channels):
                both = times[0, cell, channel] * times[1, source, channel]
                if both > 0:
                    count = np.uint64(0)
                    for word in range(lit.shape[3]):
                        count += _ones(lit[0, cell, channel, word] & lit[1, source, channel, word])
                    counted[0, pair] += weight[channel] * count
                    counted[1, pair] += weight[channel] * both / len(trials)
                    counted[2, pair] += weight[channel] * np.sqrt(both)
    return counted


@compiled
def _ascend(counts: Counts, start: Points, bands: Ints, spin: Points, shift: Points) -> Points:
    """Fisher scoring, one parameter at a time, of the cells and of each move's peak."""
    move, cell_of, source_of, count, chance, most = counts
    cells, drift = start.copy(), np.zeros(len(start), np.complex128)
    # By move, then for near, middling and far cells: the peak's height, and its squared width.
    height, width = np.full((len(spin), 3), 0.5), np.full((len(spin), 3), 0.3)
    for _ in range(ROUNDS):
        pull, grip = np.zeros(len(cells), np.complex128), np.full(len(cells), PRIOR)
        sums = np.zeros((len(spin), 3, 5))  # the two scores of each peak, and their information
        for pair, cell in enumerate(cell_of):
            primary, source, band = move[pair], source_of[pair], bands[cell]
            gap = spin[primary] * cells[cell] + shift[primary] - cells[source]
            fall = 1 / (width[primary, band] + squared(gap))
            nearness = width[primary, band] * fall
            peak = most[pair] * height[primary, band] * nearness * np.sqrt(nearness)
            share = peak / (peak + CHANCE * chance[pair] + 1e-3)
            excess, information = share * count[pair] - peak, share * peak
            force = 3 * fall * excess * gap
            pull[source] += force
            pull[cell] -= force * spin[primary].conjugate()
            stiffness = 4.5 * fall * (1 - nearness) * information
            grip[source] += stiffness
            grip[cell] += stiffness
            widening = 1.5 * (1 - nearness)
            sums[primary, band, 0] += excess
            sums[primary, band, 1] += excess * widening
            sums[primary, band, 2] += information
            sums[primary, band, 3] += information * widening
            sums[primary, band, 4] += information * widening * widening
        drift = MOMENTUM * drift + pull / grip
        cells += drift
        for primary, band in np.ndindex(height.shape):
            up, out, a, b, c = sums[primary, band]
            scale = 1 / ((a + 1) * (c + 1) - b * b)
            height[primary, band] *= np.exp(min(max(((c + 1) * up - b * out) * scale, -0.5), 0.5))
            width[primary, band] *= np.exp(min(max(((a + 1) * out - b * up) * scale, -0.5), 0.5))
    return cells
