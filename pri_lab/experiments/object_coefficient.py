"""How the weight given to distance shapes the way to a prey beside a wall (Figure 22)."""

import cmath
import itertools
import math
from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
from matplotlib.figure import Figure

from pri_agent.coefficients import Coefficient
from pri_agent.errors import InputError
from pri_lab.experiments.arena import Arena, Scene, check_prey
from pri_lab.experiments.drawing import name_row, page
from pri_lab.experiments.drawing_scenes import draw_scene, scene_legend
from pri_lab.experiments.hiding import Hiding
from pri_lab.experiments.report import Measure, Report
from pri_lab.experiments.study import Life, Outcome, Row, Study
from pri_lab.experiments.subject import Setup

TRIALS = 20  # for each life and coefficient
CLEARANCE = 2.5  # steps to the walls around, which are what repel in the paper
GAMMAS = {0.1: "repelled", 0.3: "repelled", 0.6: "reached", 1.0: "reached", 2.0: "turns late"}


def _key(name: str, gamma: float) -> str:
    return f"{name}_at_{gamma:g}".replace(".", "_")


MEASURES = [
    Measure(_key(name, gamma), f"{heading}, gamma {gamma:g}", form, told if form == ".0%" else "")
    for name, heading, form in (("reached", "Reached", ".0%"), ("bumps", "Bumps a trial", ".2f"))
    for gamma, told in GAMMAS.items()
]


def run(study: Study) -> Report:
    check_prey(study.setup, "object-coefficient")
    subject = study.newborn()
    _coefficients(subject.chain.decision.COEFFICIENTS, 1)
    if _beside_wall(Arena(subject, 0), np.random.default_rng(0), 1) is None:
        raise InputError("object-coefficient: this body cannot be shown a prey beside a wall")
    rows = study.run([*study.arms(_trial), *study.staged_arm(_trial)])
    for row in rows:
        row.figures = row.means()
    notes = [
        f"Each life has the same {TRIALS} random trials for each gamma, with learning off. In the"
        " paper a thing d interactions away weighs exp(-gamma d). A decision stage that has a"
        " discount instead is given exp(-gamma), or the nearest that it allows."
    ]
    return Report(MEASURES, rows, partial(_draw, study.setup, rows), notes)


def _coefficients(offered: Mapping[str, Coefficient], gamma: float) -> dict[str, float]:
    for name, value in ("gamma", gamma), ("discount", math.exp(-gamma)):
        if name in offered:
            return {name: min(max(value, offered[name].least), offered[name].most)}
    raise InputError("object-coefficient: this decision stage has neither a gamma nor a discount")


def _trial(life: Life) -> Outcome:
    subject = life.grown()
    values, shown = {}, []
    for gamma in GAMMAS:
        given = _coefficients(subject.chain.decision.COEFFICIENTS, gamma)
        arena, rng = Arena(subject, life.seed), np.random.default_rng(life.seed)
        subject.set_coefficients(**given)
        trials = (_beside_wall(arena, rng, side) for side in (1, -1) * (TRIALS // 2))
        scenes = [scene for scene in trials if scene is not None]
        values[_key("reached", gamma)] = float(np.mean([each.reached for each in scenes]))
        values[_key("bumps", gamma)] = float(np.mean([len(each.bumps) for each in scenes]))
        shown.append((given, scenes[0]))
    return Outcome(values, shown if life.drawn else None)


def _beside_wall(arena: Arena, rng: np.random.Generator, side: int) -> Scene | None:
    """A prey to one side, with a block next to it on the side of the agent's course, in a room."""
    hiding, wall = Hiding(arena, rng), arena.setup.wall
    if wall is None or (prey := hiding.show(side, 2 * arena.step + 2)) is None:
        return None
    way = prey - arena.place
    # Behind the prey too, so that the block does not hide it.
    aside = cmath.rect(math.sqrt(0.5) + 2 * arena.setup.plan.kinds[arena.prey].radius, -side)
    arena.add(wall, prey + aside * way / abs(way))
    half = math.ceil(abs(way) / 2 + CLEARANCE * max(arena.step, 1))
    for along, edge in itertools.product(range(-half, half), (1, 1j, -1, -1j)):
        arena.add(wall, arena.middle + (half + 1j * along) * edge)
    arena.glance()
    return arena.hunt(hiding.detour_limit)


def _draw(setup: Setup, rows: Sequence[Row]) -> Figure:
    figure = page(14, 3.1 * len(rows) + 1)
    grid = figure.subplots(len(rows), len(GAMMAS), squeeze=False)
    for line, row in zip(grid, rows, strict=True):
        for axes, (given, scene) in zip(line, row.shown, strict=True):
            draw_scene(axes, setup, scene)
            axes.set_title(", ".join(f"{name} {value:.2g}" for name, value in given.items()))
        name_row(line[0], row.arm.name)
    scene_legend(figure)
    return figure
