"""The HTML report, in headless Chromium.

It is one test, so that there is one browser however xdist deals the tests out, and so that Playwright's event loop is
gone before another test starts its own.
"""

import shutil

import pytest
from playwright.sync_api import sync_playwright

from . import runs


@pytest.fixture
def tab(chromium):
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium) as browser:
        yield lambda **options: browser.new_page(viewport={"width": 1400, "height": 900}, offline=True, **options)


def settle(page):
    page.wait_for_function("() => document.body.dataset.shown === location.hash")


def go(page, address):
    page.evaluate("(address) => { location.hash = address }", address)
    settle(page)


def click(page, selector):
    page.locator(selector).first.click()
    settle(page)


def text(page, selector):
    return " ".join(" ".join(page.locator(selector).all_inner_texts()).split())


def overview(page, ids):
    assert text(page, "#gates").startswith("1 of 2 gates failed Failed accuracy>=0.9")
    assert "100.0% 50.0% -50.0 (-90.0 to -10.0) Dropped" in text(page, "#baseline")
    assert "1 of 7 attempts were not tested" in text(page, "header .notice.bad")
    assert "Accuracy Right answer 57.1%" in text(page, "#scorecard")
    assert "Tokens, Cost." in text(page, "#scorecard p")
    assert "Yes 2 1 0 0 1 No 0 2 0 0 1" in text(page, "#confusion")
    assert "hyperkalemia-management 2 57.1% 28.6%" in text(page, "#scenarios")
    assert text(page, ".tags h2") == "By specialty By skill"
    assert "Took an order for a dose given 2" in text(page, "#defects")
    assert "2 answers, 90.0% confident, 50.0% right" in page.locator("#calibration circle").all_text_contents()[0]


def filters(page, ids):
    assert text(page, "#count") == "7 of 7"
    page.select_option("[name=outcome]", "failed")
    assert text(page, "#count") == "5 of 7"
    page.fill("[name=search]", ids[1].upper())
    assert text(page, "tr.entry a") == f"{ids[1]}, repeat 1 {ids[1]}, repeat 3"
    click(page, "#confusion a[href='#expected=yes&verdict=no']")
    assert text(page, "tr.entry a") == f"{ids[0]}, repeat 1"


def failure(page, ids):
    click(page, "tr.entry a")
    own, twin = "article:first-child", "article:last-child"
    assert text(page, f"{own} .answers") == "Expected Yes The agent answered, 90% confident No"
    assert text(page, f"{twin} h2").startswith(f"Twin: {ids[1]}, repeat 1")
    left, right = page.locator(own).bounding_box(), page.locator(twin).bounding_box()
    assert left["y"] == right["y"]
    assert left["x"] + left["width"] < right["x"]
    assert text(page, f"{own} .differs").startswith("ECG Wrong What is asked none In the twin: changes")
    steps = page.locator(f"{own} .step").all_inner_texts()
    assert "I will read the policy first." in steps[0]
    assert steps[1].startswith("1. read_policy")
    assert "The orders settle it." in steps[-1]
    assert "Potassium 5.7" in text(page, f"{own} tr.missed")
    assert "cited: Shift time" in text(page, f"{own} tr.decoy")
    click(page, f"{own} .differs button")
    assert "peaked T waves two years ago" in text(page, "mark.decoy.underlined.target")
    click(page, f"{own} button:text('Show the whole text')")
    assert "Discharge Medications" in text(page, f"{own} pre:has(mark)")
    click(page, "text=All cases")
    assert text(page, "#count") == "1 of 7"
    go(page, f"case={ids[0]}&repeat=4")
    assert "It never reported." in text(page, "article")
    go(page, "case=nothing")
    assert "This run has no case nothing." in text(page, "#detail")


def markup_stays_text(page, ids):
    go(page, f"case={ids[0]}&repeat=3")
    page.evaluate("() => document.querySelectorAll('#detail details').forEach((fold) => fold.reveal())")
    places = [
        "h1",
        ".rationale",
        ".findings",
        ".defects",
        ".message",
        ".call > summary",
        ".call pre",
        ".rows",
        ".notice pre",
    ]
    for place in places:
        assert "<script>window.ran=1</script>" in text(page, place), place
    assert page.locator("img").count() == 0
    assert page.evaluate("() => window.ran") is None


def another_track(page, ids):
    assert page.locator("#confusion, [name=expected]").count() == 0
    assert text(page, ".tags h2") == "By intent"
    go(page, f"case={ids[0]}&repeat=1")
    assert page.locator("article").count() == 1
    assert text(page, ".answers").startswith("Expected -3.5 The agent answered, 90% confident =1+1</script>")


def unchecked(page, ids):
    assert "no defect" not in text(page, "#overview")
    assert "Not measured: Defect-free accuracy" in text(page, "#scorecard")
    go(page, f"case={ids[0]}&repeat=2")
    assert "Right, evidence not checked" in text(page, "article h2")


def restricted(page, ids):
    assert "text from real charts" in text(page, "header")
    go(page, f"case={ids[0]}&repeat=1")
    assert "An order does not show that a dose was given." in text(page, ".defects")


def test_the_page(tab, cli, stored, ids, tmp_path):
    def load(page, run):
        cli("report", run, "--html", file := tmp_path / f"{run.name}.html")
        requests.clear()
        page.goto(file.as_uri())
        settle(page)
        return file.as_uri()

    requests, errors = [], []
    # With the page's policy off, an injected script would run, so the escaping is tested by itself.
    page, unguarded = tab(), tab(bypass_csp=True)
    for each in (page, unguarded):
        each.set_default_timeout(120_000)
        each.on("request", lambda request: requests.append(request.url))
        each.on("pageerror", lambda error: errors.append(str(error)))
        each.on("console", lambda message: errors.append(message.text))

    address = load(page, stored)
    for check in (overview, filters, failure):
        check(page, ids)
    assert requests == [address]
    load(unguarded, stored)
    markup_stays_text(unguarded, ids)
    for check in (another_track, unchecked, restricted):
        getattr(runs, f"as_{check.__name__}")(run := shutil.copytree(stored, tmp_path / check.__name__))
        load(page, run)
        check(page, ids)
    assert errors == []
