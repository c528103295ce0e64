"""Calls that work on any chart, and a reader that follows pages as a model would."""

import json

from pytest_clinicare import Toolbox
from pytest_clinicare.sandbox import limits


def plain_calls(recorder):
    """The least arguments that each tool runs with. A tool is left out if the chart has nothing to ask it about."""

    def first(table, key):
        rows = recorder.toolset.chart.rows(table) if hasattr(recorder.toolset, "chart") else []
        return {key: next((row[key] for row in rows), None)}

    needed = {
        "get_admission_details": first("admissions", "hadm_id"),
        "get_ed_visit_details": first("edstays", "stay_id"),
        "get_icu_stay_details": first("icustays", "stay_id"),
        "get_fluid_balance": first("icustays", "stay_id"),
        "get_note": first("discharge_notes", "note_id"),
        "get_chart_timeline": {"concept": "heart rate"},
        "search_notes": {"keyword": "the"},
        "run_sql": {"query": "SELECT * FROM labevents LIMIT 700"},
        "run_python": {"code": "[{'n': n, 'text': 'x' * 90} for n in range(900)]"},
        "search_policy": {"query": "potassium"},
        "read_policy": {"doc": "nep-231"},
    }
    return {name: needed.get(name, {}) for name in recorder.toolset.specs if None not in needed.get(name, {}).values()}


def ask(sandbox, tool, args):
    """The result that a model gets, or the text of its error."""
    text, failed = Toolbox(sandbox).run(tool, json.dumps(args))
    assert len(text.encode()) <= limits.PAGE_BYTES
    return text if failed else json.loads(text)


def read_pages(sandbox, tool, args, most=10_000):
    pages = [ask(sandbox, tool, args)]
    while "next" in pages[-1] and len(pages) < most:
        assert pages[-1]["truncated"]
        assert all(f"{name}={value}" in pages[-1]["page"] for name, value in pages[-1]["next"].items())
        args = args | pages[-1]["next"]
        pages.append(ask(sandbox, tool, args))
    assert all(isinstance(page, dict) for page in pages), pages[-1]
    return pages
