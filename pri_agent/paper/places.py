"""Places and composite places (sections 4.2.2, 4.2.3 and 4.2.6)."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from pri_agent.messages import NO_PRIMARY, Floats, Ints
from pri_agent.paper.backmoving import Path, Positions
from pri_agent.paper.neurons import Singles, SingleTable

FURTHEST = 10  # the distance of the last primitive place
LONGEST_PATH = 2


class Places:
    """Numbers every place by its path, shortest first, and then by its final place.

    Final place 0 is the empty sequence. The others go by first interaction, then by distance.
    """

    def __init__(self, moves: Sequence[int], positions: Positions) -> None:
        self.moves = tuple(moves)
        self.finals = 1 + len(moves) * FURTHEST
        self.paths: list[Path] = [
            path for length in range(LONGEST_PATH + 1) for path in product(moves, repeat=length)
        ]
        self.count = len(self.paths) * self.finals
        self.short = (1 + len(moves)) * self.finals  # those with a path of at most one interaction
        self._runs = {
            path: slice(at * self.finals, (at + 1) * self.finals)
            for at, path in enumerate(self.paths)
        }
        ahead = np.append(0, np.tile(np.arange(FURTHEST) + 1, len(moves)))
        self.distance = np.concatenate([len(path) + ahead for path in self.paths], dtype=np.int32)
        starts = np.array([(*path, NO_PRIMARY)[0] for path in self.paths], np.int32)
        self.first = np.repeat(starts, self.finals)
        self.first[1 : self.finals] = np.repeat(moves, FURTHEST)
        self.of_position = np.array(
            [
                self.index((), sequence[0], min(distance, FURTHEST)) if sequence else 0
                for sequence, distance in zip(positions.sequences, positions.distance, strict=True)
            ],
            np.int32,
        )
        pairs = zip(self.of_position.tolist(), positions.sequences, strict=True)
        self._example: dict[int, Path] = dict(reversed(list(pairs)))

    def index(self, path: Path, first: int, distance: int) -> int:
        """The place [path; {first, distance}]."""
        return int(self._runs[path].start + self.moves.index(first) * FURTHEST + distance)

    def run(self, path: Path) -> slice | None:
        """The places that have this path, if any can."""
        return self._runs.get(path)

    def sequence(self, place: int) -> Path:
        """A place's path, and then the first of its final place's positions."""
        path, final = divmod(place, self.finals)
        return self.paths[path] + self._example.get(final, ())

    def holding(self, positions: Ints, certitudes: Floats) -> Singles:
        """For each primitive place, the greatest certitude among those of these positions in it."""
        greatest = np.zeros(self.finals)
        np.maximum.at(greatest, self.of_position[positions], certitudes)
        return greatest.astype(np.float32)

    def track(self, lists: SingleTable, enacted: int) -> SingleTable:
        """Take the enacted primary off the paths that start with it, and drop all other places."""
        tracked = np.zeros_like(lists)
        if enacted in self.moves:
            then = self._runs[enacted, self.moves[0]].start
            tracked[:, : self.finals] = lists[:, self._runs[enacted,]]
            tracked[:, self.finals : self.short] = lists[:, then : then + self.short - self.finals]
        return tracked
