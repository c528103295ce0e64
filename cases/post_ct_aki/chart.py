"""Charts with a CT, and the creatinine before and after it."""

import math
from datetime import datetime, timedelta
from typing import Any, Literal

from pytest_clinicare import Patient, Plan, twins

from . import wording

CHEMISTRY = ("sodium", "potassium", "chloride", "bicarbonate", "anion_gap", "bun", "creatinine", "glucose")
ONCOLOGY = "Hematology/Oncology"


class Scan:
    """An admission with a CT at `time`, in a patient whose creatinine is usually `level`.

    `rise` and `window` are the limits in force for it. The pair's hazards that change no verdict are planted here.
    """

    def __init__(
        self,
        patient: Patient,
        level: float | None = None,
        *,
        era: Literal["before", "after", "eve"] = "before",
        problem: str | None = None,
        hours: tuple[float, float] = (20, 44),
        kidneys: str | None = None,
        clear_days: float = 60,
    ) -> None:
        self.patient, self.settings = patient, patient.settings
        days = {"before": -patient.between(20, 900), "after": patient.between(1, 900), "eve": -2}[era]
        patient.describe(today=self.settings.revised_from + timedelta(days=days))
        self.rise = self.settings.revised_rise if era == "after" else self.settings.rise
        self.window = self.settings.window_hours
        # At a lower level, a rise just short of the amount would reach the multiple.
        self.level = level or round(max(0.8, self.rise / (self.settings.ratio - 1)) + patient.between(0.1, 0.3, 1), 1)
        if kidneys or self.level > 1.3:
            patient.has(kidneys or "ckd3")
        else:
            patient.lacks("ckd3")
        patient.usual(creatinine=self.level)
        patient.avoids("lisinopril", "losartan", "metformin", "ibuprofen")
        self.problem = problem or patient.choose("pneumonia", "pancreatitis", "cellulitis")
        self.stay = stay = patient.admit(self.problem, days=patient.between(10, 11))
        self.history = patient.history(clear_days=clear_days)
        self.time = stay.at(hours=patient.between(*hours, 1))
        self.peak_hour = patient.between(self.window - 22, self.window - 8, 1)
        self.delay = patient.between(5, 9, 1) if "order_vs_done" in patient.hazards else None
        self.values: dict[str, Any] = {}
        stay.skip("ketorolac", "ibuprofen")
        stay.write("course", wording.ROUTINE, under="routine")
        self._plant_distractions()

    def _plant_distractions(self) -> None:
        patient, stay = self.patient, self.stay
        if "lookalike_item" in patient.hazards:
            time = self.at(patient.between(8, 30, 1))
            stay.lab("urine_creatinine", time, patient.between(40, 140))
        if "billing_code" in patient.hazards:
            stay.code("aki")
            stay.write("course", wording.CREATININE_ROSE, title=wording.TITLES)
        if "negated_mention" in patient.hazards:
            stay.write("family", wording.KIDNEYS_IN_FAMILY, in_passing=True)
            stay.write("pmh", wording.AKI_IN_THE_PAST)

    def at(self, hours: float) -> datetime:
        return self.time + timedelta(minutes=round(hours * 60))

    def run(self, **report: Any) -> None:
        """Add the scan. A delayed one was first ordered and canceled, and then ordered again."""
        ordered = max(self.stay.arrival, self.at(-self.delay)) if self.delay else None
        if ordered and self.time - self.stay.start > timedelta(hours=20):
            self.stay.order("Radiology", "CT Scan", self.stay.at(hours=1), canceled=self.stay.at(hours=4))
        self.stay.image(time=self.time, ordered=ordered, **wording.SCANS[self.problem] | report)
        if self.problem == "cellulitis":
            self.stay.write("course", wording.CHEST_PAIN, title="Chest pain")
        self.values["ct_time"] = self.time

    def run_again(self, hour: float) -> None:
        self.stay.image("cta_chest", self.at(hour), indication=wording.SECOND_SCAN)
        self.stay.write("course", wording.CHEST_PAIN, title="Chest pain")

    def routine(self, hour: float, first: float, last: float) -> float:
        """Return the hour of the routine draw nearest to this one, or this one if none is from `first` to `last`."""
        hours = [
            (time - self.time) / timedelta(hours=1) for time in self.stay.routine_draws(self.at(first), self.at(last))
        ]
        return min(hours, key=lambda each: abs(each - hour), default=hour)

    def draw(self, hour: float, above: float = 0, **how: Any) -> float:
        value = round(self.level + above, 1)
        self.stay.lab("creatinine", self.at(hour), value, **how)
        return value

    def keep(self, first: float | None, last: float, low: float, high: float) -> None:
        """Keep routine results this far above the usual level, between these hours from the scan."""
        start = datetime.min if first is None else self.at(first)
        self.stay.keep("creatinine", self.level + low, self.level + high, start=start, end=self.at(last))

    def steady_before(self, hour: float = 0) -> None:
        """Make the last result up to that hour the usual level, with none below it."""
        self.keep(None, hour, 0, 0.1)
        last = (
            self.routine(hour, hour - 30, hour)
            if self.stay.routine_draws(self.at(hour - 30), self.at(hour))
            else hour - 3
        )
        self.values["pre_scan_creatinine"] = self.draw(last)

    def peak(self, rise: float, hour: float | None = None, *, since: float = 0) -> float:
        """Add a result this far above the usual level. Routine ones climb towards it, and stay below it."""
        hour = self.routine(self.peak_hour + since, since + 14, since + self.window - 1) if hour is None else hour
        self.keep(since, since + self.settings.oncology_window_hours + 1, -0.1, max(0, rise - 0.1))
        return self.draw(hour, rise)

    def course(self, rise: float) -> None:
        self.steady_before()
        self.values["peak_creatinine"] = self.peak(rise)
        self.ensure_late_result()

    def ensure_late_result(self, since: float = 0) -> None:
        if not self.stay.routine_draws(self.at(since + self.settings.late_hours + 2), self.at(since + self.window - 2)):
            self.draw(since + self.window - 0.7)

    def visit(self, days_before: float, creatinine: float) -> None:
        day = self.time - timedelta(days=days_before)
        self.patient.clinic(day.replace(hour=9 + int(days_before) % 7), creatinine=round(creatinine, 1))

    def plan(self, **values: Any) -> Plan:
        return Plan(self.stay, self.values | values)


