"""A model's reply fits an MCP client's limit, and its pages reach all of the result."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_clinicare import Sandbox, Toolbox
from pytest_clinicare.ehr.store import Store
from pytest_clinicare.sandbox import limits
from pytest_clinicare.sandbox.paging import Found, Position, page
from pytest_clinicare.sandbox.recorder import Recorder
from pytest_clinicare.sandbox.trace import encode
from pytest_clinicare.tracks.audit.catalog import catalog
from pytest_clinicare.tracks.audit.evidence import Seen, cells
from pytest_clinicare.tracks.audit.gold import Gold
from pytest_clinicare.tracks.audit.policies import read_corpus
from pytest_clinicare.tracks.audit.policy_use import PolicyUse

from ..helpers import chart_recorder
from .calls import ask, plain_calls, read_pages

LONG = " ".join(f'w\u00f6rd{n}"\n' for n in range(12_000))


def rows_of(pages):
    return [row for each in pages for row in each["rows"]]


def text_of(pages, piece):
    text = ""
    for each in (each for each in pages if "part" in each):
        assert each["part"]["start"] <= len(text)
        text = text[: each["part"]["start"]] + piece(each)
    return text


def again(recorder, call):
    if hasattr(recorder.toolset, "chart"):
        return recorder.toolset.rerun(call, recorder.calls, recorder.toolset.chart)
    return Recorder(recorder.toolset).call(call.tool, call.args) | {"call": call.id}


def check_every_tool(recorder):
    """Returns the tools whose result took several pages."""
    paged = set()
    for tool, args in plain_calls(recorder).items():
        cap = recorder.toolset.specs[tool].cap
        whole = Sandbox(recorder).call(tool, **args, **({cap[0]: 4_999} if cap else {}))
        pages = read_pages(Sandbox(recorder), tool, args, most=60)
        assert {each["total"] for each in pages} == {whole["total"]}
        assert rows_of(pages)[:4_999] == whole["rows"][: len(rows_of(pages))]
        assert len(pages) == 60 or (len(rows_of(pages)), pages[-1]["truncated"]) == (whole["total"], False)
        for shown, logged in zip(pages, recorder.calls[-len(pages) :], strict=True):
            assert logged.result == shown == again(recorder, logged)
            assert all(ref in json.dumps(shown) for ref in logged.refs[-3:])
        paged |= {tool} if len(pages) > 1 else set()
    return paged


def test_every_tool(any_recorder):
    assert "run_python" in check_every_tool(any_recorder)


def test_every_tool_on_the_largest_real_chart(demo_store):
    with Store(demo_store) as store:
        largest = store.query("SELECT subject_id FROM chartevents GROUP BY 1 ORDER BY count(*) DESC LIMIT 1")
        paged = check_every_tool(chart_recorder(store.chart(largest["subject_id"][0].as_py()), catalog().corpus))
    assert paged >= {"get_lab_timeline", "get_vitals_timeline", "get_icu_administrations", "list_orders", "run_sql"}


def test_a_python_agent_gets_whole_results_and_can_page(recorder):
    whole = Sandbox(recorder).call("get_lab_timeline")
    assert list(whole) == ["call", "rows", "total", "truncated"]
    assert len(encode(whole)) > limits.PAGE_BYTES
    second = Sandbox(recorder).call("get_lab_timeline", limit=5, offset=5)
    assert (second["rows"], second["next"]) == (whole["rows"][5:10], {"offset": 10})


def test_a_result_that_fits_is_logged_as_it_was_asked(recorder):
    assert list(ask(Sandbox(recorder), "list_admissions", {})) == ["call", "rows", "total", "truncated"]
    assert recorder.calls[0].args == {}


def test_sql_pages_go_past_the_limit_on_rows(any_recorder):
    pages = read_pages(Sandbox(any_recorder), "run_sql", {"query": "FROM range(7000) t(n)", "max_rows": 9000})
    assert [row["n"] for row in rows_of(pages)] == list(range(7000))
    assert [each["returned"] for each in pages] == [len(each["rows"]) for each in pages]


def test_a_long_note(recorder):
    note = recorder.toolset.chart.rows("discharge_notes")[0] | {"text": LONG}
    recorder = chart_recorder(recorder.toolset.chart.altered(add={"discharge_notes": [note]}, drop=[note["ref"]]))
    query = f"SELECT ref, text FROM discharge_notes WHERE note_id = '{note['note_id']}'"
    for tool, args in ("get_note", {"note_id": note["note_id"]}), ("run_sql", {"query": query}):
        pages = read_pages(Sandbox(recorder), tool, args)
        assert text_of(pages, lambda each: each["rows"][0]["text"]) == LONG
        calls, cut = recorder.calls[-len(pages) :], pages[0]["part"]["end"]
        across = LONG[cut - 500 : cut + 500]
        assert (Seen(calls[:1]).sources_of(across), Seen(calls).sources_of(across)) == (set(), {note["ref"]})


def test_long_output_comes_after_the_rows(any_recorder):
    code = "for n in range(20000):\n    print('line', n)\nlist(range(5000))"
    pages = read_pages(Sandbox(any_recorder), "run_python", {"code": code})
    assert "stdout follows" in pages[0]["page"]
    assert [row["value"] for row in rows_of(pages)] == list(range(5000))
    assert text_of(pages, lambda each: each["stdout"]) == "".join(f"line {n}\n" for n in range(20000))


def test_a_long_policy_is_seen_only_as_far_as_it_was_shown(recorder, tmp_path):
    (tmp_path / "long.md").write_text("A rule of some length, again.\n" * 3000)
    recorder = chart_recorder(recorder.toolset.chart, read_corpus([tmp_path / "long.md"]))
    read_pages(Sandbox(recorder), "read_policy", {"doc": "long"})
    gold = Gold.model_construct(document="long.md")
    first, whole = (PolicyUse(gold, calls, None) for calls in (recorder.calls[:1], recorder.calls))
    lines = [("long.md", number) for number in range(1, 3001)]
    assert (first.share_read({*lines[:1000]}), first.share_read({*lines[1200:]})) == (1, 0)
    assert whole.share_read({*lines}) == 1


@pytest.mark.parametrize(
    ("tool", "args", "advice"),
    [
        ("search_notes", {"keyword": "the", "max_notes": 1}, "Raise max_notes"),
        ("run_python", {"code": "get_lab_timeline(limit=2)"}, "raise its limit"),
    ],
)
def test_rows_that_no_page_holds_are_owned_up_to(recorder, tool, args, advice):
    last = read_pages(Sandbox(recorder), tool, args)[-1]
    assert last["truncated"]
    assert advice in last["page"]


def test_a_row_that_cannot_be_cut_is_refused_again_on_replay(recorder):
    assert "short names" in Toolbox(Sandbox(recorder)).run("run_python", {"code": "{'k' * 50000: [1]}"}).text
    assert recorder.toolset.rerun(recorder.calls[0], recorder.calls, recorder.toolset.chart) is None


_VALUES = st.recursive(
    st.none() | st.integers() | st.text(max_size=3).map(lambda text: text * 400),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(max_size=3), inner, max_size=4),
    max_leaves=8,
)


@settings(max_examples=25)
@given(st.lists(st.dictionaries(st.text(max_size=3), _VALUES, max_size=4), max_size=4), st.integers(1, 5))
def test_any_rows_fit_and_nothing_is_lost(rows, limit):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(limits, "PAGE_BYTES", 2_000)
        pages = [page(Found(rows), limit, Position())]
        while "next" in pages[-1]:
            pages.append(page(Found(rows), limit, Position.of(pages[-1]["next"])))
    assert max(len(encode(each)) for each in pages) <= 2_000
    wanted, shown = ("".join(map(str, cells(value))) for value in (rows, rows_of(pages)))
    assert all(shown.count(character) >= wanted.count(character) for character in set(wanted))
