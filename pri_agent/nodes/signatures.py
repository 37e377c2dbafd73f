"""The `signatures` node: from `enacted` to `prediction` and `signature_model`."""

from pri_agent.messages import Enacted, awakening
from pri_agent.nodes.base import run_node
from pri_agent.nodes.stage import ModelSender, StageNode
from pri_agent.nodes.topics import ENACTED, PREDICTION, SIGNATURE_MODEL, Start
from pri_agent.stages import find_method


class SignaturesNode(StageNode):
    def __init__(self, name: str) -> None:
        super().__init__(name, "signatures", self._begin)
        self._send_model = ModelSender(self, SIGNATURE_MODEL)
        self._send_prediction = self.sender(PREDICTION)

    def _begin(self, start: Start) -> None:
        self._signatures = find_method(start.method).signatures(start.body, start.seed)
        self.restore(self._signatures, start)
        self.listen(ENACTED, self._step)
        self._step(awakening(start.age))  # sets the ring going

    def _step(self, enacted: Enacted) -> None:
        if self.advance(enacted.cycle):
            prediction = self._signatures.step(enacted)
            self._send_model(self._signatures.model)
            self._send_prediction(prediction)
            self.send_snapshot_if_due()


def main() -> None:
    run_node(SignaturesNode, "signatures")


if __name__ == "__main__":
    main()