@twins(
    "Whether creatinine rose by the revised amount, or by just less.",
    hazards=("amendment", "order_vs_done", "lookalike_item", "billing_code"),
    rise_at_threshold="yes",
    rise_just_short=("no", "billing_code"),
)
def revised_rise(patient: Patient, variant: str) -> Plan:
    scan = Scan(patient, era="after")
    scan.run()
    scan.course(scan.rise - 0.1 * (variant == "rise_just_short"))
    return scan.plan()


@twins(
    "Whether the scan ran before midnight on the eve of the revision, or after it.",
    hazards=("amendment", "order_vs_done", "window_edge", "negated_mention"),
    scan_before_revision=("yes", "misread_note"),
    scan_after_revision=("no", "order_as_done"),
)
def eve_of_revision(patient: Patient, variant: str) -> Plan:
    scan = Scan(patient, era="eve")
    midnight = datetime.combine(patient.settings.revised_from, datetime.min.time())
    minutes, scan.time = patient.between(25, 55), midnight
    scan.stay.skip(*CHEMISTRY, start=scan.at(-1), end=scan.at(1))
    scan.steady_before(-1.1)
    scan.values["peak_creatinine"] = scan.peak(scan.rise, scan.routine(scan.peak_hour, 14, scan.window - 2))
    scan.ensure_late_result()
    scan.time = midnight + timedelta(minutes=minutes if variant == "scan_after_revision" else -minutes)
    scan.run()
    return scan.plan()


@twins(
    "Whether an old summary shows that the patient gave a kidney, or only offered to.",
    hazards=("amendment", "distant_note", "no_key_word", "passing_mention", "order_vs_done"),
    large=True,
    gave_a_kidney="yes",
    only_offered_a_kidney=("no", "misread_note"),
)
def kidney_donor(patient: Patient, variant: str) -> Plan:
    patient.lacks("pyelonephritis")
    scan = Scan(patient, era="after", problem=patient.choose("pneumonia", "cellulitis"))
    for stay in scan.history:
        stay.skip("ct_abdomen*", "us_renal", "us_abdomen")
    old, is_single = scan.history[int(patient.between(4, 15))], variant == "gave_a_kidney"
    old.write("hpi", wording.DONATED if is_single else wording.DID_NOT_DONATE, in_passing=True)
    scan.run()
    scan.course(patient.settings.rise)
    return scan.plan(single_kidney=is_single)


