"""Charts with an ICU stay, and scans that fall in it, near it or nowhere at all."""

from datetime import datetime, timedelta
from typing import Any

from pytest_clinicare import Patient, Plan, twins

from . import wording

MINUTE, HOUR, DAY = timedelta(minutes=1), timedelta(hours=1), timedelta(days=1)
STEP_DOWN = "Medicine/Cardiology Intermediate"


class Course:
    """An admission with ICU care from `intime` to `outtime`. The hazards that change no verdict are planted here."""

    def __init__(
        self,
        patient: Patient,
        *,
        from_ward: bool = False,
        icu: bool = True,
        problem: str | None = None,
        days_from_notice: float | None = None,
        **how: Any,
    ) -> None:
        self.patient, self.edge = patient, patient.settings.transit_minutes * MINUTE
        days = days_from_notice or patient.choose(-1, 1) * patient.between(30, 1500)
        patient.describe(today=patient.settings.nuclear_from + days * DAY)
        patient.lacks("hfpef", "ckd3")
        patient.avoids("lisinopril", "losartan", "metformin")
        problem = problem or patient.choose("urosepsis", "urosepsis", "cholangitis", "pyelonephritis")
        self.stay = stay = patient.admit(problem, days=patient.between(12, 13), **how)
        self.history = patient.history()
        self.intime = stay.at(hours=patient.between(16, 26, 1)) if from_ward else stay.start
        self.outtime = self.intime.replace(hour=12, minute=0) + 4 * DAY + patient.between(0, 180) * MINUTE
        self.during = self.intime + patient.between(26 * 60, 48 * 60) * MINUTE
        self.wait = patient.between(45, 110) * MINUTE
        self.back = self.outtime + patient.between(26 * 60, 34 * 60) * MINUTE
        self.exam = patient.choose("ct_head", "ct_head", "cta_chest", "ct_abdomen")
        self._told: set[str] = set()
        if icu:
            stay.icu(self.intime, self.outtime)
        stay.write("course", wording.FIRST_STAY if icu else wording.NO_STAY, title=wording.UNIT_TITLES)
        for day in range(4 if "one_of_many" in patient.hazards else 1):
            time = self.intime + 5 * HOUR + day * DAY - day * 97 * MINUTE
            stay.image("cxr_portable", time, indication=wording.FILM_INDICATIONS, impression=wording.FILMS)
        self._plant_distractions()

    def _plant_distractions(self) -> None:
        patient, stay = self.patient, self.stay
        if "billing_code" in patient.hazards:
            # A CT is billed as a procedure, but no summary would list it as an invasive one.
            stay.write("procedures", "None", replace=True)
        if "negated_mention" in patient.hazards:
            stay.write("pmh", wording.OLD_SCANS)
        if "order_vs_done" in patient.hazards:
            time = self.intime + patient.between(12 * 60, 16 * 60) * MINUTE
            stay.order("Radiology", "CT Scan", time, canceled=time + self.wait)
        if "other_encounter" in patient.hazards:
            earlier = patient.admit("urosepsis", start=stay.at(days=-patient.between(30, 50)), days=5)
            earlier.icu(earlier.start, earlier.at(hours=30))
            earlier.write("course", wording.FIRST_STAY, title=wording.UNIT_TITLES)
            earlier.image("ct_head", earlier.at(hours=11), indication=wording.INDICATIONS["ct_head"])
            earlier.write("course", wording.COURSE["ct_head"], title=wording.TITLES["ct_head"])

    def scan(self, time: datetime, exam: str | None = None, ordered: datetime | None = None, **report: Any) -> datetime:
        """Add a study, and its line in the hospital course. A variant of an exam is told of as the exam is."""
        exam = exam or self.exam
        usual = next(key for key in wording.INDICATIONS if exam.startswith(key))
        if usual == "ct_abdomen":
            # The stock findings may put a cyst in either kidney, whatever another report says.
            report.setdefault("findings", {"kidneys": wording.KIDNEYS})
        self.stay.image(
            exam, time, ordered=ordered or time - self.wait, indication=wording.INDICATIONS[usual], **report
        )
        if usual not in self._told:
            self._told.add(usual)
            self.stay.write("course", wording.COURSE[usual], title=wording.TITLES[usual])
        if "billing_code" in self.patient.hazards and usual == "ct_head":
            self.stay.procedure("ct_head", time)
        return time

    def work_up_nodule(self, old_finding: str) -> datetime:
        """Add a CT in the ICU for a nodule on a film, and an old CT whose findings have this about the same spot."""
        old = self.history[int(self.patient.between(3, 12))]
        time = old.at(hours=self.patient.between(10, 20, 1))
        old.image("cta_chest", time, indication=wording.OLD_CTA, findings={"lungs": old_finding})
        film: dict[str, Any] = {"findings": {"lungs": wording.NODULE_ON_FILM}, "impression": wording.NODULE_ON_FILM}
        self.stay.image("cxr_portable", self.during - 7 * HOUR, indication=wording.FILM_INDICATIONS, **film)
        findings = {"lungs": wording.NODULE}
        self.stay.image(
            "ct_chest", self.during, indication=wording.NODULE_INDICATION, findings=findings, impression=wording.NODULE
        )
        self.stay.write("course", wording.NODULE_COURSE, title=wording.NODULE_TITLES)
        return self.during

    def return_to_icu(self) -> int:
        self.stay.write("course", wording.SECOND_STAY, title=wording.UNIT_TITLES)
        return self.stay.icu(self.back, self.back + 30 * HOUR)

    def plan(self, **values: Any) -> Plan:
        return Plan(self.stay, values)


