"""The public Agent, used as people use it: from their own loops, threads and processes."""

import copy
import multiprocessing
import pickle
import re
import sqlite3
import subprocess
import sys
import time
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from pri_agent import Agent, Body, InputError, Primary, life_spool, stages
from pri_agent.life import Life
from pri_agent.messages import NO_PRIMARY
from pri_agent.recorder import Recorder
from pri_sim.files import load_world, read_body

SHARK = read_body("shark").body
DARK = np.zeros((450, 3), bool)


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    """Short lives reach the temporary file too."""
    monkeypatch.setattr(life_spool, "BATCH_BYTES", 10_000)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "agent.life"


def live(agent, cycles, seed=0):
    """Drive an agent in the default world. Gives the primaries enacted."""
    world, names = load_world("default", "shark", seed), []
    for _ in range(cycles):
        primary, features = world.act(SHARK.action_of[SHARK.index(agent.intend())])
        seen = None if features is None else DARK.copy()
        if seen is not None:
            seen.flat[features] = True
        names.append(SHARK.names[primary])
        agent.experience(names[-1], seen)
    return names


def recorded(path):
    return [row[2] for row in Life(path).rows()]


def drop_snapshots(path):
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("DELETE FROM snapshots")


def test_an_agent_lives_the_same_life_as_a_run(path, tmp_path):
    world = load_world("default", "shark", 0)
    with Recorder(tmp_path / "run", SHARK, seed=3) as recorder:
        chain = recorder.resume()
        for _ in range(600):
            enacted = world.enact(chain.decision.intend())
            chain.step(enacted)
            recorder.record(enacted)
    agent = Agent(SHARK, seed=3)
    live(agent, 600)
    agent.save(path)
    assert list(Life(path).rows()) == list(Life(tmp_path / "run").rows())
    assert [agent.certitude(name) for name in SHARK.names] == list(chain.surroundings.certitudes)


def test_what_is_recorded(path):
    agent, seen, known = Agent(SHARK), DARK.copy(), np.ones(450, bool)
    seen[[2, 7], [1, 0]], known[7] = True, False
    intended = SHARK.index(agent.intend())
    agent.experience(SHARK.names[intended], seen, known=known)
    agent.experience("eat", np.asfortranarray(seen).astype(float))
    agent.experience("left90" if agent.intend() != "left90" else "right90", seen.tolist())
    seen[:] = True  # the caller's array is the caller's
    agent.learning = False
    agent.forget_surroundings()
    agent.experience("bump", None)
    agent.experience("forward", DARK.astype(np.uint8))
    agent.save(path)
    cycles = list(Life(path).enacted())
    assert [each.intended for each in cycles] == [intended] + [NO_PRIMARY] * 4
    assert [each.seen.tolist() for each in cycles] == [[7], [7, 21], [7, 21], [], []]
    assert [each.unknown.tolist() for each in cycles] == [[7], [], [], [], []]
    assert [each.sighted for each in cycles] == [True, True, True, False, True]
    assert [each.learning for each in cycles] == [True, True, True, False, False]
    assert [each.displaced for each in cycles] == [True, False, False, True, False]


@pytest.mark.parametrize(
    ("misuse", "cause"),
    [
        (lambda agent: agent.experience("fly", DARK), "no primary is named 'fly'"),
        (lambda agent: agent.experience(0, DARK), "no primary is named 0"),
        (lambda agent: agent.experience("eat", DARK.T), "shape (450, 3), not (3, 450)"),
        (lambda agent: agent.experience("eat", [[0], [0, 1]]), "rows differ"),
        (lambda agent: agent.experience("eat", DARK + 0.5), "not 0.5"),
        (lambda agent: agent.experience("eat", DARK + 255), "not 255"),
        (lambda agent: agent.experience("eat", DARK + np.nan), "not nan"),
        (lambda agent: agent.experience("eat", DARK.astype(str)), "must hold booleans"),
        (lambda agent: agent.experience("eat", DARK, known=DARK), "known must have the shape"),
        (lambda agent: agent.certitude("fly"), "no primary is named 'fly'"),
        (lambda agent: setattr(agent, "learning", "no"), "True or False"),
        (lambda agent: setattr(agent, "valences", {"eat": 1, "bump": np.nan}), "must be a number"),
        (lambda agent: setattr(agent, "valences", [1] * 7), "map names to numbers"),
        (lambda agent: Agent("shark"), "must be a Body"),
        (lambda agent: Agent(SHARK, seed=-1), "a seed must be"),
        (lambda agent: Agent(SHARK, seed=1.5), "a seed must be"),
        (lambda agent: Agent(SHARK, method="magic"), "no method is named 'magic'"),
    ],
)
def test_a_wrong_argument_is_explained_and_changes_nothing(misuse, cause):
    agent = Agent(SHARK)
    with pytest.raises(InputError, match=re.escape(cause)):
        misuse(agent)
    assert (agent.cycles, agent.learning, agent.body) == (0, True, SHARK)
    assert live(agent, 20) == live(Agent(SHARK), 20)


