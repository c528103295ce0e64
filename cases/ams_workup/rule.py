"""policies/altered-mental-status.md, applied to a chart."""

import re
from datetime import timedelta
from typing import Literal

from pytest_clinicare import Auditor, Events

YEAR = timedelta(days=365)
FEVER = 100.4
ED_PARTS: tuple[Literal["triage", "vitals"], ...] = ("triage", "vitals")
NOT_THIS_EPISODE = ("Past Medical History", "Discharge Condition", "Discharge Instructions", "TRANSITIONAL ISSUES")

ALTERED = r"\b(confus(ed|ion)|deliri(um|ous)|disoriented|obtunded|(altered|change in) mental status)\b"
ALTERED_EXAMPLES = [
    "The patient was confused.",
    "There was altered mental status.",
    "There was delirium.",
    "The patient was disoriented.",
]
# For each indication: the tests that it calls for, its pattern, and two ways in which a summary might put it.
INDICATIONS = {
    "liver_disease": (
        ("liver_tests", "ammonia"),
        r"\b(cirrhosis|chronic hepatitis|hepatitis [BC]|liver failure)\b",
        ["The patient has cirrhosis.", "The patient has chronic hepatitis C.", "The patient has liver failure."],
    ),
    "fever": (
        ("blood_culture",),
        r"\b(febrile to|fever (of|to)|spiked to|T) (100\.[4-9]|10[1-6])\b",
        ["The patient was febrile to 101.8.", "There was a fever of 101.8.", "Vitals (VS): T 101.8"],
    ),
    "cns_infection": (
        ("lumbar_puncture",),
        r"\b(meningitis|encephalitis)\b",
        ["There was concern for meningitis.", "Neurology suspected encephalitis."],
    ),
    "seizure": (("eeg",), r"\b(seizures?|post-?ictal)\b", ["The patient had a seizure.", "The patient was postictal."]),
}
SIGNS = {
    "liver_disease": r"\b(ascites|varices|hepatic encephalopathy)\b",
    "fever": r"\b(febrile|fevers?)\b",
    "cns_infection": r"\b(nuchal|stiff neck|photophobia)\b",
    "seizure": r"\b(jerking|twitch|staring)",
}
DOUBT = r"\b(disagreed|unclear whether|could not say)\b"
DISMISSED = r"\b(an error|unlikely)\b"
EXCUSE = r"\b(unsafe|contraindicated|refused|declined)\b"
TEST_WORDS = {"lumbar_puncture": "lumbar puncture|LP", "head_ct": "head CT|CT head", "toxicology": "toxicology|tox"}

# For each laboratory test: its fluid, the labels that show it, and the ones that a search for it must be able to find.
LABS = {
    "glucose": ("Blood", r"Glucose", ["Glucose"]),
    "sodium": ("Blood", r"Sodium.*", ["Sodium"]),
    "calcium": ("Blood", r"Calcium, Total", ["Calcium, Total"]),
    "cbc": ("Blood", r"White Blood Cells", ["White Blood Cells"]),
    "tsh": ("Blood", r"Thyroid Stimulating Hormone", ["Thyroid Stimulating Hormone"]),
    "urinalysis": ("Urine", r"pH|Specific Gravity", ["Specific Gravity"]),
    "toxicology": ("Blood|Urine", r"Ethanol|.* Screen, Urine|(Cocaine|Methadone), Urine", ["Ethanol", "Opiate Screen"]),
    "blood_gas": ("Blood", r"pH", ["pH"]),
    "liver_tests": ("Blood", r".*\((ALT|AST)\)|Bilirubin, Total", ["(ALT)", "(AST)", "Bilirubin, Total"]),
    "ammonia": ("Blood", r"Ammonia", ["Ammonia"]),
    "lumbar_puncture": ("Cerebrospinal Fluid", r".*", ["Total Nucleated Cells, CSF"]),
}
# The rest of such a specimen shows the test as well.
PANELS = ("cbc", "urinalysis", "blood_gas")
CULTURES = {"urine_culture": "URINE", "blood_culture": "BLOOD CULTURE", "lumbar_puncture": "CSF;SPINAL FLUID"}
CULTURE_TESTS = {
    "URINE": "URINE CULTURE",
    "BLOOD CULTURE": "Blood Culture, Routine",
    "CSF;SPINAL FLUID": "FLUID CULTURE",
}
FOR_EVERYONE = (
    *("glucose", "sodium", "calcium", "cbc", "tsh", "urinalysis", "urine_culture", "toxicology", "blood_gas"),
    *("ecg", "head_ct"),
)

