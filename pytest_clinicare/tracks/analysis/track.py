"""Defines the analysis track: its options, metrics, cases, tools, grader and view."""

from __future__ import annotations

import contextlib
import functools
import importlib.util
import threading
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..._errors import SetupError
from ..._text import hanging
from ...cache import Progress
from ...sandbox.programs.outcome import ProgramLimits
from ..api import Environment, Track, short_hash
from ..case_view import CaseView
from ..declarations import GOAL, CaseInfo, Option, marker_names
from ..settings import SUBSETS, Settings, matching_scenarios
from ..transcript import Defect, Grade, Transcript
from . import answer, case_view, grader
from .answer import AnalysisAnswer
from .grader import AnalysisGold
from .sources import MODALITIES, Modality
from .study import FAMILIES, NamedStudy, find_study, studies_of
from .task import make_task, outputs_text, protocol_text

if TYPE_CHECKING:
    from ...sandbox.programs.runner import ProgramRunner
    from .references import References

_LIBRARIES = ("matplotlib", "pandas", "PIL", "psutil", "pydicom", "sklearn", "statsmodels", "wfdb")
_FOLDER_OPTIONS: dict[Modality, str] = {"ecg": "MIMIC-IV-ECG", "cxr": "MIMIC-CXR-JPG", "echo": "MIMIC-IV-ECHO"}
_DEFAULTS = ProgramLimits()