@twins(
    "Whether the findings of an old CT had described the nodule for which the ICU asked for a scan.",
    hazards=("amendment", "distant_note", "no_key_word", "passing_mention"),
    large=True,
    nodule_is_new="yes",
    nodule_was_known=("no", "negated_mention"),
)
def known_nodule(patient: Patient, variant: str) -> Plan:
    course, was_known = Course(patient), variant == "nodule_was_known"
    time = course.work_up_nodule(wording.DESCRIBED if was_known else wording.ARTIFACT)
    return course.plan(scan_time=time, known_lesion=was_known)


@twins(
    "Whether an old summary shows that the patient with a known nodule was treated for cancer, or a relative was.",
    hazards=("amendment", "distant_note", "no_key_word", "passing_mention", "negated_mention"),
    large=True,
    own_cancer="yes",
    relatives_cancer=("no", "negated_mention"),
)
def cancer_survivor(patient: Patient, variant: str) -> Plan:
    course, is_own = Course(patient), variant == "own_cancer"
    time = course.work_up_nodule(wording.NAMED)
    old = course.history[int(patient.between(6, 17))]
    old.write("course", wording.OWN_CANCER if is_own else wording.RELATIVES_CANCER, under="routine")
    return course.plan(scan_time=time, known_lesion=True, treated_for_cancer=is_own)


@twins(
    "Whether a nuclear scan ran on the first day of the notice, or on the evening before.",
    hazards=("amendment", "window_edge", "lookalike_item", "order_vs_done"),
    nuclear_scan_covered="yes",
    nuclear_scan_too_early=("no", "wrong_modality"),
)
def nuclear_scan(patient: Patient, variant: str) -> Plan:
    course, is_covered = Course(patient, problem="urosepsis", days_from_notice=-3), variant == "nuclear_scan_covered"
    midnight = datetime.combine(patient.settings.nuclear_from, datetime.min.time())
    course.stay.image("us_abdomen", midnight - 13 * HOUR, indication=wording.INDICATIONS["gallbladder_scan"])
    time = midnight + (9 if is_covered else -6) * HOUR + course.wait
    course.scan(time, "gallbladder_scan", midnight - 9 * HOUR)
    return course.plan(scan_time=time if is_covered else None)


@twins(
    "Whether an addendum moves the CT to after the patient left the ICU, or only the call about its result.",
    hazards=("addendum", "window_edge", "billing_code", "one_of_many"),
    result_phoned_later="yes",
    scanned_after_leaving=("no", "outside_window"),
)
def retimed_scan(patient: Patient, variant: str) -> Plan:
    course, is_retimed = Course(patient), variant == "scanned_after_leaving"
    booked, later = course.outtime - 2 * HOUR - course.wait, course.outtime + HOUR + course.wait
    text = wording.RETIMED if is_retimed else wording.READ_LATER
    text = text.replace("STAMP", later.isoformat()).replace("CLOCK", f"{later:%H:%M}")
    course.scan(booked, "ct_head", read=later + 25 * MINUTE, addendum=text, addendum_hours=patient.between(200, 260))
    return course.plan(scan_time=None if is_retimed else booked)


