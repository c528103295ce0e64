"""The `clinicare` command."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from .._errors import SetupError
from .._text import printable
from . import by_hand, cases, data, judging, releases, reporting, revisiting, serving


def parser() -> argparse.ArgumentParser:
    root = argparse.ArgumentParser(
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
