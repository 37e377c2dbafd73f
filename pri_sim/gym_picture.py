"""A frame of the Gymnasium environment: the room from above, and what the agent sees of it."""

import cmath
from collections.abc import Iterable

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import PatchCollection
from matplotlib.colors import CSS4_COLORS, TABLEAU_COLORS, to_rgb
from matplotlib.figure import Figure
from matplotlib.patches import Circle, Polygon
from numpy.typing import NDArray

from pri_agent.messages import Floats, Ints
from pri_sim.world import World

PIXELS = 512  # along the room's longer side
BLOCK = 16  # video encoders want both sides to be multiples of this
INK, FLOOR = "#22303c", "#f7f9fb"
ARROW = np.array([1, -0.6 + 0.6j, -0.25, -0.6 - 0.6j])  # in body radii, ahead along the real axis


def draw(world: World, seen: Ints) -> NDArray[np.uint8]:
    """Things are pale, and each lit feature is a strong dot where its cell looks."""
    plan, kinds = world.body_plan, world.plan.kinds
    words = list(dict.fromkeys([*plan.colours, *(kind.colour for kind in kinds)]))
    strong = _colours(words)  # the channels come first
    pale = 0.5 + 0.5 * strong[[words.index(kind.colour) for kind in kinds]]
    fills = np.vstack([pale, to_rgb(FLOOR)])  # EMPTY picks the last

    height, width = world.tiles.shape
    size = BLOCK * np.ceil(np.array([width, height]) / max(width, height) * PIXELS / BLOCK)
    figure = Figure(
        figsize=tuple(size / BLOCK), dpi=BLOCK, facecolor=tuple(fills[world.tiles[0, 0]])
    )
    axes = figure.add_axes((0, 0, 1, 1))
    axes.set_axis_off()
    extent = (0, width, 0, height)
    axes.imshow(fills[world.tiles], origin="lower", extent=extent, interpolation="nearest")

    ahead = cmath.rect(1, world.heading)
    cells, channels = np.divmod(seen, world.body.channels)
    dot = plan.retina.grain[0] / 4
    circles = [Circle((x, y), radius) for x, y, radius in world.discs]
    circles += [Circle(_xy(at), dot) for at in world.place + ahead * world.eye.centres[cells]]
    colours = [*pale[world.disc_kinds], *strong[channels]]
    axes.add_collection(PatchCollection(circles, facecolor=colours, linewidth=0), autolim=False)
    axes.add_patch(Circle(_xy(world.place), plan.radius, facecolor=INK))
    corners = [_xy(at) for at in world.place + ahead * plan.radius * ARROW]
    axes.add_patch(Polygon(corners, facecolor="white"))

    canvas = FigureCanvasAgg(figure)
    canvas.draw()  # type: ignore[no-untyped-call]
    return np.array(canvas.buffer_rgba())[..., :3].copy()  # type: ignore[no-untyped-call]


def _colours(words: Iterable[str]) -> Floats:
    """A file's colours may be any words. Those that name no colour get a spare one."""
    spare = list(TABLEAU_COLORS.values())
    named = [CSS4_COLORS.get(word, spare[index % len(spare)]) for index, word in enumerate(words)]
    return np.array([to_rgb(colour) for colour in named])


def _xy(place: complex) -> tuple[float, float]:
    return place.real, place.imag
