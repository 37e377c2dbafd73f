"""Either method's signatures as plain tables, and what an observer who knows the retina reads."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pri_agent.compiled import Flags, Points
from pri_agent.errors import InputError
from pri_agent.messages import Floats, Ints, SignatureModel
from pri_agent.paper.interactions import Interactions
from pri_agent.paper.messages import PaperSignatureModel
from pri_agent.paper.signatures import PaperSignatures
from pri_lab.experiments.subject import Setup, Subject

ANY = -1  # in place of a primary or a channel: the weight holds for all of them
COMPACT = 1.5  # cells: the sources of a reliable signature lie this near their barycentre


class Weights(NamedTuple):
    """One entry a weight: the signature that it belongs to, and the sighting that it is for."""

    primary: Ints
    cell: Ints  # ANY in the signature of the primary itself
    channel: Ints
    source_primary: Ints  # enacted with the sighting
    source_cell: Ints
    source_channel: Ints
    weight: Floats

    def where(self, chosen: Flags) -> "Weights":
        return Weights._make(column[chosen] for column in self)

    def of(self, primary: int, cell: int = ANY) -> "Weights":
        return self.where((self.primary == primary) & (self.cell == cell))

    def visual(self, primary: int) -> "Weights":
        """The positive weights of the visual interactions that go with a primary."""
        return self.where((self.primary == primary) & (self.cell != ANY) & (self.weight > 0))


def read_weights(subject: Subject) -> Weights:
    setup, stage, channels = subject.setup, subject.chain.signatures, subject.setup.body.channels
    # The paper's model is published seldom, and would be stale.
    model = stage.read(subject.age) if isinstance(stage, PaperSignatures) else stage.model
    if isinstance(model, PaperSignatureModel):
        every = Interactions(setup.body, model.merged)
        own, source = (
            np.unravel_index(
                np.maximum(each - every.primaries, 0), (every.groups, setup.body.cells, channels)
            )
            for each in (model.interaction, model.source)
        )
        primary = model.interaction < every.primaries
        columns = [
            np.where(primary, model.interaction, own[0]),
            *np.where(primary, ANY, own[1:]),
            np.where(model.merged, ANY, source[0]),
            *source[1:],
        ]
        return Weights._make([*columns, model.weight])
    if not isinstance(model, SignatureModel):
        raise InputError(f"this experiment cannot read signatures from a {type(model).__name__}")
    primaries = model.primary, ANY, ANY, ANY, *np.divmod(model.feature, channels), model.strength
    visual = model.move, model.cell, ANY, ANY, model.source, ANY, model.score
    parts = (np.broadcast_arrays(*part) for part in (primaries, visual))
    return Weights._make(map(np.concatenate, zip(*parts, strict=True)))


class Links(NamedTuple):
    """Figure 15: each reliable visual signature, from its barycentre to its own cell."""

    source: Points
    cell: Ints
    channel: Ints


def links(setup: Setup, weights: Weights, primary: int) -> Links:
    own = weights.visual(primary)
    names, which = np.unique([own.cell, own.channel], axis=1, return_inverse=True)
    which = which.ravel()
    strongest = np.zeros(names.shape[1])
    np.maximum.at(strongest, which, own.weight)
    high = np.where(own.weight >= strongest[which] / 3, own.weight, 0)
    places = setup.centres[own.source_cell]
    source = barycentres(which, places, high)
    spread = barycentres(which, np.abs(places - source[which]) + 0j, high).real
    reliable = spread < COMPACT * setup.grain
    return Links(source[reliable], *names[:, reliable])


def barycentres(which: NDArray[np.integer], places: Points, weights: Floats) -> Points:
    """For each number in `which`, the weighted mean of its places. NaN if it has no weight."""
    x, y, total = (np.bincount(which, weights * each) for each in (places.real, places.imag, 1))
    with np.errstate(invalid="ignore"):
        return np.asarray((x + 1j * y) / total)
