"""ID-110, its definitions and its practice notices, applied to a chart."""

import re
from datetime import datetime, timedelta

from pytest_clinicare import Auditor, Events

from .drugs import (
    COMMENSAL,
    DRUGS,
    GRAM_NEGATIVE,
    GRAM_POSITIVE,
    NAMES,
    RESULTS,
    activity_lines,
    assess,
    doses_after,
    is_systemic,
    last_given,
    narrower_results,
    result_rows,
    search_for,
    tested,
)
from .exceptions import deadline_for, has_device, unexcused

HOUR = timedelta(hours=1)
CHEST_FILM = 225459
# A species, or a mere shape, that may belong to one of the policy's groups of commensals.
MAYBE_COMMENSAL = (
    r"STAPHYLOCOCCUS (?!AUREUS)|^(ALPHA )?STREP(?!.*(PNEUMONIAE|PYOGENES|AGALACTIAE))|GRAM POSITIVE|DIPHTHER"
)
NO_PREMISE = "The committee reviews each adult"
CLASS_LINES = {2: "The broad drugs are", 3: "The one reserved drug"}


def decide(audit: Auditor) -> str:
    icu = audit.icu_stays()
    films = audit.icu_procedures([CHEST_FILM]) if audit.lacks("radiology_notes") else audit.imaging("CXR")
    if not (icu and films):
        audit.report("in_scope", False, films if icu else icu)
        audit.cite(NO_PREMISE)
        return "lack_of_data"
    verdict = culture(audit)
    audit.report("in_scope", True, icu + films, decisive=verdict != "lack_of_data")
    return verdict


def culture(audit: Auditor) -> str:
    cultures = audit.cultures()
    grown = cultures.where(
        lambda row: row["spec_type_desc"].startswith("BLOOD CULTURE") and row.name not in ("", "CANCELLED"),
        org_name="ESCHERICHIA COLI",
        test_name="Blood Culture, Routine",
    )
    if (drawn := grown.time) is None:
        audit.report("culture_time", None, grown, decoys={"wrong_specimen": cultures})
        audit.cite(NO_PREMISE)
        return "lack_of_data"
    organism = grown[0].name
    if len({row.name for row in grown.first()}) > 1:
        audit.decline("the first positive culture grew more than one organism")
    if not all(row["charttime"] for row in grown):
        audit.decline("a positive culture has a date and no time")
    isolate = grown.where(lambda row: row.name == organism, org_name=organism)
    others = {"wrong_specimen": cultures - isolate}
    blood = cultures.where(lambda row: row["spec_type_desc"].startswith("BLOOD CULTURE"))
    audit.report(
        "culture_time",
        drawn,
        isolate,
        decisive=False,
        context=blood,
        decoys=others,
        rules_out=grown.between(None, drawn),
    )
    sets, commensal = len({row["micro_specimen_id"] for row in isolate}), bool(re.search(COMMENSAL, organism))
    second_set = isolate if commensal and sets == 1 else Events()
    is_doubtful = commensal and sets == 1 and not (audit.amended and has_device(audit))
    is_needed = commensal and (is_doubtful or sets > 1)
    audit.report("positive_sets", sets, isolate, decisive=is_needed, context=blood, decoys=others, rules_out=second_set)
    if is_doubtful:
        return "medically_ambiguous"
    if sets == 1 and not commensal and re.search(MAYBE_COMMENSAL, organism):
        audit.decline("whether the isolate is a skin commensal takes judgment")

    panel = isolate.where(lambda row: row["interpretation"] in RESULTS, ab_name="CEFEPIME", interpretation="S")
    if not panel:
        audit.report("result_time", None, panel, decoys=others)
        audit.cite("A skin commensal that grew in only", "The panel is the isolate's")
        return "lack_of_data"
    if (reported := min(row.end for row in panel)) == datetime.max:
        audit.decline("the panel has no result time")
    return treatment(audit, drawn, reported, panel, others)


