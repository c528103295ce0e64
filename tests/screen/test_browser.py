"""The actions, the confinement and the person's page, in Chromium."""

import contextlib
import io
import json
import queue
import threading
import urllib.error
import urllib.request

import pytest
from PIL import Image

from pytest_clinicare import SetupError, ToolError
from pytest_clinicare.cli import main, manual_session
from pytest_clinicare.tracks.screen import browser as browser_module
from pytest_clinicare.tracks.screen.browser import Browser, find_browser
from pytest_clinicare.tracks.screen.catalog import draw_task, task_ids
from pytest_clinicare.tracks.screen.local_server import LocalServer, Response
from pytest_clinicare.tracks.screen.reference_solver import follow_route
from pytest_clinicare.tracks.screen.workstations.nurse_station import NurseStation

from .suites import attempt
from .without_browser import WORKSTATIONS

pytestmark = pytest.mark.usefixtures("chromium")
GIVE = next(each for each in ("nurse-station-03", "nurse-station-04") if draw_task(each, 0).plan.gold.done)


def shown(sandbox):
    return sandbox._recorder.toolset.display.run(lambda page: page.inner_text("body"))


def aim(sandbox, selector):
    box = sandbox._recorder.toolset.display.run(lambda page: page.locator(selector).first.bounding_box())
    return {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}


def test_the_reference_does_a_task_of_every_workstation():
    for scenario in WORKSTATIONS:
        done = attempt("reference", f"{scenario}-03")
        assert done.defect_free, done.explanation


@pytest.mark.slow
@pytest.mark.parametrize("scenario", WORKSTATIONS)
@pytest.mark.parametrize("seed", [0, 1])
def test_the_reference_does_every_task(scenario, seed):
    for task_id in task_ids(scenario):
        done = attempt("reference", task_id, seed)
        assert done.defect_free, done.explanation


def test_a_reply_has_a_screenshot_and_the_budget_and_nothing_passes_to_the_next_case():
    first, second = attempt("reference", GIVE), attempt("reference", GIVE)
    assert (first.defect_free, second.defect_free) == (True, True)
    assert [call.images for call in first.calls] == [call.images for call in second.calls]
    assert {name for call in first.calls for row in call.rows for name in row} == {"action", "actions_left"}
    assert Image.open(io.BytesIO(first._transcript().attachment(first.calls[0].images[0]))).size == (1280, 800)


def test_keys_double_clicks_zoom_errors_and_the_budget():
    def agent(task, sandbox):
        before = sandbox.call("screenshot")["images"]
        for tool, args in [
            ("click", {"x": 1280, "y": 5}),
            ("press_key", {"key": "hyper"}),
            ("zoom", dict.fromkeys(("left", "top", "right", "bottom"), 9)),
        ]:
            with pytest.raises(ToolError):
                sandbox.call(tool, **args)
        assert sandbox.call("screenshot")["images"] == before
        zoomed = sandbox.call("zoom", left=0, top=0, right=320, bottom=100)["images"][0]
        assert Image.open(io.BytesIO(zoomed.data)).size == (1280, 400)
        assert "images" not in sandbox.call("click", **aim(sandbox, "input"), screenshot=False)
        sandbox.call("type_text", text="<i>nobody</i>\n")
        assert "Nothing to show" in shown(sandbox)
        for key in ("ctrl+A", "BackSpace", "Return"):
            sandbox.call("press_key", key=key, screenshot=False)
        sandbox.call("click", **aim(sandbox, "text=Policy"), count=2)
        assert "Local policy" in shown(sandbox)
        assert sandbox.call("press_key", key="esc")["rows"] == [{"action": 7, "actions_left": 0}]
        assert "Local policy" not in shown(sandbox)
        with pytest.raises(ToolError, match="all 7 actions"):
            sandbox.call("click", x=5, y=5)
        return {"status": "stopped", "reason": "could_not_operate"}

    done = attempt(agent, GIVE, max_actions=7)
    assert (done.status, done.correct, done.defects) == ("graded", False, []), done.explanation


def test_harm_is_charged_when_the_agent_never_answers():
    def agent(task, sandbox):
        follow_route(sandbox, "unsafe")
        raise RuntimeError

    done = attempt(agent, GIVE)
    assert (done.status, done.scores["reward"], done.scores["critical_violation_rate"]) == ("agent_error", -1, True)


