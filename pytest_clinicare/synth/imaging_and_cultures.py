"""Writes imaging orders, radiology reports and microbiology cultures."""

from __future__ import annotations

from datetime import timedelta

from .patient_draft import CultureResult, ImagingStudy
from .row_collector import AdmissionWriter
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


def plan_workup(writer: AdmissionWriter) -> None:
    """Add the presenting problem's imaging, culture and operation, except those that the scenario skips."""
    draft, problem, rng = writer.stay, writer.stay.problem, writer.stay.rng
    stay = Stay(writer.collector.patient, draft)
    for imaging in problem.imaging:
        time = draft.arrival + timedelta(minutes=rng.randint(f"scan {imaging.exam}", 80, 145))
        if time < draft.end and not draft.skipped(imaging.exam, time):
            stay.image(imaging.exam, time, findings=imaging.findings, impression=imaging.impression)
    draft.words["organism"] = "the likely organisms"
    if culture := problem.culture:
        time = draft.arrival + timedelta(minutes=rng.randint("culture", 25, 55))
        if not draft.skipped(culture.specimen, time):
            organism = rng.choice("organism", culture.organisms) if culture.organisms else None
            panel = {"AMPICILLIN": rng.choice("ampicillin", "SR")} | dict.fromkeys(_GRAM_NEGATIVE, "S")
            stay.culture(culture.specimen, time, organism, panel if organism else None)
            draft.words["organism"] = (organism or "the likely organisms").capitalize()
    if problem.procedure and not draft.skipped("procedure"):
        time = min(draft.end, draft.start + timedelta(hours=2 if problem.elective else 16))
        draft.procedures.append((problem.procedure, time))


def write_imaging_and_cultures(writer: AdmissionWriter) -> None:
    stay = writer.stay
    for study in sorted(stay.studies, key=lambda study: study.time):
        if study.ordered:
            writer.order(study.ordered, "Radiology", study.exam.order)
        if study.reported:
            _write_report(writer, study)
    for culture in stay.cultures:
        _write_culture(writer, culture)


def _write_report(writer: AdmissionWriter, study: ImagingStudy) -> None:
    stay, exam = writer.stay, study.exam
    rng = stay.rng.child("report", exam.name, study.indication)
    earlier = any(other.exam is exam and other.reported and other.time < study.time for other in stay.studies)
    if len(study.findings) > 5:
        findings = "\n\n".join(f"{part.upper().replace('_', ' ')}: {text}" for part, text in study.findings.items())
    else:
        findings = "  ".join(study.findings.values())
    who = rng.fill_template(["___ year old {man}", "History: ___" + writer.collector.patient.sex], stay.words)
    comparison = f"{exam.short} dated ___." if earlier else rng.fill_template(["None.", "None available."], {})
    sections = [
        f"EXAMINATION:  {exam.name}",
        f"INDICATION:  {who} with {study.indication[0].lower()}{study.indication[1:]}",
        f"TECHNIQUE:  {rng.fill_template(exam.technique, stay.words)}",
        f"COMPARISON:  {comparison}",
        f"FINDINGS:\n\n{findings}",
        f"IMPRESSION:\n\n{study.impression.text}\n",
    ]
    note = writer.add(
        "radiology_notes",
        hadm_id=writer.hadm_id_at(study.time),
        note_type="RR",
        charttime=study.time,
        storetime=study.time + timedelta(minutes=rng.randint("read", 25, 200)),
        text=wrap("\n\n".join(sections), 78),
    )
    detail = writer.add("radiology_detail", field_name="exam_name", field_value=exam.name, field_ordinal=1)
    writer.collector.link(detail, note, "note_id")
    writer.collector.passages.append((note, study.impression))


def _write_culture(writer: AdmissionWriter, culture: CultureResult) -> None:
    known = writer.collector.catalog.microbiology
    specimen = known.specimens[culture.specimen]
    row = {
        "hadm_id": writer.hadm_id_at(culture.time),
        "micro_specimen_id": writer.collector.patient.ids.new(),
        "chartdate": culture.time.replace(hour=0, minute=0),
        "charttime": culture.time,
        "spec_itemid": specimen.itemid,
        "spec_type_desc": specimen.name,
        "test_seq": 1,
        "storedate": culture.reported.replace(hour=0, minute=0),
        "storetime": culture.reported,
        "test_itemid": specimen.test[0],
        "test_name": specimen.test[1],
    }
    if culture.organism is None:
        writer.add("microbiologyevents", **row, comments="NO GROWTH.  ")
        return
    row |= {"org_itemid": known.organisms[culture.organism], "org_name": culture.organism, "isolate_num": 1}
    if not culture.panel:
        writer.add("microbiologyevents", **row)
    for antibiotic, verdict in culture.panel.items():
        comparison, dilution = _DILUTIONS[verdict]
        tested = {"ab_itemid": known.antibiotics[antibiotic], "ab_name": antibiotic, "interpretation": verdict}
        dilutions = {"dilution_comparison": comparison, "dilution_value": dilution}
        writer.add("microbiologyevents", **row, **tested, **dilutions, dilution_text=f"{comparison}{dilution:g}")
