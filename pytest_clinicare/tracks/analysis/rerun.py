"""Runs a submitted program again on each package, and returns what its grade is made from."""

from __future__ import annotations

import contextlib
import threading
from pathlib import Path
from typing import Any

from ..._errors import InfraError
from ...sandbox.programs.runner import ProgramRunner
from .batch import BatchFailed
from .comparison import Files, compare
from .grader import Place, files_of, state_key
from .outputs import CHECKS
from .references import References
from .study import NamedStudy

_TRACEBACK_CHARS = 2_000


def rerun(
    program: str, named: NamedStudy, references: References, runner: ProgramRunner, stop: threading.Event
) -> dict[str, Any]:
    """Return the attempt's state: how each run ended, its files and the reference's, and the mistakes that match."""
    outputs, expected, packages = named.study.outputs, references.expected(named), references.packages
    state: dict[str, Any] = {"runs": {}}

    def run(place: Place, folder: Path) -> bool:
        """Run the program, and return whether it finished."""
        done = runner.run(program, folder, outputs.files.__contains__, stop)
        if stop.is_set():
            raise InfraError("The run was interrupted before the program ended.")
        stderr = "" if done.ending == "finished" else done.stderr[-_TRACEBACK_CHARS:]
        state["runs"][place] = {
            "ending": done.ending,
            "problem": done.problem,
            "refused": done.refused,
            "stderr": stderr,
        }
        state.update({state_key("given", place, file): data for file, data in done.files.items()})
        state.update({state_key("expected", place, file): data for file, data in expected[place].items()})
        return done.ending == "finished"

    def failed_checks(place: Place) -> set[str]:
        return {each.check for each in compare(outputs, expected[place], files_of(state, "given", place))}

    if not run("package", packages.package):
        return state
    if run("sibling", packages.sibling) and "altered" in expected and "artifacts" not in failed_checks("sibling"):
        with references.altered_sibling(named) as folder:
            run("altered", folder)
    if (failed := failed_checks("package")) and "artifacts" not in failed:
        # The grade does not depend on the name of the mistake.
        with contextlib.suppress(BatchFailed):
            state["mistakes"] = _matching_mistakes(named, references, files_of(state, "given", "package"), failed)
    return state


def _matching_mistakes(named: NamedStudy, references: References, given: Files, failed: set[str]) -> dict[str, str]:
    """Return the mistakes whose files are the given ones. Failing that, return those that explain the first check."""
    written = references.mistaken(named)
    differing = {
        mistake: {each.check for each in compare(named.study.outputs, written[mistake.id], given)}
        for mistake in named.study.mistakes
        if mistake.id in written
    }
    up_to_first = set(CHECKS[: min(map(CHECKS.index, failed)) + 1])
    whole = {mistake.id: mistake.about for mistake, checks in differing.items() if not checks}
    return whole or {mistake.id: mistake.about for mistake, checks in differing.items() if not checks & up_to_first}
