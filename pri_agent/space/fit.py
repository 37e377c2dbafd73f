"""From views and visual signatures to a geometry: turn angles, then cells, then every move."""

import math
from collections.abc import Iterator

import numpy as np

from pri_agent.body import Body
from pri_agent.compiled import Points
from pri_agent.messages import Floats, Ints, SignatureModel
from pri_agent.space.geometry import FEWEST_CELLS, Field, Geometry, cells_at, field_of
from pri_agent.space.layout import lay_out
from pri_agent.space.refine import refine_moves
from pri_agent.space.things import thing_radii
from pri_agent.space.turns import turn_angles
from pri_agent.views import Foresight, Views

FEWEST_TRIALS = 8  # of a primary, before it may have a move of its own
GUESSES_TRIED = 3
SIGHTINGS_SCANNED = 600
TURNS_SCANNED = np.exp(1j * np.radians(np.arange(0, 360, 2)))
SHIFTS_SCANNED = (np.arange(-8, 9)[:, None] + 1j * np.arange(-8, 9)).ravel() / 4


def foreseen(geometry: Geometry, field: Field, foresight: Foresight) -> Floats:
    """For each primary, the sightings after it that the geometry foresees, beyond chance."""
    before = geometry.spin[:, None] * geometry.cells + geometry.shift[:, None]
    return foresight.hits_by_primary(cells_at(field, before))


def fit_geometry(
    body: Body, views: Views, signatures: SignatureModel, known: Geometry | None
) -> Geometry | None:
    """The geometry that foresees these views best, or None if there is none to be had."""
    foresight = Foresight(views, body.cells, len(body.primaries))
    trials = foresight.trials
    action_of = np.array(body.action_of)
    # The unit of length is the commonest primary of the action with the most alternatives.
    alternatives = np.bincount(action_of)[action_of] * (trials >= FEWEST_TRIALS)
    straight = int(np.lexsort((trials, alternatives))[-1])
    if not alternatives[straight]:
        return None
    turns = np.flatnonzero((alternatives > 0) & (action_of != action_of[straight])).tolist()

    best: tuple[float, Geometry, Field] | None = None
    for spin, shift in _guesses(body, views, signatures, known, straight, turns):
        geometry = Geometry(lay_out(signatures, spin, shift, body.cells), spin, shift)
        if np.isfinite(geometry.cells).sum() >= FEWEST_CELLS:
            field = field_of(geometry.cells)
            score = float(foreseen(geometry, field, foresight).sum())
            if best is None or score > best[0]:
                best = score, geometry, field
    if best is None:
        return None
    geometry, tied_to = _find_moves(*best[1:], foresight, action_of, trials)
    geometry = refine_moves(geometry, views, tied_to, straight)
    if np.isfinite(geometry.cells).sum() < FEWEST_CELLS:
        return None
    return geometry._replace(radii=thing_radii(geometry.cells, views, body.channels))


def _guesses(
    body: Body,
    views: Views,
    signatures: SignatureModel,
    known: Geometry | None,
    straight: int,
    turns: list[int],
) -> Iterator[tuple[Points, Points]]:
    """Moves to lay the cells out by: those known already, and the distinct guesses from spins."""
    tried = []
    if known is not None:
        tried.append(known.spin)
        yield known.spin, known.shift
    guesses = turn_angles(views, signatures, turns, body.cells, body.channels)
    for angles in guesses[: 1 if known is not None else None]:
        spin = np.full(len(body.primaries), np.nan, complex)
        spin[list(angles)] = np.exp(1j * np.array(list(angles.values())))
        spin[straight] = 1
        if not any(same_turns(spin, other) or same_turns(spin.conj(), other) for other in tried):
            tried.append(spin)
            yield spin, (np.arange(len(spin)) == straight).astype(complex)
        if len(tried) == GUESSES_TRIED:
            return


def same_turns(one: Points, other: Points) -> bool:
    return not (np.abs(one - other) > math.radians(8)).any()


def _find_moves(
    geometry: Geometry, field: Field, foresight: Foresight, action_of: Ints, trials: Ints
) -> tuple[Geometry, Ints]:
    """Give a move to each primary that has none, and say which primary each one moves like.

    A primary moves like the commonest of its action, unless the views clearly say otherwise.
    """
    spin, shift = geometry.spin.copy(), geometry.shift.copy()
    tied_to = np.arange(len(spin), dtype=np.int32)
    for primary in np.argsort(-trials, kind="stable"):
        sightings = foresight.after(primary)[-SIGHTINGS_SCANNED:]
        points = geometry.cells[foresight.views.cell[sightings]]

        def best_of(spins: Points, shifts: Points) -> tuple[float, complex, complex]:
            spins, shifts = np.broadcast_arrays(np.atleast_1d(spins), shifts)
            sources = cells_at(field, spins[:, None] * points + shifts[:, None])
            hits = foresight.hits(sightings, sources).sum(1)
            return hits.max(), spins[hits.argmax()], shifts[hits.argmax()]

        usual = np.argmax(np.where(action_of == action_of[primary], trials, -1))
        if usual != primary and (trials[primary] or np.isnan(spin[primary])):
            tied_to[primary] = usual
            spin[primary], shift[primary] = spin[usual], shift[usual]
        if trials[primary] < FEWEST_TRIALS:
            continue
        present = best_of(spin[primary], shift[primary])[0]
        if present > 0.2 * len(sightings):
            continue
        turned = best_of(TURNS_SCANNED, 0j)
        slid = best_of(1 + 0j, SHIFTS_SCANNED)
        both = best_of(turned[1], SHIFTS_SCANNED)
        hits, new_spin, new_shift = max(
            turned, slid, (0.8 * both[0], *both[1:]), key=lambda found: found[0]
        )
        if hits > max(1.5 * present, 0.2 * len(sightings)):
            tied_to[primary], spin[primary], shift[primary] = primary, new_spin, new_shift
    return Geometry(geometry.cells, spin, shift), tied_to
