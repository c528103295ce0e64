"""An argument as models really send it gives the rows of its clean form, or an error. It never gives a false empty."""

import json

import pytest

from pytest_clinicare import Sandbox, SetupError, Toolbox, ToolError
from pytest_clinicare.cli.manual_session import _arguments
from pytest_clinicare.ehr.store import Store
from pytest_clinicare.tracks.audit.searches import Searches

from ..helpers import chart_recorder
from .calls import ask, plain_calls

NAMES = {
    ("get_diagnosis_history", "keyword"): ["kidney", "hyper"],
    ("get_procedures", "keyword"): ["gauge", "line"],
    ("get_lab_timeline", "lab_name"): ["potassium", "sodium"],
    ("get_vitals_timeline", "metric"): ["pulse", "temp"],
    ("get_chart_timeline", "concept"): ["heart rate", "respiratory rate"],
    ("get_icu_administrations", "drug_name"): ["nacl", "dextrose"],
    ("get_medication_administered", "drug_name"): ["sodium chloride", "heparin"],
    ("get_medication_prescribed", "drug_name"): ["sodium chloride", "heparin"],
    ("get_microbiology_results", "specimen_type"): ["urine", "blood culture"],
    ("list_orders", "order_type"): ["general care", "radiology"],
    ("get_imaging_studies", "modality"): ["cxr", "ct"],
    ("list_notes", "note_type"): ["discharge"],
    ("search_notes", "note_type"): ["discharge"],
    ("search_notes", "keyword"): ["hospital course", "allergies"],
    ("describe_tables", "table"): ["emar", "poe"],
    ("list_policy_docs", "pattern"): ["nep-231"],
    ("search_policy", "query"): ["calcium gluconate"],
    ("read_policy", "doc"): ["nep-231"],
}
ONE_NAME = [
    '"{}"',
    "'{}'",
    "`{}`",
    "\u201c{}\u201d",
    "%{}%",
    "{}%",
    "*{}*",
    ".*{}.*",
    "^{}",
    r"\b{}\b",
    "(?i){}",
    "/{}/",
]
ONE_NAME += ["({})", " {} ", "{}\n", "[{}]", '["{}"]', "['{}']", "{};"]
SEPARATORS = [",", ", ", ";", "|", " | ", " OR ", " or ", "\n"]


def misspellings(name):
    spaced = [name.replace(" ", gap) for gap in ("_", "  ", "\u00a0", ".*", r"\s+")]
    return [*(form.format(name) for form in ONE_NAME), name.upper(), name.title(), *spaced]


def outcomes(recorder, tool, args):
    """What a model and a Python agent get: a number of rows with the first few, or None for an error."""
    try:
        direct = Sandbox(recorder).call(tool, **args)
    except ToolError as error:
        direct = str(error)
    results = ask(Sandbox(recorder), tool, args), direct
    return [None if isinstance(result, str) else (result["total"], result["rows"][:3]) for result in results]


def assert_same_or_refused(recorder, tool, name, clean, spellings):
    base = plain_calls(recorder)[tool]
    expected = outcomes(recorder, tool, base | {name: clean})
    assert None not in expected, (tool, name, clean)
    for spelling in spellings:
        for got, want in zip(outcomes(recorder, tool, base | {name: spelling}), expected, strict=True):
            assert got in (None, want), (tool, name, spelling)
    return expected[0][0]


def properties(recorder):
    usable = plain_calls(recorder)
    for tool in Sandbox(recorder).tools:
        for name, schema in tool.input_schema["properties"].items() if tool.name in usable else ():
            yield tool.name, name, schema.get("anyOf", [schema])[0]["type"], name in tool.input_schema["required"]


def test_every_text_argument_has_a_test(recorder):
    texts = {(tool, name) for tool, name, kind, _ in properties(recorder) if kind == "string"}
    free_form = {("run_sql", "query"), ("run_python", "code"), ("get_note", "note_id")}
    assert {(tool, name) for tool, name in texts if not name.endswith("_time")} == {*NAMES, *free_form}


@pytest.mark.parametrize(("tool", "name"), NAMES)
def test_names(recorder, tool, name):
    first, *others = names = NAMES[tool, name]
    spellings = misspellings(first)
    assert assert_same_or_refused(recorder, tool, name, first, [*spellings, *([each] for each in spellings)]) > 0
    if others:
        joined = [separator.join(names) for separator in SEPARATORS]
        one_wrong = [[f"%{first}%", *others], [*others, f'"{first}"']]
        texts = [json.dumps(names), repr(names), repr(tuple(names)), f"[{', '.join(names)}]", [json.dumps(names)]]
        assert_same_or_refused(recorder, tool, name, names, [*joined, *([each] for each in joined), *one_wrong, *texts])


