"""`pri experiment NAME`, from its options to its table, picture and JSON."""

import importlib
import json
import sys
from functools import partial
from importlib.metadata import version
from typing import Any

from pri_agent.stages import compose, find_method
from pri_lab.experiments import CATALOGUE
from pri_lab.experiments.drawing import render
from pri_lab.experiments.report import Report, as_json, span, table
from pri_lab.experiments.settings import Settings
from pri_lab.experiments.study import PAPER, STAGED, Study
from pri_lab.experiments.subject import Setup
from pri_lab.experiments.workers import Stopped, run_jobs
from pri_lab.output import check_output, picture_format, save_picture
from pri_lab.stopping import Stop
from pri_sim.files import load_world

STAGED_NOTE = (
    "The staged protocol is the paper's own, and is given the true geometry. The other learners"
    " are given nothing, and run all their mechanisms together in one life."
)


def conduct(name: str, settings: Settings, stop: Stop) -> int:
    """Run an experiment, and give the exit status."""
    check_output(settings.out, None)
    study = _study(settings, stop)
    module = importlib.import_module(f"{__package__}.{name.replace('-', '_')}")
    try:
        report: Report = module.run(study)
    except Stopped:
        print("pri: stopped before the last life ended, so there is no result", file=sys.stderr)
        return 128 + (stop.signal or 0)

    setting = f"world {settings.world}, body {settings.body}, seeds {span(settings.seeds)}"
    if any(row.arm.name == STAGED for row in report.rows):
        report = report._replace(notes=[*report.notes, STAGED_NOTE])
    record = _record(name, settings, study) | as_json(report) | {"picture": None}
    try:
        picture = render(report.draw, f"{name}: {setting}", picture_format(settings.out))
        record["picture"] = str(save_picture(picture, settings.out, name))
    finally:  # the figures took minutes, and are worth having with no picture
        if settings.json:
            print(json.dumps(record, allow_nan=False), flush=True)
        title = f"{CATALOGUE[name].summary}\npri {record['version']}, {setting}"
        saved = f"\nPicture: {record['picture']}" if record["picture"] else ""
        stream = sys.stderr if settings.json else sys.stdout
        print(f"{title}\n\n{table(report)}{saved}", file=stream, flush=True)
    return 0


def _study(settings: Settings, stop: Stop) -> Study:
    stages = settings.method, settings.signatures, settings.space, settings.decision
    method = compose(*stages)
    find_method(method)
    compared = not any(stages) or method == PAPER
    world = load_world(settings.world, settings.body, settings.seeds[0])
    return Study(
        Setup(world.plan, world.body_plan),
        method,
        settings.seeds,
        settings.cycles,
        settings.seeds[: settings.paper_seeds if compared else 0],
        settings.paper_cycles,
        settings.staged_cycles,
        partial(run_jobs, workers=settings.workers, stop=stop),
    )


def _record(name: str, settings: Settings, study: Study) -> dict[str, Any]:
    """All that the result depends on."""
    body = study.setup.body
    return {
        "experiment": name,
        "version": version("pri_agent"),
        "seeds": list(study.seeds),
        "settings": {
            "world": settings.world,
            "body": settings.body,
            "method": study.method,
            "cycles": study.cycles,
            "paper_seeds": len(study.paper_seeds),
            "paper_cycles": study.paper_cycles,
            "staged_cycles": study.staged_cycles,
            "valences": dict(zip(body.names, body.valences, strict=True)),
            "coefficients": dict(study.newborn().chain.decision.coefficients),
        },
    }
