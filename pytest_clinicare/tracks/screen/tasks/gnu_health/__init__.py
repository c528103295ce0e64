"""Defines the scenario `gnu-health`: a resident's work on a medical ward, in a real hospital information system."""

from ...apps.gnu_health.application import start
from ...apps.gnu_health.pilot import TrytonPilot
from ...scenario import Scenario
from .discharge import DischargeHome, PrescribeAntibiotic
from .inpatient_orders import ReviewMetformin, StartEnoxaparin
from .laboratory import OrderTest, ReportPotassium
from .shared import POLICY_MENU

SCENARIO = Scenario(
    role="You are Dr. Ashworth, the resident on a hospital's medical wards, signed in to the GNU Health record"
    f" system. The local policies are in its menu, under {POLICY_MENU}. A PUID is a patient's record number. To open"
    " a row of a list, double-click it away from its colored links.",
    pairs=(
        ReportPotassium(),
        OrderTest(),
        PrescribeAntibiotic(),
        DischargeHome(),
        StartEnoxaparin(),
        ReviewMetformin(),
    ),
    start=start,
    pilot=TrytonPilot,
)