def test_a_model_may_send_any_list_as_text(any_recorder):
    lists = {**NAMES, ("get_chart_timeline", "itemid"): [220045, 220210]}
    for (tool, name), values in lists.items():
        if tool in any_recorder.toolset.specs and len(values) > 1:
            clean = ask(Sandbox(any_recorder), tool, {name: values})
            for text in json.dumps(values), repr(values), json.dumps([*values, "", None]):
                assert ask(Sandbox(any_recorder), tool, {name: text})["rows"] == clean["rows"]
                assert any_recorder.calls[-1].args[name] == values


def test_no_value(any_recorder):
    calls = plain_calls(any_recorder)
    for tool, name, _, required in properties(any_recorder):
        if required or name in calls[tool]:
            for nothing in (None, "", [], "[]", "null") if name != "code" else (None, "", []):
                got = outcomes(any_recorder, tool, calls[tool] | {name: nothing})
                assert all(each is None or each[0] for each in got), (tool, name, nothing)
        else:
            assert_same_or_refused(any_recorder, tool, name, None, ["", [], "[]", "null", "None", "all", "N/A"])
            assert not isinstance(ask(Sandbox(any_recorder), tool, calls[tool] | {name: "null"}), str)


def test_no_arguments_as_empty_text(any_recorder):
    for tool in (name for name, args in plain_calls(any_recorder).items() if not args):
        reply = Toolbox(Sandbox(any_recorder)).run(tool, " ")
        assert json.loads(reply.text)["rows"] == ask(Sandbox(any_recorder), tool, {})["rows"]


def test_ids(recorder):
    chart = recorder.toolset.chart
    [stay, *_], [visit, *_] = chart.rows("icustays"), chart.rows("edstays")
    own = {"subject_id": chart.subject_id, "hadm_id": stay["hadm_id"], "stay_id": stay["stay_id"]}
    for tool, name, _, _ in properties(recorder):
        if name in own:
            is_ed = name == "stay_id" and tool in ("get_ed_visit_details", "get_medication_reconciliation")
            right = visit["stay_id"] if is_ed else own[name]
            assert_same_or_refused(recorder, tool, name, right, [str(right), float(right), f"{right}.0", [right]])
            for wrong in {*own.values(), visit["stay_id"], 0, -1, 29999999, right + 0.5} - {right}:
                assert outcomes(recorder, tool, plain_calls(recorder)[tool] | {name: wrong}) == [None, None]


def test_a_subject_id_of_zero_is_not_another_patient(recorder):
    assert "This case is about" in ask(Sandbox(recorder), "list_admissions", {"subject_id": 0})
    assert not recorder.calls[0].other_patient


def test_a_stay_of_another_admission(recorder):
    stay = recorder.toolset.chart.rows("icustays")[0]
    other = next(row for row in recorder.toolset.chart.rows("admissions") if row["hadm_id"] != stay["hadm_id"])
    args = {"hadm_id": other["hadm_id"], "stay_id": stay["stay_id"]}
    for tool, spec in recorder.toolset.specs.items():
        if args.keys() <= spec.params.keys() and tool != "get_medication_reconciliation":
            assert "is part of admission" in ask(Sandbox(recorder), tool, plain_calls(recorder)[tool] | args)


def test_limits_offsets_and_flags(any_recorder):
    for tool, name, kind, _ in properties(any_recorder):
        args = plain_calls(any_recorder)[tool]
        if name in ("limit", "max_rows", "max_hits", "max_notes", "max_results"):
            assert_same_or_refused(any_recorder, tool, name, 2, ["2", 2.0, 0, -1, True])
        elif name.endswith("offset") and outcomes(any_recorder, tool, args)[0][0]:
            assert "past the end" in ask(Sandbox(any_recorder), tool, args | {name: 10**9})
        elif kind == "boolean":
            assert_same_or_refused(any_recorder, tool, name, False, ["false", "False", 0, "no"])


def test_times(recorder):
    for tool in (tool for tool, name, _, _ in properties(recorder) if name == "end_time"):
        args = plain_calls(recorder)[tool]
        row = Sandbox(recorder).call(tool, **args)["rows"][-1]
        times = [row[name] for name in ("charttime", "starttime", "ordertime", "chartdate") if row.get(name)]
        time = times[0] if times else recorder.toolset.chart.rows("outputevents")[0]["charttime"]
        day, (year, month, date) = time[:10], time[:10].split("-")
        others = [f"{month}/{date}/{year}", f"{year}/{month}/{date}", int(year + month + date), f"{day}Z"]
        others += [f"{day}+05:00", f"{day}-05:00", year, f"{year}-{month}", 5680011200, f"{day} 10:00 PM"]
        for name in ("start_time", "end_time"):
            assert assert_same_or_refused(recorder, tool, name, day, others) > 0
            iso = time.replace(" ", "T")
            assert_same_or_refused(recorder, tool, name, time, [iso, f"{iso}Z", f"{iso}.000Z", f"{iso}-05:00"])
        for moment in (day, time[:13], time[:16], time):
            assert Sandbox(recorder).call(tool, **args, start_time=moment, end_time=moment)["rows"], (tool, moment)
        assert "is after" in ask(Sandbox(recorder), tool, args | {"start_time": "2300-01-01", "end_time": day})


