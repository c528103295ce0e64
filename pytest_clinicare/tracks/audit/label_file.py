"""Reads labelled cases and lists of ids from CSV, in the form of the published full750.csv and dev148.csv."""

from __future__ import annotations

import csv
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path

from ..._errors import SetupError, unknown
from ...ehr.importing.csv_file import column_name, find_header, repeats_header
from ...ehr.time_text import read_exact_time
from .. import input_file
from ..input_file import Place
from .case_file import ID, CaseLine, case_id, is_time_param
from .scenario import Scenario
from .verdicts import LABELS, Verdict, read_verdict

LABEL = "file-labelled"
_NEEDED = ("scenario_id", "params_json", "expected_label")
_COLUMNS = ("task_id", *_NEEDED)


def sort_files(paths: Sequence[Path]) -> tuple[list[Path], list[Path]]:
    """Return the files of cases among the paths, and the lists of ids that narrow them."""
    id_lists = list(filter(_is_id_list, paths))
    cases = [path for path in paths if path not in id_lists]
    if id_lists and not cases:
        raise SetupError(f"{id_lists[0]} has ids and no labels. Give it together with the file that it narrows.")
    return cases, id_lists


def _is_id_list(path: Path) -> bool:
    columns = [] if input_file.is_json(path) else find_header(input_file.lines(path), _COLUMNS).columns
    return "task_id" in columns and set(columns).isdisjoint(_NEEDED)


def read_ids(path: Path) -> list[tuple[Place, str]]:
    ids = [(place, row["task_id"].lower()) for place, row in input_file.limited(path, _rows(path, ("task_id",)))]
    if not ids:
        raise SetupError(f"{path} lists no task_id.")
    return ids


def read(path: Path, scenarios: Mapping[str, Scenario]) -> dict[Place, CaseLine]:
    """Return the cases. Where the params name no patient, `subject_id` is 0. No message quotes a parameter."""
    cases = {}
    for place, row in input_file.limited(path, _rows(path, _NEEDED)):
        where, slug = str(place), row["scenario_id"].lower().replace("_", "-")
        if slug not in scenarios:
            raise SetupError(f"{where}: {unknown('scenario', _masked(row['scenario_id']), scenarios)}")
        params = _params(row["params_json"], scenarios[slug], where)
        name = row.get("task_id", "").lower() or case_id(slug, params)
        if not re.fullmatch(ID, name):
            raise SetupError(f"{where}: a task_id has up to 120 letters, digits, dots, dashes and underscores.")
        cases[place] = CaseLine(
            id=name,
            scenario=slug,
            subject_id=int(params.get("subject_id", 0)),
            params=params,
            verdict=_verdict(row["expected_label"], where),
            label=LABEL,
        )
    return cases


def _rows(path: Path, needed: tuple[str, ...]) -> Iterator[tuple[Place, dict[str, str]]]:
    header = find_header(input_file.lines(path), _COLUMNS)
    first, delimiter, names = len(header.titles), header.delimiter, header.columns
    if set(names).isdisjoint(_COLUMNS):
        raise SetupError(
            f"{path} has no cases. JSON must begin with {{ or [, and CSV needs one column each for {', '.join(needed)}."
        )
    if lacking := [name for name in needed if names.count(name) != 1]:
        raise SetupError(f"{path} needs one column {lacking[0]}. Its header should be task_id,{','.join(_NEEDED)}.")
    reader = csv.reader(islice(input_file.lines(path), first + 1, None), delimiter=delimiter, skipinitialspace=True)
    try:
        for cells in reader:
            place = Place(path, first + 1 + reader.line_num)
            if any(cell.strip() for cell in cells[len(names) :]):
                raise SetupError(f"{place} has more cells than the header. Is params_json in quotes?")
            if any(cell.strip() for cell in cells) and not repeats_header(cells, names):
                yield place, dict.fromkeys(names, "") | dict(zip(names, map(str.strip, cells), strict=False))
    except csv.Error as error:
        raise SetupError(f"{path}, line {first + 1 + reader.line_num}: {error}. Is a quote left open?") from None


def _masked(cell: str) -> str:
    """Return a cell with its long numbers masked. One from the wrong column may be a patient's id, printed in CI."""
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
        raise SetupError(f"{where}: {unknown('label', _masked(cell), choices)}")
    return verdict


def _params(cell: str, scenario: Scenario, where: str) -> dict[str, str]:
    try:
        given = {
            column_name(name): str(value).strip()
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
        elif is_time_param(name):
            params[name] = read_exact_time(value, f"{where}: {name}")
    return params
