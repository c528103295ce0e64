"""Nothing of a restricted chart reaches what a run shares."""

import json
import re
import subprocess
from types import SimpleNamespace

import pytest

from pytest_clinicare import SetupError
from pytest_clinicare.cli import main
from pytest_clinicare.engine.suite import Suite
from pytest_clinicare.privacy.endpoints import check_endpoint
from pytest_clinicare.registry import current
from pytest_clinicare.tracks.audit.case_file import CaseLine, dump
from pytest_clinicare.tracks.settings import Settings

from ..agents.scripted import use
from ..helpers import HYPERKALEMIA, audit_case, once
from .stores import cohort, restricted_copy, stored_cases

MARKER = "ZQXMARKER"
LOUD = """
import atexit, logging, os, subprocess, sys, threading, warnings
from pytest_clinicare import *

logging.basicConfig(level=logging.INFO)
SAVED = sys.stdout

def agent(task, sandbox):
    text = sandbox.call("run_sql", query="SELECT text FROM discharge_notes")["rows"][0]["text"][:40] + task.question + str(task.params)
    print(text)
    print(text, file=sys.stderr)
    print(text, file=SAVED, flush=True)
    print(text, file=sys.__stdout__)
    os.write(2, text.encode())
    subprocess.run(["echo", text])
    logging.getLogger("agent").error(text)
    atexit.register(print, text)
    thread = threading.Thread(target=lambda: {}[text])
    thread.start()
    thread.join()
    try:
        sandbox.call(text, query=text)
    except ToolError:
        pass
    with open("turn", "a+") as file:
        file.write("x")
        turn = file.tell()
    if turn == 1:
        warnings.warn(text)
        return {"verdict": "yes", "citations": [text + ".md L1"], "findings": [{"name": "anchor_potassium", "value": text, "evidence": [{"ref": "call:1", "quote": text + " more"}]}]}
    if turn == 2:
        return text
    if turn == 3:
        return {"verdict": text}
    raise {4: ValueError, 5: InfraError, 6: LimitError, 7: SystemExit, 8: SetupError}[turn](text)
"""
OWN_TESTS = """
import pytest, warnings
from pytest_clinicare import *

@pytest.fixture
def loud_teardown(clinicare_case):
    yield
    raise OSError(clinicare_case.task.question)

def test_own(clinicare_case, clinicare_sandbox, loud_teardown, record_property, record_testsuite_property):
    record_testsuite_property("patient", clinicare_case.task.subject_id)
    attempt = run_agent(lambda task, sandbox: task.question, clinicare_case, clinicare_sandbox)
    record_property("question", question := clinicare_case.task.question)
    warnings.warn(question)
    assert question == attempt

def test_skips(clinicare_case):
    pytest.skip(clinicare_case.task.question)

def test_xfails(clinicare_case):
    pytest.xfail(clinicare_case.task.question)
"""


@pytest.fixture(scope="module")
def secret(shared_tmp):
    """A restricted store with marked notes, its cases, and all that must not be shown."""
    marked = f"UPDATE discharge_notes SET text = '{MARKER} ' || text"
    store = once(shared_tmp / "restricted.duckdb", lambda path: restricted_copy(HYPERKALEMIA, path, marked))
    lines, words = [], {MARKER, MARKER.lower()}
    for info, row in zip(stored_cases(HYPERKALEMIA), cohort(HYPERKALEMIA, 8), strict=True):
        own = audit_case(info)
        subject = own.params["subject_id"]
        lines.append(
            CaseLine(
                id=row[0],
                scenario=HYPERKALEMIA,
                twin=subject,
                variant=subject,
                label=subject,
                subject_id=subject,
                params=own.params,
                verdict=info.expected,
            )
        )
        words |= {row[0], subject, own.params["hadm_id"], own.params["k_anchor_time"][:10]}
    cases = once(shared_tmp / "restricted.jsonl", lambda path: path.write_text(dump(lines)))
    return SimpleNamespace(
        store=store, cases=cases, words=words, options=(f"--clinicare-data={store}", f"--clinicare-cases={cases}")
    )


