"""A beam search through the sequences that the remembered surroundings allow."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pri_agent.compiled import FloatTable, Points, compiled, inlined, pixel_of, squared
from pri_agent.decision.prospect import PIXEL as CHART_PIXEL
from pri_agent.decision.prospect import SIDE as CHART_SIDE
from pri_agent.decision.rules import FOOTPRINT_SIDE, Footprints, Rules
from pri_agent.messages import Floats, Ints
from pri_agent.space.approach import PIXEL, SIDE

WIDTH = 10
SHALLOWEST, DEEPEST = 4, 16
MOST_TARGETS = 12
# With little else in prospect, a long way round costs less than the discount makes it seem.
EAGERNESS = 2.0
OUTLOOK_PER_TARGET = 0.1  # an outlook worth this share of a prize counts as one more target
LATER_TARGETS = 0.5  # the weight of targets other than the best, in ranking unfinished sequences
# A noisy-OR is too mild at both ends: a meal counts as lost below one chance, had above the other.
UNLIKELY, LIKELY = 0.05, 0.75
SAME_PLACE, SAME_HEADING = 0.3, 0.15  # steps, radians
BUCKETS = 40

Node = Any
NODE = np.dtype(
    [
        ("place", complex),
        ("facing", complex),
        ("earned", float),
        ("hope", float),  # what it has earned, and what its targets still promise
        ("outlook", float),
        ("share", float),  # how surely it has had its last meal
        ("meal", np.int32),
        ("eaten", np.int32),  # one bit for each target
        ("parent", np.int32),
        ("primary", np.int32),
        ("opening", np.int32),  # its first action
    ],
    align=True,
)


class Scene(NamedTuple):
    """What is remembered now, and what has been found in it."""

    x: Floats
    y: Floats
    channel: Ints
    thing_primary: Ints
    thing_x: Floats
    thing_y: Floats
    handicap: Floats  # by action, for the first step only
    outlook: FloatTable  # a prospect in units of reward, charted a few cycles ago
    place: complex  # where the agent now is on that chart
    facing: complex


@inlined
def _bucket(point: complex, reach: float) -> int:
    row, column = pixel_of(point, reach, BUCKETS - 2)
    return (row + 1) * BUCKETS + column + 1


@inlined
def _bucketed(scene: Scene, reach: float) -> tuple[Ints, Points, Ints]:
    """The points in square buckets: those of bucket b are entries start[b] to start[b + 1]."""
    x, y, colours = scene[:3]
    start = np.zeros(BUCKETS * BUCKETS + 2, np.int32)
    home = np.empty(len(x), np.int32)
    for at in range(len(x)):
        home[at] = _bucket(complex(x[at], y[at]), reach)
        start[home[at] + 2] += 1
    for bucket in range(2, len(start)):
        start[bucket] += start[bucket - 1]
    points, channel = np.empty(len(x), np.complex128), np.empty(len(x), np.int32)
    for at in range(len(x)):
        slot = start[home[at] + 1]
        points[slot], channel[slot] = complex(x[at], y[at]), colours[at]
        start[home[at] + 1] += 1
    return start, points, channel


@inlined
def _targets(rules: Rules, scene: Scene) -> tuple[Points, Ints]:
    """The things worth going to, and the prize of each."""
    place, prize = np.empty(MOST_TARGETS, np.complex128), np.empty(MOST_TARGETS, np.int32)
    count = 0
    for at, primary in enumerate(scene.thing_primary):
        if rules.prize_of[primary] >= 0 and count < MOST_TARGETS:
            place[count] = complex(scene.thing_x[at], scene.thing_y[at])
            prize[count] = rules.prize_of[primary]
            count += 1
    return place[:count], prize[:count]


@inlined
def _chance(
    footprints: Footprints, outcome: int, node: Node, start: Ints, points: Points, channel: Ints
) -> float:
    """The chance that the remembered points bring an outcome about, from a node's pose."""
    goals, probes, strength, leak, reach = footprints
    goal = node["place"] + node["facing"] * goals[outcome]
    on, middle = 0, _bucket(goal, reach)
    for bucket in range(middle - BUCKETS, middle + BUCKETS + 1, BUCKETS):
        for at in range(start[bucket - 1], start[bucket + 2]):
            if squared(points[at] - goal) < reach * reach:
                local = (points[at] - goal) * node["facing"].conjugate()
                row, column = pixel_of(local, 2 * reach / FOOTPRINT_SIDE, FOOTPRINT_SIDE)
                on |= probes[outcome, channel[at], row, column]
    spared, probe = 1 - leak[outcome], 0
    while on >> probe:
        spared *= 1 - strength[outcome, probe] * (on >> probe & 1)
        probe += 1
    return float(1 - spared)


@inlined
def _meal(
    node: Node, goal: complex, reach: float, prize: int, targets: Points, prizes: Ints
) -> int:
    """The nearest target of this prize that is in reach and may still be there, or -1."""
    goal = node["place"] + node["facing"] * goal
    meal, least = -1, reach * reach
    for each in range(len(targets)):
        there = not node["eaten"] >> each & 1 or each == node["meal"]
        if there and prizes[each] == prize and squared(targets[each] - goal) < least:
            meal, least = each, squared(targets[each] - goal)
    return meal


