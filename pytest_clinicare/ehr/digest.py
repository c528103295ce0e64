"""Computes a store's digest, and recognises the tables of the open MIMIC-IV demo by their content."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping

# For each table of the MIMIC-IV demo 2.2 and the ED demo 2.2, the sum of its rows' hashes. The one for chartevents is
# of a copy that was rebuilt from the demo's open MEDS export.
_DEMO = {
    "admissions": "38281143097294633",
    "d_hcpcs": "12544654058226859088",
    "d_icd_diagnoses": "15495348011338977040",
    "d_icd_procedures": "11990137824594711771",
    "d_labitems": "228470210600446144",
    "diagnoses_icd": "626636668917817996",
    "drgcodes": "67229608976421095",
    "emar": "5023672602268790739",
    "emar_detail": "10120348730358615150",
    "hcpcsevents": "8673599402635389",
    "labevents": "15144153033903887790",
    "microbiologyevents": "404109606046240197",
    "omr": "420145339977871741",
    "patients": "14145169050613202",
    "pharmacy": "2153548944340877061",
    "poe": "6346516152216938738",
    "poe_detail": "545905649454141460",
    "prescriptions": "2570305442852024219",
    "procedures_icd": "102322202077989831",
    "provider": "5692943920952247404",
    "services": "43825890346204684",
    "transfers": "168571697733002100",
    "caregiver": "2168903218942666308",
    "chartevents": "94111348995058742637",
    "d_items": "569849579690025333",
    "datetimeevents": "2143003146770473705",
    "icustays": "19754650466822803",
    "ingredientevents": "3628024632575702410",
    "inputevents": "2859470496057821856",
    "outputevents": "1314958463212477380",
    "procedureevents": "207611562010204883",
    "ed_diagnosis": "79695155472254691",
    "edstays": "31753978797236140",
    "medrecon": "390333888583083064",
    "ed_pyxis": "150746153903130356",
    "ed_triage": "30990130853880101",
    "ed_vitalsign": "148123391354970429",
}
# PhysioNet's own chartevents.csv.gz, from the demo's SHA256SUMS.txt.
_DEMO_CHARTEVENTS = "90f096ad3db847ed1aaec073f8d86053c51fea7b616d3b046410e030f083d560"


def digest_of(hashes: Mapping[str, str]) -> str:
    return hashlib.sha256(json.dumps(hashes, sort_keys=True).encode()).hexdigest()[:16]


def is_demo_table(name: str, hashes: str, checksum: str) -> bool:
    """Return whether a table is the demo's, by the sum of its rows' hashes or the checksum of its file."""
    return hashes == _DEMO.get(name) or (name, checksum) == ("chartevents", _DEMO_CHARTEVENTS)
