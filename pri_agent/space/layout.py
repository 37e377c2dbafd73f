"""A first layout of the cells, by least squares on the visual signatures once the moves are known."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import cg

from pri_agent.compiled import Points
from pri_agent.messages import NO_PRIMARY, SignatureModel

LEAST_MATCH = 0.12
STRAIGHT_WEIGHT = 5.0
NEIGHBOUR_WEIGHT = 0.02
SMALL_TURN = np.radians(20)
TOLERANCES = (2.0, 1.0, 0.7, 0.5, 0.4)


def lay_out(signatures: SignatureModel, spin: Points, shift: Points, cells: int) -> Points:
    """Cell positions under which the moves carry each cell onto its best source."""
    move, cell, source, score = (
        signatures.move,
        signatures.cell,
        signatures.source,
        signatures.score,
    )
    neighbours = (move == NO_PRIMARY) & (cell != source)
    best = np.ones(len(move), bool)
    for side in (cell, source):
        key = (move + 1) * cells + side
        top = np.zeros(key.max(initial=0) + 1)
        np.maximum.at(top, key, score)
        best &= score == top[key]
    matches = best & (move != NO_PRIMARY) & (score > LEAST_MATCH) & np.isfinite(spin[move])
    rows = np.flatnonzero(matches | neighbours)
    matches, move, cell, source = matches[rows], move[rows], cell[rows], source[rows]
    turned, moved = np.where(matches, spin[move], 1), np.where(matches, shift[move], 0)
    prior = score[rows] ** 2 * np.where(
        matches, np.where(moved != 0, STRAIGHT_WEIGHT, 1), NEIGHBOUR_WEIGHT
    )

    row = np.arange(len(rows))
    entries = np.r_[-turned, np.ones(len(rows))], (np.r_[row, row], np.r_[cell, source])
    system = sparse.csr_array(entries, (len(rows), cells))
    places = np.zeros(cells, complex)
    # A turn wider than the view has only false matches, so begin with the small ones.
    angles = np.abs(np.angle(turned))
    small = np.min(angles[angles > SMALL_TURN], initial=np.pi)
    weight = prior * np.minimum(1, small / np.maximum(angles, small)) ** 8
    for tolerance in TOLERANCES:
        weighted = system.conj().T @ sparse.diags(weight)
        normal = weighted @ system + 1e-6 * sparse.eye(cells)
        places = cg(
            normal, weighted @ moved, places, maxiter=200, M=sparse.diags(1 / normal.diagonal())
        )[0]
        agrees = 1 / (1 + np.abs((system @ places - moved) / tolerance) ** 2) ** 2
        share = np.bincount(move + 1, agrees) / np.maximum(np.bincount(move + 1), 1)
        weight = prior * agrees * (share / share.max())[move + 1]
    # Rarely lit cells can hang together by chance. Keep those that agree with the main group.
    held = np.abs(system @ places - moved) < np.where(matches, 0.6, 1.2)
    ends = np.r_[cell, source]
    support = np.bincount(ends, np.tile(prior * held, 2), cells)
    near = np.bincount(ends, np.tile(prior * held * ~matches, 2), cells)
    trusted = (support > 0.5 * np.bincount(ends, np.tile(prior, 2), cells)) & (
        near >= 0.25 * np.bincount(ends, np.tile(prior * ~matches, 2), cells)
    )
    links = sparse.csr_array((prior[held], (cell[held], source[held])), (cells, cells))
    group = connected_components(links, directed=False)[1]
    return np.where(trusted & (group == np.bincount(group).argmax()), places, np.nan)
