"""What several commands share."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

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
    """A command whose help is its function's docstring."""
    parser = commands.add_parser(name, help=run.__doc__, description=run.__doc__)
    parser.set_defaults(run=run)
    parser.register("action", None, _StoreOnce)
    return parser


def add_scenario(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--scenario", action="append", default=[], metavar="GLOB", help="only these; repeatable")


def add_source(parser: argparse.ArgumentParser, *, real: bool = True) -> None:
    parser.add_argument("--track", default="audit", metavar="NAME", help="audit (default) or query")
    parser.add_argument("--count", type=int, metavar="N", help="of the query track's questions (default: 600)")
    parser.add_argument("--seed", type=int, default=0, help="of the synthetic patients (default: 0)")
    if real:
        parser.add_argument("--data", type=Path, metavar="STORE", help="a store of real data")
        add_cases(parser, "cases about it, or a list of ids that narrows them; repeatable")


def add_cases(parser: argparse.ArgumentParser, text: str) -> None:
    parser.add_argument("--cases", action="append", default=[], type=Path, metavar="FILE", help=text)


def open_suite(args: argparse.Namespace) -> Suite:
    from ..engine.labelfile import sort_files
    from ..engine.registry import current
    from ..engine.settings import Settings
    from ..engine.suite import Suite

    given = vars(args)
    # A case's id begins with its scenario's, and the other scenarios then need not be loaded.
    own = [
        slug for slug in current().scenarios if slug == given.get("case", "").rpartition("-")[0] and not given["data"]
    ]
    files = sort_files(given.get("cases") or [])
    settings = Settings(
        scenarios=tuple(given.get("scenario", own)),
        track=args.track,
        count=args.count,
        seed=args.seed,
        data=given.get("data"),
        cases=files["cases"],
        only=files["only"],
    )
    return Suite(settings, current())


def progress(text: str) -> None:
    print(text, file=sys.stderr, flush=True)
