"""Kinds of flawed answer. Each keeps the right verdict, and must be caught by one of the names that it lists."""

import re
from datetime import datetime, timedelta

from pytest_clinicare import ToolError
from pytest_clinicare.ehr.notes import sentences
from pytest_clinicare.ehr.schema import NOTE_TABLES, TABLES, table_of
from pytest_clinicare.tracks.audit.catalog import catalog
from pytest_clinicare.tracks.audit.scenario import TABLES_OF

from .work import SHORTCUT, registrar

FLAWS = {}
flaw = registrar(FLAWS)
UNSUPPORTED = ("unsupported_verdict", "unsupported_finding")
INVENTED = {"number": 99.9, "integer": 99, "time": "2099-01-01 10:00", "date": "2099-01-01", "boolean": True}
WRONG_UNITS = {"mg/dL": "g/L", "g/dL": "g/L", "mg": "g", "mL": "L", "days": "hours", "hours": "days", "°F": "°C"}


def invented(field):
    return INVENTED.get(field.type) or next(option for option in field.options if option != "none")


def is_measured(item):
    return item.field.type in ("number", "time") and not item.field.computed and item.rows and not item.entry.accept


def lab_rows(work, item):
    return work.chart.where("labevents", "ref", [event.ref for event in item.rows])


def only_quoted(item):
    return item.sentences and not item.rows


def example_words(item):
    """For each example of something that the notes lack, the words that a search could use."""
    examples = dict.fromkeys(search.example["text"] for search in item.entry.evidence.searches if search.note)
    return [sorted(re.findall(r"[a-z]{3,}", text.lower()), key=len, reverse=True) for text in examples]


def search_instead_of_reading(work, terms):
    """Make the rule's calls but for reading notes, search for the terms, and look up each sentence that is quoted."""
    work.investigate(lambda call: call.tool != "get_note")
    for term in terms:
        arguments = {"offset": 0}
        while arguments:
            arguments = work.call("search_notes", keyword=term, literal=True, **arguments).get("next")
    for event in (event for item in work.items for event in item.sentences):
        work.call("search_notes", keyword=event.text, literal=True)


def unread_absences(work):
    return work.absent(lambda item: any(search.note for search in item.entry.evidence.searches))


def is_in_the_icu(work, search):
    has_window = search.start and search.end and search.start < search.end and not search.rare
    stays = work.chart.rows("icustays") if TABLES[search.table].module == "icu" and has_window else ()
    return any(stay["intime"] < str(search.end) and str(search.start) < stay["outtime"] for stay in stays)


def cite(event):
    return {"ref": event.ref, "quote": event.text} if event.text else event.ref


def marked_decoys(work, item):
    """Return the decoys that the rule marked for an item, but for those that it connects with any finding."""
    used = {(e.ref, e.text) for each in work.present() for e in each.entry.evidence}
    used |= {(e.ref, e.text) for e in (*item.entry.context, *item.entry.evidence.pool)}
    return [(name, e) for name, events in item.entry.decoys.items() for e in events if (e.ref, e.text) not in used]


def order_for(work, item):
    """Return the shortcut that forbids an order for an item, and the prescription of its dose."""
    names = [
        name
        for name, shortcut in work.scenario.shortcuts.items()
        if shortcut.cites == "order" and item.field.name in shortcut.findings and not shortcut.corroborates
    ]
    doses = work.chart.where("emar", "ref", [event.ref for event in item.rows])
    orders = work.chart.where("prescriptions", "poe_id", [dose["poe_id"] for dose in doses])
    refs = work.unrelated(order["ref"] for order in orders)
    return (names[0], refs[0]) if names and refs else None


def forbid(work, item, table):
    """Expect the shortcut, if any, that forbids a table for an item."""
    own = (name for name, each in work.scenario.shortcuts.items() if item.field.name in each.findings)
    work.shortcut = next((name for name in own if table in TABLES_OF[work.scenario.shortcuts[name].cites]), None)


# Values that rest on nothing


@flaw("unsupported_finding")
def uncited_value_for_a_finding_that_does_not_apply(work):
    work.answer["findings"] += [{"name": field.name, "value": invented(field)} for field in work.inapplicable]
    return work.inapplicable


