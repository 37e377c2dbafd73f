"""`pri experiment` as a user meets it: real processes, files and signals."""

import json
import os
import signal
import sys
from importlib.metadata import version

import pytest

from pri_lab.experiments import CATALOGUE

PRI = sys.executable, "-m", "pri_lab.cli", "experiment"
PATIENCE_S = 300  # the first test to run compiles the learner

STUDENT = """
class Onward:
    def __init__(self, body, seed):
        print("a student's own remark")

    def step(self, surroundings, space):
        pass

    def intend(self):
        return "forward"
"""


def finish(process):
    out, err = process.communicate(timeout=PATIENCE_S)
    assert "Traceback" not in err and "Warning" not in err
    return process.returncode, out, err


def test_with_no_name_it_lists_the_experiments_and_imports_nothing_slow(start):
    status, out, err = finish(start(PRI[0], "-X", "importtime", *PRI[1:]))
    assert status == 0
    listed = " ".join(out.split())
    assert all(f"{name} {entry.summary}" in listed for name, entry in CATALOGUE.items())
    assert "click" in err and "numpy" not in err


def test_a_result_says_how_it_was_made_and_does_not_depend_on_the_workers(start, tmp_path):
    words = "movements --seeds 3-4 --body dogfish --world hall --cycles 1200 --method metric --json"
    results = []
    for workers in "12":
        status, out, err = finish(start(*PRI, *words.split(), "--workers", workers))
        assert status == 0 and "2 of 2 lives" in err and "published" in err
        results.append(json.loads(out))
    one, two = results
    pictures = one.pop("picture"), two.pop("picture")
    assert pictures == ("pri_runs/movements-1.png", "pri_runs/movements-2.png")
    assert (tmp_path / pictures[0]).read_bytes().startswith(b"\x89PNG")
    assert one == two
    assert (one["version"], one["seeds"]) == (version("pri_agent"), [3, 4])
    wanted = {"world": "hall", "body": "dogfish", "method": "metric", "cycles": 1200}
    assert one["settings"].items() >= wanted.items()
    [row] = one["rows"]
    assert row["figures"] == one["figures"]
    within = row["per_seed"]["lives_within_tolerance"]
    assert one["figures"]["lives_within_tolerance"] == sum(within) / 2


def test_a_students_stage_is_scored_and_cannot_spoil_the_json(start, tmp_path):
    (tmp_path / "mine.py").write_text(STUDENT)
    words = "foraging --seeds 0 --cycles 1200 --decision mine:Onward --out a.svg --json"
    status, out, _ = finish(start(*PRI, *words.split()))
    result = json.loads(out)
    assert status == 0 and (tmp_path / "a.svg").exists()
    names = [row["name"] for row in result["rows"]]
    assert names == ["metric,decision=mine:Onward", "planner", "chance"]
    # It swims to the first wall, and stays there.
    assert result["figures"]["bumps_per_1000"] == 1000
    assert result["figures"]["share_of_oracle"] == -10 / result["rows"][1]["figures"]["valence"]


DIALLED = """
from pri_agent.coefficients import Coefficient
from pri_agent.messages import SpaceModel, Surroundings

class Lost:
    GIVES = SpaceModel

    def __init__(self, body, seed):
        self.model = SpaceModel(trouble="it is dark" if seed else "")

    def step(self, prediction, signatures):
        return Surroundings(0, 0, False, 0, prediction.certitudes)

class Dialled:
    COEFFICIENTS = {"spin": Coefficient(0, 0, 1), "spare": Coefficient(2, 0, 9)}

    def __init__(self, body, seed):
        pass

    def step(self, surroundings, space):
        pass

    def intend(self):
        return "left90" if self.coefficients["spin"] else "forward"
"""


def test_trouble_and_coefficients_are_reported(start, tmp_path):
    (tmp_path / "mine.py").write_text(DIALLED)
    words = "foraging --seeds 0-2 --cycles 100 --space mine:Lost --decision mine:Dialled"
    words += " --set spin=1 --workers 1 --out a.svg --json"
    status, out, err = finish(start(*PRI, *words.split()))
    result = json.loads(out)
    assert status == 0 and "Trouble in 2 of 3 lives" in err and "it is dark" in err
    assert [row["trouble"] for row in result["rows"]] == [{"it is dark": 2}, {}, {}]
    assert result["settings"]["coefficients"] == {"spin": 1, "spare": 2}
    assert result["figures"]["valence"] == -3  # it only turned
    assert f"spin 1, pri {version('pri_agent')}" in (tmp_path / "a.svg").read_text()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("forage", "No such command 'forage'"),
        ("foraging --seeds 9-2", "the lowest first, not '9-2'"),
        ("foraging --seeds 0-999999", "1 to 1,000 seeds"),
        ("foraging --seeds few", "such as 0-19"),
        ("foraging --cycles 0", "--cycles"),
        ("foraging --set discount", "NAME=NUMBER"),
        ("foraging --set discount=2", "the coefficient discount"),
        ("foraging --out --json", "expected a value"),
        ("foraging --out a.gif", ".png, .svg or .pdf"),
        ("foraging --body sharc", "did you mean 'shark'"),
        ("foraging --space paper", "the space stage paper needs a PaperSignatureModel"),
        ("hidden-prey --body blind.yaml", "hidden-prey: this body sees nothing that it likes"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_nothing(start, tmp_path, words, cause):
    (tmp_path / "blind.yaml").write_text("colours: [green]\n")
    status, out, err = finish(start(*PRI, *words.split()))
    assert (status, out, err.count("\n")) == (2, "", 1) and cause in err
    assert os.listdir(tmp_path) == ["blind.yaml"]


def test_ctrl_c_ends_it_and_its_workers_with_no_result(start, tmp_path):
    words = "movements --seeds 0-19 --cycles 300 --paper-cycles 1000000 --workers 2 --json"
    process = start(*PRI, *words.split())
    assert "lives" in process.stderr.readline()
    os.killpg(process.pid, signal.SIGINT)  # as a terminal does
    status, out, err = finish(process)  # the pipes close only when every worker has ended
    assert (status, out) == (130, "") and err.endswith("there is no result\n")
    assert not os.listdir(tmp_path)
