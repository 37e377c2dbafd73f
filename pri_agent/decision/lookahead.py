"""Exploitation: a beam search through the sequences that the remembered surroundings allow."""

from collections.abc import Sequence
from typing import Annotated, NamedTuple

import numpy as np

from pri_agent.body import Body
from pri_agent.compiled import Points, compiled, inlined
from pri_agent.messages import Floats, Ints, SpaceModel, Surroundings
from pri_agent.space.approach import PIXEL, SIDE, approach, goals_of, moves_of, usual_primaries

DEPTH = 14
WIDTH = 12
DISCOUNT = 0.9
CAUTION = 3.0  # how much more an unpleasant surprise weighs than its valence says
CURIOSITY = 0.5  # the worth of meeting an unfamiliar colour, as a share of the valences' range
MOST_TARGETS = 8
MAP_SIDE = 256
MAP_PIXEL = 1 / 8  # steps
NEXT = 0.3


class _Rules(NamedTuple):
    """What the actions do. An action's outcomes are consecutive, and its usual one is last."""

    first_outcome: Ints  # by action
    primary: Ints  # by outcome, like the next six
    reward: Floats
    leak: Floats
    spin: Points
    shift: Points
    goal: Points
    first_probe: Ints
    probe: Points  # by probe, like the next two
    probe_channel: Ints
    probe_strength: Floats
    probe_radius: float
    worth: Annotated[Floats, 3]  # by primary and pixel, of a thing that affords it
    wanted: Floats  # by primary: more than zero if its object is worth going to


class LookAhead:
    def __init__(
        self, body: Body, model: SpaceModel, valences: Sequence[float], curious: bool
    ) -> None:
        spin, shift = moves_of(model)
        usual = usual_primaries(model, body.action_of)
        usual = usual[np.isfinite(spin[usual])]
        ahead = usual[np.abs(shift[usual] - 1).argmin()]
        # Last comes NO_PRIMARY, the meeting with something unfamiliar: a step ahead, with a bonus.
        valence = np.array(valences)
        valence = np.append(valence, valence[ahead] + CURIOSITY * np.ptp(valence))
        valence -= valence[usual].max()
        action_of = np.array([*body.action_of, body.action_of[ahead]])
        spin, shift = np.append(spin, spin[ahead]), np.append(shift, shift[ahead])
        goals = goals_of(model)

        outcomes = []
        for plain in usual:
            others = [each for each in model.order.tolist() if action_of[each] == action_of[plain]][
                :-1
            ]
            outcomes.append(
                [*others, *[-1] * bool(curious and plain == ahead and -1 in goals), plain]
            )
        primary = np.array([each for group in outcomes for each in group], np.int32)
        plain = np.repeat(usual, [len(group) for group in outcomes])
        excess = valence[primary] - valence[plain]
        probes = [np.flatnonzero(model.probe_primary == each) for each in primary]
        chosen = np.concatenate(probes)

        moves = tuple(
            (complex(spin[each]), complex(shift[each]), float(valence[each])) for each in usual
        )
        worth, wanted = np.zeros((len(valence), SIDE, SIDE)), np.zeros(len(valence))
        for each in primary[(excess > 0) & (valence[primary] > 0)].tolist():
            if each in goals:
                wanted[each] = valence[each]
                worth[each] = approach(goals[each], valence[each], moves, DISCOUNT)[0]
        moving = np.where(np.isfinite(spin[primary]), primary, plain)
        self._rules = _Rules(
            np.cumsum([0, *map(len, outcomes)], dtype=np.int32),
            primary,
            valence[plain] + excess * np.where(excess < 0, CAUTION, 1),
            np.append(model.leak, 0)[primary],
            spin[moving],
            shift[moving],
            np.array([goals.get(each, 0j) for each in primary.tolist()]),
            np.cumsum([0, *map(len, probes)], dtype=np.int32),
            (model.probe_x + 1j * model.probe_y)[chosen],
            model.probe_channel[chosen],
            model.probe_strength[chosen],
            float(model.probe_radius),
            worth,
            wanted,
        )
        self._map = np.zeros(MAP_SIDE * MAP_SIDE, np.int32)

    def best_sequence(self, around: Surroundings, turn_cost: float) -> Ints:
        things = around.affordances
        return _search(
            self._rules,
            self._map,
            around.x,
            around.y,
            around.channel,
            things.primary,
            things.x,
            things.y,
            turn_cost,
        )


@inlined
def _pixel(point: complex) -> int:
    x, y = point.real / MAP_PIXEL + MAP_SIDE / 2, point.imag / MAP_PIXEL + MAP_SIDE / 2
    return int(x) * MAP_SIDE + int(y) if 0 <= x < MAP_SIDE and 0 <= y < MAP_SIDE else 0


@inlined
def _draw(rules: _Rules, chart: Ints, x: Floats, y: Floats, channel: Ints) -> None:
    """Mark, one bit for each channel, the pixels at which a probe would be on."""
    chart[:] = 0
    probed = 0
    for each in rules.probe_channel:
        probed |= 1 << each
    radius = rules.probe_radius / MAP_PIXEL
    for at in range(len(x)):
        u, v = x[at] / MAP_PIXEL + MAP_SIDE / 2, y[at] / MAP_PIXEL + MAP_SIDE / 2
        if (
            probed >> channel[at] & 1
            and radius + 1 < min(u, v)
            and max(u, v) < MAP_SIDE - radius - 1
        ):
            for row in range(int(u - radius + 0.5), int(u + radius + 0.5)):
                half = np.sqrt(max(radius**2 - (row + 0.5 - u) ** 2, 0.0))
                for column in range(int(v - half + 0.5), int(v + half + 0.5)):
                    chart[row * MAP_SIDE + column] |= 1 << channel[at]


