"""A Markdown report can carry findings and evidence."""

import json

import pytest

from pytest_clinicare import apply_rule
from pytest_clinicare.tracks.audit.answer import NoAnswer, read_answer
from pytest_clinicare.tracks.audit.form import Field
from pytest_clinicare.tracks.audit.policies import Policy

from .helpers import attempt, suite

FORM = [
    Field(name="anchor_k", type="number", meaning=""),
    Field(name="dose_time", type="time", meaning=""),
    Field(name="ecg", type="choice", options=("changes", "no_changes"), meaning=""),
]
REF = "labevents:0123456789ab"


def as_report(answer, line):
    def cited(evidence):
        return "; ".join(
            item if isinstance(item, str) else f'{item["ref"]} "{" ".join(item["quote"].split())}"' for item in evidence
        )

    lines = [f"## Answer: {answer.verdict}", "## Findings"]
    for finding in answer.findings:
        keyed = isinstance(finding.value, list) and finding.value
        for entry in finding.value if keyed else [vars(finding)]:
            name = f"{finding.name}[{entry['key']}]" if keyed else finding.name
            lines.append(line.format(name, json.dumps(entry["value"]).strip('"'), cited(entry.get("evidence", []))))
    return "\n".join([*lines, "## Policy", *(f"[policy: {span}]" for span in answer.citations)])


@pytest.mark.parametrize("line", ["- {}: {} [evidence: {}]", "| `{}` | {} | {} |"], ids=["list", "table"])
def test_a_sound_report_is_defect_free(slug, line):
    for info in suite(slug).cases[: 2 if "|" in line else 4]:
        done = attempt(lambda task, sandbox: as_report(apply_rule(task, sandbox), line), info)
        assert done.defect_free, done.explanation
        assert done.result().scores["process_score"] == pytest.approx(1)


@pytest.mark.parametrize(
    ("text", "name", "value", "refs"),
    [
        (f"- **anchor_k**: 6.8 mEq/L ({REF})", "anchor_k", "6.8 mEq/L", [REF]),
        (f"1. `anchor_k` = 6.8 — evidence: `{REF}`, call:3", "anchor_k", "6.8", [REF, "call:3"]),
        (f"* **Anchor K:** 6.8\n  - Evidence: {REF}", "anchor_k", "6.8", [REF]),
        (f"anchor_k: 6.8\nevidence: {REF}", "anchor_k", "6.8", [REF]),
        (f"### anchor_k: 6.8\nEvidence: {REF}", "anchor_k", "6.8", [REF]),
        (f"- dose_time: 2150-02-18 12:13 [evidence: {REF}] [policy: a.md L3]", "dose_time", "2150-02-18 12:13", [REF]),
        ("- dose_time: null (searched emar from 10:00 to 16:00)", "dose_time", "null", []),
        ("- dose_time: none; both streams were searched", "dose_time", "none", []),
        ("- ecg: no_changes", "ecg", "no_changes", []),
    ],
)
def test_the_usual_ways_to_write_a_finding(text, name, value, refs):
    [finding] = read_answer(
        f"## Answer: Yes\n\n## Findings\n\n{text}\n- Remark: see labevents:ffff\n## Method\n- anchor_k: 5.5 or more",
        FORM,
    ).findings
    assert (finding.name, finding.value, [item["ref"] for item in finding.evidence]) == (name, value, refs)


def test_an_answer_in_a_code_fence():
    fence = '```json\n{"verdict": "no", "findings": [{"name": "anchor_k", "value": 6}]}\n```'
    assert read_answer(f"Here it is.\n{fence}", FORM).verdict == "no"
    assert read_answer(f"## Answer: No\n{fence}", FORM).findings[0].value == 6
    with pytest.raises(NoAnswer):
        read_answer(f"## Answer: Yes or No\n{fence}", FORM)


NOTE = "discharge_notes:0123456789ab"


@pytest.mark.parametrize(
    ("text", "quotes"),
    [
        (f'ecg: changes [evidence: {NOTE} "Peaked T"] — so not "equivocal"', ["Peaked T"]),
        (f'ecg: changes [evidence: {NOTE} "Peaked T" (not "flat")]', ["Peaked T"]),
        (f'ecg: changes [evidence: {NOTE}, which says "a "tented" T"; "wide QRS"]', ['a "tented" T', "wide QRS"]),
        (f"ecg: changes [evidence: {NOTE} 'The pt's T is peaked']", ["The pt's T is peaked"]),
        (f'ecg: changes [evidence: "Peaked T" ({NOTE}); "wide QRS" ({NOTE})]', ["Peaked T", "wide QRS"]),
        (f'ecg: changes [evidence: {NOTE}]\n> "Peaked T"', ["Peaked T"]),
        (f'ecg: changes\n  - Evidence: {NOTE}\n  - **Quote:** "Peaked T"', ["Peaked T"]),
        (f'anchor\\_k: 6.8 [evidence: {REF}] as the policy has "the first result at or over 6"', [None]),
        ('dose_time: null [evidence: call:5 (a search for "refused", "declined" found nothing)]', [None]),
        (f'dose_time: null [evidence: {NOTE}] (no mention of "calcium")', [None]),
        (f'dose_time: null [evidence: {NOTE} "Calcium was held"]', ["Calcium was held"]),
    ],
)
def test_a_quote_is_told_from_a_remark(text, quotes):
    [finding] = read_answer(f"## Answer: Yes\n## Findings\n- {text}", FORM).findings
    assert [item.get("quote") for item in finding.evidence] == quotes


def test_a_keyed_value_written_as_a_string_of_json():
    def agent(task, sandbox):
        answer = apply_rule(task, sandbox)
        for finding in answer.findings:
            finding.value = json.dumps(finding.value) if isinstance(finding.value, list) else finding.value
        return answer

    done = attempt(agent, suite("transfusion-audit").cases[0])
    assert done.defect_free, done.explanation


@pytest.mark.parametrize(
    "before",
    ["- " * 100_000, "".join(f"{'  ' * n}- a\n" for n in range(300)), "> " * 100_000, "- a\n" * 1000, "```", "<div>"],
    ids=["markers", "levels", "quotes", "items", "open fence", "HTML"],
)
def test_no_markup_hides_the_findings_after_it(before):
    report = f"## Answer: Yes\n## Findings\n{before}\n7.\u00a0anchor_k: 6.8\n\u2022 ecg: changes"
    assert [finding.value for finding in read_answer(report, FORM).findings] == ["6.8", "changes"]


def test_a_comment_in_a_policys_code_fence_is_no_heading():
    policy = Policy("a.md", ("# A", "## Rule", "```sh", "# a comment", "```", "- # of doses", "### Detail", "## Next"))
    assert (policy.title, policy.section("Rule")) == ("A", (2, 7))
