"""Charts of seriously ill patients, with whom someone did or did not talk about what lies ahead."""

from datetime import datetime, timedelta
from typing import Any

from pytest_clinicare import Patient, Plan, Stay, twins

from . import wording

DAY = timedelta(days=1)
LUNGS, HEART = "chronic_lung_disease", "advanced_heart_failure"
CANCERS = ("metastatic_lung_cancer", "metastatic_pancreatic_cancer", "metastatic_colon_cancer")
ILLNESSES = {LUNGS: "lung_disease_on_oxygen", HEART: HEART}
# These bring no chest or liver imaging, whose normal reports would contradict the illness.
PROBLEMS = ("cellulitis", "pyelonephritis", "gastroenteritis")
HELD_WHEN_DRY = ("glipizide", "metformin", "furosemide", "torsemide", "spironolactone", "lisinopril", "losartan")
HELD_IN_SEPSIS = (*HELD_WHEN_DRY, "amlodipine", "metoprolol*", "carvedilol", "isosorbide*", "tamsulosin")
MICU, CCU = "Medical Intensive Care Unit (MICU)", "Coronary Care Unit (CCU)"


def marked(sentence: str, leader: str, party: str, when: object) -> str:
    """Return a filled-in sentence with the value of its mark."""
    account = sentence.replace("<<talk: ", "").replace(">>", "")
    return sentence.replace("<<talk: ", f"<<talk={leader};{party};{when};{account}: ")


