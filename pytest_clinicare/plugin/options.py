"""The command-line options. Each can also be set in the ini file."""

from __future__ import annotations

import argparse
import contextlib
import itertools
import os
import re
import shlex
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from .._errors import SetupError
from .._text import clip, printable

if TYPE_CHECKING:
    from ..engine.settings import Settings

_VALUES = {
    "agent": (
        "SPEC",
        "The agent to test: a name, module[:attr], file.py[:attr], anthropic:MODEL, openai:MODEL or cmd:COMMAND.",
    ),
    "agent_option": ("NAME=VALUE", "For the agent, such as effort=high or system=@prompt.txt. Repeatable."),
    "agent_version": ("TEXT", "Recorded with the run."),
    "track": ("NAME", "audit (default), or query for questions about the database."),
    "count": ("N", "How many questions the query track draws (default: 600)."),
    "numbers": ("RULES", "For a file of questions: strict (default), or ehr-complex for its authors' looser rules."),
    "scenario": ("GLOB", "Only these scenarios. Repeatable."),
    "subset": ("NAME", "smoke: one pair of twins from each scenario. dev: three."),
    "seed": ("N", "Another seed gives other synthetic patients (default: 0)."),
    "data": ("STORE", "A store of real data, from `clinicare data import`."),
    "cases": ("FILE", "Mined or labelled cases, query questions, or ids that narrow them. Repeatable."),
    "allow_host": ("HOST", "A model's host to which restricted data may be sent. Repeatable."),
    "run": ("DIR", "Where to save the run (default: a new folder under .clinicare/runs/)."),
    "repeats": ("K", "Run each case K times, for pass@k and pass^k."),
    "shard": ("I/N", "Run the I-th of N parts. `clinicare merge` joins them, and applies gates."),
    "gate": ("GATE", "Such as 'accuracy>=0.7' or 'post-ct-aki:accuracy>=0.6'. Gates decide the exit code. Repeatable."),
    "baseline": ("PATH", "Fail on a drop from this run folder, or file from `clinicare baseline`. Repeatable."),
    "detect": ("DROP", "Refuse a run too small to detect this drop from the baseline, such as 0.05."),
    "max_ungraded": ("SHARE", "The most cases that may be ungraded in a gated run (default: 0.05)."),
    "require": ("WHAT", "defect-free (default), or verdict to assert verdicts alone."),
    "timeout": ("SECONDS", "For each case (default: 900)."),
    "max_calls": ("N", "Tool calls for each case (default: 200)."),
    "max_tokens": ("N", "Tokens for each case, of all kinds (default: no limit)."),
    "price": ("PRICES", "Of a million tokens, such as input=3,output=15,cache_read=0.3,cache_write=3.75."),
    "budget": ("AMOUNT", "Stop, resumably, once the run has cost this much."),
}
ORDERS = ("run", "resume", "budget", "agent_option", "gate", "baseline", "shard", "xfail")
"""What the controller settles for its workers."""
_REPEATABLE: dict[str, Any] = {
    "scenario": "args",
    "agent_option": "args",
    "gate": "linelist",
    "baseline": "string",
    "cases": "linelist",
    "allow_host": "args",
}
"""Each with its type in the ini file."""
_ADD_UP = ("gate", "baseline", "agent_option", "allow_host")
"""For these, the command line adds to the ini file. For the others, it takes its place."""
_INI_FILES = ("pytest.toml", ".pytest.toml", "pytest.ini", ".pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg")
_FLAGS = {
    "resume": "Run only the cases that the run (default: the latest) is missing, or lost to an infra_error.",
    "xfail": "Report missed cases as expected failures, in a gated run or a shard.",
    "no_confinement": "Let a cmd: agent read every file that you can, the gold included. The scorecard says so.",
    "no_policy": "Withhold the policy documents from the agent.",
    "no_case_properties": "Leave the properties of each case out of JUnit, for strict xunit2 validators.",
}


@contextlib.contextmanager
def as_usage_error() -> Iterator[None]:
    try:
        yield
    except SetupError as error:
        raise pytest.UsageError(printable(str(error))) from None


def flag(name: str) -> str:
    return f"--clinicare-{name.replace('_', '-')}"


class _Record(argparse.Action):
    """Stores a value as argparse would, and also keeps every value that was given, in order."""

    def __call__(self, parser: object, namespace: argparse.Namespace, value: Any, option: str | None = None) -> None:
        name = self.dest.removeprefix("clinicare_")
        namespace.clinicare_given = (*getattr(namespace, "clinicare_given", ()), (name, value))
        setattr(namespace, self.dest, [*(getattr(namespace, self.dest) or ()), value] if name in _REPEATABLE else value)


