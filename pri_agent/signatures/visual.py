"""Signatures of visual interactions: which cell shows, after a move, what another showed before.

The counts are shared across channels and ignore the primary before the move. That makes a few
hundred cycles worth more than the 20,000 that the paper's one neuron per interaction needs.
"""

import numpy as np

from pri_agent.compiled import FloatTable, IntTable, compiled
from pri_agent.messages import NO_PRIMARY, Floats, Ints
from pri_agent.views import Views, colour_weights

SOURCES_KEPT = 6
LEAST_SCORE = 0.05
PRIOR_SIGHTINGS = 3.0  # keeps cells that were lit once or twice from matching perfectly


def visual_signatures(views: Views, cells: int, channels: int) -> tuple[Ints, Ints, Ints, Floats]:
    """Rows of move, cell, source and score. A move of NO_PRIMARY pairs cells of one view."""
    feature = views.cell * channels + views.channel
    weight = colour_weights(views, channels)
    by_cell = np.argsort(views.cell.astype(np.int16), kind="stable").astype(np.int32)
    rows = []
    for move in np.unique(np.append(views.move, NO_PRIMARY)):
        lag = int(move != NO_PRIMARY)
        chosen = views.move == move if lag else np.ones(len(views.move), bool)
        later = by_cell[chosen[views.view[by_cell]]]
        before, after = (
            np.bincount(feature[which], minlength=cells * channels).reshape(cells, -1).astype(float)
            for which in (np.roll(chosen, -lag)[views.view], later)
        )
        trials = max(1, int(chosen.sum()))
        sources, scores = _best_sources(views, later, lag, before, after, weight, trials)
        cell, rank = np.nonzero(scores > LEAST_SCORE)
        rows.append((np.full(len(cell), move), cell, sources[cell, rank], scores[cell, rank]))
    moves, cell, source, score = map(np.concatenate, zip(*rows, strict=True))
    return moves.astype(np.int32), cell.astype(np.int32), source, score


@compiled
def _best_sources(
    views: Views,
    later: Ints,
    lag: int,
    lit_before: FloatTable,
    lit_after: FloatTable,
    weight: Floats,
    trials: int,
) -> tuple[IntTable, FloatTable]:
    """For each cell, the sources lit `lag` views before it most often beyond chance, best first.

    `later` lists the sightings to explain, cell after cell.
    """
    _, start, view_of, cell_of, channel_of = views
    cells, channels = lit_after.shape
    sources = np.zeros((cells, SOURCES_KEPT), np.int32)
    scores = np.zeros((cells, SOURCES_KEPT))
    mass = np.full((2, cells), PRIOR_SIGHTINGS)
    for cell in range(cells):
        for channel in range(channels):
            mass[0, cell] += weight[channel] * lit_before[cell, channel]
            mass[1, cell] += weight[channel] * lit_after[cell, channel]
    rarity, together = mass**-0.5, np.zeros(cells)
    sighting = 0
    for cell in range(cells):
        while sighting < len(later) and cell_of[later[sighting]] == cell:
            view, channel = view_of[later[sighting]] - lag, channel_of[later[sighting]]
            for at in range(start[view], start[view + 1]):
                together[cell_of[at]] += weight[channel] * (channel_of[at] == channel)
            sighting += 1
        for source in range(cells):
            excess, together[source] = together[source], 0
            scale = rarity[0, source] * rarity[1, cell]
            if excess * scale <= max(scores[cell, -1], LEAST_SCORE):
                continue
            for channel in range(channels):
                chance = lit_before[source, channel] * lit_after[cell, channel] / trials
                excess -= weight[channel] * chance
            score = excess * scale
            rank = SOURCES_KEPT
            while rank > 0 and scores[cell, rank - 1] < score:
                if rank < SOURCES_KEPT:
                    scores[cell, rank] = scores[cell, rank - 1]
                    sources[cell, rank] = sources[cell, rank - 1]
                rank -= 1
            if rank < SOURCES_KEPT:
                scores[cell, rank], sources[cell, rank] = score, source
    return sources, scores
