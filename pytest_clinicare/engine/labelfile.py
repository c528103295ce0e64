"""Labelled cases as CSV: the published cohort's full750.csv, its list dev148.csv, or a team's own in that form."""

from __future__ import annotations

import csv
import io
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from pathlib import Path

from dateutil import parser

from .._errors import SetupError, unknown
from ..ehr.times import stamp
from ..tracks.audit.scenario import Scenario
from ..tracks.audit.verdicts import LABELS, Verdict, read_verdict
from .casefile import ID, CaseLine, case_id, read_text

LABEL = "file-labelled"
_NEEDED = ("scenario_id", "params_json", "expected_label")
_TIME = re.compile(r".*(_time|_start|_end)")
_YEAR_FIRST = re.compile(r"\d{4}[-/.]\d\d?[-/.]\d\d?\b|\d{4}-\d\d-\d\dT")


def sort_files(paths: Sequence[Path]) -> dict[str, Path | None]:
    """The settings `cases` and `only`, from the files that were given. Of each kind, the last one counts."""
    found: dict[str, Path | None] = {"cases": None, "only": None}
    for path in paths:
        found["only" if _is_id_list(path) else "cases"] = path
    if found["only"] and not found["cases"]:
        raise SetupError(f"{found['only']} has ids and no labels. Give it together with the file that it narrows.")
    return found


def _is_id_list(path: Path) -> bool:
    header = _header(read_text(path))
    return header is not None and set(header[2]).isdisjoint(_NEEDED)


def read_ids(path: Path) -> dict[int, str]:
    ids = {number: row["task_id"].lower() for number, row in _rows(path, ("task_id",))}
    if not ids:
        raise SetupError(f"{path} lists no task_id.")
    return ids


def read(path: Path, scenarios: Mapping[str, Scenario]) -> dict[int, CaseLine]:
    """The cases by line number. Where the params name no patient, `subject_id` is 0. No message quotes a parameter."""
    cases = {}
    for number, row in _rows(path, _NEEDED):
        where, slug = f"{path}, line {number}", row["scenario_id"].lower().replace("_", "-")
        if slug not in scenarios:
            raise SetupError(f"{where}: {unknown('scenario', _wordy(row['scenario_id']), scenarios)}")
        params = _params(row["params_json"], scenarios[slug], where)
        name = row.get("task_id", "").lower() or case_id(slug, params)
        if not re.fullmatch(ID, name):
            raise SetupError(f"{where}: a task_id has up to 120 letters, digits, dots, dashes and underscores.")
        cases[number] = CaseLine(
            id=name,
            scenario=slug,
            subject_id=int(params.get("subject_id", 0)),
            params=params,
            verdict=_verdict(row["expected_label"], where),
            label=LABEL,
        )
    return cases


def _name(cell: str) -> str:
    return re.sub(r"[\s-]+", "_", cell.strip().lower())


def _header(text: str) -> tuple[int, str, list[str]] | None:
    """Its line from 0, the delimiter and the names. A spreadsheet may have put a title above it."""
    for number, line in enumerate(io.StringIO(text, newline="")):
        if number > 30 or line.lstrip().startswith("{"):
            break
        delimiter = max(",;\t|", key=line.count)
        names = [_name(cell) for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])]
        if not {"task_id", *_NEEDED}.isdisjoint(names):
            return number, delimiter, names
    return None


def _rows(path: Path, needed: tuple[str, ...]) -> Iterator[tuple[int, dict[str, str]]]:
    text = read_text(path)
    first, delimiter, names = _header(text) or (0, ",", [])
    if lacking := [name for name in needed if names.count(name) != 1]:
        raise SetupError(f"{path} needs one column {lacking[0]}. Its header should be task_id,{','.join(_NEEDED)}.")
    lines = list(io.StringIO(text, newline=""))[first + 1 :]
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    try:
        for cells in reader:
            number = first + 1 + reader.line_num
            if any(cell.strip() for cell in cells[len(names) :]):
                raise SetupError(f"{path}, line {number} has more cells than the header. Is params_json in quotes?")
            if any(cell.strip() for cell in cells):
                yield number, dict.fromkeys(names, "") | dict(zip(names, map(str.strip, cells), strict=False))
    except csv.Error as error:
        raise SetupError(f"{path}, line {first + 1 + reader.line_num}: {error}. Is a quote left open?") from None


def _wordy(cell: str) -> str:
    """A cell that slipped from another column may be a patient's id, and this may be printed in CI."""
    return re.sub(r"\d{3,}", "#", cell[:60])


def _verdict(cell: str, where: str) -> Verdict:
    if cell.upper() == "ESCALATE":
        raise SetupError(f"{where}: ESCALATE stands for either abstention. Say which, as full750.csv does.")
    known = re.fullmatch(
        r"yes|no|(indeterminate )?(lack of data|medical(ly)? ambigu\w+)", re.sub(r"[\W_]+", " ", cell.lower())
    )
    if not known or not (verdict := read_verdict(cell)):
        choices = [
            "YES",
            "NO",
            "INDETERMINATE_LACK_OF_DATA",
            "INDETERMINATE_MEDICAL_AMBIGUITY",
            *[*LABELS.values()][2:],
        ]
        raise SetupError(f"{where}: {unknown('label', _wordy(cell), choices)}")
    return verdict


def _params(cell: str, scenario: Scenario, where: str) -> dict[str, str]:
    try:
        given = {
            _name(name): str(value).strip()
            for name, value in json.loads(re.sub("[\u201c\u201d]", '"', cell)).items()
            if value
        }
    except (ValueError, AttributeError):
        raise SetupError(f'{where}: params_json must be a JSON object, such as {{"subject_id":"1"}}.') from None
    if set(scenario.params) - given.keys() or given.keys() - {*scenario.params, "subject_id"}:
        raise SetupError(f"{where}: the params of {scenario.slug} are {', '.join(scenario.params)}.")
    params = {name: given[name] for name in scenario.params}
    for name, value in params.items():
        if name in ("subject_id", "hadm_id", "stay_id"):
            if not re.fullmatch(r"[0-9]{1,18}(\.0*)?", value):
                raise SetupError(f"{where}: {name} is not a whole number.")
            params[name] = str(int(value.partition(".")[0]))
        elif _TIME.fullmatch(name):
            params[name] = _time(value, f"{where}: {name}")
    return params


def _time(text: str, what: str) -> str:
    """A date stays a date. What could be read in two ways is refused."""
    advice = "Write it as YYYY-MM-DD HH:MM:SS."
    try:
        readings = [
            [parser.parse(text, dayfirst=day_first, default=default) for default in _DEFAULTS]
            for day_first in ((False,) if _YEAR_FIRST.match(text) else (False, True))
        ]
    except (ValueError, OverflowError):
        raise SetupError(f"{what} is not a time. {advice}") from None
    one, other = readings[0]
    if one.date() != other.date() or not re.search(r"\d{4}", text):
        raise SetupError(f"{what} lacks its day, its month or its century. {advice}")
    if one.utcoffset():
        raise SetupError(f"{what} has a time zone, and MIMIC's times have none. {advice}")
    if one != readings[-1][0]:
        raise SetupError(f"{what} could have its day or its month first. {advice}")
    return stamp(one.replace(tzinfo=None)) if one.hour == other.hour else one.date().isoformat()


_DEFAULTS = (datetime(2000, 1, 1, 0), datetime(2004, 3, 2, 1))
"""They differ in each part, which shows the parts that a text leaves out."""