def add_to(parser: pytest.Parser) -> None:
    group = parser.getgroup("clinicare", "clinical audit cases")
    for name, (metavar, text) in _VALUES.items():
        group.addoption(flag(name), metavar=metavar, help=text, action=_Record)
        if kind := _REPEATABLE.get(name):
            parser.addini(f"clinicare_{name}", text, type=kind)
        else:
            parser.addini(f"clinicare_{name}", text, type=_INI_TYPES.get(name, "string"), default=None)
    for name, text in _FLAGS.items():
        group.addoption(flag(name), action="store_true", default=None, help=text)
        parser.addini(f"clinicare_{name}", text, type="bool")


_INI_TYPES: dict[str, Any] = {
    "repeats": "int",
    "count": "int",
    "detect": "float",
    "max_ungraded": "float",
    "seed": "int",
    "max_calls": "int",
    "max_tokens": "int",
    "timeout": "float",
    "budget": "float",
}


def _from_arguments(config: pytest.Config, name: str) -> Any:
    given = config.getoption(f"clinicare_{name}")
    if given == "" or (isinstance(given, list) and "" in given):
        # An unset variable in a CI script must not turn the run into one that tests nothing.
        raise pytest.UsageError(f"{flag(name)} is empty. Give it a value, or leave it out.")
    return given


def _from_ini(config: pytest.Config, name: str) -> Any:
    try:
        value = config.getini(f"clinicare_{name}")
    except (ValueError, TypeError, pytest.UsageError) as error:
        raise pytest.UsageError(f"clinicare_{name} in {config.inipath}: {error}") from None
    if name == "baseline" and isinstance(value, str):
        return [line.strip() for line in value.splitlines() if line.strip()]
    return value


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value in (None, "") else [value]


def read(config: pytest.Config, name: str) -> Any:
    given = _from_arguments(config, name)
    if name in _ADD_UP:
        return [*_listed(_from_ini(config, name)), *_listed(given)]
    return _from_ini(config, name) if given is None else given


def _count(arguments: Sequence[str], name: str) -> int:
    return sum(argument.partition("=")[0] == flag(name) for argument in arguments)


def _by_source(config: pytest.Config, name: str) -> tuple[list[str], list[str], list[str]]:
    """Return the values that came from `addopts`, from PYTEST_ADDOPTS and from the command line."""
    values = [value for own, value in getattr(config.option, "clinicare_given", ()) if own == name]
    first = _count(config.getini("addopts"), name)
    second = first + _count(shlex.split(os.environ.get("PYTEST_ADDOPTS", "")), name)
    return values[:first], values[first:second], values[second:]


def typed(config: pytest.Config, name: str) -> bool:
    """Return whether the option was given for this very run, and not in the ini file, which stands for every run."""
    if name in _FLAGS:
        return bool(config.getoption(f"clinicare_{name}")) and not _count(config.getini("addopts"), name)
    return any(_by_source(config, name)[1:])


def sources(config: pytest.Config, name: str) -> tuple[list[tuple[str, Path]], list[tuple[str, Path]]]:
    """Return the ini file's values, `addopts` included, and then the typed ones. Each has the folder of its paths."""
    here, in_addopts = config.invocation_params.dir, _count(config.getini("addopts"), name)
    given = [(value, here) for value in _listed(_from_arguments(config, name))]
    in_ini = [(value, config.inipath.parent if config.inipath else here) for value in _listed(_from_ini(config, name))]
    return [*in_ini, *given[:in_addopts]], given[in_addopts:]


def refuse_repeats(config: pytest.Config) -> None:
    """Refuse an option that takes one value and was given two in one place."""
    for name in _VALUES.keys() - _REPEATABLE.keys():
        for values in _by_source(config, name):
            if len(set(values)) > 1:
                shown = " and ".join(repr(clip(value, 60)) for value in dict.fromkeys(values))
                raise pytest.UsageError(f"{flag(name)} takes one value, and was given {shown}. Leave one out.")


