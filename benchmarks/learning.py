"""How well the shark hunts in cycles 5,000 to 6,000, beside chance and an all-knowing planner.

.venv/bin/python benchmarks/learning.py [FIRST_SEED]
"""

import random
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

from pri_agent import Agent
from pri_sim.files import load_world
from pri_sim.oracle import Oracle
from pri_sim.world import World

HERE = Path(__file__).parent
CASES = [
    ("default", "shark"),
    ("default", "dogfish"),
    ("hall", "dogfish"),
    (HERE / "cases/yard.yaml", HERE / "cases/ray.yaml"),
    ("default", "polar"),
    ("default", "camera"),
]
COLUMNS = ["World", "Body", "Valence", "Worst seed", "Prey", "Bumps", "Most bumps"]
COLUMNS += ["Planner", "Share", "Random"]
SEEDS, CYCLES, SCORED = 20, 6000, 1000


def learner(world: World, seed: int) -> list[int]:
    body, agent, primaries = world.body, Agent(world.body, seed), []
    for _ in range(CYCLES):
        primary, features = world.act(body.action_of[body.index(agent.intend())])
        seen = None
        if features is not None:
            seen = np.zeros((body.cells, body.channels), bool)
            seen.flat[features] = True
        agent.experience(body.names[primary], seen)
        primaries.append(primary)
    return primaries


def oracle(world: World, seed: int) -> list[int]:
    planner = Oracle(world)
    return [world.act(planner.choose())[0] for _ in range(SCORED + 100)]


def chance(world: World, seed: int) -> list[int]:
    rng = random.Random(seed)
    return [world.act(rng.randrange(len(world.body.actions)))[0] for _ in range(CYCLES)]


def score(policy, case, seed: int) -> tuple[float, int, int]:
    """Valence per cycle, prey and bumps."""
    world = load_world(*case, seed)
    primaries = policy(world, seed)[-SCORED:]
    touched = [world.body_plan.touching.get(world.body.names[each]) for each in primaries]
    valence = np.take(world.body.valences, primaries).mean()
    return valence, touched.count("prey"), touched.count("wall")


def row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def main(first: int = 3000) -> None:
    print(f"Seeds {first}-{first + SEEDS - 1}. Prey and bumps are per 1,000 cycles.\n")
    row(*COLUMNS)
    row(*["---"] * len(COLUMNS))
    with ProcessPoolExecutor() as pool:
        for case in CASES:
            learned, planned, random_ = (
                np.array(list(pool.map(partial(score, policy, case), range(first, first + SEEDS))))
                for policy in (learner, oracle, chance)
            )
            valence, prey, bumps = learned.mean(0)
            best = planned[:, 0].mean()
            row(
                *(Path(name).stem for name in case),
                *(f"{valence:.2f}", f"{learned[:, 0].min():.2f}", f"{prey:.0f}"),
                *(f"{bumps:.1f}", f"{learned[:, 2].max():.0f}"),
                *(f"{best:.2f}", f"{valence / best:.1%}", f"{random_[:, 0].mean():.2f}"),
            )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
