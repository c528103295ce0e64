"""Declares the plugin's options and ini keys to pytest: its own, and those of the tracks."""

from __future__ import annotations

import argparse
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import pytest

from .._errors import SetupError

if TYPE_CHECKING:
    from ..registry import Registry
    from ..tracks.declarations import Option

_VALUES = {
    "agent": (
        "SPEC",
        "The agent to test: a name, module[:attr], file.py[:attr], anthropic:MODEL, openai:MODEL or cmd:COMMAND.",
    ),
    "agent_option": ("NAME=VALUE", "For the agent, such as effort=high or system=@prompt.txt. Repeatable."),
    "agent_version": ("TEXT", "Recorded with the run."),
    "track": ("NAME", "The kind of case to run (default: audit)."),
    "scenario": ("GLOB", "Only these scenarios. Repeatable."),
    "subset": ("NAME", "smoke: one pair of twins from each scenario. dev: three."),
    "seed": ("N", "Another seed gives other synthetic patients (default: 0)."),
    "data": ("STORE", "A store of real data, from `clinicare data import`."),
    "cases": ("FILE", "Mined or labelled cases, query questions, or ids that narrow them. Repeatable."),
    "allow_host": ("HOST", "A model's host to which restricted data may be sent. Repeatable."),
    "run": ("DIR", "Where to save the run (default: a new folder under .clinicare/runs/)."),
    "repeats": ("K", "Run each case K times, for pass@k and pass^k."),
    "concurrency": ("N", "How many cases each process keeps in flight (default: 1)."),
    "shard": ("I/N", "Run the I-th of N parts. `clinicare merge` joins them, and applies gates."),
    "gate": ("GATE", "Such as 'accuracy>=0.7' or 'post-ct-aki:accuracy>=0.6'. Gates decide the exit code. Repeatable."),
    "baseline": ("PATH", "Fail on a drop from this run folder, or file from `clinicare baseline`. Repeatable."),
    "detect": ("DROP", "Refuse a run too small to detect this drop from the baseline, such as 0.05."),
    "max_ungraded": ("SHARE", "The most cases that may be ungraded in a gated run (default: 0.05)."),
    "require": ("WHAT", "defect-free (default), or verdict to assert verdicts alone."),
    "timeout": ("SECONDS", "For each case (default: 900; on the screen track, 2700)."),
    "max_calls": ("N", "Tool calls for each case (default: 200)."),
    "max_tokens": ("N", "Tokens for each case, of all kinds (default: no limit)."),
    "price": ("PRICES", "Of a million tokens, such as input=3,output=15,cache_read=0.3,cache_write=3.75."),
    "budget": ("AMOUNT", "Stop, resumably, once the run has cost this much."),
}
RUN_CONFIG = ("concurrency", "run", "resume", "budget", "agent_option", "gate", "baseline", "shard", "xfail")
"""The options that the controller reads for its workers."""
REPEATABLE: dict[str, Any] = {
    "scenario": "args",
    "agent_option": "args",
    "gate": "linelist",
    "baseline": "string",
    "cases": "linelist",
    "allow_host": "args",
}
"""Each with its type in the ini file."""
ADD_UP = ("gate", "baseline", "agent_option", "allow_host")
"""For these, the command line adds to the ini file. For the others, it takes its place."""
_FLAGS = {
    "resume": "Run only the cases that the run (default: the latest) is missing, or lost to an infra_error.",
    "xfail": "Report missed cases as expected failures, in a gated run or a shard.",
    "no_confinement": "Let a cmd: agent read every file that you can, the gold included. The scorecard says so.",
    "no_policy": "Withhold the policy documents from the agent.",
    "no_case_properties": "Leave the properties of each case out of JUnit, for strict xunit2 validators.",
}
_INI_TYPES: dict[str, Any] = {
    "repeats": "int",
    "concurrency": "int",
    "detect": "float",
    "max_ungraded": "float",
    "seed": "int",
    "max_calls": "int",
    "max_tokens": "int",
    "timeout": "float",
    "budget": "float",
}
_TRACK_OPTIONS: pytest.StashKey[dict[str, tuple[Option, list[str]]]] = pytest.StashKey()


def flag(name: str) -> str:
    return f"--clinicare-{name.replace('_', '-')}"


class _Record(argparse.Action):
    """Stores a value as argparse would, and also keeps every value that was given, in order."""

    def __call__(self, parser: object, namespace: argparse.Namespace, value: Any, option: str | None = None) -> None:
        name = self.dest.removeprefix("clinicare_")
        namespace.clinicare_given = (*getattr(namespace, "clinicare_given", ()), (name, value))
        setattr(namespace, self.dest, [*(getattr(namespace, self.dest) or ()), value] if name in REPEATABLE else value)


def add_own_options(parser: pytest.Parser) -> None:
    group = parser.getgroup("clinicare", "clinical audit cases")
    for name, (metavar, text) in _VALUES.items():
        group.addoption(flag(name), metavar=metavar, help=text, action=_Record)
        if kind := REPEATABLE.get(name):
            parser.addini(f"clinicare_{name}", text, type=kind)
        else:
            parser.addini(f"clinicare_{name}", text, type=_INI_TYPES.get(name, "string"), default=None)
    for name, text in _FLAGS.items():
        group.addoption(flag(name), action="store_true", default=None, help=text)
        parser.addini(f"clinicare_{name}", text, type="bool")


def may_name_track_options(config: pytest.Config, arguments: Sequence[str]) -> bool:
    """Return whether the run could use a track's option. Other runs are spared the import of the tracks."""
    if any("clinicare_" in word or word.startswith(("--clinicare-", "--help")) or word == "-h" for word in arguments):
        return True
    return bool(config.inipath and re.search(rb"(?m)^\s*clinicare_", config.inipath.read_bytes()))


def add_track_options(config: pytest.Config, parser: pytest.Parser, registry: Registry) -> None:
    from ..tracks.lookup import track_options

    group = parser.getgroup("clinicare")
    config.stash[_TRACK_OPTIONS] = found = track_options(registry)
    for name, (option, tracks) in found.items():
        if name in _VALUES or name in _FLAGS:
            raise SetupError(f"The {tracks[0]} track cannot have an option called {name}. Rename it.")
        text = option.help.replace("%", "%%")
        if option.type is bool:
            group.addoption(flag(name), action="store_true", default=None, help=text)
        else:
            group.addoption(flag(name), metavar=option.metavar, help=text, action=_Record)
        kind: Any = option.type.__name__ if option.type in (int, float, bool) else "string"
        parser.addini(f"clinicare_{name}", option.help, type=kind, default=None)


def of_tracks(config: pytest.Config) -> dict[str, tuple[Option, list[str]]]:
    """Return the tracks' options that pytest knows, each with the tracks that take it."""
    return config.stash.get(_TRACK_OPTIONS, {})


def value_names(config: pytest.Config) -> list[str]:
    """Return the names of the options that take a value."""
    return [*_VALUES, *(name for name, (option, _) in of_tracks(config).items() if option.type is not bool)]


def flag_names(config: pytest.Config) -> list[str]:
    """Return the names of the options that take none."""
    return [*_FLAGS, *(name for name, (option, _) in of_tracks(config).items() if option.type is bool)]