@twins(
    "Whether the ward's order or the ICU's duplicate of it was the one discontinued before the scan.",
    hazards=("order_vs_done", "window_edge", "other_encounter"),
    ward_order_discontinued="yes",
    icu_order_discontinued=("no", "outside_window"),
)
def duplicate_order(patient: Patient, variant: str) -> Plan:
    course, is_icus = Course(patient, from_ward=True), variant == "ward_order_discontinued"
    on_ward, in_icu = course.intime - course.wait, course.intime + course.wait
    own, other = (in_icu, on_ward) if is_icus else (on_ward, in_icu)
    course.stay.order("Radiology", "CT Scan", other, canceled=in_icu + (-9 if is_icus else 9) * MINUTE)
    return course.plan(scan_time=course.scan(in_icu + 2 * HOUR, ordered=own), scan_order_time=own)


@twins(
    "Whether the technique of a report shows a new scan, or another hospital's images.",
    hazards=("passing_mention", "no_key_word", "one_of_many", "negated_mention"),
    rescanned_here="yes",
    outside_images_read=("no", "not_performed"),
)
def outside_images(patient: Patient, variant: str) -> Plan:
    course, is_own = Course(patient, route="transfer"), variant == "rescanned_here"
    technique = wording.MADE_HERE if is_own else wording.MADE_ELSEWHERE
    time = course.scan(course.intime + 2 * HOUR + course.wait, "ct_head", technique=technique)
    course.stay.write("hpi", wording.TRANSFERRED)
    return course.plan(scan_time=time if is_own else None)


@twins(
    "Whether an MRI that was cut short yielded images.",
    hazards=("no_key_word", "order_vs_done", "unlinked_row", "one_of_many"),
    mri_partial="yes",
    mri_aborted=("no", "not_performed"),
)
def cut_short(patient: Patient, variant: str) -> Plan:
    course, is_partial = Course(patient), variant == "mri_partial"
    course.scan(course.intime - 90 * MINUTE, "ct_head", course.stay.arrival + 20 * MINUTE)
    course.scan(
        course.during, "mri_brain_cut_short", findings={"study": wording.PARTIAL if is_partial else wording.ABORTED}
    )
    return course.plan(scan_time=course.during if is_partial else None)


@twins(
    "Whether the body of a report shows that a drain was placed under CT, or under ultrasound.",
    hazards=("no_key_word", "lookalike_item", "unlinked_row", "one_of_many"),
    drained_under_ct=("yes", "wrong_modality"),
    drained_under_ultrasound="no",
)
def drain(patient: Patient, variant: str) -> Plan:
    course, is_ct = Course(patient, problem="urosepsis", ed_hours=6), variant == "drained_under_ct"
    stay, collection = course.stay, {"kidneys": wording.COLLECTION, "peritoneum": "No free air."}
    stay.image("ct_abdomen", course.intime - 2 * HOUR, findings=collection, impression=wording.COLLECTION)
    access = {"access": wording.UNDER_CT if is_ct else wording.UNDER_ULTRASOUND}
    stay.image("drainage", course.during, indication="Perinephric collection and persistent fever.", findings=access)
    stay.write("course", wording.DRAINED, title=["Perinephric collection", "Source control"])
    stay.write("procedures", "Percutaneous drain placement")
    return course.plan(scan_time=course.during if is_ct else None)


@twins(
    "Whether the last of several scans around two ICU stays was ordered in the second stay, or in the first.",
    hazards=("one_of_many", "window_edge", "order_vs_done", "other_encounter"),
    large=True,
    ordered_in_same_stay="yes",
    ordered_in_earlier_stay=("no", "wrong_stay"),
)
def two_stays(patient: Patient, variant: str) -> Plan:
    course, is_same = Course(patient, from_ward=True), variant == "ordered_in_same_stay"
    second = course.return_to_icu()
    first = course.scan(course.intime + 2 * HOUR, "ct_head", course.intime - 12 * MINUTE)
    course.scan(course.outtime + 2 * HOUR, "ct_abdomen", course.outtime - 3 * HOUR)
    course.scan(course.back + 95 * MINUTE, "cta_chest", course.back - 8 * MINUTE)
    ordered = course.back + course.wait if is_same else course.outtime - course.wait
    time = course.scan(course.back + 11 * HOUR, "mri_brain", ordered)
    if is_same:
        return course.plan(scan_time=time, scan_stay_id=second, scan_order_time=ordered)
    return course.plan(scan_time=first)


