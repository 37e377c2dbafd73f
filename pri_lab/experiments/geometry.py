"""A learned geometry beside the true one."""

import math
from typing import NamedTuple

import numpy as np

from pri_agent.compiled import Points
from pri_agent.errors import InputError
from pri_agent.messages import Floats, SpaceModel
from pri_lab.experiments.subject import Setup

CORRECT_TURN, CORRECT_CELL = 3.0, 0.3  # degrees, and steps


class Moves(NamedTuple):
    """Cells and actions in the body's own frame, in tiles: x is ahead and y to the left."""

    cells: Points  # NaN for one that was not placed
    shift: Points
    turn: Floats  # radians


def true_moves(setup: Setup) -> Moves:
    shift = np.array([complex(motion.forward, motion.left) for motion in setup.motions])
    return Moves(setup.centres, shift, np.radians([motion.turn for motion in setup.motions]))


def learned_moves(setup: Setup, model: object) -> Moves | None:
    """A model's geometry, if it has one, in the better of its mirror images and in tiles."""
    if not isinstance(model, SpaceModel):
        raise InputError(f"this experiment reads a SpaceModel, not a {type(model).__name__}")
    frame = frame_of(setup, model)
    if frame is None:
        return None
    turn = model.move_turn[setup.plain] * (-1 if frame.mirrored else 1)
    shift = frame.tiles(model.move_x, model.move_y)[setup.plain]
    return Moves(frame.tiles(model.cell_x, model.cell_y), shift, turn)


class Frame(NamedTuple):
    """All that is fitted to the truth: which mirror image a plane is, and its unit."""

    mirrored: bool
    unit: complex  # along the move that the plane takes for its x axis

    def tiles(self, x: Floats, y: Floats) -> Points:
        return np.asarray(self.unit * (x + (-1j if self.mirrored else 1j) * y))


def frame_of(setup: Setup, model: SpaceModel) -> Frame | None:
    cells, truth = model.cell_x + 1j * model.cell_y, true_moves(setup)
    placed = np.flatnonzero(np.abs(cells) > 0)
    if not len(placed) or not truth.shift.any():
        return None
    # The unit comes from the cells: taken from the step, it would make any step right.
    unit = np.median(np.abs(truth.cells[placed] / cells[placed]))
    from_axis = np.abs((model.move_x + 1j * model.move_y)[setup.plain] - 1)
    axis = truth.shift[
        np.where(truth.shift != 0, np.nan_to_num(from_axis, nan=1e9), np.inf).argmin()
    ]

    def misfit(frame: Frame) -> float:
        return float(np.nanmedian(np.abs(frame.tiles(model.cell_x, model.cell_y) - truth.cells)))

    return min((Frame(each, unit * axis / abs(axis)) for each in (False, True)), key=misfit)


def errors(learned: Moves | None, truth: Moves) -> dict[str, float]:
    """In degrees and steps, each for the worst action. What was not learned is infinitely wrong."""
    if learned is None:
        return dict.fromkeys(("turn_error", "forward_error", "drift", "cell_error"), math.inf)
    moving = truth.shift != 0
    step = np.abs(truth.shift[moving]).min()
    turn = np.degrees(np.abs((learned.turn - truth.turn + math.pi) % math.tau - math.pi))
    shift = np.abs(learned.shift - truth.shift) / step
    found = {
        "turn_error": turn.max(),
        "forward_error": shift[moving].max(),
        "drift": shift[~moving].max(initial=0),
        "cell_error": np.nanmedian(np.abs(learned.cells - truth.cells)) / step,
    }
    return {key: math.inf if math.isnan(value) else float(value) for key, value in found.items()}


def is_correct(learned: Moves | None, truth: Moves) -> bool:
    found = errors(learned, truth)
    return found["turn_error"] <= CORRECT_TURN and found["cell_error"] <= CORRECT_CELL
