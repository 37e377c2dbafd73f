"""Signatures of primaries in the plane: the zone in which a thing of some colour affords each.

A zone is a soft-edged capsule, as a disc sweeps out when it moves. With so few numbers to learn,
one meal places it roughly and twenty place it well.
"""

from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from pri_agent.compiled import Points, compiled, inlined, squared
from pri_agent.messages import Floats, SpaceModel

ZONE = np.dtype(
    [
        ("primary", np.int32),
        ("channel", np.int32),
        ("start", complex),
        ("end", complex),
        ("radius", float),
        ("edge", float),  # the distance over which the odds change by a factor of e
        ("strength", float),  # the chance deep inside
    ]
)
Zones = Annotated[NDArray[Any], ZONE]
Zone = Any
REACH = 3.0  # steps from the agent, beyond which nothing is taken to afford anything
FADED = 6.0  # edges beyond the radius, where the chance is as good as none


def zones_of(model: SpaceModel) -> Zones:
    start, end = model.zone_x + 1j * model.zone_y, model.zone_end_x + 1j * model.zone_end_y
    shape = start, end, model.zone_radius, model.zone_edge, model.zone_strength
    zones = np.zeros(len(start), ZONE)
    for name, column in zip(
        ZONE.fields or (), (model.zone_primary, model.zone_channel, *shape), strict=True
    ):
        zones[name] = column
    return zones


def with_zones(model: SpaceModel, zones: Zones) -> SpaceModel:
    return model._replace(
        zone_primary=zones["primary"].copy(),
        zone_channel=zones["channel"].copy(),
        zone_x=zones["start"].real.copy(),
        zone_y=zones["start"].imag.copy(),
        zone_end_x=zones["end"].real.copy(),
        zone_end_y=zones["end"].imag.copy(),
        zone_radius=zones["radius"].copy(),
        zone_edge=zones["edge"].copy(),
        zone_strength=zones["strength"].copy(),
    )


@inlined
def along(zone: Zone, point: complex) -> float:
    """How far from start (0) to end (1) the zone's axis comes nearest to a point."""
    axis = zone["end"] - zone["start"]
    share = ((point - zone["start"]) * axis.conjugate()).real / (squared(axis) + 1e-9)
    return float(min(max(share, 0.0), 1.0))


@inlined
def offset(zone: Zone, point: complex) -> complex:
    """From the zone's axis to a point."""
    return complex(point - zone["start"] - along(zone, point) * (zone["end"] - zone["start"]))


@inlined
def chance(zone: Zone, squared_offset: float) -> float:
    """The chance that a thing so far from the axis brings the zone's primary about."""
    outside = (np.sqrt(squared_offset) - zone["radius"]) / zone["edge"]
    return float(zone["strength"] / (1 + np.exp(outside)) if outside < FADED else 0.0)


@compiled
def chance_at(zones: Zones, primary: int, channel: int, points: Points) -> Floats:
    """The chance that one thing of this channel, at each of these places, affords a primary."""
    chances = np.zeros(len(points))
    for zone in zones:
        if zone["primary"] == primary and zone["channel"] == channel:
            for at, point in enumerate(points):
                chances[at] = chance(zone, squared(offset(zone, point)))
    return chances
