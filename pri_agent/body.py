"""All that the learner is told about itself."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral, Real

from pri_agent.errors import InputError

MAX_PRIMARIES = 64
MAX_CELLS = 20_000
MAX_CHANNELS = 32


@dataclass(frozen=True)
class Primary:
    """A primary interaction: an action with one of its results, and how much the agent likes it."""

    name: str
    action: str
    valence: float

    def __post_init__(self) -> None:
        for text in (self.name, self.action):
            if not isinstance(text, str) or not text:
                raise InputError(f"a primary's name and action must be text, not {text!r}")
        if not isinstance(self.valence, Real) or not math.isfinite(self.valence):
            raise InputError(f"the valence of {self.name!r} must be a number, not {self.valence!r}")
        object.__setattr__(self, "valence", float(self.valence))


@dataclass(frozen=True)
class Body:
    """The agent's primaries and the size of its view, each in any order.

    Primaries that share an action are alternatives: intending one may enact another.
    """

    primaries: Sequence[Primary]
    cells: int
    channels: int

    def __post_init__(self) -> None:
        object.__setattr__(self, "primaries", tuple(self.primaries))
        if not all(isinstance(primary, Primary) for primary in self.primaries):
            raise InputError("a body's primaries must be Primary objects")
        for what, count, most in (
            ("primaries", len(self.primaries), MAX_PRIMARIES),
            ("cells", self.cells, MAX_CELLS),
            ("channels", self.channels, MAX_CHANNELS),
        ):
            if not isinstance(count, Integral) or not 1 <= int(count) <= most:
                raise InputError(f"a body needs 1 to {most:,} {what}, not {count!r}")
        object.__setattr__(self, "cells", int(self.cells))
        object.__setattr__(self, "channels", int(self.channels))
        for name in self.names:
            if self.names.count(name) > 1:
                raise InputError(f"two primaries are named {name!r}")

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(primary.name for primary in self.primaries)

    @cached_property
    def valences(self) -> tuple[float, ...]:
        return tuple(primary.valence for primary in self.primaries)

    @cached_property
    def actions(self) -> tuple[str, ...]:
        """The distinct actions, in order of first mention."""
        return tuple(dict.fromkeys(primary.action for primary in self.primaries))

    @cached_property
    def action_of(self) -> tuple[int, ...]:
        """For each primary, the index of its action."""
        return tuple(self.actions.index(primary.action) for primary in self.primaries)

    def index(self, name: str) -> int:
        """The position of the primary with this name."""
        if name not in self.names:
            raise InputError(f"no primary is named {name!r}; there are {', '.join(self.names)}")
        return self.names.index(name)
