"""Simulates how often the baseline gate stops an unchanged agent and a worse one, and how often intervals cover.

    python benchmarks/gate.py [--runs N]

Each run has 25 scenarios of 15 pairs of twins, or of one pair for `smoke`. The agent is right on 70% of cases, 15% of
cases flip between two runs, a quarter of the pairs move as one, and about a tenth of right answers have a defect.
"""

import argparse
import functools
import itertools
import random
import sys
from collections import Counter

from tabulate import tabulate

from pytest_clinicare.runs import metrics, paired_comparison
from pytest_clinicare.runs.baseline import Baseline
from pytest_clinicare.runs.decision import FAILED, INCOMPLETE, Criteria, exit_code
from pytest_clinicare.runs.results import Result
from pytest_clinicare.runs.summary import Header, Summary, summarise

SCENARIOS, FULL, SMOKE = 25, 15, 1
RIGHT, FLIP, TOGETHER = 0.70, 0.15, 0.25
DEFECTIVE, DEFECT_FLIP = 0.10, 0.04
LEAST_COVERAGE = 0.93
_HEADER = Header(
    track="", agent="", agent_version=None, suite_version="", seed=0, settings={}, hashes={}, labels={}, grader=1
)
_BLANK = Result(track="", case="", scenario="", twin=None, status="graded", expected="", should_abstain=False, label="")


def result(scenario: int, pair: int, twin: int, correct: bool, sound: bool = True, repeat: int = 1) -> Result:
    where = {"case": f"{scenario}-{pair}-{twin}", "scenario": str(scenario), "twin": f"{scenario}-{pair}"}
    return _BLANK.model_copy(update=where | {"repeat": repeat, "correct": correct, "defect_free": correct and sound})


def draw(dice: random.Random, true: float, broke: float, fixed: float) -> tuple[bool, bool]:
    """Return an outcome in the baseline, and the same case's outcome in the run."""
    roll = dice.random()
    return roll < true, broke <= roll < true + fixed


@functools.cache
def complete_summary(pairs: int) -> Summary:
    """Return the summary of a complete run. A baseline reads the results, and none of the summary's figures."""
    cases = itertools.product(range(SCENARIOS), range(pairs), range(2))
    return summarise(_HEADER, [result(*case, correct=True) for case in cases], finished=True)


def gate_exit_code(dice: random.Random, pairs: int, broke: float, fixed: float, lost_scenario: bool = False) -> int:
    before, after = [], []
    for scenario in range(SCENARIOS):
        for pair in range(pairs):
            together = dice.random() < TOGETHER
            for twin in range(2):
                if not (twin and together):
                    was, now = draw(dice, RIGHT, broke, fixed)
                    was_sound, now_sound = draw(dice, 1 - DEFECTIVE, DEFECT_FLIP / 2, DEFECT_FLIP / 2)
                before.append(result(scenario, pair, twin, was, was_sound))
                after.append(result(scenario, pair, twin, now and not (lost_scenario and scenario == 0), now_sound))
    criteria = Criteria(baselines=[(Baseline(header=_HEADER, cases=Baseline.tally(before)), False)])
    return exit_code(criteria.decide(complete_summary(pairs), after), missed=True)


def gate_table(runs: int) -> bool:
    half = FLIP / 2
    trials = [
        ("Unchanged", (FULL, half, half, False), 0.0, 0.05),
        ("Lost 5 points", (FULL, half + 0.025, half - 0.025, False), 0.85, 1.0),
        ("Lost 5 points, on top of the 15% that flip", (FULL, half + 0.05, half, False), 0.0, 1.0),
        ("Lost a whole scenario", (FULL, half, half, True), 0.95, 1.0),
        ("On smoke, unchanged", (SMOKE, half, half, False), 0.0, 1.0),
        ("On smoke, lost 20 points on top of the 15% that flip", (SMOKE, half + 0.2, half, False), 0.95, 1.0),
    ]
    rows, met = [], True
    for title, change, least, most in trials:
        dice = random.Random(title)
        codes = Counter(gate_exit_code(dice, *change) for _ in range(runs))
        shares = [codes[FAILED] / runs, codes[INCOMPLETE] / runs, (codes[FAILED] + codes[INCOMPLETE]) / runs]
        target = f"at least {least:.0%}" if least else f"at most {most:.0%}" if most < 1 else ""
        rows.append((title, *(f"{share:.1%}" for share in shares), target))
        met &= least <= shares[-1] <= most
    print(tabulate(rows, ["The agent", "Fails", "Undecided", "Does not pass", "Target"]), end="\n\n")
    return met


def two_runs(
    dice: random.Random, pairs: int, repeats: int, together: float, accuracy: float
) -> tuple[list[Result], list[Result]]:
    """Return a run of the given accuracy, and one of an agent that has lost a tenth of the cases for good.

    Each case has a chance of its own, mostly near 0 or 1, so its repeats mostly agree.
    """
    before, after = [], []
    for number in range(SCENARIOS * pairs):
        shared = dice.random() < together
        for twin in range(2):
            if not (twin and shared):
                chance, kept = dice.betavariate(accuracy, 1 - accuracy), dice.random() >= 0.1
                rolls = [(dice.random() < chance, kept and dice.random() < chance) for _ in range(repeats)]
            for repeat, (was, now) in enumerate(rolls):
                before.append(result(0, number, twin, was, repeat=repeat))
                after.append(result(0, number, twin, now, repeat=repeat))
    return before, after


def coverage_table(runs: int) -> bool:
    trials = [
        (FULL, 1, TOGETHER, RIGHT),
        (FULL, 3, TOGETHER, RIGHT),
        (FULL, 3, 1.0, 0.95),
        (SMOKE, 1, TOGETHER, RIGHT),
        (SMOKE, 5, TOGETHER, RIGHT),
        (SMOKE, 5, 1.0, RIGHT),
        (SMOKE, 5, TOGETHER, 0.95),
    ]
    rows, met = [], True
    for pairs, repeats, together, accuracy in trials:
        dice, of_rate, of_change = random.Random(f"{pairs} {repeats} {together} {accuracy}"), 0, 0
        for _ in range(runs):
            before, after = two_runs(dice, pairs, repeats, together, accuracy)
            rate = metrics.rate((each, each.correct) for each in before)
            change = paired_comparison.change(paired_comparison.ACCURACY, after, Baseline.tally(before))
            assert rate.low is not None
            assert rate.high is not None
            assert change
            of_rate += rate.low <= accuracy <= rate.high
            of_change += change.low <= -0.1 * accuracy <= change.high
        shares = [f"{count / runs:.1%}" for count in (of_rate, of_change)]
        rows.append((2 * SCENARIOS * pairs, repeats, f"{together:.0%}", f"{accuracy:.0%}", *shares))
        met &= min(of_rate, of_change) / runs >= LEAST_COVERAGE
    print(tabulate(rows, ["Cases", "Repeats", "Twins as one", "Accuracy", "Covers the rate", "Covers the change"]))
    print(f"Target: at least {LEAST_COVERAGE:.0%}")
    return met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=2000, help="for each row (default: 2000)")
    runs = parser.parse_args().runs
    return 0 if all([gate_table(runs), coverage_table(runs)]) else 1


if __name__ == "__main__":
    sys.exit(main())
