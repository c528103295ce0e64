"""A user's files of questions: several at once, and as people save them."""

import json

import pytest

from pytest_clinicare import SetupError
from pytest_clinicare.cli import main
from pytest_clinicare.engine.suite import Suite
from pytest_clinicare.registry import current
from pytest_clinicare.tracks.settings import Settings

from ..helpers import HYPERKALEMIA
from ..real.stores import store_of

QUESTIONS = [
    {"question": "How many, in \u00b5g?", "expected_result": 3},
    {"question": "When?", "expected_result": {"charttime": "2150-07-23 14:05:00"}},
    {"question": "Which?", "expected_result": ["a", "b"], "intent": "labs", "scope": "patient"},
]


def as_lines(entries, end="\n", **style):
    return "".join(json.dumps(entry, **style) + end for entry in entries)


@pytest.fixture
def save(tmp_path):
    def go(content, name="a.jsonl"):
        (path := tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return go


def load(*paths, **settings):
    return Suite(Settings(track="query", data=store_of(HYPERKALEMIA), cases=tuple(paths), **settings), current())


def contents(suite):
    return {case.id: suite.identify(case).content for case in suite.cases}


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(QUESTIONS),
        json.dumps(QUESTIONS, indent=2, ensure_ascii=False).encode("utf-8-sig"),
        as_lines(QUESTIONS, indent=2),
        as_lines(QUESTIONS[:1], "\r\n") + as_lines(QUESTIONS[1:2], "\r") + as_lines(QUESTIONS[2:]) + "  \n",
        as_lines(QUESTIONS).replace("14:05:00", "14:05:00 UTC"),
        "\ufeff" + as_lines(QUESTIONS[:1]) + "\ufeff" + as_lines(QUESTIONS[1:]),
    ],
    ids=["array", "indented array", "indented objects", "line ends", "UTC", "joined"],
)
def test_as_people_save_it(save, content):
    assert contents(load(save(content, "other.json"))) == contents(load(save(as_lines(QUESTIONS))))


def test_an_id_ends_in_its_line(save):
    suite = load(save(as_lines(QUESTIONS, "\n \n")))
    assert list(contents(suite)) == ["labs-patient-0005", "questions-0001", "questions-0003"]


def test_every_file_runs_and_a_repeated_question_once(save):
    first = save(as_lines(QUESTIONS[:2]))
    second = save(as_lines([{"question": "New?", "expected_result": 1}, *QUESTIONS[1:]]), "b.jsonl")
    suite = load(first, first, second)
    assert list(contents(suite)) == [
        "labs-patient-file2-0003",
        "questions-0001",
        "questions-0002",
        "questions-file2-0001",
    ]
    assert contents(load(first)).items() <= contents(suite).items()
    assert load(first, second, scenarios=("labs-*",)).track.suite_size() == 4
    with pytest.raises(SetupError, match=r"a.jsonl, line 1 and .*c.jsonl, line 1 give one question different answers"):
        load(first, save(as_lines([QUESTIONS[0] | {"expected_result": 4}]), "c.jsonl"))


def test_the_command_takes_every_file(save, capsys):
    files = [f"--cases={save(as_lines([entry]), f'{n}.jsonl')}" for n, entry in enumerate(QUESTIONS)]
    assert main(["cases", "list", "--track=query", f"--data={store_of(HYPERKALEMIA)}", *files, "--jsonl"]) == 0
    assert len(capsys.readouterr().out.splitlines()) == 3


def test_the_authors_index_gives_the_scenarios_of_their_file_alone(save):
    save('{"source_index": 1, "source_file": "population_level/medication/t.jsonl"}', "runtime_index_map.jsonl")
    theirs = save(as_lines(QUESTIONS[:2]), "questions_expected.jsonl")
    own = save(as_lines({"question": text, "expected_result": 1} for text in "AB"))
    assert list(contents(load(theirs, own))) == [
        "medications-population-0002",
        "questions-0001",
        "questions-file2-0001",
        "questions-file2-0002",
    ]


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("{", "line 2: not JSON"),
        ("", "has no questions"),
        ('{"question": "?"}', "line 2: each entry needs"),
        ('{"question": "?", "expected_result": [{"a": 1}, {"b": 1}]}', "same columns"),
        ('{"question": "?", "expected_result": 1, "intent": "labs"}', "line 2: Unknown scope"),
        ('{"question": "?", "expected_result": "\u00b5g"}', "is not text in UTF-8"),
        ('{"question": "?", "expected_result": "\\ufffdg"}', "line 2: the text has a damaged character"),
        ('{"question": "?", "expected_result": 1}' * 2, "line 2 has two entries"),
        (json.dumps(QUESTIONS)[:-1], "is cut short"),
        (json.dumps(QUESTIONS) * 2, "line 2: there is more after the end"),
        (json.dumps([QUESTIONS[0], 7]), "item 2: not a JSON object"),
        ('{"a":' * 50_000, "nested too deeply"),
    ],
    ids=lambda text: text[:30],
)
def test_a_bad_entry_is_refused(save, line, said):
    with pytest.raises(SetupError, match=said):
        load(save(f"\r\n{line}".encode("cp1252")))
