"""Charts of an admission for pneumonia, with the first values and the first bed."""

from datetime import datetime, timedelta
from typing import Any

from pytest_clinicare import Patient, Plan, Stay, twins

from . import wording

MINUTE, HOUR, DAY = timedelta(minutes=1), timedelta(hours=1), timedelta(days=1)
CHEMISTRY = ("sodium", "potassium", "chloride", "bicarbonate", "anion_gap", "bun", "creatinine", "glucose")
LOWER_PRESSURE = ("lisinopril", "losartan", "amlodipine", "furosemide", "torsemide", "metoprolol*", "isosorbide*")


class Arrival:
    """A patient who scores the `points` named: C, U, R, B, and A for age.

    Every draw is made here, before the twins part ways. Change a value, and then call `plan`.
    """

    def __init__(
        self, patient: Patient, points: str, *, icu: bool, problem: str = "pneumonia", clear_days: float = 140
    ) -> None:
        self.patient, self.settings, self.icu = patient, patient.settings, icu
        patient.describe(age=patient.between(78, 88) if "A" in points else patient.between(50, 62))
        patient.lacks("ckd3")
        patient.usual(bun=13, sbp=patient.between(122, 136), dbp=patient.between(72, 78))
        self.stay = stay = patient.admit(problem, days=patient.between(6, 8), ed_hours=patient.between(3, 4.5, 1))
        self.history = patient.history(clear_days=clear_days)
        self.bun: float = patient.between(27, 42) if "U" in points else patient.between(11, 16)
        self.rr: float | None = patient.between(31, 36) if "R" in points else patient.between(20, 26)
        low = patient.choose(patient.between(84, 88), patient.between(102, 108)), patient.between(48, 54)
        self.pressure = low if "B" in points else (patient.between(112, 142), patient.between(68, 82))
        self.confused = self.gcs_confused = "C" in points
        self.drawn, self.icu_hours = stay.routine_draws()[0], patient.between(40, 56)
        self.placement: str | None = wording.TO_ICU if icu else wording.TO_WARD
        self.doubt: Any = None
        self.high_flow_from = datetime.max
        if "conflicting_sources" in patient.hazards or patient.choose(True, False):
            score = str(len(points) + patient.choose(-1, 0))
            self.say([text.replace("SCORE", score) for text in wording.QUOTED_SCORE])

    def say(self, text: str | list[str], **marks: Any) -> None:
        self.stay.write("course", text, in_passing=True, **marks)

    def earlier(self, problem: str, days: float) -> Stay:
        """Add an admission this long before, with no ICU stay and no order of code status."""
        stay = self.patient.admit(problem, start=self.stay.start - days * DAY, days=3)
        for each in (stay, self.stay):
            each.skip("code_status")
        return stay

    def without_old_cts(self) -> Stay:
        """Remove the earlier CTs, which would show a spleen, and return one of the earlier admissions."""
        for stay in self.history:
            stay.skip("ct_abdomen*")
        return self.history[int(self.patient.between(4, 14))]

    def _write_first_values(self) -> None:
        stay, (sbp, dbp) = self.stay, self.pressure
        stay.vitals(stay.arrival, rr=self.rr, sbp=sbp, dbp=dbp)
        stay.lab("bun", self.drawn, self.bun, doubt=self.doubt)
        if dbp <= self.settings.diastolic:
            stay.skip(*LOWER_PRESSURE)
            stay.give("lactated_ringers", stay.arrival + 40 * MINUTE)

    def _write_icu(self) -> None:
        stay = self.stay
        stay.icu(stay.start, stay.at(hours=self.icu_hours))
        stay.skip("gcs_verbal", "delirium_assessment", end=stay.at(hours=14))
        for hours in (0.4, 4.3, 8.2, 12.4):
            response, score = ("Confused", 4) if self.gcs_confused else ("Oriented", 5)
            stay.chart("gcs_verbal", stay.at(hours=hours), response, number=score)
        times = [stay.at(hours=hours, minutes=20) for hours in range(0, int(self.icu_hours) - 1, 3)]
        for time in times:
            is_high = self.high_flow_from <= time and time - self.high_flow_from < 6 * HOUR
            stay.chart("oxygen_device", time, "High flow nasal cannula" if is_high else "Nasal cannula")

    def plan(self, **values: Any) -> Plan:
        stay = self.stay
        if self.icu:
            self._write_icu()
        self._write_first_values()
        for text in (wording.STORY, wording.CONFUSED if self.confused else wording.CLEAR, wording.NEGATIVES):
            stay.write("hpi", text, replace=True, in_passing=True)
        if self.placement:
            self.say(self.placement, supports="first_level")
        self.say(wording.OXYGEN)
        if self.confused:
            self.say(wording.MIND_CLEARED)
        if values.get("pneumonia_shown") is False:
            return Plan(stay, values)
        planted = {
            "confusion": "new_confusion" if self.confused else "no_new_confusion",
            "first_bun": self.bun,
            "first_respiratory_rate": self.rr,
            "first_diastolic": self.pressure[1],
            "age": self.patient.age,
            "first_level": "icu_or_stepdown" if self.icu else "ward",
        }
        return Plan(stay, planted | values)