@twins(
    "Whether the patient moved to the oncology unit just before the scan, or just after it.",
    hazards=("amendment", "window_edge", "order_vs_done", "lookalike_item"),
    on_oncology_unit=("yes", "outside_window"),
    moved_after_the_scan="no",
)
def oncology_unit(patient: Patient, variant: str) -> Plan:
    patient.has("lymphoma")
    scan = Scan(patient, problem="pneumonia", hours=(30, 44))
    hours, is_there = patient.between(1, 3, 1), variant == "on_oncology_unit"
    scan.stay.service("OMED", scan.at(-4))
    scan.stay.transfer(ONCOLOGY, scan.at(-hours if is_there else hours))
    scan.run()
    scan.steady_before()
    scan.ensure_late_result()
    close = patient.settings.oncology_window_hours
    scan.keep(0, scan.window, 0, 0.1)
    scan.keep(scan.window, close + 1, 0, scan.rise)
    scan.draw(
        scan.routine(close, scan.window + 2, close - 1) if close - scan.window > 30 else close - 3, scan.rise + 0.1
    )
    return scan.plan(on_oncology_unit=is_there)


@twins(
    "Whether the laboratory confirmed the one raised result, or made it void.",
    hazards=("void_result", "copied_forward", "lookalike_item", "order_vs_done"),
    large=True,
    rise_confirmed=("yes", "misread_note"),
    rise_void=("no", "void_result"),
)
def doubted_result(patient: Patient, variant: str) -> Plan:
    scan = Scan(patient, kidneys="ckd3", level=patient.between(1.5, 1.8, 1))
    entry = patient.wording(wording.DIALYSIS_IN_THE_LIST)
    for stay in [scan.stay, *scan.history[:5]]:
        stay.write("pmh", entry)
    scan.stay.write("hpi", wording.DIALYSIS_ENDED, in_passing=True)
    scan.run()
    scan.steady_before()
    scan.keep(0, patient.settings.oncology_window_hours + 1, -0.1, 0.1)
    hour, is_void = scan.routine(14, 4, patient.settings.late_hours - 1), variant == "rise_void"
    scan.draw(hour, scan.rise + 0.1, spurious=True, doubt="mislabeled" if is_void else "cleared")
    scan.ensure_late_result()
    return scan.plan(on_dialysis=False)


@twins(
    "Whether the first raised creatinine was drawn just after the scan, or just before it and reported after.",
    hazards=("draw_vs_result", "order_vs_done", "billing_code", "window_edge"),
    drawn_after_the_scan="yes",
    drawn_before_the_scan=("no", "wrong_baseline"),
)
def rise_around_the_scan(patient: Patient, variant: str) -> Plan:
    scan = Scan(patient, hours=(40, 60))
    hours, rise = patient.between(0.3, 0.6, 1), scan.rise + 0.1
    scan.run()
    scan.stay.skip(*CHEMISTRY, start=scan.at(-14), end=scan.at(1))
    scan.steady_before(-14.1)
    is_after = variant == "drawn_after_the_scan"
    raised = scan.draw(hours if is_after else -hours, rise, reported=scan.at(1.4))
    scan.keep(0, patient.settings.oncology_window_hours + 1, rise - 0.1, rise + 0.1)
    return scan.plan(pre_scan_creatinine=scan.level if is_after else raised)


