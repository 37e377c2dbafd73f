"""The options of `pri experiment`. `pri --help` imports this module, so it imports nothing slow."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from pri_lab.output import DEFAULT_FOLDER

MOST_SEEDS, MOST_CYCLES, MOST_WORKERS = 1000, 1_000_000, 256


@dataclass(frozen=True)
class Settings:
    """What the user asked of an experiment."""

    seeds: range
    world: str
    body: str
    method: str | None
    signatures: str | None
    space: str | None
    decision: str | None
    cycles: int
    paper_seeds: int
    workers: int | None
    out: Path
    json: bool


def _seeds(text: str) -> range:
    ends = re.fullmatch(r"\s*([0-9]{1,18})\s*(?:[-\u2013]\s*([0-9]{1,18})\s*)?", text)
    if ends is None:
        raise ValueError(f"expected a seed, or the first and last such as 0-19, not {text!r}")
    first, last = int(ends[1]), int(ends[2] or ends[1])
    if not 0 <= last - first < MOST_SEEDS:
        raise ValueError(f"expected 1 to {MOST_SEEDS:,} seeds, the lowest first, not {text!r}")
    return range(first, last + 1)


def _word(text: str) -> str:
    # Such as --out "$UNSET", or --out --json, which would quietly lose a result.
    if not text or text.startswith("--"):
        raise ValueError(f"expected a value, not {text!r}")
    return os.path.expanduser(text)


def options(cycles: int, least_cycles: int) -> list[click.Parameter]:
    """One for each field of `Settings`."""

    def option(flag: str, metavar: str, default: Any, help: str, kind: Any = _word) -> click.Option:
        return click.Option(
            [flag], metavar=metavar, default=default, help=help, type=kind, show_default=True
        )

    stage = "NAME|MODULE:CLASS"
    return [
        option("--seeds", "A-B", "0-19", "One life for each seed, both ends included.", _seeds),
        option("--world", "NAME|FILE", "default", "A shipped world, or a world file."),
        option("--body", "NAME|FILE", "shark", "A shipped body, or a body file."),
        option("--method", "NAME", None, "Run this method alone, and not metric beside paper."),
        option("--signatures", stage, None, "Another signature stage."),
        option("--space", stage, None, "Another space stage."),
        option("--decision", stage, None, "Another decision stage."),
        option(
            "--cycles",
            "N",
            cycles,
            "The age at which an agent is tested.",
            click.IntRange(least_cycles, MOST_CYCLES),
        ),
        option(
            "--paper-seeds",
            "N",
            2,
            "How many of the seeds the paper's slow method gets, when it is run for comparison.",
            click.IntRange(0, MOST_SEEDS),
        ),
        option(
            "--workers",
            "N",
            None,
            "Processes. By default one a core. Results do not depend on it.",
            click.IntRange(1, MOST_WORKERS),
        ),
        option(
            "--out",
            "PATH",
            str(DEFAULT_FOLDER),
            "Where the picture goes: a .png, .svg or .pdf file, or a folder for numbered ones.",
            lambda text: Path(_word(str(text))),
        ),
        click.Option(["--json"], is_flag=True, help="Print the result as one JSON object."),
    ]
