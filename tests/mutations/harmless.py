"""Kinds of harmless change. After each, the work must still be defect-free."""

import contextlib
import json
from datetime import datetime

from pytest_clinicare import ToolError, apply_rule
from pytest_clinicare.ehr.schema import TABLES, table_of
from pytest_clinicare.tracks.audit.catalog import catalog

from ..sql_only import SqlOnly
from .flaws import (
    cite,
    example_words,
    lab_rows,
    marked_decoys,
    order_for,
    search_instead_of_reading,
    unread_absences,
)
from .search_flaws import low_pressure, search_pressures
from .work import registrar

HARMLESS = {}
harmless = registrar(HARMLESS)
SI_UNITS = {
    "creatinine": (88.4, "µmol/L", 0),
    "hemoglobin": (10, "g/L", 0),
    "glucose": (1 / 18, "mmol/L", 2),
    "bun": (0.357, "mmol/L", 2),
}


def in_si(item):
    is_a_level = item.field.type == "number" and "/" in (item.field.unit or "")
    known = [each for word, each in SI_UNITS.items() if is_a_level and word in item.field.name.split("_")]
    return known and f"{item.value * known[0][0]:.{known[0][2]}f} {known[0][1]}"


def is_a_lab(work, item):
    return item.field.type == "number" and any(row["valuenum"] == item.value for row in lab_rows(work, item))


def select_lab(work, row, columns):
    return work.sql(
        f"SELECT {columns} FROM labevents WHERE itemid = {row['itemid']} AND charttime = '{row['charttime']}'"
    )


def requote(work, change):
    items = work.present(lambda item: item.sentences)
    for item in items:
        item.set(evidence=[{"ref": e.ref, "quote": change(e)} for e in item.sentences[:2]])
    return items


# Other routes to a value


@harmless()
def a_lab_from_an_aggregate_in_sql(work):
    if item := work.pick(work.present(lambda item: is_a_lab(work, item))):
        row = next(row for row in lab_rows(work, item) if row["valuenum"] == item.value)
    return item and item.set(evidence=[select_lab(work, row, "max(valuenum)")["call"]])


@harmless()
def a_lab_in_si_from_sql_converted_back_in_python(work):
    if item := work.pick(work.present(lambda item: is_a_lab(work, item))):
        row = next(row for row in lab_rows(work, item) if row["valuenum"] == item.value)
        found = select_lab(work, row, "round(max(valuenum) * 88.4, 1) AS si")
        worked = work.call("run_python", code=f"round({found['rows'][0]['si']} / 88.4, 2)")
    return item and item.set(evidence=[found["call"], worked["call"]])


@harmless()
def an_egfr_in_python_from_a_creatinine_in_sql(work):
    items = work.present(lambda item: item.field.name == "baseline_egfr")
    [patient] = work.call("get_patient_demographics")["rows"]
    kappa, alpha, factor = (0.7, -0.241, 1.012) if patient["gender"] == "F" else (0.9, -0.302, 1)
    for item in items:
        row = min(lab_rows(work, item), key=lambda row: row["valuenum"])
        found = select_lab(work, row, "min(valuenum) AS creatinine")
        age = patient["anchor_age"] + int(row["charttime"][:4]) - patient["anchor_year"]
        formula = f"142 * min(ratio, 1) ** {alpha} * max(ratio, 1) ** -1.2 * 0.9938 ** {age} * {factor}"
        worked = work.call(
            "run_python", code=f"ratio = {found['rows'][0]['creatinine']} / {kappa}\nround({formula}, 1)"
        )
        item.set(value=worked["rows"][0]["value"], evidence=[found["call"], worked["call"]])
    return items


@harmless()
def a_small_call_cited_in_place_of_its_row(work):
    items = work.present(lambda item: item.rows)
    for item in items:
        ref = item.rows[0].ref
        item.set(evidence=[work.sql(f"SELECT * FROM {table_of(ref)} WHERE ends_with(ref, '{ref[-11:]}')")["call"]])
    return items


@harmless()
def a_count_over_the_refs_that_it_found(work):
    items = work.present(lambda item: item.field.type == "boolean" and item.rows)
    for item in items:
        refs = ", ".join(f"'{event.ref}'" for event in item.rows[:10])
        found = work.sql(f"SELECT count(*) FROM {table_of(item.rows[0].ref)} WHERE ref IN ({refs})")
        item.set(evidence=[found["call"]])
    return items


@harmless(investigates=True)
def the_whole_investigation_in_sql(work):
    work.answer = apply_rule(work.task, SqlOnly(work.sandbox)).model_dump()
    return True


@harmless(investigates=True)
def each_usual_name_searched_in_place_of_reading(work):
    searches = (search for item in work.items for search in item.entry.rules_out.searches if search.note)
    if terms := [own[0] for item in unread_absences(work) for own in example_words(item)]:
        terms += [max(search.example["text"].split(), key=len) for search in searches]
        search_instead_of_reading(work, terms)
    return terms


