"""Pictures of places, of their signatures, and of how long they locate what is unseen."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from pri_agent.compiled import Points
from pri_agent.messages import Floats, Ints
from pri_lab.experiments.drawing import GREY, PALE, frame_retina, name_row, page, styled, upright
from pri_lab.experiments.study import Row
from pri_lab.experiments.subject import Setup

MOVES = (0, 1, 2, 4, 8)  # made unseen
FILLS = ("#f0e442", "#56b4e9", "#e69f00", "#b5dfc5", "#cc79a7", "#d9d9d9", "#9db0ff", "#ffc9b8")
SHAPES = "soDhp8"
WEIGHTS = "PuOr"  # orange is against, and purple for


class Chart(NamedTuple):
    points: Points
    first: Ints  # the primary that brings a prey at each point closer, or -1
    distance: Floats


class Neurons(NamedTuple):
    """A signature of place and one of presence."""

    place: str
    points: Points  # by position
    weights: Any
    presence: str
    moves: list[str]
    table: Any  # by path, then by first interaction and distance


class Shown(NamedTuple):
    seen: Chart
    turn: int
    turned: Chart
    neurons: Neurons | None = None


def draw(setup: Setup, rows: Sequence[Row]) -> Figure:
    figure = page(15, 3.3 * len(rows) + 5)
    top, bottom = figure.subfigures(2, squeeze=False, height_ratios=(3.3 * len(rows) + 0.5, 4)).flat
    for (seen, turned), row in zip(top.subplots(len(rows), 2, squeeze=False), rows, strict=True):
        _draw_chart(
            seen, setup, row.shown.seen, "Places: how to near a prey, and how far it is (Fig. 21)"
        )
        turn = setup.body.actions[row.shown.turn]
        _draw_chart(
            turned, setup, row.shown.turned, f"Composite places: the same, after {turn} unseen"
        )
        name_row(seen, f"{row.arm.name}\ncycle {row.arm.cycles:,}")
    actions = setup.body.actions
    marks = [Line2D([], [], ls="", ms=12, **_mark(action)) for action in range(len(actions))]
    top.legend(marks, actions, loc="outside lower center", ncols=8, handletextpad=0)

    paper = [row for row in rows if row.shown.neurons][-1:]
    curve, *others = bottom.subplots(1, 1 + 2 * len(paper), squeeze=False)[0]
    for row, style in styled(rows):
        shares = [row.figures[f"located_after_{count}"] for count in MOVES]
        curve.plot(MOVES, shares, marker="o", linewidth=2.2, label=row.arm.name, **style)
    curve.set(title="Prey located", xlabel="Moves since it was seen", ylim=(-0.03, 1.03))
    curve.yaxis.set_major_formatter("{x:.0%}")
    curve.grid()
    curve.legend(loc="upper left", bbox_to_anchor=(0, -0.2), ncols=2, fontsize=11)
    for row in paper:
        _draw_neurons(others[0], others[1], setup, row.shown.neurons, row.arm.name)
    return figure


def _mark(action: int) -> dict[str, Any]:
    shape, fill = SHAPES[action % len(SHAPES)], FILLS[action % len(FILLS)]
    return {"marker": shape, "mfc": fill, "mec": GREY, "mew": 0.4}


def _draw_chart(axes: Axes, setup: Setup, chart: Chart, title: str) -> None:
    frame_retina(axes, chart.points)
    axes.set_title(title)
    axes.plot(*upright(chart.points[chart.first < 0]), ".", color=PALE)
    if (chart.first < 0).all():
        axes.text(
            0.5, 0.4, "no prey is found", transform=axes.transAxes, ha="center", style="italic"
        )
    for primary in set(chart.first.tolist()) - {-1}:
        mark = _mark(setup.body.action_of[primary])
        size = 11 if mark["marker"] == "D" else 14
        axes.plot(*upright(chart.points[chart.first == primary]), ls="", ms=size, **mark)
    for point, distance in zip(chart.points, chart.distance, strict=True):
        if np.isfinite(distance):
            axes.text(*upright(point), f"{distance:.0f}", ha="center", va="center_baseline", size=9)


def _draw_neurons(place: Axes, presence: Axes, setup: Setup, neurons: Neurons, name: str) -> None:
    def scale(weights: Any) -> dict[str, Any]:
        greatest = np.abs(weights).max() or 1
        return {"cmap": WEIGHTS, "vmin": -greatest, "vmax": greatest}

    frame_retina(place, setup.centres)
    place.scatter(
        *upright(neurons.points), 75, neurons.weights, marker="s", **scale(neurons.weights)
    )
    place.set_title(f"Signature of place (Fig. 23)\n{neurons.place}")
    place.set_xlabel(f"{name}\nPurple weighs for, and orange against", fontsize=11)
    presence.imshow(neurons.table, aspect="auto", **scale(neurons.table))
    presence.set_title(f"Signature of presence (Fig. 24)\n{neurons.presence}")
    width, count = neurons.table.shape[1] / len(neurons.moves), len(neurons.moves)
    presence.set_xticks((np.arange(count) + 0.5) * width - 0.5, neurons.moves, rotation=40, size=10)
    presence.set_yticks(range(count + 1), ["no path", *neurons.moves], size=10)
    presence.vlines(np.arange(1, count) * width - 0.5, -0.5, count + 0.5, GREY, lw=0.6)
    presence.set(xlabel="Final place: first interaction, then distance", ylabel="Path")
