"""The scoring and book-keeping of benchmarks/reinforcement.py, which need no PyTorch."""

import importlib.util
import json
from pathlib import Path

import pytest
from click.testing import CliRunner


@pytest.fixture
def benchmark():
    path = Path(__file__).parents[1] / "benchmarks/reinforcement.py"
    spec = importlib.util.spec_from_file_location("reinforcement", path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def command(benchmark, *arguments):
    return CliRunner().invoke(benchmark.main, [str(each) for each in arguments])


def test_the_target_is_met_by_a_whole_trailing_window_or_by_the_greedy_policy(benchmark):
    valences = [0] * 1500 + [10] * 1500
    assert benchmark.score(valences, []) == {"reached": 2300, "curve": [0, 5, 10], "greedy": []}
    assert benchmark.score(valences, [(1000, 7.9), (2000, 8)])["reached"] == 2000
    assert benchmark.score([50] * 100 + [0] * 2000, [])["reached"] is None


def test_the_table_counts_a_long_run_only_as_far_as_the_steps_given(benchmark, tmp_path):
    def line(learner, seed, steps, start, **changes):
        run = {"learner": learner, "seed": seed, "steps": steps, "version": "v"}
        run["settings"] = benchmark.SETTINGS[learner] | changes
        return json.dumps(run | benchmark.score([0] * start + [8] * (steps - start), []))

    lines = [
        line("ours", 5000, 6000, 4000),
        line("ours", 5000, 6000, 1000),  # made again
        line("PPO", 5000, 1_000_000, 199_000),
        line("PPO", 5001, 50_000, 50_000),
        line("PPO", 5002, 50_000, 0, gamma=0),
        line("DQN", 5000, 1_000_000, 1_000_000),
    ]
    (tmp_path / "results").write_text("\n".join(lines))
    table = command(benchmark, tmp_path / "results", "--table").output
    assert "| ours | 6,000 | 5000 | 1 of 1 | 2,000 |" in table
    assert "| PPO | 50,000 | 5000-5001 | 0 of 2 | never | never | never | 0.00 |" in table
    assert "| PPO | 1,000,000 | 5000 | 1 of 1 | 200,000 |" in table
    assert "50,000, the better of PPO and DQN needs over 25 times" in table
    assert "1,000,000, the better of PPO and DQN needs 100.0 times" in table


def test_it_resumes_and_repeats_runs_only_when_asked(benchmark, tmp_path):
    results = tmp_path / "results"

    def seeds_after(seeds, *options):
        benchmark.plan = lambda _: [(name, s, 1000) for s in seeds for name in ("ours", "DQN")]
        assert command(benchmark, results, "--only", "ours", *options).exit_code == 0
        return [json.loads(line)["seed"] for line in results.read_text().splitlines()]

    assert seeds_after([0]) == [0]
    assert seeds_after([0, 1]) == [0, 1]
    assert seeds_after([0], "--again") == [0, 1, 0]


def test_a_damaged_results_file_is_named_and_left_alone(benchmark, tmp_path):
    results = tmp_path / "results"
    results.write_text('\n{"learner": "ou')
    done = command(benchmark, results)
    assert (done.exit_code, done.output) == (1, f"Error: {results}, line 2: not a whole result\n")
    assert results.read_text() == '\n{"learner": "ou'
