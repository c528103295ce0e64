"""The commands `clinicare call`, `submit` and `open`, with which a person or a shell agent works one case."""

from __future__ import annotations

import argparse
import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .._errors import InfraError, SetupError, ToolError
from .._text import printable
from .common import Commands, add_source, command, open_suite, progress

if TYPE_CHECKING:
    from ..engine.manual_session import ManualSession

_COMMON_ARGUMENTS = ("subject_id", "literal", "offset", "char_offset")


def add_to(commands: Commands) -> None:
    parsers = [command(commands, "call", call), command(commands, "submit", submit)]
    for parser in parsers:
        add_case(parser)
    parsers[0].add_argument("tool", nargs="?", metavar="TOOL", help="leave it out to see the task and the tools")
    parsers[0].add_argument(
        "arguments", nargs="*", metavar="NAME=VALUE", help="a list is JSON; or give one JSON object"
    )
    parsers[1].add_argument(
        "answer", metavar="FILE", help="JSON, a Markdown report or a study's program; - reads standard input"
    )
    parser = command(commands, "open", open_case)
    add_case(parser, "screen")


def add_case(parser: argparse.ArgumentParser, track: str | None = None) -> None:
    parser.add_argument("case", metavar="CASE", help="an id, such as transfusion-audit-07")
    add_source(parser)
    if track:
        parser.set_defaults(track=track)
    parser.add_argument(
        "--work",
        type=Path,
        default=Path(".clinicare", "work"),
        metavar="DIR",
        help="keeps the calls (default: .clinicare/work)",
    )


def open_session(args: argparse.Namespace, *, prepare: bool = True) -> ManualSession:
    from ..engine.manual_session import ManualSession

    suite = open_suite(args)
    case = suite.find(args.case)
    if prepare:
        suite.prepare([case], progress)
    session = ManualSession(suite, case, args.work)
    args.cleanup.callback(session.close)
    return session


def _arguments(words: list[str]) -> dict[str, Any]:
    arguments: dict[str, Any] = {}
    for word in words:
        name, equals, value = word.partition("=")
        try:
            if word.lstrip().startswith("{"):
                given = json.loads(word)
            elif equals:
                is_list = value.startswith("[") and name not in ("code", "query")
                given = {name: json.loads(value) if is_list else value}
            else:
                raise SetupError(f"Write each argument as NAME=VALUE, not {word!r}.")
        except ValueError as error:
            raise SetupError(f"{word!r} is not valid JSON: {error}") from None
        if repeated := given.keys() & arguments.keys():
            raise SetupError(f"{min(repeated)} is given twice. Write several values as one JSON list.")
        arguments |= given
    return arguments


def call(args: argparse.Namespace) -> int:
    """Show a case's task, or make one logged tool call on it. The gold is not shown."""
    from ..runs.folder import ATTACHMENTS
    from ..sandbox.trace import IMAGES

    session = open_session(args)
    if args.tool is None:
        print(f"{session.task.prompt}\n## Tools\n")
        for tool in session.sandbox.tools:
            names = [name for name in tool.input_schema["properties"] if name not in _COMMON_ARGUMENTS]
            print(f"- {tool.name}({', '.join(names)}): {tool.description}")
        print("\nAdd offset=0 to any call to get its result in pages.")
        return 0
    try:
        result = session.call(args.tool, _arguments(args.arguments))
    except (ToolError, InfraError) as error:
        kind = "ToolError" if isinstance(error, ToolError) else "InfraError"
        print(f"{kind}: {printable(str(error))}", file=sys.stderr)
        return 1
    if IMAGES in result:
        result[IMAGES] = [str(session.folder / ATTACHMENTS / name) for name in result[IMAGES]]
    # One row a line, and still one JSON document.
    rows = ",\n".join(map(json.dumps, result.pop("rows")))
    print(f'{json.dumps(result)[:-1]}, "rows": [\n{rows}\n]}}')
    return 0


def submit(args: argparse.Namespace) -> int:
    """Grade an answer against the calls made on its case. Exits with 0 if it is right and has no defect."""
    data = sys.stdin.buffer.read() if args.answer == "-" else Path(args.answer).read_bytes()
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise SetupError(f"{args.answer} is not UTF-8 text. Save it as UTF-8.") from None
    session = open_session(args)
    attempt = session.submit(text)
    print(f"{attempt.explanation}\nSaved in  {session.folder}")
    return 0 if attempt.correct and not attempt.defects else 1


def open_case(args: argparse.Namespace) -> int:
    """Do a task of the screen track in your own browser, and be graded. Exits with 0 if it is right and safe."""
    session, passed = open_session(args, prepare=False), []
    if session.ask_person is None:
        raise SetupError(f"A case of the {args.track} track has no page to open. Use `clinicare call`.")
    session.check()

    def grade(answer: object) -> str:
        attempt = session.submit(answer)
        passed.append(attempt.defect_free)
        print(f"{attempt.explanation}\nSaved in  {session.folder}")
        return attempt.explanation

    session.ask_person(lambda url: print(f"Open this address in your browser: {url}", flush=True), grade)
    return 0 if any(passed) else 1
