"""What the nodes of the three stages have in common."""

from collections.abc import Callable
from typing import Generic, Protocol, TypeVar

from pri_agent.nodes.base import LifeNode
from pri_agent.nodes.topics import SNAPSHOT, Snapshot, Start, Topic
from pri_agent.snapshots import pack, snapshot_due, unpack
from pri_agent.stages import Stage


class Versioned(Protocol):
    @property
    def version(self) -> int: ...


Message = TypeVar("Message", bound=Versioned)
Model = TypeVar("Model", bound=Versioned)


class StageNode(LifeNode):
    """Restores a stage from the `start` message and sends its snapshots to the recorder."""

    def __init__(self, name: str, stage_name: str, begin: Callable[[Start], None]) -> None:
        super().__init__(name)
        self._stage_name = stage_name
        self._send_snapshot = self.sender(SNAPSHOT)
        self.await_start(begin)

    def restore(self, stage: Stage, start: Start) -> None:
        (data,) = [each.data for each in start.snapshots if each.stage == self._stage_name]
        stage.restore(unpack(data))
        self._stage, self._age = stage, start.age
        self.cycle = start.age - 1  # the first message is the awakening, which bears the age

    def send_snapshot_if_due(self) -> None:
        if self.cycle > self._age and snapshot_due(self.cycle):
            self._send_snapshot(
                Snapshot(self.cycle, self._stage_name, pack(self._stage.snapshot()))
            )


class ModelSender(Generic[Model]):
    """Sends a model whenever its version has changed."""

    def __init__(self, node: LifeNode, topic: Topic[Model]) -> None:
        self._send = node.sender(topic)
        self._version: int | None = None

    def __call__(self, model: Model) -> None:
        if model.version != self._version:
            self._version = model.version
            self._send(model)


class Pairing(Generic[Message, Model]):
    """Hands over each new cycle's message with the model that it names, whichever comes first."""

    def __init__(
        self,
        node: LifeNode,
        messages: Topic[Message],
        models: Topic[Model],
        cycle_of: Callable[[Message], int],
        take: Callable[[Message, Model], None],
    ) -> None:
        self._node, self._cycle_of, self._take = node, cycle_of, take
        self._message: Message | None = None
        self._model: Model | None = None
        node.listen(messages, self._on_message)
        node.listen(models, self._on_model)

    def _on_message(self, message: Message) -> None:
        if self._node.advance(self._cycle_of(message)):
            self._message = message
            self._pair()

    def _on_model(self, model: Model) -> None:
        if self._model is None or model.version > self._model.version:
            self._model = model
            self._pair()

    def _pair(self) -> None:
        message, model = self._message, self._model
        if message is not None and model is not None and message.version == model.version:
            self._message = None
            self._take(message, model)
