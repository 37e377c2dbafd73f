"""The three stages of a cycle, and the chain that runs them in one process.

What a stage has learned depends only on its seed and on the messages that it was given, never on
`intend`. So a record of `Enacted` messages rebuilds it, and nodes live the same life as a chain.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import ClassVar, NamedTuple, Protocol

from pri_agent.body import Body
from pri_agent.coefficients import Coefficient
from pri_agent.loading import stage_classes
from pri_agent.messages import (
    Enacted,
    Intended,
    Prediction,
    SignatureModel,
    SpaceModel,
    Surroundings,
    awakening,
)
from pri_agent.methods import DEFAULT_METHOD as DEFAULT_METHOD
from pri_agent.methods import METHODS as METHODS
from pri_agent.methods import compose as compose
from pri_agent.state import State

# Raise this when a stage's state changes shape or meaning: older snapshots are then relived.
LEARNER_REVISION = 1


class Stage(Protocol):
    def snapshot(self) -> State:
        """Everything needed to go on from here, as plain numeric arrays."""

    def restore(self, state: State) -> None:
        """Become, from new, the stage that gave this snapshot."""


class SignatureStage(Stage, Protocol):
    """Mechanism M1: what affords each interaction."""

    model: SignatureModel

    def step(self, enacted: Enacted) -> Prediction: ...


class SpaceStage(Stage, Protocol):
    """Mechanism M2: how moves shift things, and where they are."""

    model: SpaceModel

    def step(self, prediction: Prediction, signatures: SignatureModel) -> Surroundings: ...


class DecisionStage(Stage, Protocol):
    """Mechanism M3: curiosity and exploitation. Valences enter here and nowhere else."""

    COEFFICIENTS: ClassVar[Mapping[str, Coefficient]]
    coefficients: Mapping[str, float]  # a value for each of those
    valences: Sequence[float]
    learning: bool

    def step(self, surroundings: Surroundings, space: SpaceModel) -> None: ...

    def intend(self) -> Intended:
        """Choose the next interaction. Asking again before the next step changes nothing."""


class Method(NamedTuple):
    """Makers of three stages that fit together, each called with a body and a seed."""

    signatures: Callable[[Body, int], SignatureStage]
    space: Callable[[Body, int], SpaceStage]
    decision: Callable[[Body, int], DecisionStage]


def find_method(name: str) -> Method:
    """The stages of a method. Raises InputError, with the reason, unless they fit together."""
    return Method(*stage_classes(name))


class Chain:
    """The three stages, called one after the other."""

    def __init__(self, body: Body, seed: int, method: str = DEFAULT_METHOD) -> None:
        makers = find_method(method)
        self.signatures = makers.signatures(body, seed)
        self.space = makers.space(body, seed)
        self.decision = makers.decision(body, seed)
        self.step(awakening(0))

    @property
    def stages(self) -> dict[str, Stage]:
        return {"signatures": self.signatures, "space": self.space, "decision": self.decision}

    def step(self, enacted: Enacted) -> None:
        prediction = self.signatures.step(enacted)
        self.surroundings = self.space.step(prediction, self.signatures.model)
        self.decision.step(self.surroundings, self.space.model)
