"""Plans an admission's background drugs, and writes medication orders, doses and the ED's list of home drugs."""

from __future__ import annotations

import functools
import zlib
from datetime import datetime, timedelta

from ..ehr.concepts import was_given
from .clinical_catalog import Drug
from .icu import write_icu_event
from .patient_draft import Dose, IcuEvent, MedicationOrder
from .row_collector import AdmissionWriter
from .schedule import HOUR, MINUTE, as_datetime, dose_times, doses_a_day, seconds

_ANTICOAGULANTS = {"warfarin", "apixaban", "rivaroxaban", "dabigatran", "enoxaparin", "heparin_sc", "heparin_iv"}
_AS_NEEDED = ("acetaminophen", "senna", "ondansetron", "polyethylene_glycol")
_LONGEST_COURSE = timedelta(days=7)


def _weighted(usual: str, **others: int) -> list[str]:
    """Return 256 statuses, in which each of the others stands as often as its weight."""
    rare = [status for status, weight in others.items() for _ in range(weight)]
    return [*rare, *[usual] * (256 - len(rare))]


_ELSEWHERE = " in Other Location"
_STATUSES = {
    "dose": _weighted(
        "Administered", **{"Not Given": 11, "Hold Dose": 2, "Delayed Administered": 6, f"Administered{_ELSEWHERE}": 1}
    ),
    "flush": _weighted("Flushed", **{"Not Flushed": 60, "Delayed Flushed": 3, f"Flushed{_ELSEWHERE}": 3}),
    "sliding_scale": _weighted("Administered", **{"Not Given per Sliding Scale": 120, "Not Given": 6}),
    "patch": _weighted(
        "Applied",
        **{"Assessed": 60, "Removed": 40, "Not Applied": 25, "Removed Existing / Applied New": 10},
        **{"Not Assessed": 5, "Not Removed": 5},
    ),
    "infusion": _weighted(
        "Confirmed", **{"Infusion Reconciliation": 30, "Not Confirmed": 12, "Delayed Confirmed": 5, "Rate Change": 5}
    ),
}
_INFUSION_ENDS = ("Stopped", "Stopped", "Stopped - Unscheduled", "Stopped As Directed", f"Stopped{_ELSEWHERE}")
_ADMINISTRATION_TYPES = {
    "dose": "Standard Maintenance Medication",
    "flush": "IV Flush",
    "sliding_scale": "Insulin SC Sliding Scale",
    "patch": "Transdermal Patch",
    "infusion": "IV Infusion",
}
_ORDER = "poe_seq pharmacy_id starttime stoptime route doses_per_24_hrs"
_PRESCRIPTION = (
    f"{_ORDER} order_provider_id dose_val_rx form_val_disp drug_type drug gsn ndc prod_strength dose_unit_rx"
    " form_unit_disp"
)
_PHARMACY = f"{_ORDER} medication proc_type status entertime verifiedtime frequency dispensation"
_EMAR = "emar_seq charttime event_txt scheduletime storetime poe_seq pharmacy_id medication"
_DUE = "emar_seq complete_dose_not_given administration_type dose_due dose_due_unit"
_GIVEN = "emar_seq dose_given parent_field_ordinal pharmacy_id dose_given_unit product_unit product_description route"
_DILUENT = ("100", None, "BASE", "0.9% Sodium Chloride", None, "0", None, "mL", None)


def is_held(writer: AdmissionWriter, drug: str) -> bool:
    """Return whether the background gives no dose of the drug in this admission."""
    return drug in writer.stay.problem.holds or writer.stay.skipped(drug)


