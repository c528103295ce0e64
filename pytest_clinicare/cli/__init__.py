"""The entry point of the `clinicare` command: loads plug-ins, parses the arguments, and reports errors."""

from __future__ import annotations

import argparse
import contextlib
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from .._errors import SetupError
from .._text import printable
from . import apps, bridge, cases, compare, data, judge, manual_session, merge, regrade, report, serve


def _root_parser(*, add_help: bool) -> argparse.ArgumentParser:
    root = argparse.ArgumentParser(
        prog="clinicare",
        description="Data and cases for pytest-clinicare. To test an agent: pytest --clinicare-agent=SPEC",
        add_help=add_help,
    )
    root.add_argument(
        "--plugin", action="append", default=[], type=Path, metavar="FILE", help="also load the hooks in this file"
    )
    return root


def _run(argv: Sequence[str] | None) -> int:
    """Load the plug-ins, whose tracks add options and commands, and then run the command."""
    early = _root_parser(add_help=False)
    early.add_argument("rest", nargs=argparse.REMAINDER)
    given, _ = early.parse_known_args(argv)
    with contextlib.ExitStack() as cleanup:
        root = _root_parser(add_help=True)
        commands = root.add_subparsers(required=True, metavar="COMMAND")
        # A confined command starts the bridge, and cannot read the tracks' files.
        if given.rest[:1] != ["bridge"]:
            from ..engine.agent_loader import import_file
            from ..registry import Registry

            cleanup.enter_context(Registry([import_file(path.absolute()) for path in given.plugin]).in_use())
            for module in (data, cases, report, merge, compare, regrade, judge, manual_session, serve, apps):
                module.add_to(commands)
        bridge.add_to(commands)
        args, rest = root.parse_known_args(argv, argparse.Namespace(cleanup=cleanup))
        if "tool" in args and not any(word.startswith("-") for word in rest):
            # argparse fills optional positionals only up to the first option, as in `call CASE --track NAME TOOL`.
            args.tool, *args.arguments = [*filter(None, [args.tool]), *args.arguments, *rest] or [None]
        elif rest:
            root.error(f"unrecognized arguments: {' '.join(rest)}")
        return int(args.run(args) or 0)


def main(argv: Sequence[str] | None = None) -> int:
    try:
        return _run(argv)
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
