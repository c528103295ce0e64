"""The query track's cases: questions generated on a store, or read from a user's files."""

from __future__ import annotations

import abc
import functools
import hashlib
import json
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from .._errors import SetupError
from .._text import clip
from ..ehr.store import Store
from ..tracks.base import CaseInfo
from ..tracks.query import questionfile
from ..tracks.query.answer import show
from ..tracks.query.compiler import CONVENTIONS
from ..tracks.query.exercise import SHOWN, QueryExercise
from ..tracks.query.grader import Gold
from ..tracks.query.question import CELLS, INTENTS, SCOPES
from . import cache
from .cache import Progress
from .inputfile import Place, json_entries
from .registry import Registry, matching
from .restricted import HIDDEN, Salt
from .settings import SUBSETS, Settings

DEFAULT_COUNT = 600
_CODE = ("ehr", "synth", "tracks/query")


def open_questions(settings: Settings, registry: Registry) -> _Generated | _FromFiles:
    if settings.only:
        raise SetupError(f"{settings.only[0]} lists audit cases. Narrow questions with -k or --clinicare-scenario.")
    if not settings.cases:
        if settings.numbers != "strict":
            raise SetupError("--clinicare-numbers is for a file of questions. A generated one states its precision.")
        return _Generated(settings)
    if not settings.data:
        raise SetupError("A file of questions needs the store that they are about. Give --clinicare-data.")
    if settings.count or settings.seed:
        raise SetupError("A count or a seed draws questions, so it cannot go with a file of them.")
    return _FromFiles(settings)


def _hash(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]


def _answer(gold: Gold) -> list[dict[str, object]]:
    """Return the gold's rows, each as an object by column name."""
    return [{column.name: cell for column, cell in zip(gold.form.columns, row, strict=True)} for row in gold.rows]


class _Questions(abc.ABC):
    markers = frozenset({*INTENTS, *SCOPES, *(cell.replace("-", "_") for cell in CELLS), questionfile.UNSORTED})
    cases: list[CaseInfo]
    size: int
    _conventions = ""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._real = Store(settings.data) if settings.data else None
        self.salt = Salt.of(self._real, settings.salt) if self._real else None

    @property
    @abc.abstractmethod
    def store(self) -> Store: ...

    @abc.abstractmethod
    def _gold(self, case: CaseInfo) -> Gold: ...

    def _case(self, name: str, cell: str, label: str) -> CaseInfo:
        """Its answer is filled in by `identify`."""
        intent, _, scope = cell.partition("-")
        return CaseInfo(
            track="query",
            id=name,
            scenario=cell,
            twin=None,
            expected="",
            should_abstain=False,
            open_ended=True,
            tags={"intent": (intent,), "scope": (scope,)} if scope else {},
            label=label,
        )

    def identify(self, case: CaseInfo) -> CaseInfo:
        if case.content:
            return case
        gold = self._gold(case)
        own = _hash(gold.model_dump(mode="json", include={"text", "form", "rows", "loose"}), self._conventions)
        return case.model_copy(
            update={
                "expected": HIDDEN if self.salt else clip(show(gold.rows), SHOWN),
                "should_abstain": not gold.rows,
                "content": f"{self.store.digest[:8]}-{self.salt.hide(own) if self.salt else own}",
            }
        )

    def exercise(self, case: CaseInfo) -> QueryExercise:
        return QueryExercise(case.id, case.scenario, self.store, self._gold(case), self._conventions)

    def hashes(self, cases: Sequence[CaseInfo]) -> dict[str, str | None]:
        contents = sorted({f"{case.id} {self.identify(case).content}" for case in cases})
        return {"data": self.store.digest, "cases": _hash(contents), "policies": None}

    def describe(self, case: CaseInfo, *, notes: bool) -> str:
        return f"Case      {case.id}\n{self.exercise(case).reveal()}"

    def export(self, case: CaseInfo) -> str:
        gold = self._gold(case)
        rows = _answer(gold)
        fields = {"question": gold.text, "expected_result": rows if gold.form.many else rows[0] if rows else None}
        return json.dumps(fields | {kind: tags[0] for kind, tags in case.tags.items()})


