"""Defines the tools that list, read and search discharge summaries and radiology reports."""

from __future__ import annotations

import re

from ..._errors import ToolError, unknown
from ...sandbox.arguments import Args
from ...sandbox.paging import Found
from ...sandbox.tool import OtherPatient
from ..chart import Chart
from ..concepts import modality
from ..notes import section_at
from ..schema import Row
from . import params as p
from .chart_tool import ChartScope, ChartTool, names_another_patient
from .filters import narrow
from .near_matches import note_phrases
from .rows import pick

_KINDS = {"discharge": "discharge_notes", "radiology": "radiology_notes"}
_MODALITIES = ("CXR", "CT", "MRI", "US", "TEE")
_MODALITY_NAMES = {"MR": "MRI", "CTA": "CT", "ULTRASOUND": "US"}
SNIPPET_MARGIN = 120


def _notes(chart: Chart, args: Args) -> list[tuple[str, list[Row]]]:
    kinds = [kind for kind in _KINDS if kind in args.get("note_type", kind).lower()]
    if not kinds:
        raise ToolError(unknown("note_type", args["note_type"], _KINDS))
    return [(kind, narrow(chart, chart.rows(_KINDS[kind]), args)) for kind in kinds]


def _list_notes(scope: ChartScope, args: Args) -> list[Row]:
    found = [
        pick(row, "note_id charttime hadm_id raw_note_type=note_type")
        | {"note_type": kind, "text_chars": len(row["text"] or "")}
        for kind, rows in _notes(scope.chart, args)
        for row in rows
    ]
    return sorted(found, key=lambda row: row["charttime"] or "")


def _get_note(scope: ChartScope, args: Args) -> list[Row]:
    wanted = args["note_id"].strip()
    for kind, rows in _notes(scope.chart, {}):
        for row in rows:
            if wanted in (row["note_id"], row["ref"]):
                return [pick(row, "note_id subject_id hadm_id charttime text") | {"note_type": kind}]
    owner = re.match(r"(\d{1,18})-[A-Z]{2}-", wanted)
    error = OtherPatient if owner and names_another_patient(scope.chart, int(owner[1])) else ToolError
    raise error(f"This patient has no note {wanted!r}. list_notes gives the ids.")


def _search_notes(scope: ChartScope, args: Args) -> Found:
    # Notes are wrapped, so any white space in the note matches a space in the keyword.
    phrases = [r"\s+".join(map(re.escape, keyword.split())) for keyword in args["keyword"] if keyword.strip()]
    if not phrases:
        raise ToolError("keyword is blank.")
    pattern = re.compile("|".join(phrases), re.IGNORECASE)
    hits: list[Row] = []
    total = reachable = 0
    offset = args.get("offset", 0)
    for kind, rows in _notes(scope.chart, args):
        for index, row in enumerate(reversed(rows)):
            text = row["text"] or ""
            for match in pattern.finditer(text):
                total += 1
                if index >= args.get("max_notes", 100):
                    continue
                reachable += 1
                if reachable > offset and len(hits) < args["max_hits"]:
                    snippet = text[max(0, match.start() - SNIPPET_MARGIN) : match.end() + SNIPPET_MARGIN]
                    place = {"note_type": kind, "section": section_at(text, match.start()), "snippet": snippet}
                    hits.append(pick(row, "note_id charttime hadm_id") | place)
    return Found(hits, total, skipped=offset, unreachable=total - reachable, advice="Raise max_notes.")


def _imaging(scope: ChartScope, args: Args) -> list[Row]:
    chart = scope.chart
    wanted = [_MODALITY_NAMES.get(name, name) for name in (name.strip().upper() for name in args.get("modality", ()))]
    for name in wanted:
        if name not in _MODALITIES:
            raise ToolError(unknown("modality", name, _MODALITIES))
    details = sorted(
        chart.where("radiology_detail", "field_name", ["exam_name"]), key=lambda d: d["field_ordinal"] or 0
    )
    found = []
    for row in narrow(chart, chart.rows("radiology_notes"), args):
        if row["note_type"] == "AR":
            continue
        label = "; ".join(detail["field_value"] or "" for detail in details if detail["note_id"] == row["note_id"])
        if not wanted or modality(label) in wanted:
            study = {"modality": modality(label), "label": label or None}
            found.append(pick(row, "starttime=charttime hadm_id linked_note_id=note_id") | study)
    return found


_NOTE_TYPE = p.text("discharge or radiology.")

TOOLS = [
    ChartTool(
        "get_imaging_studies",
        "Imaging studies that have a radiology report. starttime is the report's charttime: when the study ran.",
        _imaging,
        {"modality": p.names("CXR, CT, MRI, US or TEE.", suspects=None), "hadm_id": p.HADM, **p.WINDOW},
    ),
    ChartTool(
        "list_notes",
        "Discharge summaries, radiology reports and their addenda, without their text. There are no other notes.",
        _list_notes,
        {"hadm_id": p.HADM, "note_type": _NOTE_TYPE},
    ),
    ChartTool(
        "get_note",
        "The whole text of one note.",
        _get_note,
        {"note_id": p.text("From list_notes or search_notes.")},
        required=("note_id",),
    ),
    ChartTool(
        "search_notes",
        "Finds a word or phrase in the notes of every admission, with the text around it. Discharge summaries come"
        " first, newest first.",
        _search_notes,
        {
            "keyword": p.names("A word or phrase, not a pattern.", note_phrases),
            "hadm_id": p.HADM,
            "note_type": _NOTE_TYPE,
            "max_hits": p.count("Most hits in one reply (default 50)."),
            "max_notes": p.count("Most notes of each type to return hits from (default 100)."),
        },
        required=("keyword",),
        cap=("max_hits", 50),
    ),
]
