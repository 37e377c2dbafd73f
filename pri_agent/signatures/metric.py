"""The signature stage of the metric method."""

import numpy as np

from pri_agent.body import Body
from pri_agent.compiled import get_ready
from pri_agent.messages import NO_INTS, Enacted, Prediction, SignatureModel
from pri_agent.schedule import TICK, primaries_due, visual_due
from pri_agent.signatures.primary import PrimarySignatures
from pri_agent.signatures.visual import visual_signatures
from pri_agent.state import State, gather, part_of
from pri_agent.views import Foresight, Recent

CHECK_EVERY, CHECKED_CYCLES = 4 * TICK, 2 * TICK
FEWEST_TRIALS = 10
FEWEST_SIGHTINGS = 150
COLLAPSE = 0.38  # of a move's usual foresight


class MetricSignatures:
    """Learns from the view alone, and starts again if moves stop doing what they did."""

    GIVES = SignatureModel

    def __init__(self, body: Body, seed: int) -> None:
        get_ready()
        self._body = body
        self.model = SignatureModel()
        self._recent = Recent(body)
        self._primaries = PrimarySignatures(body)
        self._context = NO_INTS
        self._in_context = False
        self._age = 0
        self._usual_foresight = np.zeros(len(body.primaries))

    def step(self, enacted: Enacted) -> Prediction:
        if enacted.displaced:
            self._context, self._in_context = NO_INTS, False
        if enacted.learning:
            self._learn(enacted)
        if enacted.sighted:
            self._context, self._in_context = enacted.seen, True
        return Prediction(enacted, self.model.version, self._primaries.certitudes(self._context))

    def _learn(self, enacted: Enacted) -> None:
        if self._in_context:
            self._primaries.add(self._context, enacted)
        self._recent.add(enacted)
        self._age += 1
        if self._age % TICK:
            return
        body, cycle = self._body, enacted.cycle
        if self._age % CHECK_EVERY == 0 and self._surprised():
            self._recent.drop_until(cycle)
            self._age = 0
            self._usual_foresight[:] = 0
            self.model = SignatureModel(cycle, since=cycle)
        elif visual_due(self._age):
            move, cell, source, score = visual_signatures(
                self._recent.views(), body.cells, body.channels
            )
            self.model = self.model._replace(
                version=cycle,
                visual_version=cycle,
                move=move,
                cell=cell,
                source=source,
                score=score,
            )
        if primaries_due(self._age):
            self._primaries.fit()
            strength = self._primaries.strength[:, :-1]
            primary, feature = np.array(np.nonzero(strength), np.int32)
            self.model = self.model._replace(
                version=cycle, primary=primary, feature=feature, strength=strength[primary, feature]
            )

    def _surprised(self) -> bool:
        """Whether some move's visual signatures foresee far less than they used to."""
        model, primaries = self.model, len(self._body.primaries)
        if not model.visual_version:
            return False
        # Each cell's sources come best first.
        _, best = np.unique(model.move * self._body.cells + model.cell, return_index=True)
        sources = np.full((primaries + 1, self._body.cells), -1, np.int32)
        sources[model.move[best], model.cell[best]] = model.source[best]
        # Only views that they were not fitted to, or they would seem to start well and collapse.
        unseen = min(CHECKED_CYCLES, self._recent.cycles[-1].cycle - model.visual_version)
        foresight = Foresight(self._recent.views(unseen), self._body.cells, primaries)
        share = foresight.hits_by_primary(sources) / np.maximum(foresight.sightings, 1)
        judged = (foresight.trials >= FEWEST_TRIALS) & (foresight.sightings >= FEWEST_SIGHTINGS)
        usual = self._usual_foresight
        surprised = judged & (usual > 0.2) & (share < COLLAPSE * usual)
        usual[judged] += (share - usual)[judged] * np.where(usual > 0, 0.25, 1)[judged]
        return bool(surprised.any())

    def snapshot(self) -> State:
        return gather(
            model=self.model,
            recent=self._recent,
            primaries=self._primaries,
            context=self._context,
            in_context=self._in_context,
            age=self._age,
            usual_foresight=self._usual_foresight,
        )

    def restore(self, state: State) -> None:
        self.model = SignatureModel(**part_of(state, "model"))
        self._recent.restore(part_of(state, "recent"))
        self._primaries.restore(part_of(state, "primaries"))
        self._context, self._in_context = state["context"].copy(), bool(state["in_context"])
        self._age = int(state["age"])
        self._usual_foresight = state["usual_foresight"].copy()
