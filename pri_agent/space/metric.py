"""The space stage of the metric method."""

import numpy as np

from pri_agent.body import Body
from pri_agent.compiled import get_ready
from pri_agent.messages import (
    NO_INTS,
    NO_PRIMARY,
    Enacted,
    Prediction,
    SignatureModel,
    SpaceModel,
    Surroundings,
)
from pri_agent.schedule import primaries_due
from pri_agent.space.affordances import AffordanceFinder
from pri_agent.space.fit import same_turns
from pri_agent.space.geometry import Geometry, field_of
from pri_agent.space.memory import Memory, moved, with_felt
from pri_agent.space.recall import RADIUS, Recall, probe_spacing
from pri_agent.space.survey import Survey
from pri_agent.state import State, gather, part_of
from pri_agent.views import Recent


class MetricSpace:
    """Until a geometry is found it remembers nothing, and passes the signatures' certitudes on."""

    def __init__(self, body: Body, seed: int) -> None:
        get_ready()
        self._body = body
        self.model = SpaceModel()
        self._recent = Recent(body.channels)
        self._survey = Survey(body)
        self._plane: _Plane | None = None
        self._age = 0  # cycles of learning in this plane

    def step(self, prediction: Prediction, signatures: SignatureModel) -> Surroundings:
        enacted = prediction.enacted
        if self._plane is not None:
            self._plane.live(enacted)
        if enacted.learning:
            self._learn(enacted, signatures)
        head = enacted.cycle, enacted.primary, enacted.sighted, self.model.version
        plane = self._plane
        if plane is None:
            return Surroundings(*head, prediction.certitudes)
        memory = plane.memory
        return Surroundings(
            *head,
            plane.recall.primaries.certitudes(plane.context),
            memory.points.real.copy(),
            memory.points.imag.copy(),
            memory.channel,
            self._finder.find(memory),
        )

    def _learn(self, enacted: Enacted, signatures: SignatureModel) -> None:
        self._recent.add(enacted)
        self._age += 1
        before = self._survey.geometry
        self._survey.update(self._recent, signatures)
        geometry = self._survey.geometry
        if geometry is None:
            if before is not None:
                self._plane, self.model = None, SpaceModel(enacted.cycle)
            return
        if self._plane is None or not _alike(geometry, self._plane.geometry):
            # What was learned in another plane is useless, so relive the recent past in this one.
            self._plane, self._age = _Plane(self._body, geometry), 0
            for past in self._recent.cycles:
                self._plane.live(past)
        elif geometry is not before:
            self._plane.take(geometry)
        elif not primaries_due(self._age):
            return
        self._plane.recall.primaries.fit()
        self._publish(self._plane, self._plane.model(enacted.cycle))

    def _publish(self, plane: "_Plane", model: SpaceModel) -> None:
        self.model = model
        self._finder = AffordanceFinder(self._body, model)
        plane.erased = plane.recall.erased_by_each()

    def snapshot(self) -> State:
        return gather(
            model=self.model,
            recent=self._recent,
            survey=self._survey,
            plane=self._plane,
            age=self._age,
        )

    def restore(self, state: State) -> None:
        self._recent.restore(part_of(state, "recent"))
        self._survey.restore(part_of(state, "survey"))
        self._age = int(state["age"])
        self.model = SpaceModel(**part_of(state, "model"))
        if self._survey.geometry is not None:
            self._plane = _Plane(self._body, self._survey.geometry)
            self._plane.restore(part_of(state, "plane"))
            self._publish(self._plane, self.model)


def _alike(one: Geometry, other: Geometry) -> bool:
    if one is other:
        return True
    gaps = np.abs(one.cells - other.cells)
    return same_turns(one.spin, other.spin) and bool(np.mean(gaps < 0.3) > np.mean(gaps >= 0.3))


class _Plane:
    """A geometry, with what is remembered and what has been learned in it."""

    def __init__(self, body: Body, geometry: Geometry) -> None:
        self._body = body
        self.take(geometry)
        self.recall = Recall(body, probe_spacing(self._field))
        self.erased = self.recall.erased_by_each()
        self.memory, self.context, self._in_context = Memory(), NO_INTS, False

    def take(self, geometry: Geometry) -> None:
        self.geometry, self._field = geometry, field_of(geometry.cells)
        self._moves = list(zip(geometry.spin.tolist(), geometry.shift.tolist(), strict=True))
        actions = np.array(self._body.action_of)
        self._goes_ahead = np.isin(actions, actions[np.abs(geometry.shift - 1) < 0.1]).tolist()

    def live(self, enacted: Enacted) -> None:
        primary = enacted.primary
        if enacted.displaced:
            self.memory, self.context, self._in_context = Memory(), NO_INTS, False
        if primary == NO_PRIMARY:
            return
        if enacted.learning and self._in_context:
            self.recall.add(self.context, enacted, self._goes_ahead[primary])
        erased = self.erased[primary]
        if enacted.sighted:
            spin, shift = self._moves[primary]
            if spin != spin:  # after an unknown move, nothing is where it was
                self.memory, spin, shift = Memory(), 1 + 0j, 0j
            view = enacted.seen, enacted.unknown, self._body.channels
            self.memory = Memory(*moved(self.memory, erased, spin, shift, self._field, *view))
            self._in_context = True
        else:
            self._feel(primary)
        self.context = self.recall.context(self.memory)

    def _feel(self, primary: int) -> None:
        """Remember the object of a primary that stopped the agent, if it came as a surprise."""
        if self.recall.primaries.certitudes(self.context)[primary] < 0.8:
            primaries, channel, place, strength = self.recall.probes()
            own = np.flatnonzero(primaries == primary)
            if len(own):
                weights = strength[own] ** 2
                colour = channel[own[weights.argmax()]]
                self.memory = with_felt(
                    self.memory, np.average(place[own], weights=weights), colour
                )

    def model(self, version: int) -> SpaceModel:
        cells, spin, shift = self.geometry
        primary, channel, place, strength = self.recall.probes()
        still = self.recall.primaries.blind
        spin, shift = np.where(still, 1, spin), np.where(still, 0, shift)
        return SpaceModel(
            version,
            cells.real.copy(),
            cells.imag.copy(),
            shift.real.copy(),
            shift.imag.copy(),
            np.angle(spin),
            self.recall.primaries.order,
            self.recall.primaries.strength[:, -1].copy(),
            primary,
            channel,
            place.real.copy(),
            place.imag.copy(),
            strength,
            RADIUS * self.recall.spacing,
        )

    def snapshot(self) -> State:
        return gather(recall=self.recall, memory=self.memory, in_context=self._in_context)

    def restore(self, state: State) -> None:
        recall = part_of(state, "recall")
        self.recall = Recall(self._body, recall["spacing"])
        self.recall.restore(recall)
        self.memory = Memory(**part_of(state, "memory"))
        self.context, self._in_context = self.recall.context(self.memory), bool(state["in_context"])
