"""Lists the rows of the dictionary tables, such as d_items, for a catalog."""

from __future__ import annotations

from ..ehr.schema import Row
from .clinical_catalog import ClinicalCatalog, Code
from .row_collector import CAREGIVERS, PROVIDERS


def dictionary_tables(catalog: ClinicalCatalog) -> dict[str, list[Row]]:
    """Return the dictionary tables, such as d_items. They list the whole catalog, so they reveal no case."""
    items = {item.itemid: item for drug in catalog.drugs.values() if (item := drug.item)}
    items |= {item.itemid: item for item in catalog.items.values()}
    d_items = {
        itemid: {"label": item.label, "linksto": item.table, "category": item.category, "unitname": item.unit}
        for itemid, item in items.items()
    }
    for entry in (entry for group in catalog.flowsheet.values() for entry in group.items):
        columns = {"label": entry.label, "linksto": "chartevents", "category": entry.category, "unitname": entry.unit}
        d_items.setdefault(entry.itemid, columns)
    for lab in catalog.labs.values():
        if lab.flowsheet:
            d_items[lab.flowsheet[0]] = {"label": lab.flowsheet[1], "linksto": "chartevents", "category": "Labs"}
    diagnoses: list[Code] = [*catalog.side_problems.values(), *catalog.diagnoses.values()]
    procedures: list[Code] = [*catalog.procedures.values()]
    procedures += [problem.procedure for problem in catalog.problems.values() if problem.procedure]
    labs = {
        lab.itemid: {"label": lab.label, "fluid": lab.fluid, "category": lab.category} for lab in catalog.labs.values()
    }
    return {
        "d_labitems": [{"itemid": itemid, **row} for itemid, row in labs.items()],
        "d_items": [{"itemid": itemid, "abbreviation": row["label"], **row} for itemid, row in d_items.items()],
        "d_icd_diagnoses": _code_title_rows(diagnoses),
        "d_icd_procedures": _code_title_rows(procedures),
        "provider": [{"provider_id": provider} for provider in PROVIDERS],
        "caregiver": [{"caregiver_id": caregiver} for caregiver in CAREGIVERS],
    }


def _code_title_rows(codes: list[Code]) -> list[Row]:
    titles = {(code.icd(version)[0], version): code.icd(version)[1] for code in codes for version in (9, 10)}
    return [
        {"icd_code": code, "icd_version": version, "long_title": title} for (code, version), title in titles.items()
    ]
