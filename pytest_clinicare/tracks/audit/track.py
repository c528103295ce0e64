"""Defines the audit track: its options, metrics, cases, tools, grader and view."""

from __future__ import annotations

import contextlib
import hashlib
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from ..._errors import SetupError
from ...cache import Progress
from ..api import Environment, Track
from ..case_view import CaseView
from ..declarations import GOAL, METRIC_NAME, CaseInfo, Metric, Option, marker_names
from ..settings import Settings
from ..transcript import Defect, Grade, RubricItem, Transcript
from . import answer, attempt_grade, case_file, case_view, grader, hospital_file, judge_rubric, mine_command
from .answer import Answer
from .audit_case import AuditCase
from .case_text import describe_case
from .catalog import catalog
from .gold import Gold
from .hospital import Hospital
from .label_file import sort_files
from .metrics import METRICS
from .real_cases import RealCases
from .synthetic_cases import SyntheticCases, count_cases, scenario_digest
from .verdicts import LABELS

_SCENARIO_FILES = ("scenario.toml", "catalog.toml", "cases.jsonl", "chart.py", "rule.py", "shortcut.py", "wording.py")


class AuditTrack(Track):
    """A question about one chart, answered with a verdict and the findings behind it."""

    name = "audit"
    grader_version = grader.VERSION
    options = (GOAL, Option("hospital", hospital_file.HELP, load=hospital_file.read_hospital))
    metrics: Sequence[Metric] = METRICS
    declares_all_defects = False
    """Each scenario adds shortcuts of its own."""
    labels = LABELS
    can_abstain = takes_data = True
    gold_model = Gold
    gold_signatures = (
        (b'"scenario":', b'"subject_id":', b'"params":', b'"verdict":'),
        (b"scenario_id", b"expected_label"),
    )

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        files, id_lists = sort_files(settings.cases)
        if bool(settings.data) != bool(files):
            raise SetupError(
                "Real data needs both a store and a file of cases about it."
                " Make the file with: clinicare cases mine --data STORE --out FILE"
            )
        if settings.data and settings.seed:
            raise SetupError("A seed chooses synthetic patients, so it cannot go with real data.")
        self._catalog = catalog()
        known, chosen = self._catalog.scenarios, self._catalog.select(settings.scenarios)
        seed = None if self.store else settings.seed
        self.hospital = hospital = Hospital(self._catalog, seed, settings.options["hospital"])
        for scenario in chosen:
            hospital.policy(scenario.slug)
        self._source = (
            RealCases(self.store, self.salt, files, id_lists, known, chosen, hospital)
            if self.store
            else SyntheticCases(chosen, settings.seed, hospital)
        )
        shortcuts = {name for each in known.values() for name in each.shortcuts} - {each.name for each in METRICS}
        self.metrics = [
            *METRICS,
            *(
                Metric(name=name, kind="defect", needs_gold=True)
                for name in sorted(filter(METRIC_NAME.fullmatch, shortcuts))
            ),
        ]

    def cases(self) -> list[CaseInfo]:
        return self._source.cases()

    def suite_size(self) -> int:
        if isinstance(self._source, RealCases):
            return self._source.size
        return sum(map(count_cases, self._catalog.scenarios.values()))

    def scenario_tags(self) -> Mapping[str, Collection[str]]:
        return {slug: marker_names(slug, each.tags) for slug, each in self._catalog.scenarios.items()}

    def subset(self, cases: Sequence[CaseInfo], pairs: int) -> list[CaseInfo]:
        """Return so many pairs of each scenario. The verdicts take turns, so that all four are among them."""
        groups: dict[str, dict[str, list[CaseInfo]]] = defaultdict(lambda: defaultdict(list))
        for case in cases:
            groups[case.scenario][case.twin or case.id].append(case)
        verdicts, all_slugs = list(LABELS), list(self._catalog.scenarios)
        chosen: set[str] = set()
        for slug, own in groups.items():
            left, turn = list(own.values()), all_slugs.index(slug) % len(verdicts)
            taken: list[str] = []
            while left and len(taken) < 2 * pairs:
                wanted = min(verdicts[turn:] + verdicts[:turn], key=taken.count)
                # Unless an abstention is what is wanted, a pair without one is preferred.
                group = min(
                    left, key=lambda g: (all(c.expected != wanted for c in g), sum(c.should_abstain for c in g))
                )
                left.remove(group)
                chosen.update(case.id for case in group)
                taken += [case.expected for case in group]
        return [case for case in cases if case.id in chosen]

    def prepare(self, cases: Sequence[CaseInfo], progress: Progress) -> None:
        self._source.prepare(cases, progress)

    def identify(self, case: CaseInfo) -> CaseInfo:
        return case.model_copy(update={"content": self._source.content(case)})

    def hashes(self, cases: Sequence[CaseInfo]) -> dict[str, str | None]:
        content = [scenario_digest(self._catalog.scenarios[slug]) for slug in _slugs(cases)]
        content += sorted({f"{case.id} {case.expected}" for case in cases})
        return {
            "data": self._source.digest(cases),
            "cases": hashlib.sha256("\n".join(content).encode()).hexdigest()[:16],
            "policies": self.hospital.corpus.digest if self.settings.policies else None,
        }

    @classmethod
    def gold_paths(cls) -> Iterable[Path]:
        return [scenario.folder for scenario in catalog().scenarios.values()]

    @classmethod
    def gold_files_in(cls, folder: Path) -> Sequence[str]:
        return _SCENARIO_FILES if (folder / "scenario.toml").exists() and (folder / "rule.py").exists() else ()

    def load(self, case: CaseInfo) -> AuditCase:
        """Return the case with its chart and its gold."""
        return self._source.load(case)

    def open(self, case: CaseInfo, resource: None) -> contextlib.AbstractContextManager[Environment]:
        corpus = self.hospital.corpus if self.settings.policies else None
        goal = self.settings.options["goal"]
        return contextlib.nullcontext(self.load(case).environment(corpus, self.settings.max_calls, goal))

    @classmethod
    def read_answer(cls, returned: Any, gold: Gold) -> Answer:
        return answer.read_answer(returned, gold.form.values())

    @classmethod
    def grade(cls, transcript: Transcript) -> Grade:
        return attempt_grade.grade_attempt(transcript)

    grade_unanswered = grade

    @classmethod
    def view(cls, transcript: Transcript, defects: Sequence[Defect]) -> CaseView:
        return case_view.view(transcript, defects)

    @classmethod
    def rubric(cls, trace: Mapping[str, Any]) -> list[RubricItem]:
        return judge_rubric.rubric(trace)

    def describe(self, case: CaseInfo, *, notes: bool) -> str:
        return describe_case(case, self.load(case), None if self.store else self.settings.seed, notes=notes)

    def export(self, case: CaseInfo) -> str:
        loaded = self.load(case)
        fields = {"subject_id": loaded.subject_id, "params": loaded.params, "verdict": case.expected}
        return case_file.dump([case_file.CaseLine.model_validate(case.model_dump() | fields)]).rstrip()

    @classmethod
    def add_commands(cls, add: Callable[..., Any]) -> None:
        mine_command.add_arguments(add("mine", mine_command.mine_cases))
        hospital_file.add_arguments(add("settings", hospital_file.print_settings))


def _slugs(cases: Sequence[CaseInfo]) -> list[str]:
    return sorted({case.scenario for case in cases})
