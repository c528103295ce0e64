"""Finds the tracks that the hook `clinicare_tracks` offers, and checks their declarations."""

from __future__ import annotations

import functools
import inspect
import pkgutil
import re

from .._errors import SetupError, unknown
from ..registry import Registry
from .api import Track
from .declarations import METRIC_NAME, Metric, Option

_TRACK_NAME = re.compile(r"[a-z][a-z0-9-]{0,39}")


@functools.lru_cache(maxsize=8)
def all_tracks(registry: Registry) -> dict[str, type[Track]]:
    """Return every track by name."""
    found: dict[str, type[Track]] = {}
    for track in map(_checked, registry.collect("clinicare_tracks")):
        if (other := found.setdefault(track.name, track)) is not track:
            raise SetupError(f"{other.__qualname__} and {track.__qualname__} are both called {track.name}. Rename one.")
    return dict(sorted(found.items()))


def find_track(registry: Registry, name: str) -> type[Track]:
    if name not in (tracks := all_tracks(registry)):
        advice = "The `clinicare` command finds a track of your own with --plugin FILE."
        raise SetupError(f"{unknown('--clinicare-track', name, tracks)} {advice}")
    return tracks[name]


def track_options(registry: Registry) -> dict[str, tuple[Option, list[str]]]:
    """Return each option by name, with the tracks that take it."""
    found: dict[str, tuple[Option, list[str]]] = {}
    for track in all_tracks(registry).values():
        for option in track.options:
            first, takers = found.setdefault(option.name, (option, []))
            if first.type is not option.type:
                raise SetupError(f"The tracks {takers[0]} and {track.name} give the option {option.name} two types.")
            takers.append(track.name)
    return found


def _checked(track: object) -> type[Track]:
    if isinstance(track, str):
        try:
            track = pkgutil.resolve_name(track)
        except (ImportError, AttributeError, ValueError) as error:
            raise SetupError(f"The track {track} does not load: {error}") from error
    if not inspect.isclass(track) or not issubclass(track, Track):
        raise SetupError(f"clinicare_tracks must return subclasses of Track, not {track!r}.")
    title = f"The track {track.__qualname__}"
    if not _TRACK_NAME.fullmatch(str(getattr(track, "name", ""))):
        raise SetupError(f"{title} needs a `name` of small letters, digits and dashes.")
    if lacking := sorted(track.__abstractmethods__):
        raise SetupError(f"{title} must implement {', '.join(lacking)}.")
    for name in ("read_answer", "grade", "grade_unanswered", "view", "gold_paths"):
        if not isinstance(inspect.getattr_static(track, name), classmethod | staticmethod):
            raise SetupError(f"{title}: make {name} a @classmethod, since it is called with no instance.")
    if not all(isinstance(each, Option) and METRIC_NAME.fullmatch(each.name) for each in track.options):
        raise SetupError(f"{title}: each of its options must be an Option, named in small letters and underscores.")
    if not all(isinstance(each, Metric) for each in track.metrics):
        raise SetupError(f"{title}: each of its metrics must be a Metric.")
    return track
