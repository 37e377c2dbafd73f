"""What an agent wants at one moment: its valences and coefficients, as its needs carry them."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any

from pri_agent.body import Body, Need, Primary
from pri_agent.coefficients import Coefficient, checked
from pri_agent.errors import InputError

# What a need carries takes this many values, since a decision stage may replan on every change.
STEPS = 8


@dataclass(frozen=True)
class Motives:
    """A value that never changes. Decision, recorder and monitor each follow it through a life."""

    body: Body
    chosen: Mapping[str, float] = field(default_factory=dict)  # the coefficients set by the user
    levels: Mapping[str, float] = field(default_factory=dict)  # by need; by default its start

    def __post_init__(self) -> None:
        levels = {need.name: self.levels.get(need.name, need.start) for need in self.body.needs}
        object.__setattr__(self, "levels", levels)

    def after(self, primary: int) -> "Motives":
        """The motives one cycle later, if this primary is enacted in it."""
        if not self.body.needs:
            return self
        name, levels = self.body.names[primary], {}
        for need in self.body.needs:
            level = self.levels[need.name] + need.rise - need.eased_by.get(name, 0)
            levels[need.name] = min(max(level, 0.0), 1.0)
        return Motives(self.body, self.chosen, levels)

    @cached_property
    def valences(self) -> tuple[float, ...]:
        """Those in force, for each primary."""
        return tuple(map(self._carried("valences").get, self.body.names, self.body.valences))

    @property
    def named_valences(self) -> dict[str, float]:
        return dict(zip(self.body.names, self.valences, strict=True))

    def coefficients(self, known: Mapping[str, Coefficient]) -> dict[str, float]:
        """Those in force, for a decision stage that knows these."""
        given = {**self.chosen, **self._carried("coefficients")}
        return {name: float(given.get(name, each.default)) for name, each in known.items()}

    def with_valences(self, valences: Mapping[str, float]) -> "Motives":
        primaries = list(self.body.primaries)
        for name, valence in self._free("valences", valences).items():
            index = self.body.index(name)
            primaries[index] = replace(primaries[index], valence=valence)
        return replace(self, body=replace(self.body, primaries=primaries))

    def with_coefficients(
        self, coefficients: Mapping[str, float], known: Mapping[str, Coefficient] | None = None
    ) -> "Motives":
        """With `known`, what a decision stage has, wrong names and values are refused."""
        free = self._free("coefficients", coefficients)
        if known is not None:
            free = {name: checked(name, value, known) for name, value in free.items()}
        return replace(self, chosen={**self.chosen, **free})

    def suited_to(self, known: Mapping[str, Coefficient], given: Mapping[str, float]) -> "Motives":
        """These motives at the start of a run, whose body and stage may have been edited since."""
        for need in self.body.needs:
            for name, span in need.coefficients.items():
                if name in given:
                    raise _follows(name, need)
                try:
                    for value in span:
                        checked(name, value, known)
                except InputError as error:
                    raise InputError(f"the body's need {need.name!r}: {error}") from None
        free = known.keys() - self._carried("coefficients").keys()
        kept = {name: value for name, value in self.chosen.items() if name in free}
        return replace(self, chosen={}).with_coefficients({**kept, **given}, known)

    def to_settings(self) -> dict[str, Any]:
        """As a life stores them."""
        body = self.body
        needs = [asdict(need) | {"level": self.levels[need.name]} for need in body.needs]
        extras = {"coefficients": dict(self.chosen), "needs": needs}
        return {
            "order": body.names,
            "valences": dict(zip(body.names, body.valences, strict=True)),
            **{key: value for key, value in extras.items() if value},
        }

    @classmethod
    def from_settings(
        cls, settings: Mapping[str, Any], actions: Mapping[str, str], cells: int, channels: int
    ) -> "Motives":
        """The primaries come in the order of `actions`."""
        primaries = [Primary(name, actions[name], settings["valences"][name]) for name in actions]
        stored = settings.get("needs", [])
        needs = [Need(*(each[key] for key in Need.__annotations__)) for each in stored]
        return cls(
            Body(primaries, cells, channels, needs),
            {name: float(value) for name, value in dict(settings.get("coefficients", {})).items()},
            {each["name"]: min(max(0.0, float(each["level"])), 1.0) for each in stored},
        )

    def _carried(self, what: str) -> dict[str, float]:
        values = {}
        for need in self.body.needs:
            share = round(self.levels[need.name] * (STEPS - 1)) / (STEPS - 1)
            for name, (at_0, at_1) in getattr(need, what).items():
                values[name] = at_1 if share == 1 else at_0 + share * (at_1 - at_0)
        return values

    def _free(self, what: str, given: Mapping[str, float]) -> dict[str, float]:
        """Those that no need carries. The others may only be restated."""
        if not isinstance(given, Mapping):
            raise InputError(f"{what} must map names to numbers, not be {given!r}")
        carried = self._carried(what)
        for need in self.body.needs:
            for name in getattr(need, what):
                if name in given and given[name] != carried[name]:
                    raise _follows(name, need)
        return {name: value for name, value in given.items() if name not in carried}


def _follows(name: str, need: Need) -> InputError:
    return InputError(f"{name!r} follows the need {need.name!r}, so it cannot be set")
