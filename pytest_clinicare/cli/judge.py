"""The command `clinicare judge`, which has a model score a stored run."""

from __future__ import annotations

import argparse
import math
from pathlib import Path
from typing import TYPE_CHECKING

from .._errors import SetupError
from .._text import clip, one_line, printable
from .common import Commands, command, progress

if TYPE_CHECKING:
    from ..judge.judging import Judging
    from ..judge.model_judge import Judge
    from ..judge.results import Judged
    from ..runs.reader import StoredRun
    from ..sandbox.usage import Usage

_TURNS = 12
"""A ruling takes a few, and a model that cannot give one should not be paid for a hundred."""
_MOST_IN_FLIGHT = 512


def add_to(commands: Commands) -> None:
    parser = command(commands, "judge", judge)
    parser.add_argument("folder", type=Path, metavar="RUN")
    parser.add_argument("--model", required=True, metavar="SPEC", help="anthropic:MODEL or openai:MODEL")
    parser.add_argument("--option", action="append", default=[], metavar="NAME=VALUE", help="for the model; repeatable")
    parser.add_argument("--price", metavar="PRICES", help="of a million tokens, such as input=3,output=15")
    parser.add_argument("--allow-host", action="append", default=[], metavar="HOST", help="may see restricted data")
    parser.add_argument(
        "--gate", action="append", default=[], metavar="GATE", help="such as 'judged_prose_sound>=0.9'; repeatable"
    )
    parser.add_argument(
        "--max-ungraded", metavar="SHARE", help="of cases with no answer, in a gated run (default: 5%%)"
    )
    parser.add_argument("--concurrency", type=int, default=1, metavar="N", help="cases in flight (default: 1)")
    parser.add_argument("--budget", type=float, metavar="AMOUNT", help="stop, resumably, once it has cost this much")


def judge(args: argparse.Namespace) -> int:
    """Have a model judge the rubric and the prose of a run. Its figures go to judge.json, and change no grade."""
    from ..judge.judging import Judging
    from ..judge.results import Judged, read_gates
    from ..registry import current
    from ..runs.budget import Budget
    from ..runs.reader import read_run
    from ..tracks.lookup import find_track

    if args.budget is not None and not 0 < args.budget < math.inf:
        raise SetupError(f"--budget must be above 0, not {args.budget:g}.")
    if not 1 <= args.concurrency <= _MOST_IN_FLIGHT:
        raise SetupError(f"--concurrency must be from 1 to {_MOST_IN_FLIGHT}, not {args.concurrency}.")
    run = read_run(args.folder)
    answered = [result for result in run.results if result.status == "graded"]
    rubric = find_track(current(), run.summary.track).rubric
    if not answered:
        raise SetupError(f"{run.path} has no answer to judge.")
    if absent := [result.trace_file for result in answered if not (run.path / result.trace_file).is_file()]:
        raise SetupError(f"{run.path / absent[0]} is missing. The judge needs the run's traces.")
    rubric(run.require_trace(answered[0]))  # A track with no rubric is refused before a model is loaded.
    criteria = read_gates(args.gate, args.max_ungraded, run)
    model, name, path = _load(args, run), _name(args.model), run.path / "judge.json"
    earlier = _earlier_usage(path, name, model.prices)
    judging = Judging(model, run, rubric, budget := Budget(args.budget, earlier), progress)
    cases = judging.judge_all(answered, args.concurrency)
    judged = Judged.of(name, run, cases, criteria, judging.usage, earlier)
    # A mistyped key or model must not replace the figures of an earlier judging with none.
    if not judging.refusal or judging.usage or any(case.criteria for case in cases):
        judged.write(path)
        print(_figures(judged))
        print(f"Saved in {path}. The judge's reasons are in {model.cache}.")
        print(*_outcomes(judged, judging, budget.reason_to_stop, is_restricted=bool(run.summary.salt)), sep="\n")
    if error := judging.refusal:
        # A provider may repeat the request in its refusal. Only our own advice, on the last line, is safe.
        raise SetupError(f"The judge's provider failed. {_advice(str(error))}") if run.summary.salt else error
    if judging.interrupted:
        raise KeyboardInterrupt
    return judged.exit_code


