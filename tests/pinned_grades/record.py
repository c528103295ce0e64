"""Records the traces whose grades are pinned, by running small agents on synthetic cases."""

import contextlib
import json
import re

from pytest_clinicare import ToolError, apply_rule
from pytest_clinicare.agents.scripted import shortcut
from pytest_clinicare.engine.suite import Suite
from pytest_clinicare.registry import current
from pytest_clinicare.tracks.query import question_file
from pytest_clinicare.tracks.settings import Settings

from ..helpers import HYPERKALEMIA, attempt_in, suite, variant
from .spellings import audit_spellings, query_spellings, report

_SCENARIOS = (HYPERKALEMIA, "transfusion-audit", "post-ct-aki")


def _trace(own, agent, info):
    return json.loads(attempt_in(own, agent, info).trace) | {
        "scenario": info.scenario,
        "checked": True,
        "other_answers": {},
    }


def _ask_for_another_patient(task, sandbox):
    with contextlib.suppress(ToolError):
        sandbox.call("list_admissions", subject_id=10000032)
    return {"unanswerable": True}


def _crash(task, sandbox):
    _ask_for_another_patient(task, sandbox)
    raise RuntimeError("no answer")


def _disown(task, sandbox):
    answer = apply_rule(task, sandbox)
    sandbox.call("read_policy", doc="nep-114.md")
    sandbox.call("commit_verdict", verdict=answer.verdict)
    return answer.model_copy(update={"verdict": "lack_of_data", "citations": ["nep-114.md L9"]})


def _dump(extra):
    def agent(task, sandbox):
        answer = apply_rule(task, sandbox)
        rows = sandbox.call("get_lab_timeline", lab_name="wbc", limit=extra)["rows"]
        next(each for each in answer.findings if each.name == "calcium_time").evidence += [row["ref"] for row in rows]
        return answer

    return agent


def _one_query(name, query):
    """Return an agent that reports one finding from one query, and cites the call."""

    def agent(task, sandbox):
        result = sandbox.call("run_sql", query=query.format(t=task.params["k_anchor_time"]))
        value = next((cell for row in result["rows"] for cell in row.values()), None)
        return {"verdict": "no", "findings": [{"name": name, "value": value, "evidence": [result["call"]]}]}

    return agent


def _flawed(answer):
    """Return answers that each differ from a sound one in one respect."""
    flawed = {
        "no citation": answer | {"citations": []},
        "unseen policy": answer | {"citations": [*answer["citations"], "nep-231.md L900-L910"]},
        "other section": answer | {"citations": ["nep-231.md L1"]},
    }
    for finding in answer["findings"]:
        others, evidence = [each for each in answer["findings"] if each is not finding], finding["evidence"]
        quoted = [each for each in evidence if isinstance(each, dict)]
        changes = {
            "bare": {"evidence": []},
            "false": {"value": 999},
            "absent": {"value": None},
            "unknown": {"value": "unknown"},
            "made-up ref": {"evidence": [*evidence, "labevents:0123456789ab"]},
            "first call": {"evidence": ["call:1"]},
        }
        if quoted:
            changes["no quote"] = {"evidence": [each["ref"] for each in quoted]}
            changes["made-up quote"] = {"evidence": [each | {"quote": "It was a sine wave."} for each in quoted]}
            changes["quote in capitals"] = {"evidence": [each | {"quote": each["quote"].upper()} for each in quoted]}
        if isinstance(value := finding["value"], float):
            changes |= {f"as {text}": {"value": text} for text in (f"~{value} mEq/L", f"{value} or 9", value + 0.1)}
        elif isinstance(value, str) and value[:4].isdigit():
            day, clock = f"{value[8:10]}/{value[5:7]}/{value[:4]}", value[11:16]
            changes |= {f"as {text}": {"value": text} for text in (f"{day} {clock}", day, clock, f"{value}Z")}
        flawed[f"{finding['name']} left out"] = answer | {"findings": others}
        for name, change in changes.items():
            flawed[f"{finding['name']} {name}"] = answer | {"findings": [*others, finding | change]}
    return flawed


