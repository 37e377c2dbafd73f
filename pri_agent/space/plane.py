"""A geometry in use: what is remembered in it, and what has been learned in it."""

import cmath

import numpy as np

from pri_agent.body import Body
from pri_agent.messages import NO_INTS, NO_PRIMARY, Enacted, SpaceModel
from pri_agent.space.geometry import Geometry, field_of
from pri_agent.space.memory import NO_SPOTS, Memory, Spots, updated, with_felt
from pri_agent.space.recall import Recall, probe_spacing
from pri_agent.space.sight import Sight, look
from pri_agent.state import State, gather, part_of

EXPECTED = 0.8  # a certitude


class Plane:
    def __init__(self, body: Body, geometry: Geometry) -> None:
        self._body = body
        self.take(geometry)
        self.recall = Recall(body, probe_spacing(self._field))
        self._forget()

    def _forget(self) -> None:
        self.memory, self.context, self._in_context = Memory(), NO_INTS, False

    def take(self, geometry: Geometry) -> None:
        """Change to a geometry so like the present one that all else still holds."""
        self.geometry, self._field = geometry, field_of(geometry.cells)
        self._moves = list(zip(geometry.spin.tolist(), geometry.shift.tolist(), strict=True))
        self._stops = (np.abs(geometry.shift) + np.abs(geometry.spin - 1) < 0.1).tolist()
        actions = np.array(self._body.action_of)
        self._goes_ahead = np.isin(actions, actions[np.abs(geometry.shift - 1) < 0.1]).tolist()

    def live(self, enacted: Enacted) -> None:
        if enacted.displaced:
            self._forget()
        if enacted.primary == NO_PRIMARY:
            return
        if enacted.learning and self._in_context:
            self.recall.add(self.context, enacted, self._goes_ahead[enacted.primary])
        # A second bump from the same pose is no new evidence.
        stopped = not enacted.sighted or self._stops[enacted.primary]
        self._in_context = not stopped
        if enacted.sighted:
            self._move(enacted, NO_SPOTS if stopped else self.recall.erased_by[enacted.primary])
        if stopped:
            self._feel(enacted.primary)
        self.context = self.recall.context(self.memory)

    def _move(self, enacted: Enacted, erased: Spots) -> None:
        spin, shift = self._moves[enacted.primary]
        memory = Memory() if cmath.isnan(spin) else self.memory
        places = (memory.points - shift) * spin.conjugate()
        radii, view = self.geometry.radii, (enacted.seen, enacted.unknown)
        sight = Sight(*look(self._field, radii, *view, places, memory.channel, enacted.cycle))
        self.memory = Memory(*updated(memory, erased, places, sight, radii))

    def _feel(self, primary: int) -> None:
        """Remember the object of a primary that stopped the agent, if it came as a surprise."""
        if self.recall.primaries.certitudes(self.context)[primary] < EXPECTED:
            for point, channel in self.recall.likeliest_object(primary):
                self.memory = with_felt(self.memory, point, channel)

    def model(self, version: int) -> SpaceModel:
        cells, spin, shift, _ = self.geometry
        primaries = self.recall.primaries
        spin, shift = np.where(primaries.blind, 1, spin), np.where(primaries.blind, 0, shift)
        primary, channel, place, strength = self.recall.probes()
        return SpaceModel(
            version=version,
            cell_x=cells.real.copy(),
            cell_y=cells.imag.copy(),
            move_x=shift.real.copy(),
            move_y=shift.imag.copy(),
            move_turn=np.angle(spin),
            order=primaries.order,
            leak=primaries.strength[:, -1].copy(),
            probe_primary=primary,
            probe_channel=channel,
            probe_x=place.real.copy(),
            probe_y=place.imag.copy(),
            probe_strength=strength,
            probe_radius=self.recall.probe_radius,
        )

    def snapshot(self) -> State:
        return gather(recall=self.recall, memory=self.memory, in_context=self._in_context)

    def restore(self, state: State) -> None:
        self.recall.restore(part_of(state, "recall"))
        self.memory = Memory(**part_of(state, "memory"))
        self.context, self._in_context = self.recall.context(self.memory), bool(state["in_context"])
