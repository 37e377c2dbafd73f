"""Each mechanism of the 2016 paper, on cases small enough to work out by hand."""

import math

import numpy as np
import pytest

from pri_agent import Body, Primary
from pri_agent.messages import NO_INTS, NO_PRIMARY, Affordances, Enacted, Surroundings
from pri_agent.paper import memory
from pri_agent.paper.alternatives import Alternatives
from pri_agent.paper.backmoving import BackMover
from pri_agent.paper.decision import PaperDecision
from pri_agent.paper.detection import Detector
from pri_agent.paper.interactions import Interactions
from pri_agent.paper.messages import PaperSignatureModel, PaperSpaceModel
from pri_agent.paper.neurons import EVERY, LEAST_ERROR, Neurons
from pri_agent.paper.place_signatures import PlaceSignatures
from pri_agent.paper.places import Places
from pri_agent.paper.signatures import PaperSignatures
from pri_agent.state import pack_rows

# A corridor of six cells and two colours. `on` brings things one cell nearer, `back` undoes that.
ON, BACK, EAT, BUMP = range(4)
FOOD, WALL = range(2)
CORRIDOR = Body(
    [Primary(name, name, v) for name, v in {"on": 5, "back": -3, "eat": 50, "bump": -10}.items()],
    6,
    2,
)
EVERY_INTERACTION = Interactions(CORRIDOR, merged=False)


def ints(*values):
    return np.array(values, np.int32)


def cycle(intended, primary, seen=NO_INTS, unknown=NO_INTS, displaced=False):
    return Enacted(1, intended, primary, True, seen, unknown, True, displaced)


def visual(move, cell, colour):
    return EVERY_INTERACTION.group(move).start + 2 * cell + colour


def corridor_mover():
    shown = {EAT: (0, FOOD), BUMP: (0, WALL)}
    for colour in (FOOD, WALL):
        for cell in range(5):
            shown[visual(ON, cell, colour)] = cell + 1, colour
            shown[visual(BACK, cell + 1, colour)] = cell, colour
    rows = [(each, visual(move, *what)) for each, what in shown.items() for move in (ON, BACK)]
    interaction, source = np.array(rows, np.int32).T
    model = PaperSignatureModel(
        1, False, NO_INTS, np.full(16, -5.0), interaction, source, np.full(len(rows), 10.0)
    )
    return BackMover(EVERY_INTERACTION, model)


@pytest.fixture(scope="module")
def positions():
    return corridor_mover().positions((ON, BACK))


@pytest.fixture(scope="module")
def places(positions):
    return Places((ON, BACK), positions)


def instances(places, *lists, primary=EAT):
    stored = memory.no_instances(places, len(lists))
    stored.primary[:] = primary
    for row, listed in zip(stored.reliable, lists, strict=True):
        for place, certitude in listed.items():
            row[places.index(*place)] = certitude
    return stored


def test_sparse_updates_are_the_dense_delta_rule():
    rng = np.random.default_rng(0)
    neurons, dense = Neurons(20, 5, 0.5), np.zeros((21, 5))
    for _ in range(60):
        inputs = np.append(rng.random(20) < 0.2, 1)
        results = np.where(inputs[:5], 1, -1) * (rng.random(5) < 0.8)
        errors = (results - np.tanh(inputs @ dense / 2)) * (results != 0)
        dense += 0.5 * np.outer(inputs, errors * (abs(errors) >= LEAST_ERROR))
        neurons.reinforce(ints(*np.flatnonzero(inputs[:20])), EVERY, results.astype(np.float32))
    assert abs(dense).max() > 2
    assert np.vstack([neurons.weights, neurons.bias]) == pytest.approx(dense, abs=0.06)


def test_an_unintended_interaction_fails_only_once_it_is_known_to_be_opposite():
    alternatives = Alternatives(3)
    assert alternatives.judge(cycle(0, 1)).tolist() == [-1, 1, 0]
    assert alternatives.judge(cycle(1, 1)).tolist() == [0, 1, 0]
    assert alternatives.judge(cycle(1, 0)).tolist() == [1, -1, 0]
    assert alternatives.judge(cycle(NO_PRIMARY, 1)).tolist() == [-1, 1, 0]


