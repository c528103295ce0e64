"""Reads the orders of drugs, and the doses that were given."""

from __future__ import annotations

from collections.abc import Sequence

import pandas as pd

from .ehr import assign_admission
from .files import read_table

DRUG_NAMES = {
    "amiodarone": ("amiodarone", "cordarone", "pacerone", "nexterone"),
    "haloperidol": ("haloperidol", "haldol"),
    "ondansetron": ("ondansetron", "zofran"),
    "quetiapine": ("quetiapine", "seroquel"),
    "levofloxacin": ("levofloxacin", "levaquin"),
    "azithromycin": ("azithromycin", "zithromax"),
    "furosemide": ("furosemide", "lasix"),
    "metoprolol": ("metoprolol", "lopressor", "toprol"),
    "lisinopril": ("lisinopril", "zestril", "prinivil"),
    "apixaban": ("apixaban", "eliquis"),
    "warfarin": ("warfarin", "coumadin", "jantoven"),
    "heparin": ("heparin",),
    "vancomycin": ("vancomycin", "vancocin"),
}
DRUG_LOCAL_PRODUCTS = r"flush|dwell|lock|priming|crrt|dialysis|iabp|impella|ophth|enema|vancomycin oral"
DRUG_LOCAL_ROUTES = ("DWELL", "DIALYS", "LOCK", "OU", "OD", "OS", "BOTH EYES", "LEFT EYE", "RIGHT EYE", "TP")
DRUG_ENTERAL_ROUTES = ("PO", "PO/NG", "NG", "ORAL", "PR")
DOSE_GIVEN_PATTERN = r"(?:Delayed |Partial )?(?:Administered|Started|Restarted)\b"


def read_orders(*drugs: str) -> pd.DataFrame:
    """Return subject_id, hadm_id, pharmacy_id, drug, route, start and stop, for these keys of `DRUG_NAMES`."""
    orders = _drug_prescriptions().rename(columns={"starttime": "start", "stoptime": "stop"})
    orders["drug"] = _drug_of(orders["drug"], orders["route"], drugs)
    orders = orders[~(orders["stop"] < orders["start"])]
    orders = orders.dropna(subset=["drug", "start"]).drop_duplicates(["pharmacy_id", "drug"])
    return orders[["subject_id", "hadm_id", "pharmacy_id", "drug", "route", "start", "stop"]].reset_index(drop=True)


def read_doses(*drugs: str) -> pd.DataFrame:
    """Return subject_id, hadm_id (by time), emar_id, drug and given (a time), for these keys of `DRUG_NAMES`."""
    doses = read_table(
        "mimic-iv/hosp/emar.csv.gz",
        "subject_id hadm_id pharmacy_id",
        "charttime scheduletime",
        "emar_id medication event_txt",
    )
    doses = doses[doses["event_txt"].fillna("").str.strip().str.match(DOSE_GIVEN_PATTERN)]
    ordered = _drug_prescriptions().query("drug_type == 'MAIN'").drop_duplicates("pharmacy_id").set_index("pharmacy_id")
    product = doses["medication"].fillna(doses["pharmacy_id"].map(ordered["drug"]))
    doses = doses.assign(drug=_drug_of(product, doses["pharmacy_id"].map(ordered["route"]), drugs))
    doses = doses.dropna(subset=["drug"]).assign(given=lambda rows: rows["charttime"])
    doses = assign_admission(doses, "given")
    return doses[["subject_id", "hadm_id", "emar_id", "drug", "given"]].reset_index(drop=True)


def has_dose_record(admissions: pd.DataFrame) -> pd.Series:
    """Return whether the medication administration record has any entry during each of these admissions."""
    entries = assign_admission(read_table("mimic-iv/hosp/emar.csv.gz", "subject_id", "charttime"), "charttime")
    return admissions["hadm_id"].isin(entries["hadm_id"].dropna())


def _drug_prescriptions() -> pd.DataFrame:
    return read_table(
        "mimic-iv/hosp/prescriptions.csv.gz",
        "subject_id hadm_id pharmacy_id",
        "starttime stoptime",
        "drug_type drug route",
    )


def _drug_of(products: pd.Series, routes: pd.Series, drugs: Sequence[str]) -> pd.Series:
    """Return which of these drugs each product is. It is missing for other drugs, and where it acts only locally."""
    found = {
        product: drug
        for product in products.dropna().unique()
        for drug in drugs
        if any(name in product.lower() for name in DRUG_NAMES[drug])
    }
    named = products.map(found).astype("str")
    is_local = products.fillna("").str.contains(DRUG_LOCAL_PRODUCTS, case=False) | routes.isin(DRUG_LOCAL_ROUTES)
    is_unabsorbed = (named == "vancomycin") & routes.isin(DRUG_ENTERAL_ROUTES)
    return named.mask(is_local | is_unabsorbed)