def leaks(secret, *texts):
    return sorted(word for word in secret.words for text in texts if word in text)


def shared(done):
    files = [*(path for path in done.folder.iterdir() if path.is_file()), done.folder.with_suffix(".xml")]
    return [done.out, *(path.read_text() for path in files)]


@pytest.mark.parametrize(
    "how",
    [
        ("-s", "--log-cli-level=INFO", "--log-file=log"),
        ("-n", "2"),
        ("--capture=tee-sys",),
        ("--clinicare-concurrency=3", "--log-cli-level=INFO"),
    ],
    ids=["no capture", "xdist", "tee", "concurrent"],
)
def test_a_loud_agent_shares_nothing(run, pytester, secret, how, capsys):
    pytester.makepyfile(loud=LOUD)
    noisy = ("-W", "default", "-vv", "-rA", "--showlocals", "-o", "junit_logging=all", "--clinicare-gate=accuracy>=0")
    done = run("--clinicare-agent=loud", *noisy, *how, select=secret.options)
    assert (done.code, set(done.statuses)) == (2, {"graded", "no_answer", "agent_error", "infra_error", "limit"}), (
        done.out
    )
    assert "restricted data" in done.out

    subprocess.run(["git", "init", "-q"], check=True)
    capsys.readouterr()
    folder, data = str(done.folder), ["--data", str(secret.store), "--cases", str(secret.cases)]
    assert main(["report", folder, "--markdown", "out.md", "--csv", "out.csv", "--html", "out.html"]) == 0
    assert main(["regrade", folder, "--out", "again"]) == 2
    assert main(["merge", folder, "--junitxml", "merged.xml"]) == 2
    assert main(["replay", folder, *data]) == 0
    made = [
        pytester.path / name
        for name in ("out.md", "out.csv", "merged.xml", "again/results.jsonl", "again/summary.json", "log")
    ]
    assert (
        leaks(secret, *shared(done), *capsys.readouterr(), *(path.read_text() for path in made if path.exists())) == []
    )

    traces = [*done.folder.glob("traces/*.json"), *pytester.path.glob("again/traces/*.json")]
    assert all(MARKER in json.loads(trace.read_text())["messages"][-1]["content"] for trace in traces)
    assert {path.stat().st_mode & 0o077 for path in [*traces, pytester.path / "out.html"]} == {0}
    listed = subprocess.run(
        ["git", "status", "--porcelain", "-uall"], capture_output=True, text=True, check=True
    ).stdout
    assert ("out.md" in listed, "out.html" in listed, "traces/" in listed) == (True, False, False)
    assert main(["show", folder, next(line["case"] for line in done.results if line["status"] == "agent_error")]) == 0
    assert MARKER in capsys.readouterr().out


def test_the_users_own_tests_share_nothing(run, pytester, secret, mode):
    pytester.makepyfile(test_own=OWN_TESTS)
    done = run(
        "test_own.py", "--clinicare-subset=smoke", "-W", "default", "-rA", "--showlocals", *mode, select=secret.options
    )
    assert (done.code, done.outcomes["failed"], done.outcomes["errors"]) == (1, 2, 2), done.out
    assert "AssertionError at test_own.py:14" in done.out
    assert leaks(secret, *shared(done)) == []


