"""Writes medication orders, their doses, and the ED's list of home medications."""

from __future__ import annotations

import zlib
from datetime import datetime, timedelta

from ..ehr.concepts import was_given
from ..ehr.schema import Row
from .clinical_catalog import Drug
from .icu import write_icu_event
from .patient_draft import Dose, IcuEvent, MedicationOrder
from .row_collector import AdmissionWriter
from .schedule import dose_times, doses_a_day

_ANTICOAGULANTS = {"warfarin", "apixaban", "rivaroxaban", "dabigatran", "enoxaparin", "heparin_sc", "heparin_iv"}
_AS_NEEDED = ("acetaminophen", "senna", "ondansetron", "polyethylene_glycol")
_LONGEST_COURSE = timedelta(days=7)


def is_held(writer: AdmissionWriter, drug: str) -> bool:
    """Return whether the background gives no dose of the drug in this admission."""
    return drug in writer.stay.problem.holds or writer.stay.skipped(drug)


def plan_medications(writer: AdmissionWriter) -> None:
    """Add background orders to the scenario's: the problem's treatment, home drugs and routine ward drugs."""
    stay, rng = writer.stay, writer.stay.rng
    catalog, home = writer.collector.catalog, writer.collector.profile.home
    for choices in stay.problem.drugs:
        allowed = [drug for drug in choices if not is_held(writer, drug)]
        if drug := rng.choice(f"treatment {choices}", allowed or [""]):
            writer.treatment.append(drug)
    planted = {medication.drug for medication in stay.medications}
    groups = {catalog.drugs[drug].group for drug in writer.treatment if drug not in home}
    writer.replaced = [drug for drug in home if catalog.drugs[drug].group in groups]
    routine = ["saline_flush", *(drug for drug in _AS_NEEDED if rng.chance(f"prn {drug}", 0.6))]
    if not _ANTICOAGULANTS & {*home, *writer.treatment, *planted}:
        routine.append("heparin_sc")

    writer.medications += stay.medications
    for drug in dict.fromkeys([*writer.treatment, *home, *routine]):
        if is_held(writer, drug) or drug in writer.replaced:
            continue
        drug_rng, spec = rng.child(drug), catalog.drugs[drug]
        treats = drug in writer.treatment and drug not in home
        frequency = "PRN" if drug in _AS_NEEDED and drug not in home and not treats else spec.frequency
        ordered = (stay.arrival if treats else stay.start) + timedelta(minutes=drug_rng.randint("ordered", 60, 110))
        start = ordered + timedelta(minutes=drug_rng.randint("start", 10, 35))
        stop = min(stay.end, start + _LONGEST_COURSE) if treats else stay.end
        if start >= stop:
            continue
        times = dose_times(drug_rng, frequency, start, stop, first=start if treats else None)
        usual = "Flushed" if drug == "saline_flush" else "Administered"
        doses = tuple(
            Dose(time, usual if index == 0 else drug_rng.choice(f"status {time}", _status_choices(usual)))
            for index, time in enumerate(times)
            if not stay.skipped(drug, time)
        )
        dose = home.get(drug) or writer.collector.patient.rng.choice(f"dose {drug}", spec.doses)
        writer.medications.append(MedicationOrder(drug, dose, frequency, ordered, stop, doses))


def _status_choices(usual: str) -> list[str]:
    """Return the statuses that a dose can have, each repeated in proportion to its probability."""
    others = ["Not Flushed"] * 4 if usual == "Flushed" else ["Not Given", "Not Given", "Delayed Administered"]
    return [usual] * 36 + others


def _gsn_and_ndc(drug: Drug) -> tuple[str, str]:
    """Return a made-up gsn and ndc, the same for every patient, with the leading zeros that real ones have."""
    number = zlib.crc32(drug.name.encode())
    return f"{number % 80_000:06d}", f"00{number % 10**9:09d}"


def write_medications(writer: AdmissionWriter) -> None:
    for medication in writer.medications:
        drug = writer.collector.catalog.drugs[medication.drug]
        order = _write_order(writer, medication, drug)
        for dose in medication.doses:
            _write_dose(writer, medication, drug, dose, order)
    if stay_id := writer.stay.ed_stay_id:
        time = writer.stay.arrival + timedelta(minutes=writer.stay.rng.randint("medrecon", 10, 50))
        for key in writer.collector.profile.home:
            drug = writer.collector.catalog.drugs[key]
            gsn, ndc = _gsn_and_ndc(drug)
            group = {
                "etc_rn": 1,
                "etccode": f"{zlib.crc32(drug.group.encode()) % 7000:08d}",
                "etcdescription": drug.group,
            }
            writer.add("medrecon", stay_id=stay_id, charttime=time, name=drug.name.lower(), gsn=gsn, ndc=ndc, **group)


