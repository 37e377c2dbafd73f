"""Alternative and opposite interactions, learned from intended against enacted (section 3.2)."""

import numpy as np

from pri_agent.compiled import Flags
from pri_agent.messages import NO_PRIMARY, Enacted
from pri_agent.paper.neurons import Singles


class Alternatives:
    def __init__(self, primaries: int) -> None:
        self.instead = np.zeros((primaries, primaries), bool)  # [i, j]: j was enacted instead of i

    @property
    def opposite(self) -> Flags:
        """[i, j]: each is an alternative of the other."""
        return self.instead & self.instead.T

    def judge(self, enacted: Enacted) -> Singles:
        """Learn from a cycle, and give res(i, t) of each primary: 1, -1, or 0 if it was not put."""
        results = np.zeros(len(self.instead), np.float32)
        if enacted.intended not in (NO_PRIMARY, enacted.primary):
            self.instead[enacted.intended, enacted.primary] = True
            results[enacted.intended] = -1
        results[self.opposite[enacted.primary]] = -1
        results[enacted.primary] = 1
        return results