def test_a_loaded_agent_goes_on_as_the_saved_one_would_with_or_without_its_snapshot(path):
    agent = Agent(SHARK, seed=1)
    live(agent, 1300)
    agent.learning = False
    agent.forget_surroundings()
    live(agent, 300, seed=1)
    agent.learning, agent.valences = True, {"eat": 20}
    live(agent, 1300, seed=2)
    agent.save(path)
    restored = Agent.load(path)
    drop_snapshots(path)
    relived = Agent.load(path)
    agent.forget_surroundings()
    assert restored.cycles == relived.cycles == 2900
    assert live(agent, 400, seed=3) == live(restored, 400, seed=3) == live(relived, 400, seed=3)
    changes = [(cycle, each["valences"]["eat"]) for cycle, each in Life(path).settings()]
    assert changes == [(1, 50), (1601, 20)]


def test_settings_are_saved_even_before_the_next_cycle(path):
    agent = Agent(SHARK)
    agent.save(path)
    agent.learning, agent.valences = False, {"bump": 3}
    agent.save(path)
    loaded = Agent.load(path)
    assert (loaded.cycles, loaded.learning, loaded.valences["bump"]) == (0, False, 3)
    with pytest.raises(TypeError):
        loaded.valences["bump"] = 4  # this could only be lost
    with Recorder(path, SHARK) as recorder:
        assert recorder.resume().decision.learning


def test_saving_again_continues_the_life(path, tmp_path):
    agent = Agent(SHARK)
    names = live(agent, 150)
    agent.save(path)
    agent.save(str(path))
    names += live(agent, 150)
    agent.save(path)
    loaded = Agent.load(path)
    names += live(loaded, 100)
    loaded.save(path)
    loaded.save(tmp_path / "copy")
    agent.save(tmp_path / "young")
    loaded.save(tmp_path / "young")
    assert recorded(path) == recorded(tmp_path / "copy") == recorded(tmp_path / "young") == names
    assert len(list(tmp_path.iterdir())) == 3


def test_save_never_overwrites_another_life(path):
    agent = Agent(SHARK)
    live(agent, 100)
    younger, diverged = copy.deepcopy(agent), copy.deepcopy(agent)
    live(agent, 100, seed=1)
    live(diverged, 150, seed=2)
    agent.save(path)
    before = path.read_bytes()
    for other in (younger, diverged, Agent(SHARK), Agent(SHARK, 1), Agent(replace(SHARK, cells=9))):
        with pytest.raises(InputError, match=re.escape(str(path))):
            other.save(path)
    with Recorder(path, SHARK), pytest.raises(InputError, match="another run"):
        agent.save(path)
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]


def test_a_loaded_agent_outlives_its_file(path, tmp_path):
    agent = Agent(SHARK)
    names = live(agent, 100)
    agent.save(path)
    loaded = Agent.load(path)
    path.unlink()
    Agent(SHARK, seed=9).save(path)
    names += live(loaded, 50)
    loaded.save(tmp_path / "rescued")
    assert recorded(tmp_path / "rescued") == names