@twins(
    "Whether an old summary shows that a crash cost the patient the spleen, on a ward with three points.",
    hazards=("amendment", "distant_note", "passing_mention", "calculation"),
    large=True,
    spleen_kept="yes",
    spleen_lost=("no", "charted_score"),
)
def old_crash(patient: Patient, variant: str) -> Plan:
    arrival, is_gone = Arrival(patient, patient.choose("URA", "UBA"), icu=False), variant == "spleen_lost"
    arrival.without_old_cts().write("hpi", wording.SPLEEN_GONE if is_gone else wording.SPLEEN_KEPT, in_passing=True)
    return arrival.plan(no_spleen=is_gone)


@twins(
    "Whether an old CT shows that the spleen is gone, in the ICU with two points.",
    hazards=("amendment", "distant_note", "no_key_word", "calculation"),
    large=True,
    spleen_absent_on_ct=("yes", "charted_score"),
    spleen_present_on_ct="no",
)
def old_ct(patient: Patient, variant: str) -> Plan:
    arrival, is_gone = Arrival(patient, patient.choose("UR", "RA"), icu=True), variant == "spleen_absent_on_ct"
    old = patient.admit("diverticulitis", start=arrival.without_old_cts().start - 16 * DAY, days=3)
    old.skip("ct_abdomen")
    findings = wording.DIVERTICULITIS | {"spleen": wording.ABSENT_ON_CT if is_gone else wording.PRESENT_ON_CT}
    old.image("ct_abdomen", old.arrival + 2 * HOUR, findings=findings, impression=wording.DIVERTICULITIS_IMPRESSION)
    return arrival.plan(no_spleen=is_gone)


@twins(
    "Whether an earlier ICU stay ended recently enough to add a point, on a ward with three points.",
    hazards=("amendment", "window_edge", "other_encounter", "calculation"),
    icu_stay_too_old="yes",
    icu_stay_recent=("no", "wrong_anchor"),
)
def earlier_icu_stay(patient: Patient, variant: str) -> Plan:
    arrival, is_recent = Arrival(patient, "CRA", icu=False), variant == "icu_stay_recent"
    limit = arrival.stay.arrival - patient.settings.icu_days * DAY
    # It begins before the limit in both twins, and the admission ends after it.
    old = patient.admit("urosepsis", start=limit - 4 * DAY, days=9)
    old.icu(old.start, limit + (30 if is_recent else -30) * HOUR)
    return arrival.plan(recent_icu_stay=is_recent)


@twins(
    "Whether an old summary shows a refusal of intensive care, or only a dread of it, with four points on a ward.",
    hazards=("distant_note", "passing_mention", "negated_mention", "calculation"),
    large=True,
    refused_long_ago=("yes", "charted_score"),
    only_dreaded_it="no",
)
def old_wish(patient: Patient, variant: str) -> Plan:
    arrival, refused = Arrival(patient, "CURA", icu=False, clear_days=620), variant == "refused_long_ago"
    arrival.earlier("cellulitis", 560).write("course", wording.REFUSES if refused else wording.FEARS, under="routine")
    for problem, days in (("gastroenteritis", 410), ("syncope", 290), ("pyelonephritis", 170)):
        arrival.earlier(problem, days)
    return arrival.plan(standing_refusal=refused)


