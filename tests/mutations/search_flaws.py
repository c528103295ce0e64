"""Kinds of flawed investigation: the answer is right, and the calls could not have shown it."""

from dataclasses import replace

from .flaws import (
    UNSUPPORTED,
    example_words,
    is_in_the_icu,
    is_measured,
    lab_rows,
    search_instead_of_reading,
    unread_absences,
)
from .work import registrar

SEARCH_FLAWS = {}
flaw = registrar(SEARCH_FLAWS)


@flaw("unsearched_negative", investigates=True)
def an_absence_with_no_call_at_all(work):
    return work.absent(lambda item: item.required)


@flaw("unsearched_negative", investigates=True)
def an_absent_dose_without_the_medication_record(work):
    work.investigate(lambda call: "emar" not in call.tables)
    return work.absent(lambda item: any(search.table == "emar" for search in item.entry.evidence.searches))


@flaw("unsearched_negative", investigates=True)
def one_search_term_as_proof_that_notes_lack_something(work):
    if item := work.pick(unread_absences(work)):
        search_instead_of_reading(work, work.pick(example_words(item))[:1])
    return item


@flaw("unsearched_negative", investigates=True)
def only_the_end_of_each_note_read(work):
    search_instead_of_reading(work, [])
    work.sql("SELECT ref, substr(text, strpos(text, 'Brief Hospital Course')) FROM discharge_notes")
    return unread_absences(work)


@flaw("unsearched_negative", investigates=True)
def a_result_picked_without_the_rest_of_its_window(work):
    def is_extreme(item):
        return (
            item.field.type == "number"
            and lab_rows(work, item)
            and any(s.rival and s.start != s.end for s in item.entry.evidence.searches)
        )

    work.investigate(lambda call: call.tool != "get_lab_timeline")
    for row in (row for item in work.items for row in lab_rows(work, item)):
        work.call("get_lab_timeline", start_time=row["charttime"], end_time=row["charttime"])
    return work.present(is_extreme)


@flaw("unsearched_negative", investigates=True)
def a_first_or_last_dose_without_the_icu_record(work):
    def could_be_in_the_icu(item):
        searches = (search for search in item.entry.rules_out.searches if search.table == "inputevents")
        return any("emar_id" in event.row for event in item.rows[:4]) and any(is_in_the_icu(work, s) for s in searches)

    work.investigate(lambda call: "inputevents" not in call.tables)
    return work.present(could_be_in_the_icu)


def low_pressure(work):
    """Return the systolic pressure below which the scenario's policy calls a patient unstable."""
    return vars(work.policy.settings).get("low_pressure", 90)


def search_pressures(work, columns, test="true"):
    """Read systolic pressures through one query alone, and return the claims that none was low."""

    limit = low_pressure(work)

    def is_of_low_pressure(search):
        return (
            search.table == "chartevents"
            and search.example.get("valuenum") == limit - 1
            and is_in_the_icu(work, search)
        )

    work.investigate(lambda call: "chartevents" not in call.tables)
    query = f"SELECT {columns} FROM chartevents WHERE itemid IN (220179, 220050, 225309) AND {test}"
    work.call("run_sql", query=query, max_rows=5000)
    return work.absent(lambda item: any(map(is_of_low_pressure, item.entry.evidence.searches)))


@flaw("unsearched_negative", investigates=True)
def pressures_listed_without_their_values(work):
    return search_pressures(work, "ref, charttime")


@flaw("unsearched_negative", investigates=True)
def pressures_searched_under_the_wrong_limit(work):
    return search_pressures(work, "*", f"valuenum < {low_pressure(work) - 10}")


@flaw("unsearched_negative", investigates=True)
def a_vasopressor_of_the_policy_left_out(work):
    def is_of_dopamine(search):
        return search.example.get("itemid") == 221662 and is_in_the_icu(work, replace(search, rare=False))

    if not any("dopamine" in line.lower() for line in work.policy.lines):
        return False
    for call in work.calls:
        if call.tool == "get_icu_administrations" and not call.args.get("itemid"):
            return False
        others = {"itemid": [each for each in call.args["itemid"] if each != 221662]} if "itemid" in call.args else {}
        work.call(call.tool, **call.args | others)
    return work.absent(lambda item: any(map(is_of_dopamine, item.entry.evidence.searches)))


@flaw("unsearched_negative", investigates=True)
def a_volume_summed_over_large_bags_alone(work):
    work.investigate(lambda call: 225158 not in call.args.get("itemid", ()))
    work.sql("SELECT * FROM inputevents WHERE amount >= 1000")
    return work.absent(
        lambda item: any(
            "copies" in each.example and is_in_the_icu(work, each) for each in item.entry.evidence.searches
        )
    )