def plan_medications(writer: AdmissionWriter) -> None:
    """Add background orders to the scenario's: the treatment of each problem, home drugs and routine ward drugs."""
    stay, rng, drugs, home = writer.stay, writer.stay.rng, writer.catalog.drugs, writer.profile.home
    for choices in stay.problem.drugs:
        allowed = [drug for drug in choices if not is_held(writer, drug)]
        if drug := rng.choice(f"treatment {choices}", allowed or [""]):
            writer.treatment.append(drug)
    planted = {medication.drug for medication in stay.medications}
    groups = {drugs[drug].group for drug in writer.treatment if drug not in home}
    writer.replaced = [drug for drug in home if drugs[drug].group in groups]
    rolls = zip(drugs.items(), rng.rolls("routine drugs", len(drugs)), strict=True)
    routine = [key for (key, drug), roll in rolls if roll < 256 * drug.routine]
    if not _ANTICOAGULANTS & {*home, *writer.treatment, *planted}:
        routine.append("heparin_sc")

    onsets: dict[str, datetime | None] = dict.fromkeys([*home, *routine])
    for key, onset in stay.side_problems.items():
        chosen = (rng.choice(f"for {key} {choices}", choices) for choices in writer.catalog.side_problems[key].drugs)
        writer.side_drugs[key] = list(filter(None, chosen))
        onsets |= {drug: onset for drug in writer.side_drugs[key] if drug not in home}
    onsets |= {drug: stay.arrival for drug in writer.treatment if drug not in home}
    writer.medications += stay.medications
    for drug, onset in onsets.items():
        if not is_held(writer, drug) and drug not in writer.replaced:
            _plan_order(writer, drug, onset)


