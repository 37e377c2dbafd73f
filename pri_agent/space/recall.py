"""Signatures of primaries in the learned plane, over what is remembered as well as seen.

A camera is blind at the robot's feet, so what it bumps into was often last seen a step earlier.
"""

import numpy as np

from pri_agent.body import Body
from pri_agent.compiled import Points, compiled
from pri_agent.messages import EMPTY, NO_PRIMARY, Enacted, Floats, Ints
from pri_agent.signatures.primary import PrimarySignatures
from pri_agent.space.geometry import Field
from pri_agent.space.memory import Memory, Spots
from pri_agent.state import State, gather, part_of

SIDE = 25  # probes along each side of the square around the agent
SPACING = 0.2  # steps between probes, for a retina that is fine near the eye
RADIUS = 1.75  # of a probe, in spacings
FAMILIAR = 6  # encounters with a colour after which it no longer makes the agent curious
SURE = 0.4  # the least strength of a probe that is trusted to erase a point
FELT_POINTS = 2
CONSUMED_RADIUS = 0.6  # steps


def probe_spacing(field: Field) -> float:
    near = np.argsort(np.abs(field.cells - 1))[:5]
    return SPACING * max(1.0, float(np.median(field.sizes[near])) / 0.6)


class Recall:
    """Probes stand on a grid around the agent. One is on while a remembered point is near it."""

    def __init__(self, body: Body, spacing: float) -> None:
        self._body = body
        self._spacing = spacing
        self.primaries = PrimarySignatures(body, SIDE * SIDE * body.channels)
        self._encounters = np.zeros(body.channels)
        self.erased_by = self._erased_by_each()

    @property
    def probe_radius(self) -> float:
        return RADIUS * self._spacing

    @property
    def _ahead(self) -> int:
        """The probe that a step ahead lands on."""
        return (SIDE // 2 + round(1 / self._spacing)) * SIDE + SIDE // 2

    def fit(self) -> None:
        self.primaries.fit()
        self.erased_by = self._erased_by_each()

    def context(self, memory: Memory) -> Ints:
        """The features, `probe * channels + channel`, that remembered points turn on."""
        return _probed(memory.points, memory.channel, self._spacing, self._body.channels)

    def add(self, context: Ints, enacted: Enacted, went_ahead: bool) -> None:
        self.primaries.add(context, enacted)
        if went_ahead:
            _count_encounters(context, self._ahead, self._encounters)

    def probes(self) -> tuple[Ints, Ints, Points, Floats]:
        """The primary, channel, place and strength of each probe that matters."""
        strength = self.primaries.strength[:, :-1]
        primary, feature = np.nonzero(strength)
        strengths = strength[primary, feature]
        new = np.flatnonzero(self._encounters < FAMILIAR)
        primary = np.append(primary, np.full(len(new), NO_PRIMARY))
        probe, channel = np.divmod(
            np.append(feature, self._ahead * self._body.channels + new), self._body.channels
        )
        row, column = np.divmod(probe, SIDE)
        place = (row - SIDE // 2 + 1j * (column - SIDE // 2)) * self._spacing
        return (
            primary.astype(np.int32),
            channel.astype(np.int32),
            place,
            np.append(strengths, np.ones(len(new))),
        )

    def likeliest_object(self, primary: int) -> list[tuple[complex, int]]:
        """A few points, with their channels, that together would surely afford this primary."""
        primaries, channel, place, strength = self.probes()
        near = (np.abs(place[:, None] - place) < self.probe_radius) & (channel[:, None] == channel)
        turned_on = near * np.where(primaries == primary, -np.log(1.01 - strength), 0)
        chosen: list[tuple[complex, int]] = []
        while turned_on.any() and len(chosen) < FELT_POINTS:
            best = turned_on.sum(1).argmax()
            chosen.append((place[best], channel[best]))
            turned_on *= ~near[best] & (channel == channel[best])
        return chosen

    def _erased_by_each(self) -> list[Spots]:
        """Where each primary, if it moves the agent, shows that nothing is left.

        Its own object has been consumed, and its alternatives' objects cannot have been there.
        """
        primary, channel, place, strength = self.probes()
        action_of = np.array([*self._body.action_of, -1])
        spots = []
        for enacted in range(len(self._body.primaries)):
            own = primary == enacted
            sure = (strength > SURE) | (own & (strength >= strength[own].max(initial=1e-9) / 2))
            chosen = sure & (action_of[primary] == action_of[enacted])
            radius = np.where(own, CONSUMED_RADIUS / SPACING, RADIUS) * self._spacing
            spots.append(Spots(place[chosen], channel[chosen], radius[chosen]))
        return spots

    def snapshot(self) -> State:
        return gather(spacing=self._spacing, primaries=self.primaries, encounters=self._encounters)

    def restore(self, state: State) -> None:
        self.primaries.restore(part_of(state, "primaries"))
        self._spacing, self._encounters = float(state["spacing"]), state["encounters"]
        self.erased_by = self._erased_by_each()


@compiled
def _probed(points: Points, channel: Ints, spacing: float, channels: int) -> Ints:
    on = np.zeros(SIDE * SIDE * channels, np.bool_)
    features = np.empty(len(on), np.int32)
    count = 0
    for at in range(len(points)):
        x, y = points[at].real / spacing + SIDE // 2, points[at].imag / spacing + SIDE // 2
        if channel[at] == EMPTY or not (
            -RADIUS < x < SIDE + RADIUS and -RADIUS < y < SIDE + RADIUS
        ):
            continue
        for row in range(max(0, int(x - RADIUS)), min(SIDE, int(x + RADIUS) + 1)):
            for column in range(max(0, int(y - RADIUS)), min(SIDE, int(y + RADIUS) + 1)):
                feature = (row * SIDE + column) * channels + channel[at]
                if (row - x) ** 2 + (column - y) ** 2 < RADIUS**2 and not on[feature]:
                    on[feature] = True
                    features[count] = feature
                    count += 1
    return features[:count].copy()


@compiled
def _count_encounters(context: Ints, probe: int, encounters: Floats) -> None:
    for feature in context:
        if feature // len(encounters) == probe:
            encounters[feature % len(encounters)] += 1
