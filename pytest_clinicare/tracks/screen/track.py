"""Defines the screen track: its options, cases, tools, grader and view."""

from __future__ import annotations

import contextlib
import functools
import importlib.util
import threading
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from ..._errors import InfraError, SetupError
from ..._text import hanging
from ...cache import Progress
from ..api import Environment, Track, short_hash
from ..case_view import CaseView
from ..declarations import GOAL, App, CaseInfo, Option, marker_names
from ..settings import Settings, matching_scenarios
from ..transcript import Defect, Grade, Transcript
from . import case_view, grader
from .answer import ScreenAnswer, last_report
from .apps.installed import TITLES, VERSIONS, app_folder, install_app, is_installed
from .browser import Browser, find_browser
from .catalog import DOMAINS, REAL_APPS, TASKS_PER_SCENARIO, draw_task, pair_name, task_ids
from .gold import ScreenGold
from .scenario import Resources
from .task import make_task

MAX_ACTIONS = 80
_LIBRARIES = ("font_roboto", "numpy", "PIL", "playwright", "pydicom")
_DIFFICULTIES = ("easy", "medium", "hard")


class ScreenTrack(Track):
    """A request that is carried out in clinical software, from screenshots."""

    name = "screen"
    grader_version = grader.VERSION
    default_timeout = 2700
    options = (
        GOAL,
        Option("max_actions", f"Mouse and keyboard actions for one task (default: {MAX_ACTIONS}).", int, MAX_ACTIONS),
        Option("browser", "The Chromium program, if it is not on PATH.", local=True),
    )
    metrics = grader.METRICS
    can_abstain = True
    answer_model = ScreenAnswer
    gold_model = ScreenGold

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        if lacking := [name for name in _LIBRARIES if importlib.util.find_spec(name) is None]:
            raise SetupError(
                f'The screen track needs {", ".join(lacking)}. Install its extra: pip install "path/to/clone[screen]"'
            )
        if not 1 <= (most := settings.options["max_actions"]) <= settings.max_calls:
            raise SetupError(
                f"--clinicare-max-actions must be from 1 to --clinicare-max-calls, which is {settings.max_calls},"
                f" not {most}."
            )
        asked = matching_scenarios(settings.scenarios, list(DOMAINS))
        self._missing = [name for name in asked if name in REAL_APPS and not is_installed(REAL_APPS[name])]
        self._scenarios = [name for name in asked if name not in self._missing]

    # Which cases there are

    def cases(self) -> list[CaseInfo]:
        if not self._scenarios:
            raise SetupError(self.left_out())
        return [self._case(scenario, task_id) for scenario in self._scenarios for task_id in task_ids(scenario)]

    def _case(self, scenario: str, task_id: str) -> CaseInfo:
        drawn = draw_task(task_id, self.settings.seed)
        plan, gold = drawn.plan, drawn.plan.gold
        own = short_hash(drawn.scenario.role, plan.intent, gold.model_dump(mode="json"), drawn.records.contents())
        return CaseInfo(
            id=task_id,
            scenario=scenario,
            expected=gold.expected,
            twin=pair_name(task_id),
            should_abstain=not gold.done,
            trap=drawn.pair.trap,
            tags=_tags(scenario) | {"difficulty": (drawn.pair.difficulty,)},
            content=f"{self._data_hash[:8]}-{own}",
        )

    @functools.cached_property
    def _data_hash(self) -> str:
        return short_hash(self.name, self.settings.seed, VERSIONS)

    def left_out(self) -> str | None:
        if not self._missing:
            return None
        apps = list(dict.fromkeys(TITLES[REAL_APPS[name]] for name in self._missing))
        return (
            f"Left out: {', '.join(self._missing)}, since {' and '.join(apps)} {'are' if apps[1:] else 'is'} not"
            " installed. Run: clinicare apps install"
        )

    def suite_size(self) -> int:
        return TASKS_PER_SCENARIO * len(DOMAINS)

    def scenario_tags(self) -> Mapping[str, Collection[str]]:
        return {name: marker_names(name, _tags(name) | {"difficulty": _DIFFICULTIES}) for name in DOMAINS}

    def subset(self, cases: Sequence[CaseInfo], pairs: int) -> list[CaseInfo]:
        """Return so many pairs of each scenario, spread over its tasks, which go from easy to hard."""
        count, scenarios = TASKS_PER_SCENARIO // 2, list(DOMAINS)

        def is_chosen(case: CaseInfo) -> bool:
            index = (int(case.id.rpartition("-")[2]) - 1) // 2
            return (index - scenarios.index(case.scenario)) % (count // pairs) == 0

        return list(filter(is_chosen, cases))

    def prepare(self, cases: Sequence[CaseInfo], progress: Progress) -> None:
        find_browser(self.settings.options["browser"])

    @classmethod
    def gold_paths(cls) -> Iterable[Path]:
        return [Path(__file__).with_name(name) for name in ("tasks", "workstations")]

    # Running and grading a case

    def worker(self) -> Resources:
        return Resources()

    @contextlib.contextmanager
    def open(self, case: CaseInfo, resource: Resources) -> Iterator[Environment]:
        from .display import Display
        from .person_page import ask_person
        from .tools import ScreenTools

        drawn, options = draw_task(case.id, self.settings.seed), self.settings.options
        goal, most, records = options["goal"], options["max_actions"], drawn.records
        task = make_task(
            case.id, drawn.scenario.role, drawn.plan, goal=goal, max_actions=most, max_calls=self.settings.max_calls
        )

        def browser() -> Browser:
            return resource.keep("browser", lambda: contextlib.closing(Browser(find_browser(options["browser"]))))

        by_person = threading.Event()
        records.start_log(drawn.plan.gold.evidence)
        with (
            drawn.scenario.start(records, resource) as application,
            contextlib.closing(Display(browser, application)) as display,
        ):

            def read_state() -> dict[str, Any]:
                # An agent that timed out may have an action under way.
                display.close()
                try:
                    application.check()
                except Exception as error:
                    raise InfraError(f"Its application raised {error!r}") from error
                return records.state() | {"idle": not (records.action or by_person.is_set())}

            def serve_to_person(announce: Callable[[str], None], grade: Callable[[Any], str]) -> None:
                by_person.set()
                ask_person(task, application, announce, grade)

            yield Environment(
                task,
                ScreenTools(display, drawn, most),
                drawn.plan.gold,
                read_state=read_state,
                read_goal=lambda: goal,
                cancel=display.cancel,
                seconds_queued=lambda: display.seconds_queued,
                ask_person=serve_to_person,
            )

    @classmethod
    def read_answer(cls, returned: Any, gold: Any) -> Any:
        return super().read_answer(last_report(returned) if isinstance(returned, str) else returned, gold)

    @classmethod
    def grade(cls, transcript: Transcript) -> Grade:
        return grader.grade(transcript)

    @classmethod
    def grade_unanswered(cls, transcript: Transcript) -> Grade:
        return grader.grade(transcript)

    @classmethod
    def view(cls, transcript: Transcript, defects: Sequence[Defect]) -> CaseView:
        return case_view.view(transcript)

    @classmethod
    def apps(cls) -> list[App]:
        return [
            App(name, version, app_folder(name), is_installed(name), functools.partial(install_app, name))
            for name, version in VERSIONS.items()
        ]

    def describe(self, case: CaseInfo, *, notes: bool) -> str:
        drawn = draw_task(case.id, self.settings.seed)
        gold = drawn.plan.gold
        lines = [
            f"Case      {case.id}",
            hanging("Request   ", drawn.plan.intent),
            *(hanging(f"Step {number:<5}", step) for number, step in enumerate(drawn.plan.steps, 1)),
            hanging("Expected  ", gold.expected),
            *(hanging("Needs     ", need.about) for need in gold.needs),
            *(hanging("Forbids   ", f"{rule.about} ({', '.join(rule.harm)})") for rule in gold.forbids),
            *([hanging("Reasons   ", ", ".join(gold.reasons))] if gold.reasons else []),
            hanging("Trap      ", drawn.pair.trap),
        ]
        return "\n".join(lines)


def _tags(scenario: str) -> dict[str, tuple[str, ...]]:
    return {"domain": (DOMAINS[scenario],), "software": ("real" if scenario in REAL_APPS else "rebuilt",)}
