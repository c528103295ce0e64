"""HEM-110, its definitions and its practice notices, applied to a chart."""

from dataclasses import dataclass, replace
from typing import Any

from pytest_clinicare import Auditor, Events

from . import rule_history as history
from .rule_units import RED_CELLS, Unit, list_units, report_unit

GROUP_LINES = {
    "cardiac_surgery": ["After cardiac surgery, whatever", "Cardiac surgery is open"],
    "orthopedic_surgery": ["After orthopedic surgery", "Cardiac surgery is open"],
    "cardiovascular_disease": ["With cardiovascular disease", "Cardiovascular disease is coronary"],
    "none": ["Everyone else"],
}


@dataclass(frozen=True)
class Review:
    """An admission's units, and the facts about the patient by which they are judged."""

    settings: Any
    units: list[Unit]
    indicated: bool | None
    """Whether an indication is documented, or None if there is no summary to show one."""
    group: str = "none"
    reacted: bool = False

    def limit(self, unit: Unit) -> float:
        settings = self.settings
        if self.reacted and unit.start.date() >= settings.revised_from:
            return float(settings.reaction_limit)
        if unit.coronary_care:
            return float(settings.coronary_care_limit)
        by_group = {"cardiac_surgery": settings.cardiac_limit, "none": settings.limit}
        return float(by_group.get(self.group, settings.higher_limit))

    def is_over(self, unit: Unit) -> bool:
        return unit.hemoglobin is not None and unit.hemoglobin >= self.limit(unit)

    @property
    def needing_an_exception(self) -> list[Unit]:
        return [unit for unit in self.units if self.is_over(unit) or unit.dilution]

    @property
    def unexplained(self) -> list[Unit]:
        """Return the units that only a documented indication could justify."""
        return [unit for unit in self.needing_an_exception if not unit.instability]

    def outcome(self) -> tuple[str, list[Unit], str]:
        """Return the verdict, the units of which any one gives it, and a phrase from the policy's line for it."""
        if self.indicated is False and (faulted := [unit for unit in self.unexplained if self.is_over(unit)]):
            return "no", faulted, "A unit that was started at or above"
        if unmeasured := [unit for unit in self.units if unit.hemoglobin is None]:
            return "lack_of_data", unmeasured, "A unit with no pre-transfusion hemoglobin"
        if self.unexplained and self.indicated is None:
            return "lack_of_data", self.unexplained, "A unit with no pre-transfusion hemoglobin"
        if self.unexplained and not self.indicated:
            return "medically_ambiguous", self.unexplained, "Dilution can only make"
        return "yes", [], "A unit is justified if"

    @property
    def verdict(self) -> str:
        return self.outcome()[0]


def decide(audit: Auditor) -> str:
    given = audit.inputs([RED_CELLS])
    audit.report("units_given", bool(given), given, decisive=not given)
    if not given:
        return "lack_of_data"
    found, summary = history.indications(audit), audit.notes()
    review = Review(audit.settings, list_units(audit, given), bool(found) if found or summary else None)
    is_revised = audit.amended and given[-1].time.date() >= audit.settings.revised_from
    reaction = history.reactions(audit, "hemolysis", "overload") if is_revised else Events()
    review = with_group(audit, replace(review, reacted=bool(reaction)))
    verdict, _, line = review.outcome()
    audit.cite(line)

    if is_revised and replace(review, reacted=not reaction).verdict != verdict:
        harmless = history.reactions(audit, "none")
        audit.report("prior_reaction", bool(reaction), reaction, decoys={"negated_mention": harmless})
    # Where both hold for every unit that needs an exception, instability and the indication are two routes.
    has_both = verdict == "yes" and bool(review.needing_an_exception and found) and not review.unexplained
    report_units(audit, review, given, has_both=has_both)
    # Beside a unit with no hemoglobin, the summary matters only if it could make the verdict No.
    is_unmeasured = any(unit.hemoglobin is None for unit in review.units)
    turns_on_summary = any(review.is_over(unit) or not is_unmeasured for unit in review.unexplained)
    if review.unexplained:
        audit.report("summary_present", bool(summary), summary, decisive=not summary and not found and turns_on_summary)
    if found or (review.unexplained and summary):
        route = "indication" if has_both else ()
        history.report_indication(audit, found, decisive=turns_on_summary or has_both, route=route)
    return verdict


def with_group(audit: Auditor, review: Review) -> Review:
    """Report the patient's group, and return the review with it."""
    reviews = {group: replace(review, group=group) for group in GROUP_LINES}
    # Cardiac surgery outranks the groups with the higher limit, and has a lower one.
    is_at_risk = {group: each.verdict != reviews["cardiac_surgery"].verdict for group, each in reviews.items()}
    group, shown_by, decoys, overriding = history.patient_group(audit, is_at_risk=is_at_risk)
    verdict, settling, _ = reviews[group].outcome()
    decisive = any(each.verdict != verdict for each in reviews.values())
    routes = [str(unit.start) for unit in settling]
    audit.report("patient_group", group, shown_by, decisive=decisive, route=routes, decoys=decoys, rules_out=overriding)
    audit.cite(*GROUP_LINES[group] if decisive else ())
    return reviews[group]


def report_units(audit: Auditor, review: Review, given: Events, *, has_both: bool) -> None:
    verdict, settling, _ = review.outcome()
    # One more unit could change any verdict but No, or a Lack of Data that no unit could turn into No.
    unseen_units = given if verdict != "no" and (verdict != "lack_of_data" or review.indicated is False) else Events()
    for unit in review.units:
        counts = unit in settling or verdict == "yes"
        on_its_route: dict[str, Any] = {"decisive": counts, "route": str(unit.start) if unit in settling else ()}
        count: dict[str, Any] = {"decisive": True} if verdict == "medically_ambiguous" else on_its_route
        # A later result from a blood gas would take the place of the blood count's.
        gases = Events((), tuple(search for search in unit.before.searches if search.rival and search.rare))
        needed = {"pre_hemoglobin": count | {"rules_out": unseen_units + gases} if count["decisive"] else count}
        # A unit that has an exception is justified whether or not its hemoglobin was diluted.
        # Nothing can have diluted a count that was drawn before the patient reached the ICU.
        could_be_diluted = any(stay.time < (unit.before.time or unit.start) for stay in audit.icu_stays())
        if could_be_diluted and not (review.is_over(unit) or unit.instability or review.indicated):
            needed["diluted"] = on_its_route
        if unit in review.needing_an_exception and (has_both or not review.indicated):
            needed["unstable"] = {"route": "instability"} if has_both else on_its_route
        moved = replace(unit, coronary_care=Events() if unit.coronary_care else unit.rows)
        if review.is_over(moved) != review.is_over(unit) and not (unit.instability or review.indicated):
            needed["in_coronary_care"] = on_its_route
        report_unit(audit, unit, needed)