def test_nothing_is_learned_of_unknown_cells_nor_across_a_displacement():
    signatures = PaperSignatures(CORRIDOR, 0)
    signatures.step(cycle(ON, ON, ints(4)))
    signatures.step(cycle(ON, ON, ints(4), displaced=True))
    assert not signatures.neurons.weights.any()
    signatures.step(cycle(ON, ON, ints(2), unknown=ints(3)))
    weights = [signatures.signature(ON, feature)[ON, 4] for feature in (2, 4, 6, 7)]
    assert weights == [0.5, -0.5, 0, 0]


def test_a_predecessor_is_the_signature_further_off_until_it_leaves_the_view():
    mover = corridor_mover()
    for sequence, cell in [((), 0), ((ON, ON, ON), 3), ((BACK, ON, ON), 1)]:
        weights = mover.predecessor(EAT, sequence)
        assert np.argwhere(weights).tolist() == [[ON, 2 * cell], [BACK, 2 * cell]]
        assert weights.max() == pytest.approx(10)
    assert not mover.predecessor(EAT, (BACK,)).any()
    assert not mover.predecessor(EAT, (ON,) * 6).any()


def test_only_the_shortest_sequence_to_each_position_is_kept(positions):
    assert positions.sequences == [(ON,) * length for length in range(6)]


def test_instances_are_detected_unless_an_opposite_is_there_too(positions):
    opposite = np.zeros((4, 4), bool)
    opposite[EAT, BUMP] = opposite[BUMP, EAT] = True
    things = [(1, FOOD), (2, FOOD), (2, WALL), (4, WALL)]
    found = Detector(positions, opposite).detect(ints(*(visual(BACK, *each) for each in things)))
    assert [(each.primary, each.positions.tolist()) for each in found] == [(EAT, [1]), (BUMP, [4])]


def test_overlapping_positions_are_one_instance_at_its_nearest(positions):
    rows = positions.predecessors[0]
    wide = positions._replace(predecessors=[rows + rows[[1, 2, 3, 3, 5, 5]]] * 2)
    detector = Detector(wide, np.zeros((4, 4), bool))
    found = detector.instances(0, np.array([0, 0.99, 0.995, 0, 0, 0.95]))
    assert [each.positions.tolist() for each in found] == [[1, 2], [5]]


def test_tracking_takes_the_enacted_interaction_off_each_path(places):
    listed = {((BACK, ON), ON, 3): 0.9, ((BACK,), ON, 4): 0.8, ((ON,), ON, 2): 1, ((), ON, 3): 1}
    once = memory.track(instances(places, listed), places, BACK)
    expected = instances(places, {((ON,), ON, 3): 0.9, ((), ON, 4): 0.8})
    assert np.array_equal(once.reliable, expected.reliable)
    assert len(memory.track(once, places, ON).primary) == 1
    assert len(memory.track(once, places, BACK).primary) == 0


def test_signatures_of_presence_carry_an_instance_beyond_its_paths(places):
    presence = PlaceSignatures(places.short, places)
    for _ in range(60):
        for distance in (2, 3, 4, 5):
            held = places.holding(ints(distance - 1), np.ones(1))
            presence.learn(ints(places.index((), ON, distance)), (ON,), held)
    stored = instances(places, {((), ON, 5): 1})
    for distance in (4, 3, 2):
        memory.evoke(stored, presence, places)
        stored = memory.track(stored, places, ON)
        assert np.flatnonzero(stored.lists).tolist() == [places.index((), ON, distance)]


def test_an_instance_with_no_place_of_its_own_is_not_stored(places):
    near, far = ((), ON, 1), ((), ON, 5)
    detected = instances(places, {near: 1}, {near: 1}, {far: 1})
    assert memory.separable(detected).tolist() == [True, False, True]


