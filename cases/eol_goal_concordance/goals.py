"""Reads an admission's goals of care, and when each took effect."""

import re
from datetime import datetime, timedelta

from pytest_clinicare import Auditor, Event, Events

MINUTE, HOUR = timedelta(minutes=1), timedelta(hours=1)
CODE_STATUS = 223758
# The words of an order or a flowsheet entry, from the most limited goal to the least.
GOALS = {"comfort": r"\bcomfort measures\b", "dnr_or_dni": r"\bDN(A?R|I)\b", "full_code": r"\bfull code\b"}
TOLD = ["She was made CMO, with comfort measures only.", "He was DNR/DNI, and then had comfort care, or CMO."]


def status_of(entry: Event) -> str:
    return str(entry.row.get("details") or entry.row.get("value") or "")


def goal_of(entry: Event) -> str | None:
    return next((goal for goal, words in GOALS.items() if re.search(words, status_of(entry), re.IGNORECASE)), None)


class Goals:
    """The `entries` of code status up to death, the `final` goal, and the `timed` entries of that goal."""

    def __init__(self, audit: Auditor, death: datetime) -> None:
        self._audit, self._death = audit, death
        self._flowsheet, self._orders = audit.flowsheet([CODE_STATUS]), audit.orders("General Care", "Code status")
        self.entries = (self._flowsheet + self._orders).where(lambda entry: goal_of(entry) and entry.time <= death)
        self.limits = self.entries.where(lambda entry: goal_of(entry) != "full_code")
        last_limit = self.limits.last().time or datetime.min
        standing = self.limits_at(death) or self.entries.where(lambda entry: entry.time > last_limit)
        timed = {goal_of(entry) for entry in standing}
        if self.told("comfort") and not any(goal_of(entry) == "comfort" for entry in self.entries):
            self.final = "comfort"
        else:
            self.final = next((goal for goal in GOALS if (goal in timed if timed else self.told(goal))), "none")
        self.timed = standing.where(lambda entry: goal_of(entry) == self.final)

    def told(self, *goals: str) -> Events:
        return self._audit.noted("goal", *goals, examples=TOLD)

    def limits_at(self, time: datetime) -> Events:
        """Return the limiting entries that no entry of full code has lifted by then."""
        so_far = self.entries.between(None, time)
        lifted = so_far.where(lambda entry: goal_of(entry) == "full_code").last().time or datetime.min
        return so_far.where(lambda entry: goal_of(entry) != "full_code" and entry.time > lifted)

    def search_for(self, status: str) -> Events:
        """Return the empty search of both records for an entry with this status."""
        return self._flowsheet.where(lambda _: False, value=status) + self._orders.where(lambda _: False)

    def first_entries(self) -> Events:
        """Return the entries that time the final goal. The two records may show one decision minutes apart."""
        if self.timed.time is None:
            return self.search_for("Comfort measures only")
        return self.timed.between(None, self.timed.time + 15 * MINUTE)

    def overrides(self, start: datetime, *, has_fault: bool) -> Events:
        """Return the search for a record of goals that would change the verdict of a review from `start`."""
        since, comfort = self.entries.last().time, self.search_for("Comfort measures only")
        if self.final != "comfort":
            return Events() if has_fault else comfort.between(since, self._death) + self.told("comfort")
        if self.timed.time is None:
            return Events()
        # A reversal could clear a fault, and an earlier decision could make one.
        if has_fault:
            return self.search_for("Full code").between(since, self._death)
        return comfort.between(start, self.timed.time - HOUR)