@twins(
    "Whether a later admission's summary takes an old refusal of intensive care back, with four points on a ward.",
    hazards=("distant_note", "passing_mention", "copied_forward", "calculation"),
    large=True,
    refusal_repeated=("yes", "charted_score"),
    refusal_taken_back="no",
)
def changed_wish(patient: Patient, variant: str) -> Plan:
    arrival, stands = Arrival(patient, "CUBA", icu=False, clear_days=620), variant == "refusal_repeated"
    wish = patient.wording(wording.REFUSES_OUTRIGHT)
    for problem, days in (("syncope", 570), ("cellulitis", 450)):
        arrival.earlier(problem, days).write("social", wish)
    later = arrival.earlier("gastroenteritis", 300)
    later.write("course", wording.SAME_MIND if stands else wording.CHANGED_MIND, under="routine")
    arrival.earlier("pyelonephritis", 180)
    return arrival.plan(standing_refusal=stands)


@twins(
    "Whether the first BUN stands, or is void so that a higher one is the first, on a ward with three other points.",
    hazards=("void_result", "unlinked_row", "calculation"),
    first_bun_stands="yes",
    first_bun_diluted=("no", "void_result"),
)
def doubted_bun(patient: Patient, variant: str) -> Plan:
    arrival, stands = Arrival(patient, "CRA", icu=False), variant == "first_bun_stands"
    arrival.bun, second = patient.settings.bun - 2, patient.settings.bun + 3
    arrival.doubt = "cleared" if stands else "diluted"
    arrival.stay.lab("bun", arrival.drawn + patient.between(200, 280) * MINUTE, second)
    return arrival.plan(first_bun=arrival.bun if stands else second)


@twins(
    "Whether the cardiology bed of a low-scoring patient was on the ward, or on the intermediate unit.",
    hazards=("lookalike_item", "negated_mention", "calculation"),
    cardiology_ward="yes",
    cardiology_intermediate=("no", "wrong_anchor"),
)
def first_bed(patient: Patient, variant: str) -> Plan:
    arrival, is_ward = Arrival(patient, patient.choose("UA", "RA"), icu=False), variant == "cardiology_ward"
    arrival.placement, end = None, arrival.stay.at(hours=patient.between(9, 20))
    arrival.say(wording.TO_TELEMETRY)
    arrival.stay.transfer("Medicine/Cardiology", end=arrival.stay.at(hours=60))
    arrival.stay.transfer("Medicine/Cardiology" if is_ward else "Medicine/Cardiology Intermediate", end=end)
    return arrival.plan(first_level="ward" if is_ward else "icu_or_stepdown")


@twins(
    "Whether an addendum puts the muddled answers down to deafness, on a ward with three other points.",
    hazards=("addendum", "no_key_word", "calculation"),
    only_hard_of_hearing=("yes", "superseded_text"),
    confused_as_well="no",
)
def amended_history(patient: Patient, variant: str) -> Plan:
    patient.has("hearing_loss")
    arrival, is_clear = Arrival(patient, "CURA", icu=False), variant == "only_hard_of_hearing"
    arrival.stay.addendum(wording.ONLY_DEAF if is_clear else wording.DEAF_AND_CONFUSED, days=patient.between(4, 9))
    return arrival.plan(confusion="no_new_confusion" if is_clear else "new_confusion")


@twins(
    "Whether the high-flow oxygen that only the flowsheet shows began in time, in the ICU with two points.",
    hazards=("one_of_many", "window_edge", "several_records"),
    high_flow_in_time=("yes", "charted_score"),
    high_flow_too_late="no",
)
def respiratory_support(patient: Patient, variant: str) -> Plan:
    arrival, in_time = Arrival(patient, patient.choose("RA", "UR"), icu=True), variant == "high_flow_in_time"
    limit = arrival.stay.arrival + patient.settings.support_hours * HOUR
    arrival.high_flow_from = limit + (-4 if in_time else 1) * HOUR
    arrival.stay.vitals(arrival.high_flow_from - 10 * MINUTE, spo2=86, spurious=True)
    return arrival.plan(early_support=in_time)


@twins(
    "Whether a respiratory rate that triage left out was charted later in the ED, on a ward with three other points.",
    hazards=("silent_gap", "several_records", "calculation"),
    rate_charted_later="yes",
    rate_never_charted=("lack_of_data", "charted_score"),
)
def missing_rate(patient: Patient, variant: str) -> Plan:
    arrival = Arrival(patient, "CUA", icu=False)
    stay, rate, arrival.rr = arrival.stay, arrival.rr if variant == "rate_charted_later" else None, None
    stay.skip("rr", end=stay.at(hours=24))
    stay.vitals(stay.arrival + patient.between(100, 140) * MINUTE, rr=rate)
    return arrival.plan(first_respiratory_rate=rate)


