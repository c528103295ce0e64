"""Measures how long headless Chromium takes to open the HTML report of a 750-case run, and then one case.

python benchmarks/report.py [RUN]

Without a run, it makes one with the `reference` agent. Chromium is found as the screen track finds it.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright

from pytest_clinicare.tracks.screen.browser import find_browser

CASES, TARGET, TRIES = 750, 2.0, 5


def open_times(page_file: Path) -> list[tuple[float, float]]:
    """Return the seconds until the list of cases is on the screen, and from a click until a case and its twin are."""
    program = find_browser(None)
    painted = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"
    times = []
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program) as browser:
        for _ in range(TRIES):
            with browser.new_context() as context:
                page = context.new_page()
                started = time.perf_counter()
                page.goto(page_file.as_uri())
                page.wait_for_selector("tr.entry")
                page.evaluate(painted)
                opened = time.perf_counter()
                page.dispatch_event("tr.entry a", "click")
                page.wait_for_selector("article .step")
                page.evaluate(painted)
                times.append((opened - started, time.perf_counter() - opened))
    return times


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        run, page_file = Path(sys.argv[1] if sys.argv[1:] else f"{folder}/run"), Path(folder, "report.html")
        if not sys.argv[1:]:
            options = ["--clinicare-agent=reference", "--clinicare-run=run", "-n2", "-q", "--tb=no"]
            subprocess.run([sys.executable, "-m", "pytest", *options], cwd=folder, capture_output=True, check=False)
        started = time.perf_counter()
        subprocess.run([Path(sys.executable).with_name("clinicare"), "report", run, "--html", page_file], check=True)
        seconds = time.perf_counter() - started
        traces = [path.stat().st_size for path in run.glob("traces/*.json")]
        size = page_file.stat().st_size / 1e6
        print(f"{len(traces)} cases, {sum(traces) / 1e6:.0f} MB of traces: a page of {size:.1f} MB in {seconds:.1f} s")
        opening, clicking = zip(*open_times(page_file), strict=True)
    print(f"It opens in {median(opening):.2f} s (slowest of {TRIES}: {max(opening):.2f} s; target {TARGET:g} s)")
    print(f"A case and its twin open in {median(clicking):.2f} s")
    return 0 if len(traces) >= CASES and median(opening) < TARGET else 1


if __name__ == "__main__":
    sys.exit(main())
