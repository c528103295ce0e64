"""How often the baseline gate fails an unchanged agent, and how often it catches a worse one, by simulation.

    python benchmarks/gate.py [--runs N]

Each run has 25 scenarios of 15 pairs of twins. The agent is right on 70% of cases, 15% of cases flip between two runs,
a quarter of the pairs move as one, and about a tenth of right answers have a defect.
"""

import argparse
import random
import sys

from tabulate import tabulate

from pytest_clinicare.runs import paired
from pytest_clinicare.runs.baseline import Tally
from pytest_clinicare.runs.results import Result

SCENARIOS, PAIRS = 25, 15
RIGHT, FLIP, TOGETHER = 0.70, 0.15, 0.25
DEFECTIVE, DEFECT_FLIP = 0.10, 0.04
_BLANK = Result(track="", case="", scenario="", twin=None, status="graded", expected="", should_abstain=False, label="")


def draw(dice: random.Random, true: float, broke: float, fixed: float) -> tuple[bool, bool]:
    """An outcome in the baseline and in the run."""
    roll = dice.random()
    return roll < true, broke <= roll < true + fixed


def fails(dice: random.Random, broke: float, fixed: float, lost_scenario: bool) -> bool:
    baseline, results = {}, []
    for scenario in range(SCENARIOS):
        for pair in range(PAIRS):
            together = dice.random() < TOGETHER
            for twin in range(2):
                if not (twin and together):
                    was, now = draw(dice, RIGHT, broke, fixed)
                    was_sound, now_sound = draw(dice, 1 - DEFECTIVE, DEFECT_FLIP / 2, DEFECT_FLIP / 2)
                now = now and not (lost_scenario and scenario == 0)
                case = f"{scenario}-{pair}-{twin}"
                baseline[case] = Tally(None, 1, 1, was, was and was_sound)
                where = {"case": case, "scenario": str(scenario), "twin": f"{scenario}-{pair}"}
                results.append(_BLANK.model_copy(update=where | {"correct": now, "defect_free": now and now_sound}))
    return any(change.dropped for change in paired.changes(results, baseline))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=2000, help="for each row (default: 2000)")
    runs, half = parser.parse_args().runs, FLIP / 2
    trials = [
        ("Unchanged", (half, half, False), 0.0, 0.05),
        ("Lost 5 points", (half + 0.025, half - 0.025, False), 0.85, 1.0),
        ("Lost 5 points, on top of the 15% that flip", (half + 0.05, half, False), 0.0, 1.0),
        ("Lost a whole scenario", (half, half, True), 0.95, 1.0),
    ]
    rows, met = [], True
    for title, change, least, most in trials:
        dice = random.Random(title)
        share = sum(fails(dice, *change) for _ in range(runs)) / runs
        target = f"at least {least:.0%}" if least else f"at most {most:.0%}" if most < 1 else ""
        rows.append((title, f"{share:.1%}", target))
        met &= least <= share <= most
    print(tabulate(rows, ["The agent", "Fails the gate", "Target"]))
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
