"""Curiosity before there is a geometry: roam, and spin on the spot to see the view come back."""

import numpy as np

from pri_agent.body import Body

BOUT = 80  # cycles: a spin, then a walk
LONGEST_REPEAT = 22
VENTURE = 0.65  # share of a walk given to the actions whose results are least sure


class Babbling:
    """Its choices depend on the seed and the cycle alone, so it has no state to store."""

    def __init__(self, body: Body, seed: int) -> None:
        self._seed = seed
        alternatives = np.bincount(body.action_of)
        self._actions = len(alternatives)
        uncertain = alternatives == alternatives.max()
        self._uncertain = np.flatnonzero(uncertain)
        self._plain = np.flatnonzero(~uncertain) if not uncertain.all() else self._uncertain
        self._bout = -1

    def draw(self, cycle: int) -> tuple[int, int, float]:
        """An action to try, another in case that one is refused, and a number from 0 to 1."""
        bout, place = divmod(cycle, BOUT)
        if bout != self._bout:
            self._bout, self._draws = bout, self._draw_bout(bout)
        return self._draws[place]

    def _draw_bout(self, bout: int) -> list[tuple[int, int, float]]:
        rng = np.random.default_rng([self._seed, bout])
        plain = self._plain
        actions = np.where(
            rng.random(BOUT) < VENTURE, rng.choice(self._uncertain, BOUT), rng.choice(plain, BOUT)
        )
        # Each action in turn, and with it others, so that the angles are tied to each other.
        count = min(len(plain), 2 if len(plain) < 6 else 3)
        spun = [
            bout % len(plain),
            *rng.permutation(np.delete(np.arange(len(plain)), bout % len(plain))),
        ][:count]
        spin = np.repeat(plain[spun], rng.integers(4, LONGEST_REPEAT, count))[: BOUT // 2]
        actions[BOUT - len(spin) :] = spin
        return list(
            zip(
                actions.tolist(),
                rng.choice(plain, BOUT).tolist(),
                rng.random(BOUT).tolist(),
                strict=True,
            )
        )
