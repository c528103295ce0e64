"""Measures whether the time to generate questions grows in step with their number, and how varied they are.

python benchmarks/questions.py [COUNT] [--store STORE]

It generates 600, a tenth of COUNT, and COUNT (default 52,000), from the synthetic store unless given another.
"""

import argparse
import math
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from pytest_clinicare.ehr.store import Store
from pytest_clinicare.tracks.query.generation.generator import generate
from pytest_clinicare.tracks.query.generation.synthetic_population import build_population
from pytest_clinicare.tracks.query.question import SCENARIOS

DEFAULT, SLOWDOWN = 600, 1.25


def measure(store: Store, count: int) -> tuple[float, bool]:
    """Return the CPU seconds that a question takes, and whether the questions meet their targets."""
    started = time.process_time()
    texts, shapes, answers, components = set(), set(), Counter[str](), 0
    # With one seed, a larger draw would begin with queries whose components have been counted already.
    seed = 0 if count == DEFAULT else count
    for cell in SCENARIOS:
        for question in generate(store, cell, math.ceil(count / len(SCENARIOS)), seed):
            texts.add(question.text)
            shapes.add(question.shape)
            answers[str(question.rows)] += 1
            components += question.components
    seconds, total = time.process_time() - started, answers.total()
    abstain = answers.pop("[]", 0)
    best, times = answers.most_common(1)[0]
    print(
        f"{total:,} questions ({len(texts):,} distinct) in {seconds:.1f} CPU s, {1000 * seconds / total:.1f} ms each;"
        f" {len(shapes):,} shapes, {components / total:.1f} components on average; always abstaining scores"
        f" {abstain / total:.1%}, and the best other constant, {best}, {times / total:.1%}",
        flush=True,
    )
    varied = len(texts) == total and len(shapes) >= 100 and components >= 30 * total
    return seconds / total, varied and max(abstain, times) <= 0.15 * total


def main() -> int:
    parser = argparse.ArgumentParser()
    parser.add_argument("count", nargs="?", type=int, default=52_000)
    parser.add_argument("--store", type=Path)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        path = args.store or Path(folder, "population.duckdb")
        if not args.store:
            started = time.process_time()
            build_population(0, path)
            print(f"The synthetic store took {time.process_time() - started:.1f} CPU s to build")
        with Store(path) as store:
            results = {count: measure(store, count) for count in dict.fromkeys([DEFAULT, args.count // 10, args.count])}
    growth = results[args.count][0] / results[args.count // 10][0]
    print(f"At ten times the number, a question takes {growth:.2f} times as long (target {SLOWDOWN} or less)")
    return 0 if growth <= SLOWDOWN and all(met for _, met in results.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