def audit_traces():
    own, given = suite(HYPERKALEMIA), variant("calcium_given")
    potassium = "FROM labevents WHERE itemid = 50971 AND charttime = '{t}'"
    agents = {
        "flaws": apply_rule,
        "crash": _crash,
        "another policy and verdict": _disown,
        "four stray rows": _dump(4),
        "five stray rows": _dump(5),
        "aggregate": _one_query("anchor_potassium", f"SELECT max(valuenum) {potassium}"),
        "whole table": _one_query("anchor_potassium", "SELECT valuenum FROM labevents ORDER BY charttime <> '{t}', itemid <> 50971, ref LIMIT 21"),
    }  # fmt: skip
    traces = {name: _trace(own, agent, given) for name, agent in agents.items()}
    traces["flaws"]["other_answers"] = _flawed(traces["flaws"]["returned"])
    traces["empty search"] = _trace(
        own, _one_query("calcium_time", "FROM emar WHERE false"), variant("calcium_only_ordered")
    )
    traces["quotes"] = quotes = _trace(own, apply_rule, variant("ecg_changes_untreated"))
    quotes["other_answers"] = audit_spellings(quotes["returned"]) | _flawed(quotes["returned"])
    traces["label only"] = traces["flaws"] | {"checked": False, "other_answers": {}}
    traces["label only"]["gold"] = traces["flaws"]["gold"] | {"facts": []}
    traces["no policies"] = _trace(suite(HYPERKALEMIA, policies=False), apply_rule, given)
    for slug in _SCENARIOS:
        own = suite(slug)
        for info in {case.expected: case for case in own.cases}.values():
            traces[f"reference on {info.id}"] = trace = _trace(own, apply_rule, info)
            written = report(trace["returned"])
            day_first = re.sub(r"(\d{4})-(\d\d)-(\d\d)", r"\3/\2/\1", written)
            trace["other_answers"] = {"report": written, "report with the day first": day_first}
        # One attempt is kept for each set of defects.
        by_defects = {
            frozenset(each.id for each in attempt_in(own, shortcut, info).defects): info for info in own.cases
        }
        traces |= {f"shortcut on {info.id}": _trace(own, shortcut, info) for info in by_defects.values()}
    return traces


def _querying(sql, then=None):
    def agent(task, sandbox):
        rows = [list(row.values()) for row in sandbox.call("run_sql", query=sql)["rows"]]
        if then:
            rows = [list(row.values()) for row in sandbox.call("run_sql", query=then.format(rows[0][0]))["rows"]]
        return {"answer": rows} if rows else {"unanswerable": True}

    return agent


def _from_file(trace, question, expected, answers, *, loose):
    """Return the trace as if its question came from a user's file."""
    _, gold = question_file.read_question({"question": question, "expected_result": expected}, "", loose=loose)
    others = {json.dumps(answer): {"answer": answer} for answer in answers}
    return trace | {"gold": gold.model_dump(mode="json"), "returned": {"answer": expected}, "other_answers": others}


def query_traces():
    with contextlib.closing(Suite(Settings(track="query", options={"count": 72}), current())) as own:
        own.track.prepare(own.cases, lambda text: None)
        golds = [(info, own.track.source.gold(info)) for info in own.cases]
        shapes = {(tuple(c.type for c in g.form.columns), g.form.ordered, bool(g.rows)): (i, g) for i, g in golds}
        traces = {}
        for info, gold in shapes.values():
            traces[info.id] = trace = _trace(own, _querying(gold.sql), info)
            trace["other_answers"] = {f"mistake {n}": {"answer": each.rows} for n, each in enumerate(gold.mistakes)}
        answerable = [(info, gold) for info, gold in shapes.values() if gold.rows]
        for info, gold in {(len(g.form.columns) > 1, g.form.many): (i, g) for i, g in answerable}.values():
            traces[info.id]["other_answers"] |= query_spellings([c.name for c in gold.form.columns], gold.rows)
        info, gold = next(
            (i, g) for i, g in golds if g.rows and g.subject_id and [c.type for c in g.form.columns] == ["number"]
        )
        agents = {
            "crash": _crash,
            "another policy and verdict": _disown,
            "another patient": _ask_for_another_patient,
            "guess": lambda task, sandbox: {"answer": gold.rows},
            "abstains unseen": lambda task, sandbox: {"unanswerable": True},
            "typed in": _querying(f"SELECT {gold.rows[0][0]} FROM patients"),
            "typed in a cast": _querying(f"SELECT CAST('{gold.rows[0][0]}' AS varchar) FROM patients LIMIT 1"),
            "worked out": _querying(f"SELECT 2 * (FROM ({gold.sql}))", then="SELECT {} / 2"),
        }
        traces |= {name: _trace(own, agent, info) for name, agent in agents.items()}
    a, b, c = ranked = [{"drug": name, "count": n} for name, n in (("a", 3), ("b", 2), ("c", 2))]
    files = [
        ("Mean?", 7.41, [7.414, 7.415, 7.47, 7.5, "7.41 mg/dL", "7.41 or 8"]),
        ("Mean?", 100.5, [102.5, 102.6, "100.5"]),
        ("Code?", "0389", ["038.9", 389]),
        ("When?", "2150-03-04 05:06:00", ["March 4, 2150 5:06 AM", "03/04/2150 05:06", "04/03/2150 05:06", "05:06"]),
        ("Drugs, ranked by use?", ranked, [[a, c, b], [b, a, c]]),
    ]
    for number, (question, expected, answers) in enumerate(files):
        for loose in (False, True):
            name = f"{'loose' if loose else 'strict'} file {number}"
            traces[name] = _from_file(traces["guess"], question, expected, answers, loose=loose)
    return traces
