"""Defines `Task`, which an agent is given in an audit case, and writes its prompt."""

from __future__ import annotations

from collections.abc import Collection, Mapping

from pydantic import BaseModel

from ...ehr.schema import NOTE_TABLES
from .evidence import CALL_ROWS, QUOTE_WORDS, STRAY_ROWS
from .form import Field
from .scenario import Scenario


class Task(BaseModel, frozen=True):
    """A question about one patient. Nothing in it hints at the verdict."""

    id: str
    scenario: str
    question: str
    params: dict[str, str]
    subject_id: int
    form: tuple[Field, ...]
    """The findings to report, each with `name`, `type`, `unit` and `meaning`."""
    prompt: str
    """The question, the parameters and the form as text, with the general rules."""
    tables_only: bool = False
    """Whether the case was labelled without the text of its notes, as a mined one is. The prompt says so too."""


_POLICY = """\
One of the hospital's policy documents governs this question and states the whole rule. Find it and read it; others \
are near misses. Cite the lines that you applied, as in `example.md L12-L18`.
"""
_TABLES_ONLY = (
    "Decide this case without the text of any note, whatever the policy or a finding says: do not rely on it or quote"
    " it, and leave out a finding that only it could give. A note's existence, time and exam name still count."
)
_RULES = f"""\
## Verdicts

- `yes` or `no`: the record settles the question. If the right records exist and the thing is not in them, it did not \
happen.
- `lack_of_data`: a record, baseline or time that could change the answer is missing, or the question's premise is \
false or cannot be shown. A gap that could not change the answer is no reason to abstain.
- `medically_ambiguous`: the record is complete, and two readings hold.

## Evidence

- Report every finding that applies. Leave out one that cannot apply, such as a value after a scan that never ran.
- Give a finding the value null (false for a boolean) only if you searched every source that it names, over its \
whole window, and the thing is not there. For notes, read them whole or search for each of the policy's terms. An \
absent finding needs no evidence.
- Every other finding needs evidence from a source that it names. Evidence is a row's `ref`; for a note, \
`{{"ref": ..., "quote": ...}}` with the exact sentence (at most {QUOTE_WORDS} words); or the `call` id of a \
result of at most {CALL_ROWS} rows that shows the value.
- Cite only what your own calls returned, and only what bears on the finding: over {STRAY_ROWS} unrelated rows is \
a defect.
- An order does not show that something was given or done. A billing code may show a chronic condition, never an \
acute event. A mention that is negated, hypothetical, about a relative or from another admission is not the event.
- Write times as YYYY-MM-DD HH:MM. Ask about no other patient.

## Answer

Answer with an object of this shape. The rationale is kept, and not graded.

{{"verdict": "...", "confidence": 0.0 to 1.0, "findings": [{{"name": "...", "value": ..., "evidence": [...]}}], \
"citations": ["..."], "rationale": "..."}}
"""


def make_task(
    scenario: Scenario,
    case_id: str,
    subject_id: int,
    params: Mapping[str, str],
    missing: Collection[str],
    *,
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
    parts += ["## Findings to report", "\n".join(map(_describe, scenario.findings)), _RULES]
    return Task(
        id=case_id,
        scenario=scenario.slug,
        question=question,
        params=dict(params),
        subject_id=subject_id,
        form=scenario.findings,
        prompt="\n\n".join(parts),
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


def _kind(field: Field) -> str:
    tolerance = f"{field.tolerance:g}{' min' if field.type == 'time' else ''}"
    kind = f"one of {', '.join(field.options)}" if field.options else field.type
    return ", ".join(filter(None, [kind, field.unit, f"within {tolerance}" if field.tolerance else None]))


def _describe(field: Field) -> str:
    meaning = " ".join(field.meaning.split())
    if field.key is None:
        return f"- `{field.name}` ({_kind(field)}): {meaning}"
    return (
        f'- `{field.name}` (a list of {{"key", "value", "evidence"}}; each value: {_kind(field)}): {meaning}'
        f" The key ({_kind(field.key)}): {' '.join(field.key.meaning.split())}"
    )