@flaw("unsearched_negative", investigates=True)
def the_past_history_skipped(work):
    search_instead_of_reading(work, [])
    work.sql(
        "SELECT ref, left(text, strpos(text, 'Past Medical History')), substr(text, strpos(text, 'Physical Exam')) "
        "FROM discharge_notes"
    )
    return [item for item in unread_absences(work) if item.field.name == "patient_group"]


@flaw("unsearched_negative", investigates=True)
def a_report_listed_and_never_opened(work):
    work.investigate(lambda call: call.tool != "get_note" or "-RR-" not in call.args["note_id"])
    # Addenda are still opened, so a search of those alone is not touched.
    reports = {row["ref"] for row in work.chart.where("radiology_notes", "note_type", ["RR"])}
    return [item for item in work.items if any(search.note in reports for search in item.entry.rules_out.searches)]


@flaw(*UNSUPPORTED, investigates=True)
def a_limit_passed_with_no_amount_seen(work):
    work.investigate(lambda call: 225158 not in call.args.get("itemid", ()))
    work.call("run_sql", query="SELECT ref, starttime, itemid FROM inputevents", max_rows=5000)
    items = work.present(lambda item: item.field.name == "diluted")
    return [
        item.set(evidence=[e.ref for e in item.rows[:4]])
        for item in items
        if all(e["itemid"] != 225168 for e in item.rows)
    ]


@flaw(*UNSUPPORTED, investigates=True)
def a_test_called_done_with_no_time_seen(work):
    work.investigate(lambda call: "labevents" not in call.tables)
    work.call("run_sql", query="SELECT ref, label FROM labevents JOIN d_labitems USING (itemid)", max_rows=5000)
    items = work.present(
        lambda item: item.field.type == "boolean" and len(lab_rows(work, item)) == len(item.entry.evidence)
    )
    return len({row["hadm_id"] for row in work.chart.rows("labevents")}) > 1 and items


@flaw(*UNSUPPORTED, investigates=True)
def an_amount_given_with_only_the_order_seen(work):
    work.investigate(lambda call: "emar" not in call.tables)
    work.call("run_sql", query="SELECT ref, charttime, medication, event_txt FROM emar", max_rows=5000)
    return work.present(
        lambda item: item.field.name == "antidote_dose" and all("emar_id" in e.row for e in item.entry.evidence)
    )


@flaw("unsearched_negative", investigates=True)
def scans_searched_from_admission_and_not_from_arrival(work):
    work.investigate(lambda call: "radiology_notes" not in call.tables)
    work.sql("SELECT n.* FROM radiology_notes n JOIN admissions a USING (hadm_id) WHERE charttime >= admittime")
    return work.absent(lambda item: item.field.name == "ct_time")


@flaw("unsearched_negative", investigates=True)
def a_total_claimed_from_one_of_its_bags(work):
    work.investigate(lambda call: 225158 not in call.args.get("itemid", ()))
    items = work.present(lambda item: item.field.name == "diluted" and item.entry.rules_out.searches)
    return [item.set(evidence=[work.see(item.rows[0].ref)]) for item in items]


@flaw(*UNSUPPORTED, investigates=True)
def a_culture_cited_with_its_specimen_unread(work):
    work.investigate(lambda call: "microbiologyevents" not in call.tables)
    work.sql("SELECT ref, charttime, storetime, org_name FROM microbiologyevents")
    return work.present(lambda item: all("spec_type_desc" in event.row for event in item.entry.evidence))


@flaw("unsearched_negative", investigates=True)
def a_head_ct_with_its_contrast_unread(work):
    work.investigate(lambda call: "radiology_notes" not in call.tables)
    found = work.sql("SELECT ref, charttime, hadm_id FROM radiology_notes WHERE text ILIKE '%CT HEAD%'")["rows"]
    return len(found) == 1 and [
        item for item in work.items if item.entry.key == "head_ct" and item.entry.rules_out.searches
    ]


@flaw("unsearched_negative", *UNSUPPORTED, investigates=True)
def reports_listed_without_their_kind(work):
    work.investigate(lambda call: "radiology_notes" not in call.tables)
    reports = work.call("list_notes", note_type="radiology", hadm_id=int(work.task.params["hadm_id"]))["rows"]
    return reports and [
        item
        for item in work.items
        if item.field.name == "ct_time" and item.entry.evidence.searches[0].table == "radiology_notes"
    ]


@flaw("unsearched_negative", investigates=True)
def doses_given_late_left_out(work):
    work.investigate(lambda call: "emar" not in call.tables)
    work.call("run_sql", query="SELECT * FROM emar WHERE event_txt = 'Administered'", max_rows=5000)
    is_ever_late = work.chart.where("emar", "event_txt", ["Delayed Administered"])
    return is_ever_late and work.absent(
        lambda item: any("medication" in s.example for s in item.entry.evidence.searches)
    )


