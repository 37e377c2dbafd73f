"""Completing the interactional context (sections 4.1.1 and 5.1, Fig. 17)."""

import numpy as np

from pri_agent.messages import Floats
from pri_agent.paper.detection import MU
from pri_agent.paper.signatures import PaperSignatures


def completed_context(signatures: PaperSignatures) -> Floats:
    """By group and feature, 0 to 1: how surely each visual interaction would have been enacted.

    If an interaction is enactable then its object is there, and so is all that its signature
    designates, whichever primary that is associated with.
    """
    every, neurons = signatures.interactions, signatures.neurons
    certitudes = neurons.certitudes(signatures.context)
    enactable = np.flatnonzero(certitudes > MU)
    designated = np.maximum(
        neurons.weights[every.primaries :, enactable] @ certitudes[enactable], 0
    )
    completed: Floats = designated.astype(float) / (designated.max() or 1)
    completed[signatures.context[1:] - every.primaries] = 1
    return completed.reshape(every.groups, -1)