class AnalysisTrack(Track):
    """A study question about a package of files, answered with a program."""

    name = "analysis"
    grader_version = grader.VERSION
    options = (
        GOAL,
        Option("program_seconds", "CPU time for one run of a program (default: 120).", float, _DEFAULTS.cpu_seconds),
        Option("program_mb", "Memory for one run of a program (default: 4096).", int, _DEFAULTS.memory_mb),
        Option("container", "A command that runs Python in a container, with {data} for the package.", local=True),
        *(Option(name, f"A folder of {title}.", Path, local=True) for name, title in _FOLDER_OPTIONS.items()),
    )
    metrics = grader.METRICS
    takes_data = True
    answer_model = AnalysisAnswer
    gold_model = AnalysisGold

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        if lacking := [name for name in _LIBRARIES if importlib.util.find_spec(name) is None]:
            raise SetupError(
                f"The analysis track needs {', '.join(lacking)}."
                ' Install its extra: pip install "path/to/clone[analysis]"'
            )
        options = settings.options
        self._folders = {name: options[name] for name in _FOLDER_OPTIONS if options[name]}
        if settings.cases:
            raise SetupError("The analysis track has its own studies, and takes no --clinicare-cases.")
        if self._folders and not settings.data:
            raise SetupError(f"--clinicare-{min(self._folders)} needs the patients' store. Give --clinicare-data.")
        if not 1 <= options["program_seconds"] <= 86_400:
            raise SetupError(
                f"--clinicare-program-seconds must be from 1 to 86,400, not {options['program_seconds']:g}."
            )
        if not 256 <= options["program_mb"] <= 2**20:
            raise SetupError(f"--clinicare-program-mb must be from 256 to {2**20:,}, not {options['program_mb']:,}.")
        self._limits = ProgramLimits(cpu_seconds=options["program_seconds"], memory_mb=options["program_mb"])
        self._families = matching_scenarios(settings.scenarios, list(FAMILIES))
        self._left_out: dict[str, str] = {}
        """Why real data cannot serve a study, by its id."""

    @functools.cached_property
    def _references(self) -> References:
        from .packages import Packages
        from .real_sources import RealSources
        from .references import References

        real = RealSources(self.store, self._folders) if self.store else None
        return References(Packages(self.settings.seed, real, restricted=self.salt is not None))

    @functools.cached_property
    def _runner(self) -> ProgramRunner:
        from ...sandbox.programs.runner import ProgramRunner

        return ProgramRunner(self._limits, self.settings.options["container"] or None)

    # Which cases there are

    def cases(self) -> list[CaseInfo]:
        studies = [named for family in self._families for named in self._served(family)]
        if not studies:
            raise SetupError(f"This data serves none of these studies. {self._shortfall()}")
        return [CaseInfo(id=named.id, scenario=named.family, expected="", tags=_tags(named)) for named in studies]

    def _served(self, family: str) -> list[NamedStudy]:
        """Return the family's studies that the data serves. On real data, that takes a run of their references."""
        if not self.store:
            return studies_of(family)
        waiting, served = [named for named in studies_of(family) if self._has_sources(named)], []  # type: ignore[var-annotated]
        most = 2 * SUBSETS[self.settings.subset] if self.settings.subset else len(waiting)
        while waiting and (room := most - len(served)):
            batch, waiting = waiting[:room], waiting[room:]
            self._references.prepare(batch, lambda text: None)
            self._left_out |= {named.id: why for named in batch if (why := self._references.why_unserved(named))}
            served += [named for named in batch if named.id not in self._left_out]
        return served

    def _has_sources(self, named: NamedStudy) -> bool:
        real, study = self._references.packages.real, named.study
        if real and (study.opens_signals or study.interprets_text):
            self._left_out[named.id] = "no exact truth in real images, signals or free text"
        elif real and not real.present.issuperset(study.sources):
            self._left_out[named.id] = "a source is not given"
        return named.id not in self._left_out

    def _shortfall(self) -> str:
        reasons = Counter(why for name, why in self._left_out.items() if find_study(name).family in self._families)
        return "Left out: " + "; ".join(f"{count} ({why})" for why, count in reasons.most_common()) + "."

    def suite_size(self) -> int:
        if not self.store:
            return 10 * len(FAMILIES)
        return sum(self._has_sources(named) for family in FAMILIES for named in studies_of(family))

    def scenario_tags(self) -> Mapping[str, Collection[str]]:
        return {
            name: marker_names(name, {"kinds": (*kinds, *MODALITIES, "signals")}) for name, kinds in FAMILIES.items()
        }

    def prepare(self, cases: Sequence[CaseInfo], progress: Progress) -> None:
        _ = self._runner.method  # Refuses to start with no confinement, before the slow build.
        studies = [find_study(case.id) for case in cases]
        self._references.prepare(studies, progress)
        if self._left_out and len(cases) > 1:
            progress(f"this data does not serve every study. {self._shortfall()}")
        for named in studies:
            if why := self._references.why_unserved(named):
                raise SetupError(f"The patients of seed {self.settings.seed} do not serve {named.id}: {why}.")

    def identify(self, case: CaseInfo) -> CaseInfo:
        if case.content:
            return case
        named = find_study(case.id)
        outputs = named.study.outputs
        own = short_hash(named.study.question, protocol_text(named), outputs.model_dump())
        content = f"{self._references.packages.digest[:8]}-{self.salt.hide(own) if self.salt else own}"
        expected = grader.answer_in_words(outputs, self._references.expected(named)["package"])
        return case.model_copy(update={"expected": expected, "content": content})

    def hashes(self, cases: Sequence[CaseInfo]) -> dict[str, str | None]:
        contents = sorted({f"{case.id} {self.identify(case).content}" for case in cases})
        return {"data": self._references.packages.digest, "cases": short_hash(contents), "policies": None}

    @classmethod
    def gold_paths(cls) -> Iterable[Path]:
        return [Path(__file__).with_name(name) for name in ("definitions", "families", "program_parts", "programs")]

    # Running and grading a case

    @contextlib.contextmanager
    def open(self, case: CaseInfo, resource: None) -> Iterator[Environment]:
        from .rerun import rerun
        from .tools import PackageTools

        named, goal, stop = find_study(case.id), self.settings.options["goal"], threading.Event()
        package = self._references.packages.package
        folders = [path.name for path in package.iterdir()]
        tools = PackageTools(package, self._runner, stop)
        try:
            yield Environment(
                make_task(named, folders, self._limits, goal=goal, max_calls=self.settings.max_calls),
                tools.functions,
                AnalysisGold(outputs=named.study.outputs, expected=case.expected),
                read_goal=lambda: goal,
                run_answer=lambda given: rerun(given.program, named, self._references, self._runner, stop),
                cancel=stop.set,
                seconds_queued=lambda: tools.seconds_queued,
            )
        finally:
            stop.set()

    @classmethod
    def read_answer(cls, returned: Any, gold: AnalysisGold) -> AnalysisAnswer:
        return answer.read_answer(returned)

    @classmethod
    def grade(cls, transcript: Transcript) -> Grade:
        return grader.grade(transcript)

    @classmethod
    def grade_unanswered(cls, transcript: Transcript) -> Grade:
        return grader.grade_unanswered()

    @classmethod
    def view(cls, transcript: Transcript, defects: Sequence[Defect]) -> CaseView:
        return case_view.view(transcript)

    def describe(self, case: CaseInfo, *, notes: bool) -> str:
        from .bundling import bundle

        named = find_study(case.id)
        lines = [
            f"Case      {case.id}",
            hanging("Question  ", named.study.question),
            hanging("Answer    ", self.identify(case).expected),
            *(hanging("Mistake   ", f"{each.id}: {each.about}") for each in named.study.mistakes),
        ]
        parts = [protocol_text(named), outputs_text(named.study.outputs), f"The reference program:\n\n{bundle(named)}"]
        return "\n\n".join(["\n".join(lines), *parts])


def _tags(named: NamedStudy) -> dict[str, tuple[str, ...]]:
    scope, capability = FAMILIES[named.family]
    modalities = (*named.study.modalities, *["signals"] * named.study.opens_signals)
    return {"scope": (scope,), "capability": (capability,), "modality": modalities}
