"""Snapshots of what the stages have learned: a cache that saves reliving a whole life."""

import io
import json
import zipfile
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from pri_agent import stages
from pri_agent.life_format import Header
from pri_agent.messages import Enacted, awakening
from pri_agent.stages import Chain
from pri_agent.state import State

SNAPSHOT_CYCLES = 5_000


class Snapshot(NamedTuple):
    """Every stage's packed state after one cycle."""

    cycle: int
    stages: Mapping[str, bytes]


def snapshot_due(cycle: int) -> bool:
    return cycle > 0 and cycle % SNAPSHOT_CYCLES == 0


def pack(state: State) -> bytes:
    """A state as an .npz archive. The same state gives the same bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, array in state.items():
            with archive.open(f"{name}.npy", "w") as member:
                np.save(member, array, allow_pickle=False)
    return buffer.getvalue()


def unpack(data: bytes) -> State:
    with np.load(io.BytesIO(data), allow_pickle=False) as arrays:
        return dict(arrays)


def take_snapshot(chain: Chain, cycle: int) -> Snapshot:
    return Snapshot(cycle, {name: pack(stage.snapshot()) for name, stage in chain.stages.items()})


def learner_key(header: Header) -> str:
    """All that a snapshot depends on, apart from the record."""
    return json.dumps([stages.LEARNER_REVISION, header.method, header.seed, header.body.names])


def revive(
    header: Header, snapshot: Snapshot | None, cycles_after: Callable[[int], Iterable[Enacted]]
) -> tuple[Chain, int]:
    """The stages at the end of a record, awake in an unknown place, and the cycles relived."""
    chain, age = Chain(header.body, header.seed, header.method), 0
    if snapshot:
        # A cache may be damaged in any way at all: the record is then relived from its start.
        with suppress(Exception):
            restored = Chain(header.body, header.seed, header.method)
            for name, stage in restored.stages.items():
                stage.restore(unpack(snapshot.stages[name]))
            chain, age = restored, snapshot.cycle
    start = age
    for enacted in cycles_after(start):
        chain.step(enacted)
        age = enacted.cycle
    chain.decision.valences = header.body.valences
    chain.decision.learning = header.learning
    chain.step(awakening(age))
    return chain, age - start