class Admission:
    """An admission that outlasts its deadline, after a `recent` one whose talk would stand and an `older` one.

    Every summary of the three gets words that sound like a conversation, and are not one.
    """

    def __init__(
        self,
        patient: Patient,
        condition: str | None = None,
        problem: str | None = None,
        *,
        large: bool = False,
        confused: bool = False,
        overnight: bool = False,
        era_days: float | None = None,
        older_days: float | None = None,
        has_recent: bool = True,
    ) -> None:
        self.patient, self.settings = patient, patient.settings
        era_days = era_days or patient.choose(-1, 1) * patient.between(30, 900)
        patient.describe(
            age=patient.between(62, 86), today=self.settings.revised_from + era_days * DAY, marital_status="WIDOWED"
        )
        # Few live through twenty admissions with the other illnesses.
        in_bone = f"metastatic_{'breast' if patient.sex == 'F' else 'prostate'}_cancer"
        self.condition = condition or (in_bone if large else patient.choose(*CANCERS, HEART, LUNGS))
        patient.has(self.condition)
        patient.lacks("obesity", "copd", "hfpef")
        self.stay = patient.admit(
            problem or patient.choose(*PROBLEMS),
            start=patient.today
            + timedelta(minutes=patient.between(40, 150) if overnight else patient.between(540, 1020)),
            days=self.settings.due_day + patient.between(2, 3),
            ed_hours=patient.between(3.5, 6, 1),
            destination="SKILLED NURSING FACILITY" if confused else "HOME HEALTH CARE",
        )
        carry = self.settings.carry_days
        self.history = patient.history(admissions=None if large else 0, clear_days=carry + 110)
        self.older = self._earlier(older_days or carry + patient.between(20, 80))
        self.recent = self._earlier(patient.between(14, 45)) if has_recent else self.older
        self.subjects, self.endings = self._shuffled(wording.SUBJECTS), self._shuffled(wording.ENDINGS)
        self.values: dict[str, Any] = {
            "summary": "complete",
            "serious_illness": ILLNESSES.get(self.condition, "metastatic_cancer"),
        }
        self._plant_illness(confused=confused)
        self._plant_code_status()
        self._plant_lookalikes(confused=confused, may_use_social_worker=era_days < -20)

    def _earlier(self, days_before: float) -> Stay:
        end = self.stay.arrival.replace(hour=14) - days_before * DAY
        start = end - timedelta(days=self.patient.between(4, 6), hours=self.patient.between(-4, 3))
        return self.patient.admit(self.patient.choose(*PROBLEMS), start=start, end=end, destination="HOME HEALTH CARE")

    def _shuffled(self, items: tuple[Any, ...]) -> list[Any]:
        return sorted(items, key=lambda _: self.patient.between(0, 1, 6))

    def _plant_illness(self, *, confused: bool) -> None:
        patient = self.patient
        function = patient.wording(wording.LIVES_ALONE if confused else wording.FUNCTION)
        for stay in dict.fromkeys([self.stay, self.recent, self.older, *self.history]):
            stay.write("social", function, replace=True)
            stay.skip("ct_abdomen*")
            if stay.problem == "gastroenteritis":
                stay.skip(*HELD_WHEN_DRY)
            if self.condition == LUNGS:
                stay.write("pmh", patient.wording(wording.OXYGEN_IN_THE_LIST))
        if self.condition == LUNGS:
            patient.has("former_smoker")
            patient.usual(spo2=94)

    def _plant_code_status(self) -> None:
        stay, is_dnr = self.stay, self.patient.choose(True, False, False)
        if is_dnr:
            stay.skip("code_status")
            details = {"Code status": "Do not resuscitate (DNR/DNI)"}
            stay.order("General Care", "Code status", stay.at(minutes=35), details)
            stay.code("do_not_resuscitate")
        stay.write("transitional", wording.DNR if is_dnr else wording.FULL_CODE, decoy="bare_code_status")
        if "billing_code" in self.patient.hazards:
            stay.code("palliative_care")

    def _plant_lookalikes(self, *, confused: bool, may_use_social_worker: bool) -> None:
        patient, asides = self.patient, self._shuffled(wording.ASIDES)
        for stay, chosen in {self.stay: asides[:3] * (not confused), self.recent: asides[3:5]}.items():
            for section, text in chosen:
                stay.write(section, text, under="routine" if section == "course" else None, decoy="negated_mention")
        if self.history:
            self.tell(self.account(2), self.history[int(patient.between(14, 17))], decoy="outside_window")
        if confused:
            return
        staff = patient.choose("other_staff", "social_worker" if may_use_social_worker else "other_staff")
        if patient.choose(True, True, False):
            self.tell(self.account(int(patient.between(2, 4)), staff))
        else:
            self.stay.write("hpi", self.account("before_arrival", "outpatient"), in_passing=True)
        if patient.choose(True, False):
            self.tell(self.account(3, "other_staff"), self.recent, decoy="wrong_party")

    def day(self, number: int, hour: float = 0) -> datetime:
        """Return a time on a hospital day."""
        return self.stay.arrival.replace(hour=0, minute=0) + timedelta(days=number - 1, minutes=round(hour * 60))

    def account(self, when: int | str, leader: str = "clinician", party: str = "patient") -> str:
        """Return an account of a talk, whose subject and ending no other account of this patient's has."""
        opening = wording.WHEN.get(str(when)) or wording.HOSPITAL_DAY.replace("#", str(when))
        subject = self.subjects.pop().replace("WHOM", "{him}" if party == "patient" else f"{{his}} {party}")
        ending = wording.IN_THE_OFFICE if when == "before_arrival" else self.endings.pop()
        sentence = self.patient.wording(f"{opening}, {wording.LEADERS[leader]} {subject}, {ending}.")
        return marked(sentence, leader, party, when)

    def tell(self, text: str, stay: Stay | None = None, decoy: str | None = None) -> None:
        """Write a sentence under the serious illness, or under supportive care."""
        under = self.patient.choose(self.condition, self.condition, "routine")
        (stay or self.stay).write("course", text, under=under, decoy=decoy)

    def admit_to_icu(self, last_day: int, unit: str = MICU) -> None:
        self.stay.icu(self.stay.start, self.day(last_day, self.patient.between(13, 17, 1)), unit)
        self.stay.skip(*HELD_IN_SEPSIS)
        self.stay.write("course", wording.TO_ICU_AT_ONCE, in_passing=True)

    def consult(self) -> None:
        self.stay.order("Consults", "Palliative Care/Ethics Support", self.day(2, self.patient.between(8, 10, 1)))

    def plan(self, **values: Any) -> Plan:
        return Plan(self.stay, self.values | values)


