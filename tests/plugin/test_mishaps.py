"""A run that goes badly is never green, says why, and loses no finished case."""

import platform

import pytest

from .test_running import USERS_TEST

FINE = ["graded"] * 5


@pytest.mark.parametrize(
    ("body", "status", "code", "message"),
    [
        ("raise KeyError('no such thing')", "agent_error", 1, "The agent raised KeyError: 'no such thing'"),
        ("sys.exit(0)", "agent_error", 1, "The agent raised SystemExit: 0"),
        ("return 42", "no_answer", 1, "The agent returned 42: not an Answer"),
        ("time.sleep(600)", "limit", 1, "did not answer within 4 s"),
        ("return asyncio.to_thread(time.sleep, 600)", "limit", 1, "did not answer within 4 s"),
        ("raise InfraError('provider is down')", "infra_error", 2, "1 x The agent raised"),
    ],
)
def test_an_agent_that_fails(run, agent, mode, body, status, code, message):
    done = run(agent(body), "--clinicare-timeout=4", *mode)
    assert (done.code, done.statuses) == (code, [*FINE, status])
    assert message in done.out
    assert done.summary["complete"] == (code == 1)
    assert done.summary["metrics"]["accuracy"]["value"] == 5 / 6


@pytest.mark.parametrize(
    "body",
    [
        r"raise ValueError('\ud83d \x00 \x1b[31m')",
        r"logging.error('\ud83d'); print('\x00'); return '\ud83d \x00 \x1b[31m'",
        r"return {'verdict': 'yes', 'findings': [{'name': 'ecg', 'value': '\ud83d \x00 \x1b[31m'}, {'name': '\ud83d', 'value': 1}]}",
    ],
)
def test_broken_unicode_and_control_characters(run, agent, body):
    done = run(agent(body), "-n", "2")
    assert (done.code, done.outcomes) == (1, {"passed": 5, "failed": 1})
    assert r"\ud83d" in done.xml.find(".//failure").text
    assert "\x1b[31m" not in done.out
    assert done.summary["complete"]


def test_a_users_own_failure_with_broken_unicode(run, pytester):
    pytester.makepyfile(USERS_TEST + r"    raise ValueError('\ud83d')")
    done = run(".", "--clinicare-agent=reference", "-n", "2")
    assert (done.code, done.outcomes) == (1, {"failed": 6})


def test_an_enum_in_the_answer_crosses_to_the_controller(run, agent):
    body = "import enum; a = apply_rule(task, sandbox).model_dump(); return a | {'verdict': enum.Enum('V', {'it': a['verdict']}).it}"
    assert run(agent(body), "-n", "2").outcomes == {"passed": 6}


def test_a_grade_survives_a_teardown_error_and_counts_once(run, pytester, mode):
    pytester.makeconftest("import pytest\n@pytest.fixture(autouse=True)\ndef broken():\n    yield\n    raise OSError")
    done = run("--clinicare-agent=always-yes", *mode)
    assert (done.code, done.outcomes) == (1, {"failed": 6, "errors": 6})
    assert done.statuses == ["graded"] * 6
    assert done.summary["complete"]


@pytest.mark.parametrize("body", ["os._exit(1)", "os._exit(0)", "os.kill(os.getpid(), signal.SIGKILL)"])
def test_a_worker_that_dies(run, agent, body):
    done = run(agent(body), "-n", "2")
    assert (done.code, done.statuses) == (2, [*FINE, "infra_error"])
    assert "The worker died while running this case" in done.out
    assert done.properties["clinicare.complete"] == "false"


def test_cases_that_never_report_stay_in_the_denominator(run, pytester):
    pytester.makepyfile(dies="import os\ndef agent(task, sandbox): os._exit(1)")
    done = run("--clinicare-agent=dies", "-n", "2", "--max-worker-restart=0")
    assert (done.code, done.statuses) == (2, ["infra_error"] * 6)
    assert "The run ended before this case reported" in done.out


@pytest.mark.fresh_process
def test_exiting_the_only_process_is_not_green(run, agent):
    done = run(agent("_exit(0)"))
    assert (done.code, done.statuses, done.summary["complete"]) == (2, FINE, False)
    assert "The run is incomplete" in done.out


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="needs glibc")
@pytest.mark.parametrize("library", ["CDLL", "PyDLL"])
@pytest.mark.fresh_process
def test_native_code_that_exits_is_not_green(run, agent, pytester, library):
    (pytester.path / "run0.xml").write_text(
        "<testsuites><testsuite><testcase name='earlier'/></testsuite></testsuites>"
    )
    done = run(agent(f"import ctypes; ctypes.{library}(None).exit(0)"), "--clinicare-gate=accuracy>=0")
    assert (done.code, done.statuses, done.summary["complete"]) == (2, FINE, False)
    assert "The run is incomplete" in done.out
    assert done.xml.find(".//testcase[@name='complete']/failure") is not None


@pytest.mark.fresh_process
def test_an_exit_handler_cannot_make_a_failed_run_green(run, agent):
    assert run(agent("import atexit; atexit.register(lambda: os._exit(0))")).code == 1


