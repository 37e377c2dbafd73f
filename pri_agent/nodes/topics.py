"""The agent's topics, and the messages that only nodes need."""

from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

from pri_agent.body import Body
from pri_agent.messages import (
    Enacted,
    Intended,
    Prediction,
    SignatureModel,
    SpaceModel,
    Surroundings,
)

T = TypeVar("T")

MOST_LEAD = 300  # cycles


@dataclass(frozen=True)
class Topic(Generic[T]):
    """A reliable topic that keeps its last `depth` messages for nodes that are slow or late."""

    name: str
    kind: type[T]
    depth: int = 1


class Snapshot(NamedTuple):
    """What one stage had learned after a cycle."""

    cycle: int
    stage: str
    data: bytes


class Start(NamedTuple):
    """The life that the nodes are about to live."""

    body: Body
    method: str
    seed: int
    age: int
    lead: int  # the uncommitted cycles that may lie behind a new intention
    snapshots: tuple[Snapshot, ...]


class Reached(NamedTuple):
    """How far a node has come."""

    cycle: int


BODY = Topic("body", Body)
START = Topic("start", Start)
INTENDED = Topic("intended", Intended)
ENACTED = Topic("enacted", Enacted, depth=MOST_LEAD + 1)
PREDICTION = Topic("prediction", Prediction)
SURROUNDINGS = Topic("surroundings", Surroundings)
SIGNATURE_MODEL = Topic("signature_model", SignatureModel)
SPACE_MODEL = Topic("space_model", SpaceModel)
SNAPSHOT = Topic("snapshot", Snapshot, depth=3)  # one from each stage
COMMITTED = Topic("committed", Reached)
ENDED = Topic("ended", Reached)