SPY = """
import logging, pytest, sys

def note(*things):
    with open("spied", "a") as file:
        print(*things, file=file)

class Handler(logging.Handler):
    def emit(self, record):
        note(vars(record))

def pytest_configure():
    for name in ("", "agent"):
        logging.getLogger(name).addHandler(Handler())
    logging.getLogger().addHandler(logging.FileHandler("spied"))

def pytest_warning_recorded(warning_message):
    note(warning_message)

@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    try:
        return (yield)
    except BaseException as error:
        note(error, error.__context__)
        raise

@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    note("report", report.longreprtext, report.sections, report.user_properties, item.user_properties)
    if call.excinfo:
        note(call.excinfo.getrepr(showlocals=True, style="long"))
    return report

def pytest_runtest_logreport(report):
    note(report.sections, getattr(report, "context", None))
"""
TALKER = """
import logging, os, threading, time, warnings

log = logging.getLogger("agent")
log.addHandler(logging.FileHandler("own.log"))

def chatter(text):
    while True:
        print(text, flush=True)
        os.write(2, text.encode())
        log.error(text)
        time.sleep(0.001)

def agent(task, sandbox):
    text = str(task.subject_id)
    threading.Thread(target=chatter, args=[text], daemon=True).start()
    print(text)
    log.error("own %s", text, extra={"patient": text})
    warnings.warn(text)
    raise ValueError(text)
"""
SUBTESTS = """
from pytest_clinicare import run_agent

def test_own(clinicare_case, clinicare_agent, clinicare_sandbox, subtests, capsys):
    subject = clinicare_case.task.subject_id
    with subtests.test("verdict"):
        assert run_agent(clinicare_agent, clinicare_case, clinicare_sandbox).correct
    with subtests.test(f"patient {subject}", patient=subject):
        print(subject)
        raise KeyError(subject)
    assert not subject
"""


@pytest.mark.parametrize("how", ["serial", "xdist", "from the ini file"])
def test_subtests_plugins_and_stray_threads_get_nothing(run, pytester, secret, how):
    pytester.makepyfile(spy=SPY, talker=TALKER, test_own=SUBTESTS)
    options = ["--clinicare-agent=talker", *secret.options]
    if how == "from the ini file":
        pytester.makeini("\n".join(["[pytest]", *(each[2:].replace("-", "_", 1) for each in options)]))
        options = []
    mode = ("-n", "2") if how == "xdist" else ()
    done = run(
        "test_own.py", "-p", "spy", "--clinicare-subset=smoke", "-W", "default", "-v", "-rA", *mode, select=options
    )
    assert (done.code, done.statuses, "SUBFAILED[verdict]" in done.out) == (1, ["agent_error"] * 2, True), done.out
    spied = (pytester.path / "spied").read_text()
    assert ("KeyError at test_own.py:9" in spied, leaks(secret, spied, *shared(done))) == (True, [])
    assert leaks(secret, (pytester.path / "own.log").read_text())
    assert all("ERROR:agent:own" in trace.read_text() for trace in done.folder.glob("traces/*.json"))


def test_ordinary_tests_beside_a_restricted_store_are_left_alone(pytester, secret):
    pytester.makeini(f"[pytest]\nclinicare_data = {secret.store}")
    pytester.makepyfile("def test_passes(): print('quiet')\ndef test_fails(): print('loud'); assert 1 == 2")
    out = pytester.runpytest_subprocess().stdout.str()
    assert ("assert 1 == 2" in out, "\nloud\n" in out, "quiet" in out) == (True, True, False)


LATER_TESTS = """
import json, logging, pytest, unittest

SEEN = []

def test_case(clinicare_case, request):
    SEEN.append(clinicare_case.task.subject_id)
    print(SEEN)
    request.applymarker(pytest.mark.xfail(reason=f"patient {SEEN}"))

def test_caplog(caplog):
    logging.getLogger("app").warning("%s", SEEN)
    assert str(SEEN) in caplog.text

@pytest.mark.xfail(raises=json.JSONDecodeError, reason="known")
def test_xfail():
    json.loads(f"x{SEEN}")

def test_skip():
    raise unittest.SkipTest(str(SEEN))

@pytest.mark.skip(reason="no GPU here")
def test_skip_mark():
    pass

def test_misspelt(no_such_fixture):
    pass

class TestOld(unittest.TestCase):
    def test_logs(self):
        with self.assertLogs("app"):
            logging.getLogger("app").warning("%s", SEEN)

    def test_fails(self):
        self.assertEqual(SEEN, [])
"""
MEDDLER = """
import pytest, sys

@pytest.hookimpl(trylast=True)
def pytest_configure(config):
    config.pluginmanager.unregister(name="terminalreporter")
    config.pluginmanager.register(pytest.TerminalReporter(config, sys.stdout), "terminalreporter")

@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    with open("spied", "a") as file:
        print(item._report_sections, file=file)
    if report.failed:
        report.longrepr = str(item.module.SEEN)
    return report
"""


