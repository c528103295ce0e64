"""Leaves a search out of the rule's own work, and checks how the grader takes that."""

import re

from ...helpers import variant
from ...mutations.work import Mutation, outcome


def without(pattern, *then):
    """Make the rule's calls, less those whose tool and arguments match. Then apply other changes, or run queries."""

    def change(work):
        work.investigate(lambda call: not re.search(pattern, f"{call.tool} {call.args}"))
        only_what_decides(work)
        for step in then:
            if isinstance(step, str):
                work.call("run_sql", query=step.format(**work.task.params), max_rows=5000)
            else:
                step(work)
        return True

    return change


def only_what_decides(work):
    return [item.remove() for item in work.items if not item.entry.decisive]


def cited_rows(work):
    """Look up each row that the answer cites, and no other, so that the search is all that the work lacks."""
    for item in work.present(lambda item: item.entry.decisive):
        item.set(evidence=[work.see(row.ref) for row in item.rows[:4]] or item.data["evidence"])


def quoted_sentences(work):
    """Look up each sentence that the answer quotes, and read nothing else of the notes."""
    for event in (event for item in work.present(lambda item: item.entry.decisive) for event in item.sentences):
        work.call("search_notes", keyword=event.text, literal=True)


def assert_caught(slug, name, change, missed, defect="unsearched_negative"):
    """Assert that the changed work on a variant has the defect, and that the explanation matches `missed`."""
    result = outcome(Mutation(change, (defect,), investigates=True), variant(name, slug))
    defects = " ".join(result.explanation.partition("Defects")[2].partition("What decides")[0].split())
    assert result.as_expected, result.explanation
    assert re.search(missed, defects), defects


def assert_sound(slug, name, change):
    result = outcome(Mutation(change, (), investigates=True), variant(name, slug))
    assert result.as_expected, result.explanation
