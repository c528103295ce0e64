"""Brings the files of earlier releases up to today's formats. No other module knows an earlier format."""

from __future__ import annotations

from typing import Any

from ..registry import current
from ..tracks.lookup import all_tracks

_FORMER_SETTINGS = ("count", "numbers")
"""Summaries of formats 1 and 2 have these for every track."""


def summary(stored: dict[str, Any]) -> dict[str, Any]:
    """Return a summary of format 1 or 2 with today's keys. Its figures must then be counted again."""
    if stored.get("format") == 1:
        if isinstance(shard := stored.get("shard"), dict):
            shard["baselines"] = int(bool(shard.get("needs_baseline")))
        stored["attempts"] = stored.get("cases")
    track, settings = all_tracks(current()).get(str(stored.get("track"))), stored.get("settings")
    if track and isinstance(settings, dict):
        stored["metric_definitions"] = list(track.metrics)
        for name in set(_FORMER_SETTINGS) - {option.name for option in track.options}:
            settings.pop(name, None)
    return _with_goal(stored)


def baseline(stored: dict[str, Any]) -> dict[str, Any]:
    """Return a baseline file of any format with today's keys."""
    if stored.get("format") == 1 and isinstance(stored.get("header"), dict):
        _with_goal(stored["header"])
    return stored


def _with_goal(header: dict[str, Any]) -> dict[str, Any]:
    """Record the goal as step, since every prompt of those releases had the form in it."""
    track, settings = all_tracks(current()).get(str(header.get("track"))), header.get("settings")
    if track and isinstance(settings, dict) and any(option.name == "goal" for option in track.options):
        settings["goal"] = "step"
    return header


def result(stored: dict[str, Any], settings: dict[str, Any]) -> dict[str, Any]:
    """Return a line of the results of a run whose summary had format 1 or 2."""
    return {"goal": settings.get("goal")} | stored


def trace(stored: dict[str, Any]) -> dict[str, Any]:
    """Return a trace of any format with today's members."""
    if stored.get("format") != 1:
        return stored
    for call in stored["calls"] if isinstance(stored.get("calls"), list) else ():
        if isinstance(call, dict):
            call["started"] = None
    return {"state": {}, "state_files": {}} | stored
