"""Keeps the best geometry so far. A new fit must first foresee views that it has never seen."""

import numpy as np
from threadpoolctl import ThreadpoolController

from pri_agent.body import Body
from pri_agent.messages import SignatureModel
from pri_agent.schedule import TICK
from pri_agent.space.fit import fit_geometry, foreseen
from pri_agent.space.geometry import Geometry, field_of
from pri_agent.state import State, gather, part_of
from pri_agent.views import Foresight, Recent

# Shares of the sightings after a move. A sharp, wide retina foresees 0.6 going straight and 0.4
# in a turn; a noisy 62° one 0.45 and 0.2.
LEAST_STRAIGHT = 0.25
LEAST_TURNING = 0.15

# Threads make these small solves slower, and their sums differ from one machine to the next.
_THREADS = ThreadpoolController()


class Survey:
    def __init__(self, body: Body) -> None:
        self._body = body
        self.geometry: Geometry | None = None
        self._candidate: Geometry | None = None
        self._candidate_age = 0
        self._visual_version = self._since = 0
        self._resting = False

    def update(self, recent: Recent, signatures: SignatureModel) -> None:
        """Call once for each cycle that is added to `recent`."""
        self._candidate_age += 1
        if signatures.since != self._since:
            self._since = signatures.since
            recent.drop_until(signatures.since)
            self.geometry = self._candidate = None
        if self._candidate is not None and self._candidate_age == TICK:
            self._judge(self._candidate, recent)
            self._candidate = None
        if signatures.visual_version > self._visual_version:
            self._visual_version, self._candidate_age = signatures.visual_version, 0
            # Fits are dear: with a geometry in hand, let every other occasion pass.
            self._resting = self.geometry is not None and not self._resting
            if self._resting:
                return
            with _THREADS.limit(limits=1):
                self._candidate = fit_geometry(
                    self._body, recent.views(), signatures, self.geometry
                )

    def _judge(self, candidate: Geometry, recent: Recent) -> None:
        foresight = Foresight(recent.views(TICK), self._body.cells, len(candidate.spin))
        hits = foreseen(candidate, field_of(candidate.cells), foresight)
        if self.geometry is not None:
            if hits.sum() > foreseen(self.geometry, field_of(self.geometry.cells), foresight).sum():
                self.geometry = candidate
            return
        turning = np.abs(candidate.spin - 1) > 0.1
        if all(
            hits[moves].sum() > least * foresight.sightings[moves].sum()
            for moves, least in ((turning, LEAST_TURNING), (~turning, LEAST_STRAIGHT))
        ):
            self.geometry = candidate

    def snapshot(self) -> State:
        counters = [self._candidate_age, self._visual_version, self._since, self._resting]
        return gather(geometry=self.geometry, candidate=self._candidate, counters=counters)

    def restore(self, state: State) -> None:
        self.geometry, self._candidate = (
            Geometry(**part) if (part := part_of(state, name)) else None
            for name in ("geometry", "candidate")
        )
        self._candidate_age, self._visual_version, self._since, self._resting = state[
            "counters"
        ].tolist()