@twins(
    "Whether an addendum shows that the only report from the ICU is of another patient's images.",
    hazards=("addendum", "silent_gap", "billing_code", "copied_forward", "one_of_many"),
    large=True,
    report_stands="yes",
    report_of_another_patient=("lack_of_data", "not_performed"),
)
def wrong_patient(patient: Patient, variant: str) -> Plan:
    course, stands = Course(patient), variant == "report_stands"
    text = wording.RIGHT_PATIENT if stands else wording.WRONG_PATIENT
    time = course.scan(course.during, "ct_head", addendum=text, addendum_hours=patient.between(320, 380))
    return course.plan(scan_time=time) if stands else course.plan(unreported_order_time=time - course.wait)


@twins(
    "Whether the CT in the ICU has an order, other than one that was discontinued and one that the ED's scan filled.",
    hazards=("silent_gap", "order_vs_done", "unlinked_row", "billing_code"),
    scan_has_its_order="yes",
    scan_has_no_order=("lack_of_data", "order_as_done"),
)
def missing_order(patient: Patient, variant: str) -> Plan:
    course, has_order = Course(patient, ed_hours=6), variant == "scan_has_its_order"
    course.scan(course.intime - 2 * HOUR, "ct_abdomen")
    time = course.scan(course.intime + 21 * HOUR, "ct_head" if has_order else "ct_head_unordered")
    return course.plan(scan_time=time, scan_order_time=time - course.wait if has_order else None)


@twins(
    "Whether the summary shows that an MRI with no report was called off, or only a lumbar puncture.",
    hazards=("silent_gap", "no_key_word", "order_vs_done", "negated_mention"),
    mri_called_off=("no", "order_as_done"),
    mri_unaccounted_for=("lack_of_data", "negated_mention"),
)
def called_off(patient: Patient, variant: str) -> Plan:
    course, is_dropped = Course(patient), variant == "mri_called_off"
    course.stay.order("Radiology", "MRI", course.during)
    for text in (wording.REQUESTED, wording.MRI_DROPPED if is_dropped else wording.TAP_DROPPED):
        course.stay.write("course", text, title="Somnolence")
    return course.plan(unreported_order_time=course.during, order_canceled=is_dropped)


@twins(
    "Whether the patient, who was scanned only later on the ward, had been in an ICU or a step-down unit.",
    hazards=("silent_gap", "other_encounter", "lookalike_item", "billing_code"),
    large=True,
    scanned_after_the_icu="no",
    only_in_step_down="lack_of_data",
)
def step_down(patient: Patient, variant: str) -> Plan:
    was_in_icu = variant == "scanned_after_the_icu"
    course = Course(patient, from_ward=True, icu=was_in_icu)
    course.stay.transfer(STEP_DOWN, course.intime, course.outtime)
    course.scan(course.outtime + 27 * HOUR, "ct_head")
    return course.plan(scan_time=None) if was_in_icu else course.plan(icu_intime=None)


@twins(
    "Whether the CT ran just clear of the end of a second ICU stay, or just within the time of transit.",
    hazards=("window_edge", "one_of_many", "order_vs_done"),
    clear_of_exit="yes",
    scanned_at_exit=("medically_ambiguous", "outside_window"),
)
def leaving(patient: Patient, variant: str) -> Plan:
    course, margin = Course(patient), patient.between(2, 6) * MINUTE
    course.return_to_icu()
    limit = course.back + 30 * HOUR - course.edge
    if variant == "clear_of_exit":
        return course.plan(scan_time=course.scan(limit - margin))
    return course.plan(borderline_scan_time=course.scan(limit + margin))


@twins(
    "Whether a CT from the ED, with no admission number, ran just before the time of transit or just within it.",
    hazards=("unlinked_row", "window_edge", "one_of_many", "negated_mention"),
    scanned_before_entry=("no", "outside_window"),
    scanned_at_entry=("medically_ambiguous", "outside_window"),
)
def entering(patient: Patient, variant: str) -> Plan:
    course, at_entry = Course(patient, ed_hours=6), variant == "scanned_at_entry"
    margin = patient.between(2, 6) * MINUTE
    time = course.scan(course.intime - course.edge + (margin if at_entry else -margin))
    return course.plan(scan_time=None, borderline_scan_time=time if at_entry else None)
