"""The `decision` node: from `surroundings` to `intended`, as far ahead as `committed` allows."""

from pri_agent.messages import SpaceModel, Surroundings
from pri_agent.nodes.base import run_node
from pri_agent.nodes.stage import Pairing, StageNode
from pri_agent.nodes.topics import COMMITTED, INTENDED, SPACE_MODEL, SURROUNDINGS, Reached, Start
from pri_agent.stages import find_method


class DecisionNode(StageNode):
    def __init__(self, name: str) -> None:
        super().__init__(name, "decision", self._begin)
        self._send_intended = self.sender(INTENDED)
        self._ready = False

    def _begin(self, start: Start) -> None:
        self._decision = find_method(start.method).decision(start.body, start.seed)
        self.restore(self._decision, start)
        self._committed, self._lead = start.age, start.lead
        Pairing(self, SURROUNDINGS, SPACE_MODEL, lambda each: each.cycle, self._step)
        self.listen(COMMITTED, self._on_committed)

    def _step(self, surroundings: Surroundings, space: SpaceModel) -> None:
        self._decision.step(surroundings, space)
        self.send_snapshot_if_due()
        self._ready = True
        self._intend_if_allowed()

    def _on_committed(self, committed: Reached) -> None:
        self._committed = max(self._committed, committed.cycle)
        self._intend_if_allowed()

    def _intend_if_allowed(self) -> None:
        if self._ready and self.cycle - self._committed <= self._lead:
            self._ready = False
            self._send_intended(self._decision.intend())


def main() -> None:
    run_node(DecisionNode, "decision")


if __name__ == "__main__":
    main()
