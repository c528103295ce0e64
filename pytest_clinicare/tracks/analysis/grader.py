"""Grades a submitted program from its stored runs: the four checks, on the package and on its hidden sibling."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Mapping
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel

from ..._text import clip, hanging, quoted
from ..declarations import Metric
from ..transcript import Grade, Transcript
from .artifacts import Malformed, read_answer_file, show, show_key
from .comparison import PREDICTIONS, Difference, Files, compare, unmoved_rows
from .outputs import ANSWER_FILE, CHECKS, Check, Outputs

VERSION = 1
Place = Literal["package", "sibling", "altered"]
"""The package that the agent saw, its hidden sibling, or the sibling with the future of its test patients altered."""
PLACES: dict[Place, str] = {
    "package": "On the package",
    "sibling": "On the hidden sibling",
    "altered": "On the sibling with an altered future",
}
CHECK_MEANINGS: dict[Check, str] = {
    "artifacts": "Files there and well formed",
    "cohort": "Right cohort",
    "time": "Right windows and order, nothing from the future",
    "answer": "Right values and estimates",
}
METRICS = (
    Metric(
        name="strict_pass", meaning="All four checks; mean over scopes", kind="share", mean_over="scope", headline=True
    ),
    Metric(name="strict_pass_rate", meaning="All four checks; share of the cases", kind="rate"),
    Metric(name="exec_success", meaning="Program ran to its end", kind="rate", headline=True),
    *(
        Metric(name=f"{check}_check", meaning=text, kind="rate", headline=True)
        for check, text in CHECK_MEANINGS.items()
    ),
)
_OWN_MISSES = {
    "typed_in": "It wrote the same files for other patients, so its results do not come from the data.",
    "leakage": "Its predictions use values from after the prediction time.",
}
_SHOWN_DIFFERENCES, _WITH_ROWS = 12, 3


class AnalysisGold(BaseModel, frozen=True):
    """What the program must write. The reference's files are attachments, since they are large."""

    outputs: Outputs
    expected: str
    """The right answer in a few words."""


class Findings(NamedTuple):
    ran: bool
    passed: dict[Check, bool]
    differences: dict[Place, list[Difference]]
    mistakes: dict[str, str]
    """What each known mistake that explains the failure does, by its id."""


def state_key(whose: Literal["expected", "given"], place: Place, file: str = "") -> str:
    """Return the key under which an attempt's state holds a file."""
    return f"{whose}/{place}/{file}"


def files_of(state: Mapping[str, Any], whose: Literal["expected", "given"], place: Place) -> Files:
    prefix = state_key(whose, place)
    return {key.removeprefix(prefix): data for key, data in state.items() if key.startswith(prefix)}


def answer_in_words(outputs: Outputs, files: Files) -> str | None:
    with contextlib.suppress(KeyError, Malformed):
        numbers = read_answer_file(files[ANSWER_FILE], outputs.answer)
        return clip(", ".join(f"{name} {show(value)}" for name, value in numbers.items()), 200)
    return None


def examine(outputs: Outputs, state: Mapping[str, Any]) -> Findings:
    """Return what the stored runs show. A check passes only if it does on every package."""
    runs = state["runs"]
    differences = {place: list(_differences(outputs, state, place)) for place in PLACES if place in runs}
    failed = {each.check for own in differences.values() for each in own}
    passed = {check: not failed & {check, "artifacts"} for check in CHECKS}
    ran = all(runs.get(place, {}).get("ending") == "finished" for place in ("package", "sibling"))
    own = []
    if ran and differences["sibling"] and (given := files_of(state, "given", "package")):
        own += ["typed_in"] * (passed["artifacts"] and given == files_of(state, "given", "sibling"))
    if any(each.examples for each in differences.get("altered", ())):
        own.append("leakage")
    mistakes = state.get("mistakes", {}) | {name: _OWN_MISSES[name] for name in own}
    return Findings(ran, passed, differences, mistakes)