@twins(
    "Whether the addendum bears out the palliative care visit, or shows that it was only advice by phone.",
    hazards=("addendum", "order_vs_done", "billing_code", "negated_mention"),
    palliative_care_visited="yes",
    consult_only_ordered=("no", "order_as_done"),
)
def consult(patient: Patient, variant: str) -> Plan:
    admission, came = Admission(patient), variant == "palliative_care_visited"
    admission.consult()
    visit = patient.wording(f"{wording.HOSPITAL_DAY.replace('#', '2')}, {wording.PALLIATIVE_VISIT}.")
    admission.tell(marked(visit, "palliative_team", "patient", 2))
    correction = patient.wording(wording.VISIT_STANDS if came else wording.VISIT_WITHDRAWN)
    admission.stay.addendum(marked(correction, "palliative_team", "patient", 2), days=patient.between(6, 20))
    return admission.plan(discussion="held" if came else "none")


@twins(
    "Whether the scan that dates the talk ran on the last day allowed, counted from arrival in the ED, or on the next.",
    hazards=("order_vs_done", "window_edge", "passing_mention", "billing_code"),
    talk_on_the_last_day="yes",
    talk_a_day_late=("no", "order_as_done"),
)
def dated_by_a_scan(patient: Patient, variant: str) -> Plan:
    admission, due = Admission(patient, problem="cellulitis", overnight=True), patient.settings.due_day
    stay, ran = admission.stay, admission.day(due + (variant == "talk_a_day_late"), patient.between(9, 15, 1))
    stay.image("us_leg_veins", admission.day(2, patient.between(9, 15, 1)), indication="Leg swelling, rule out DVT")
    ordered = admission.day(due - 1, patient.between(16, 21, 1))
    stay.image("us_leg_veins", ran, ordered=ordered, indication="Persistent leg swelling, rule out DVT")
    stay.write("course", wording.LEG_STUDIES, in_passing=True)
    admission.tell(admission.account("last_ultrasound"))
    return admission.plan(discussion="held", discussion_date=ran.date())


@twins(
    "Whether the patient was admitted to the coronary care unit, which keeps the usual deadline, or to another ICU.",
    hazards=("amendment", "window_edge", "other_encounter", "passing_mention"),
    admitted_to_coronary_care="yes",
    admitted_to_medical_icu=("no", "outside_window"),
)
def first_unit(patient: Patient, variant: str) -> Plan:
    admission, day = Admission(patient, HEART, "urosepsis"), patient.settings.icu_due_day + 1
    admission.admit_to_icu(day, CCU if variant == "admitted_to_coronary_care" else MICU)
    admission.tell(admission.account("icu_exit"))
    admission.tell(admission.account(2), admission.recent, decoy="outside_window")
    return admission.plan(discussion="held", discussion_date=admission.day(day).date())


@twins(
    "Whether the first dose, which dates a social worker's talk, was given on the eve of the notice or a day later.",
    hazards=("amendment", "order_vs_done", "window_edge", "passing_mention"),
    social_worker_after_the_notice="yes",
    social_worker_before_the_notice=("no", "wrong_party"),
)
def social_worker(patient: Patient, variant: str) -> Plan:
    patient.lacks("depression", "anxiety")
    admission, is_after = Admission(patient, era_days=-2), variant == "social_worker_after_the_notice"
    stay, start = admission.stay, admission.day(2, patient.between(12, 14, 1))
    stay.prescribe("sertraline", start, dose=25, frequency="DAILY", statuses={0 if is_after else 2: "Not Given"})
    stay.write("course", wording.LOW_MOOD, under="routine")
    stay.write("discharge_medications", "Sertraline 25 mg PO DAILY")
    admission.tell(admission.account("first_dose_sertraline", "social_worker"))
    return admission.plan(discussion_date=admission.day(2 + is_after).date())