# The policy's lines for each indication, and for each test with what shows it done.
BY_RESULT, BY_ORDER = "A laboratory test or culture is done", "An ECG or EEG is done"
LINES = {
    "liver_disease": ["Liver disease calls for"],
    "fever": ["Fever calls for"],
    "cns_infection": ["Suspected infection of the central"],
    "seizure": ["Suspected seizure calls for"],
    "glucose": ["Blood glucose, from", BY_RESULT],
    "sodium": ["Blood sodium", BY_RESULT],
    "calcium": ["Total blood calcium", BY_RESULT],
    "cbc": ["A complete blood count", BY_RESULT],
    "tsh": ["Thyroid stimulating hormone", BY_RESULT],
    "urinalysis": ["A urinalysis, shown", BY_RESULT],
    "urine_culture": ["A urine culture", BY_RESULT],
    "toxicology": ["Toxicology: a serum", BY_RESULT],
    "blood_gas": ["A blood gas, arterial", BY_RESULT],
    "ecg": ["An ECG.", BY_ORDER],
    "head_ct": ["A head CT without contrast", "A head CT is done if"],
    "liver_tests": ["Liver disease calls for", BY_RESULT],
    "ammonia": ["Liver disease calls for", BY_RESULT],
    "blood_culture": ["Fever calls for", BY_RESULT],
    "lumbar_puncture": ["Suspected infection of the central", "A lumbar puncture is done if"],
    "eeg": ["Suspected seizure calls for", BY_ORDER],
}