def treatment(audit: Auditor, drawn: datetime, reported: datetime, panel: Events, others: dict[str, Events]) -> str:
    settings = audit.settings
    window = drawn - settings.before_hours * HOUR, drawn + settings.after_hours * HOUR
    itemids = [itemid for _, _, itemid in DRUGS.values()]
    by_any_route = audit.doses(["Vancomycin"], also=NAMES, itemids=itemids)
    given = by_any_route.where(is_systemic)
    drugs = [drug for name in DRUGS if (drug := assess(name, given, window, panel)).first]
    unstained = not re.search(f"{GRAM_NEGATIVE}|{GRAM_POSITIVE}", panel[0].name)
    if unstained and any(drug.name == "vancomycin" and drug.result == "untested" for drug in drugs):
        audit.decline("the rule does not know whether the isolate is gram-negative")
    to_stop = [drug for drug in drugs if drug.must_stop]
    deadline = deadline_for(audit, to_stop, reported)
    overran = [drug for drug in to_stop if last_given(drug.doses) > deadline]
    emar = audit.emar()
    uncovered = bool(emar) and all(drug.inactive for drug in drugs)
    faulted = unexcused(audit, overran, uncovered=uncovered) if overran else []
    audit.report("emar_present", bool(emar), emar, decisive=not emar and not faulted)

    end = audit.admission.end
    if faulted:
        verdict, line = "no", "An overrun is excused if the"
    elif not emar:
        verdict, line = "lack_of_data", "Without any eMAR"
    elif uncovered:
        verdict, line = "no", "The isolate was covered if"
    elif not any(drug.result == "susceptible" for drug in drugs):
        verdict, line = "lack_of_data", "The isolate was covered if"
    elif end < deadline and any(last_given(drug.doses) >= end - settings.closing_hours * HOUR for drug in to_stop):
        verdict, line = "lack_of_data", "Narrowing also stays undetermined"
    else:
        verdict, line = "yes", "The isolate was covered if"

    # A No needs one drug that overran, or the lack of cover. Any other verdict has to show that no drug overran.
    failed = verdict == "no"
    by_cover = drugs if uncovered or (emar and not failed) else []
    by_clock = faulted if failed else to_stop
    cover = ["cover"] if failed else []
    audit.cite(line, *(CLASS_LINES[DRUGS[drug.name][0]] for drug in by_clock))
    audit.cite(*(each for drug in by_cover for each in activity_lines(drug, panel)))

    routes = [drug.name for drug in faulted]
    audit.report("result_time", reported, panel, decisive=bool(by_clock), route=routes, decoys=others)
    if not drugs:
        audit.report("first_dose", None, given.between(*window), decisive=bool(emar))
    # The list of empiric drugs is whole only if both records were searched for each drug that could change the verdict:
    # one that might have overrun, or else one that would have covered the isolate.
    covered = any(drug.result == "susceptible" for drug in drugs)
    telling = [name for name in DRUGS if (DRUGS[name][0] > 1 if covered else tested(name, panel) == "susceptible")]
    telling = list(dict.fromkeys(["vancomycin", *telling]))
    usual = search_for(audit, telling, given)
    for drug in drugs:
        withheld = audit.doses(["Vancomycin"], also=NAMES, given=False).matching(DRUGS[drug.name][1])
        decoys = {"dose_not_given": withheld, "wrong_route": by_any_route - given}
        audit.report(
            "first_dose",
            drug.first.time,
            drug.first,
            key=drug.name,
            decisive=drug in by_cover,
            route=cover,
            decoys=decoys | {"outside_window": given - given.between(*window)},
            rules_out=usual.between(*window) if drug in by_cover[:1] else (),
        )
        audit.report(
            "susceptibility",
            drug.result,
            result_rows(drug, panel),
            key=drug.name,
            decisive=drug in by_cover,
            route=cover,
            accept=["resistant"] if drug.inactive and drug.result == "untested" else [],
            context=drug.doses + panel,
            decoys=others,
            rules_out=narrower_results(drug, panel) if verdict == "yes" else (),
        )
        last = drug.doses.last()
        decoys |= {"one_drug_only": given - drug.doses}
        audit.report(
            "last_dose",
            last_given(drug.doses),
            last,
            key=drug.name,
            decisive=drug in by_clock,
            route=drug.name if failed else (),
            decoys=decoys,
            rules_out=doses_after(audit, drug, deadline) if drug in by_clock and drug not in overran else (),
        )
    return verdict
