"""The `spatial_memory` node: from `prediction` to `surroundings` and `space_model`."""

from pri_agent.messages import Prediction, SignatureModel
from pri_agent.nodes.base import run_node
from pri_agent.nodes.stage import ModelSender, Pairing, StageNode
from pri_agent.nodes.topics import PREDICTION, SIGNATURE_MODEL, SPACE_MODEL, SURROUNDINGS, Start
from pri_agent.stages import find_method


class SpatialMemoryNode(StageNode):
    def __init__(self, name: str) -> None:
        super().__init__(name, "space", self._begin)
        self._send_model = ModelSender(self, SPACE_MODEL)
        self._send_surroundings = self.sender(SURROUNDINGS)

    def _begin(self, start: Start) -> None:
        self._space = find_method(start.method).space(start.body, start.seed)
        self.restore(self._space, start)
        Pairing(self, PREDICTION, SIGNATURE_MODEL, lambda each: each.enacted.cycle, self._step)

    def _step(self, prediction: Prediction, signatures: SignatureModel) -> None:
        surroundings = self._space.step(prediction, signatures)
        self._send_model(self._space.model)
        self._send_surroundings(surroundings)
        self.send_snapshot_if_due()


def main() -> None:
    run_node(SpatialMemoryNode, "spatial_memory")


if __name__ == "__main__":
    main()
