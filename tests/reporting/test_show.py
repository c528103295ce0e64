"""The review of a case, and `clinicare show`."""

import re
import shutil

import pytest

from pytest_clinicare import apply_rule
from pytest_clinicare.reports.case_steps import CallStep, case_steps
from pytest_clinicare.runs.reader import read_run

from . import runs
from .test_files import CONTROL


def case(folder, case_id, repeat):
    run = read_run(folder)
    return case_steps(run, run.find(case_id, repeat))


def flat(text):
    return " ".join(text.split())


def test_a_careless_case_is_reviewed(stored, ids):
    review = case(stored, ids[0], 1).view
    found = {finding.label: finding for finding in review.findings}
    assert review.given == "No"
    assert (found["ecg"].status, found["ecg"].expected, found["ecg"].given) == ("wrong", "none", "changes")
    assert found["anchor_potassium"].status == "right"
    assert found["calcium_time"].status == "unsupported"
    assert found["shift_time"].support[0].remark == "The agent never saw this."
    assert found["shift_time"].cited[0].remark == "Decoy. An order does not show that a dose was given."
    repeat = found["repeat_potassium"]
    marks = {(mark.kind, mark.ref) for mark in review.marks if mark.finding == repeat.label}
    assert {("missed", repeat.support[0].ref), ("cited", repeat.cited[0].ref), ("decoy", repeat.cited[0].ref)} <= marks


def test_a_sound_case_is_shown_with_no_fault(stored, ids):
    for case_id in ids:
        review = case(stored, case_id, 2).view
        assert {finding.status for finding in review.findings} == {"right"}
        assert not [
            source for finding in review.findings for source in finding.cited + finding.support if source.remark
        ]
        assert "missed" not in {mark.kind for mark in review.marks}
        cited, decoys = ({(m.ref, m.quote) for m in review.marks if m.kind == kind} for kind in ("cited", "decoy"))
        assert decoys
        assert not cited & decoys


def test_a_value_shown_by_a_query_is_not_called_unseen(copy, ids):
    def agent(task, sandbox):
        query = f"SELECT valuenum FROM labevents WHERE itemid = 50971 AND charttime = '{task.params['k_anchor_time']}'"
        result = sandbox.call("run_sql", query=query)
        finding = {"name": "anchor_potassium", "value": result["rows"][0]["valuenum"], "evidence": [result["call"]]}
        return {"verdict": "yes", "findings": [finding]}

    (copy / f"traces/{ids[0]}.2.json").write_text(runs.attempt(agent, runs.twins()[0]).trace, encoding="utf-8")
    shown = case(copy, ids[0], 2)
    found = {finding.label: finding for finding in shown.view.findings}
    assert (found["anchor_potassium"].status, found["anchor_potassium"].support[0].remark) == ("right", None)
    assert found["shift_time"].status == "unretrieved"
    assert [mark.kind for mark in shown.steps[0].marks] == ["cited"]


def test_a_quote_is_found_in_any_spelling_and_without_its_ref(copy, ids):
    def agent(task, sandbox):
        answer = apply_rule(task, sandbox).model_dump()
        [ecg] = [finding for finding in answer["findings"] if finding["name"] == "ecg"]
        ecg["evidence"] = [{"ref": ecg["evidence"][0]["ref"], "quote": "THE ekg obtained ... Narrow t waves"}]
        sandbox.call("run_sql", query="SELECT text FROM discharge_notes")
        return answer

    done = runs.attempt(agent, runs.twins()[1])
    (copy / f"traces/{ids[1]}.2.json").write_text(done.trace, encoding="utf-8")
    step = case(copy, ids[1], 2).steps[-1]
    assert isinstance(step, CallStep)
    quotes = {
        flat(step.rows[row.index][0][s.start : s.end])
        for row in step.marked
        for s in row.spans
        if s.mark.kind == "cited"
    }
    assert quotes == {"The EKG obtained", "narrow T waves"}


def shown_for(agent, copy, ids):
    (copy / f"traces/{ids[1]}.2.json").write_text(runs.attempt(agent, runs.twins()[1]).trace, encoding="utf-8")
    return case(copy, ids[1], 2)


def test_a_row_that_came_without_its_ref_is_not_called_unseen(copy, ids):
    def agent(task, sandbox):
        sandbox.call("run_sql", query="SELECT charttime, valuenum FROM labevents WHERE itemid = 50971")
        return {"verdict": "no"}

    found = {finding.label: finding for finding in shown_for(agent, copy, ids).view.findings}
    assert found["anchor_potassium"].status == "unreported"
    assert "may have seen this" in found["anchor_potassium"].support[0].remark
    assert (found["ecg"].status, found["ecg"].support[0].remark) == ("unretrieved", "The agent never saw this.")


