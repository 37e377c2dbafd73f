"""The numbers that shape a decision stage's choices, and that users may change as it runs."""

from collections.abc import Mapping
from typing import NamedTuple


class Coefficient(NamedTuple):
    default: float
    least: float
    most: float
    meaning: str


def defaults(coefficients: Mapping[str, Coefficient]) -> dict[str, float]:
    return {name: each.default for name, each in coefficients.items()}