@twins(
    "Whether an old summary shows that the patient made this child the agent, or left the other in place.",
    hazards=("distant_note", "passing_mention", "negated_mention", "other_encounter"),
    large=True,
    talk_with_the_agent="yes",
    talk_with_another_child=("no", "wrong_party"),
)
def surrogate(patient: Patient, variant: str) -> Plan:
    admission = Admission(patient, problem="pyelonephritis", large=True, confused=True)
    stay, changed = admission.stay, variant == "talk_with_the_agent"
    present, other = patient.choose(("son", "daughter"), ("daughter", "son"))
    for section, text in {
        "hpi": wording.CONFUSED_HPI,
        "exam": wording.CONFUSED_EXAM,
        "discharge_exam": wording.CONFUSED_EXAM,
        "course": wording.CONFUSED_COURSE,
        "condition": wording.CONFUSED_CONDITION,
    }.items():
        stay.write(section, text, replace=True)
    first, second = (admission.history[int(patient.between(*span))] for span in ((9, 13), (2, 6)))
    admission.tell(wording.PROXY_SIGNED.replace("KIN", other), first)
    redone = (wording.PROXY_CHANGED if changed else wording.PROXY_UNCHANGED).replace("KIN", present)
    admission.tell(redone.replace("THEM", "him" if present == "son" else "her"), second)
    for each in (stay, admission.recent, admission.older):
        each.write("transitional", wording.CONTACT.replace("KIN", present))
    stay.write("course", wording.OTHER_CHILD.replace("KIN", other), under="routine")
    admission.tell(admission.account(3, party=present))
    return admission.plan(health_care_agent=present if changed else other)


@twins(
    "Whether the account of the talk is new, or a copy of the last admission's.",
    hazards=("copied_forward", "distant_note", "passing_mention", "other_encounter"),
    large=True,
    fresh_account="yes",
    copied_account=("no", "copied_forward"),
)
def copied_account(patient: Patient, variant: str) -> Plan:
    admission, is_fresh = Admission(patient, large=True, has_recent=False), variant == "fresh_account"
    account, another = admission.account(2), admission.account(3)
    admission.tell(account)
    admission.tell(another if is_fresh else account, admission.older, decoy="outside_window")
    return admission.plan(discussion="held" if is_fresh else "none")


@twins(
    "Whether the admission before last, which had a talk, ended just recently enough.",
    hazards=("distant_note", "window_edge", "passing_mention", "other_encounter"),
    large=True,
    earlier_talk_stands="yes",
    earlier_talk_too_old=("no", "outside_window"),
)
def earlier_talk(patient: Patient, variant: str) -> Plan:
    margin, stands = patient.between(2, 3), variant == "earlier_talk_stands"
    admission = Admission(patient, large=True, older_days=patient.settings.carry_days + (-margin if stands else margin))
    admission.subjects.append(wording.PLAIN_SUBJECT)
    admission.tell(admission.account(2), admission.older, decoy=None if stands else "outside_window")
    return admission.plan(discussion="none", earlier_discussion=stands)


@twins(
    "Whether the recent admission's account of a talk was its own, or a copy of one that is too old.",
    hazards=("copied_forward", "distant_note", "other_encounter", "billing_code"),
    large=True,
    recent_account_fresh="yes",
    recent_account_copied=("no", "copied_forward"),
)
def earlier_copy(patient: Patient, variant: str) -> Plan:
    admission, is_fresh = Admission(patient, large=True), variant == "recent_account_fresh"
    admission.subjects.append(wording.PLAIN_SUBJECT)
    account, another = admission.account(2), admission.account(3)
    admission.tell(account, admission.recent)
    admission.tell(another if is_fresh else account, admission.older, decoy="outside_window")
    return admission.plan(discussion="none", earlier_discussion=is_fresh)


@twins(
    "Whether the patient turned the talk down, or a relative did.",
    hazards=("passing_mention", "no_key_word", "negated_mention"),
    patient_refused="yes",
    relative_refused=("no", "wrong_party"),
)
def refusal(patient: Patient, variant: str) -> Plan:
    admission, refused = Admission(patient), variant == "patient_refused"
    admission.tell(wording.PATIENT_REFUSED if refused else wording.RELATIVE_REFUSED)
    return admission.plan(barrier="refusal" if refused else "none")


@twins(
    "Whether the home oxygen of the past history was renewed, or had been stopped.",
    hazards=("copied_forward", "no_key_word", "passing_mention", "other_encounter"),
    large=True,
    still_on_oxygen="yes",
    off_oxygen=("lack_of_data", "copied_forward"),
)
def lung_disease(patient: Patient, variant: str) -> Plan:
    admission, uses_it = Admission(patient, LUNGS, large=True), variant == "still_on_oxygen"
    admission.stay.write("hpi", wording.OXYGEN_RENEWED if uses_it else wording.OXYGEN_STOPPED, in_passing=True)
    admission.tell(admission.account(2))
    return admission.plan() if uses_it else Plan(admission.stay, {"serious_illness": "none"})


