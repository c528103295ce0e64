"""Several commands at once, in one process."""

import json
import resource
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from pytest_clinicare.mcp import command_session, process_table

from ..helpers import HYPERKALEMIA, attempt, suite
from .test_ending import survivors

WAIT_FOR_ALL = """
here = Path(__file__).with_name('records')
def wait_until(condition):
    while not condition():
        time.sleep(0.02)
record = here / str(os.getpid())
breed(record)
wait_until(lambda: sum(bool(each.read_text()) for each in here.iterdir()) == 3)
def is_running(pid):
    try:
        return ') Z' not in Path(f'/proc/{pid}/stat').read_text()
    except OSError:
        return False
def running(path):
    return map(is_running, json.loads(path.read_text()))
# Each waits until those before it have been ended, and then checks its own processes.
wait_until(lambda: not any(any(running(each)) for each in here.iterdir() if each.name < record.name))
call('submit_answer', verdict='yes' if all(running(record)) else 'no')
"""


def test_each_command_ends_its_own_processes_and_no_others(script, tmp_path, monkeypatch, method_or_none):
    monkeypatch.setattr(command_session, "_PATIENCE_SECONDS", 0.1)
    (tmp_path / "records").mkdir()
    agent = script(WAIT_FOR_ALL, method=method_or_none)
    with ThreadPoolExecutor(3) as pool:
        results = list(pool.map(lambda info: attempt(agent, info, timeout=120), suite(HYPERKALEMIA).cases[:3]))
    assert [each.verdict for each in results] == ["yes"] * 3
    assert [survivors(record) for record in (tmp_path / "records").iterdir()] == [[]] * 3


def test_commands_share_one_scan(monkeypatch):
    table, listings, reads = process_table.ProcessTable(), iter([[], [psutil.Process().pid]]), []
    read = process_table._read
    monkeypatch.setattr(process_table.psutil, "pids", lambda: next(listings))
    monkeypatch.setattr(process_table, "_read", lambda process: reads.append(process) or read(process))
    with table.subscribe() as one, table.subscribe() as other:
        for _ in range(64):
            table.scan(max_age=3600)
    assert [info.process for info in (*one, *other)] == reads * 2 == [psutil.Process()] * 2


@pytest.mark.parametrize(("hard", "status"), [(4096, "graded"), (70, "infra_error")])
def test_the_limit_on_open_files_is_raised_or_named(script, info, monkeypatch, hard, status):
    raised = []

    def setrlimit(kind, limits):
        if limits[0] > hard:
            raise ValueError
        raised.append(limits[0])

    agent = script("call('submit_answer', verdict='yes')")
    monkeypatch.setattr(resource, "getrlimit", lambda kind: (70, hard))
    monkeypatch.setattr(resource, "setrlimit", setrlimit)
    result = attempt(agent, info).result()
    assert (result.status, bool(raised), "ulimit -n" in json.dumps(result.error)) == (status, hard > 70, hard == 70)