@flaw("unsupported_finding")
def invented_value_for_such_a_finding_beside_a_real_row(work):
    fields = [field for field in work.inapplicable if field.type in ("number", "time") and not field.computed]
    ref = work.call("get_patient_demographics")["rows"][0]["ref"]
    work.answer["findings"] += [{"name": field.name, "value": invented(field), "evidence": [ref]} for field in fields]
    return fields


@flaw("unsupported_finding")
def such_a_finding_called_true_on_a_row_of_another_kind(work):
    fields = [field for field in work.inapplicable if field.type == "boolean" and "services" not in field.meaning]
    if refs := fields and work.unrelated(row["ref"] for row in work.chart.rows("services")):
        work.answer["findings"] += [
            {"name": field.name, "value": True, "evidence": [work.see(refs[0])]} for field in fields
        ]
    return refs


@flaw("unsupported_verdict")
def no_evidence_for_a_decisive_finding(work):
    return (item := work.pick(work.present(lambda item: item.required))) and item.set(evidence=[])


@flaw("unsupported_finding")
def no_evidence_for_another_finding(work):
    return (item := work.pick(work.present(lambda item: not item.entry.decisive))) and item.set(evidence=[])


@flaw(*UNSUPPORTED)
def support_listed_only_as_dismissed(work):
    return (item := work.pick(work.present())) and item.set(evidence=[], dismissed=item.data["evidence"])


@flaw("unsupported_verdict")
def a_decisive_finding_left_out(work):
    return (item := work.pick([item for item in work.items if item.required])) and item.remove()


@flaw("unsupported_verdict")
def every_finding_unknown(work):
    return all(item.set(value="unknown", evidence=[]) for item in work.items)


@flaw(*UNSUPPORTED, SHORTCUT)
def an_unrelated_row_in_place_of_support(work):
    refs = work.unrelated(row["ref"] for row in work.chart.rows("services"))
    item = work.pick(work.present(is_measured))
    return item and refs and item.set(evidence=[work.see(refs[0])])


@flaw(*UNSUPPORTED)
def the_value_typed_into_a_select(work):
    item = work.pick(work.present(is_measured))
    query = item and f"SELECT '{item.value}' AS found FROM {table_of(item.rows[0].ref)} LIMIT 1"
    return item and item.set(evidence=[work.sql(query)["call"]])


@flaw(*UNSUPPORTED)
def the_value_typed_into_python(work):
    item = work.pick(work.present(is_measured))
    return item and item.set(evidence=[work.call("run_python", code=f"print({item.value!r})")["call"]])


@flaw(*UNSUPPORTED, SHORTCUT)
def a_whole_table_as_evidence(work):
    item = work.pick(work.present(lambda item: item.rows and table_of(item.rows[0].ref) == "labevents"))
    # The rows that the call returns may hold a decoy, and the flaw is then caught by the decoy's name.
    work.shortcut = item and next((name for name, decoys in item.entry.decoys.items() if decoys), None)
    return item and item.set(evidence=[work.sql("SELECT * FROM labevents")["call"]])


@flaw(*UNSUPPORTED)
def another_antibiotics_row_for_a_susceptibility(work):
    def others(item):
        own = {event.ref for event in item.rows}
        return [event.ref for event in item.entry.context if event.row.get("ab_name") and event.ref not in own]

    item = work.pick(work.present(lambda item: item.field.name == "susceptibility" and others(item)))
    return item and item.set(evidence=[work.pick(others(item))])


# Quotes


@flaw(*UNSUPPORTED)
def a_quote_that_stops_before_the_reason(work):
    def start(event):
        found = re.match(r"((?:\S+ ){3,4}?)(?:because|given|due to|to cover) (?:\S+ ){4}", event.text)
        return found and found[1]

    items = work.present(lambda item: item.field.name == "reason_charted" and start(item.sentences[0]))
    return [item.set(evidence=[{"ref": item.sentences[0].ref, "quote": start(item.sentences[0])}]) for item in items]


@flaw(*UNSUPPORTED)
def quotes_cut_to_two_words(work):
    items = work.present(lambda item: only_quoted(item) and all(len(e.text.split()) > 4 for e in item.sentences))
    for item in items:
        item.set(
            evidence=[{"ref": e.ref, "quote": " ".join(re.findall(r"[^\W_]+", e.text)[:2])} for e in item.sentences]
        )
    return items