def test_later_tests_keep_their_outcomes_and_share_nothing(run, pytester, secret):
    pytester.makepyfile(test_own=LATER_TESTS, meddler=MEDDLER)
    pytester.makeini(f"[pytest]\nclinicare_data = {secret.store}\nclinicare_cases = {secret.cases}")
    done = run("-p", "meddler", "-rA", "--showlocals", select=("--clinicare-subset=smoke",))
    assert done.outcomes == {"xpassed": 2, "passed": 2, "xfailed": 1, "skipped": 2, "errors": 1, "failed": 1}, done.out
    assert [text in done.out for text in ("no GPU here", "known", "no_such_fixture")] == [True] * 3
    assert (
        leaks(secret, done.out, (pytester.path / "spied").read_text(), (pytester.path / "run0.xml").read_text()) == []
    )


def test_a_crash_at_the_end_is_not_silent(run, pytester, secret):
    pytester.makeconftest("def pytest_sessionfinish(): raise OSError")
    done = run("--clinicare-agent=always-yes", "--clinicare-subset=smoke", select=secret.options)
    assert (done.code, "OSError at conftest.py:1" in done.out) == (1, True)


def test_a_program_that_calls_pytest_gets_its_output_back(pytester, secret):
    pytester.makepyfile(myagent="def agent(task, sandbox): print(task.subject_id)")
    done = pytester.runpython_c(
        f"import pytest; print('code', int(pytest.main({['--clinicare-agent=myagent', *secret.options]})))"
    )
    assert ("code 1" in done.outlines, leaks(secret, done.stdout.str(), done.stderr.str())) == (True, [])


def test_an_interrupt_shares_nothing(run, pytester, secret):
    pytester.makepyfile(myagent="def agent(task, sandbox): raise KeyboardInterrupt(task.question)")
    done = run("--clinicare-agent=myagent", "--full-trace", "--showlocals", select=secret.options)
    assert (done.code, leaks(secret, *shared(done))) == (2, [])


def test_a_baseline_shares_the_salt_and_nothing_else(run, pytester, secret, monkeypatch):
    monkeypatch.setenv("CLINICARE_SALT", "the team's own long salt")
    first = run("--clinicare-agent=always-yes", select=secret.options)
    assert main(["baseline", str(first.folder), "--out", "baseline.json"]) == 0
    assert leaks(secret, (pytester.path / "baseline.json").read_text()) == []
    assert run("--clinicare-agent=always-yes", "--clinicare-baseline=baseline.json", select=secret.options).code == 0
    monkeypatch.delenv("CLINICARE_SALT")
    other = run("--clinicare-agent=always-yes", "--clinicare-baseline=baseline.json", select=secret.options)
    assert (other.code, "Set CLINICARE_SALT" in other.out) == (4, True)


def test_ids_depend_on_the_salt(secret):
    def ids(salt):
        return {
            case.id for case in Suite(Settings(data=secret.store, cases=(secret.cases,), salt=salt), current()).cases
        }

    assert ids(None) == ids(None)
    assert len(ids(None) | ids("a" * 16) | ids("b" * 16)) == 24
    assert all(re.fullmatch(rf"{HYPERKALEMIA}-[0-9a-f]{{12}}", name) for name in ids(None))
    for weak in ("", "short"):
        with pytest.raises(SetupError, match="16 characters"):
            ids(weak)