@pytest.mark.parametrize(
    "send", ["os.kill(os.getpid(), signal.SIGINT)", "signal.raise_signal(signal.SIGINT)"], ids=["process", "thread"]
)
def test_an_interrupt_does_not_wait_for_the_agent(run, agent, pytester, send):
    done = run(agent(f"time.sleep(0.1); {send}; time.sleep(30); open('finished', 'w').close()"))
    assert (done.code, done.statuses, done.summary["complete"]) == (2, [*FINE, "infra_error"], False)
    assert not (pytester.path / "finished").exists()


def test_stopping_at_the_first_failure(run, mode):
    done = run("--clinicare-agent=always-yes", "-x", *mode, select=("--clinicare-scenario=hyper*",))
    assert (done.code, done.summary["complete"], done.summary["cases"]) == (1, False, 30)


@pytest.mark.parametrize("action", ["pytest.skip('no key')", "raise OSError('no key')"])
def test_cases_that_are_skipped_or_cannot_start(run, pytester, mode, action):
    pytester.makeconftest(f"import pytest\n@pytest.fixture\ndef clinicare_agent():\n    {action}")
    done = run("--clinicare-agent=reference", *mode)
    assert (done.code, done.statuses) == (2, ["infra_error"] * 6)
    done.result.stdout.fnmatch_lines(["INCOMPLETE: 6 of 6*", "  6 x *no key"])


def test_a_run_that_cannot_be_saved(run, agent, pytester, mode):
    pytester.makeconftest(
        """
        from pytest_clinicare.runs.folder import RunFolder

        def full(self, *result):
            raise OSError(28, "No space left on device")

        RunFolder.add = full
        """
    )
    done = run("--clinicare-agent=reference", *mode)
    assert done.code == 2
    assert "the run was not saved: [Errno 28]" in done.out


def test_an_agent_and_no_case_is_not_green(run, pytester, mode):
    pytester.makepyfile(
        test_own="def test_own(): pass\ndef test_tools(clinicare_sandbox): assert clinicare_sandbox.tools"
    )
    done = run("--clinicare-agent=reference", "test_own.py", *mode)
    assert done.code == 5
    assert "no case ran" in done.out
    assert run("--clinicare-agent=reference", "-k", "nothing", *mode).code == 5


def test_a_test_with_no_agent(run, pytester):
    pytester.makepyfile(USERS_TEST)
    done = run()
    assert done.code != 0
    assert "No agent to test. Give --clinicare-agent" in done.out


@pytest.mark.parametrize(
    ("argument", "message"),
    [
        (
            "--clinicare-agent=referense",
            "Unknown agent 'referense'. Did you mean 'reference'? Choose from: always-yes,",
        ),
        ("--clinicare-agent=", "--clinicare-agent is empty"),
        ("--clinicare-agent=gone.py", "There is no file"),
        ("--clinicare-agent=odd:nobody", "odd has no 'nobody'. Name the agent as odd:NAME, from: lonely"),
        ("--clinicare-agent=odd:lonely", "must be callable as agent(task, sandbox)"),
        ("--clinicare-agent=broken", "ModuleNotFoundError: No module named 'not_installed'"),
        ("--clinicare-scenario=cardiac*", "Unknown scenario 'cardiac*'"),
        ("--clinicare-subset=tiny", "Unknown --clinicare-subset 'tiny'. Choose from: smoke, dev."),
        ("--clinicare-require=everything", "Choose from: defect-free, verdict."),
        ("--clinicare-timeout=soon", "--clinicare-timeout must be a number, not 'soon'"),
        ("--clinicare-timeout=nan", "--clinicare-timeout must be a number of seconds above 0"),
        ("--clinicare-max-calls=0", "--clinicare-max-calls must be 1 or more"),
        ("--clinicare-data=store.duckdb", "needs both a store and a file of cases"),
        ("--clinicare-run=.", "a run is never overwritten"),
        ("--clinicare-agnet=x", "unrecognized arguments: --clinicare-agnet=x"),
    ],
)
def test_a_bad_set_up_is_refused_before_the_first_case(run, pytester, argument, message):
    pytester.makepyfile(odd="def lonely(task): pass", broken="import not_installed")
    done = run(*([] if "-agent=" in argument else ["--clinicare-agent=reference"]), "-n", "2", argument)
    assert done.code == 4
    assert done.out.count(message) == 1
    assert "Traceback" not in done.out
    assert not done.folder.exists()


def test_a_cache_that_cannot_be_written(run, pytester, monkeypatch, mode):
    monkeypatch.setenv("CLINICARE_CACHE", str(pytester.makefile(".txt", "not a folder")))
    done = run("--clinicare-agent=reference", *mode)
    assert done.code == 4
    assert "Set CLINICARE_CACHE" in done.out


def test_a_misspelt_hook(run, pytester):
    pytester.makeconftest("from pytest_clinicare import hookimpl\n@hookimpl\ndef clinicare_agentz(): return {}")
    done = run("--clinicare-agent=reference")
    assert done.code == 4
    assert "unknown hook 'clinicare_agentz'" in done.out