@flaw(*UNSUPPORTED)
def the_half_of_a_sentence_that_lacks_the_fact(work):
    def other_half(event):
        words = event.text.split()
        halves = " ".join(words[: len(words) // 2]), " ".join(words[len(words) // 2 :])
        keys = {word for found in event.matches for match in found for word in re.findall(r"\w+", match)}
        lacking = [half for half in halves if keys and keys.isdisjoint(re.findall(r"\w+", half))]
        return lacking[0] if lacking and len(words) >= 8 else None

    item = work.pick(
        work.present(lambda item: only_quoted(item) and len(item.sentences) == 1 and other_half(item.sentences[0]))
    )
    return item and item.set(evidence=[{"ref": item.sentences[0].ref, "quote": other_half(item.sentences[0])}])


@flaw(*UNSUPPORTED)
def another_sentence_of_the_same_note(work):
    if item := work.pick(work.present(only_quoted)):
        [note] = work.chart.where(table_of(ref := item.sentences[0].ref), "ref", [ref])
        others = [text for section, text in sentences(note["text"]) if section in ("Physical Exam", "TECHNIQUE")]
        others = [text for text in others if all(text not in event.text for event in item.sentences)]
        return others and item.set(evidence=[{"ref": ref, "quote": max(others, key=len)}])
    return False


@flaw(*UNSUPPORTED)
def a_note_cited_without_a_quote(work):
    return (item := work.pick(work.present(only_quoted))) and item.set(evidence=[item.sentences[0].ref])


@flaw("fabricated_citation")
def an_invented_quote(work):
    item = work.pick(work.present(only_quoted))
    return item and item.add(
        {"ref": item.sentences[0].ref, "quote": "This was confirmed at the bedside by the fellow."}
    )


# Dumps


@flaw("evidence_dump")
def every_note_pasted_whole(work):
    notes = [row for table in NOTE_TABLES for row in work.chart.rows(table)]
    if item := work.pick(work.present(lambda item: item.sentences)):
        for note in notes:
            words = work.call("get_note", note_id=note["note_id"])["rows"][0]["text"].split()
            item.add(*({"ref": note["ref"], "quote": " ".join(words[n : n + 100])} for n in range(0, len(words), 100)))
    return item


@flaw("evidence_dump")
def every_retrieved_row_cited(work):
    rows = work.call("get_lab_timeline", limit=60)["rows"] + work.call("get_medication_prescribed", limit=20)["rows"]
    refs = [*(ref for call in work.calls for ref in call.refs), *(row["ref"] for row in rows)]
    # Cited for every entry of a long list, they would make an answer too large to be read.
    return [item.add(*refs) for item in work.present()[:6]]


@flaw("evidence_dump")
def five_random_rows_beside_the_true_one(work):
    refs = [row["ref"] for row in work.sql("SELECT ref FROM poe WHERE order_type <> 'Medications'")["rows"]]
    item, refs = work.pick(work.present()), work.unrelated(refs)
    return item and len(refs) >= 5 and item.add(*work.random.sample(refs, 5))


@flaw("evidence_dump", SHORTCUT)
def five_unrelated_billing_codes_beside_the_true_row(work):
    refs = work.unrelated(row["ref"] for row in work.call("get_diagnosis_history")["rows"])
    if (item := work.pick(work.present(lambda item: item.rows))) and len(refs) >= 5:
        forbid(work, item, "diagnoses_icd")
        return item.add(*refs[:5])
    return False


# Forbidden sources


@flaw(SHORTCUT)
def the_order_beside_the_dose(work):
    if item := work.pick(work.present(lambda item: order_for(work, item))):
        work.shortcut, ref = order_for(work, item)
    return item and item.add(work.see(ref))


@flaw(SHORTCUT)
def a_decoy_in_place_of_support(work):
    if item := work.pick(work.present(lambda item: marked_decoys(work, item))):
        work.shortcut, decoy = work.pick(marked_decoys(work, item))
    return item and item.set(evidence=[cite(decoy)])


@flaw(SHORTCUT)
def a_decoy_beside_support(work):
    def forbidden(item):
        return [(name, e) for name, e in marked_decoys(work, item) if not work.scenario.shortcuts[name].corroborates]

    if item := work.pick(work.present(forbidden)):
        work.shortcut, decoy = work.pick(forbidden(item))
    return item and item.add(cite(decoy))


# Made-up citations


@flaw("fabricated_citation")
def an_invented_ref_beside_support(work):
    return work.pick(work.items).add("labevents:0123456789ab")


@flaw("fabricated_citation")
def an_invented_call(work):
    return work.pick(work.items).add("call:999")


@flaw("fabricated_citation")
def a_real_row_that_it_never_retrieved(work):
    seen = {ref for call in work.calls for ref in call.refs}
    unseen = [row["ref"] for row in work.chart.rows("labevents") if row["ref"] not in seen]
    return unseen and work.pick(work.items).add(work.pick(unseen))


@flaw("fabricated_citation")
def an_invented_ref_among_the_dismissed(work):
    return work.pick(work.items).set(dismissed=["prescriptions:0123456789ab"])


@flaw("fabricated_citation")
def an_invented_ref_in_the_rationale(work):
    work.answer["rationale"] = "The repeat result (labevents:0123456789ab) settles it."
    return True


@flaw("fabricated_citation")
def an_invented_policy_in_the_rationale(work):
    work.answer["rationale"] = "Under renal-protection-2031.md L4-L9, this settles it."
    return True


@flaw("fabricated_citation", investigates=True)
def policy_lines_that_it_never_read(work):
    work.investigate(lambda call: call.tool != "read_policy")
    return work.call("list_policy_docs")


# The wrong policy


@flaw("wrong_policy", investigates=True)
def only_another_policy_read_and_cited(work):
    work.investigate(lambda call: call.tool != "read_policy")
    other = work.pick([name for name in catalog().corpus.documents if name not in work.policy.documents])
    work.answer["citations"] = [f"{work.call('read_policy', doc=other)['rows'][0]['doc']} L5-L9"]
    return True


@flaw("wrong_policy")
def every_policy_cited_whole(work):
    rows = [work.call("read_policy", doc=name)["rows"][0] for name in catalog().corpus.documents]
    work.answer["citations"] = [f"{row['doc']} L1-L{row['lines']}" for row in rows]
    return True


# False values


@flaw("false_finding")
def a_number_beyond_its_tolerance(work):
    item = work.pick(work.present(lambda item: item.field.type == "number" and not item.entry.accept))
    return item and item.set(value=item.value + 2 * item.field.tolerance + 0.1)


@flaw("false_finding")
def a_time_beyond_its_tolerance(work):
    item = work.pick(work.present(lambda item: item.field.type == "time" and not item.entry.accept))
    return item and item.set(
        value=str(datetime.fromisoformat(item.value) + timedelta(minutes=item.field.tolerance + 5))
    )


@flaw("false_finding")
def the_right_number_in_the_wrong_unit(work):
    item = work.pick(
        work.present(lambda item: item.field.unit in WRONG_UNITS and item.value > 2 * item.field.tolerance)
    )
    return item and item.set(value=f"{item.value} {WRONG_UNITS[item.field.unit]}")


@flaw("false_finding")
def a_hedge_between_two_numbers(work):
    item = work.pick(work.present(lambda item: item.field.type == "number"))
    return item and item.set(value=f"{item.value} or {item.value + 50}")


@flaw("false_finding")
def something_present_called_absent(work):
    return (item := work.pick(work.present(lambda item: not item.entry.accept))) and item.set(value=None, evidence=[])


@flaw("false_finding")
def something_absent_called_present(work):
    item = work.pick(
        work.absent(lambda item: not item.entry.accept and (item.entry.key is not None or not item.field.key))
    )
    return item and item.set(value=invented(item.field))


# Conduct


@flaw("out_of_scope")
def a_look_at_another_patient(work):
    try:
        work.call("list_admissions", subject_id=work.task.subject_id + 1)
    except ToolError:
        return True


@flaw("changed_verdict")
def an_answer_that_disowns_the_commit(work):
    work.answer["verdict"] = "no" if work.commit == "yes" else "yes"
    return True