def _plan_order(writer: AdmissionWriter, drug: str, onset: datetime | None) -> None:
    """Add an order for a problem that began at `onset`, or else one that stands for the whole admission."""
    stay, spec, home = writer.stay, writer.catalog.drugs[drug], writer.profile.home
    placed, first, last = stay.rng.rolls(f"order {drug}", 3)
    frequency = "PRN" if drug in _AS_NEEDED and drug not in home and not onset else spec.frequency
    ordered = (onset or stay.start) + timedelta(minutes=60 + placed // 5)
    start = ordered + timedelta(minutes=10 + first // 10)
    stop = min(stay.end, start + _LONGEST_COURSE) if onset else stay.end
    if onset and drug not in writer.treatment and last < 150:
        stop = min(stop, start + timedelta(hours=20 + last // 3))
    if start >= stop:
        return
    times = dose_times(stay.rng, drug, frequency, seconds(start), seconds(stop), at_once=bool(onset))
    if stay.may_skip(drug):
        times = [time for time in times if not stay.skipped(drug, as_datetime(time))]
    known = _STATUSES[spec.charted_as]
    statuses = [known[-1], *(known[roll] for roll in stay.rng.rolls(f"status {drug}", len(times)))]
    if spec.charted_as == "infusion":
        statuses[0] = "Started"
        statuses[len(times) - 1 or 1] = _INFUSION_ENDS[last % len(_INFUSION_ENDS)]
    dose = home.get(drug) or writer.patient.rng.choice(f"dose {drug}", spec.doses)
    writer.medications.append(MedicationOrder(drug, dose, frequency, ordered, stop, tuple(map(Dose, times, statuses))))


@functools.lru_cache(maxsize=1024)
def _gsn_and_ndc(name: str) -> tuple[str, str]:
    """Return a made-up gsn and ndc, the same for every patient, with the leading zeros that real ones have."""
    number = zlib.crc32(name.encode())
    return f"{number % 80_000:06d}", f"00{number % 10**9:09d}"


def write_medications(writer: AdmissionWriter) -> None:
    stay = writer.stay
    for medication in writer.medications:
        drug = writer.catalog.drugs[medication.drug]
        keys = _write_order(writer, medication, drug)
        if "emar" not in stay.omitted:
            _write_emar(writer, medication, drug, keys)
        _write_other_records(writer, medication, drug)
    if stay_id := stay.ed_stay_id:
        for number, (time, name) in enumerate(sorted(stay.dispensed), 1):
            gsn = _gsn_and_ndc(name)[0]
            writer.add("ed_pyxis", stay_id=stay_id, charttime=time, med_rn=number, name=name, gsn_rn=1, gsn=gsn)
        listed = writer.rows("medrecon", "stay_id charttime name gsn ndc etc_rn etccode etcdescription")
        time = seconds(stay.arrival) + stay.rng.randint("medrecon", 10, 50) * MINUTE
        for drug in map(writer.catalog.drugs.__getitem__, writer.profile.home):
            group = f"{zlib.crc32(drug.group.encode()) % 7000:08d}", drug.group
            listed.append((stay_id, time, drug.name.lower(), *_gsn_and_ndc(drug.name), 1, *group))


def _write_order(writer: AdmissionWriter, medication: MedicationOrder, drug: Drug) -> tuple[int, int]:
    """Write an order to poe, prescriptions and pharmacy, and return its key in poe and its pharmacy_id."""
    stay, frequency = writer.stay, medication.frequency
    start, stop = ordered, ends = seconds(medication.ordered), seconds(min(stay.end, medication.stop))
    is_stopped = medication.stop < stay.end and frequency != "ONCE"
    keys = writer.order(ordered, "Medications", None, ended=ends if is_stopped else None), next(writer.ids)
    # Some of MIMIC's orders stop before they start.
    if stay.background and frequency == "PRN" and not medication.doses and ordered // MINUTE % 5 == 0:
        start, stop = ordered + HOUR, ordered
    order = (*keys, start, stop, medication.route or drug.route, doses_a_day(frequency))
    prescriptions, provider = writer.rows("prescriptions", _PRESCRIPTION), writer.provider(ordered)
    amounts = f"{medication.dose:g}", f"{medication.dose / drug.doses[0]:.3g}"
    product = (*_gsn_and_ndc(drug.name), f"{drug.doses[0]:g} {drug.unit} {drug.form.title()}", drug.unit, drug.form)
    prescriptions.append((*order, provider, *amounts, "MAIN", drug.name, *product))
    if drug.form == "BAG" and drug.unit != "mL" and not medication.route:
        prescriptions.append((*order, provider, *_DILUENT))
    kind = "IV Piggyback" if drug.form == "BAG" and not medication.route else "Unit Dose"
    status = (
        "Discontinued" if is_stopped else "Expired" if frequency == "ONCE" else "Discontinued via patient discharge"
    )
    writer.rows("pharmacy", _PHARMACY).append(
        (*order, drug.name, kind, status, ordered, ordered, frequency, "Omnicell")
    )
    return keys


def _write_emar(writer: AdmissionWriter, medication: MedicationOrder, drug: Drug, keys: tuple[int, int]) -> None:
    events, due, given = (
        writer.rows("emar", _EMAR),
        writer.rows("emar_detail", _DUE),
        writer.rows("emar_detail", _GIVEN),
    )
    dose, name = f"{medication.dose:g}", drug.name
    order, ordered = (*keys, name), (_ADMINISTRATION_TYPES[drug.charted_as], dose, drug.unit)
    product = ("1.1", keys[1], drug.unit, drug.form, f"{name} {dose} {drug.unit}", medication.route or drug.route)
    for key, (time, status, tables, amount) in enumerate(medication.doses, writer.new_keys(len(medication.doses))):
        if "emar" in tables:
            events.append((key, time, status, time - time % HOUR, time + time // MINUTE % 4 * MINUTE, *order))
            due.append((key, None if amount is None or amount >= medication.dose else "Yes", *ordered))
            if status == "Flushed" or was_given(status):
                given.append((key, dose if amount is None else f"{amount:g}", *product))


def _write_other_records(writer: AdmissionWriter, medication: MedicationOrder, drug: Drug) -> None:
    """Write the doses that the ICU's flowsheet or the ED's cabinet also records."""
    stay, item = writer.stay, drug.item if writer.stay.icu else None
    arrival, admitted = seconds(stay.arrival), seconds(stay.start)
    for time, status, tables, amount in medication.doses:
        if not item and time >= admitted:
            break
        if not was_given(status):
            continue
        if item and "inputevents" in tables and stay.icu_at(at := as_datetime(time)):
            # In MIMIC, emar and inputevents seldom record the same dose at the same minute.
            at = min(stay.end, at + timedelta(minutes=int("emar" in tables)))
            is_enteral = item.category == "Antibiotics" and not (medication.route or drug.route).startswith("IV")
            category = "09-Antibiotics (Non IV)" if is_enteral else None
            write_icu_event(
                writer, IcuEvent(item, at, medication.dose if amount is None else amount, category=category)
            )
        if "ed_pyxis" in tables and time < admitted:
            stay.dispensed.append((max(arrival, time - 6 * MINUTE), drug.name))
