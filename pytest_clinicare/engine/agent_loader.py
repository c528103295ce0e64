"""Loads the agent that --clinicare-agent names, and parses its options."""

from __future__ import annotations

import hashlib
import importlib
import importlib.util
import inspect
import json
import os
import sys
import traceback
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from types import ModuleType
from typing import Any

from .._errors import SetupError, unknown
from .._text import quoted

Agent = Callable[..., Any]
_MOST_OPTION_BYTES = 10_000_000
_FORMS = "Or give module[:attr], file.py[:attr], anthropic:MODEL, openai:MODEL or cmd:COMMAND."


def read_options(given: Iterable[str], base: Path) -> dict[str, Any]:
    """Read NAME=VALUE, where a value is JSON, plain text, or @FILE for the text of a file."""
    options = {}
    for text in dict.fromkeys(given):
        name, equals, value = text.partition("=")
        if not equals or not (name := name.strip().replace("-", "_")).isidentifier():
            raise SetupError(f"Write --clinicare-agent-option as NAME=VALUE, not {text!r}.")
        if name in options:
            raise SetupError(f"The agent's option {name} is given twice. Leave one out.")
        try:
            if value.startswith("@"):
                with (base / Path(value[1:]).expanduser()).open("rb") as file:
                    data = file.read(_MOST_OPTION_BYTES + 1)
                if len(data) > _MOST_OPTION_BYTES:
                    raise SetupError(
                        f"The file for the agent's option {name} is over {_MOST_OPTION_BYTES // 10**6} MB."
                    )
                options[name] = data.decode("utf-8-sig")
            else:
                options[name] = json.loads(value)
        except UnicodeDecodeError:
            raise SetupError(f"The file for the agent's option {name} is not UTF-8 text. Save it as UTF-8.") from None
        except OSError as error:
            raise SetupError(f"Cannot read the file for the agent's option {name}: {error}") from None
        except ValueError as error:
            if value.startswith("{"):
                raise SetupError(f"The agent's option {name} is not valid JSON: {error}") from None
            options[name] = value
    return options


def load_agent(spec: str, registered: Mapping[str, Any], base: Path, options: Mapping[str, Any] | None = None) -> Agent:
    """Return the agent, looking for modules and files from `base`. A class is called with the options."""
    kind, colon, rest = spec.partition(":")
    arguments: tuple[Any, ...] = ()
    if spec.startswith("cmd:"):
        found, arguments = "pytest_clinicare.mcp.command_agent:CommandAgent", (rest, base)
    elif colon and kind + colon in registered:
        found, arguments = registered[kind + colon], (rest,)
    else:
        found = registered.get(spec, spec)
    agent = _import(found, registered, base) if isinstance(found, str) else found
    if arguments or inspect.isclass(agent):
        make = agent
        agent = _guarded(f"Cannot make an instance of the agent {spec!r}", lambda: make(*arguments, **(options or {})))
    elif options:
        raise SetupError(f"The agent {spec!r} is not a class, so it cannot take the options {', '.join(options)}.")
    if not callable(agent):
        raise SetupError(
            f"The agent {spec!r} is a {type(agent).__name__}. It must be callable as agent(task, sandbox)."
        )
    try:
        inspect.signature(agent).bind("task", "sandbox")
    except TypeError as error:
        raise SetupError(f"The agent {spec!r} must be callable as agent(task, sandbox): {error}.") from None
    except ValueError:
        pass  # It is built in, and has no signature to check.
    return agent  # type: ignore[no-any-return]


def _import(spec: str, registered: Mapping[str, Any], base: Path) -> Any:
    target, _, attribute = spec.rpartition(":")
    if not target or not all(part.isidentifier() for part in attribute.split(".")) or spec.endswith(".py"):
        target, attribute = spec, "agent"
    found: Any = import_file(base / target) if target.endswith(".py") else _import_module(target, registered, base)
    for name in attribute.split("."):
        if not hasattr(found, name):
            own = [key for key, value in vars(found).items() if callable(value) and not key.startswith("_")]
            own = [
                key for key in own if getattr(vars(found)[key], "__module__", None) == vars(found).get("__name__")
            ] or own
            raise SetupError(f"{target} has no {attribute!r}. Name the agent as {target}:NAME, from: {', '.join(own)}.")
        found = getattr(found, name)
    return found


def _import_module(name: str, registered: Mapping[str, Any], base: Path) -> ModuleType:
    if str(base) not in sys.path:
        sys.path.append(str(base))
    not_found = SetupError(f"{unknown('agent', name, [each for each in registered if each[-1:] != ':'])} {_FORMS}")
    if not all(part.isidentifier() for part in name.split(".")):
        raise not_found

    def load() -> ModuleType | None:
        try:
            return importlib.import_module(name)
        except ModuleNotFoundError as error:
            if f"{name}.".startswith(f"{error.name}."):
                return None
            raise

    module: ModuleType | None = _guarded(f"The agent's module {name} does not import", load)
    if module is None:
        raise not_found
    return module


def import_file(path: Path) -> ModuleType:
    if not path.is_file():
        raise SetupError(f"There is no file {path}.")
    name = f"_clinicare_file_{hashlib.sha256(bytes(path.resolve())).hexdigest()[:8]}"
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec
    assert spec.loader
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))
    loader = spec.loader
    _guarded(f"{path} does not import", lambda: loader.exec_module(module))
    return module


def _guarded(what: str, action: Callable[[], Any]) -> Any:
    try:
        return action()
    except SetupError:
        raise
    except (Exception, SystemExit) as error:
        raise SetupError(f"{what}.\n{quoted(describe_error(error))}") from error


def describe_error(error: BaseException) -> str:
    """Return the error's text with the last frames of the user's own code, and none of ours."""
    # In a clone, the bundled agents are outside the package's folder.
    bundled = sys.modules.get("pytest_clinicare.agents")
    ours = (str(Path(__file__).parents[1]), *(f"{folder}{os.sep}" for folder in getattr(bundled, "__path__", ())))
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if not frame.filename.startswith((*ours, "<frozen"))
        and Path(frame.filename).parent.name not in ("asyncio", "importlib")
    ]
    causes = error.exceptions[:3] if isinstance(error, BaseExceptionGroup) else ()
    lines = [line for each in (error, *causes) for line in traceback.format_exception_only(each)]
    return "".join([*lines, *traceback.format_list(frames[-4:])]).rstrip().removeprefix("pytest_clinicare._errors.")