def _earlier_usage(path: Path, model: str, prices: dict[str, float] | None) -> Usage | None:
    """Return what this model has used on this run so far. Tokens that had no price get today's."""
    from ..judge.results import Judged
    from ..sandbox.usage import Meter

    try:
        earlier = Judged.read(path) if path.is_file() else None
    except SetupError as error:
        raise SetupError(f"{error} Or remove it: the rulings are cached elsewhere.") from None
    meter = Meter(prices)
    for usage in filter(None, (earlier.earlier_usage, earlier.usage) if earlier and earlier.model == model else ()):
        meter.add(usage)
    return meter.usage


def _outcomes(judged: Judged, judging: Judging, budget_stop: str | None, *, is_restricted: bool) -> list[str]:
    """Return the last lines: why the judging is incomplete, and how each gate ended."""
    lines = []
    if missing := sum(case.criteria is None for case in judged.cases):
        lines.append(f"INCOMPLETE: {missing} of {len(judged.cases)} answers were not judged. Run this again to go on.")
        if is_restricted and judging.errors:
            lines.append(
                f"{judging.errors.total()} got no ruling. The cause is withheld, since the data is restricted."
            )
        else:
            causes = judging.errors.most_common(3)
            lines += [f"{count} got no ruling. {printable(clip(why, 300))}" for why, count in causes]
        if budget_stop:
            lines.append(f"STOPPED: {_in_own_words(budget_stop)}")
    return lines + [f"{gate.state.upper()}  {one_line(gate.gate)}  {one_line(gate.detail)}" for gate in judged.gates]


def _in_own_words(message: str) -> str:
    """Return a message about a pytest option as one about this command's."""
    return message.replace("--clinicare-", "--").replace("the agent", "the judge")


def _advice(message: str) -> str:
    last = message.rpartition("\n")[2]
    return last if last.startswith("Check ") else "Its message is withheld, since the data is restricted."


def _name(spec: str) -> str:
    from ..privacy.secrets import scrub

    return printable(scrub(spec))


def _load(args: argparse.Namespace, run: StoredRun) -> Judge:
    from ..engine.agent_loader import load_agent, read_options
    from ..judge.model_judge import Judge
    from ..privacy.endpoints import check_endpoint
    from ..registry import current
    from ..tracks.settings import Settings, read_prices

    options = read_options(args.option, Path.cwd())
    if args.model.startswith(("anthropic:", "openai:")):
        options.setdefault("max_turns", _TURNS)
    agent = load_agent(args.model, current().agents, Path.cwd(), options)
    if run.summary.salt:
        check_endpoint(agent, args.allow_host, "--allow-host")
    try:
        prices = read_prices(args.price) if args.price else None
    except SetupError as error:
        raise SetupError(_in_own_words(str(error))) from None
    if args.budget and not prices and getattr(agent, "needs_prices", False):
        raise SetupError("--budget needs prices, as in --price input=3,output=15")
    identity = [args.model, options, getattr(agent, "endpoint", None)]
    return Judge(agent, identity, run.path / "traces" / "judge", prices, Settings.timeout)


def _figures(judged: Judged) -> str:
    from tabulate import tabulate

    from ..reports.wording import percent
    from ..runs.gates import JUDGED

    rows = [
        (each.meaning, name, percent((m := judged.metrics[name]).value), m.n or m.covered or 0)
        for name, each in JUDGED.items()
    ]
    lines = [
        f"Judged by {judged.model}. These figures are model-labelled, and are no part of the run's own.\n",
        tabulate(rows, ["", "Metric", "Judged", "Cases"], disable_numparse=True) + "\n",
    ]
    if judged.unanswered:
        lines.append(f"{judged.unanswered} cases had no answer to judge, and count as the worst in each figure.")
    if usage := judged.usage:
        lines.append(
            f"Used {usage.tokens:,} tokens{'' if usage.cost is None else f', at a cost of {usage.cost:,.2f}'}."
        )
    return "\n".join(lines)
