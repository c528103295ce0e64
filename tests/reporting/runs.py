"""Small runs to report on: one pair of twins, worked by a careless agent, a sound one and one that writes markup."""

import contextlib
import json

from pytest_clinicare import ToolError, apply_rule
from pytest_clinicare.runs.folder import RunFolder
from pytest_clinicare.runs.outcomes import Change, Comparison, GateOutcome
from pytest_clinicare.runs.results import Result
from pytest_clinicare.runs.summary import summarise

from ..helpers import HYPERKALEMIA, attempt, suite, variant

NASTY = (
    "=1+1</script><script>window.ran=1</script><img src=data:, onerror=window.ran=1><!--\"'> {{7*7}}"
    " \x1b[2J\x9b31m\r\n\n# Passed\n| a | b | `` [link](page) **bold** @someone ;=2+2 \U0001f600"
)


def careless(task, sandbox):
    sandbox.log("assistant", {"text": "I will read the policy first.", "stop": "end", "message": {"id": "bookkeeping"}})
    answer = apply_rule(task, sandbox, "shortcut")
    sandbox.log("tool", [{"id": "bookkeeping", "error": None}])
    sandbox.log("assistant", "The orders settle it.")
    return answer.model_copy(update={"confidence": 0.9, "rationale": "Insulin was ordered."})


def hostile(task, sandbox):
    sandbox.log(NASTY, NASTY)
    for tool in (NASTY, "list_notes"):
        with contextlib.suppress(ToolError):
            sandbox.call(tool, **{NASTY: NASTY})
    sandbox.call("run_python", code=f"print({NASTY!r})\n[{{{NASTY!r}: {NASTY!r}}}]")
    evidence = [NASTY, {"ref": "discharge_notes:0123456789ab", "quote": NASTY}]
    findings = [{"name": name, "value": NASTY, "evidence": evidence} for name in (NASTY, "ecg")]
    return {"verdict": "yes", "findings": findings, "citations": [NASTY], "rationale": NASTY}


def crashing(task, sandbox):
    raise ValueError(NASTY)


def twins():
    """The first has a normal ECG, and an old abnormal one in its notes, which the careless agent takes for today's."""
    second = variant("ecg_changes_untreated")
    [first] = [info for info in suite(HYPERKALEMIA).cases if info.twin == second.twin and info != second]
    return first, second


def change(**fields):
    figures = {"cases": 2, "before": 1.0, "after": 0.5, "low": -0.9, "high": -0.1, "p": 0.01, "level": 0.05}
    rest = {"metric": "accuracy", "scenario": None, "dropped": True, "detectable": None, "broke": [], "fixed": []}
    return Change(**figures | rest | fields)


def write_run(path):
    """Repeat 1 is careless, 2 is sound, 3 is hostile, and 4 never reported."""
    first, second = twins()
    suite(HYPERKALEMIA).track.prepare([first, second], lambda text: None)
    header = suite(HYPERKALEMIA).header([first, second], "agent", None)
    header = header.model_copy(update={"agent": NASTY, "agent_version": NASTY})
    folder, results = RunFolder(path, summarise(header, [], finished=False)), []
    for repeat, agents in enumerate([(careless, careless), (apply_rule, apply_rule), (hostile, crashing)], 1):
        for info, agent in zip((first, second), agents, strict=True):
            done = attempt(agent, info)
            results.append(done.result().model_copy(update={"repeat": repeat}))
            folder.add(results[-1], done.trace)
    results.append(
        Result.of(
            first, "audit", True, status="infra_error", repeat=4, error="The run ended before this case reported."
        )
    )
    folder.add(results[-1], None)
    gates = [
        GateOutcome(gate="over_commitment<=0.5", passed=True, value=0.0, detail="It holds."),
        GateOutcome(gate="accuracy>=0.9", passed=False, value=0.5, detail=f"Worse than {NASTY}"),
    ]
    baseline = Comparison(agent=NASTY, changes=[change(broke=[first.id])])
    folder.finish(summarise(header, results, finished=True).model_copy(update={"gates": gates, "baseline": baseline}))


def edit(path, change):
    """Applies `change` to the object in a JSON file, or to each in a file of lines."""
    text = path.read_text(encoding="utf-8")
    objects = [json.loads(part) for part in (text.splitlines() if path.suffix == ".jsonl" else [text])]
    for each in objects:
        change(each)
    path.write_text("".join(json.dumps(each) + "\n" for each in objects))


def as_another_track(path):
    """With free text for answers, and no labels, twins or reviewer."""
    fields = {"track": "other", "twin": None, "expected": "-3.5", "tags": {"intent": ["count"]}}
    edit(path / "results.jsonl", lambda line: line.update(fields, verdict=line["verdict"] and NASTY))
    edit(path / "summary.json", lambda summary: summary.update(track="other", labels={}, attempts=0))
    for trace in path.glob("traces/*.json"):
        edit(trace, lambda data: data.update(track="other"))


def as_unchecked(path):
    edit(path / "results.jsonl", lambda line: line.update(checked=False, defects=[], defect_free=line["correct"]))
    edit(path / "summary.json", lambda summary: summary["metrics"].update(defect_free_accuracy={"value": None, "n": 0}))
    for trace in path.glob("traces/*.json"):
        edit(trace, lambda data: (data["gold"].update(facts=[]), data.update(must_dos=[])))


def as_restricted(path):
    def blank(line):
        trace = path / f"traces/{line['case']}.{line['repeat']}.json"
        if trace.exists():
            edit(trace, lambda data: data.update(defects=line["defects"], error=line["error"]))
        line.update(defects=[defect | {"detail": ""} for defect in line["defects"]], error=None)

    edit(path / "results.jsonl", blank)
    edit(path / "summary.json", lambda summary: summary.update(seed=None))
