"""What is kept of a run for its summary and its picture, however long it lasts."""

from bisect import bisect_right
from collections import Counter, deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from pri_sim.plans import BodyPlan, WorldPlan

Step = tuple[int, float, float]  # the primary enacted, and the x and y where it left the agent
Thing = tuple[int, float, float]  # the kind, x and y of a disc, as in `World.things`

WINDOW = 1000  # the cycles that figures are taken over
PATH_CYCLES = 300  # the longest path that stays readable
SMOOTHING = 200  # the cycles averaged in an early point of the curve
MARK_GROWTH = 100  # marks are 1% of the run apart: under 3,000 in a year at full speed


@dataclass(frozen=True)
class Figures:
    """How a stretch of one cycle or more went."""

    cycles: int
    valence: float  # per cycle
    prey: float  # per 1,000 cycles
    bumps: float  # per 1,000 cycles


class Tally:
    """The first and last steps of a run, and ever sparser marks in between."""

    def __init__(self, world: WorldPlan, body: BodyPlan, age: int) -> None:
        self.world, self.body, self.first_age = world, body.body, age
        kinds = {kind.name: kind for kind in world.kinds}
        touched = {
            self.body.index(primary): kinds[kind]
            for primary, kind in body.touching.items()
            if kind in kinds
        }
        self.meals = {primary for primary, kind in touched.items() if kind.eaten}
        self.bumps = {primary for primary, kind in touched.items() if kind.solid}

        self.lived = 0
        self.early: list[Step] = []
        self.recent: deque[Step] = deque(maxlen=WINDOW)
        self.early_things: Sequence[Thing] = ()
        self.things: Sequence[Thing] = ()
        self._counts = [0] * len(self.body.primaries)
        self._marks = {0: tuple(self._counts)}  # by cycles lived: the counts so far
        self._next_mark = 1

    @property
    def age(self) -> int:
        return self.first_age + self.lived

    def add(self, steps: Sequence[Step], things: Sequence[Thing]) -> None:
        if not self.early:
            self.early_things = things
        self.early += steps[: PATH_CYCLES - len(self.early)]
        self.recent += steps
        self.things = things
        for primary, _, _ in steps:
            self._counts[primary] += 1
            self.lived += 1
            if self.lived == self._next_mark:
                self._marks[self.lived] = tuple(self._counts)
                self._next_mark += 1 + self.lived // MARK_GROWTH

    def count(self, steps: Iterable[Step]) -> list[int]:
        """How often each primary was enacted."""
        counts = Counter(primary for primary, _, _ in steps)
        return [counts[primary] for primary in range(len(self.body.primaries))]

    def figures(self, counts: Sequence[int]) -> Figures:
        cycles = sum(counts)
        valences = zip(counts, self.body.valences, strict=True)
        return Figures(
            cycles,
            sum(count / cycles * valence for count, valence in valences),
            sum(counts[primary] for primary in self.meals) * 1000 / cycles,
            sum(counts[primary] for primary in self.bumps) * 1000 / cycles,
        )

    def curve(self) -> list[tuple[int, Figures]]:
        """Ages, each with the figures of the stretch before it. Stretches lengthen with age."""
        marks = {**self._marks, self.lived: tuple(self._counts)}
        ends = list(marks)
        shortest = min(1 + self.lived // 10, SMOOTHING)
        points = []
        for end in ends:
            if end >= shortest:
                start = ends[bisect_right(ends, end - max(shortest, end // 10)) - 1]
                counts = [b - a for a, b in zip(marks[start], marks[end], strict=True)]
                points.append((self.first_age + end, self.figures(counts)))
        return points