@compiled
def _search(
    rules: _Rules,
    chart: Ints,
    x: Floats,
    y: Floats,
    channel: Ints,
    thing_primary: Ints,
    thing_x: Floats,
    thing_y: Floats,
    turn_cost: float,
) -> Ints:
    _draw(rules, chart, x, y, channel)
    target, target_primary = np.empty(MOST_TARGETS, np.complex128), np.empty(MOST_TARGETS, np.int32)
    targets = 0
    for thing in range(len(thing_primary)):
        if rules.wanted[thing_primary[thing]] > 0 and targets < MOST_TARGETS:
            target[targets], target_primary[targets] = (
                complex(thing_x[thing], thing_y[thing]),
                thing_primary[thing],
            )
            targets += 1

    actions = len(rules.first_outcome) - 1
    room = 1 + DEPTH * WIDTH * actions
    place, facing = np.empty(room, np.complex128), np.empty(room, np.complex128)
    earned, promise = np.empty(room), np.empty(room)
    parent, enacted = np.empty(room, np.int32), np.empty(room, np.int32)
    uneaten = np.empty((room, MOST_TARGETS), np.float32)
    place[0], facing[0], earned[0], uneaten[0] = 0, 1, 0, 1
    beam, next_beam = np.zeros(WIDTH, np.int32), np.zeros(WIDTH, np.int32)
    size, nodes, weight = 1, 1, 1.0
    for depth in range(DEPTH):
        next_size = 0
        for node in beam[:size]:
            for action in range(actions):
                new = nodes
                for each in range(targets):
                    uneaten[new, each] = uneaten[node, each]
                undecided, reward, likeliest, most = 1.0, 0.0, 0, -1.0
                for outcome in range(rules.first_outcome[action], rules.first_outcome[action + 1]):
                    spared = 1 - rules.leak[outcome]
                    for at in range(rules.first_probe[outcome], rules.first_probe[outcome + 1]):
                        if (
                            chart[_pixel(place[node] + facing[node] * rules.probe[at])]
                            >> rules.probe_channel[at]
                            & 1
                        ):
                            spared *= 1 - rules.probe_strength[at]
                    chance = undecided * (1 - spared)
                    if chance > 0.05 and rules.wanted[rules.primary[outcome]] > 0:
                        goal = place[node] + facing[node] * rules.goal[outcome]
                        nearest, least = -1, 4.0
                        for each in range(targets):
                            gap = target[each] - goal
                            if (
                                target_primary[each] == rules.primary[outcome]
                                and gap.real**2 + gap.imag**2 < least
                            ):
                                nearest, least = each, gap.real**2 + gap.imag**2
                        if nearest >= 0:
                            taken = max(0.0, chance - 1 + uneaten[new, nearest])
                            uneaten[new, nearest] -= taken
                            chance = taken
                        else:
                            chance = 0.0
                    reward += chance * rules.reward[outcome]
                    undecided -= chance
                    if chance > most:
                        likeliest, most = outcome, chance
                place[new] = place[node] + facing[node] * rules.shift[likeliest]
                facing[new] = facing[node] * rules.spin[likeliest]
                if depth == 0 and abs(rules.shift[likeliest]) < 0.3:
                    reward -= turn_cost
                earned[new] = earned[node] + weight * reward
                best, second = 0.0, 0.0
                for each in range(targets):
                    if uneaten[new, each] > 0.1:
                        point = (target[each] - place[new]) * facing[new].conjugate()
                        row = min(max(int(point.real / PIXEL + SIDE / 2), 0), SIDE - 1)
                        column = min(max(int(point.imag / PIXEL + SIDE / 2), 0), SIDE - 1)
                        worth = uneaten[new, each] * rules.worth[target_primary[each], row, column]
                        second += max(0.0, min(best, worth))
                        best = max(best, worth)
                promise[new] = earned[new] + weight * DISCOUNT * (best + NEXT * second)
                if next_size == WIDTH and promise[new] <= promise[next_beam[WIDTH - 1]]:
                    continue
                # Of two ways to much the same pose, keep the better.
                rank = next_size
                for at in range(next_size):
                    other = next_beam[at]
                    gap, turn = place[other] - place[new], facing[other] - facing[new]
                    if gap.real**2 + gap.imag**2 < 0.09 and turn.real**2 + turn.imag**2 < 0.02:
                        rank = at if promise[new] > promise[other] else -1
                        break
                if rank < 0:
                    continue
                if rank == next_size:
                    rank = min(rank, WIDTH - 1)
                    next_size = rank + 1
                while rank > 0 and promise[next_beam[rank - 1]] < promise[new]:
                    next_beam[rank] = next_beam[rank - 1]
                    rank -= 1
                next_beam[rank] = new
                parent[new] = node
                known = rules.primary[likeliest] >= 0
                enacted[new] = rules.primary[
                    likeliest if known else rules.first_outcome[action + 1] - 1
                ]
                nodes += 1
        beam, next_beam, size = next_beam, beam, next_size
        weight *= DISCOUNT

    sequence = np.empty(DEPTH, np.int32)
    node = beam[0]
    for depth in range(DEPTH - 1, -1, -1):
        sequence[depth] = enacted[node]
        node = parent[node]
    return sequence
