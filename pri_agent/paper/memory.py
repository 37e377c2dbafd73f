"""Storing, tracking and recognising instances (sections 4.2.5 to 4.2.8, 5.3.2 and eq. 8)."""

from typing import Annotated, NamedTuple

import numpy as np

from pri_agent.body import MAX_PRIMARIES
from pri_agent.compiled import Flags, compiled
from pri_agent.messages import Affordances, Ints
from pri_agent.paper.neurons import Singles, SingleTable
from pri_agent.paper.place_signatures import PlaceSignatures
from pri_agent.paper.places import FURTHEST, LONGEST_PATH, Places
from pri_agent.state import pack_rows

EVOKED = 0.5  # the certitude of presence above which a place joins an instance's second list
OLDEST = 20  # cycles for which an instance is kept unseen
MOST_INSTANCES = 16
EPSILON = 1


class Instances(NamedTuple):
    """A row for each. A list gives every place a certitude, which is 0 if it is not on the list."""

    primary: Ints  # the interaction that it affords
    age: Ints  # cycles since it was last detected
    reliable: SingleTable  # the first list: places that held it when it was detected
    evoked: SingleTable  # the second: also those that signatures of presence have evoked since

    def only(self, which: Flags | slice) -> "Instances":
        return Instances._make(column[which] for column in self)

    @property
    def lists(self) -> SingleTable:
        """The list that decisions use: the first, until it is empty."""
        return np.where(self.reliable.any(axis=1, keepdims=True), self.reliable, self.evoked)


def no_instances(places: Places, count: int = 0) -> Instances:
    """Rows to be filled in. An instance that has just been detected has the same two lists."""
    lists = np.zeros((count, places.count), np.float32)
    return Instances(np.zeros(count, np.int32), np.zeros(count, np.int32), lists, lists)


def separable(detected: Instances) -> Flags:
    """Section 4.2.5: drop instances, the last first, until each has a place of its own."""
    kept, listed = np.ones(len(detected.primary), bool), detected.reliable > 0
    for at, primary in reversed(list(enumerate(detected.primary))):
        kept[at] = False
        kept[at] = (listed[at] > listed[kept & (detected.primary == primary)].any(axis=0)).any()
    return kept


def track(stored: Instances, places: Places, enacted: int) -> Instances:
    """Section 4.2.6. An instance with no place left is forgotten."""
    reliable, evoked = (places.track(each, enacted) for each in (stored.reliable, stored.evoked))
    tracked = Instances(stored.primary, stored.age + 1, reliable, evoked)
    return tracked.only(evoked.any(axis=1) & (tracked.age <= OLDEST))


def recognise(stored: Instances, detected: Instances, containing: Annotated[Flags, 2]) -> Instances:
    """Section 4.2.8: a detected instance replaces the stored one that most expects its position.

    `containing` has, for each detected instance, the places that contain that position.
    """
    shared = containing.astype(np.float32) @ np.sign(stored.evoked).T
    shared *= detected.primary[:, None] == stored.primary
    kept = np.ones(len(stored.primary), bool)
    for row in shared:
        if (row * kept).any():
            kept[(row * kept).argmax()] = False
    pairs = zip(detected, stored.only(kept), strict=True)
    return Instances._make(map(np.concatenate, pairs)).only(slice(MOST_INSTANCES))


def evoke(stored: Instances, presence: PlaceSignatures, places: Places) -> None:
    """Section 4.2.7: add the places whose signatures of presence answer to each second list."""
    for listed in stored.evoked:
        presence.evoke(context_of_place(listed, places), listed, EVOKED)


def context_of_place(listed: Singles, places: Places) -> Ints:
    return (listed[: places.short] > 0).nonzero()[0].astype(np.int32)


@compiled
def locate(listed: Singles, distance: Ints, first: Ints) -> tuple[float, Ints]:
    """Eq. 8: an instance's distance, and a place for each interaction that brings it closer."""
    greatest = np.zeros(FURTHEST + LONGEST_PATH + 2)
    for place, certitude in enumerate(listed):
        if certitude > 0:
            greatest[distance[place]] = max(greatest[distance[place]], certitude)
    peak = 0
    while greatest[peak] == 0 or greatest[peak] < greatest[peak + 1]:
        peak += 1
    total = weight = 0.0
    ways = np.full(MAX_PRIMARIES + 1, -1, np.int32)  # by first interaction, NO_PRIMARY last
    for place, certitude in enumerate(listed):
        if certitude > 0 and abs(distance[place] - peak) <= EPSILON:
            total, weight = total + certitude * distance[place], weight + certitude
        if certitude > 0 and distance[place] <= peak and ways[first[place]] < 0:
            ways[first[place]] = place
    return total / weight, ways[ways >= 0]


def affordances(stored: Instances, places: Places) -> Affordances:
    """A row for each instance and each interaction that brings it closer. None has an x or a y."""
    rows = []
    for primary, listed in zip(stored.primary.tolist(), stored.lists, strict=True):
        distance, ways = locate(listed, places.distance, places.first)
        rows += [(primary, distance, listed[way], places.sequence(way)) for way in ways.tolist()]
    if not rows:
        return Affordances()
    primaries, distances, certitudes, sequences = zip(*sorted(rows), strict=True)
    nowhere = np.full(len(rows), np.nan)
    return Affordances(
        np.array(primaries, np.int32),
        np.array(certitudes, float),
        nowhere,
        nowhere,
        *pack_rows([np.array(each, np.int32) for each in sequences]),
        np.array(distances),
    )
