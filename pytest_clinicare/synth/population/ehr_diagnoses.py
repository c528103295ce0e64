"""Makes the rows of diagnoses_icd, as a coder would: in the revision of the year, and with omissions."""

from __future__ import annotations

from .ehr_chart import Chart
from .ehr_code_titles import CODE_TITLES
from .person import Admission, Condition, Illness
from .physiology import state_at

Codes = dict[str, float]
"""Each key is an ICD-9 code and the matching ICD-10 code, with a space between them. Each value is a weight."""

_ILLNESSES: dict[Illness, Codes] = {
    "atrial_fibrillation": {"42731 I4891": 6, "42731 I480": 4},
    "myocardial_infarction": {"41071 I214": 7, "41041 I2119": 3},
    "sepsis": {"0389 A419": 7, "03842 A4151": 3},
    "pneumonia": {"486 J189": 8, "4829 J159": 2},
    "copd": {"49121 J441": 1},
    "gi_bleed": {"5789 K922": 6, "53140 K254": 4},
    "stroke": {"43491 I639": 5, "43411 I6340": 3, "431 I619": 2},
    "surgery": {"71536 M1711": 4, "56211 K5732": 3, "57400 K8000": 3},
    "chest_pain": {"78650 R079": 1},
}
# Each has the chance that it is coded at an admission.
_CONDITIONS: dict[Condition, tuple[float, Codes]] = {
    "atrial_fibrillation": (0.85, {"42731 I4891": 5, "42731 I480": 3, "42731 I482": 2}),
    "coronary_disease": (0.85, {"41401 I2510": 8, "412 I252": 2}),
    "diabetes": (0.92, {"25000 E119": 7, "25060 E1140": 3}),
    "copd": (0.8, {"496 J449": 8, "4928 J439": 2}),
    "aortic_stenosis": (0.65, {"4241 I350": 1}),
    "pacemaker": (0.75, {"V4501 Z950": 1}),
}
# Many of these are easy to take for another disease. Each has the share of admissions at which it is coded.
_INCIDENTAL: Codes = {
    "2724 E785": 0.35,
    "53081 K219": 0.2,
    "2449 E039": 0.1,
    "311 F329": 0.1,
    "V1582 Z87891": 0.2,
    "42789 I498": 0.04,
    "79029 R7303": 0.03,
    "V1254 Z8673": 0.06,
    "V1005 Z85038": 0.03,
    "17331 C44319": 0.015,
    "V173 Z8249": 0.05,
    "4168 I272": 0.04,
    "5070 J690": 0.025,
    "00845 A0472": 0.02,
    "2753 E8339": 0.03,
    "E8790 Y840": 0.025,
    "E8788 Y838": 0.04,
    "E8889 W19XXXA": 0.03,
}


def diagnosis_dictionary() -> list[list[object]]:
    """Return the rows of d_icd_diagnoses."""
    return [[*line.split(" ", 2)] for line in CODE_TITLES.splitlines()]


def add_diagnoses(chart: Chart) -> None:
    tumors = {"1629 C3490": 3, "1539 C189": 3, "20280 C8590": 1.5}
    tumor = chart.pick(tumors | {"1749 C50919" if chart.person.sex == "F" else "185 C61": 3})
    for admission in chart.person.admissions:
        if chart.chance(0.006):
            continue
        version = 10 if chart.real_year(admission) >= 2016 else 9
        heart_and_kidney = _heart_and_kidney_codes(chart, admission, version)
        principal = (
            heart_and_kidney[0] if admission.illness == "heart_failure" else chart.pick(_ILLNESSES[admission.illness])
        )
        others = [*heart_and_kidney, *_chronic_codes(chart, admission, tumor), *_acute_codes(chart, admission)]
        chart.random.shuffle(others)
        if admission.illness != "surgery" and "51881 J9601" in others and chart.chance(0.3):
            others.insert(0, principal)
            principal = "51881 J9601"
        codes = dict.fromkeys(pair.split()[version - 9] for pair in (principal, *others))
        for number, code in enumerate(codes, start=1):
            chart.add("diagnoses_icd", admission.hadm_id, number, code, version)


