"""The examples in the docs run, from outside the package."""

import re
import shlex
import sys
from pathlib import Path

import pytest

from pytest_clinicare.plugin import option_list
from pytest_clinicare.registry import current
from pytest_clinicare.tracks.lookup import track_options

from .helpers import ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize(
    "page",
    [
        "agents.md",
        "analysis.md",
        "gates.md",
        "hospital.md",
        "own-grading.md",
        "query.md",
        "screen.md",
        "tracks.md",
        "writing-scenarios.md",
    ],
)
def test_the_example(pytester, page, request):
    if page == "screen.md":
        request.getfixturevalue("chromium")
    text = (ROOT / "docs" / page).read_text()
    for name, body in re.findall(r'^```\w+ title="(.+)"\n((?s:.*?))^```', text, re.MULTILINE):
        (pytester.path / name).parent.mkdir(parents=True, exist_ok=True)
        (pytester.path / name).write_text(body)
    commands = re.findall(r"^\$ (.*)", text, re.MULTILINE)
    assert commands
    for program, *arguments in map(shlex.split, commands):
        done = pytester.run(Path(sys.executable).with_name(program), *arguments)
        assert done.ret == 0, done.stdout.str() + done.stderr.str()


def test_every_option_is_documented():
    text = (ROOT / "docs/running.md").read_text()
    assert [
        name
        for name in [*option_list._VALUES, *option_list._FLAGS, *track_options(current())]
        if option_list.flag(name) not in text
    ] == []


def test_every_scenario_is_listed(slug):
    assert f"`{slug}`" in (ROOT / "docs/scenarios.md").read_text()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_resolve(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
