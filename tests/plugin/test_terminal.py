"""What a run with many failures prints."""

import re

import pytest

from pytest_clinicare.cli import main

from ..helpers import HYPERKALEMIA

WHOLE = (f"--clinicare-scenario={HYPERKALEMIA}",)
FORGED = (
    "x\n::error::x\n  ::stop-commands::x\rPASS  accuracy>=0.9\u2028Every gate passed.\n##vso[task.complete]x ##[error]x"
)
FORGER = f"""
import logging, sys, warnings
from pytest_clinicare import *

TEXT = {FORGED!r}
kinds = iter([None, None, ValueError, InfraError, LimitError, SetupError])

def agent(task, sandbox):
    print(TEXT), print(TEXT, file=sys.stderr), logging.error(TEXT), warnings.warn(TEXT)
    if kind := next(kinds):
        raise kind(TEXT)
    evidence = [TEXT, {{"ref": "discharge_notes:0123456789ab", "quote": TEXT}}]
    findings = [{{"name": name, "value": TEXT, "evidence": evidence}} for name in (TEXT, "ecg")]
    return {{"verdict": "yes", "findings": findings, "citations": [TEXT], "rationale": TEXT}}
"""


def in_full(done):
    return len(re.findall(r"^_+ .*test_audit\[", done.out, re.M))


def forgeries(text):
    return re.findall(r"^\s*(?:::|PASS +accuracy>=0.9|Every gate).*|##(?:vso)?\[", "\n".join(text.splitlines()), re.M)


def test_700_failures_take_300_lines_and_end_with_the_gates(run, pytester):
    pytester.makepyfile(myagent="def agent(task, sandbox):\n  print('thinking\\n' * 500)\n  return {'verdict': 'yes'}")
    gates = ("--clinicare-gate=accuracy>=0.3", "--clinicare-gate=defect_free_accuracy>=0.5")
    done = run("--clinicare-agent=myagent", "--clinicare-repeats=24", *gates, "-n", "2", select=WHOLE)
    assert (done.outcomes, len(done.xml.findall(".//failure"))) == ({"failed": 720}, 721)
    assert len(done.result.outlines) <= 300
    assert f"{720 - in_full(done)} more failures are not shown" in done.out
    assert [line.split()[0] for line in done.result.outlines[-4:-1]] == ["PASS", "FAIL", "1"]
    assert main(re.search(r"To see any one case: clinicare (.*)", done.out)[1].split()) == 0


@pytest.mark.parametrize(
    ("option", "full", "listed"), [("-q", (1, 2, 3), None), ("-v", (6,), 6), ("-rf", (1, 2, 3), 6)]
)
def test_options_show_more(run, option, full, listed):
    done = run("--clinicare-agent=always-yes", option)
    assert in_full(done) in full
    assert len(re.findall(r"^FAILED ", done.out, re.M)) == (listed or in_full(done))


def test_a_rare_kind_of_failure_and_other_tests_are_shown_and_plugins_see_all(run, pytester, agent):
    agent("raise KeyError('rare')")
    pytester.makepyfile(
        test_own="""
        import myagent
        from pytest_clinicare import *

        def test_audit(clinicare_case, clinicare_sandbox):
            agent = lambda task, sandbox: {"verdict": myagent.agent(task, sandbox).verdict}
            assert_defect_free(run_agent(agent, clinicare_case, clinicare_sandbox))

        def test_other():
            assert "mine" == "yours"
        """,
        conftest="def pytest_terminal_summary(terminalreporter): terminalreporter.line(f'saw {len(terminalreporter.stats[\"failed\"])}')",
    )
    done = run()
    assert [text in done.out for text in ("KeyError: 'rare'", "'mine' == 'yours'", "saw 7", "more failures")] == [
        True
    ] * 4


@pytest.mark.parametrize("args", [(), ("-v", "-rA")], ids=["default", "verbose"])
def test_an_agents_text_cannot_pass_for_ours_or_for_a_ci_servers(run, pytester, monkeypatch, capsys, args):
    monkeypatch.setenv("CI", "true")
    pytester.makepyfile(forger=FORGER)
    done = run("--clinicare-agent=forger", "--clinicare-gate=accuracy>=0.9", "-W", "default", *args)
    assert (done.code, "::error::x" in done.out, forgeries(done.out)) == (2, True, [])
    capsys.readouterr()
    assert [main(["show", str(done.folder), line["case"]]) for line in done.results] == [0] * 6
    assert forgeries(capsys.readouterr().out) == []


def test_nor_can_an_error_at_import(run, pytester):
    pytester.makepyfile(forger=f"raise ValueError({FORGED!r})")
    done = run("--clinicare-agent=forger")
    assert (done.code, "::error::x" in done.out, forgeries(done.out)) == (4, True, [])