def test_a_past_that_was_overwritten_in_place_is_not_passed_off_as_the_agents(path, tmp_path):
    for seed, file in enumerate((path, tmp_path / "other")):
        agent = Agent(SHARK, seed)
        live(agent, 50)
        agent.save(file)
    loaded = Agent.load(path)
    path.write_bytes((tmp_path / "other").read_bytes())
    with pytest.raises(InputError, match="overwritten since"):
        loaded.save(tmp_path / "mixed")
    assert sorted(each.name for each in tmp_path.iterdir()) == ["agent.life", "other"]


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda agent: pickle.loads(pickle.dumps(agent))])
def test_a_copy_has_the_same_past_and_a_future_of_its_own(path, tmp_path, clone):
    first = Agent(SHARK)
    past = live(first, 100)
    first.save(path)
    agent = Agent.load(path)
    past += live(agent, 200)
    twin, triplet = clone(agent), clone(agent)
    futures = [live(each, 200, seed) for each, seed in ((agent, 1), (twin, 2), (triplet, 1))]
    assert futures[0] == futures[2] != futures[1]
    for each, future in zip((agent, twin), futures, strict=False):
        each.save(tmp_path / str(id(each)))
        assert recorded(tmp_path / str(id(each))) == past + future


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("kind", ["fork", "thread"])
def test_workers_go_on_from_one_trained_agent(tmp_path, kind):
    agent = Agent(SHARK)
    past = live(agent, 200)

    def work(own, seed):
        live(own, 300, seed)
        own.save(tmp_path / str(seed))

    if kind == "fork":
        context = multiprocessing.get_context("fork")
        workers = [context.Process(target=work, args=(agent, seed)) for seed in (1, 2, 3)]
        for worker in workers:
            worker.start()
        for worker in workers:
            worker.join()
    else:
        with ThreadPoolExecutor() as pool:
            list(pool.map(work, [copy.deepcopy(agent) for _ in range(3)], (1, 2, 3)))
    for seed in (1, 2, 3):
        assert recorded(tmp_path / str(seed)) == past + live(copy.deepcopy(agent), 300, seed)


def test_one_thread_saves_while_another_drives(path):
    agent = Agent(SHARK)
    with ThreadPoolExecutor() as pool:
        driving = pool.submit(live, agent, 600)
        while not driving.done():
            agent.save(path)
            time.sleep(0.01)
    agent.save(path)
    assert recorded(path) == driving.result() == live(Agent(SHARK), 600)


def test_ctrl_c_in_the_middle_of_a_cycle_leaves_a_sound_agent(path, monkeypatch):
    def interrupted(chain, enacted):
        chain.signatures.step(enacted)
        raise KeyboardInterrupt

    agent = Agent(SHARK)
    live(agent, 499)
    calm = copy.deepcopy(agent)
    calm.experience("forward", DARK)
    calm.forget_surroundings()
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(stages.Chain, "step", interrupted)
        agent.experience("forward", DARK)
    agent.save(path)
    assert live(agent, 600) == live(Agent.load(path), 600) == live(calm, 600)


SAVE_FOR_EVER = """
import sys, numpy
from pri_agent import Agent, Body, Primary
agent = Agent(Body([Primary("wait", "wait", 0)], 100, 1))
agent.learning = False
while True:
    for _ in range(50):
        agent.experience("wait", numpy.ones((100, 1), bool))
    agent.save(sys.argv[1])
    print(agent.cycles, flush=True)
"""


def test_a_kill_while_saving_leaves_a_whole_save(path):
    command = [sys.executable, "-c", SAVE_FOR_EVER, path]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        saved = [int(process.stdout.readline()) for _ in range(3)]
        time.sleep(0.02)
        process.kill()
    loaded = Agent.load(path)
    assert loaded.cycles >= saved[-1]
    assert loaded.cycles % 50 == 0
    loaded.save(path)
    assert len(recorded(path)) == loaded.cycles
    assert list(path.parent.iterdir()) == [path]


def test_the_record_is_not_kept_in_memory(path):
    agent = Agent(Body([Primary("wait", "wait", 0)], 100, 1))
    agent.learning, view = False, np.ones((100, 1), bool)
    agent.experience("wait", view)
    tracemalloc.start()
    try:
        for _ in range(3000):
            agent.experience("wait", view)
        held, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    agent.save(path)
    assert held < path.stat().st_size / 5


def test_importing_the_package_loads_no_numerical_library():
    code = "import sys; from pri_agent import Body; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_the_manuals_example_runs(tmp_path):
    manual = (Path(__file__).parents[1] / "docs/python.md").read_text()
    example = re.findall(r"```python\n(.*?)```", manual, re.DOTALL)[0]
    subprocess.run([sys.executable, "-c", example], cwd=tmp_path, check=True)
    assert Agent.load(tmp_path / "shark.life").cycles == 6000