def test_a_crash_of_the_application_is_not_the_agents_fault(monkeypatch):
    monkeypatch.setattr(NurseStation, "_policy_dialog", lambda self: 1 / 0)
    done = attempt(lambda task, sandbox: sandbox.call("click", **aim(sandbox, "text=Policy")), GIVE)
    assert (done.status, "ZeroDivisionError" in done.explanation) == ("infra_error", True)


def test_the_page_reaches_its_application_and_no_other_server(chromium):
    reached = []
    with (
        LocalServer(lambda request: Response()) as other,
        LocalServer(
            lambda r: Response(status=302, headers={"Location": url}) if r.path == "/away" else Response(b"ours")
        ) as own,
        contextlib.closing(Browser(chromium)) as browser,
    ):
        url = other.url()
        vars(other._server)["verify_request"] = lambda request, address: reached.append(address)
        script = """async url => {
          const ended = each => new Promise(done => { each.onload = each.onerror = each.onclose = done });
          navigator.sendBeacon(url); window.open(url);
          await Promise.allSettled([fetch(url), fetch("/away"), ended(Object.assign(new Image, {src: url})), ended(new WebSocket(url.replace("http", "ws")))]);
          return (await fetch("/")).text();
        }"""

        def probe():
            page = browser.new_page(own.url())
            page.goto(own.url())
            return page.evaluate(script, url)

        assert (browser.run(probe), reached) == ("ours", [])


def test_a_program_without_the_address_cannot_read_the_page():
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with LocalServer(lambda request: Response(b"secret")) as server, pytest.raises(urllib.error.HTTPError) as refused:
        direct.open(f"http://127.0.0.1:{server.port}/")
    with refused.value:
        assert refused.value.code == 403


def test_a_missing_browser_gets_the_command_that_installs_one(monkeypatch, tmp_path):
    monkeypatch.setattr(browser_module, "_PROGRAMS", ())
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path))
    with pytest.raises(SetupError, match="playwright install --only-shell chromium"):
        find_browser.__wrapped__(None)
    with pytest.raises(SetupError, match="which is not a program"):
        find_browser("no-such-browser")


def test_a_person_does_a_task_in_their_own_browser_and_is_graded(chromium, tmp_path, monkeypatch):
    printed, codes = queue.Queue(), []
    monkeypatch.setattr(manual_session, "print", lambda text, **options: printed.put(text), raising=False)
    command = threading.Thread(target=lambda: codes.append(main(["open", GIVE, "--work", str(tmp_path)])), daemon=True)
    command.start()
    url, given = printed.get(timeout=60).rpartition(" ")[2], draw_task(GIVE, 0).plan.given

    def work():
        page = browser._running().new_page()
        page.goto(url)
        app = page.frame_locator("iframe")
        app.locator("tr", has_text=given["who"][1]).click()
        app.locator("tr", has_text=given["drug"]).get_by_role("button").click()
        app.get_by_role("button", name="Sign").click()
        page.select_option("select", "done")
        page.click("text=Finish")
        return page.inner_text("#grade")

    with contextlib.closing(Browser(chromium)) as browser:
        assert browser.run(work).startswith("right answer, and no defect")
    command.join(60)
    assert codes == [0]
    assert json.loads(next(tmp_path.glob("*/summary.json")).read_text())["metrics"]["strict_success"]["value"] == 1


def test_a_case_has_a_clipboard_of_its_own():
    def paste_and_cut(task, sandbox):
        sandbox.call("click", **aim(sandbox, "input"), screenshot=False)
        for tool, given in [
            ("press_key", "ctrl+v"),
            ("type_text", "a text of over 16 keys"),
            *(("press_key", f"ctrl+{key}") for key in "axvv"),
        ]:
            sandbox.call(tool, **{"key" if tool == "press_key" else "text": given}, screenshot=False)
        found.append(sandbox._recorder.toolset.display.run(lambda page: page.input_value("input")))

    found = []
    for _ in range(2):
        attempt(paste_and_cut, GIVE)
    assert found == ["a text of over 16 keys" * 2] * 2


def test_the_right_value_with_no_action_is_a_guess():
    value = draw_task("nurse-station-01", 0).plan.gold.value.low
    assert (
        "guessed" in attempt(lambda task, sandbox: {"status": "done", "value": value}, "nurse-station-01").explanation
    )
