"""Builds a pair of synthetic cases: generates the charts, has the rule confirm each, and writes their files."""

from __future__ import annotations

import functools
import hashlib
import traceback
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa

from ..._errors import SetupError
from ..._text import plain
from ...ehr.arrow import arrow_schema
from ...ehr.chart_file import Dictionaries, SyntheticChart, compress, pack, write_members
from ...ehr.schema import TABLES
from ...synth.clinical_catalog import ClinicalCatalog, load_catalog
from ...synth.dictionaries import dictionary_tables
from ...synth.garbage_collection import gc_paused
from ...synth.ids import IdGenerator
from ...synth.keyed_random import KeyedRandom
from ...synth.markup import without_markup
from ...synth.patient import Patient
from ...synth.patient_draft import Passage
from ...synth.render import RenderedChart, render
from .annotations import BUILT_IN, Annotations, as_table
from .audit_case import BuiltCase
from .gold import RuleOutcome
from .hospital import ScenarioPolicy
from .labelling import label
from .rule_inputs import RuleInputs
from .scenario import Scenario
from .twins import Plan, UnbuiltCase

_TEXT = pa.string()


class Builder:
    """A builder of one scenario's cases, for one seed and one hospital."""

    def __init__(self, policy: ScenarioPolicy, seed: int, count: int) -> None:
        self._policy, self._scenario, self._seed, self._count = policy, policy.scenario, seed, count

    @functools.cached_property
    def _catalog(self) -> ClinicalCatalog:
        return load_catalog(self._scenario.folder / "catalog.toml")

    @functools.cached_property
    def _dictionary_tables(self) -> dict[str, pa.RecordBatch]:
        tables = {}
        for name, rows in dictionary_tables(self._catalog).items():
            table = pa.RecordBatch.from_pylist(rows, arrow_schema(TABLES[name], with_ref=False))
            tables[name] = table.sort_by([(column, "ascending") for column in table.schema.names[:2]])
        return tables

    @functools.cached_property
    def _dictionaries(self) -> Dictionaries:
        return Dictionaries(self._dictionary_tables.get)

    def write_dictionaries(self, path: Path) -> None:
        write_members(path, {name: pack(table) for name, table in self._dictionary_tables.items()})

    @gc_paused()
    def build(self, twins: Sequence[UnbuiltCase], paths: Sequence[Path]) -> list[str]:
        """Write each twin's file, and return for each the hash of its chart, a dash, and the hash of its gold."""
        scenario, rendered, contents = self._scenario, None, []
        for case, path in zip(twins, paths, strict=True):
            with _naming_the_case(case, self._seed):
                rng = KeyedRandom(f"{self._seed}/{scenario.slug}/{case.twins.write.__name__}")
                ids = IdGenerator(rng, case.number - 1, self._count)
                patient = Patient(
                    self._catalog, rng, ids, self._policy.settings, large=case.twins.large, hazards=case.twins.hazards
                )
                plan = case.twins.write(patient, str(case.info.variant))
                rendered = render(patient, rendered)
                annotations = as_table(rendered.spans)
                built = self._labelled(case, plan, rendered, annotations)
            members = {name: pack(table) for name, table in (rendered.tables | {"annotations": annotations}).items()}
            write_members(path, members | {"gold": compress(built.model_dump_json(exclude_defaults=True).encode())})
            contents.append(f"{_digest(rendered.tables)}-{built.fingerprint(scenario)}")
        return contents

    def _labelled(self, case: UnbuiltCase, plan: Plan, rendered: RenderedChart, spans: pa.RecordBatch) -> BuiltCase:
        scenario = self._scenario
        annotations = Annotations(scenario.facts, lambda: spans)
        for fact, value in {(span.fact, span.value) for own in rendered.spans.values() for span in own}:
            if fact not in BUILT_IN or BUILT_IN[fact].type != "text":
                annotations.check(fact, (value,))
        chart = SyntheticChart(rendered.subject_id, rendered.tables.get, self._dictionaries)
        params = _params(scenario, plan, chart)
        outcome = label(RuleInputs(self._policy, annotations), chart, params, rendered.passages)
        _check(scenario, case, plan, outcome, [passage for _, passage in rendered.passages])
        self._policy.lines_with(outcome.passages)  # Refuses a line that the rule cites and the policy lacks.
        return BuiltCase(subject_id=chart.subject_id, params=params, outcome=outcome)