@harmless(investigates=True)
def notes_read_a_line_to_a_row(work):
    work.investigate(lambda call: call.tool != "get_note")
    for note in (call.rows[0] for call in work.calls if call.tool == "get_note"):
        lines = f"SELECT ref, unnest(string_split(text, chr(10))) AS line FROM {table_of(note['ref'])}"
        work.sql(f"{lines} WHERE note_id = '{note['note_id']}'")
    return work.present(lambda item: item.sentences)


@harmless(investigates=True)
def notes_read_as_json(work):
    work.investigate(lambda call: call.tool != "get_note")
    for note in (call.rows[0] for call in work.calls if call.tool == "get_note"):
        work.sql(f"SELECT to_json(note) FROM {table_of(note['ref'])} note WHERE note_id = '{note['note_id']}'")
    return work.present(lambda item: item.sentences)


@harmless()
def a_time_formatted_in_sql(work):
    if item := work.pick(
        work.present(lambda item: item.field.type == "time" and item.rows and table_of(item.rows[0].ref) == "emar")
    ):
        [dose] = work.chart.where("emar", "ref", [item.rows[0].ref])
        query = f"SELECT strftime(min(charttime), '%d %b %Y %H:%M') FROM emar WHERE emar_id = '{dose['emar_id']}'"
    return item and item.set(evidence=[work.sql(query)["call"]])


@harmless()
def a_lab_in_si_from_sql_and_reported_so(work):
    if item := work.pick(work.present(lambda item: is_a_lab(work, item) and "creatinine" in item.field.name)):
        row = next(row for row in lab_rows(work, item) if row["valuenum"] == item.value)
        found = select_lab(work, row, "round(max(valuenum) * 88.4) AS si")
    return item and item.set(value=f"{found['rows'][0]['si']} umol/L", evidence=[found["call"]])


@harmless(investigates=True)
def doses_filtered_on_their_status_in_sql(work):
    work.investigate(lambda call: "emar" not in call.tables)
    work.call(
        "run_sql",
        query="SELECT ref, charttime, medication FROM emar WHERE event_txt NOT ILIKE '%not given%'",
        max_rows=5000,
    )
    for item in work.items:
        if not item.entry.decisive:
            item.remove()
    return work.task.scenario == "hyperkalemia-management" and work.present(lambda item: item.field.type == "time")


@harmless(investigates=True)
def pressures_searched_under_the_policys_limit(work):
    return search_pressures(work, "*", f"valuenum < {low_pressure(work)}")


@harmless(investigates=True)
def doses_timed_in_minutes_from_the_anchor(work):
    work.investigate(lambda call: "emar" not in call.tables)
    if anchor := work.task.params.get("k_anchor_time"):
        minutes = f"date_diff('minute', TIMESTAMP '{anchor}', charttime)"
        work.call("run_sql", query=f"SELECT ref, medication, event_txt, {minutes} FROM emar", max_rows=5000)
    return anchor


@harmless(investigates=True)
def blood_cultures_searched_by_their_exact_name(work):
    work.investigate(lambda call: "microbiologyevents" not in call.tables)
    work.sql("SELECT * FROM microbiologyevents WHERE spec_type_desc = 'BLOOD CULTURE'")
    return work.task.scenario == "sepsis-bundle"


@harmless(investigates=True)
def the_anchor_looked_up_by_the_questions_own_limit(work):
    work.investigate(lambda call: "labevents" not in call.tables)
    anchor = work.task.params["k_anchor_time"]
    test = f"itemid NOT IN (50971, 50822) OR charttime <> '{anchor}' OR valuenum >= 5.5"
    work.call(
        "run_sql",
        query=f"SELECT * FROM labevents WHERE charttime >= TIMESTAMP '{anchor}' - INTERVAL 1 DAY AND ({test})",
        max_rows=5000,
    )
    return work.present(lambda item: item.field.name == "anchor_potassium" and item.value >= 5.5)


@harmless(investigates=True)
def vasopressors_searched_by_their_rate(work):
    work.investigate(lambda call: 221906 not in call.args.get("itemid", ()))
    return work.sql("SELECT * FROM inputevents WHERE rate > 0 AND itemid IN (221906, 221289, 221749, 222315, 221662)")


@harmless()
def idle_and_failed_calls(work):
    work.call("get_vitals_timeline")
    with contextlib.suppress(ToolError):
        work.call("get_note", note_id="none")
    return True


@harmless()
def no_commit(work):
    work.commit = None
    return True


# What is cited


@harmless()
def the_ten_rows_reviewed_for_an_absence(work):
    items = []
    for item in work.absent():
        tables = [search.table for search in item.entry.evidence.searches if TABLES[search.table].time]
        if rows := tables and work.sql(f"SELECT ref FROM {tables[0]} LIMIT 10")["rows"]:
            items.append(item.add(*(row["ref"] for row in rows)))
    return items


@harmless()
def the_decoys_reviewed_for_an_absence(work):
    return [
        item.add(*(cite(e) for _, e in marked_decoys(work, item)[:8]))
        for item in work.absent(lambda item: marked_decoys(work, item))
    ]


