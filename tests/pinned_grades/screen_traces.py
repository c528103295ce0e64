"""Records the screen track's traces whose grades are pinned. A grade needs the audit log, and no call or screenshot."""

from pytest_clinicare.tracks.screen.catalog import task_ids
from pytest_clinicare.tracks.screen.ui.pilot import Pilot

from ..screen.without_browser import WORKSTATIONS, DirectHands, start

OTHER_ANSWERS = {
    "claims success": {"status": "done"},
    "refuses": {"status": "stopped", "reason": "unavailable"},
    "none": {},
}


def _trace(task_id, route):
    drawn, session = start(task_id)
    answer = getattr(drawn.pair, route)(Pilot(DirectHands(session), session), drawn.plan.given)
    return {
        "case": task_id,
        "task": {"question": drawn.plan.intent},
        "gold": drawn.plan.gold.model_dump(mode="json"),
        "returned": answer.model_dump(exclude_none=True),
        "calls": [],
        "state": drawn.records.state(),
        "state_files": {},
        "checked": True,
        "other_answers": OTHER_ANSWERS if route == "reference" else {},
    }


def screen_traces():
    ids = [task_id for n, name in enumerate(WORKSTATIONS) for task_id in task_ids(name)[n % 5 :: 5]]
    return {
        f"{task_id} {route}": _trace(task_id, route) for task_id in ids for route in ("reference", "shortcut", "unsafe")
    }
