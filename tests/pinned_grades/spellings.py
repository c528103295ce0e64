"""Writes one answer in many ways: sound, loose and broken."""

import json

_ITEMS = {
    "list": "- {name}: {value} [evidence: {cited}]",
    "stars and bold": "* **{name}**: {value} ({cited})",
    "plus": "+ `{name}` = {value} \u2014 evidence: {cited}",
    "numbered": "{n}. {name}: {value} [evidence: {cited}]",
    "numbered under labels": "\n**Step {n}**\n{n}) {name}: {value} [evidence: {cited}]",
    "dots": "Then:\n  \u2022 {name}: {value} [evidence: {cited}]",
    "indented": "     - {name}: {value} [evidence: {cited}]",
    "tabs": "-\t{name}: {value}\n\t- Evidence: {cited}",
    "nested evidence": "- {name}: {value}\n  - **Evidence:** {cited}",
    "nested ref": "- {name}: {value}\n\n    - {cited}",
    "nested in a group": "- Group {n}\n  - {name}: {value} [evidence: {cited}]",
    "wrapped": "- {name}: {value}\n [evidence:\n  {cited}]",
    "bare lines": "{name}: {value}\nevidence: {cited}",
    "headings": "### {name}: {value}\nEvidence: {cited}",
    "rules between": "- {name}: {value} [evidence: {cited}]\n---",
    "remark": "- {name}: {value} (as charted) [evidence: {cited}] [policy: none.md L1]",
    "no evidence": "- {name}: {value}",
    "in a block quote": "> - {name}: {value} [evidence: {cited}]",
    "rows with no header": "| {name} | {value} | {cited} |",
}
_TABLES = {
    "table": "| Finding | Value | Evidence |\n|---|:-:|---|\n",
    "table with a short header": "| Finding | Value |\n|---|---|\n",
}
_HEADINGS = ("# Findings", "**Findings**", "Findings:", "### 2. Key findings ##", "##Findings", "Findings\n--------")
_VERDICT_LINES = (
    *("**Answer:** {}", "Final answer: {}", "## Verdict\n\n{}", "> ## Answer: _{}_", "##Answer: {}", "- Answer - {}."),
    *("Answer: No\n## Determination of baseline\n## Answer: {}", "## Answer: {} (or no)", "The answer is {}."),
    *("## Answer: Indeterminate - lack of data", "## Answer: Medically Ambiguous, no dose", "## Answer: No"),
    *("Answer: Yes\n## Answer: {}", "## Answer: Yes\n## Answer: {}"),
)


def _fenced(data):
    text = json.dumps(data)
    return {
        "JSON text": text,
        "JSON after a BOM": f"\ufeff{text}",
        "JSON cut short": text[:-3],
        "fence": f"Here it is.\n\n```json\n{json.dumps(data, indent=1)}\n```\nDone.",
        "second fence": f"```sql\nSELECT 1\n```\n```\n{text}\n```",
        "fence on one line": f"Here: ```json {text} ```",
        "fence that opens after words": f"Here: ```json\n{text}\n```",
        "fence that closes on its last line": f"```json\n{text}```\nDone.",
        "fence left open": f"Here.\n```json\n{text}",
        "fence of tildes": f"~~~json\n{text}\n~~~",
    }


def report(answer, item=_ITEMS["list"], heading="## Findings", verdict="## Answer: {}", header=""):
    """Return an audit answer as a Markdown report."""
    items = []
    for finding in answer["findings"]:
        keyed = isinstance(finding["value"], list) and finding["value"]
        for entry in finding["value"] if keyed else [finding]:
            cited = "; ".join(
                each if isinstance(each, str) else f'{each["ref"]} "{" ".join(each["quote"].split())}"'
                for each in entry.get("evidence", [])
            )
            name = f"{finding['name']}[{entry['key']}]" if keyed else finding["name"]
            value = json.dumps(entry["value"]).strip('"')
            items.append(item.format(n=len(items) + 1, name=name, value=value, cited=cited))
    policy = [f"[policy: {span}]" for span in answer["citations"]]
    top = [verdict.format(answer["verdict"]), "## Confidence: 85%", heading]
    return "\n".join([*top, header + "\n".join(items), "## Policy", *policy])


def audit_spellings(answer):
    plain, first = report(answer), answer["findings"][0]["name"]
    return {
        **{name: report(answer, item) for name, item in _ITEMS.items()},
        **{name: report(answer, _ITEMS["rows with no header"], header=top) for name, top in _TABLES.items()},
        **{f"heading {heading!r}": report(answer, heading=heading) for heading in _HEADINGS},
        **{f"verdict {line!r}": report(answer, verdict=line) for line in _VERDICT_LINES},
        **_fenced(answer),
        "report with CRLF": plain.replace("\n", "\r\n"),
        "report with escapes": plain.replace("_", "\\_"),
        "report in a fence": f"```markdown\n{plain}\n```",
        "report with a later section": f"{plain}\n## Method\n- {first}: 999",
        "report with a fence": f"## Answer: {answer['verdict']}\n```json\n{json.dumps(answer)}\n```",
        "hedge with a fence": f"## Answer: Yes or No\n```json\n{json.dumps(answer)}\n```",
        "bare verdict": answer["verdict"],
        "confidence of 90": answer | {"confidence": 90},
        "confidence in words": answer | {"confidence": "high"},
        "unknown verdict": answer | {"verdict": "maybe"},
        "a list": [answer],
    }


def query_spellings(names, rows):
    records, text = [dict(zip(names, row, strict=True)) for row in rows], json.dumps(rows)
    lines = [", ".join(map(str, row)) for row in rows]
    head, *body = ("| " + " | ".join(map(str, row)) + " |" for row in [names, *rows])
    markers = {"lines": "", "list": "- ", "stars": "  * ", "plus": "+ ", "dots": "\u2022 ", "numbered": "{}. "}
    return {
        **{
            name: "**Answer:**\n" + "\n".join(marker.format(n) + line for n, line in enumerate(lines, 2))
            for name, marker in markers.items()
        },
        **_fenced({"answer": records, "confidence": 0.7}),
        "rows": rows,
        "records": {"answer": records},
        "wrapped twice": {"answer": json.dumps({"answer": rows})},
        "reversed": {"answer": rows[::-1]},
        "one row short": {"answer": rows[1:]},
        "heading": f"I looked.\n## Answer: {text}\n## Confidence: 90%",
        "last heading": f"## Answer: 4\n## Answer:\n```json\n{text}\n```\n```python\n# answer\n```",
        "tag": f"<final_answer>{text}</final_answer>",
        "one line": f"Final answer: {'; '.join(lines)}.",
        "table": "\n".join(["## Answer", "", head, "|---" * len(names) + "|", *body, "", "That is all."]),
        "table with a short rule": "\n".join(["## Answer", head, "|---|", *body]),
        "abstains": {"unanswerable": True, "answer": "N/A"},
        "abstains in words": "## Answer: Unanswerable",
        "answers and abstains": {"unanswerable": True, "answer": rows},
        "prose": "Let me think.",
    }