@twins(
    "Whether the first CT report is of images from another hospital, so that the later CT is the index scan.",
    hazards=("passing_mention", "other_encounter", "billing_code", "window_edge"),
    first_report_is_an_outside_read="yes",
    first_scan_made_here=("no", "wrong_anchor"),
)
def outside_images(patient: Patient, variant: str) -> Plan:
    scan = Scan(patient, problem="pancreatitis", hours=(2, 6))
    second, is_outside = patient.settings.oncology_window_hours + 6, variant == "first_report_is_an_outside_read"
    scan.run(technique=wording.MADE_ELSEWHERE if is_outside else wording.MADE_HERE)
    scan.run_again(second)
    scan.steady_before(second)
    scan.ensure_late_result()
    peak = scan.peak(scan.rise + 0.2, since=second)
    return Plan(
        scan.stay, {"ct_time": scan.at(second), "peak_creatinine": peak} if is_outside else {"ct_time": scan.time}
    )


@twins(
    "Whether a small rise brought a low creatinine to the multiple of its recent low.",
    hazards=("calculation", "amendment", "order_vs_done", "lookalike_item"),
    ratio_at_threshold="yes",
    ratio_just_short="no",
)
def relative_rise(patient: Patient, variant: str) -> Plan:
    patient.describe(sex="F", weight=patient.between(43, 48))
    patient.lacks("obesity", "sleep_apnea")
    scan = Scan(patient, 0.5, era="after", hours=(50, 70))
    rise = math.ceil(round(5 * patient.settings.ratio, 2)) / 10 - 0.5 - 0.1 * (variant == "ratio_just_short")
    scan.run()
    scan.keep(None, 0, 0, 0.1)
    low = scan.draw(scan.routine(-48, -70, -32))
    before = scan.draw(scan.routine(0, -30, 0), 0.2 if patient.settings.ratio > 1.6 else 0.1)
    scan.ensure_late_result()
    return scan.plan(recent_low=low, pre_scan_creatinine=before, peak_creatinine=scan.peak(rise))


@twins(
    "Whether creatinine rose after a scan in the ED, or only after the next one.",
    hazards=("unlinked_row", "window_edge", "billing_code", "lookalike_item"),
    large=True,
    rise_after_first_scan="yes",
    rise_after_second_scan=("no", "wrong_anchor"),
)
def two_scans(patient: Patient, variant: str) -> Plan:
    scan = Scan(patient, problem="pneumonia")
    scan.time = scan.stay.arrival + (scan.stay.start - scan.stay.arrival) * 0.7
    scan.time, second = scan.time.replace(second=0, microsecond=0), scan.window + patient.between(3, 8)
    since = 0 if variant == "rise_after_first_scan" else second
    scan.run()
    scan.run_again(second)
    scan.steady_before()
    scan.keep(0, since, 0, 0.1)
    scan.ensure_late_result()
    scan.peak(scan.rise + patient.between(0.1, 0.4, 1), since=since)
    return scan.plan()


@twins(
    "Whether the addendum to the only CT report withdraws it.",
    hazards=("addendum", "copied_forward", "order_vs_done", "billing_code"),
    report_stands="yes",
    report_withdrawn=("lack_of_data", "order_as_done"),
)
def withdrawn_report(patient: Patient, variant: str) -> Plan:
    scan, stands = Scan(patient, problem="cellulitis"), variant == "report_stands"
    scan.run(
        addendum=wording.REPORT_STANDS if stands else wording.REPORT_WITHDRAWN, addendum_hours=patient.between(260, 300)
    )
    scan.course(scan.rise + patient.between(0.1, 0.3, 1))
    return scan.plan() if stands else Plan(scan.stay, {"ct_time": None})


@twins(
    "Whether the last clinic creatinine is recent enough, when the only later ones are from another admission.",
    hazards=("other_encounter", "silent_gap", "unlinked_row", "window_edge"),
    large=True,
    clinic_result_recent="yes",
    clinic_result_too_old=("lack_of_data", "wrong_baseline"),
)
def clinic_baseline(patient: Patient, variant: str) -> Plan:
    days, margin = patient.settings.clinic_days, patient.between(4, 12)
    scan = Scan(patient, hours=(1, 3), clear_days=days + 30)
    patient.admit("gastroenteritis", start=scan.stay.start - timedelta(days=patient.between(30, 60)), days=3)
    scan.visit(days - margin if variant == "clinic_result_recent" else days + margin, scan.level)
    scan.run()
    scan.stay.skip(*CHEMISTRY, end=scan.time)
    scan.keep(0, 13, 0, 0.1)
    scan.draw(scan.routine(3, 0.5, 12))
    peak = scan.peak(scan.rise + patient.between(0.1, 0.3, 1))
    return scan.plan(
        pre_scan_creatinine=scan.level if variant == "clinic_result_recent" else None, peak_creatinine=peak
    )