def refuse_lost_ini_file(config: pytest.Config) -> None:
    """Refuse `--clinicare-baseline PATH` if pytest took the path for a test's, and so missed the ini file."""
    here, arguments = config.invocation_params.dir, [str(each) for each in config.invocation_params.args]
    flags = {flag(name) for name in _VALUES}
    spaced = [pair for pair in itertools.pairwise(arguments) if pair[0] in flags and os.path.exists(pair[1])]  # noqa: PTH110
    if not spaced or config.option.inifilename:
        return
    for file in (folder / name for folder in (here, *here.parents) for name in _INI_FILES):
        if file == config.inipath:
            return
        if file.is_file() and re.search(rb"(?m)^\s*clinicare_|--clinicare-", file.read_bytes()):
            raise pytest.UsageError(
                f"pytest did not read {file}, since it took {spaced[0][1]} for a test. Write {'='.join(spaced[0])}"
            )


def replaced(config: pytest.Config) -> list[str]:
    """Return the flags whose value took the place of another, from the ini file or PYTEST_ADDOPTS."""
    flags = []
    for name in (name for name in _VALUES if name not in _ADD_UP):
        given = _by_source(config, name)
        layers = [_listed(_from_ini(config, name)), *([sum(given, [])] if name in _REPEATABLE else given)]  # noqa: RUF017
        if len({tuple(str(value).removesuffix(".0") for value in layer) for layer in layers if layer}) > 1:
            flags.append(flag(name))
    return flags


def base(config: pytest.Config, name: str) -> Path:
    """Return the folder that a relative path in the option starts from."""
    from_ini = config.getoption(f"clinicare_{name}") is None and config.inipath
    return from_ini.parent if from_ini else config.invocation_params.dir


def path(config: pytest.Config, name: str) -> Path | None:
    value = read(config, name)
    return base(config, name) / Path(value).expanduser() if value else None


def paths(config: pytest.Config, name: str) -> list[Path]:
    """Return every path that the option names."""
    if name in _ADD_UP:
        return [folder / Path(value).expanduser() for values in sources(config, name) for value, folder in values]
    return [base(config, name) / Path(value).expanduser() for value in _listed(read(config, name))]


def early_store(config: pytest.Config) -> Path | None:
    """Return the store's path, at the stage at which pytest has parsed only the options that it knows."""
    if given := getattr(config.known_args_namespace, "clinicare_data", None):
        return config.invocation_params.dir / Path(given).expanduser()
    given = _from_ini(config, "data")
    return (config.inipath.parent if config.inipath else Path()) / Path(given).expanduser() if given else None


def any_given_early(config: pytest.Config) -> bool:
    """Return whether an option is set, at that same early stage."""
    in_ini = any(_from_ini(config, name) for name in ("agent", "gate", "baseline", "run", "resume"))
    return in_ini or any(
        name.startswith("clinicare_") and value for name, value in vars(config.known_args_namespace).items()
    )


def any_typed(config: pytest.Config) -> bool:
    return any(typed(config, name) for name in (*_VALUES, *_FLAGS))


def in_use(config: pytest.Config) -> bool:
    """Return whether the run says, before it has collected anything, that it is about cases."""
    return bool(read(config, "agent")) or any_typed(config)


def names_tests(config: pytest.Config) -> bool:
    """Return whether tests were chosen by a path, or by a -k or -m that is not the ini file's own."""
    filters = {"-k": config.option.keyword, "-m": config.option.markexpr}
    standing = set(config.getini("addopts"))
    typed_filter = any(value and standing.isdisjoint([value, name + value]) for name, value in filters.items())
    return typed_filter or config.args_source == pytest.Config.ArgsSource.ARGS


def number(config: pytest.Config, name: str, kind: Callable[[Any], float]) -> Any:
    value = read(config, name)
    try:
        return None if value is None else kind(value)
    except ValueError:
        raise SetupError(f"{flag(name)} must be a {'whole ' * (kind is int)}number, not {value!r}.") from None


def settings(config: pytest.Config) -> Settings:
    from ..engine.labelfile import sort_files
    from ..engine.settings import Settings, read_prices

    given: dict[str, Any] = {
        **{name: read(config, name) or None for name in ("track", "subset", "require", "numbers")},
        "data": path(config, "data"),
        **sort_files(paths(config, "cases")),
        **{
            name: number(config, name, kind)
            for name, kind in (
                ("seed", int),
                ("repeats", int),
                ("count", int),
                ("max_calls", int),
                ("max_tokens", int),
                ("timeout", float),
            )
        },
        "prices": read_prices(text) if (text := read(config, "price")) else None,
        "scenarios": tuple(read(config, "scenario")),
        "policies": not read(config, "no_policy"),
    }
    return Settings(**{name: value for name, value in given.items() if value is not None})