def decide(audit: Auditor) -> str:
    summary = audit.notes()
    audit.report("summary_present", bool(summary), summary, decisive=not summary)
    if not summary:
        audit.cite("Lack of Data: the admission has no discharge")
        return "lack_of_data"
    mentions = audit.sentences().matching(ALTERED, examples=ALTERED_EXAMPLES)
    altered = this_episode(mentions).asserting(ALTERED)
    retold = mentions.where(lambda sentence: sentence.section != "Past Medical History").asserting(ALTERED)
    audit.report(
        "altered_mental_status", bool(altered), altered, context=retold, decoys={"negated_mention": mentions - altered}
    )
    if not altered:
        audit.cite("Lack of Data: the admission has no discharge")
        return "lack_of_data"

    done = tests(audit)
    grounds = {name: indication(audit, name) for name in INDICATIONS}

    def called_for(reading: str) -> list[str]:
        return [test for name, ground in grounds.items() if ground[0] == reading for test in INDICATIONS[name][0]]

    indicated, doubtful = [*FOR_EVERYONE, *called_for("present")], called_for("doubtful")
    undone = [test for test in indicated if not done[test]]
    lost = not done["sodium"] and not done["cbc"]
    unobserved = [test for test in undone if test in LABS and lost]
    ct_orders = audit.orders("Radiology", "CT Scan")
    if unreported := "head_ct" in undone and len(ct_orders) > len(audit.imaging("CT")):
        unobserved.append("head_ct")
    wanting = [test for test in undone if test not in unobserved]
    open_to_doubt = [test for test in doubtful if not done[test]]
    about, reasons, excused = excuses(audit, wanting + open_to_doubt)
    missed = [test for test in wanting if test not in excused]
    in_doubt = [test for test in open_to_doubt if test not in excused]

    # Any one missed test settles the case, so each is a route. Any other verdict has to show that none was missed.
    if missed:
        verdict, line, deciding = "no", "No: any indicated test", missed
    elif unobserved:
        verdict, line = "lack_of_data", "Lack of Data: any indicated test"
        deciding = [test for test in indicated if test in ("sodium", "cbc") or not (lost and test in LABS)]
    elif in_doubt:
        verdict, line, deciding = "medically_ambiguous", "Medically Ambiguous: a test", indicated + doubtful
    else:
        verdict, line, deciding = "yes", "Yes: otherwise", indicated + doubtful
    deciding = [test for test in deciding if test not in excused]
    audit.cite(line, *(["Every laboratory test is unobserved"] if lost and not missed else []))
    # The eleven are cited as one rule, and singly only where one of them is wanting.
    audit.cite(*(each for test in deciding for each in LINES[test][test in FOR_EVERYONE and bool(done[test]) :]))
    if any(test in FOR_EVERYONE for test in deciding):
        audit.cite("All eleven are indicated")

    if "head_ct" in undone:
        found, route = ct_orders.where(lambda _: unreported), "head_ct" if missed else ()
        decisive = "head_ct" in deciding
        # Reports of any CT are counted, not only those of the head.
        reports = audit.imaging("CT")
        if not unreported:
            # Where there are just enough reports, each must have been seen.
            reports = reports.if_changed(exam="CHEST (PORTABLE AP)") if len(reports) == len(ct_orders) else Events()
        audit.report(
            "ct_order_unreported",
            unreported,
            found,
            decisive=decisive,
            route=route,
            context=audit.imaging(),
            rules_out=reports,
        )
    if wanting or open_to_doubt:
        decisive = not reasons if missed else bool(wanting) or not unobserved
        set_aside = {"negated_mention": about.matching(EXCUSE) - reasons}
        context = about.matching("", unless=EXCUSE)
        audit.report("excused", bool(reasons), reasons, decisive=decisive, context=context, decoys=set_aside)
    for name, (reading, evidence, decoys, present) in grounds.items():
        # Nothing turns on an indication whose tests were done anyway, were excused, or could not have been seen.
        skipped = [
            test for test in INDICATIONS[name][0] if not (done[test] or test in excused or (lost and test in LABS))
        ]
        routes = [test for test in skipped if test in missed]
        if decisive := bool(routes if missed else skipped):
            audit.cite(*LINES[name], *(["An indication is doubtful if"] if reading == "doubtful" else []))
        signs = this_episode(audit.sentences()).asserting(SIGNS[name]) - decoys
        audit.report(
            "indication",
            reading,
            evidence,
            key=name,
            decisive=decisive,
            route=routes,
            context=signs,
            decoys={"negated_mention": decoys},
            rules_out=present if reading == "doubtful" and decisive else (),
        )
    labs = audit.labs("")
    earlier = audit.labs("", audit.admission.time - YEAR, audit.admission.time) - labs
    for test, results in done.items():
        if test in indicated + doubtful or results:
            decisive = test in deciding
            audit.report(
                "done",
                bool(results),
                results,
                key=test,
                decisive=decisive,
                route=test if missed else (),
                context=audit.sentences().matching(r"^(___ )?CT head:") if test == "head_ct" and results else (),
                rules_out=other_contrast(audit, results) if test == "head_ct" else (),
                decoys=lookalikes(audit, test, labs, earlier),
            )
    return verdict


def this_episode(sentences: Events) -> Events:
    return sentences.where(lambda sentence: sentence.section not in NOT_THIS_EPISODE)


def results_for(test: str, results: Events) -> Events:
    fluid, pattern, labels = LABS[test]
    kinds = {(row["fluid"] or "", row.name) for row in results}
    own = {kind for kind in kinds if re.fullmatch(fluid, kind[0]) and re.fullmatch(pattern, kind[1])}
    refs = {row.ref for row in results if (row["fluid"] or "", row.name) in own}
    specimens = {row["specimen_id"] for row in results if row.ref in refs} if test in PANELS else set()
    found = Events()
    for label in labels:
        found += results.where(lambda row: row.ref in refs or row["specimen_id"] in specimens, label=label)
    return found


