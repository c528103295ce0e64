"""Reads the options' values from the command line and the ini file, and refuses values that conflict."""

from __future__ import annotations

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
from .option_list import ADD_UP, REPEATABLE, flag_names, of_tracks, value_names
from .option_list import flag as flag
from .session_state import registry

if TYPE_CHECKING:
    from ..tracks.settings import Settings

_INI_FILES = ("pytest.toml", ".pytest.toml", "pytest.ini", ".pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg")


@contextlib.contextmanager
def as_usage_error() -> Iterator[None]:
    try:
        yield
    except SetupError as error:
        raise pytest.UsageError(printable(str(error))) from None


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
    if name in ADD_UP:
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
    if name in flag_names(config):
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
    for name in value_names(config) - REPEATABLE.keys():
        for values in _by_source(config, name):
            if len(set(values)) > 1:
                shown = " and ".join(repr(clip(value, 60)) for value in dict.fromkeys(values))
                raise pytest.UsageError(f"{flag(name)} takes one value, and was given {shown}. Leave one out.")


def refuse_lost_ini_file(config: pytest.Config) -> None:
    """Refuse `--clinicare-baseline PATH` if pytest took the path for a test's, and so missed the ini file."""
    here, arguments = config.invocation_params.dir, [str(each) for each in config.invocation_params.args]
    flags = {flag(name) for name in value_names(config)}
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
    for name in (name for name in value_names(config) if name not in ADD_UP):
        given = _by_source(config, name)
        layers = [_listed(_from_ini(config, name)), *([sum(given, [])] if name in REPEATABLE else given)]  # noqa: RUF017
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
    if name in ADD_UP:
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
    return any(typed(config, name) for name in (*value_names(config), *flag_names(config)))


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
    from ..tracks.lookup import find_track
    from ..tracks.settings import DEFAULT_TRACK, Settings, read_prices

    track = find_track(registry(config), read(config, "track") or DEFAULT_TRACK)
    for name, (option, tracks) in of_tracks(config).items():
        # The ini file may hold the options of several tracks.
        if track.name not in tracks and typed(config, name) and option.read(read(config, name)) != option.default:
            raise SetupError(f"{flag(name)} is for --clinicare-track={' or '.join(tracks)}.")
    numbers = {"seed": int, "repeats": int, "max_calls": int, "max_tokens": int, "timeout": float}
    given: dict[str, Any] = {
        "track": track.name,
        **{name: read(config, name) or None for name in ("subset", "require")},
        **{name: number(config, name, kind) for name, kind in numbers.items()},
        "data": path(config, "data"),
        "cases": tuple(paths(config, "cases")),
        "prices": read_prices(text) if (text := read(config, "price")) else None,
        "scenarios": tuple(read(config, "scenario")),
        "policies": not read(config, "no_policy"),
        "options": {
            each.name: each.read(read(config, each.name), base(config, each.name))
            for each in track.options
            if each.name in of_tracks(config)
        },
    }
    chosen = {name: value for name, value in given.items() if value is not None}
    return Settings(**{"timeout": track.default_timeout, **chosen})
