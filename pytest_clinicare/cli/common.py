"""Adds the arguments that several commands share, and opens the suite that they name."""

from __future__ import annotations

import argparse
import contextlib
import dataclasses
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from .._errors import SetupError

if TYPE_CHECKING:
    from ..engine.suite import Suite

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"


class _StoreOnce(argparse.Action):
    """Stores an argument's value, and refuses a second, different one. argparse would drop the first in silence."""

    def __call__(
        self, parser: argparse.ArgumentParser, namespace: argparse.Namespace, values: Any, option: str | None = None
    ) -> None:
        if vars(namespace).setdefault("_given", {}).setdefault(self.dest, values) != values:
            parser.error(f"{option} was given twice. Give it once.")
        setattr(namespace, self.dest, values)


def group(commands: Commands, name: str, text: str) -> Commands:
    return commands.add_parser(name, help=text, description=text).add_subparsers(required=True, metavar="COMMAND")


def command(commands: Commands, name: str, run: object) -> argparse.ArgumentParser:
    """Add a command whose help is its function's docstring."""
    parser = commands.add_parser(name, help=run.__doc__, description=run.__doc__)
    parser.set_defaults(run=run)
    parser.register("action", None, _StoreOnce)
    return parser


def add_scenario(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--scenario", action="append", default=[], metavar="GLOB", help="only these; repeatable")


def add_source(parser: argparse.ArgumentParser, *, real: bool = True) -> None:
    """Add the arguments that say which cases are meant."""
    from ..registry import current
    from ..tracks.lookup import all_tracks
    from ..tracks.settings import DEFAULT_TRACK

    names = ", ".join(all_tracks(current()))
    parser.add_argument("--track", default=DEFAULT_TRACK, metavar="NAME", help=f"one of {names} (default: %(default)s)")
    add_track_options(parser)
    parser.add_argument("--seed", type=int, default=0, help="of the synthetic patients (default: 0)")
    if real:
        parser.add_argument("--data", type=Path, metavar="STORE", help="a store of real data")
        add_cases(parser, "cases about it, or a list of ids that narrows them; repeatable")


def add_track_options(parser: argparse.ArgumentParser, *, only_local: bool = False) -> None:
    from ..registry import current
    from ..tracks.lookup import track_options

    for name, (option, _) in track_options(current()).items():
        if option.local or not only_local:
            kind: dict[str, Any] = {"action": "store_true"} if option.type is bool else {"metavar": option.metavar}
            text = option.help.replace("%", "%%")
            # Where the name is taken, the flag has the prefix that it has in pytest.
            prefix = "--clinicare-" if name in ("help", "jsonl", "notes", "work", "http", "out") else "--"
            parser.add_argument(prefix + name.replace("_", "-"), dest=f"option_{name}", default=None, help=text, **kind)


def given_options(args: argparse.Namespace) -> dict[str, Any]:
    """Return the value of each track's option that the command takes, by name."""
    return {name.removeprefix("option_"): value for name, value in vars(args).items() if name.startswith("option_")}


def add_cases(parser: argparse.ArgumentParser, text: str) -> None:
    parser.add_argument("--cases", action="append", default=[], type=Path, metavar="FILE", help=text)


def open_suite(args: argparse.Namespace) -> Suite:
    from ..engine.suite import Suite
    from ..registry import current
    from ..tracks.lookup import track_options
    from ..tracks.settings import Settings

    given, options = vars(args), given_options(args)
    for name, (_, tracks) in track_options(current()).items():
        if options[name] is not None and args.track not in tracks:
            raise SetupError(f"--{name.replace('_', '-')} is for --track={' or '.join(tracks)}.")
    settings = Settings(
        scenarios=tuple(given.get("scenario", ())),
        track=args.track,
        seed=args.seed,
        data=given.get("data"),
        cases=tuple(given.get("cases") or ()),
        options=options,
    )
    suite = None
    if "case" in given:
        # A case's id often begins with its scenario's name, and the other scenarios then need not be loaded.
        with contextlib.suppress(SetupError):
            suite = Suite(dataclasses.replace(settings, scenarios=(args.case.rpartition("-")[0],)), current())
    suite = suite if suite and any(case.id == args.case for case in suite.cases) else Suite(settings, current())
    args.cleanup.callback(suite.close)
    return suite


def progress(text: str) -> None:
    print(text, file=sys.stderr, flush=True)
