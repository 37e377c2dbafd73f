"""Primary and visual interactions, and the interactional context (sections 3.2 and 5.3.1)."""

import numpy as np

from pri_agent.body import Body
from pri_agent.messages import NO_INTS, NO_PRIMARY, Enacted, Ints


class Interactions:
    """Numbers the set I: the primaries, then each primary's group of visual interactions.

    A visual interaction is a feature seen while enacting a primary. If they are `merged`, the
    primary is ignored and there is one group.
    """

    def __init__(self, body: Body, merged: bool) -> None:
        self.merged = merged
        self.primaries = len(body.primaries)
        self.features = body.cells * body.channels
        self.groups = 1 if merged else self.primaries
        self.count = self.primaries + self.groups * self.features

    def group(self, primary: int) -> slice:
        """The visual interactions associated with a primary, in the order of their features."""
        first = self.primaries + (0 if self.merged else primary * self.features)
        return slice(first, first + self.features)

    def context(self, enacted: Enacted) -> Ints:
        """E_t: the interactions that were enacted."""
        if enacted.primary == NO_PRIMARY:
            return NO_INTS
        visual = self.group(enacted.primary).start + enacted.seen
        return np.concatenate([[enacted.primary], visual], dtype=np.int32)