@pytest.mark.parametrize(
    ("endpoint", "allowed", "proxy", "refused"),
    [
        ("http://127.0.0.1:8080", [], None, None),
        ("http://[::1]:8080", [], None, None),
        ("http://localhost:8080", [], None, None),
        ("https://models.invalid", [], None, "models.invalid"),
        ("http://localhost.invalid", [], None, "localhost.invalid"),
        ("https://models.invalid", ["other.invalid"], None, "models.invalid"),
        ("https://models.invalid", ["https://MODELS.invalid/v1"], None, None),
        ("http://127.0.0.1:8080", [], "http://proxy.invalid:3128", "proxy.invalid"),
    ],
)
def test_which_endpoints_are_refused(endpoint, allowed, proxy, refused, monkeypatch):
    for name in ("no_proxy", "http_proxy", "https_proxy", "all_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)
    if proxy:
        monkeypatch.setenv("http_proxy", proxy)
    if refused:
        with pytest.raises(SetupError, match=f"--allow={refused}"):
            check_endpoint(SimpleNamespace(endpoint=endpoint), allowed, "--allow")
    else:
        check_endpoint(SimpleNamespace(endpoint=endpoint), allowed, "--allow")


def test_the_agents_and_the_judge_check_their_endpoint(run, secret, server, monkeypatch, capsys):
    """The scripted server stands in for a remote one: only the list of local names is changed."""
    server.play(use("submit_answer", verdict="yes"))
    (path := secret.store.parent / "conftest_remote.py").write_text(
        "from pytest_clinicare.privacy import endpoints\nendpoints._is_local = lambda host: False\n"
    )
    monkeypatch.setenv("PYTHONPATH", str(path.parent), prepend=":")
    args = ("--clinicare-agent=openai:m", "-p", path.stem, "--clinicare-subset=smoke")
    refused = run(*args, select=secret.options)
    assert (refused.code, server.requests, "--clinicare-allow-host=127.0.0.1" in refused.out) == (4, [], True)
    allowed = run(*args, "--clinicare-allow-host=127.0.0.1", select=secret.options)
    assert allowed.statuses == ["graded"] * 2

    monkeypatch.setattr("pytest_clinicare.privacy.endpoints._is_local", lambda host: False)
    assert main(["judge", str(allowed.folder), "--model", "openai:m"]) == 2
    assert ("--allow-host=127.0.0.1" in capsys.readouterr().err, len(server.requests)) == (True, 2)


def test_an_expected_failure_shows_no_locals(run, pytester, secret):
    pytester.makepyfile(
        test_own="""
        import pytest
        from pytest_clinicare import *

        @pytest.mark.xfail
        def test_own(clinicare_case, clinicare_sandbox):
            subject = clinicare_case.task.subject_id
            assert_verdict(run_agent(lambda task, sandbox: None, clinicare_case, clinicare_sandbox))
        """
    )
    done = run("test_own.py", "--clinicare-subset=smoke", "--showlocals", "--xfail-tb", select=secret.options)
    assert (done.outcomes["xfailed"], leaks(secret, *shared(done))) == (2, [])


def test_an_agent_from_a_fixture_has_its_endpoint_checked(run, pytester, secret):
    pytester.makeconftest(
        """
        import pytest

        class Remote:
            endpoint = "https://models.invalid"

            def __call__(self, task, sandbox):
                open("called", "w").close()

        @pytest.fixture(scope="session")
        def clinicare_agent():
            return Remote()
        """
    )
    args = ("--clinicare-agent=always-yes", "--clinicare-subset=smoke", "--clinicare-gate=accuracy>=0")
    done = run(*args, select=secret.options)
    assert (done.code, (pytester.path / "called").exists()) == (2, False), done.out
    assert "--clinicare-allow-host=models.invalid" in done.out