def _differences(outputs: Outputs, state: Mapping[str, Any], place: Place) -> Iterator[Difference]:
    run, given = state["runs"][place], files_of(state, "given", place)
    check: Check = "time" if place == "altered" else "artifacts"
    if run["ending"] != "finished":
        yield Difference(check, f"The program did not finish. {run['problem']}")
    elif run["refused"]:
        yield from (Difference(check, f"{file} was not read. {why}") for file, why in run["refused"].items())
    elif place == "altered":
        yield from _leakage(outputs, state)
    else:
        yield from compare(outputs, files_of(state, "expected", place), given)


def _leakage(outputs: Outputs, state: Mapping[str, Any]) -> Iterator[Difference]:
    """Yield a difference if predictions moved when the future was altered, where those of the reference did not."""
    must_stay = unmoved_rows(outputs, files_of(state, "expected", "sibling"), files_of(state, "expected", "altered"))
    try:
        stayed = unmoved_rows(outputs, files_of(state, "given", "sibling"), files_of(state, "given", "altered"))
    except Malformed as error:
        yield Difference("time", str(error))
        return
    if moved := [key for key, is_same in stayed.items() if must_stay.get(key) and not is_same]:
        table = next(table for table in outputs.tables if table.file == PREDICTIONS)
        summary = f"{len(moved):,} of {sum(must_stay.values()):,} predictions moved, though only later values changed."
        yield Difference("time", summary, tuple(show_key(table, key) for key in moved[:5]))


def grade(transcript: Transcript) -> Grade:
    gold: AnalysisGold = transcript.gold
    found = examine(gold.outputs, transcript.state)
    correct = all(found.passed.values())
    given = answer_in_words(gold.outputs, files_of(transcript.state, "given", "package"))
    return Grade(
        correct=correct,
        given=given or "no answer.json",
        confidence=transcript.answer.confidence,
        miss=None if correct else _miss(found, transcript.state),
        scores=_scores(found.ran, found.passed),
        explanation=lambda: _explain(transcript, found, given),
    )


def grade_unanswered() -> Grade:
    return Grade(scores=_scores(False, dict.fromkeys(CHECKS, False)))


def _scores(ran: bool, passed: Mapping[Check, bool]) -> dict[str, bool | float]:
    correct = all(passed.values())
    checks = {f"{check}_check": is_passed for check, is_passed in passed.items()}
    return {"strict_pass": float(correct), "strict_pass_rate": correct, "exec_success": ran, **checks}


def _miss(found: Findings, state: Mapping[str, Any]) -> str:
    if not found.ran:
        ending = next(run["ending"] for run in state["runs"].values() if run["ending"] != "finished")
        return "crashed" if ending == "error" else str(ending)
    return next(iter(found.mistakes), "unclassified" if found.passed["artifacts"] else "malformed_files")


def difference_lines(differences: list[Difference]) -> Iterator[str]:
    """Yield the differences, those of the earliest check first, and some rows of the first few."""
    ordered = sorted(differences, key=lambda each: CHECKS.index(each.check))
    for number, each in enumerate(ordered[:_SHOWN_DIFFERENCES]):
        yield f"{each.check}: {each.summary}"
        yield from (f"    {row}" for row in each.examples if number < _WITH_ROWS)
    if len(ordered) > _SHOWN_DIFFERENCES:
        yield f"and {len(ordered) - _SHOWN_DIFFERENCES} more differences"


def first_failure(found: Findings) -> Place | None:
    return next((place for place, differences in found.differences.items() if differences), None)


def _explain(transcript: Transcript, found: Findings, given: str | None) -> str:
    checks = ", ".join(f"{check} {'passed' if passed else 'FAILED'}" for check, passed in found.passed.items())
    lines = [
        hanging("Question  ", transcript.question),
        hanging("Expected  ", transcript.gold.expected),
        hanging("Answered  ", given or "nothing"),
        hanging("Checks    ", checks),
        *(hanging("Mistake   ", f"{name}: {about}") for name, about in found.mistakes.items()),
    ]
    if place := first_failure(found):
        lines += [f"{PLACES[place]}:", quoted("\n".join(difference_lines(found.differences[place])))]
        lines += [quoted(transcript.state["runs"][place]["stderr"])]
    return "\n".join(filter(None, lines))
