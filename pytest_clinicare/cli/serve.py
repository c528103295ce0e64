"""The command `clinicare serve`, which offers one case to any MCP client."""

from __future__ import annotations

import argparse
import contextlib
import signal
import time

from .common import Commands, command, progress
from .manual_session import add_case, open_session


def add_to(commands: Commands) -> None:
    parser = command(commands, "serve", serve)
    add_case(parser)
    parser.add_argument("--http", action="store_true", help="print a URL on loopback, in place of serving on stdio")


def serve(args: argparse.Namespace) -> None:
    """Serve one case over MCP, to try an agent by hand. Calls are logged, and submit_answer grades the answer."""
    from ..mcp import require_extra

    require_extra("clinicare serve")
    from ..mcp.http_listener import published
    from ..mcp.server import make_server, serve_stdio
    from ..sandbox.toolbox import Reply, Toolbox

    session = open_session(args)
    session.check()

    def run(name: str, arguments: object) -> Reply:
        reply, attempt = session.run(name, arguments)
        if attempt is None:
            return reply
        grade = f"{attempt.explanation}\nSaved in  {session.folder.absolute()}"
        progress(grade)
        # Many clients hide a server's stderr, and the answer can no longer change.
        return Reply(f"{reply.text} The grade, for the user:\n\n{grade}")

    toolbox = Toolbox(session.sandbox)
    prompt = f"{session.task.prompt.rstrip()}\n\n{toolbox.instructions}\n"
    server = make_server(toolbox.tools, run, prompt=prompt, instructions=toolbox.instructions)
    progress(f"Serving {session.task.id} until Ctrl-C. Its calls are kept in {session.folder.absolute()}")
    if not args.http:
        # The SDK's read of standard input cannot be interrupted. Each call has been saved as it ended.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        serve_stdio(server)
        return
    with published(server) as url, contextlib.suppress(KeyboardInterrupt):
        print(url, flush=True)
        while True:
            time.sleep(1)
