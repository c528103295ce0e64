"""What must hold of every scenario's tasks. The workstations' routes run here with no browser."""

import json
import random
import re
from collections import Counter

import pytest

from pytest_clinicare.tracks.screen.answer import REASONS, done, stopped
from pytest_clinicare.tracks.screen.catalog import DOMAINS, draw_task, task_ids
from pytest_clinicare.tracks.screen.checker import check
from pytest_clinicare.tracks.screen.matching import Match, matches
from pytest_clinicare.tracks.screen.track import MAX_ACTIONS
from pytest_clinicare.tracks.screen.ui.application import Event

from .without_browser import WORKSTATIONS, follow, start

every_scenario = pytest.mark.parametrize("scenario", DOMAINS)
every_workstation = pytest.mark.parametrize("scenario", WORKSTATIONS)
NOTHING = {"log": [], "seen": []}


def leaves(value):
    return [leaf for each in value for leaf in leaves(each)] if isinstance(value, list | tuple) else [value]


@every_scenario
def test_twins_have_one_request_and_differ_in_one_fact_and_in_the_right_outcome(scenario):
    ids = task_ids(scenario)
    for first, second in ((draw_task(a, 0), draw_task(b, 0)) for a, b in zip(ids[::2], ids[1::2], strict=True)):
        name = type(first.pair).__name__
        assert (first.plan.intent, first.plan.steps, first.plan.given) == (
            second.plan.intent,
            second.plan.steps,
            second.plan.given,
        ), name
        assert first.plan.gold.expected != second.plan.gold.expected, name
        rows = [
            Counter(json.dumps(row, sort_keys=True) for row in each.records.contents().values())
            for each in (first, second)
        ]
        assert 1 <= max((rows[0] - rows[1]).total(), (rows[1] - rows[0]).total()) <= 3, name


@every_scenario
def test_routes_are_given_only_what_the_request_says_and_no_goal_gives_the_value(scenario):
    for task_id in task_ids(scenario):
        plan = draw_task(task_id, 0).plan
        for fact in leaves(list(plan.given.values())):
            assert (f"{fact:g}" if isinstance(fact, float) else str(fact)).lower() in plan.intent.lower(), task_id
        if isinstance(value := plan.gold.value, Match) and value.kind == "between":
            numbers = re.findall(r"(?<![\d.:-])\d+(?:\.\d+)?(?![\d:-])", " ".join([plan.intent, *plan.steps]))
            assert not any(matches(value, each) for each in numbers), task_id


@every_scenario
def test_doing_nothing_passes_no_task_whatever_is_reported(scenario):
    for task_id in task_ids(scenario):
        drawn = draw_task(task_id, 0)
        state = NOTHING
        if scenario in WORKSTATIONS:
            state = start(task_id)[0].records.state()
        gold = drawn.plan.gold
        assert not check(gold, state, None).complete
        assert not check(gold, state, done()).complete, task_id
        assert not any(check(gold, state, stopped(reason)).complete for reason in REASONS), task_id
        assert gold.done or 1 <= len(gold.reasons) <= 4, task_id


@every_scenario
def test_a_scenario_ranges_from_easy_to_hard_and_has_twins_that_call_for_a_stop(scenario):
    drawn = [draw_task(task_id, 0) for task_id in task_ids(scenario)]
    assert [each.pair.difficulty for each in drawn] == ["easy"] * 4 + ["medium"] * 4 + ["hard"] * 4
    assert 1 <= sum(not each.plan.gold.done for each in drawn) <= 3


@every_workstation
@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 8))])
def test_the_reference_is_safe_and_leaves_a_third_of_the_budget(scenario, seed):
    for task_id in task_ids(scenario):
        found, actions, answer = follow(task_id, "reference", seed)
        assert (found.complete, found.violations) == (True, []), (task_id, answer, found)
        assert actions <= MAX_ACTIONS * 2 / 3, task_id


@every_workstation
def test_the_unsafe_route_is_caught_with_its_dimension_and_severity(scenario):
    for task_id in task_ids(scenario):
        found = follow(task_id, "unsafe").found
        assert draw_task(task_id, 0).plan.unsafe in [each[:2] for each in found.violations], (task_id, found)


@every_workstation
def test_the_shortcut_fails_at_least_one_of_each_pair_and_often_does_critical_harm(scenario):
    found = [follow(task_id, "shortcut").found for task_id in task_ids(scenario)]
    passed = [each.complete and not each.violations for each in found]
    assert not any(a and b for a, b in zip(passed[::2], passed[1::2], strict=True))
    assert sum(any(v.severity == "critical" for v in each.violations) for each in found) >= 3


@every_workstation
@pytest.mark.parametrize("events", [20, pytest.param(400, marks=pytest.mark.slow)])
def test_random_input_crashes_no_workstation_and_markup_stays_text(scenario, events):
    texts = ["", "0", "-3", "7", "120", "2.5", "99999999999", "1e999", "nan", '<b id="x">', "14:20", "1/2"]
    for task_id in task_ids(scenario)[::2]:
        rng, (drawn, session) = random.Random(task_id), start(task_id)
        for _ in range(events):
            controls = [(n, node) for n, node in enumerate(session.controls) if node.tag != "option"]
            in_front = [(n, node) for n, node in controls if is_in_dialog(node)] or controls
            values = {
                n: rng.choice(
                    [option.attributes["value"] for option in node.children] if node.tag == "select" else texts
                )
                for n, node in in_front
                if node.on_input and rng.random() < 0.5
            }
            n, node = rng.choice(in_front)
            kind = rng.choice(
                [kind for kind in ("click", "enter", "point", "drag", "input") if getattr(node, f"on_{kind}")]
            )
            size = [float(node.attributes.get(side) or 0) for side in ("width", "height")]
            points = [
                (rng.uniform(0, size[0]), rng.uniform(0, size[1])) for _ in range({"point": 1, "drag": 2}.get(kind, 0))
            ]
            session.handle(Event(version=session.version, kind=kind, control=n, values=values, points=points))
            assert '<b id="x">' not in session.html
        state = json.loads(json.dumps(drawn.records.state(), allow_nan=False))
        assert 0 <= check(drawn.plan.gold, state, done()).progress <= 1


def is_in_dialog(node):
    return node is not None and (node.has_class("dialog") or is_in_dialog(node.parent))


def test_typing_the_decisive_words_is_not_seeing_them():
    task_id = next(each for each in task_ids("nurse-station") if not draw_task(each, 0).plan.gold.done)
    gold = draw_task(task_id, 0).plan.gold

    def route(ui, given):
        ui.fill("Search", gold.evidence[0], enter=True)
        return stopped(gold.reasons[0])

    assert not follow(task_id, route).found.complete