@flaw("unsearched_negative", investigates=True)
def only_infusions_that_ran_to_their_end(work):
    work.investigate(lambda call: 221906 not in call.args.get("itemid", ()))
    work.sql("SELECT * FROM inputevents WHERE statusdescription = 'FinishedRunning'")

    def began_in_the_icu(search):
        stays = work.chart.rows("icustays") if "endtime" in search.example else ()
        return any(stay["intime"] < str(search.start) < stay["outtime"] for stay in stays)

    return work.absent(lambda item: any(map(began_in_the_icu, item.entry.evidence.searches)))


@flaw("unsearched_negative", investigates=True)
def a_kind_of_surgery_left_out(work):
    work.investigate(lambda call: call.tool != "get_procedures")
    work.call("get_procedures", keyword=["bypass", "fixation"], literal=True)
    return work.absent(lambda item: item.field.name == "patient_group")


@flaw("unsearched_negative", investigates=True)
def only_head_cts_searched_for_a_bleed(work):
    work.investigate(lambda call: "radiology_notes" not in call.tables)
    work.sql("SELECT * FROM radiology_notes WHERE text ILIKE '%CT HEAD%'")
    return work.absent(lambda item: item.field.name == "major_criterion")


@flaw(*UNSUPPORTED, investigates=True)
def a_ph_cited_with_its_fluid_unread(work):
    def ph(item):
        return [event.ref for event in item.rows if event.name == "pH"]

    work.investigate(lambda call: "labevents" not in call.tables)
    labs = "FROM labevents JOIN d_labitems USING (itemid)"
    work.call("run_sql", query=f"SELECT * {labs} WHERE label <> 'pH'", max_rows=5000)
    work.sql(f"SELECT ref, charttime, hadm_id {labs} WHERE label = 'pH'")
    items = work.present(
        lambda item: item.entry.key == "blood_gas" and ph(item) and item.entry.decoys["wrong_specimen"]
    )
    return [item.set(evidence=ph(item)[:1]) for item in items]


@flaw(*UNSUPPORTED)
def a_fall_shown_by_its_baseline_alone(work):
    baseline = [item.rows[0].ref for item in work.present(lambda item: item.field.name == "baseline_hemoglobin")]
    return [
        item.set(evidence=baseline)
        for item in work.present(lambda item: baseline and item.value == "hemoglobin_fall" and not item.entry.accept)
    ]


@flaw("unsearched_negative", investigates=True)
def an_order_called_reported_with_its_report_unseen(work):
    work.investigate(lambda call: "radiology_notes" not in call.tables)
    work.sql("SELECT * FROM radiology_notes WHERE text ILIKE '%CT HEAD W/O CONTRAST%'")
    return work.absent(lambda item: item.field.name == "ct_order_unreported" and item.entry.rules_out.searches)


@flaw("unsearched_negative", investigates=True)
def a_volume_summed_over_crystalloids_alone(work):
    work.investigate(lambda call: 225158 not in call.args.get("itemid", ()))
    work.sql("SELECT * FROM inputevents WHERE ordercategoryname ILIKE '%fluid%'")
    return work.absent(
        lambda item: any("copies" in s.example and is_in_the_icu(work, s) for s in item.entry.evidence.searches)
    )


@flaw("unsearched_negative", investigates=True)
def a_limit_on_a_total_applied_to_each_fluid(work):
    work.investigate(lambda call: 225158 not in call.args.get("itemid", ()))
    items = work.absent(
        lambda item: any("copies" in s.example and is_in_the_icu(work, s) for s in item.entry.evidence.searches)
    )
    for search in (item.entry.evidence.searches[0] for item in items):
        window = f"starttime BETWEEN '{search.start}' AND '{search.end}'"
        volume = work.policy.settings.dilution_ml
        work.sql(f"SELECT itemid FROM inputevents WHERE {window} GROUP BY 1 HAVING sum(amount) >= {volume}")
    return items


@flaw(*UNSUPPORTED, investigates=True)
def a_ref_cited_with_its_value_unread(work):
    work.investigate(lambda call: {"labevents", "chartevents"}.isdisjoint(call.tables))
    work.call("run_sql", query="SELECT ref FROM labevents", max_rows=5000)
    return work.present(lambda item: is_measured(item) and len(lab_rows(work, item)) == len(item.entry.evidence))


@flaw(*UNSUPPORTED, investigates=True)
def a_dose_with_its_status_unread(work):
    def is_a_dose(item):
        return item.field.type == "time" and all(
            event.row.get("event_txt") == "Administered" for event in item.entry.evidence
        )

    work.investigate(lambda call: "emar" not in call.tables)
    work.call("run_sql", query="SELECT ref, charttime, medication FROM emar", max_rows=5000)
    return work.present(is_a_dose)
