"""Format 1 of a life, which every later release must open. docs/life.md is its specification."""

import json
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Final, NamedTuple

import numpy as np

from pri_agent.body import Body, Primary
from pri_agent.errors import InputError
from pri_agent.messages import NO_INTS, NO_PRIMARY, Enacted, Ints

APPLICATION_ID = int.from_bytes(b"PRIL", "big")
FORMAT_VERSION = 1
KIND = "interactions"
INDEX = np.dtype("<i4")

SCHEMA = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
CREATE TABLE life (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE cycles (
    cycle INTEGER PRIMARY KEY,
    intended TEXT,
    enacted TEXT NOT NULL,
    learning INTEGER NOT NULL,
    displaced INTEGER NOT NULL,
    seen BLOB,
    unknown BLOB,
    settings TEXT,
    checksum INTEGER NOT NULL
);
CREATE INDEX changes ON cycles (cycle) WHERE settings IS NOT NULL;
CREATE TABLE snapshots (
    stage TEXT PRIMARY KEY,
    cycle INTEGER NOT NULL,
    learner TEXT NOT NULL,
    data BLOB NOT NULL
);
"""
COLUMNS = "cycle, intended, enacted, learning, displaced, seen, unknown, settings, checksum"

# The columns above, in a plain tuple: one is made on every cycle.
Row = tuple[int, str | None, str, int, int, bytes | None, bytes | None, str | None, int]
CYCLE: Final = 0
SEEN: Final = 5
UNKNOWN: Final = 6
CHECKSUM: Final = 8


class Mark(NamedTuple):
    """A point in a life. The checksum covers every cycle up to it."""

    cycle: int = 0
    checksum: int = 0


@dataclass(frozen=True)
class Header:
    """The `life` table: who lives, and with what settings at present."""

    body: Body
    method: str
    seed: int
    learning: bool = True

    @property
    def settings(self) -> dict[str, Any]:
        body = self.body
        return {"order": body.names, "valences": dict(zip(body.names, body.valences, strict=True))}

    def to_table(self) -> dict[str, str]:
        actions = {primary.name: primary.action for primary in self.body.primaries}
        values = {
            "kind": KIND,
            "body": {"actions": actions, "cells": self.body.cells, "channels": self.body.channels},
            "method": self.method,
            "seed": self.seed,
            "settings": self.settings,
            "learning": self.learning,
        }
        return {key: json.dumps(value, sort_keys=True) for key, value in values.items()}

    @classmethod
    def from_table(cls, table: Mapping[str, str]) -> "Header":
        values = {key: json.loads(value) for key, value in table.items()}
        body, settings = values["body"], values["settings"]
        primaries = [
            Primary(name, body["actions"][name], settings["valences"][name])
            for name in settings["order"]
        ]
        return cls(
            Body(primaries, body["cells"], body["channels"]),
            str(values["method"]),
            int(values["seed"]),
            bool(values["learning"]),
        )


class Scribe:
    """Turns one sitting's cycles into rows. Its first row states the settings, as do changes."""

    def __init__(self, header: Header) -> None:
        self.header = header
        self._stated: Body | None = None

    def set_valences(self, valences: Mapping[str, float]) -> None:
        """Change some valences from the next cycle on."""
        body = self.header.body
        primaries = list(body.primaries)
        for name, valence in valences.items():
            index = body.index(name)
            primaries[index] = replace(primaries[index], valence=valence)
        if tuple(primaries) != body.primaries:
            self.header = replace(self.header, body=replace(body, primaries=primaries))

    def row(self, enacted: Enacted, previous_checksum: int) -> Row:
        body, settings = self.header.body, None
        if body is not self._stated:
            settings, self._stated = json.dumps(self.header.settings, sort_keys=True), body
        fields = (
            int(enacted.cycle),
            None if enacted.intended == NO_PRIMARY else body.names[enacted.intended],
            body.names[enacted.primary],
            int(enacted.learning),
            int(enacted.displaced),
            _blob(enacted.seen) if enacted.sighted else None,
            _blob(enacted.unknown) if len(enacted.unknown) else None,
            settings,
        )
        return (*fields, checksum(fields, previous_checksum))


def checksum(row: tuple[Any, ...], previous: int) -> int:
    cycle, intended, enacted, learning, displaced, seen, unknown, settings = row[:8]
    size = -1 if seen is None else len(seen)
    text = f"{cycle},{intended or ''},{enacted},{learning},{displaced},{size},{settings or ''}"
    return zlib.crc32(text.encode() + (seen or b"") + (unknown or b""), previous)


def enacted_from_row(row: Row, body: Body) -> Enacted:
    """The cycle in a row, its primaries numbered as this body lists them."""
    cycle, intended, enacted, learning, displaced, seen, unknown, _, _ = row
    return Enacted(
        cycle,
        NO_PRIMARY if intended is None else body.index(intended),
        body.index(enacted),
        seen is not None,
        _indices(seen, body.cells * body.channels),
        _indices(unknown, body.cells),
        bool(learning),
        bool(displaced),
    )


def _blob(indices: Ints) -> bytes:
    return np.asarray(indices, INDEX).tobytes()


def _indices(blob: bytes | None, bound: int) -> Ints:
    if not blob:
        return NO_INTS
    # Compiled stages trust their indices. Read as unsigned, negative ones are too large as well.
    indices = np.frombuffer(blob, "<u4")
    if indices.max() >= bound:
        raise InputError("a view is larger than the body's")
    return indices.astype(np.int32)
