"""Writes the HTML report: one offline page, in which each case is compressed by itself."""

from __future__ import annotations

import base64
import contextlib
import hashlib
import json
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from importlib import resources
from typing import Any
from urllib.parse import urlencode

import jinja2
from markupsafe import Markup
from pydantic import BaseModel

from .._errors import SetupError
from .._text import printable
from ..runs.reader import StoredRun
from ..runs.results import Result
from ..runs.summary import NO_VERDICT
from ..sandbox.attachments import Image
from . import wording
from .case_steps import CallStep, CaseSteps, case_steps
from .wording import percent

_FILES = resources.files(__package__) / "page"
_IMAGE_BYTES = 200_000_000
_SCRIPTS = ("dom.js", "steps.js", "filmstrip.js", "case.js", "list.js")
_COLUMNS = {
    "accuracy": True,
    "defect_free_accuracy": True,
    "over_commitment": False,
    "over_abstention": False,
    "pass_at_k": True,
    "pass_hat_k": True,
}
"""Of the heat map and the tables by tag, and whether more is better."""


def page(run: StoredRun) -> Iterator[str]:
    """Yield the page in pieces, so that only one trace is in memory at a time."""
    summary = run.summary
    script = '"use strict";\n' + "\n".join(map(_read, _SCRIPTS))
    style = _read("page.css")
    images: dict[str, bool] = {}
    by_scenario = defaultdict(list)
    for result in run.results:
        by_scenario[result.scenario].append(result)
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(_read),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    return environment.get_template("page.html").generate(
        summary=summary,
        results=run.results,
        by_scenario=by_scenario,
        outcomes=Counter(map(wording.outcome, run.results)),
        bins=summary.calibration,
        given=summary.labels | {NO_VERDICT: "No answer"},
        columns={
            name: good
            for name, good in _COLUMNS.items()
            if all(name in own for own in summary.scenarios.values())
            and summary.metrics[name].value is not None
            and wording.applies(summary, name)
        },
        wording=wording,
        percent=percent,
        link=lambda **filters: "#" + urlencode(filters, errors="backslashreplace"),
        script=Markup(script),
        style=Markup(style),
        script_hash=_hash(script),
        style_hash=_hash(style),
        index=_index(run),
        packed=(_pack(_noting_images(case_steps(run, result), result, images)) for result in run.results),
        images=_images(run, images),
    )


def _noting_images(case: CaseSteps, result: Result, names: dict[str, bool]) -> CaseSteps:
    """Add the case's images to `names`, with whether only sound cases show them."""
    for name in (name for step in case.steps if isinstance(step, CallStep) for name in step.images):
        names[name] = names.get(name, True) and result.defect_free
    return case


def _images(run: StoredRun, names: dict[str, bool]) -> Iterator[tuple[str, str]]:
    """Yield each image once, as a data URL, up to a limit. Those of cases that failed come first.

    The template reads this after it has packed the cases.
    """
    room = _IMAGE_BYTES
    for name in sorted(names, key=names.__getitem__):
        with contextlib.suppress(SetupError, ValueError):
            if (room := room - len(data := run.attachment(name))) < 0:
                return
            yield name, Image(data).data_url


def _read(name: str) -> str:
    return (_FILES / name).read_text(encoding="utf-8")


def _hash(text: str) -> str:
    """Return a hash for the page's content security policy, under which nothing else runs and nothing is fetched."""
    return f"sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}"


def _pack(data: object) -> Markup:
    text = json.dumps(data, separators=(",", ":"), default=lambda o: dict(o) if isinstance(o, BaseModel) else vars(o))
    return Markup(base64.b64encode(zlib.compress(text.encode())).decode())


def _index(run: StoredRun) -> dict[str, Any]:
    return {
        "cases": [_entry(result) | {"scores": wording.attempt_scores(run.summary, result)} for result in run.results],
        "labels": run.summary.labels,
        "noVerdict": NO_VERDICT,
        "outcomes": list(wording.OUTCOMES.items()),
        "statuses": wording.STATUSES,
        "findings": wording.FINDINGS,
        "marks": list(wording.MARKS.items()),
        "defects": {d.id: wording.defect_title(run.summary, d.id) for result in run.results for d in result.defects},
    }


def _entry(result: Result) -> dict[str, Any]:
    plain = {"case", "repeat", "scenario", "twin", "status", "expected", "verdict", "confidence", "calls", "checked"}
    return result.model_dump(include=plain) | {
        "outcome": wording.outcome(result),
        "defects": list(dict.fromkeys(defect.id for defect in result.defects)),
        "tags": [f"{kind}: {tag}" for kind, tags in result.tags.items() for tag in tags]
        + ([f"miss: {result.miss}"] if result.miss else []),
    }
