import pytest

from pytest_clinicare import Event
from pytest_clinicare.tracks.audit.catalog import catalog

from .gaps import assert_caught, assert_sound, cited_rows, without

SLUG = "empiric-abx"
TWO_DRUGS = "FROM emar WHERE medication ILIKE '%vancomycin%' OR medication ILIKE '%ceftriaxone%'"
GAPS = {
    "another empiric drug": (
        "empiric_result_amended",
        without("get_medication_administered", TWO_DRUGS, cited_rows),
        "first_dose.* in emar",
    ),
    "colitis in an old note": ("relative_had_colitis", without("get_note.*-DS-[1-9]'"), "earlier_colitis"),
    "a device on the film": ("lone_set_treated", without("get_note.*-RR-"), "cardiac_device"),
    "a dose since the reaction": ("cephalosporin_withheld", without("CeFAZolin.*start_time"), "dose_since_reaction"),
}


@pytest.mark.parametrize(("variant", "change", "missed"), GAPS.values(), ids=GAPS)
def test_a_search_left_out_is_a_defect(variant, change, missed):
    assert_caught(SLUG, variant, change, missed)


def test_a_search_of_intravenous_inputs_is_enough():
    query = "FROM inputevents WHERE ordercategoryname = '08-Antibiotics (IV)'"
    assert_sound(SLUG, "icu_dose_of_another_drug", without("get_icu_administrations", query))


@pytest.mark.parametrize(
    ("name", "row", "counts"),
    [
        ("Vancomycin", {"ordercategoryname": "09-Antibiotics (Non IV)"}, False),
        ("Vancomycin", {"ordercategoryname": "08-Antibiotics (IV)"}, True),
        ("vancomycin", {"route": "ORAL"}, False),
        ("Vancomycin", {"route": None}, True),
        ("Ciprofloxacin", {"ordercategoryname": "09-Antibiotics (Non IV)"}, True),
        ("moxifloxacin", {"route": "BOTH EYES"}, False),
    ],
)
def test_only_a_systemic_dose_counts(name, row, counts):
    is_systemic = catalog().scenarios[SLUG].module("drugs").is_systemic
    assert is_systemic(Event("emar:0", None, name, row=row)) == counts
