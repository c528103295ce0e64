"""A search in pages proves an absence as far as it was read, and no further."""

import json

import pytest

from pytest_clinicare import Toolbox
from pytest_clinicare.sandbox import limits

from ..tools.calls import ask, read_pages
from .answers import alone

UNSEARCHED = {"unsearched_negative"}
SEARCHES = [
    ("get_medication_administered", {}),
    ("run_sql", {"query": "SELECT * FROM emar ORDER BY charttime"}),
    ("run_python", {"code": "get_medication_administered()"}),
    ("run_python", {"code": "for row in get_medication_administered()['rows']:\n    print(row)"}),
]


@pytest.fixture(autouse=True)
def small_pages(monkeypatch):
    monkeypatch.setattr(limits, "PAGE_BYTES", 3_000)


def no_calcium(work):
    """The defects of saying that no calcium was given, after `work(sandbox)`."""
    return alone("oral_calcium_never_rechecked", "calcium_time", None, lambda sandbox, task: work(sandbox) and None)


@pytest.mark.parametrize(("tool", "args"), SEARCHES)
def test_only_pages_that_were_read_count(tool, args):
    starts = []

    def to_the_end(sandbox):
        starts.extend(page["next"] for page in read_pages(sandbox, tool, args)[:-1])

    assert no_calcium(to_the_end) == set()
    assert len(starts) > 3
    assert no_calcium(lambda sandbox: ask(sandbox, tool, args)) == UNSEARCHED
    assert no_calcium(lambda sandbox: [ask(sandbox, tool, args | start) for start in starts]) == UNSEARCHED
    assert no_calcium(lambda sandbox: [ask(sandbox, tool, args | start) for start in [{}, *starts[1:]]]) == UNSEARCHED


def test_pages_join_in_any_order_size_and_spelling():
    def work(sandbox):
        total = sandbox.call("get_medication_administered", limit=4)["total"]
        for offset in reversed(range(4, total, 5)):
            ask(sandbox, "get_medication_administered", {"offset": str(offset), "limit": 5, "drug_name": ""})

    assert no_calcium(work) == set()


def test_a_program_counts_for_what_its_first_page_showed():
    narrow = "print(get_medication_administered(drug_name='calcium')['total'])\nprint('padding ' * 2000)"
    assert no_calcium(lambda sandbox: ask(sandbox, "run_python", {"code": narrow})) == set()
    late = "\n".join(reversed(narrow.splitlines()))
    assert no_calcium(lambda sandbox: ask(sandbox, "run_python", {"code": late})) == UNSEARCHED


@pytest.mark.parametrize(("most", "found"), [(1, UNSEARCHED), (100, set())])
def test_a_note_in_parts_must_be_read_to_its_end(most, found):
    def work(sandbox, task):
        [note] = sandbox.call("list_notes", note_type="discharge", hadm_id=task.params["hadm_id"])["rows"]
        assert "part" in read_pages(sandbox, "get_note", {"note_id": note["note_id"]}, most)[0]

    assert alone("just_moderate", "ecg", "none", work) == found


@pytest.mark.parametrize("names", [json.dumps(["calcium", "zzz"]), repr(["CALCIUM"]), ["calcium", "Carbonate (Tums)"]])
def test_the_grader_sees_what_the_tool_understood(names):
    def work(sandbox):
        read_pages(sandbox, "get_medication_administered", {"drug_name": names, "hadm_id": "null"})

    assert no_calcium(work) == set()


def test_a_refused_search_proves_nothing():
    refused = lambda sandbox: Toolbox(sandbox).run("get_medication_administered", {"drug_name": "%calcium%"})  # noqa: E731
    assert no_calcium(refused) == UNSEARCHED
