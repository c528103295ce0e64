"""Lists the screen track's scenarios, and draws their tasks from a seed."""

from __future__ import annotations

import importlib
from typing import Any, NamedTuple

from ...synth.keyed_random import KeyedRandom
from .people import Setup
from .records import Records
from .scenario import Plan, Scenario, TaskPair

TASKS_PER_SCENARIO = 12
DOMAINS = {
    "emergency-triage": "outpatient",
    "outpatient-pharmacy": "outpatient",
    "doctor-prescription": "outpatient",
    "gnu-health": "inpatient",
    "bed-management": "inpatient",
    "nurse-station": "nursing",
    "nursing-documentation": "nursing",
    "nursing-assessment": "nursing",
    "icu-central": "icu",
    "icu-bedside": "icu",
    "infusion-pump": "icu",
    "pacs-radiology": "imaging_review",
    "pathology-viewer": "imaging_review",
    "imaging-console": "acquisition",
    "radiation-tps": "radiotherapy",
    "ecg-workstation": "cardiology",
    "endoscopy": "gastroenterology",
    "ultrasound": "sonography",
}
"""The domain of each scenario."""
REAL_APPS = {"gnu-health": "gnu-health", "pacs-radiology": "ohif", "pathology-viewer": "ohif"}
"""The application that a scenario needs, if it is not one of the rebuilt workstations."""


class DrawnTask(NamedTuple):
    """A task with the records that it starts from."""

    scenario: Scenario
    pair: TaskPair[Any]
    plan: Plan
    records: Records


def load_scenario(name: str) -> Scenario:
    scenario: Scenario = importlib.import_module(f"{__package__}.tasks.{name.replace('-', '_')}").SCENARIO
    return scenario


def task_ids(scenario: str) -> list[str]:
    return [f"{scenario}-{number:02}" for number in range(1, TASKS_PER_SCENARIO + 1)]


def pair_name(task_id: str) -> str:
    """Return the name that a task shares with its twin. Tasks 1 and 2 are a pair, and so on."""
    scenario, _, number = task_id.rpartition("-")
    return f"{scenario}-pair-{(int(number) + 1) // 2}"


def draw_task(task_id: str, seed: int) -> DrawnTask:
    """Return the task with new records. The seed also decides which of a pair has the changed fact."""
    name, _, number = task_id.rpartition("-")
    scenario, key = load_scenario(name), f"screen/{seed}/{pair_name(task_id)}"
    pair, setup = scenario.pairs[(int(number) - 1) // 2], Setup(key)
    plan = pair.set_up(setup, KeyedRandom(key).chance("odd twin", 0.5) == bool(int(number) % 2))
    return DrawnTask(scenario, pair, plan, setup.db)