def test_a_detected_instance_replaces_the_stored_one_expected_there(places):
    near, far = {((), ON, 1): 1}, {((), ON, 5): 1}
    stored = instances(places, far, near, near, primary=[EAT, BUMP, EAT])._replace(
        age=ints(1, 2, 3)
    )
    detected = instances(places, near)
    assert memory.recognise(stored, detected, detected.reliable > 0).age.tolist() == [0, 1, 2]


def test_distance_is_taken_round_the_first_peak_of_certitude(places):
    listed = {((), ON, 2): 0.5, ((BACK,), ON, 2): 0.9, ((ON,), ON, 3): 0.6, ((), ON, 9): 1}
    found = memory.affordances(instances(places, listed), places)
    assert found.distance == pytest.approx([(2 * 0.5 + 3 * 0.9 + 4 * 0.6) / 2] * 2)
    assert sorted(found.steps[found.start[:-1]]) == [ON, BACK]


def deciding(certitudes, things=(), sureness=(), **coefficients):
    decision = PaperDecision(CORRIDOR, 0)
    decision.coefficients = {**decision.coefficients, **coefficients}
    start, steps = pack_rows([ints(*sequence) for _, sequence in things])
    found = Affordances(ints(*(primary for primary, _ in things)), start=start, steps=steps)
    around = Surroundings(1, ON, True, 0, np.array(certitudes, float), affordances=found)
    decision.step(around._replace(sureness=np.ravel(sureness)), PaperSpaceModel())
    return decision


def test_satisfaction_is_valence_plus_the_utility_of_what_comes_nearer():
    things = [(EAT, (BACK, ON, ON)), (BUMP, (ON, ON)), (EAT, ())]
    decision = deciding([1, 1, -1, -1], things, beta=2, gamma=0.5)
    expected = [5 - 2 * 10 * math.exp(-1), -3 + 2 * 50 * math.exp(-1.5), 50, -10]
    assert decision.satisfactions() == pytest.approx(expected)
    assert decision.intend().primary == BACK
    assert deciding([1, 1, -1, -1], things, beta=2, gamma=2).intend().primary == ON


def test_each_learning_mechanism_takes_priority_over_the_next():
    sureness = np.array([[1, 0.7, 1, 1], [0.5, 1, 1, 1], [1, 0.1, 1, 1]])
    chosen = []
    for row in (0, 1, 2, 2):
        intended = deciding([1, 1, -1, -1], sureness=sureness).intend()
        chosen.append((intended.primary, intended.reason.split()[-1]))
        sureness[row] = 1
    assert chosen == [(BACK, "interaction"), (ON, "place"), (BACK, "presence"), (ON, "exploiting")]
    unsure = deciding([1, 1, -1, 0.3])
    assert unsure.intend().primary == BUMP
    unsure.learning = False
    assert unsure.intend().primary == ON


def test_after_too_many_unpleasant_cycles_the_memory_is_ignored():
    decision = deciding([1, 1, -1, -1], patience=2)
    wall = Affordances(ints(BUMP), start=ints(0, 2), steps=ints(ON, ON))
    around = Surroundings(1, BACK, True, 0, np.array([1.0, 1, -1, -1]), affordances=wall)
    chosen = []
    for _ in range(3):
        decision.step(around, PaperSpaceModel())
        chosen.append(decision.intend().primary)
    assert chosen == [BACK, BACK, ON]


@pytest.mark.parametrize(("whim", "babbled"), [(0, []), (1, [41, 42])])
def test_long_without_its_favourite_interaction_it_may_babble(whim, babbled):
    decision = deciding([1, 1, -1, -1], whim=whim)
    reasons = {}
    for age, enacted in enumerate([EAT, *[ON] * 42, EAT]):
        decision.step(Surroundings(age, enacted, True, 0, np.array([1.0, 1, -1, -1])), None)
        reasons[age] = decision.intend().reason
    assert [age for age, reason in reasons.items() if reason == "babbling"] == babbled
