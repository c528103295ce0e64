"""Reads the file of a hospital's own settings, and implements `clinicare cases settings`, which prints one."""

from __future__ import annotations

import argparse
import re
import tomllib
from datetime import date, time
from pathlib import Path
from typing import Any

from ..._errors import SetupError
from ..._text import clip

HELP = "A TOML file of your hospital's own thresholds and windows. `clinicare cases settings` prints one to edit."
_LARGEST_FILE = 1_000_000
_EXAMPLE = "Write a line such as [post-ct-aki], and under it lines such as rise = 0.5"


def read_hospital(path: Path) -> dict[str, dict[str, Any]]:
    """Return the file's settings by scenario, as JSON data. `Hospital` checks their names and values."""
    try:
        with path.open("rb") as file:
            data = file.read(_LARGEST_FILE + 1)
        if len(data) > _LARGEST_FILE:
            raise SetupError(f"The hospital's file {path} is over 1 MB, so it is not a file of settings.")
        tables = tomllib.loads(data.decode("utf-8-sig"))
    except OSError as error:
        raise SetupError(f"Cannot read the hospital's file {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise SetupError(f"The hospital's file {path} is not UTF-8 text. Save it as UTF-8.") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise SetupError(f"The hospital's file {path} is not TOML: {error}. {_EXAMPLE}") from None
    found: dict[str, dict[str, Any]] = {}
    for slug, table in tables.items():
        if not isinstance(table, dict):
            raise SetupError(f"{path}: {clip(slug, 60)!r} is under no scenario. {_EXAMPLE}")
        own = found.setdefault(_joined(slug, "-"), {})
        for name, value in table.items():
            if _joined(name, "_") in own:
                raise SetupError(f"{path} sets {clip(name, 60)!r} twice under [{clip(slug, 60)}].")
            own[_joined(name, "_")] = value.isoformat() if isinstance(value, date | time) else value
    if not any(found.values()):
        raise SetupError(f"The hospital's file {path} sets nothing. {_EXAMPLE}")
    return found


def _joined(name: str, separator: str) -> str:
    return re.sub(r"[\s_-]+", separator, name.strip().lower())


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--scenario", action="append", default=[], metavar="GLOB", help="only these; repeatable")
    parser.add_argument("--seed", type=int, help="a seed's values (default: the standard ones, which real data has)")
    parser.add_argument("--hospital", type=Path, metavar="FILE", help="with this file's values, which it checks")


def print_settings(args: argparse.Namespace) -> None:
    """Print the policies' thresholds and windows, as a file for --clinicare-hospital."""
    from .catalog import catalog
    from .hospital import Hospital

    own = read_hospital(args.hospital) if args.hospital else {}
    hospital = Hospital(catalog(), args.seed, own)
    print("# Remove the # from each setting that your hospital has its own value for, and change the value.")
    for scenario in (each for each in catalog().select(args.scenario) if each.settings):
        print(f"\n[{scenario.slug}]")
        values = vars(hospital.settings(scenario))
        for name, setting in scenario.settings.items():
            low, high = setting.limits(values[setting.plus] if setting.plus else 0)
            limits = f"From {low} to {high}." if low < high else "Fixed."
            mark = "" if name in own.get(scenario.slug, {}) else "# "
            print(f"{mark}{name} = {values[name]}  # {' '.join(setting.about.split())} {limits}")