def tests(audit: Auditor) -> dict[str, Events]:
    """For each test, all that shows it done, or the empty search."""
    results = audit.labs("")
    done = {test: results_for(test, results) for test in LABS}
    if not done["glucose"]:
        done["glucose"] += audit.flowsheet([225664])
    for test, specimen in CULTURES.items():
        done[test] = done.get(test, Events()) + cultures_of(audit, specimen)
    done["ecg"], done["eeg"] = audit.orders("Cardiology", "ECG"), audit.orders("Neurology", "EEG")
    scans = audit.imaging("CT").where(lambda scan: re.search(r"HEAD.*W/O", scan.name), exam="CT HEAD W/O CONTRAST")
    done["head_ct"] = scans
    return done


def cultures_of(audit: Auditor, specimen: str) -> Events:
    return audit.cultures().where(
        lambda row: row["spec_type_desc"].startswith(specimen),
        spec_type_desc=specimen,
        test_name=CULTURE_TESTS[specimen],
    )


def other_contrast(audit: Auditor, plain: Events) -> Events:
    """The test that the agent could tell whether the one head CT had contrast."""
    heads = audit.imaging("CT").matching("HEAD")
    return (
        heads.if_changed(exam="CT HEAD W/CONTRAST" if plain else "CT HEAD W/O CONTRAST")
        if len(heads) == 1
        else Events()
    )


def lookalikes(audit: Auditor, test: str, labs: Events, earlier: Events) -> dict[str, Events]:
    if test == "head_ct":
        contrast = audit.imaging("CT").matching("HEAD", unless="W/O")
        return {"contrast_ct": contrast, "order_as_done": audit.orders("Radiology", "CT Scan")}
    if test not in LABS:
        return {}
    urine = labs.where(lambda row: test == "blood_gas" and row["fluid"] == "Urine")
    return {"outside_window": results_for(test, earlier), "wrong_specimen": urine}


def indication(audit: Auditor, name: str) -> tuple[str, Events, Events, Events]:
    """The reading, all that shows it, the mentions that do not count, and the search for a plain indication."""
    _, pattern, examples = INDICATIONS[name]
    mentions = audit.sentences().matching(pattern, examples=examples)
    current = mentions if name == "liver_disease" else this_episode(mentions)
    doubted = current.matching(DOUBT)
    present = (current - doubted).asserting(pattern, unless=DISMISSED)
    if name == "liver_disease":
        present += audit.diagnoses(["K7460", "K74", "K703", "K72", "K73", "B18"], ["5715", "5712", "5714", "5716"])
        present += audit.diagnoses(["B182"], ["07054"])
    elif name == "fever":
        present += temperatures(audit)
    reading, evidence = ("present", present) if present else ("doubtful", doubted) if doubted else ("none", present)
    return reading, evidence, mentions - present - doubted, present


def temperatures(audit: Auditor) -> Events:
    """The readings that are a fever."""
    high = audit.flowsheet("temperature").where(
        lambda row: (row.value or 0) >= (38 if row["itemid"] == 223762 else FEVER), valuenum=100.5
    )
    for visit in audit.ed_visits().where(lambda visit: visit["hadm_id"] == audit.admission["hadm_id"]):
        triage, later = (
            audit.ed_records(visit["stay_id"], part).where(
                lambda row: (row["temperature"] or 0) >= FEVER, temperature=100.5
            )
            for part in ED_PARTS
        )
        high += triage + later
    return high


def excuses(audit: Auditor, undone: list[str]) -> tuple[Events, Events, list[str]]:
    """The sentences about these tests, those of them that give an excuse, and the tests that they excuse."""
    if not undone:
        return Events(), Events(), []
    words = {test: TEST_WORDS.get(test, test.replace("_", " ")) for test in undone}
    names = [word.partition("|")[0] for word in words.values()]
    examples = [text for name in names for text in (f"The {name} was unsafe.", f"The patient refused the {name}.")]
    about = audit.sentences().matching(rf"\b({'|'.join(words.values())})\b", examples=examples)
    reasons = about.asserting(EXCUSE)
    return about, reasons, [test for test, word in words.items() if reasons.matching(rf"\b({word})\b")]
