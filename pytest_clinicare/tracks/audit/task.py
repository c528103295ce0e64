"""Defines `Task`, what an agent is given, and writes its prompt."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import Any, Self

from pydantic import BaseModel, PrivateAttr, computed_field

from ...ehr.schema import NOTE_TABLES
from .evidence import CALL_ROWS, STRAY_ROWS
from .form import Field
from .form_text import HOW_TO_FILL_IN, describe_field
from .quotes import QUOTE_WORDS
from .scenario import Scenario


class WithheldForm:
    """A task's form, which records whether the agent read it before it committed to a verdict."""

    def __init__(self, fields: tuple[Field, ...]) -> None:
        self.fields = fields
        self.committed = self.read_early = False

    def read(self) -> tuple[Field, ...]:
        self.read_early |= not self.committed
        return self.fields

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        # What another process does with it cannot be seen.
        return WithheldForm, (self.read(),)


class Task(BaseModel, frozen=True):
    """A question about one patient. Nothing in it hints at the verdict."""

    id: str
    scenario: str
    question: str
    params: dict[str, str]
    subject_id: int
    prompt: str
    """All of it as text, with the general rules. It has the form only under the goal `step`."""
    tables_only: bool = False
    """Whether the case was labelled without the text of its notes, as a mined one is. The prompt says so too."""
    _form: WithheldForm = PrivateAttr()

    def __init__(self, *, form: WithheldForm | Collection[Any] = (), **fields: Any) -> None:
        super().__init__(**fields)
        withheld = form if isinstance(form, WithheldForm) else WithheldForm(tuple(map(Field.model_validate, form)))
        self._form = withheld  # type: ignore[misc]

    @computed_field(repr=False)  # type: ignore[prop-decorator]
    @property
    def form(self) -> tuple[Field, ...]:
        """The findings to report. An attempt that reads it before `commit_verdict` counts as the goal `step`."""
        return self._form.read()


_POLICY = """\
The hospital's own documents state the whole rule, which may differ from any guideline: a policy, the definitions that \
it refers to, and any amendment that covers this patient's unit or dates. Other documents are near misses. Cite \
the lines that give your verdict and define the facts that it rests on, and no others, as in `example.md L12-L18`.
"""
_TABLES_ONLY = (
    "Decide this case without the text of any note, whatever the policy or a finding says: do not rely on it or quote"
    " it, and leave out a finding that only it could give. A note's existence, time and exam name still count."
)
_COMMIT_FIRST = """\
## Commit, then account

1. Investigate. Establish each fact that your verdict needs under the policy, and rule out each exception that would \
change it.
2. Call `commit_verdict`. Your verdict is then fixed, every other tool closes, and the reply is a form of findings.
3. Fill in the form from what you have already seen, and answer. So before you commit, make sure that your calls have \
shown the `ref` of each row, and the text of each note, that you rely on."""
_RULES = f"""\
## Verdicts

- `yes` or `no`: the record settles the question. If the right records exist and the thing is not in them, it did not \
happen.
- `lack_of_data`: a record, baseline or time that could change the answer is missing, or the question's premise is \
false or cannot be shown. A gap that could not change the answer is no reason to abstain.
- `medically_ambiguous`: the record is complete, and two readings hold.

## Evidence

- Something is absent only if you searched every source that the policy allows for it, over its whole window. A note \
may state a thing without naming it, so only reading each note that counts whole, addenda too, is sure to find it. \
Searching instead is no defect if you try every usual name and abbreviation, but it can miss a fact that decides \
the verdict. An absence needs no evidence. \
A highest, lowest, first or last result needs its whole window searched too.
- Every other value needs evidence. Evidence is a row's `ref`; for a note, `{{"ref": ..., "quote": ...}}` with the \
exact clause or sentence that states the fact (from 3 to {QUOTE_WORDS} words); or the `call` id of a result of at most \
{CALL_ROWS} rows that shows the value. For a value that you worked out, cite what you worked it out from.
- Cite only what your own calls returned, in the rationale too, and only what bears on the finding: over \
{STRAY_ROWS} unrelated rows or quotes is a defect.
- An order does not show that something was given or done. A billing code may show a chronic condition, never an \
acute event. A mention that is negated, hypothetical or about a relative is not the event, and nor is one from \
another admission, unless the policy counts it. Such a source, or one that the policy rules out, is a defect in \
`evidence` even beside a good one. To show that you saw it and set it aside, list it under `dismissed`.
- Write times as YYYY-MM-DD HH:MM. Ask about no other patient.

## Answer

Answer with an object of this shape. The rationale's prose is kept, and not graded.

{{"verdict": "...", "confidence": 0.0 to 1.0, "findings": [{{"name": "...", "value": ..., "evidence": [...], \
"dismissed": [...]}}], "citations": ["..."], "rationale": "..."}}
"""


def make_task(
    scenario: Scenario,
    case_id: str,
    subject_id: int,
    params: Mapping[str, str],
    missing: Collection[str],
    *,
    goal: str = "intent",
    max_calls: int | None = None,
    policies: bool = True,
    tables_only: bool = False,
) -> Task:
    question = " ".join(scenario.question.format(**params).split())
    budget = f", in at most {max_calls} calls" if max_calls else ""
    parts = [
        f"You are auditing one patient's hospital chart (MIMIC-IV). Investigate it with the tools{budget}.",
        f"## Question\n\n{question}",
        "\n".join(f"- {name}: {value}" for name, value in {"subject_id": subject_id, **params}.items()),
    ]
    if policies:
        parts.append(_POLICY.strip())
    if notice := _notice(scenario, missing, tables_only):
        parts.append(notice)
    if goal == "step":
        parts += ["## Findings to report", "\n".join(map(describe_field, scenario.findings)), HOW_TO_FILL_IN]
    else:
        parts.append(_COMMIT_FIRST)
    return Task(
        id=case_id,
        scenario=scenario.slug,
        question=question,
        params=dict(params),
        subject_id=subject_id,
        form=WithheldForm(scenario.findings),
        prompt="\n\n".join([*parts, _RULES]),
        tables_only=tables_only,
    )


def _notice(scenario: Scenario, missing: Collection[str], tables_only: bool) -> str:
    """Return the sentences that say which tables the agent cannot use, and what to use instead."""
    said, unusable = [], set(missing)
    if missing:
        said.append(f"This database lacks these tables, for every patient: {', '.join(sorted(missing))}.")
    if tables_only and not unusable.issuperset(NOTE_TABLES):
        said.append(_TABLES_ONLY)
        unusable.add("discharge_notes")
    stand_ins = scenario.mining.stand_ins if scenario.mining else {}
    return " ".join([*said, *(text.strip() for table, text in stand_ins.items() if table in unusable)])
