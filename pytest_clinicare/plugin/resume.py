"""Decides whether a run may be resumed, and which of its results stand."""

from __future__ import annotations

from .._errors import SetupError
from ..engine.agent_files import AgentFiles, Hashes
from ..runs.budget import Budget
from ..runs.header_diff import differences
from ..runs.results import Result
from .messages import Manifest
from .run_config import RunConfig


def reusable(run: RunConfig, manifest: Manifest, files: AgentFiles, known_files: Hashes) -> dict[str, Result]:
    """Return the earlier results by node id. Raise if they could be those of another agent, or of other cases."""
    earlier = run.earlier
    assert earlier
    places = {(case.id, repeat): nodeid for nodeid, (case, repeat) in manifest.cases.items()}
    changed = differences(earlier.header, manifest.header)
    if any((result.case, result.repeat) not in places for result in earlier.finished) and not changed:
        changed.append("the tests")
    if earlier.state:
        edited = files.changed(earlier.state.agent_files)
    else:
        edited = [] if earlier.header.agent_version else files.modified_after(known_files, earlier.last_written)
    # With no result to keep, there is nothing that an edit could make stale.
    if edited and earlier.finished:
        changed.append(f"the agent's files ({', '.join(edited[:5])}{', ...' if edited[5:] else ''})")
    if changed:
        raise SetupError(
            f"Cannot resume {run.path}, since these have changed: {', '.join(changed)}."
            " Run it as it was begun, or start a new run."
        )
    if earlier.complete and not earlier.header.agent_version:
        raise SetupError(
            f"The run in {run.path} is finished, and has no --clinicare-agent-version to show that this is the same"
            " agent. Start a new run in another folder, or read the old one with `clinicare report`."
        )
    finished = {places[result.case, result.repeat]: result for result in earlier.finished}
    if len(finished) < len(places) and (why := Budget(run.budget, earlier.usage).reason_to_stop):
        raise SetupError(why)
    return finished
