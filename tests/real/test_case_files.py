"""Several files of audit cases in one run, as people save them, and files that are far too large."""

import json
import re
import tracemalloc

import pytest

from pytest_clinicare import SetupError
from pytest_clinicare.cli import main
from pytest_clinicare.engine.case_run import CaseRun
from pytest_clinicare.engine.suite import Suite
from pytest_clinicare.registry import current
from pytest_clinicare.tracks import input_file
from pytest_clinicare.tracks.settings import Settings

from ..helpers import HYPERKALEMIA
from .stores import HEADER, as_csv, case_lines, cohort, restricted_copy, store_of

LINES = case_lines(HYPERKALEMIA)[:4]
CASES = list(map(json.loads, LINES))
IDS = [case["id"] for case in CASES]


@pytest.fixture(scope="module")
def rows():
    """The same four cases as labels, under the published ids."""
    return cohort(HYPERKALEMIA, 4)


@pytest.fixture
def save(tmp_path):
    def go(*contents):
        paths = [tmp_path / f"file{number}" for number in range(len(contents))]
        for path, content in zip(paths, contents, strict=True):
            path.write_bytes(content if isinstance(content, bytes) else "".join(content).encode())
        return paths

    return go


def load(paths, **settings):
    return Suite(Settings(**{"data": store_of(HYPERKALEMIA)} | {"cases": tuple(paths)} | settings), current())


def identified(paths):
    suite = load(paths)
    return list(map(suite.identify, suite.cases))


def in_utc(text):
    changed = re.sub(r"(\d\d:\d\d:\d\d)", r"\1 UTC", text)
    assert changed != text
    return changed


def test_json_as_people_save_it(save):
    clean = identified(save(LINES))
    for content in (
        json.dumps(CASES),
        json.dumps(CASES, indent=2).encode("utf-8-sig"),
        [LINES[0].replace("\n", "\r\n"), "   \n", LINES[1].replace("\n", "\r"), *LINES[2:]],
        in_utc("".join(LINES)),
        re.sub(r"(\d{4})-(\d\d)-(\d\d) ", r"\1/\2/\3 ", "".join(LINES)),
    ):
        assert identified(save(content)) == clean
    with pytest.raises(SetupError, match="line 1: k_anchor_time could have its day or its month first"):
        load(save(re.sub(r"\d{4}-\d\d-\d\d", "03/04/2150", LINES[0])))


def test_labels_and_ids_as_people_save_them(save, rows):
    labels, ids = as_csv([HEADER, *rows]), as_csv([["n", "task_id"], [1, rows[0][0]], [2, rows[2][0]]])
    clean = identified(save(labels, ids))
    assert len(clean) == 2
    for change in (
        lambda text: text.replace("\n", "\r\n", 2),
        lambda text: " \n" + text.replace("\n", "\n  \n"),
        lambda text: text.replace(",", ", "),
        lambda text: text.replace("\n", "\n\ufeff" + text.partition("\n")[0] + "\n"),
    ):
        assert identified(save(change(labels), change(ids))) == clean
    assert identified(save(in_utc(labels), ids)) == clean
    with pytest.raises(SetupError, match="has a time zone"):
        load(save(in_utc(labels).replace("UTC", "EST")))


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
def test_another_encoding_is_refused_with_the_fix(save, rows, encoding):
    late = "\n" * 50_000
    labels = as_csv([[*HEADER, "remark"], rows[0]]) + late + as_csv([[*rows[1], "M\xe4rz"]])
    cases = LINES[0] + late + json.dumps(CASES[1] | {"variant": "M\xe4rz"}, ensure_ascii=False)
    for text in (labels, cases):
        assert len(load(save(text)).cases) == 2
        with pytest.raises(SetupError, match=r"file0 is not text in UTF-8\. Save it as JSON or CSV in UTF-8"):
            load(save(text.encode(encoding)))


def test_every_file_runs(save, rows):
    assert identified(save(LINES[:1], LINES[1:])) == identified(save(LINES))
    assert identified(save(as_csv([HEADER, *rows[2:]]), as_csv([HEADER, *rows[:2]]))) == identified(
        save(as_csv([HEADER, *rows]))
    )


def test_a_case_in_two_files_runs_once_with_its_gold_evidence(save, rows):
    paths = save(LINES[:2], as_csv([HEADER, *rows[1:3]]), LINES[1:2])
    expected = {IDS[0]: True, IDS[1]: True, rows[2][0]: False}
    for given in (paths, paths[::-1], paths * 2):
        assert {case.id: case.checked for case in load(given).cases} == expected


def test_lists_of_ids_add_up_and_may_name_a_case_by_either_id(save, rows):
    suite = load(save(f"task_id\n{IDS[0]}\n", LINES, as_csv([HEADER, *rows]), f"task_id\n{rows[2][0]}\n{IDS[0]}\n"))
    assert ([case.id for case in suite.cases], suite.track.suite_size()) == ([IDS[0], IDS[2]], 4)


