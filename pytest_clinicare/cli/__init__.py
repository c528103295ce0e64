"""The `clinicare` command."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from .._errors import SetupError
from .._text import printable
from . import by_hand, cases, data, judging, releases, reporting, revisiting, serving


class _StoreOnce(argparse.Action):
    """Stores an option's value, and refuses a second one, which argparse would let replace the first."""

    def __call__(
        self, parser: argparse.ArgumentParser, namespace: argparse.Namespace, value: object, option: str | None = None
    ) -> None:
        if vars(namespace).setdefault("given", {}).setdefault(self.dest, value) != value:
            parser.error(f"{option} takes one value, and was given two. Leave one out.")
        setattr(namespace, self.dest, value)


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        for name in (None, "store"):
            self.register("action", name, _StoreOnce)


def parser() -> argparse.ArgumentParser:
    root = _Parser(
        prog="clinicare",
        description="Data and cases for pytest-clinicare. To test an agent: pytest --clinicare-agent=SPEC",
    )
    root.add_argument(
        "--plugin", action="append", default=[], type=Path, metavar="FILE", help="also load the hooks in this file"
    )
    commands = root.add_subparsers(required=True, metavar="COMMAND")
    for module in (data, cases, reporting, releases, revisiting, judging, by_hand, serving):
        module.add_to(commands)
    return root


def main(argv: Sequence[str] | None = None) -> int:
    args = parser().parse_args(argv)
    from ..engine.agents import import_file
    from ..engine.registry import Registry

    try:
        with Registry([import_file(path.absolute()) for path in args.plugin]).in_use():
            return int(args.run(args) or 0)
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Without this, Python complains again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (SetupError, OSError) as error:
        print(f"clinicare: {printable(str(error))}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("clinicare: interrupted.", file=sys.stderr)
        return 130