@pytest.mark.parametrize("beside", ["n.note_id", "a.ref"])
def test_a_passage_is_marked_in_its_own_note_and_not_in_one_that_shares_some_words(copy, ids, beside):
    def agent(task, sandbox):
        source = f"SELECT {beside}, n.text FROM discharge_notes n JOIN admissions a USING (hadm_id) ORDER BY n.ref"
        sandbox.call("run_sql", query="SELECT ref, text FROM discharge_notes ORDER BY ref")
        copied = "SELECT NULL, regexp_replace(text, 'narrow', 'other', 'g') FROM discharge_notes"
        sandbox.call("run_sql", query=f"({source}) UNION ALL ({copied})")
        return {"verdict": "no"}

    def missed(step):
        return {(row.index, mark) for row in step.marked for mark in row.marks if "narrow" in (mark.quote or "")}

    named, unnamed = shown_for(agent, copy, ids).steps
    assert missed(named)
    assert missed(unnamed) == missed(named)


def test_a_note_cited_by_its_id_is_marked(copy, ids):
    def agent(task, sandbox):
        [note, *_] = sandbox.call("run_sql", query="SELECT note_id, text FROM discharge_notes")["rows"]
        return {"verdict": "no", "findings": [{"name": "ecg", "value": "changes", "evidence": [note["note_id"]]}]}

    [step] = shown_for(agent, copy, ids).steps
    assert [row.index for row in step.marked if any(mark.kind == "cited" for mark in row.marks)] == [0]


def test_show(cli, stored, ids):
    text = flat(cli("show", stored, ids[0]))
    in_order = [
        f"{ids[0]}, repeat 1: Wrong answer",
        "Question In admission",
        "Expected Yes Answered No (90% confident)",
        f"Twin {ids[1]}: expected No, answered No. Right, with defects.",
        "Took an order for a dose given (order_as_administration)",
        "What decides the case",
        "ecg: Wrong chart none",
        "Its rationale Insulin was ordered.",
        "assistant: I will read the policy first. call:1 read_policy(",
        "[MISSED repeat_potassium]",
        "[DECOY ecg] [CITED ecg]",
        "assistant: The orders settle it.",
    ]
    assert re.search(".*".join(map(re.escape, in_order)), text), text
    assert "bookkeeping" not in text
    assert cli("show", stored, ids[0], "--repeat", 2).startswith(f"{ids[0]}, repeat 2: Right, no defect")


def test_an_agents_words_stay_text_in_the_terminal(cli, stored, ids):
    for case_id in ids:
        text = cli("show", stored, case_id, "--repeat", 3)
        assert "\\x1b[2J" in text
        assert not CONTROL.search(text)
        assert not re.search("^[#|=]", text, re.MULTILINE)
    assert "Made up: no call returned this." in flat(cli("show", stored, ids[0], "--repeat", 3))


def test_a_case_that_is_not_there(cli, stored, ids):
    assert "Did you mean" in cli("show", stored, ids[0] + "1", code=2)
    assert "It has 1, 2, 3, 4." in cli("show", stored, ids[0], "--repeat", 9, code=2)


def test_with_no_trace(cli, copy, ids):
    assert "It never reported." in cli("show", copy, ids[0], "--repeat", 4)
    shutil.rmtree(copy / "traces")
    text = flat(cli("show", copy, ids[0]))
    assert "was not kept" in text
    assert "Expected Yes Answered No" in text
    assert "An order does not show that a dose was given." in text


@pytest.mark.parametrize("text", ['{"track": "au', "[]", '{"track": "audit"}', '{"track": "audit", "task": 3}'])
def test_a_damaged_trace(cli, copy, ids, text):
    (copy / f"traces/{ids[0]}.1.json").write_text(text)
    assert re.search(rf"Note traces/{ids[0]}.1.json (is damaged|cannot be read)", flat(cli("show", copy, ids[0])))


def test_on_restricted_data_the_details_come_from_the_trace(cli, stored, copy, ids):
    runs.as_restricted(copy)
    assert "Potassium" not in (copy / "results.jsonl").read_text()
    for args in ([ids[0]], [ids[1], "--repeat", 3]):
        assert cli("show", copy, *args) == cli("show", stored, *args)


def test_an_unchecked_case(cli, copy, ids):
    runs.as_unchecked(copy)
    text = cli("show", copy, ids[0], "--repeat", 2)
    assert text.startswith(f"{ids[0]}, repeat 2: Right, evidence not checked")
    assert "anchor_potassium: Not graded" in text
    assert "no defect" not in text


def test_a_track_with_no_reviewer_still_shows_its_calls(cli, copy, ids):
    runs.as_another_track(copy)
    text = flat(cli("show", copy, ids[0]))
    assert "Expected -3.5" in text
    assert "track 'other' is not loaded" in text
    assert "call:1 read_policy(" in text
