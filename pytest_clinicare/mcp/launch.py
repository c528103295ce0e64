"""Builds the arguments, environment and MCP configuration files with which a `cmd:` agent's command starts."""

from __future__ import annotations

import json
import os
import re
import shlex
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path

from .._errors import SetupError
from . import URL_VARIABLE

REPORT = "report.md"
USAGE_VARIABLE = "CLINICARE_USAGE_FILE"
_VARIABLE = re.compile(r"\$(?:(CLINICARE_\w+)|\{(CLINICARE_\w+)\})")
_SCRIPT = re.compile(r"[\w./\\][\w./\\:-]*\.(?:py|js|mjs|ts|sh|rb)")
# Ours name the cache and the salt. pytest's hold its options, and so the run folder and the file of cases.
_WITHHELD = ("CLINICARE_", "PYTEST_", "OLDPWD")


def read_command(command: str, base: Path) -> list[str]:
    """Split the command as a shell would, and make its paths absolute, since it starts in an empty folder."""
    try:
        words = shlex.split(command.replace("\\", "\\\\") if os.name == "nt" else command)
    except ValueError as error:
        raise SetupError(f"Cannot read the command {command!r}: {error}.") from None
    if not words:
        raise SetupError("cmd: needs a command, as in --clinicare-agent='cmd:python agent.py'.")
    base = base.absolute()
    program, *arguments = words
    found = _program(program, base)
    if arguments and _SCRIPT.fullmatch(arguments[0]) and not _file(arguments[0], base):
        raise SetupError(f"There is no file {base / arguments[0]}, which the command {command!r} names.")
    return [found, *(_with_absolute_path(word, base) for word in arguments)]


def _file(word: str, base: Path) -> str | None:
    # A word may be a whole program, too long for a path. This isfile, unlike Path's, does not raise at that.
    path = os.path.join(base, os.path.expanduser(word))  # noqa: PTH111, PTH118
    return path if os.path.isfile(path) else None  # noqa: PTH113


def _program(word: str, base: Path) -> str:
    # The folder of our own interpreter serves a virtual environment that has not been activated.
    places = os.pathsep.join([os.environ.get("PATH", os.defpath), str(Path(sys.executable).parent)])
    if Path(word).name == word and (found := shutil.which(word, path=places)):
        return str(Path(found).absolute())
    if not (path := _file(word, base)):
        raise SetupError(
            f"The command {word!r} is not on PATH or in {base}. Install it, or give its path. No shell reads the"
            " command: for pipes or NAME=VALUE, write cmd:sh -c '...'."
        )
    if not os.access(path, os.X_OK):
        raise SetupError(f"{path} is not executable. Name its interpreter, as in cmd:python {word}, or chmod +x it.")
    return path


def _with_absolute_path(word: str, base: Path) -> str:
    flag, equals, value = word.partition("=") if word.startswith("-") else ("", "", word)
    # The report is an output, even if the user has a file of that name.
    path = None if Path(value) == Path(REPORT) else _file(value, base)
    return f"{flag}{equals}{path}" if path else word


def write_configs(url: str, private: Path) -> dict[str, str]:
    """Write the MCP configuration files, and return the variables that a command is given."""
    servers = {
        "CLINICARE_MCP_CONFIG": {"type": "http", "url": url},
        "CLINICARE_MCP_STDIO_CONFIG": {
            "command": sys.executable,
            # -P, since the client's folder may come to hold a json.py of the model's.
            "args": ["-P", "-m", f"{__package__}.bridge"],
            "env": {URL_VARIABLE: url},
        },
    }
    variables = {URL_VARIABLE: url, USAGE_VARIABLE: str(private / "usage.jsonl")}
    for name, server in servers.items():
        path = private / f"{name.removeprefix('CLINICARE_').lower()}.json"
        path.touch(0o600)
        path.write_text(json.dumps({"mcpServers": {"clinicare": server}}, indent=2))
        variables[name] = str(path)
    return variables


def expand(words: list[str], variables: Mapping[str, str]) -> list[str]:
    return [_VARIABLE.sub(lambda match: variables.get(match[1] or match[2], match[0]), word) for word in words]


def environment(variables: Mapping[str, str], folder: Path) -> dict[str, str]:
    kept = {name: value for name, value in os.environ.items() if not name.startswith(_WITHHELD)}
    # A proxy cannot reach our loopback, and should not learn the URL.
    direct = kept.get("no_proxy") or kept.get("NO_PROXY")
    if direct != "*" and any(name.lower().endswith("_proxy") for name in kept):
        kept["no_proxy"] = kept["NO_PROXY"] = f"{direct},127.0.0.1" if direct else "127.0.0.1"
    return {**kept, **variables, "PWD": str(folder)}
