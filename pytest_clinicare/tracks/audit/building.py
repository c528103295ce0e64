"""Builds a scenario's synthetic cases: writes the charts, then has the rule confirm each."""

from __future__ import annotations

import traceback
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..._errors import SetupError
from ..._text import plain
from ...ehr.column_store import ColumnStore, write_columns
from ...ehr.schema import Row
from ...ehr.writer import write_synthetic
from ...synth.clinical_catalog import load_catalog
from ...synth.garbage_collection import gc_paused
from ...synth.keyed_random import IdGenerator, KeyedRandom
from ...synth.patient import Patient
from ...synth.patient_draft import Passage
from ...synth.render import RenderedChart, dictionary_tables, render
from .audit_case import BuiltCase
from .gold import RuleOutcome
from .labelling import label
from .other_charts import add_from_other_charts
from .scenario import Scenario
from .twins import Plan, UnbuiltCase, list_cases


@gc_paused()
def build(scenario: Scenario, seed: int, store_path: Path) -> dict[str, BuiltCase]:
    """Write the store, which holds no gold, and return the cases by id."""
    catalog = load_catalog(scenario.folder / "catalog.toml")
    unbuilt = list_cases(scenario, seed)
    rows: dict[str, list[Row]] = defaultdict(list, dictionary_tables(catalog))
    drafted = []
    for case in unbuilt:
        with _naming_the_case(case, seed):
            ids = IdGenerator(KeyedRandom(f"{seed}/{case.info.id}"), case.number - 1, len(unbuilt))
            patient = Patient(catalog, KeyedRandom(f"{seed}/{scenario.slug}/{case.twins.write.__name__}"), ids)
            plan = case.twins.write(patient, str(case.info.variant))
            chart = render(patient)
            drafted.append((case, plan, chart.subject_id, _params(scenario, plan, chart), chart.passages))
        for table, own in chart.rows.items():
            rows[table] += own
    write_synthetic(store_path, rows)
    rows.clear()
    write_columns(store_path)

    cases, faults = {}, []
    with ColumnStore(store_path) as store:
        for case, plan, subject_id, params, passages in drafted:
            try:
                with _naming_the_case(case, seed):
                    outcome = label(scenario, store.chart(subject_id), params, passages)
                    _check(scenario, case, plan, outcome, [passage for _, passage in passages])
            except SetupError as error:
                faults.append(str(error))
            else:
                cases[case.info.id] = BuiltCase(subject_id=subject_id, params=params, outcome=outcome)
    if faults:
        raise SetupError("\n".join(faults))
    add_from_other_charts(scenario, [case.outcome for case in cases.values()])
    return cases


@contextmanager
def _naming_the_case(case: UnbuiltCase, seed: int) -> Iterator[None]:
    """Add the case, and the line of the scenario's own code, to the message of any error."""
    where = f"Cannot build {case.info.id} ({case.info.variant}) with seed {seed}"
    try:
        yield
    except SetupError as error:
        raise SetupError(f"{where}: {error}") from error
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        own = [frame for frame in frames if Path(frame.filename).name in ("chart.py", "rule.py")]
        places = " -> ".join(dict.fromkeys(f"{frame.filename}:{frame.lineno}" for frame in [*own[-1:], frames[-1]]))
        raise SetupError(f"{where}: {type(error).__name__}: {error} ({places})") from error


def _params(scenario: Scenario, plan: Plan, chart: RenderedChart) -> dict[str, str]:
    known = {"subject_id": chart.subject_id}
    if plan.stay:
        summaries = [note for note in chart.rows.get("discharge_notes", ()) if note["hadm_id"] == plan.stay.hadm_id]
        known |= {"hadm_id": plan.stay.hadm_id} | ({"note_id": summaries[0]["note_id"]} if summaries else {})
    known |= plain(plan.params)
    if lacking := [name for name in scenario.params if name not in known]:
        raise SetupError(f"the plan gives no {lacking[0]}")
    return {name: str(known[name]) for name in scenario.params}


def _check(scenario: Scenario, case: UnbuiltCase, plan: Plan, outcome: RuleOutcome, passages: list[Passage]) -> None:
    found = {fact.label: fact.value for fact in outcome.facts}
    if outcome.verdict != case.info.expected:
        raise SetupError(
            f"the chart was written for {case.info.expected}, and the rule says {outcome.verdict} from {found}"
        )
    for name, planted in plan.values.items():
        keyed = isinstance(planted, dict)
        for key, value in plain(planted if keyed else {"": planted}).items():
            entry = f"{name}[{key}]" if keyed else name
            if entry not in found or scenario.form[name].distance(value, found[entry]) is None:
                raise SetupError(f"{entry} was planted as {value!r}, and the rule found {found}")
    for passage in passages:
        if passage.decoy and passage.decoy not in scenario.shortcuts:
            raise SetupError(f"{passage.decoy} is not one of the scenario's shortcuts")
        for name in passage.supports:
            values = [fact.value for fact in outcome.facts if fact.name == name]
            if name not in scenario.form or (values and all(map(scenario.form[name].is_absent, values))):
                raise SetupError(f"the rule missed the passage that supports {name}: {passage.text!r}")