@twins(
    "Whether the ICU stay, at some point of which the talk was held, ended by the deadline or ran past it.",
    hazards=("amendment", "window_edge", "silent_gap", "passing_mention"),
    icu_stay_ended_in_time="yes",
    icu_stay_spans_the_deadline=("lack_of_data", "outside_window"),
)
def dated_by_an_icu_stay(patient: Patient, variant: str) -> Plan:
    admission, due = Admission(patient, problem="pyelonephritis"), patient.settings.due_day
    stay, start = admission.stay, admission.day(due - 2, patient.between(19, 23, 1))
    end = admission.day(due + (variant == "icu_stay_spans_the_deadline"), patient.between(17, 21, 1))
    stay.icu(start, end)
    stay.skip(*HELD_IN_SEPSIS)
    hours = timedelta(hours=6)
    stay.trend("sbp", (start - hours, 118), (start, 86), (start + hours, 112))
    stay.trend("dbp", (start - hours, 70), (start, 50), (start + hours, 66))
    stay.write("course", wording.TO_ICU_LATER)
    admission.tell(admission.account("icu_stay"))
    return admission.plan(discussion_date=end.date(), icu_entry="from_a_ward")


@twins(
    "Whether the admission has a discharge summary.",
    hazards=("silent_gap", "order_vs_done", "billing_code", "other_encounter"),
    orders_and_codes_only=("no", "billing_code"),
    no_summary="lack_of_data",
)
def missing_summary(patient: Patient, variant: str) -> Plan:
    admission = Admission(patient, "metastatic_colon_cancer")
    admission.consult()
    admission.tell(admission.account(2), admission.older, decoy="outside_window")
    if variant == "no_summary":
        admission.stay.omit("discharge_notes", "discharge_detail")
        return Plan(admission.stay, {"summary": "none"})
    return admission.plan(discussion="none")


@twins(
    "Whether the addendum is the account of the ICU days, which the summary leaves to another note.",
    hazards=("addendum", "silent_gap", "passing_mention", "other_encounter"),
    icu_days_in_the_addendum=("no", "bare_code_status"),
    partial_and_silent=("lack_of_data", "completeness_unchecked"),
)
def partial_summary(patient: Patient, variant: str) -> Plan:
    admission, is_whole = Admission(patient, problem="urosepsis"), variant == "icu_days_in_the_addendum"
    admission.admit_to_icu(3)
    admission.stay.write("course", wording.ICU_DAYS_ELSEWHERE, in_passing=True)
    admission.stay.addendum(wording.ICU_DAYS if is_whole else wording.ICU_BELONGINGS)
    admission.tell(admission.account(2), admission.recent, decoy="outside_window")
    return admission.plan(summary="complete" if is_whole else "partial")


@twins(
    "Whether the one positive delirium screen was on the day of the talk, or on the evening before.",
    hazards=("conflicting_sources", "one_of_many", "window_edge", "amendment"),
    delirium_the_day_before="yes",
    delirium_that_day="medically_ambiguous",
)
def delirium(patient: Patient, variant: str) -> Plan:
    admission, that_day = Admission(patient, problem="urosepsis"), variant == "delirium_that_day"
    stay, screened = admission.stay, admission.day(2, 8) if that_day else admission.day(1, 20)
    admission.admit_to_icu(4)
    stay.skip("delirium_assessment", start=screened, end=screened)
    stay.chart("delirium_assessment", screened, "Positive")
    stay.write("course", wording.INATTENTIVE, under="routine")
    admission.tell(admission.account(2))
    return admission.plan(delirium_that_day=that_day)


@twins(
    "Whether the summary says what the attending's meeting with the family was for.",
    hazards=("passing_mention", "no_key_word", "negated_mention"),
    meeting_on_logistics=("no", "negated_mention"),
    meeting_undescribed="medically_ambiguous",
)
def family_meeting(patient: Patient, variant: str) -> Plan:
    admission, is_blank = Admission(patient), variant == "meeting_undescribed"
    meeting = wording.MEETING_UNDESCRIBED if is_blank else wording.MEETING_ON_LOGISTICS
    admission.stay.write("course", meeting, under="routine")
    return admission.plan(discussion="uncertain" if is_blank else "none")
