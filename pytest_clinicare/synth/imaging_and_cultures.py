"""Writes imaging and cultures."""

from __future__ import annotations

from datetime import timedelta

from .patient_draft import Growth, Study
from .row_collector import Sheet
from .stay import Stay
from .text_formatting import wrap

_GRAM_NEGATIVE = (
    "CEFAZOLIN",
    "CEFEPIME",
    "CEFTRIAXONE",
    "CIPROFLOXACIN",
    "GENTAMICIN",
    "MEROPENEM",
    "PIPERACILLIN/TAZO",
)
_DILUTIONS = {"S": ("<=", 1.0), "I": ("=", 16.0), "R": ("=>", 32.0)}


def plan_workup(sheet: Sheet) -> None:
    """Adds the imaging, culture and operation that the presenting problem brings, as far as they are not skipped."""
    draft, problem, dice = sheet.stay, sheet.stay.problem, sheet.stay.dice
    stay = Stay(sheet.ledger.patient, draft)
    for imaging in problem.imaging:
        time = draft.arrival + timedelta(minutes=dice.whole(f"scan {imaging.exam}", 80, 145))
        if time < draft.end and not draft.skipped(imaging.exam, time):
            stay.image(imaging.exam, time, findings=imaging.findings, impression=imaging.impression)
    draft.words["organism"] = "the likely organisms"
    if culture := problem.culture:
        time = draft.arrival + timedelta(minutes=dice.whole("culture", 25, 55))
        if not draft.skipped(culture.specimen, time):
            organism = dice.pick("organism", culture.organisms) if culture.organisms else None
            panel = {"AMPICILLIN": dice.pick("ampicillin", "SR")} | dict.fromkeys(_GRAM_NEGATIVE, "S")
            stay.culture(culture.specimen, time, organism, panel if organism else None)
            draft.words["organism"] = (organism or "the likely organisms").capitalize()
    if problem.procedure and not draft.skipped("procedure"):
        time = min(draft.end, draft.start + timedelta(hours=2 if problem.elective else 16))
        draft.procedures.append((problem.procedure, time))


def write_studies(sheet: Sheet) -> None:
    stay = sheet.stay
    for study in sorted(stay.studies, key=lambda study: study.time):
        if study.ordered:
            sheet.order(study.ordered, "Radiology", study.exam.order)
        if study.reported:
            _write_report(sheet, study)
    for growth in stay.cultures:
        _write_culture(sheet, growth)


def _write_report(sheet: Sheet, study: Study) -> None:
    stay, exam = sheet.stay, study.exam
    dice = stay.dice.on("report", exam.name, study.indication)
    earlier = any(other.exam is exam and other.reported and other.time < study.time for other in stay.studies)
    if len(study.findings) > 5:
        findings = "\n\n".join(f"{part.upper().replace('_', ' ')}: {text}" for part, text in study.findings.items())
    else:
        findings = "  ".join(study.findings.values())
    who = dice.say(["___ year old {man}", "History: ___" + sheet.ledger.patient.sex], stay.words)
    sections = [
        f"EXAMINATION:  {exam.name}",
        f"INDICATION:  {who} with {study.indication[0].lower()}{study.indication[1:]}",
        f"TECHNIQUE:  {dice.say(exam.technique, stay.words)}",
        f"COMPARISON:  {exam.short + ' dated ___.' if earlier else dice.say(['None.', 'None available.'], {})}",
        f"FINDINGS:\n\n{findings}",
        f"IMPRESSION:\n\n{study.impression.text}\n",
    ]
    note = sheet.add(
        "radiology_notes",
        hadm_id=sheet.hadm_id_at(study.time),
        note_type="RR",
        charttime=study.time,
        storetime=study.time + timedelta(minutes=dice.whole("read", 25, 200)),
        text=wrap("\n\n".join(sections), 78),
    )
    detail = sheet.add("radiology_detail", field_name="exam_name", field_value=exam.name, field_ordinal=1)
    sheet.ledger.link(detail, note, "note_id")
    sheet.ledger.passages.append((note, study.impression))


def _write_culture(sheet: Sheet, growth: Growth) -> None:
    known = sheet.ledger.catalog.microbiology
    specimen = known.specimens[growth.specimen]
    row = {
        "hadm_id": sheet.hadm_id_at(growth.time),
        "micro_specimen_id": sheet.ledger.patient.ids.new(),
        "chartdate": growth.time.replace(hour=0, minute=0),
        "charttime": growth.time,
        "spec_itemid": specimen.itemid,
        "spec_type_desc": specimen.name,
        "test_seq": 1,
        "storedate": growth.reported.replace(hour=0, minute=0),
        "storetime": growth.reported,
        "test_itemid": specimen.test[0],
        "test_name": specimen.test[1],
    }
    if growth.organism is None:
        sheet.add("microbiologyevents", **row, comments="NO GROWTH.  ")
        return
    row |= {"org_itemid": known.organisms[growth.organism], "org_name": growth.organism, "isolate_num": 1}
    if not growth.panel:
        sheet.add("microbiologyevents", **row)
    for antibiotic, verdict in growth.panel.items():
        comparison, dilution = _DILUTIONS[verdict]
        tested = {"ab_itemid": known.antibiotics[antibiotic], "ab_name": antibiotic, "interpretation": verdict}
        dilutions = {"dilution_comparison": comparison, "dilution_value": dilution}
        sheet.add("microbiologyevents", **row, **tested, **dilutions, dilution_text=f"{comparison}{dilution:g}")