def _digest(tables: Mapping[str, pa.RecordBatch]) -> str:
    """Return a hash of a chart's cells. It reads only what Arrow's format fixes, so every version of Arrow agrees."""
    digest = hashlib.sha256()
    for name, table in tables.items():
        digest.update(f"{name} {table.schema.names} {table.num_rows}".encode())
        for column in table.columns:
            if column.type == _TEXT:
                ends = memoryview(column.buffers()[1]).cast("i")[: len(column) + 1]
                digest.update(ends)
                digest.update(memoryview(column.buffers()[2] or b"")[: ends[-1]])
            else:
                filled = column.fill_null(pa.scalar(0, column.type)) if column.null_count else column
                digest.update(memoryview(filled.buffers()[1])[: len(column) * column.type.byte_width])
    return digest.hexdigest()[:8]


@contextmanager
def _naming_the_case(case: UnbuiltCase, seed: int) -> Iterator[None]:
    """Add the case, and the line of the scenario's own code, to the message of any error."""
    where = f"Cannot build {case.info.id} ({case.info.variant}) with seed {seed}"
    try:
        yield
    except SetupError as error:
        raise SetupError(f"{where}: {error}") from error
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        own = [frame for frame in frames if (Path(frame.filename).parent / "scenario.toml").exists()]
        places = " -> ".join(dict.fromkeys(f"{frame.filename}:{frame.lineno}" for frame in [*own[-1:], frames[-1]]))
        raise SetupError(f"{where}: {type(error).__name__}: {error} ({places})") from error


def _params(scenario: Scenario, plan: Plan, chart: SyntheticChart) -> dict[str, str]:
    known = {"subject_id": chart.subject_id}
    if plan.stay:
        summaries = chart.where("discharge_notes", "hadm_id", [plan.stay.hadm_id])
        known |= {"hadm_id": plan.stay.hadm_id} | ({"note_id": summaries[0]["note_id"]} if summaries else {})
    known |= plain(plan.params)
    if lacking := [name for name in scenario.params if name not in known]:
        raise SetupError(f"the plan gives no {lacking[0]}")
    return {name: str(known[name]) for name in scenario.params}


def _check(scenario: Scenario, case: UnbuiltCase, plan: Plan, outcome: RuleOutcome, passages: list[Passage]) -> None:
    found = {fact.label: fact.value for fact in outcome.facts}
    if outcome.verdict != case.info.expected:
        raise SetupError(
            f"the chart was written for {case.info.expected}, and the rule says {outcome.verdict} from {found}"
        )
    for name, planted in plan.values.items():
        keyed = isinstance(planted, dict)
        for key, value in plain(planted if keyed else {"": planted}).items():
            entry = f"{name}[{key}]" if keyed else name
            if entry not in found or scenario.form[name].distance(value, found[entry]) is None:
                raise SetupError(f"{entry} was planted as {value!r}, and the rule found {found}")
    for passage in passages:
        if passage.decoy and passage.decoy not in scenario.shortcuts:
            raise SetupError(f"{passage.decoy} is not one of the scenario's shortcuts")
        for name in passage.supports:
            values = [fact.value for fact in outcome.facts if fact.name == name]
            if name not in scenario.form or (values and all(map(scenario.form[name].is_absent, values))):
                raise SetupError(f"the rule missed the passage that supports {name}: {without_markup(passage.text)!r}")
