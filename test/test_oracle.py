"""The yardstick must be hard to beat."""

import numpy as np

from pri_sim.files import load_world
from pri_sim.oracle import Oracle


def test_the_all_knowing_planner_never_bumps_and_eats_every_few_steps():
    world = load_world("default", "shark", 0)
    oracle = Oracle(world)
    primaries = [world.act(oracle.choose())[0] for _ in range(1000)]
    assert world.body.index("bump") not in primaries
    assert np.take(world.body.valences, primaries).mean() > 10.5
