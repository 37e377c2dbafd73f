"""What an experiment is given: a set-up, the learners to compare, and a way to run their lives."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from pri_agent.messages import Floats
from pri_lab.experiments.subject import Setup, Subject

PAPER = "paper"


class Outcome(NamedTuple):
    """What came of one life. What never happened, or was never learned, is infinite."""

    values: Mapping[str, float]
    shown: Any = None  # for the picture


class Arm(NamedTuple):
    """Lives that differ only in their seed."""

    name: str
    trial: Callable[["Life"], Outcome]  # runs in another process
    method: str | None  # None for a yardstick that learns nothing
    seeds: range
    cycles: int


class Life(NamedTuple):
    setup: Setup
    arm: Arm
    seed: int

    @property
    def drawn(self) -> bool:
        """Whether this is the life that stands for its arm in the picture."""
        return self.seed == self.arm.seeds[0]

    def subject(self) -> Subject:
        assert self.arm.method is not None
        return Subject(self.setup, self.arm.method, self.seed)


@dataclass
class Row:
    """An arm's outcomes, by seed, and the figures that sum them up."""

    arm: Arm
    outcomes: Sequence[Outcome]
    figures: dict[str, float] = field(default_factory=dict)

    @property
    def keys(self) -> list[str]:
        first, *others = (outcome.values for outcome in self.outcomes)
        return [key for key in first if all(key in values for values in others)]

    @property
    def shown(self) -> Any:
        return self.outcomes[0].shown

    def values(self, key: str) -> Floats:
        return np.array([outcome.values[key] for outcome in self.outcomes], float)

    def means(self) -> dict[str, float]:
        return {key: float(self.values(key).mean()) for key in self.keys}

    def median(self, key: str) -> float:
        return float(np.median(self.values(key)))


@dataclass(frozen=True)
class Study:
    setup: Setup
    method: str  # the one that `figures` are for
    seeds: range
    cycles: int
    paper_seeds: range  # empty if the paper's method is not to be run for comparison
    run_jobs: Callable[[Sequence[Callable[[], Outcome]]], list[Outcome]]

    def newborn(self) -> Subject:
        """An agent in this process, for finding out what applies before any life is lived."""
        return Subject(self.setup, self.method, self.seeds[0])

    def arms(self, trial: Callable[[Life], Outcome]) -> list[Arm]:
        """The method under study, and then the paper's if it is wanted."""
        chosen = Arm(self.method, trial, self.method, self.seeds, self.cycles)
        return [chosen, *self.paper_arm(PAPER, trial)]

    def paper_arm(
        self, name: str, trial: Callable[[Life], Outcome], cycles: int | None = None
    ) -> list[Arm]:
        """An arm for comparison, or none."""
        arm = Arm(name, trial, PAPER, self.paper_seeds, cycles or self.cycles)
        return [arm] if self.paper_seeds else []

    def run(self, arms: Sequence[Arm]) -> list[Row]:
        # The longest lives go first, so that no core is left alone with one at the end.
        order = sorted(arms, key=lambda arm: (PAPER not in (arm.method or ""), -arm.cycles))
        lives = [Life(self.setup, arm, seed) for arm in order for seed in arm.seeds]
        outcomes = iter(self.run_jobs([partial(life.arm.trial, life) for life in lives]))
        rows = {arm: Row(arm, [next(outcomes) for _ in arm.seeds]) for arm in order}
        return [rows[arm] for arm in arms]
