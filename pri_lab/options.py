"""The options of a run, stated once for `pri run` and for the launch files.

`pri --help` imports this module, so whatever is slow to import waits until `check`.
"""

import os
import sys
from collections.abc import Callable, Mapping
from contextlib import redirect_stdout
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Self

from pri_agent import coefficients
from pri_agent.errors import InputError
from pri_agent.methods import ROLES, compose, request
from pri_lab.output import DEFAULT_FOLDER, check_output

SIMS = ("embedded",)
WATCHING_PACE = 10.0  # cycles a second
LEAST_PACE, MOST_PACE = 0.001, 1e6


def _count(text: str) -> int:
    if not text.strip().isdecimal() or len(text) > 18:  # ROS and SQLite have 64-bit integers
        raise ValueError("a whole number, 0 or more, of at most 18 digits")
    return int(text)


def _pace(text: str) -> float:
    try:
        if LEAST_PACE <= float(text) <= MOST_PACE:
            return float(text)
    except ValueError:
        pass
    raise ValueError(f"a number from {LEAST_PACE} to {MOST_PACE:,.0f}")


def _sim(text: str) -> str:
    if text.lower() not in SIMS:
        raise ValueError(" or ".join(SIMS))
    return text.lower()


def _flag(text: str) -> bool:
    if text.lower() not in ("true", "false", "1", "0"):
        raise ValueError("true or false")
    return text.lower() in ("true", "1")


def _path(text: str) -> Path:
    return Path(os.path.expanduser(text))  # no shell expands the ~ of life:=~/shark.life


@dataclass(frozen=True)
class Option:
    """How a field of `RunOptions` is typed and explained."""

    name: str
    default: str  # empty where there is none
    metavar: str | None  # None for a flag
    parse: Callable[[str], Any]  # raises ValueError saying what it expects
    help: str
    launch: bool  # whether it means anything under `ros2 launch`

    @property
    def flag(self) -> str:
        return "--" + self.name.replace("_", "-")


def _about(
    metavar: str | None, parse: Callable[[str], Any], help: str, launch: bool = True
) -> dict[str, Any]:
    return {"metavar": metavar, "parse": parse, "help": help, "launch": launch}


def _about_stage(role: str) -> dict[str, Any]:
    return _about("NAME|MODULE:CLASS", str, f"The {role} stage, in place of the method's.")


@dataclass(frozen=True)
class RunOptions:
    """What the user asked of a run."""

    sim: str = field(default=SIMS[0], metadata=_about("NAME", _sim, "The simulator."))
    world: str = field(
        default="default",
        metadata=_about("NAME|FILE", os.path.expanduser, "A shipped world, or a world file."),
    )
    body: str = field(
        default="shark",
        metadata=_about("NAME|FILE", os.path.expanduser, "A shipped body, or a body file."),
    )
    method: str | None = field(
        default=None,
        metadata=_about("NAME", str, "How to learn. By default the life's own, or metric."),
    )
    signatures: str | None = field(default=None, metadata=_about_stage("signatures"))
    space: str | None = field(default=None, metadata=_about_stage("space"))
    decision: str | None = field(default=None, metadata=_about_stage("decision"))
    set: Mapping[str, float] | None = field(
        default=None,
        metadata=_about(
            "NAME=VALUE,...",
            coefficients.parse,
            "Coefficients of the decision stage. By default the life's own, or the stage's.",
        ),
    )
    cycles: int | None = field(
        default=None,
        metadata=_about("N", _count, "How many more cycles to live. By default, until Ctrl-C."),
    )
    seed: int | None = field(
        default=None,
        metadata=_about("N", _count, "Seeds agent and world. By default the life's own, or 0."),
    )
    life: Path | None = field(
        default=None,
        metadata=_about("FILE", _path, "Record the life here, continuing it if it exists."),
    )
    out: Path = field(
        default=DEFAULT_FOLDER,
        metadata=_about(
            "PATH",
            _path,
            "Where the picture goes: a .png, .svg or .pdf file, or a folder for numbered ones.",
        ),
    )
    pace: float | None = field(
        default=None,
        metadata=_about("HZ", _pace, "Cycles a second. By default, as fast as it can."),
    )
    watch: bool = field(
        default=False,
        metadata=_about(
            None,
            _flag,
            "Live --cycles at full speed and sum up; then, in a terminal, go on until Ctrl-C at"
            f" --pace (by default {WATCHING_PACE:g}).",
            launch=False,
        ),
    )
    in_process: bool = field(
        default=False,
        metadata=_about(
            None, _flag, "Live the same life in one process: faster, with no ROS.", launch=False
        ),
    )
    json: bool = field(
        default=False, metadata=_about(None, _flag, "Print the summary as one JSON object.")
    )

    @classmethod
    def from_text(cls, texts: Mapping[str, str]) -> Self:
        """Read options by field name. One that is missing or empty keeps its default."""
        values = {}
        for option in OPTIONS:
            if text := texts.get(option.name):
                try:
                    values[option.name] = option.parse(text)
                except ValueError as error:
                    raise InputError(f"{option.flag}: expected {error}, not {text!r}") from None
        return cls(**values)

    @property
    def stages(self) -> str | None:
        """The method and the stages that were named, as one text."""
        for name in ("method", *ROLES):
            try:
                compose(**{name: getattr(self, name)})
            except InputError as error:
                raise InputError(f"--{name}: {error}") from None
        return request(self.method, self.signatures, self.space, self.decision)

    @property
    def goes_on(self) -> bool:
        """Whether the run outlasts `cycles`, which takes somebody there to watch it."""
        return self.watch and sys.stdout.isatty() and sys.stderr.isatty()

    @property
    def first_pace(self) -> float | None:
        """Cycles a second during `cycles`; None for full speed."""
        return None if self.watch else self.pace

    @property
    def watching_pace(self) -> float:
        """Cycles a second after `cycles`, if the run goes on."""
        return self.pace or WATCHING_PACE

    def check(self) -> None:
        """Raise InputError for anything that would spoil the run. Changes nothing on disk."""
        if self.watch and self.cycles is None:
            raise InputError("--watch: needs --cycles, the number to live before slowing down")
        check_output(self.out, self.life)
        stages = self.stages

        from pri_agent.life import check_life
        from pri_sim.files import load_world

        world = load_world(self.world, self.body, self.seed or 0)
        with redirect_stdout(sys.stderr):  # whatever a user's stage prints
            check_life(self.life, world.body, stages, self.seed, self.set)


def _text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else str(value)


OPTIONS = tuple(
    Option(each.name, _text(each.default), **each.metadata) for each in fields(RunOptions)
)
