"""Writes imaging orders, radiology reports and microbiology cultures."""

from __future__ import annotations

from datetime import timedelta

from .markup import mark
from .patient_draft import CultureResult, ImagingStudy, Passage
from .row_collector import AdmissionWriter, Note
from .stay import Stay
from .text_formatting import finish_note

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
    stay = Stay(writer.patient, draft)
    for imaging in problem.imaging:
        time = draft.arrival + timedelta(minutes=rng.randint(f"scan {imaging.exam}", 80, 145))
        if time < draft.end and not draft.skipped(imaging.exam, time):
            shown = [mark("problem_imaging", draft.problem_key, wording) for wording in imaging.impression]
            stay.image(imaging.exam, time, findings=imaging.findings, impression=shown)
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
    parts = {part: mark("imaging_finding", part, text) for part, text in study.findings.items()}
    if len(parts) > 5:
        findings = "\n\n".join(f"{part.upper().replace('_', ' ')}: {text}" for part, text in parts.items())
    else:
        findings = "  ".join(parts.values())
    indication = (
        study.indication[0].lower() + study.indication[1:] if study.indication[1:2].islower() else study.indication
    )
    who = rng.fill_template(["___ year old {man}", "History: ___" + writer.patient.sex], stay.words)
    comparison = f"{exam.short} dated ___." if earlier else rng.fill_template(["None.", "None available."], {})
    sections = [
        f"EXAMINATION:  {exam.name}",
        f"INDICATION:  {who} with {mark('indication', exam.name, indication)}",
        f"TECHNIQUE:  {mark('technique', exam.name, study.technique)}",
        f"COMPARISON:  {comparison}",
        f"FINDINGS:\n\n{findings}",
        f"IMPRESSION:\n\n{mark('impression', exam.name, study.impression.text)}\n",
    ]
    read = study.read or study.time + timedelta(minutes=rng.randint("read", 25, 200))
    text, spans = finish_note("\n\n".join(sections), 78)
    row = {"hadm_id": writer.hadm_id_at(study.time), "note_type": "RR", "charttime": study.time}
    details, passages = {"exam_name": exam.name}, [study.impression]
    report = writer.add_note(Note("radiology_notes", row | {"storetime": read, "text": text}, details, spans, passages))

    addendum = study.addendum
    if addendum is None and rng.chance("addendum", 0.12):
        harmless = Passage(rng.fill_template(writer.catalog.phrases.report_addenda, stay.words))
        addendum = read + timedelta(minutes=rng.randint("added", 60, 900)), harmless
    if addendum:
        text, spans = finish_note(f"ADDENDUM:  {addendum[1].text}\n", 78)
        row |= {"note_type": "AR", "storetime": max(read, addendum[0]), "text": text}
        writer.add_note(Note("radiology_notes", row, {}, spans, parent=report))


def _write_culture(writer: AdmissionWriter, culture: CultureResult) -> None:
    known = writer.catalog.microbiology
    specimen = known.specimens[culture.specimen]
    row = {
        "hadm_id": writer.hadm_id_at(culture.time),
        "micro_specimen_id": next(writer.ids),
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
        writer.add("microbiologyevents", **row, comments=culture.comment or "NO GROWTH.  ")
        return
    row |= {"org_itemid": known.organisms[culture.organism], "org_name": culture.organism, "isolate_num": 1}
    row["comments"] = culture.comment
    if not culture.panel:
        writer.add("microbiologyevents", **row)
    for antibiotic, verdict in culture.panel.items():
        # Klebsiella is always resistant to ampicillin, so a laboratory does not report it.
        if antibiotic == "AMPICILLIN" and culture.organism.startswith("KLEBSIELLA"):
            continue
        comparison, dilution = _DILUTIONS[verdict]
        tested = {"ab_itemid": known.antibiotics[antibiotic], "ab_name": antibiotic, "interpretation": verdict}
        dilutions = {"dilution_comparison": comparison, "dilution_value": dilution}
        writer.add("microbiologyevents", **row, **tested, **dilutions, dilution_text=f"{comparison}{dilution:g}")
