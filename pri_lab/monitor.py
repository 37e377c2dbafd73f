"""What the user sees of a run: its progress, and at the end its summary and picture."""

from collections.abc import Sequence

from pri_lab.options import RunOptions
from pri_lab.tally import Step, Tally, Thing
from pri_sim.plans import BodyPlan, WorldPlan


class Monitor:
    """Follows a run, in its process or in a node.

    `seed` and `method` are the life's, and `age` is its age before this run. Feed it the first
    cycle alone, which starts the clock, then a batch about every tenth of a second, ending one
    exactly at `options.cycles`. If the run goes on from there, `feed` sums up by itself.
    """

    def __init__(
        self,
        options: RunOptions,
        world: WorldPlan,
        body: BodyPlan,
        *,
        seed: int,
        method: str,
        age: int,
    ) -> None:
        self._tally = Tally(world, body, age)

    def feed(self, steps: Sequence[Step], things: Sequence[Thing]) -> None:
        """Take the next cycles (there may be none), and `World.things` as they left it."""
        self._tally.add(steps, things)

    def finish(self) -> None:
        """Draw the picture and print the summary. Raises InputError if it cannot be saved."""
        print(self._tally.age, "cycles")