class _Generated(_Questions):
    """A cell's first questions are the same however many are drawn, so an id names one question."""

    _conventions = CONVENTIONS

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.size = count = settings.count or DEFAULT_COUNT
        most = 2 * SUBSETS[settings.subset] if settings.subset else count
        shares = {cell: len(range(number, count, len(CELLS))) for number, cell in enumerate(CELLS)}
        self._counts = {cell: min(shares[cell], most) for cell in matching(settings.scenarios, CELLS)}
        settings.check_attempts(sum(self._counts.values()))
        self.cases = [
            self._case(f"{cell}-{number:04}", cell, "generated")
            for cell, own in self._counts.items()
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
        from ..tracks.query.population import build_population

        seed = self._settings.seed
        return cache.ensure(self._population, lambda draft: build_population(seed, draft / "store.duckdb"), wait=wait)

    def _folder(self, cell: str) -> Path:
        key = _hash(self.store.digest, cache.code_digest(*_CODE))
        return cache.cache_folder() / "questions" / f"{cell}-{self._counts[cell]}-seed{self._settings.seed}-{key}"

    def _draw(self, cell: str, wait: bool) -> bool:
        def fill(draft: Path) -> None:
            from ..tracks.query.generator import generate

            questions = generate(self.store, cell, self._counts[cell], self._settings.seed)
            (draft / "gold").write_text("".join(f"{each.model_dump_json()}\n" for each in questions), encoding="utf-8")

        return cache.ensure(self._folder(cell), fill, wait=wait, private=self.salt is not None)

    def prepare(self, cases: Sequence[CaseInfo], progress: Progress) -> None:
        cache.share_out([] if self._real else ["the population"], self._populate, progress)
        cache.share_out(sorted({case.scenario for case in cases}), self._draw, progress)

    def _read(self, cell: str) -> list[bytes]:
        self._draw(cell, True)
        return (self._folder(cell) / "gold").read_bytes().splitlines()

    def _gold(self, case: CaseInfo) -> Gold:
        try:
            return Gold.model_validate_json(self._lines(case.scenario)[int(case.id.rpartition("-")[2]) - 1])
        except (OSError, IndexError, ValueError) as error:
            raise cache.damaged(self._folder(case.scenario)) from error


class _FromFiles(_Questions):
    """Each question has the whole store, since a file does not say which patient it is about.

    An id ends in the question's line. After the first file, it has the file's position too: labs-patient-file2-0007.
    """

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._golds: dict[str, Gold] = {}
        by_cell: dict[str, list[str]] = defaultdict(list)
        firsts: dict[str, tuple[Place, Gold]] = {}
        for position, path in enumerate(settings.cases, 1):
            for place, cell, gold in self._read(path):
                first, earlier = firsts.setdefault(gold.text.strip(), (place, gold))
                if first.path == path:
                    name = f"{cell}-{f'file{position}-' if position > 1 else ''}{place.number:04}"
                    self._golds[name] = gold
                    by_cell[cell].append(name)
                elif _answer(earlier) != _answer(gold):
                    raise SetupError(f"{first} and {place} give one question different answers. Remove one of them.")
        self.size = len(self._golds)
        most = 2 * SUBSETS[settings.subset] if settings.subset else None
        chosen = [
            (name, cell) for cell in matching(settings.scenarios, sorted(by_cell)) for name in by_cell[cell][:most]
        ]
        settings.check_attempts(len(chosen))
        self.cases = [self._case(name, cell, "file-labelled") for name, cell in chosen]

    def _read(self, path: Path) -> list[tuple[Place, str, Gold]]:
        index = path.with_name("runtime_index_map.jsonl")
        # The index goes by position, so it describes one file of its folder.
        is_alone = sum(other.parent == path.parent for other in self._settings.cases) == 1
        has_index = index.is_file() and (is_alone or path.stem == "questions_expected")
        cells = questionfile.read_index(json_entries(index)) if has_index else {}
        found = []
        for position, (place, fields) in enumerate(json_entries(path)):
            cell, gold = questionfile.read_question(fields, place, loose=self._settings.numbers != "strict")
            found.append((place, cell or cells.get(position, questionfile.UNSORTED), gold))
        if not found:
            raise SetupError(f"{path} has no questions.")
        return found

    @property
    def store(self) -> Store:
        assert self._real
        return self._real

    def prepare(self, cases: Sequence[CaseInfo], progress: Progress) -> None:
        """The files are ready as they are."""

    def _gold(self, case: CaseInfo) -> Gold:
        return self._golds[case.id]