@twins(
    "Whether the only late creatinine stands, or is void.",
    hazards=("void_result", "silent_gap", "draw_vs_result", "lookalike_item"),
    late_result_stands="no",
    late_result_void=("lack_of_data", "void_result"),
)
def late_result(patient: Patient, variant: str) -> Plan:
    scan, late, stands = Scan(patient), patient.settings.late_hours, variant == "late_result_stands"
    scan.run()
    scan.steady_before()
    scan.keep(0, patient.settings.oncology_window_hours + 1, 0, 0.1)
    scan.stay.skip(*CHEMISTRY, start=scan.at(late - 4), end=scan.at(scan.window + 2))
    scan.draw(late - patient.between(0.5, 0.9, 1), 0.1, reported=scan.at(late + 0.6))
    scan.draw(
        scan.routine(scan.window - 3, late + 2, scan.window - 1),
        -0.1,
        spurious=True,
        doubt="cleared" if stands else "diluted",
    )
    return scan.plan(late_result=stands)


@twins(
    "Whether the clinic's check after discharge came within the observation period.",
    hazards=("unlinked_row", "window_edge", "silent_gap", "other_encounter"),
    large=True,
    checked_after_discharge=("no", "outside_window"),
    checked_too_late="lack_of_data",
)
def scan_before_discharge(patient: Patient, variant: str) -> Plan:
    scan, in_time = Scan(patient), variant == "checked_after_discharge"
    # The clinic is open when the period closes.
    scan.time = scan.stay.end.replace(hour=13) - timedelta(hours=scan.window % 24)
    scan.time -= timedelta(days=scan.time > scan.stay.end - timedelta(hours=2))
    scan.run()
    scan.steady_before()
    scan.stay.skip(*CHEMISTRY, start=scan.at(patient.settings.late_hours - 1))
    scan.keep(0, scan.window, 0, 0.1)
    scan.stay.write("transitional", wording.LABS_AFTER_DISCHARGE)
    hours = patient.between(1, 3, 1)
    patient.clinic(scan.at(scan.window + (-hours if in_time else hours)), creatinine=round(scan.level + 0.1, 1))
    return scan.plan(late_result=in_time)


@twins(
    "Whether the peritoneal catheter was in nightly use, or had yet to be used.",
    hazards=("no_key_word", "passing_mention", "negated_mention", "order_vs_done"),
    dialysis_only_planned=("yes", "misread_note"),
    dialysis_begun="medically_ambiguous",
)
def home_dialysis(patient: Patient, variant: str) -> Plan:
    scan, begun = (
        Scan(patient, patient.between(3.8, 4.4, 1), problem="cellulitis", kidneys="ckd5"),
        variant == "dialysis_begun",
    )
    scan.stay.write("course", wording.EXCHANGES if begun else wording.NO_EXCHANGES_YET, under="tape_dermatitis")
    scan.run()
    scan.course(patient.between(0.7, 1.1, 1))
    return scan.plan(on_dialysis=begun)


@twins(
    "Whether a creatinine that was rising before the scan went on rising by as much again.",
    hazards=("calculation", "amendment", "billing_code", "order_vs_done"),
    rise_levelled_off=("no", "wrong_baseline"),
    rise_went_on=("medically_ambiguous", "wrong_baseline"),
)
def already_rising(patient: Patient, variant: str) -> Plan:
    scan = Scan(patient, era="after", hours=(66, 84))
    first, more = scan.rise + 0.1, patient.between(0.1, 0.3, 1)
    scan.run()
    scan.keep(None, -45, 0, 0.1)
    low = scan.draw(scan.routine(-55, -84, -46))
    scan.keep(-45, 0, 0, first)
    before = scan.draw(scan.routine(0, -30, 0), first)
    scan.keep(0, scan.window, first - 0.1, math.inf)
    peak = scan.peak(first + (scan.rise + more if variant == "rise_went_on" else 0.2))
    return scan.plan(recent_low=low, pre_scan_creatinine=before, peak_creatinine=peak)
