"""The topics between a simulator and whatever follows it."""

from typing import NamedTuple

from pri_agent.messages import Floats, Ints
from pri_agent.nodes.topics import Reached, Topic


class Thing(NamedTuple):
    """Something that lies in a simulated world."""

    kind: int
    x: float
    y: float


class Track(NamedTuple):
    """Consecutive cycles: the primary enacted in each, and where it left the body."""

    cycle: int  # the last of them
    primary: Ints
    x: Floats
    y: Floats
    things: tuple[Thing, ...]


TRACK = Topic("track", Track, depth=400)
MONITOR_READY = Topic("monitor_ready", Reached)