@pytest.mark.parametrize(
    ("second", "said"),
    [
        (CASES[1] | {"id": IDS[0]}, r"file1, line 1: the id \S+ names another case in .*file0, line 1"),
        (CASES[0] | {"verdict": "yes" if CASES[0]["verdict"] == "no" else "no"}, "give one case different labels"),
        ([], "file1 has no cases"),
    ],
)
def test_files_that_disagree_are_refused(save, second, said):
    with pytest.raises(SetupError, match=said):
        load(save(LINES[:1], json.dumps(second)))


def test_a_label_from_tables_never_stands_without_its_rule(save, tmp_path):
    store = restricted_copy("goals-of-care", tmp_path / "imported.duckdb", kind="imported")
    [case] = map(json.loads, case_lines("goals-of-care"))
    suite = load(save(json.dumps(case | {"from_tables": True})), data=store)
    with pytest.raises(SetupError, match="The rule cannot decide"):
        CaseRun(suite, suite.cases[0])


def test_a_run_of_two_files_can_be_replayed(run, mode, save, rows, capsys):
    data, paths = store_of(HYPERKALEMIA), save(LINES[:2], as_csv([HEADER, *rows[2:]]))
    files = [f"--clinicare-cases={path}" for path in paths]
    done = run("--clinicare-agent=reference", *mode, select=(f"--clinicare-data={data}", *files))
    assert (done.code, done.outcomes) == (0, {"passed": 4}), done.out
    for command in ("replay", "regrade"):
        assert main([command, str(done.folder), f"--data={data}", *(f"--cases={path}" for path in paths)]) == 0
    assert "differ, in 4 cases" in capsys.readouterr().out


def test_a_command_refuses_two_values_of_a_single_option(capsys):
    with pytest.raises(SystemExit):
        main(["cases", "list", "--data=a.duckdb", "--data=b.duckdb"])
    assert "--data was given twice" in capsys.readouterr().err


@pytest.mark.parametrize("track", ["audit", "query"])
@pytest.mark.parametrize(
    ("start", "piece", "said"),
    [
        (b"", b"x", "longer than the limit of 1,000,000 characters|line 1: not JSON"),
        (b'{"rows": [', b"1.5,", "longer than the limit of 1,000,000 characters"),
        (b'{"text": "', b"x", "longer than the limit of 1,000,000 characters"),
        (b"[", b'{"a": 1},', "item 1: "),
        (b"", b'{"a": 1}\n', "line 1: "),
        (b"subject_id,hadm_id\n", b"1,2\n", "needs one column|line 1: not JSON"),
        (b"DUCK", b"\0\xff\0\0", "is not text"),
    ],
)
def test_a_wrong_file_is_refused_in_little_memory(save, track, start, piece, said):
    data, paths = store_of(HYPERKALEMIA), save(start + piece * (40_000_000 // len(piece)))
    tracemalloc.start()
    try:
        with pytest.raises(SetupError, match=said):
            load(paths, data=data, track=track)
        assert tracemalloc.get_traced_memory()[1] < 30_000_000
    finally:
        tracemalloc.stop()
        paths[0].unlink()


def test_the_limits_of_a_file(save, tmp_path, monkeypatch):
    with (huge := tmp_path / "huge.jsonl").open("wb") as file:
        file.truncate(300_000_000)
    with pytest.raises(SetupError, match="at most 100 MB"):
        load([huge])
    with pytest.raises(SetupError, match="is not a file"):
        load([tmp_path])
    monkeypatch.setattr(input_file, "MAX_ATTEMPTS", 3)
    with pytest.raises(SetupError, match="more than the limit of 3 entries"):
        load(save(LINES))


def test_entries_that_cross_the_readers_window(save, monkeypatch):
    monkeypatch.setattr(input_file, "MAX_ENTRY", 20)
    entries = [{"n": "x" * (number % 11)} for number in range(200)]
    [path] = save([f"{json.dumps(entry)}\n{' ' * number}\n" for number, entry in enumerate(entries)])
    assert [(place.number, entry) for place, entry in input_file.json_entries(path)] == list(
        zip(range(1, 400, 2), entries, strict=True)
    )


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({"repeats": 1_000_000}, "--clinicare-repeats can be at most 1,000"),
        ({"seed": 10**300}, "--clinicare-seed can be at most"),
        (
            {"repeats": 334},
            "750 cases with --clinicare-repeats=334 are 250,500 tests, and a run can have at most 250,000",
        ),
        ({"track": "query", "options": {"count": 52_000}, "repeats": 5}, "260,000 tests"),
    ],
)
def test_a_run_that_is_too_large_is_refused(settings, said):
    with pytest.raises(SetupError, match=said):
        Suite(Settings(**settings), current())