def test_an_end_written_to_the_minute_takes_in_its_seconds(recorder):
    order = recorder.toolset.chart.rows("poe")[0] | {"ordertime": "2300-01-01 10:28:33"}
    sandbox = Sandbox(chart_recorder(recorder.toolset.chart.altered(add={"poe": [order]})))
    totals = [
        sandbox.call("list_orders", start_time="2300-01-01", end_time=f"2300-01-01 {end}")["total"]
        for end in ("10:28", "10:28:00", "10:27")
    ]
    assert totals == [1, 0, 0]


@pytest.mark.parametrize(
    ("table", "tool", "version", "written"),
    [("procedures_icd", "get_procedures", 9, "96.71"), ("diagnoses_icd", "get_diagnosis_history", 9, "E849.0")],
)
def test_a_code_with_its_dot(recorder, table, tool, version, written):
    row = recorder.toolset.chart.rows("diagnoses_icd")[0] | {"ref": f"{table}:{'0' * 12}", "chartdate": "2150-01-01"}
    row |= {"icd_code": written.replace(".", ""), "icd_version": version}
    sandbox = Sandbox(chart_recorder(recorder.toolset.chart.altered(add={table: [row]})))
    assert row["ref"] in [found["ref"] for found in sandbox.call(tool, keyword=written)["rows"]]


@pytest.mark.parametrize(
    ("tool", "args", "advice"),
    [
        ("get_lab_timeline", {"lab_name": ["sodium", "potasium"]}, "Did you mean 'potassium'"),
        ("get_chart_timeline", {"concept": ["heart rate", "hart rhythm"]}, "Nearest labels"),
        ("get_chart_timeline", {"concept": "norepinephrine"}, "use get_icu_administrations"),
        ("get_chart_timeline", {"itemid": [220045, 50971]}, "use get_lab_timeline"),
        ("get_chart_timeline", {"itemid": 12}, "not in d_items"),
        ("get_icu_administrations", {"itemid": 220045}, "use get_chart_timeline"),
        ("get_icu_administrations", {"drug_name": 225158}, "plain text"),
        ("list_orders", {"order_type": "imaging"}, "This patient's: .*Radiology"),
        ("get_microbiology_results", {"specimen_type": "blood cultures"}, "This patient's"),
        ("get_diagnosis_history", {"keyword": "N17.x"}, "what they begin with"),
        ("get_diagnosis_history", {"keyword": "428%"}, "what they begin with"),
        ("get_diagnosis_history", {"keyword": "N17-N19"}, "what they begin with"),
        ("search_notes", {"keyword": "gout, lupus"}, "JSON list"),
        ("search_policy", {"query": "calcium|insulin"}, "regex=true"),
        ("search_policy", {"query": "%calcium%", "regex": True}, "bare regular expression"),
        ("list_policy_docs", {"pattern": "**/*.md"}, "one glob"),
    ],
)
def test_a_refusal_says_what_to_do_and_literal_overrides_it(recorder, tool, args, advice):
    with pytest.raises(ToolError, match=f"{advice}.*literal=true"):
        Sandbox(recorder).call(tool, **args)
    assert "rows" in Sandbox(recorder).call(tool, **args, literal=True)
    caught = f"try:\n    {tool}(**{args!r})\nexcept Exception as error:\n    print(error)"
    assert "literal=true" in Sandbox(recorder).call("run_python", code=caught)["stdout"]


@pytest.mark.parametrize(
    ("tool", "args", "found"),
    [
        ("get_lab_timeline", {"lab_name": "Calcium, Total"}, True),
        ("get_medication_administered", {"drug_name": "Sodium Chloride 0.9% Flush"}, True),
        ("get_medication_administered", {"drug_name": ["Albumin 25%", "3% saline", "Insulin (Lispro"]}, False),
        ("get_icu_administrations", {"drug_name": "apixaban"}, False),
        ("get_icu_administrations", {"itemid": 221347}, False),
        ("list_orders", {"order_type": "EEG"}, False),
        ("get_microbiology_results", {"specimen_type": "csf"}, False),
        ("search_notes", {"keyword": ["DNR/DNH", "Crohn's", "gout and lupus", "EF 5%"]}, False),
        ("search_policy", {"query": "zebra|okapi", "regex": True}, False),
        ("list_policy_docs", {"pattern": "*zebra*"}, False),
    ],
)
def test_an_ordinary_name_is_not_refused(recorder, tool, args, found):
    assert bool(Sandbox(recorder).call(tool, **args)["rows"]) == found


