"""Follows a workstation task's routes with no browser, by sending the events that its page would send."""

from typing import NamedTuple

from pytest_clinicare.tracks.screen.catalog import DOMAINS, REAL_APPS, draw_task
from pytest_clinicare.tracks.screen.checker import Findings, check
from pytest_clinicare.tracks.screen.ui.application import Event, WorkstationSession
from pytest_clinicare.tracks.screen.ui.pilot import Pilot

WORKSTATIONS = [name for name in DOMAINS if name not in REAL_APPS]


class DirectHands:
    """Counts the actions that a browser would take, but for scrolling."""

    def __init__(self, session):
        self.session, self.actions, self.typed = session, 0, {}

    def send(self, kind, node, actions=1, **fields):
        self.actions += actions
        control, values, self.typed = self.session.controls.index(node), self.typed, {}
        self.session.handle(Event(version=self.session.version, kind=kind, control=control, values=values, **fields))

    def click(self, node):
        self.send("click", node)

    def fill(self, node, text, *, enter):
        self.typed[self.session.controls.index(node)] = text
        self.actions += 2
        if enter and node.on_enter:
            self.send("enter", node, 0)

    def choose(self, node, option):
        self.typed[self.session.controls.index(node)] = option.attributes["value"]
        self.send("input", node, 2)

    def trace(self, node, points):
        self.send("drag" if points[1:] else "point", node, points=[(round(x), round(y)) for x, y in points])

    def type(self, text):
        self.actions += 1
        for key in text:
            name = "enter" if key == "\n" else key.lower()
            keys = [node for node in self.session.controls if str(node.attributes.get("data-key")).lower() == name]
            self.send("click", keys[-1], 0)


class Outcome(NamedTuple):
    found: Findings
    actions: int
    answer: object


def start(task_id, seed=0):
    """Returns the task, and a session of its workstation."""
    drawn = draw_task(task_id, seed)
    drawn.records.start_log(drawn.plan.gold.evidence)
    return drawn, WorkstationSession(drawn.scenario.start.args[0](drawn.records))


def follow(task_id, route, seed=0):
    """`route` is the name of one of the pair's, or a function of the pilot and the given facts."""
    drawn, session = start(task_id, seed)
    hands = DirectHands(session)
    answer = (getattr(drawn.pair, route) if isinstance(route, str) else route)(Pilot(hands, session), drawn.plan.given)
    return Outcome(check(drawn.plan.gold, drawn.records.state(), answer), hands.actions, answer)
