"""The command `clinicare judge`, which has a model score a stored run."""

from __future__ import annotations

import argparse
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

from .._errors import SetupError
from .._text import clip, printable
from .common import Commands, command, progress

if TYPE_CHECKING:
    from ..judge.model_judge import Judge
    from ..judge.results import Judged
    from ..runs.reader import StoredRun

_TURNS = 12
"""A ruling takes a few, and a model that cannot give one should not be paid for a hundred."""
_TITLES = {
    "judged_rubric_score": "Rubric score",
    "judged_prohibited_rate": "Rests on a prohibited shortcut",
    "judged_prose_sound": "Sound rationale",
}


def add_to(commands: Commands) -> None:
    parser = command(commands, "judge", judge)
    parser.add_argument("folder", type=Path, metavar="RUN")
    parser.add_argument("--model", required=True, metavar="SPEC", help="anthropic:MODEL or openai:MODEL")
    parser.add_argument("--option", action="append", default=[], metavar="NAME=VALUE", help="for the model; repeatable")
    parser.add_argument("--price", metavar="PRICES", help="of a million tokens, such as input=3,output=15")
    parser.add_argument("--allow-host", action="append", default=[], metavar="HOST", help="may see restricted data")


def judge(args: argparse.Namespace) -> int:
    """Have a model judge the rubric and the prose of a run. Its figures go to judge.json, and change no grade."""
    from ..judge.results import Judged, JudgedCase
    from ..registry import current
    from ..runs.reader import read_run
    from ..sandbox.usage import Usage
    from ..tracks.lookup import find_track

    run = read_run(args.folder)
    answered = [result for result in run.results if result.status == "graded"]
    rubric = find_track(current(), run.summary.track).rubric
    if not answered:
        raise SetupError(f"{run.path} has no answer to judge.")
    if absent := [result.trace_file for result in answered if not (run.path / result.trace_file).is_file()]:
        raise SetupError(f"{run.path / absent[0]} is missing. The judge needs the run's traces.")
    rubric(run.require_trace(answered[0]))  # A track with no rubric is refused before a model is loaded.
    model, cases, usages, errors = _load(args, run), [], [], Counter[str]()
    for number, result in enumerate(answered, 1):
        trace = run.trace(result) or {}
        try:
            ruling = model.rule(trace, asked := rubric(trace))
        except SetupError as error:
            # A provider may repeat the request in its refusal. Only our own advice, on the last line, is safe.
            raise (
                SetupError(f"The judge's provider failed. {_advice(str(error))}") if run.summary.salt else error
            ) from None
        cases.append(JudgedCase.of(result, asked, ruling.holds))
        usages += [ruling.usage] if ruling.usage else []
        if ruling.error:
            errors["The cause is withheld, since the data is restricted." if run.summary.salt else ruling.error] += 1
        if not ruling.cached:
            progress(f"judged {number} of {len(answered)}")
    usage = sum(usages, Usage()) if usages else None
    judged = Judged.of(_name(args.model), cases, len(run.results) - len(answered), usage)
    (draft := run.path / "judge.json.partial").write_text(judged.model_dump_json(indent=2) + "\n", encoding="utf-8")
    draft.replace(run.path / "judge.json")
    print(_figures(judged))
    for why, count in errors.most_common(3):
        print(f"INCOMPLETE: {count} not judged, and tried again next time. {printable(clip(why, 300))}")
    print(f"Saved in {run.path / 'judge.json'}. The judge's reasons are in {model.cache}.")
    return 0 if judged.complete else 2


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
    prices = read_prices(args.price) if args.price else None
    identity = [args.model, options, getattr(agent, "endpoint", None)]
    return Judge(agent, identity, run.path / "traces" / "judge", prices, Settings.timeout)


def _figures(judged: Judged) -> str:
    from tabulate import tabulate

    from ..reports.wording import percent

    rows = [
        (title, percent((m := judged.metrics[name]).value), m.n or m.covered or 0) for name, title in _TITLES.items()
    ]
    lines = [
        f"Judged by {judged.model}. These figures are model-labelled, and are no part of the run's own.\n",
        tabulate(rows, ["", "Judged", "Answers"], disable_numparse=True) + "\n",
    ]
    if judged.unanswered:
        lines.append(f"{judged.unanswered} cases had no answer to judge.")
    if usage := judged.usage:
        lines.append(
            f"Used {usage.tokens:,} tokens{'' if usage.cost is None else f', at a cost of {usage.cost:,.2f}'}."
        )
    return "\n".join(lines)
