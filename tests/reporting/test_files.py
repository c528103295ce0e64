"""`clinicare report`: Markdown, CSV, the scorecard, and where files may go."""

import csv
import io
import os
import re
import shutil
import stat

import pytest
from markdown_it import MarkdownIt

from pytest_clinicare.reports import html
from pytest_clinicare.reports.terminal import scorecard
from pytest_clinicare.runs.reader import read_run

from . import runs

CONTROL = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def rows(text):
    return list(csv.DictReader(io.StringIO(text, newline="")))


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_with_no_flag_it_prints_the_scorecard(cli, stored):
    printed = cli("report", stored)
    assert printed.startswith(scorecard(read_run(stored).summary))
    assert "1 of 7 attempts were not tested" in printed
    assert not CONTROL.search(printed)


def test_markdown_leads_with_the_gate_that_failed(cli, stored, ids):
    text = cli("report", stored, "--markdown", "-")
    assert text.startswith("## CliniCARE: 1 of 2 gates failed, incomplete\n\n- **Failed** `accuracy>=0.9`")
    assert "| Accuracy | 100.0% | 50.0% | -50.0 (-90.0 to -10.0) | Dropped (p = 0.01) |" in text
    assert f"**Worse than before:** `{ids[0]}`" in text
    assert "2 audit cases, each up to 4 times" in text
    assert "| pass@k | 100.0% |" in text
    assert "Cost" not in text


def test_a_run_that_another_test_failed_does_not_look_green(cli, copy, tmp_path):
    runs.edit(copy / "summary.json", lambda summary: summary.update(gates=[], other_failures=2, complete=True))
    cli("report", copy, "--html", tmp_path / "page.html")
    text = cli("report", copy, "--markdown", "-")
    assert text.startswith("## CliniCARE: other tests failed\n")
    for each in (text, cli("report", copy), (tmp_path / "page.html").read_text(encoding="utf-8")):
        assert "This run failed, whatever its figures. Failures other than missed cases: 2." in each


@pytest.mark.parametrize("complete", [True, False])
def test_csv_says_whether_the_run_is_complete(cli, copy, complete):
    runs.edit(copy / "summary.json", lambda summary: summary.update(complete=complete))
    assert {row["run_complete"] for row in rows(cli("report", copy, "--csv", "-"))} == {str(complete).upper()}


def test_an_agent_cannot_reverse_the_text_of_a_cell(cli, copy):
    runs.edit(copy / "results.jsonl", lambda line: line.update(error="a\u202eb"))
    assert {row["error"] for row in rows(cli("report", copy, "--csv", "-"))} == {"a\\u202eb"}


def test_an_agents_words_stay_text_in_markdown(cli, stored):
    text = cli("report", stored, "--markdown", "-")
    blocks = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(text)
    inline = [child for block in blocks for child in block.children or ()]
    assert {token.type for token in inline} == {"text", "code_inline", "strong_open", "strong_close"}
    assert [sum(block.type == kind for block in blocks) for kind in ("heading_open", "table_open", "html_block")] == [
        1,
        2,
        0,
    ]
    prose = "".join(token.content for token in inline if token.type == "text")
    assert "<script>window.ran=1</script>" in prose
    assert "**bold**" in prose
    assert "@someone" not in prose
    assert not CONTROL.search(text)


def test_csv_has_a_row_for_each_case_and_repeat(cli, stored, ids, tmp_path):
    cli("report", stored, "--csv", tmp_path / "out.csv")
    data = (tmp_path / "out.csv").read_bytes()
    assert data.startswith(b"\xef\xbb\xbf")
    assert data.count(b"\n") == data.count(b"\r\n") == 8
    table = {(row["case"], int(row["repeat"])): row for row in rows(data.decode("utf-8-sig"))}
    careless, sound, lost = (table[ids[0], repeat] for repeat in (1, 2, 4))
    assert [careless[name] for name in ("expected", "verdict", "correct", "confidence")] == [
        "yes",
        "no",
        "FALSE",
        "0.9",
    ]
    assert "negated_mention" in careless["defects"]
    assert [sound[name] for name in ("defect_free", "process_score", "specialty", "cost")] == [
        "TRUE",
        "1.0",
        "nephrology",
        "",
    ]
    assert [lost[name] for name in ("outcome", "verdict", "process_score")] == ["Not tested", "", ""]


