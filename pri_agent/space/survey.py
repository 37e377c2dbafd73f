"""Keeps the best geometry so far. A new fit must first foresee views that it has never seen."""

import numpy as np
from threadpoolctl import ThreadpoolController

from pri_agent.body import Body
from pri_agent.messages import SignatureModel
from pri_agent.schedule import TICK
from pri_agent.space.fit import fit_geometry
from pri_agent.space.geometry import Geometry, foreseen
from pri_agent.state import State, gather, part_of
from pri_agent.views import Foresight, Recent

# The share of its claims that a first geometry must get right, by the cycles that it was fitted
# to. A sharp, wide retina reaches 0.55 and a noisy 62° one 0.35; a wrong guess from few spins can
# reach 0.3, so an early fit must be a good one.
CYCLES_FITTED, LEAST_SHARE = (1100, 2000), (0.42, 0.22)
BROKEN_SHARE = 0.12  # for any one primary
FEWEST_CLAIMS = 100
RETRY = 1000  # cycles, while there is no geometry

# Threads make these small solves slower, and their sums differ from one machine to the next.
_THREADS = ThreadpoolController()


class Survey:
    def __init__(self, body: Body) -> None:
        self._body = body
        self.geometry: Geometry | None = None
        self._candidate: Geometry | None = None
        self._waited = 0  # cycles since the last fit
        self._visual_version = self._since = 0
        self._resting = False

    def update(self, recent: Recent, signatures: SignatureModel) -> None:
        """Call once for each cycle that is added to `recent`."""
        self._waited += 1
        if signatures.since != self._since:
            # The signatures were surprised, by a new body or only by new surroundings.
            if self.geometry is not None and self._broken(self.geometry, recent):
                self.geometry = None
            self._since, self._candidate = signatures.since, None
            recent.drop_until(signatures.since)
        if self._candidate is not None and self._waited == TICK:
            if self._deserves(self._candidate, recent):
                self.geometry = self._candidate
            self._candidate = None
        fresh = signatures.visual_version > self._visual_version
        if fresh:
            self._visual_version = signatures.visual_version
            # Fits are dear: with a geometry in hand, let every other occasion pass.
            self._resting = self.geometry is not None and not self._resting
        overdue = (
            self.geometry is None and self._visual_version > self._since and self._waited >= RETRY
        )
        if (fresh and not self._resting) or overdue:
            with _THREADS.limit(limits=1):
                self._candidate = fit_geometry(
                    self._body, recent.views(), signatures, self.geometry
                )
            self._waited = 0

    def _foresight(self, recent: Recent, cycles: int) -> Foresight:
        return Foresight(recent.views(cycles), self._body.cells, len(self._body.primaries))

    def _deserves(self, candidate: Geometry, recent: Recent) -> bool:
        foresight = self._foresight(recent, TICK)
        hits, claims = map(np.sum, foreseen(candidate, foresight))
        if (rival := self.geometry) is not None:
            return bool(hits > foreseen(rival, foresight)[0].sum())
        least = np.interp(len(recent.cycles), CYCLES_FITTED, LEAST_SHARE)
        return bool(hits > least * max(claims, FEWEST_CLAIMS))

    def _broken(self, geometry: Geometry, recent: Recent) -> bool:
        foresight = self._foresight(recent, 2 * TICK)
        hits, claims = foreseen(geometry, foresight, lags=(1,))
        return bool(((claims >= FEWEST_CLAIMS) & (hits < BROKEN_SHARE * claims)).any())

    def snapshot(self) -> State:
        counters = [self._waited, self._visual_version, self._since, self._resting]
        return gather(geometry=self.geometry, candidate=self._candidate, counters=counters)

    def restore(self, state: State) -> None:
        self.geometry, self._candidate = (
            Geometry(**part) if (part := part_of(state, name)) else None
            for name in ("geometry", "candidate")
        )
        self._waited, self._visual_version, self._since, self._resting = state["counters"].tolist()
