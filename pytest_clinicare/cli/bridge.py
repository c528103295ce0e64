"""The command `clinicare bridge`, which connects a stdio MCP client to a case's URL."""

from __future__ import annotations

import argparse
import os
import sys

from .common import Commands, command


def add_to(commands: Commands) -> None:
    parser = command(commands, "bridge", bridge)
    parser.add_argument("url", nargs="?", metavar="URL", help="default: $CLINICARE_MCP_URL")


def bridge(args: argparse.Namespace) -> None:
    """Connect a client that speaks only stdio to the URL of a case."""
    from ..mcp import URL_VARIABLE
    from ..mcp.bridge import relay

    relay(args.url or os.environ.get(URL_VARIABLE), sys.stdin.buffer, sys.stdout.buffer)