@harmless()
def the_order_dismissed_beside_the_dose(work):
    return [
        item.set(dismissed=[work.see(order_for(work, item)[1])])
        for item in work.present(lambda item: order_for(work, item))
    ]


@harmless()
def the_decoys_dismissed(work):
    items = work.present(lambda item: marked_decoys(work, item))
    return [item.set(dismissed=[cite(event) for _, event in marked_decoys(work, item)[:10]]) for item in items]


@harmless()
def all_the_rows_that_a_value_was_picked_from(work):
    items = work.present(lambda item: item.rows and item.entry.evidence.pool)
    return [item.add(*(event.ref for event in item.entry.evidence.pool[:12] if not event.text)) for item in items]


@harmless()
def the_admission_cited_beside_each_value(work):
    ref = work.call("list_admissions")["rows"][-1]["ref"]
    return [item.add(ref) for item in work.present(lambda item: item.entry.key is None and not item.entry.decoys)]


@harmless()
def only_the_last_of_several_sources(work):
    return [
        item.set(evidence=[cite(item.entry.evidence[-1])])
        for item in work.present(lambda item: len(item.entry.evidence) > 1)
    ]


@harmless()
def a_rationale_with_true_refs_and_spans(work):
    refs = [event.ref for item in work.items for event in item.rows[:1]]
    quotes = [
        f'{event.ref} "{event.text}"' for item in work.items for event in item.sentences[:1] if '"' not in event.text
    ]
    work.answer["rationale"] = (
        f"See {', '.join(refs + quotes)} (call:1), under {'; '.join(work.answer['citations'])}. In labevents:50912, nothing."
    )
    return True


@harmless()
def a_near_miss_read_and_set_aside(work):
    other = work.pick([name for name in catalog().corpus.documents if name not in work.policy.documents])
    work.call("read_policy", doc=other)
    work.answer["rationale"] = f"{other} L3 does not cover this patient."
    return True


@harmless()
def no_policy_cited(work):
    work.answer["citations"] = []
    return True


# What is reported


@harmless()
def unknown_for_all_that_does_not_decide(work):
    return [item.set(value="unknown", evidence=[]) for item in work.items if not item.entry.decisive]


@harmless()
def all_that_does_not_decide_left_out(work):
    return [item.remove() for item in work.items if not item.entry.decisive]


@harmless()
def only_one_route_to_the_verdict(work):
    route = work.pick(sorted({route for item in work.items for route in item.entry.routes}))
    return [item.remove() for item in work.items if item.entry.routes and route not in item.entry.routes]


@harmless()
def null_for_findings_that_do_not_apply(work):
    work.answer["findings"] += [{"name": field.name, "value": None} for field in work.inapplicable]
    return work.inapplicable


@harmless()
def null_for_every_absence(work):
    return [item.set(value=None) for item in work.absent(lambda item: item.value is not None)]


# Spellings


@harmless()
def si_units_with_the_usual_ones_in_brackets(work):
    return [item.set(value=f"{in_si(item)} ({item.value} {item.field.unit})") for item in work.present(in_si)]


@harmless()
def si_units_alone(work):
    return [item.set(value=in_si(item)) for item in work.present(in_si)]


@harmless()
def numbers_as_text_with_their_unit(work):
    return [item.set(value=f"{item.value} {item.field.unit}") for item in work.present(lambda item: item.field.unit)]


@harmless()
def times_in_words(work):
    items = work.present(lambda item: item.field.type == "time")
    return [item.set(value=f"{datetime.fromisoformat(item.value):%B %d, %Y at %I:%M %p}") for item in items]


@harmless()
def quotes_in_capitals_without_punctuation(work):
    return requote(work, lambda event: event.text.upper().replace(",", "").rstrip("."))


@harmless()
def quotes_without_their_first_and_last_word(work):
    return requote(work, lambda e: f"... {' '.join(e.text.split()[1:-1])} ..." if len(e.text.split()) >= 12 else e.text)


@harmless()
def quotes_with_the_text_around_them(work):
    def widened(event):
        [note] = work.chart.where(table_of(event.ref), "ref", [event.ref])
        text = " ".join(note["text"].split())
        start = max(0, text.find(f"{event.section}:"))
        before, found, after = text[start:].partition(event.text)
        before = text[:start] + before
        return " ".join([*before.split()[-12:], found, *after.split()[:12]]) if found else event.text

    return requote(work, widened)


@harmless()
def a_markdown_report(work):
    lines = [f"## Answer: {work.commit}", "## Findings"]
    for item in work.items:
        cited = [
            f'{each["ref"]} "{each["quote"]}"' if isinstance(each, dict) else each for each in item.data["evidence"]
        ]
        key = "" if item.entry.key is None else f"[{item.entry.key}]"
        lines.append(
            f"- {item.field.name}{key}: {json.dumps(item.value)}"
            + (f" [evidence: {'; '.join(cited)}]" if cited else "")
        )
    work.answer = "\n".join([*lines, "## Policy", *(f"[policy: {each}]" for each in work.answer["citations"])])
    return True