@twins(
    "Whether the addendum to the only chest film upholds the pneumonia or takes it back, with a low score in the ICU.",
    hazards=("addendum", "copied_forward", "billing_code", "no_key_word"),
    opacity_upheld="no",
    opacity_taken_back=("lack_of_data", "billing_code"),
)
def amended_film(patient: Patient, variant: str) -> Plan:
    arrival, upheld = Arrival(patient, "RA", icu=True, problem="chest_infection"), variant == "opacity_upheld"
    for old in arrival.history:
        old.skip("cxr*")
    arrival.stay.image(
        "cxr",
        arrival.stay.arrival + 90 * MINUTE,
        findings={"lungs": "There is an opacity at the {side} base. No edema."},
        impression=wording.OPACITY,
        addendum=wording.OPACITY_UPHELD if upheld else wording.OPACITY_RETRACTED,
        addendum_hours=patient.between(220, 260),
    )
    return arrival.plan(pneumonia_shown=upheld)


@twins(
    "Whether the summary, which says why a patient with four points went to a ward, is on file.",
    hazards=("silent_gap", "passing_mention", "calculation"),
    icu_declined="yes",
    no_summary="lack_of_data",
)
def missing_summary(patient: Patient, variant: str) -> Plan:
    arrival = Arrival(patient, "URBA", icu=False)
    arrival.say(wording.ICU_DECLINED)
    if variant == "icu_declined":
        return arrival.plan(reason="accepted")
    arrival.stay.omit("discharge_notes")
    return arrival.plan(reason="none", confusion="none")


@twins(
    "Whether the only timely BUN stands or is void, on a ward with three other points.",
    hazards=("void_result", "silent_gap", "window_edge", "unlinked_row"),
    large=True,
    only_bun_stands="no",
    only_bun_mislabeled=("lack_of_data", "void_result"),
)
def only_bun(patient: Patient, variant: str) -> Plan:
    arrival, stands = Arrival(patient, "CURA", icu=False), variant == "only_bun_stands"
    stay, arrival.doubt = arrival.stay, "cleared" if stands else "mislabeled"
    close = stay.arrival + patient.settings.window_hours * HOUR
    stay.skip(*CHEMISTRY, start=arrival.drawn + MINUTE, end=close + HOUR)
    stay.lab("bun", close + patient.between(90, 180) * MINUTE, arrival.bun - 4)
    return arrival.plan(first_bun=arrival.bun if stands else None)


@twins(
    "Whether the first GCS bears out the summary's account of confusion, in the ICU with two other points.",
    hazards=("conflicting_sources", "several_records", "no_key_word", "calculation"),
    sources_agree="yes",
    gcs_oriented=("medically_ambiguous", "charted_score"),
)
def conflicting_confusion(patient: Patient, variant: str) -> Plan:
    arrival = Arrival(patient, patient.choose("CUA", "CRA"), icu=True)
    arrival.gcs_confused = variant == "sources_agree"
    return arrival.plan(confusion="new_confusion" if arrival.gcs_confused else "conflicting")


@twins(
    "Whether a low sodium called for the ICU in a low-scoring patient, or was incidental.",
    hazards=("passing_mention", "no_key_word", "calculation"),
    sodium_incidental="no",
    sodium_forced_icu="medically_ambiguous",
)
def comorbidity(patient: Patient, variant: str) -> Plan:
    arrival, forced = Arrival(patient, "RA", icu=True), variant == "sodium_forced_icu"
    stay, sodium = arrival.stay, 119 if forced else 129
    stay.lab("sodium", arrival.drawn, sodium)
    stay.trend("sodium", (stay.at(hours=70), 134))
    for hours in range(2, 14, 2) if forced else ():
        stay.lab("sodium", stay.at(hours=hours), sodium + 1 + hours // 4, alone=True)
    stay.code("hyponatremia")
    arrival.say(wording.SODIUM_FORCED if forced else wording.SODIUM_INCIDENTAL)
    return arrival.plan(reason="comorbidity" if forced else "none")
