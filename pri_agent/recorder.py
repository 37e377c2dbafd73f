"""Recording a life as it is lived."""

import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Self

from pri_agent.body import Body
from pri_agent.errors import InputError
from pri_agent.learners import Coefficients, new_header
from pri_agent.life import LifePath
from pri_agent.life_format import CHECKSUM, Mark, Row, Scribe
from pri_agent.life_writer import LifeWriter
from pri_agent.messages import NO_PRIMARY, Enacted
from pri_agent.snapshots import Snapshot, snapshot_cycles, take_snapshot
from pri_agent.stages import Chain, Method

# While cycles flow, `record` commits them. A thread, which would be slower, does so in a lull.
COMMIT_AFTER_S = 0.35
LULL_AFTER_S = 0.4
LULL_CHECK_S = 0.05


class Recorder:
    """Opens or creates a life as its one writer. With no path it only counts.

    Primaries are numbered as in `body`, and its valences and needs hold from here on, as do
    `coefficients`.
    """

    def __init__(
        self,
        path: LifePath | None,
        body: Body,
        method: str | None = None,
        seed: int | None = None,
        coefficients: Coefficients = None,
    ) -> None:
        self._writer = None if path is None else LifeWriter(path, body, method, seed, coefficients)
        self._life = self._writer.life if self._writer else None
        header = (
            self._writer.header if self._writer else new_header(body, method, seed, coefficients)
        )
        self.method, self.seed = header.method, header.seed
        self.first_motives = header.motives
        self.cycles, self._checksum = self._life.end if self._life else Mark()
        self._scribe = Scribe(header)
        self._rows: list[Row] = []
        self._oldest = 0.0  # when the first of those rows came
        self._gathering: dict[int, dict[str, bytes]] = {}
        self._snapshot: Snapshot | None = None
        self._mutex, self._closed = threading.RLock(), threading.Event()
        if self._writer:
            try:
                if not self._life:
                    self._writer.write(header, [], None)
            except BaseException:
                self._writer.close()
                raise
            threading.Thread(target=self._commit_in_lulls, daemon=True).start()

    @property
    def writes(self) -> bool:
        return self._writer is not None

    def resume(self) -> Chain:
        """The stages as the life left them when it was opened, awake in an unknown place."""
        header, life = self._scribe.header, self._life
        if life is None:
            return Chain(header.body, self.seed, self.method, header.motives)
        chain, relived = life.revive(header)
        if relived > snapshot_cycles(self.method):
            with self._mutex:
                self._snapshot = take_snapshot(chain, life.cycles)
                self.commit()
        return chain

    def record(self, enacted: Enacted) -> None:
        """Add the next cycle. An awakening is no cycle, and is passed over."""
        if enacted.primary == NO_PRIMARY:
            return
        with self._mutex:
            if self._closed.is_set():
                raise ValueError("the recorder is closed")
            if enacted.cycle != self.cycles + 1:
                raise ValueError(f"cycle {enacted.cycle} cannot follow cycle {self.cycles}")
            if self._writer:
                now = time.monotonic()
                if not self._rows:
                    self._oldest = now
                row = self._scribe.row(enacted, self._checksum)
                self._rows.append(row)
                self._checksum, self._scribe.learning = row[CHECKSUM], bool(enacted.learning)
            self.cycles += 1
            if self._rows and now - self._oldest > COMMIT_AFTER_S:
                self.commit()

    def record_valences(self, valences: Mapping[str, float]) -> None:
        """Note that these valences, by primary, hold from the next cycle on."""
        with self._mutex:
            self._scribe.motives = self._scribe.motives.with_valences(valences)

    def record_coefficients(self, coefficients: Mapping[str, float]) -> None:
        """The same for coefficients of the decision stage."""
        with self._mutex:
            self._scribe.motives = self._scribe.motives.with_coefficients(coefficients)

    def record_snapshot(self, cycle: int, stage_name: str, data: bytes) -> None:
        """Add one stage's packed state. It is stored once that cycle and all its stages are in."""
        if self._writer is None:
            return
        with self._mutex:
            stages = self._gathering.setdefault(cycle, {})
            stages[stage_name] = bytes(data)
            if stages.keys() >= set(Method._fields):
                self._snapshot = Snapshot(cycle, stages)
                self._gathering = {at: got for at, got in self._gathering.items() if at > cycle}

    def commit(self) -> None:
        """Put all that was recorded on the disk. If that fails, it is kept for another try."""
        with self._mutex:
            snapshot = self._snapshot
            if snapshot and snapshot.cycle > self.cycles:
                snapshot = None
            if self._writer and (self._rows or snapshot):
                self._writer.write(self._scribe.header, self._rows, snapshot)
                self._rows = []
                if snapshot:
                    self._snapshot = None

    def close(self) -> None:
        with self._mutex:
            self._closed.set()
            try:
                self.commit()
            finally:
                if self._writer:
                    self._writer.close()
                self._writer = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _commit_in_lulls(self) -> None:
        while not self._closed.wait(LULL_CHECK_S):
            # A fault comes back to the caller at its own next commit.
            with self._mutex, suppress(InputError):
                if time.monotonic() - self._oldest > LULL_AFTER_S:
                    self.commit()
