"""Lists MIMIC-IV's usual kinds of order and of specimen, to refuse a search for a kind that does not exist.

A search for a usual kind that this patient has none of gets a true empty result.
"""

from __future__ import annotations

from collections.abc import Iterator

from ..._text import clip
from ..chart import Chart
from .misread_arguments import Suspects
from .rows import matches

_ORDERS = """ADT orders|Admit|Discharge|Postop|Transfer|Blood Bank|Blood tests|Cryoprecipitate Product Order
Frozen Plasma Product Order|Platelet Product Order|Red Cell Product Order|Cardiology|ECG|Echo|Holter Monitor|Stress Echo
Consults|Diabetes Consult|Gastroenterology|Infectious Disease|Nephrology|Nursing|Occupational Therapy
Palliative Care/Ethics Support|Physical Therapy|Psychiatry|Pulmonary|Social Work|Speech/Swallowing
Spiritual Care/Chaplaincy|Critical Care|Hemodynamic monitoring|General Care|Activity|Code status|Dialysis|Other
Precautions|Restraints|Telemetry|Therapeutic devices/DVT/Prophylaxis|Tubes/Drains|Vitals/Monitoring|Wound Care
Hemodialysis|IV therapy|IV access|IV fluids|Lab|Medications|Neurology|EEG|EMG|Nutrition|Diet Order
NPO/Diet for Procedure|Nutrition consult|PO fluid restriction|Tubefeeding Order|Radiology|Angio|CT Scan|General Xray
Interventional Neuro|Interventional Radiology|MRI|Noninvasive Vascular|Nuclear Med|Ultrasound|Respiratory|BiPAP
CPAP for OSA|Extubate|Mechanical Ventilation|Oxygen Therapy|Pulmonary Function Test|TPN"""
_SPECIMENS = """ABSCESS|BLOOD CULTURE|BRONCHIAL WASHINGS|BRONCHOALVEOLAR LAVAGE|CATHETER TIP-IV|CSF;SPINAL FLUID
FLUID,OTHER|IMMUNOLOGY|Influenza A/B by DFA|JOINT FLUID|Mini-BAL|MRSA SCREEN|PERITONEAL FLUID|PLEURAL FLUID
Rapid Respiratory Viral Screen & Culture|SEROLOGY/BLOOD|SPUTUM|STOOL|SWAB|TISSUE|URINE"""


def _not_among(usual: str, table: str, *columns: str) -> Suspects:
    kinds = usual.replace("\n", "|").split("|")

    def suspects(chart: Chart, names: list[str]) -> Iterator[tuple[str, str]]:
        for name in names:
            if not matches([name], *kinds):
                own = sorted({row[column] for row in chart.rows(table) for column in columns if row[column]})
                listed = clip("; ".join(own), 3000) or "none"
                yield name, f"Give part of one kind as plain text, or a JSON list of them. This patient's: {listed}."

    return suspects


UNKNOWN_ORDERS = _not_among(_ORDERS, "poe", "order_type", "order_subtype")
UNKNOWN_SPECIMENS = _not_among(_SPECIMENS, "microbiologyevents", "spec_type_desc")