def sandbox_with(recorder, table, **cells):
    row = recorder.toolset.chart.rows(table)[0] | cells
    return Sandbox(chart_recorder(recorder.toolset.chart.altered(add={table: [row]}, empty=[table])))


@pytest.mark.parametrize(
    ("charted", "name", "refused"),
    [
        ("Packed Red Blood Cells", "Packed Red Blood Cells (225168)", True),
        ("Packed Red Blood Cells", "packed red cells", True),
        ("NaCl 0.9%", "0.9% NaCl", True),
        ("NaCl 0.9%", "0.45% NaCl", False),
        ("Heparin Sodium", "heparin/LR", True),
        ("Calcium Carbonate", "calcium gluconate", False),
        ("Vitamin D", "vitamin K", False),
    ],
)
def test_a_drug_name_near_a_charted_one(recorder, charted, name, refused):
    sandbox = sandbox_with(recorder, "emar", medication=charted)
    reply = ask(sandbox, "get_medication_administered", {"drug_name": name})
    assert f"chart has {charted!r}" in reply if refused else reply["total"] == 0


def test_a_near_name_beside_the_charted_one_is_not_refused(recorder):
    assert Sandbox(recorder).call("get_icu_administrations", drug_name=["0.9% NaCl", "NaCl 0.9%"])["rows"]
    assert "has 'NaCl 0.9%'" in ask(Sandbox(recorder), "get_icu_administrations", {"drug_name": "NaCl 0.9% (225158)"})


@pytest.mark.parametrize(
    ("keyword", "refused"),
    [
        ("melena/hematochezia", True),
        ("melena & hematochezia", True),
        ("bleed melena hematochezia hematemesis", True),
        ("comfort measures only", False),
        ("acute respiratory distress syndrome", False),
        ("s/p colectomy", False),
        ("9 mg/dL", False),
    ],
)
def test_several_search_terms_as_one_phrase(recorder, keyword, refused):
    sandbox = sandbox_with(recorder, "discharge_notes", text="Melena only, s/p EGD. No acute distress. Cr 1 mg/dL.")
    reply = ask(sandbox, "search_notes", {"keyword": keyword})
    assert "notes have 'melena'" in reply if refused else reply["total"] == 0


def test_a_real_label_that_hides_the_usual_item(demo_store):
    with Store(demo_store) as store:
        sandbox = Sandbox(chart_recorder(store.chart(10006053)))
        for name, usual in ("Creatinine, Serum", "creatinine"), ("WBC count", "wbc"):
            assert f"under lab_name {usual!r}" in ask(sandbox, "get_lab_timeline", {"lab_name": name})


def test_cam_icu_leads_to_the_delirium_assessment(recorder):
    assert "delirium assessment" in ask(Sandbox(recorder), "get_chart_timeline", {"concept": "CAM-ICU"})


def test_an_itemid_that_a_real_dictionary_lacks(demo_store):
    with Store(demo_store) as store:
        chart = store.chart(store.query("SELECT min(subject_id) AS id FROM icustays")["id"][0].as_py())
        assert "not in d_items" in ask(
            Sandbox(chart_recorder(chart)), "get_chart_timeline", {"itemid": [220045, 220044]}
        )


def test_a_rule_may_search_for_any_name(recorder):
    assert not Searches(Sandbox(recorder), {}, None).doses(["Amphotericin B, Liposomal"], itemids=[12])


def test_lists_as_text_in_an_answer(recorder):
    toolbox, refs = Toolbox(Sandbox(recorder)), ["labevents:aaaaaaaaaaaa", "call:1"]
    findings = [{"name": "anchor_potassium", "value": 6.8, "evidence": json.dumps(refs)}]
    toolbox.run("submit_answer", {"verdict": "no", "findings": repr(findings), "citations": "['a.md L1', 'b.md L2']"})
    assert (toolbox.answer["findings"][0]["evidence"], toolbox.answer["citations"]) == (refs, ["a.md L1", "b.md L2"])


def test_an_argument_typed_twice_is_refused():
    with pytest.raises(SetupError, match="keyword is given twice"):
        _arguments(["keyword=gout", "keyword=lupus"])


def test_an_error_is_short(recorder):
    assert len(ask(Sandbox(recorder), "get_note", {"note_id": "x" * 90_000})) <= 8_000