@inlined
def _eat(node: Node, meal: int, chance: float) -> float:
    """What a pass over a target adds to the chance of having had it."""
    gain = chance - (node["share"] if meal == node["meal"] else 0.0)
    if gain > 0:
        node["meal"], node["share"] = meal, chance
        node["eaten"] |= (chance > 0.5) << meal
    return float(max(gain, 0.0))


@inlined
def _promise(node: Node, worth: Floats, targets: Points, prizes: Ints) -> float:
    """The worth of the targets left, if nothing were in the way."""
    best = others = 0.0
    for each in range(len(targets)):
        if not node["eaten"] >> each & 1:
            point = (targets[each] - node["place"]) * node["facing"].conjugate()
            row, column = pixel_of(point, PIXEL, SIDE)
            others += max(0.0, min(best, worth[prizes[each], row, column]))
            best = max(best, worth[prizes[each], row, column])
    return best + LATER_TARGETS * others


@inlined
def _outlook(node: Node, chart: FloatTable, place: complex, facing: complex) -> float:
    ahead = place + facing * (node["place"] + node["facing"])
    row, column = pixel_of(ahead, CHART_PIXEL, CHART_SIDE)
    return float(chart[row, column])


@inlined
def _admit(nodes: NDArray[Any], first: int, size: int, new: Node) -> int:
    """Rank a node among the `size` from `first` on, and give their new number.

    Of two ways to much the same pose, only the better is kept.
    """
    rank = min(size, WIDTH - 1)
    for at in range(size):
        other = nodes[first + at]
        if (
            squared(other["place"] - new["place"]) < SAME_PLACE**2
            and squared(other["facing"] - new["facing"]) < SAME_HEADING**2
        ):
            if other["hope"] >= new["hope"]:
                return size
            rank = at
            break
    size = max(size, rank + 1)
    while rank > 0 and nodes[first + rank - 1]["hope"] < new["hope"]:
        nodes[first + rank] = nodes[first + rank - 1]
        rank -= 1
    nodes[first + rank] = new
    return size


@compiled
def search(rules: Rules, footprints: Footprints, scene: Scene) -> Ints:
    """The primaries of the sequence with the greatest discounted reward."""
    first_outcome, primary, rewards, spin, shift, prize, _, worth, discount = rules
    handicap, chart, place, facing = scene[6:]
    goals, reach = footprints.goal, footprints.reach
    start, points, channel = _bucketed(scene, reach)
    targets, prizes = _targets(rules, scene)

    # The beam of each depth has WIDTH places, best first. The last place is for the node at hand.
    nodes = np.zeros((DEEPEST + 1) * WIDTH + 1, NODE)
    root, new = nodes[0], nodes[-1]
    root["facing"], root["meal"] = 1, -1
    root["outlook"] = _outlook(root, chart, place, facing)
    prospects = len(targets) + root["outlook"] / (OUTLOOK_PER_TARGET * rewards.max() + 1e-9)
    eagerness = 1 + EAGERNESS / max(1.0, prospects) ** 2
    depth, size, weight, settled = 0, 1, 1.0, False
    while depth < DEEPEST and not (settled and depth >= SHALLOWEST):
        first, grown = (depth + 1) * WIDTH, 0
        for parent in range(depth * WIDTH, depth * WIDTH + size):
            node = nodes[parent]
            for action in range(len(handicap)):
                nodes[-1] = node
                usual = first_outcome[action + 1] - 1
                undecided, reward, likeliest, most = 1.0, 0.0, usual, 0.0
                for outcome in range(first_outcome[action], usual):
                    meal = -1
                    if prize[outcome] >= 0:
                        meal = _meal(
                            node, goals[outcome], 1.5 * reach, prize[outcome], targets, prizes
                        )
                        if meal < 0:
                            continue
                    chance = _chance(footprints, outcome, node, start, points, channel)
                    if meal < 0:
                        chance *= undecided
                    else:
                        firm = min(max((chance - UNLIKELY) / (LIKELY - UNLIKELY), 0.0), 1.0)
                        chance = _eat(new, meal, undecided * firm)
                    reward += chance * rewards[outcome] * (eagerness if meal >= 0 else 1)
                    undecided -= chance
                    if chance > most:
                        likeliest, most = outcome, chance
                likeliest = usual if undecided > most else likeliest
                new["place"] += node["facing"] * shift[likeliest]
                new["facing"] *= spin[likeliest]
                new["outlook"] = _outlook(new, chart, place, facing)
                reward += undecided * rewards[usual] + new["outlook"] - node["outlook"]
                if depth == 0:
                    reward -= handicap[action]
                    new["opening"] = action
                new["earned"] += weight * reward
                new["hope"] = new["earned"] + weight * discount * eagerness * _promise(
                    new, worth, targets, prizes
                )
                if grown < WIDTH or new["hope"] > nodes[first + WIDTH - 1]["hope"]:
                    new["parent"], new["primary"] = parent, primary[likeliest]
                    grown = _admit(nodes, first, grown, new)
        depth, size, weight = depth + 1, grown, weight * discount
        # Looking further cannot change the choice once all the sequences left start alike.
        settled = True
        for other in range(first + 1, first + size):
            settled &= nodes[other]["opening"] == nodes[first]["opening"]

    sequence, at = np.empty(depth, np.int32), depth * WIDTH
    for step in range(depth - 1, -1, -1):
        sequence[step], at = nodes[at]["primary"], nodes[at]["parent"]
    return sequence