def _write_order(writer: AdmissionWriter, medication: MedicationOrder, drug: Drug) -> Row:
    collector, stay = writer.collector, writer.stay
    order = writer.order(medication.ordered, "Medications", None)
    order["pharmacy_id"] = collector.patient.ids.new()
    start, stop = medication.ordered, min(stay.end, medication.stop)
    if stay.background and medication.frequency == "PRN" and stay.rng.chance(f"reversed {drug.name}", 0.2):
        start, stop = start + timedelta(hours=1), start
    common = {"starttime": start, "stoptime": stop, "route": drug.route}
    common["doses_per_24_hrs"] = doses_a_day(medication.frequency)
    gsn, ndc = _gsn_and_ndc(drug)
    prescription = common | {"poe_seq": None, "order_provider_id": order["order_provider_id"]}
    rows = [
        writer.add(
            "prescriptions",
            **prescription,
            drug_type="MAIN",
            drug=drug.name,
            gsn=gsn,
            ndc=ndc,
            prod_strength=f"{drug.doses[0]:g} {drug.unit} {drug.form.title()}",
            dose_val_rx=f"{medication.dose:g}",
            dose_unit_rx=drug.unit,
            form_val_disp=f"{medication.dose / drug.doses[0]:.3g}",
            form_unit_disp=drug.form,
        ),
        writer.add(
            "pharmacy",
            **common,
            medication=drug.name,
            proc_type="IV Piggyback" if drug.form == "BAG" else "Unit Dose",
            status="Discontinued via patient discharge" if stop == stay.end else "Expired",
            entertime=order["ordertime"],
            verifiedtime=order["ordertime"],
            frequency=medication.frequency,
            dispensation="Omnicell",
        ),
    ]
    if drug.form == "BAG" and drug.unit != "mL":
        base = {"drug": "0.9% Sodium Chloride", "ndc": "0", "dose_val_rx": "100", "dose_unit_rx": "mL"}
        rows.append(writer.add("prescriptions", **prescription, **base, drug_type="BASE"))
    for row in rows:
        collector.link(row, order, "poe_id", "poe_seq", "pharmacy_id")
    return order


def _write_dose(writer: AdmissionWriter, medication: MedicationOrder, drug: Drug, dose: Dose, order: Row) -> None:
    stay, given = writer.stay, was_given(dose.status) or dose.status == "Flushed"
    if "emar" in dose.tables:
        _write_emar(writer, medication, drug, dose, order, given)
    if given and "inputevents" in dose.tables and stay.icu_at(dose.time) and (item := drug.item):
        # In MIMIC, emar and inputevents seldom record the same dose at the same minute.
        time = min(stay.end, dose.time + timedelta(minutes=int("emar" in dose.tables)))
        write_icu_event(writer, IcuEvent(item, time, medication.dose))
    if given and stay.ed_stay_id and dose.time < stay.start:
        _write_pyxis(writer, drug, max(stay.arrival, dose.time - timedelta(minutes=6)))


def _write_emar(
    writer: AdmissionWriter, medication: MedicationOrder, drug: Drug, dose: Dose, order: Row, given: bool
) -> None:
    collector, amount = writer.collector, f"{medication.dose:g}"
    event = writer.add(
        "emar",
        hadm_id=writer.stay.hadm_id,
        charttime=dose.time,
        medication=drug.name,
        event_txt=dose.status,
        scheduletime=dose.time.replace(minute=0),
        storetime=dose.time + timedelta(minutes=dose.time.minute % 4),
    )
    collector.link(event, order, "poe_id", "pharmacy_id")
    parent = writer.add(
        "emar_detail", administration_type="Standard Maintenance Medication", dose_due=amount, dose_due_unit=drug.unit
    )
    collector.link(parent, event, "emar_id", "emar_seq")
    if given:
        product = writer.add(
            "emar_detail",
            parent_field_ordinal="1.1",
            dose_given=amount,
            dose_given_unit=drug.unit,
            product_unit=drug.form,
            product_description=f"{drug.name} {amount} {drug.unit}",
            route=drug.route,
        )
        collector.link(product, event, "emar_id", "emar_seq", "pharmacy_id")


def _write_pyxis(writer: AdmissionWriter, drug: Drug, time: datetime) -> None:
    stay_id = writer.stay.ed_stay_id
    number = 1 + sum(row["stay_id"] == stay_id for row in writer.collector.rows["ed_pyxis"])
    writer.add(
        "ed_pyxis", stay_id=stay_id, charttime=time, med_rn=number, name=drug.name, gsn_rn=1, gsn=_gsn_and_ndc(drug)[0]
    )
