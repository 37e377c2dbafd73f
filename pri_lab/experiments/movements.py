"""How near the learned moves are to the true ones (the paper's Table 2 and Figure 15)."""

import math
import textwrap
from collections.abc import Sequence
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pri_agent.errors import InputError
from pri_lab.experiments.drawing import GREY, frame_retina, page, upright
from pri_lab.experiments.geometry import Moves, errors, is_correct, learned_moves, true_moves
from pri_lab.experiments.report import Measure, Report
from pri_lab.experiments.study import Life, Outcome, Row, Study
from pri_lab.experiments.subject import Setup
from pri_lab.picture import BLUE, INK

TOLERANCES = {"turn_error": 1.0, "forward_error": 0.03, "drift": 0.1}
DEADLINE = 2000  # cycles, for a geometry to be in use
LINKS = 130

MEASURES = [
    Measure("lives_within_tolerance", "Lives within 1°, 0.03 step and 0.1 step", ".0%"),
    Measure("turn_error", "Error of the worst turn, degrees", ".2f", "1.2"),
    Measure("forward_error", "Error of the forward move, steps", ".3f", "0.035"),
    Measure("drift", "Drift in the worst turn, steps", ".3f", "0.28"),
    Measure("cell_error", "Error of the median cell, steps", ".3f"),
    Measure("geometry_by_2000", f"Lives with a correct geometry at cycle {DEADLINE:,}", ".0%"),
    Measure("geometry_cycle", "Cycle since which it has been correct", ",.0f"),
]


def run(study: Study) -> Report:
    if not any(motion.forward or motion.left for motion in study.setup.motions):
        raise InputError("movements: this body never leaves its place, so it has no step to learn")
    rows = study.run(study.arms(_trial))
    for row in rows:
        means = row.means()
        row.figures = {key: row.median(key) for key in row.keys}
        row.figures |= {
            key: means[key] for key in means if key.startswith(("lives", "geometry_by"))
        }
    notes = [
        "Errors are medians over the lives, and one with no geometry fails. A correct geometry has"
        " turns within 3° and its median cell within 0.3 step. The published errors are the worst"
        " of Table 2, at cycle 20,000."
    ]
    return Report(MEASURES, rows, partial(_draw, study.setup, rows), notes)


def _trial(life: Life) -> Outcome:
    subject = life.subject()
    truth = true_moves(life.setup)
    version, since, in_time = None, math.inf, {}
    for _ in range(life.arm.cycles):
        subject.act()
        if (model := subject.chain.space.model).version != version:
            version, learned = model.version, learned_moves(life.setup, model)
            since = min(since, subject.age) if is_correct(learned, truth) else math.inf
        if subject.age == DEADLINE:
            in_time = {"geometry_by_2000": float(since <= DEADLINE)}
    found = errors(learned, truth)
    within = all(found[key] <= most for key, most in TOLERANCES.items())
    values = {"lives_within_tolerance": float(within), **found, "geometry_cycle": since, **in_time}
    return Outcome(values, learned if life.drawn else None)


def _draw(setup: Setup, rows: Sequence[Row]) -> Figure:
    truth = true_moves(setup)
    turns = np.flatnonzero(truth.turn).tolist()
    actions = [
        int(np.abs(truth.shift).argmax()),
        *sorted(turns, key=lambda at: abs(truth.turn[at]))[:1],
    ]
    figure = page(15, 2.9 * len(rows) + 0.7)
    grid = figure.subplots(len(rows), len(actions) + 1, squeeze=False)
    for row, (cells, *moves) in zip(rows, grid, strict=True):
        for axes in (cells, *moves):
            frame_retina(axes, truth.cells)
        cells.set_ylabel(textwrap.fill(row.arm.name, 20), fontweight="bold")
        if row.shown is None:
            cells.set_title("No geometry was found")
            continue
        cells.plot(*upright(truth.cells), "+", color=GREY, ms=5, mew=0.8)
        cells.plot(*upright(row.shown.cells), ".", color=BLUE, ms=5)
        cells.set_title("Cells: true (+) and learned (dots)")
        for axes, action in zip(moves, actions, strict=True):
            _draw_links(axes, setup, row.shown, action)
    return figure


def _draw_links(axes: Axes, setup: Setup, learned: Moves, action: int) -> None:
    """From where a thing was, to the cell that sees it after the move."""
    shift, turn, cells = learned.shift[action], learned.turn[action], learned.cells
    # A random few, since links from every cell would run into one another.
    cells = np.random.default_rng(0).permutation(cells)[:LINKS]
    before = cells * np.exp(1j * turn) + shift
    way = upright(cells - before)
    axes.quiver(
        *upright(before), *way, angles="xy", scale_units="xy", scale=1, color=INK, width=0.003
    )
    name = setup.body.actions[action]
    axes.set_title(f"{name}: {abs(shift):.3f} tiles and {math.degrees(turn):+.2f}°")
