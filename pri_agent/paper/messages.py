"""The models of the paper's method. Each has a twin in `pri_msgs`, field for field."""

from typing import NamedTuple

import numpy as np

from pri_agent.messages import NO_FLOATS, NO_INTS, Floats, Ints


class PaperSignatureModel(NamedTuple):
    """The relevant weights of the signatures, numbered as in `Interactions`."""

    version: int = 0  # the cycle at which they were read
    merged: bool = False  # whether visual interactions are merged, and so have no signatures
    opposite: Ints = NO_INTS  # primaries by primaries: 1 where two are opposite
    bias: Floats = NO_FLOATS  # the same: a signature's bias plus its weight for the last primary
    # The signature of `interaction` gives this weight to the visual interaction `source`.
    interaction: Ints = NO_INTS
    source: Ints = NO_INTS
    weight: Floats = NO_FLOATS


class PaperSpaceModel(NamedTuple):
    """The positions of the observable space."""

    version: int = 0  # the cycle at which they were found
    # Position i is the sequence of primaries steps[start[i]:start[i + 1]].
    start: Ints = np.zeros(1, np.int32)
    steps: Ints = NO_INTS
    trouble: str = ""  # for the user: why nothing can be detected at a distance
