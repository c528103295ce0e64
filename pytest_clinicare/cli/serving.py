"""`clinicare serve` and `clinicare bridge`: a case for any MCP client."""

from __future__ import annotations

import argparse
import contextlib
import os
import signal
import sys
import time
from typing import TYPE_CHECKING

from .by_hand import add_case, open_bench
from .common import Commands, command, progress

if TYPE_CHECKING:
    from ..sandbox.toolbox import Reply


def add_to(commands: Commands) -> None:
    parser = command(commands, "serve", serve)
    add_case(parser)
    parser.add_argument("--http", action="store_true", help="print a URL on loopback, in place of serving on stdio")
    parser = command(commands, "bridge", bridge)
    parser.add_argument("url", nargs="?", metavar="URL", help="default: $CLINICARE_MCP_URL")


def serve(args: argparse.Namespace) -> None:
    """Serve one case over MCP, to try an agent by hand. Calls are logged, and submit_answer grades the answer."""
    from ..engine.mcp import require_extra

    require_extra("clinicare serve")
    from ..engine.mcp.loopback import published
    from ..engine.mcp.server import make_server, serve_stdio
    from ..sandbox.toolbox import Toolbox

    bench = open_bench(args)
    bench.check()

    def run(name: str, arguments: object) -> Reply:
        reply, attempt = bench.run(name, arguments)
        if attempt is None:
            return reply
        grade = f"{attempt._explanation}\nSaved in  {bench.folder.absolute()}"
        progress(grade)
        # Many clients hide a server's stderr, and the answer can no longer change.
        return reply._replace(text=f"{reply.text} The grade, for the user:\n\n{grade}")

    toolbox = Toolbox(bench.case._recorder.sandbox)
    prompt = f"{bench.case.task.prompt.rstrip()}\n\n{toolbox.instructions}\n"
    server = make_server(toolbox.tools, run, prompt=prompt, instructions=toolbox.instructions)
    progress(f"Serving {bench.case.id} until Ctrl-C. Its calls are kept in {bench.folder.absolute()}")
    if not args.http:
        # The SDK's read of standard input cannot be interrupted. Each call has been saved as it ended.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        serve_stdio(server)
        return
    with published(server) as url, contextlib.suppress(KeyboardInterrupt):
        print(url, flush=True)
        while True:
            time.sleep(1)


def bridge(args: argparse.Namespace) -> None:
    """Connect a client that speaks only stdio to the URL of a case."""
    from ..engine.mcp import URL_VARIABLE
    from ..engine.mcp.bridge import relay

    relay(args.url or os.environ.get(URL_VARIABLE), sys.stdin.buffer, sys.stdout.buffer)
