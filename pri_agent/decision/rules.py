"""The learned model and the valences, as tables of what each action does and is worth."""

from typing import Annotated, NamedTuple

import numpy as np

from pri_agent.body import Body
from pri_agent.compiled import FloatTable, Points
from pri_agent.messages import NO_PRIMARY, Floats, Ints, SpaceModel
from pri_agent.signatures.noisy_or import MOST_CAUSES
from pri_agent.space.approach import SIDE, approach, goals_of, moves_of, usual_primaries

FOOTPRINT_SIDE = 64


class Taste(NamedTuple):
    """The valences and coefficients that hold for now."""

    valences: tuple[float, ...]
    discount: float
    caution: float
    curiosity: float


class Footprints(NamedTuple):
    """By outcome, where a thing must be to bring it about."""

    goal: Points  # the middle of its probes
    probes: Annotated[Ints, 4]  # then by channel and pixel: the probes that are on, one bit each
    strength: FloatTable  # then by probe
    leak: Floats
    reach: float  # no point further than this from a goal turns a probe on


class Rules(NamedTuple):
    """An action's outcomes are consecutive, and its usual one is last.

    Rewards are valences less that of the best usual outcome, so that plain cruising earns nothing.
    """

    first_outcome: Ints  # by action
    primary: Ints  # by outcome, like the next four
    reward: Floats
    spin: Points
    shift: Points
    prize: Ints  # its index in `worth`, or -1 if its object is not worth going to
    prize_of: Ints  # the same by primary
    worth: Annotated[Floats, 3]  # by prize and pixel, of a thing that affords it
    discount: float


def make_rules(body: Body, model: SpaceModel, taste: Taste) -> tuple[Rules, Footprints]:
    valences, discount, caution, curiosity = taste
    spin, shift = moves_of(model)
    usual = usual_primaries(model, body.action_of)
    usual = usual[np.isfinite(spin[usual])]
    ahead = usual[np.abs(shift[usual] - 1).argmin()]
    goals = goals_of(model)

    outcomes = []
    for each in usual:
        rivals = [rival for rival in model.order if body.action_of[rival] == body.action_of[each]]
        if curiosity and each == ahead and NO_PRIMARY in goals:
            rivals.insert(-1, NO_PRIMARY)
        outcomes.append(rivals)
    outcome = np.concatenate(outcomes)
    plain = np.repeat(usual, [len(rivals) for rivals in outcomes])
    # Meeting an unfamiliar colour is a step ahead, with a bonus.
    primary = np.where(outcome == NO_PRIMARY, ahead, outcome).astype(np.int32)
    valence = np.array(valences) - np.take(valences, usual).max()
    reward = valence[primary] + (outcome == NO_PRIMARY) * curiosity * np.ptp(valence)
    excess = reward - valence[plain]

    wanted = np.flatnonzero((reward > 0) & np.isin(outcome, list(goals)))
    prize, prize_of = np.full(len(outcome), -1, np.int32), np.full(len(valence) + 1, -1, np.int32)
    prize[wanted] = prize_of[outcome[wanted]] = np.arange(len(wanted))
    moves = tuple(zip(*(part[usual].tolist() for part in (spin, shift, valence)), strict=True))
    worth = np.zeros((len(wanted), SIDE, SIDE))
    for row, at in enumerate(wanted):
        worth[row] = approach(goals[outcome[at]], reward[at], moves, discount)[0]

    moving = np.where(np.isfinite(spin[primary]), primary, plain)
    rules = Rules(
        first_outcome=np.cumsum([0, *map(len, outcomes)], dtype=np.int32),
        primary=primary,
        reward=valence[plain] + excess * np.where(excess < 0, caution, 1),
        spin=spin[moving],
        shift=shift[moving],
        prize=prize,
        prize_of=prize_of,
        worth=worth,
        discount=float(discount),
    )
    goal = np.array([goals.get(each, 0j) for each in outcome])
    return rules, _footprints(model, outcome, goal, body.channels)


def _footprints(model: SpaceModel, outcome: Ints, goal: Points, channels: int) -> Footprints:
    place = model.probe_x + 1j * model.probe_y
    probes = [np.flatnonzero(model.probe_primary == each)[:MOST_CAUSES] for each in outcome]
    offsets = [place[own] - centre for own, centre in zip(probes, goal, strict=True)]
    reach = float(np.abs(np.concatenate(offsets)).max(initial=0.5) + model.probe_radius)
    axis = ((np.arange(FOOTPRINT_SIDE) + 0.5) * 2 / FOOTPRINT_SIDE - 1) * reach
    # One more channel, never on, is for EMPTY.
    bits = np.zeros((len(outcome), channels + 1, FOOTPRINT_SIDE, FOOTPRINT_SIDE), np.int32)
    strength = np.zeros((len(outcome), MOST_CAUSES))
    for row, own in enumerate(probes):
        strength[row, : len(own)] = model.probe_strength[own]
        for bit, offset in enumerate(offsets[row]):
            gaps = (axis[:, None] - offset.real) ** 2 + (axis - offset.imag) ** 2
            bits[row, model.probe_channel[own[bit]]][gaps < model.probe_radius**2] |= 1 << bit
    return Footprints(goal, bits, strength, np.append(model.leak, 0)[outcome], reach)
