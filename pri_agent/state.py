"""A stage's state as named arrays, and ways to build it from the state of its parts."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pri_agent.messages import NO_INTS, Ints

State = Mapping[str, NDArray[Any]]


def gather(**parts: Any) -> State:
    """One state from arrays, numbers, named tuples, states and things that have a `snapshot`."""
    state: dict[str, NDArray[Any]] = {}
    for name, part in parts.items():
        if hasattr(part, "snapshot"):
            part = part.snapshot()
        elif hasattr(part, "_asdict"):
            part = part._asdict()
        if isinstance(part, Mapping):
            state |= {f"{name}.{key}": value for key, value in gather(**part).items()}
        elif part is not None:
            state[name] = np.array(part)
    return state


def part_of(state: State, name: str) -> dict[str, Any]:
    """What `gather` was given under this name, with single numbers as numbers."""
    return {
        key.removeprefix(f"{name}."): np.array(value)
        if np.ndim(value)
        else np.asarray(value).item()
        for key, value in state.items()
        if key.startswith(f"{name}.")
    }


def pack_rows(rows: Sequence[Ints]) -> tuple[Ints, Ints]:
    """Rows of unequal length as (start, values): row i is values[start[i]:start[i + 1]]."""
    return np.cumsum([0, *map(len, rows)], dtype=np.int32), np.concatenate([NO_INTS, *rows])


def unpack_rows(start: Ints, values: Ints) -> list[Ints]:
    return np.split(values, start[1:])[:-1]
