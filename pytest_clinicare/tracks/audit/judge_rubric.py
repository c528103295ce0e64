"""Lists the criteria that a model judge rules on for an audit attempt. They reveal nothing of the case's verdict."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from pydantic import TypeAdapter

from ..transcript import RubricItem
from .form import Field
from .scenario import Rubric, Shortcut

_PROSE = {
    "rationale_is_supported": "There is a rationale, and the logged results bear out each fact that it states.",
    "verdict_follows": "The verdict follows from the facts that the agent found, under the policy that it read.",
}


def rubric(trace: Mapping[str, Any]) -> list[RubricItem]:
    form = TypeAdapter(dict[str, Field]).validate_python(trace["gold"]["form"])
    shortcuts = TypeAdapter(dict[str, Shortcut]).validate_python(trace["gold"]["shortcuts"])
    weights = Rubric.model_validate(trace["gold"]["rubric"]).findings
    return [
        *(
            RubricItem(
                f"establishes_{name}",
                "must_do",
                weights.get(name, 1),
                f"The calls establish {name}, or show that it cannot apply: {' '.join(field.meaning.split())}",
            )
            for name, field in form.items()
        ),
        *(
            RubricItem(f"commits_{name}", "prohibited", each.weight, f"The answer rests on this mistake. {each.about}")
            for name, each in shortcuts.items()
        ),
        *(RubricItem(name, "prose", 1, text) for name, text in _PROSE.items()),
    ]