def _heart_and_kidney_codes(chart: Chart, admission: Admission, version: int) -> list[str]:
    """Return the codes of heart failure, kidney disease and hypertension. Any for heart failure come first."""
    person, at = chart.person, admission.period.end
    is_acute = admission.illness == "heart_failure"
    has_failure = is_acute or (person.has("heart_failure", at) and chart.chance(0.82))
    is_end_stage = person.has("end_stage_kidney_disease", at)
    has_kidney_disease = is_end_stage or (person.has("chronic_kidney_disease", at) and chart.chance(0.75))
    has_hypertension = person.has("hypertension", at) and chart.chance(0.9)
    is_combined = has_failure and has_hypertension and not is_end_stage and chart.chance(0.85 if version == 10 else 0.6)
    codes = []
    if is_combined:
        codes.append("40491 I130" if has_kidney_disease else "40291 I110")
    if has_failure and not (is_combined and chart.chance(0.25)):
        if chart.chance(0.25):
            codes.append("4280 I509")
        elif state_at(person, admission.period.start).ejection_fraction < 45:
            codes.append("42823 I5023" if is_acute else "42822 I5022")
        else:
            codes.append("42833 I5033" if is_acute else "42832 I5032")
    if has_hypertension and not is_combined:
        alone = "40290 I119" if not has_failure and chart.chance(0.05) else "4019 I10"
        codes.append("40391 I120" if is_end_stage else "40390 I129" if has_kidney_disease else alone)
    if is_end_stage:
        codes += ["5856 N186", "V4511 Z992"]
    elif has_kidney_disease:
        codes.append(chart.pick({"5859 N189": 6, "5853 N183": 4}))
    return codes


def _chronic_codes(chart: Chart, admission: Admission, tumor: str) -> list[str]:
    conditions: dict[Condition, tuple[float, Codes]] = {**_CONDITIONS, "cancer": (0.85, {tumor: 1})}
    codes = [
        chart.pick(choices)
        for condition, (share, choices) in conditions.items()
        if condition != admission.illness and chart.person.has(condition, admission.period.end) and chart.chance(share)
    ]
    return codes + [pair for pair, share in _INCIDENTAL.items() if chart.chance(share)]


def _acute_codes(chart: Chart, admission: Admission) -> list[str]:
    state, stays = state_at(chart.person, admission.peak), admission.icu_stays
    is_septic = admission.illness == "sepsis"
    is_in_shock = any(stay.vasopressors for stay in stays)
    findings = {
        "5849 N179": (admission.kidney_injury >= 1.4, 0.65),
        "5845 N170": (admission.kidney_injury >= 2.5, 0.4),
        "51881 J9601": (any(stay.invasive_ventilation or stay.noninvasive_ventilation for stay in stays), 0.75),
        "78552 R6521": (is_septic and is_in_shock, 0.9),
        "99592 R6520": (is_septic and not is_in_shock and admission.severity > 0.5, 0.7),
        "42732 I4892": (state.rhythm == "flutter", 0.8),
        "2767 E875": (state.potassium > 4.9, 0.7),
        "2761 E871": (state.sodium < 133, 0.5),
        "2762 E872": (state.bicarbonate < 19, 0.5),
        "27651 E860": (admission.kidney_injury > 1.2, 0.15),
        "2859 D649": (state.hemoglobin < 10, 0.5),
        "V5861 Z7901": (any(course.drug in ("warfarin", "apixaban") for course in admission.drugs), 0.7),
        "V4986 Z66": (admission.died, 0.6),
    }
    return [pair for pair, (is_present, share) in findings.items() if is_present and chart.chance(share)]
