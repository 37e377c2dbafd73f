"""All that the learner is told about itself."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Integral, Real

from pri_agent.errors import InputError

MAX_PRIMARIES = 64
MAX_CELLS = 20_000
MAX_CHANNELS = 32
MAX_NEEDS = 16
MAX_VALENCE = 1e6  # either way, in files and parameters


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
class Need:
    """An internal state such as hunger: a level from 0 to 1 that the agent's motives follow.

    Args:
        rise: What each cycle adds to the level.
        eased_by: By primary, what enacting it takes off the level.
        valences: By primary, its valence at level 0 and at level 1.
        coefficients: The same for coefficients of the decision stage.
        start: The level at birth.
    """

    name: str
    rise: float
    eased_by: Mapping[str, float] = field(default_factory=dict, hash=False)
    valences: Mapping[str, tuple[float, float]] = field(default_factory=dict, hash=False)
    coefficients: Mapping[str, tuple[float, float]] = field(default_factory=dict, hash=False)
    start: float = 0.0

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not self.name:
            raise InputError(f"a need's name must be text, not {self.name!r}")
        for what in ("rise", "start"):
            level = number(f"the {what} of {self.name!r}", getattr(self, what), 0, 1)
            object.__setattr__(self, what, level)
        for what in ("eased_by", "valences", "coefficients"):
            given, place = getattr(self, what), f"the {what} of {self.name!r}"
            if not isinstance(given, Mapping):
                raise InputError(f"{place} must be a mapping by name, not {given!r}")
            values = {
                name: number(place, value, -1, 1) if what == "eased_by" else _span(place, value)
                for name, value in given.items()
            }
            object.__setattr__(self, what, values)


def number(what: str, value: object, least: float = -math.inf, most: float = math.inf) -> float:
    """A finite number within these bounds, or else an InputError."""
    real = float(value) if isinstance(value, Real) and not isinstance(value, bool) else math.nan
    if math.isfinite(real) and least <= real <= most:
        return real
    bounds = "" if (least, most) == (-math.inf, math.inf) else f" from {least:g} to {most:g}"
    raise InputError(f"{what} must be a number{bounds}, not {value!r}")


def _span(what: str, span: object) -> tuple[float, float]:
    if not isinstance(span, tuple | list) or len(span) != 2:
        raise InputError(f"{what} must be pairs, for level 0 and level 1, not {span!r}")
    return number(f"each of {what}", span[0]), number(f"each of {what}", span[1])


@dataclass(frozen=True)
class Body:
    """The agent's primaries and the size of its view, each in any order.

    Primaries that share an action are alternatives: intending one may enact another.
    """

    primaries: Sequence[Primary]
    cells: int
    channels: int
    needs: Sequence[Need] = ()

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
        self._check_needs()

    def _check_needs(self) -> None:
        needs = self.needs
        if not isinstance(needs, Sequence) or not all(isinstance(each, Need) for each in needs):
            raise InputError("a body's needs must be a list of Need objects")
        if len(needs) > MAX_NEEDS:
            raise InputError(f"a body has at most {MAX_NEEDS} needs, not {len(needs)}")
        object.__setattr__(self, "needs", tuple(needs))
        for index, need in enumerate(needs):
            for name in (*need.eased_by, *need.valences):
                self.index(name)
            for other in needs[:index]:
                if other.name == need.name:
                    raise InputError(f"two needs are named {need.name!r}")
                shared = [name for name in need.valences if name in other.valences]
                shared += [name for name in need.coefficients if name in other.coefficients]
                if shared:
                    raise InputError(
                        f"{shared[0]!r} cannot follow both {other.name!r} and {need.name!r}"
                    )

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
