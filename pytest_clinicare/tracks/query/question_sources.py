"""Supplies the query track's cases: questions generated on a store and cached, or read from a user's files."""

from __future__ import annotations

import functools
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from ... import cache
from ..._errors import SetupError
from ...cache import Progress
from ...ehr.store import Store
from ..api import short_hash
from ..declarations import CaseInfo
from ..input_file import Place, json_entries
from ..settings import SUBSETS, Settings, matching_scenarios
from . import question_file
from .grader import QueryGold
from .question import SCENARIOS

DEFAULT_COUNT = 600
_CODE = ("ehr", "synth", "tracks/query")


def gold_rows(gold: QueryGold) -> list[dict[str, object]]:
    """Return the gold's rows, each as an object by column name."""
    return [{column.name: cell for column, cell in zip(gold.form.columns, row, strict=True)} for row in gold.rows]


def _case(name: str, scenario: str, label: str) -> CaseInfo:
    """Return a case without its answer, which the track's `identify` fills in."""
    intent, _, scope = scenario.partition("-")
    tags: dict[str, tuple[str, ...]] = {"intent": (intent,), "scope": (scope,)} if scope else {}
    return CaseInfo(id=name, scenario=scenario, expected="", tags=tags, label=label)


class GeneratedQuestions:
    """Questions that are drawn from a store. A scenario's first ones are the same however many are drawn."""

    scenarios: Sequence[str] = SCENARIOS

    def __init__(self, settings: Settings, real: Store | None) -> None:
        from .generation.spec_compiler import CONVENTIONS

        self._settings, self._real, self.conventions = settings, real, CONVENTIONS
        self.size = count = settings.options["count"] or DEFAULT_COUNT
        most = 2 * SUBSETS[settings.subset] if settings.subset else count
        shares = {scenario: len(range(number, count, len(SCENARIOS))) for number, scenario in enumerate(SCENARIOS)}
        self._counts = {
            scenario: min(shares[scenario], most) for scenario in matching_scenarios(settings.scenarios, SCENARIOS)
        }
        settings.check_attempts(sum(self._counts.values()))
        self.cases = [
            _case(f"{scenario}-{number:04}", scenario, "generated")
            for scenario, own in self._counts.items()
            for number in range(1, own + 1)
        ]
        self._lines = functools.lru_cache(maxsize=2)(self._read)

    @functools.cached_property
    def store(self) -> Store:
        if self._real:
            return self._real
        self._populate("the population", True)
        try:
            return Store(self._population / "store.duckdb")
        except SetupError as error:
            raise cache.damaged(self._population) from error

    @property
    def _population(self) -> Path:
        return cache.cache_folder() / "populations" / f"seed{self._settings.seed}-{cache.code_digest(*_CODE)}"

    def _populate(self, name: str, wait: bool) -> bool:
        from .generation.synthetic_population import build_population

        seed = self._settings.seed
        return cache.ensure(self._population, lambda draft: build_population(seed, draft / "store.duckdb"), wait=wait)

    def _folder(self, scenario: str) -> Path:
        key = short_hash(self.store.digest, cache.code_digest(*_CODE))
        return (
            cache.cache_folder() / "questions" / f"{scenario}-{self._counts[scenario]}-seed{self._settings.seed}-{key}"
        )

    def _draw(self, scenario: str, wait: bool) -> bool:
        def fill(draft: Path) -> None:
            from .generation.generator import generate

            questions = generate(self.store, scenario, self._counts[scenario], self._settings.seed)
            (draft / "gold").write_text("".join(f"{each.model_dump_json()}\n" for each in questions), encoding="utf-8")

        return cache.ensure(self._folder(scenario), fill, wait=wait, private=self.store.restricted)

    def prepare(self, cases: Sequence[CaseInfo], progress: Progress) -> None:
        cache.share_out([] if self._real else ["the population"], self._populate, progress)
        cache.share_out(sorted({case.scenario for case in cases}), self._draw, progress)

    def _read(self, scenario: str) -> list[bytes]:
        self._draw(scenario, True)
        return (self._folder(scenario) / "gold").read_bytes().splitlines()

    def gold(self, case: CaseInfo) -> QueryGold:
        try:
            return QueryGold.model_validate_json(self._lines(case.scenario)[int(case.id.rpartition("-")[2]) - 1])
        except (OSError, IndexError, ValueError) as error:
            raise cache.damaged(self._folder(case.scenario)) from error


class FileQuestions:
    """Questions from a user's files. Each has the whole store, since a file does not say which patient it is about.

    An id ends in the question's line. After the first file, it has the file's position too: labs-patient-file2-0007.
    """

    conventions = ""

    def __init__(self, paths: Sequence[Path], store: Store, *, loose: bool) -> None:
        self._paths, self.store, self._loose = paths, store, loose
        self._golds: dict[str, QueryGold] = {}
        by_scenario: dict[str, list[str]] = defaultdict(list)
        firsts: dict[str, tuple[Place, QueryGold]] = {}
        for position, path in enumerate(paths, 1):
            for place, scenario, gold in self._read(path):
                first, earlier = firsts.setdefault(gold.text.strip(), (place, gold))
                if first.path == path:
                    name = f"{scenario}-{f'file{position}-' if position > 1 else ''}{place.number:04}"
                    self._golds[name] = gold
                    by_scenario[scenario].append(name)
                elif gold_rows(earlier) != gold_rows(gold):
                    raise SetupError(f"{first} and {place} give one question different answers. Remove one of them.")
        self.size = len(self._golds)
        self.scenarios: Sequence[str] = sorted(by_scenario)
        self.cases = [
            _case(name, scenario, "file-labelled") for scenario in self.scenarios for name in by_scenario[scenario]
        ]

    def _read(self, path: Path) -> list[tuple[Place, str, QueryGold]]:
        index = path.with_name("runtime_index_map.jsonl")
        # The index goes by position, so it describes one file of its folder.
        is_alone = sum(other.parent == path.parent for other in self._paths) == 1
        has_index = index.is_file() and (is_alone or path.stem == "questions_expected")
        scenarios = question_file.read_index(json_entries(index)) if has_index else {}
        found = []
        for position, (place, fields) in enumerate(json_entries(path)):
            scenario, gold = question_file.read_question(fields, place, loose=self._loose)
            found.append((place, scenario or scenarios.get(position, question_file.UNSORTED), gold))
        if not found:
            raise SetupError(f"{path} has no questions.")
        return found

    def prepare(self, cases: Sequence[CaseInfo], progress: Progress) -> None:
        """Do nothing, since the files are ready as they are."""

    def gold(self, case: CaseInfo) -> QueryGold:
        return self._golds[case.id]