@pytest.mark.parametrize(
    "text", [runs.NASTY, "+1+1", "-1+1", "@SUM(1)", " =1", "\t=1", "\r=1", "\n=1", '"=1', "\uff1d1"]
)
def test_no_cell_is_a_formula(cli, copy, text):
    fields = {"verdict": text, "error": text, "defects": [{"id": text, "detail": text}], "expected": "-3.5"}
    runs.edit(copy / "results.jsonl", lambda line: line.update(fields))
    printed = cli("report", copy, "--csv", "-")
    assert not CONTROL.search(printed.replace("\r\n", ""))
    for row in rows(printed):
        assert row.pop("expected") == "-3.5"
        assert row["agent"].startswith("'=1+1")
        assert not [cell for cell in row.values() if re.search('(^|;)[\\s"]*[-=+@\uff1d]', cell)]


def test_markdown_and_csv_hold_no_chart_text_of_real_data(cli, copy):
    runs.edit(copy / "summary.json", lambda summary: summary.update(seed=None))
    before = [cli("report", copy, flag, "-") for flag in ("--markdown", "--csv")]
    assert "Potassium" in (copy / "results.jsonl").read_text()
    assert "Potassium" not in "".join(before)
    shutil.rmtree(copy / "traces")
    assert [cli("report", copy, flag, "-") for flag in ("--markdown", "--csv")] == before


def test_an_unchecked_case_is_never_defect_free(cli, copy):
    runs.as_unchecked(copy)
    table = rows(cli("report", copy, "--csv", "-"))
    assert {row["defect_free"] for row in table} == {""}
    assert {row["outcome"] for row in table if row["correct"] == "TRUE"} == {"Right, evidence not checked"}
    assert "| Defect-free" not in cli("report", copy, "--markdown", "-")


@pytest.mark.parametrize("kept", [0, 2])
def test_a_run_that_died(cli, copy, tmp_path, kept):
    lines = (copy / "results.jsonl").read_text().splitlines(keepends=True)
    (copy / "results.jsonl").write_text("".join(lines[:kept]) + lines[kept][:50])
    assert f"The figures cover {kept} cases" in cli("report", copy)
    text = cli("report", copy, "--markdown", "-", "--csv", tmp_path / "a.csv", "--html", tmp_path / "a.html")
    assert text.startswith("## CliniCARE: incomplete")
    assert len(rows((tmp_path / "a.csv").read_text(encoding="utf-8-sig"))) == kept
    assert "This run is incomplete" in (tmp_path / "a.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("flag", ["--html", "--markdown", "--csv"])
def test_a_runs_own_files_are_never_overwritten(cli, stored, copy, tmp_path, flag):
    before = contents(copy)
    (link := tmp_path / "link.html").symlink_to(copy / "summary.json")
    trace = next(copy.glob("traces/*.json"))
    for target in (copy / "summary.json", copy / "traces/../results.jsonl", copy / ".lock", trace, link):
        for run in (copy, stored):
            assert "never overwrites" in cli("report", run, flag, target, code=2)
    assert contents(copy) == before
    cli("report", copy, flag, copy / "report.md")
    assert contents(copy).keys() - before.keys() == {copy / "report.md"}


def test_bad_targets(cli, stored, tmp_path):
    (file := tmp_path / "file").touch()
    assert "is a folder" in cli("report", stored, "--markdown", tmp_path / "a.md", "--csv", tmp_path, code=2)
    assert "a file of its own" in cli("report", stored, "--csv", file, "--markdown", file, code=2)
    assert "a file of its own" in cli("report", stored, "--csv", "-", "--markdown", "-", code=2)
    assert "needs a file" in cli("report", stored, "--html", "-", code=2)
    assert "Cannot write" in cli("report", stored, "--csv", file / "a.csv", code=2)
    assert "not a run folder" in cli("report", tmp_path, code=2)
    assert list(tmp_path.iterdir()) == [file]


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX modes")
def test_the_page_is_private_and_replaced_whole(cli, stored, tmp_path, monkeypatch):
    (target := tmp_path / "report.html").write_text("old")
    target.chmod(0o644)

    def interrupt(run, result):
        [draft] = set(tmp_path.iterdir()) - {target}
        assert stat.S_IMODE(draft.stat().st_mode) == 0o600
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(html, "case_steps", interrupt)
        cli("report", stored, "--html", target, code=130)
    assert contents(tmp_path) == {target: b"old"}
    cli("report", stored, "--html", target)
    assert stat.S_IMODE(target.stat().st_mode) == 0o600
