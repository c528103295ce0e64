"""Measures the CPU time of a step on the screen track against bare Playwright, and a worker's memory. Needs Linux.

    python benchmarks/screen.py [--subset smoke]

`reference` works the rebuilt workstations once, and its actions are recorded. The track's tools and bare Playwright
then repeat them, with a screenshot after every action. The time is that of Python, Playwright's driver and Chromium.
"""

import argparse
import contextlib
import subprocess
import sys
import tempfile
import time
from typing import Any

import psutil
from playwright.sync_api import Page, sync_playwright
from tabulate import tabulate

from pytest_clinicare import Call, Sandbox, apply_rule
from pytest_clinicare.engine.suite import Suite
from pytest_clinicare.registry import current
from pytest_clinicare.tracks.declarations import CaseInfo
from pytest_clinicare.tracks.screen.browser import FLAGS, PAGE_SCRIPT, find_browser
from pytest_clinicare.tracks.screen.catalog import DOMAINS, REAL_APPS
from pytest_clinicare.tracks.screen.task import HEIGHT, WIDTH
from pytest_clinicare.tracks.settings import Settings

MOST_OVERHEAD, MOST_MEGABYTES = 1.3, 700
REBUILT = tuple(name for name in DOMAINS if name not in REAL_APPS)


def processes(root: psutil.Process) -> list[psutil.Process]:
    return [root, *root.children(recursive=True)]


def cpu_by_process() -> dict[int, float]:
    seconds = {}
    for process in processes(psutil.Process()):
        with contextlib.suppress(psutil.Error):
            seconds[process.pid] = sum(process.cpu_times()[:2])
    return seconds


def cpu_since(before: dict[int, float]) -> float:
    return sum(seconds - before.get(pid, 0) for pid, seconds in cpu_by_process().items())


def through_the_track(suite: Suite, case: CaseInfo) -> tuple[list[Call], float]:
    """Return the reference's actions, and the CPU seconds of repeating them."""
    with suite.open(case) as environment:
        recorder = suite.recorder(environment)
        apply_rule(environment.task, Sandbox(recorder))
    with suite.open(case) as environment:
        sandbox = Sandbox(suite.recorder(environment))
        sandbox.call("screenshot")
        before = cpu_by_process()
        for call in recorder.calls[1:]:
            sandbox.call(call.tool, **call.args)
        return recorder.calls[1:], cpu_since(before)


def act(page: Page, tool: str, args: dict[str, Any]) -> None:
    if tool == "click":
        page.mouse.click(args["x"], args["y"], click_count=args.get("count", 1))
    elif tool == "type_text":
        page.keyboard.type(args["text"])
    elif tool == "press_key":
        page.keyboard.press(args["key"])
    else:
        page.mouse.move(args["x"], args["y"])
        if tool == "scroll":
            page.mouse.wheel(args.get("dx", 0), args.get("dy", 0))
        else:
            page.mouse.down()
            page.mouse.move(args["to_x"], args["to_y"])
            page.mouse.up()


def through_playwright(suite: Suite, case: CaseInfo, calls: list[Call], page: Page) -> float:
    with suite.open(case) as environment, page.context:
        page.add_init_script(PAGE_SCRIPT)
        page.goto(vars(environment.tools)["display"].application.url)
        page.screenshot()
        before = cpu_by_process()
        for call in calls:
            act(page, call.tool, call.args)
            page.screenshot()
        return cpu_since(before)


def worker_megabytes(subset: str) -> float:
    """Return the peak of a serial run's proportional set size, over all its processes."""
    command = [sys.executable, "-m", "pytest", "-q", "--clinicare-track=screen", "--clinicare-agent=reference"]
    command += [f"--clinicare-subset={subset}", *(f"--clinicare-scenario={name}" for name in REBUILT)]
    with tempfile.TemporaryDirectory() as folder:
        run, peak = psutil.Popen(command, cwd=folder, stdout=subprocess.DEVNULL), 0
        while run.poll() is None:
            with contextlib.suppress(psutil.Error):
                peak = max(peak, sum(process.memory_full_info().pss for process in processes(run)))
            time.sleep(0.5)
    if run.returncode:
        sys.exit("The reference run failed.")
    return peak / 10**6


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--subset", default="smoke", help="smoke (default) or dev")
    subset = parser.parse_args().subset
    with contextlib.closing(Suite(Settings(track="screen", scenarios=REBUILT, subset=subset), current())) as suite:
        # One of each pair of twins, since their routes are much the same.
        ours = {case.id: through_the_track(suite, case) for case in suite.cases[::2]}
        suite.close()
        with sync_playwright() as playwright:
            browser, bare = playwright.chromium.launch(executable_path=find_browser(None), args=FLAGS), 0.0
            for name, (calls, _) in ours.items():
                page = browser.new_page(viewport={"width": WIDTH, "height": HEIGHT})
                bare += through_playwright(suite, suite.find(name), calls, page)
    steps, seconds = sum(len(calls) for calls, _ in ours.values()), sum(seconds for _, seconds in ours.values())
    rows = [
        ("Bare Playwright", 1000 * bare / steps, None, None),
        ("The track's tools", 1000 * seconds / steps, seconds / bare, MOST_OVERHEAD),
    ]
    print(tabulate(rows, [f"{steps} steps", "CPU ms a step", "Ratio", "Target"], floatfmt=("", ".0f", ".2f", ".2f")))
    megabytes = worker_megabytes(subset)
    print(f"A worker with its browser peaks at {megabytes:,.0f} MB (target: under {MOST_MEGABYTES}).")
    return 0 if seconds / bare <= MOST_OVERHEAD and megabytes < MOST_MEGABYTES else 1


if __name__ == "__main__":
    sys.exit(main())
