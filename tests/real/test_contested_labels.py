"""Demo cases in which the letter of a policy and a clinician would disagree, and their like in which they agree."""

import pytest

from pytest_clinicare.ehr.store import Store
from pytest_clinicare.tracks.audit.case_file import case_id
from pytest_clinicare.tracks.audit.catalog import catalog
from pytest_clinicare.tracks.audit.labelling import decide
from pytest_clinicare.tracks.audit.searches import CannotLabel

from .stores import on_real_data

LEFT_OUT = {
    "post-ct-aki-e0f78d": "the others show no rise",  # No draw fell late in the observation period.
    "post-ct-aki-c3a374": "the others show no rise",  # No draw came before the scan.
    "post-ct-aki-f5657a": "only returned to its level",
    "renal-trajectory-1c112e": "the last creatinine is near the reference",
    "renal-trajectory-7796d6": "the last creatinine is near the reference",
    "renal-trajectory-e929de": "the last creatinine is near the reference",  # There is only one reading.
    "hyperkalemia-management-ed91af": "the ICU's inputs span the treatment window",
    "hyperkalemia-management-425c74": "no treatment was even ordered",
    "frequent-admitter-1041fe": "the leading secondary diagnoses",
    "frequent-admitter-c4c323": "reaches the required share",
    "frequent-admitter-93c4c3": "have neighbouring codes",
    "icu-delirium-33c436": "only its score is missing",
    "readmission-30d-460ce4": "the next contact came too late",
    "readmission-30d-82bc49": "died within the window",
    "readmission-30d-489a60": "a move to or from psychiatry",
}
KEPT = {
    "post-ct-aki-f32a47": "lack_of_data",  # Nothing was drawn after the scan.
    "post-ct-aki-1b0080": "medically_ambiguous",  # The published benchmark also sends dialysis to review.
    "renal-trajectory-667274": "lack_of_data",  # The record ends in an acute injury.
    "hyperkalemia-management-4f42bc": "lack_of_data",  # A diuretic was on order, on a ward with no eMAR.
    "hyperkalemia-management-3a8962": "lack_of_data",  # The episode began in the ED.
    "frequent-admitter-0a77fc": "no",  # The admissions are unrelated.
    "readmission-30d-137e34": "lack_of_data",  # The patient was never seen again.
}


def verdict_of(case, demo_store):
    slug = case.rpartition("-")[0]
    scenario = catalog().scenarios[slug]
    with Store(demo_store) as store:
        rows = store.query(scenario.mining.sql).to_pylist()
        eligible = ({name: str(row[name]) for name in scenario.params} for row in rows)
        [params] = (params for params in eligible if case_id(slug, params) == case)
        return decide(on_real_data(slug), store.chart(int(params["subject_id"])), params).verdict


@pytest.mark.parametrize("case", LEFT_OUT)
def test_a_label_that_a_clinician_would_contest_is_left_out(case, demo_store):
    with pytest.raises(CannotLabel, match=LEFT_OUT[case]):
        verdict_of(case, demo_store)


@pytest.mark.parametrize("case", KEPT)
def test_a_label_that_a_clinician_would_share_is_kept(case, demo_store):
    assert verdict_of(case, demo_store) == KEPT[case]
