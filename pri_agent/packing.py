"""States and models as bytes. Unpacking runs no code."""

import io
import json
import zipfile
from typing import Any, NamedTuple

import numpy as np

from pri_agent.errors import InputError
from pri_agent.state import State

CONTAINERS = {kind.__name__: kind for kind in (list, tuple, dict)}


class NoModel(NamedTuple):
    """What follows a stage that gives no model."""

    version: int = 0


class PackedModel(NamedTuple):
    """How a model with no twin crosses ROS."""

    version: int
    data: bytes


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


def is_shipped(model: type) -> bool:
    """Whether a model's class is one of ours, and so has a twin in `pri_msgs`."""
    return model.__module__.startswith("pri_agent.") and model is not NoModel


def pack_model(model: Any) -> PackedModel:
    """Arrays go into the archive, and the rest, which says where they belong, as JSON."""
    arrays: dict[str, Any] = {}

    def described(value: Any) -> Any:
        if isinstance(value, np.ndarray | np.generic) and not value.dtype.hasobject:
            arrays[key := str(len(arrays))] = value
            return ["array" if isinstance(value, np.ndarray) else "scalar", key]
        if type(value) in CONTAINERS.values():
            items = value.items() if isinstance(value, dict) else value
            return [type(value).__name__, [described(item) for item in items]]
        if value is None or type(value) in (bool, int, float, str):
            return value
        raise InputError(
            "a model holds numbers, text and NumPy arrays of those, alone or in lists, tuples and "
            f"dicts, but no {type(value).__name__}"
        )

    layout = json.dumps(described(tuple(model))).encode()
    return PackedModel(int(model.version), pack({**arrays, "layout": np.array(layout)}))


def unpack_model(kind: type, packed: PackedModel) -> Any:
    arrays = unpack(packed.data)

    def built(description: Any) -> Any:
        if not isinstance(description, list):
            return description
        form, content = description
        if form in CONTAINERS:
            return CONTAINERS[form](map(built, content))
        return arrays[content] if form == "array" else arrays[content][()]

    return kind(*built(json.loads(arrays["layout"].item())))
