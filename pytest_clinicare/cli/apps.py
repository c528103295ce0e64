"""The commands `clinicare apps install` and `clinicare apps list`."""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING

from .._errors import SetupError, unknown
from .common import Commands, command, group, progress

if TYPE_CHECKING:
    from ..tracks.declarations import App


def add_to(commands: Commands) -> None:
    apps = group(commands, "apps", "Install the real applications that some cases run in.")
    command(apps, "install", install).add_argument("names", nargs="*", metavar="NAME", help="default: all of them")
    command(apps, "list", list_apps)


def _apps() -> dict[str, App]:
    from ..registry import current
    from ..tracks.lookup import all_tracks

    return {app.name: app for track in all_tracks(current()).values() for app in track.apps()}


def install(args: argparse.Namespace) -> None:
    """Fetch the pinned version of each application into the cache. One that is there is left alone."""
    apps, names = _apps(), [name.lower().replace("_", "-") for name in args.names]
    for name in (name for name in names if name not in apps):
        raise SetupError(unknown("application", name, apps))
    for app in (apps[name] for name in dict.fromkeys(names or apps)):
        app.install(progress)
        print(f"{app.name} {app.version} is installed in {app.folder}")


def list_apps(args: argparse.Namespace) -> None:
    """List the applications, and where they are installed."""
    from tabulate import tabulate

    rows = [(app.name, app.version, app.folder if app.is_installed else "not installed") for app in _apps().values()]
    print(tabulate(rows, ["Application", "Version", "Folder"], disable_numparse=True))
