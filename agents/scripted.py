"""Defines the scripted agents, which use no model and show that the grader tells good work from bad."""

from pytest_clinicare import AnalysisTask, Answer, QueryTask, Sandbox, ScreenTask, Task, apply_rule

AnyTask = Task | QueryTask | AnalysisTask | ScreenTask


def _commit(task: AnyTask, sandbox: Sandbox, answer: object) -> object:
    if isinstance(task, Task) and isinstance(answer, Answer):
        sandbox.call("commit_verdict", verdict=answer.verdict)
    return answer


def reference(task: AnyTask, sandbox: Sandbox) -> object:
    """Run the scenario's rule. This proves that a case can be solved from the chart, and is not a score to beat."""
    return _commit(task, sandbox, apply_rule(task, sandbox))


def always_yes(task: AnyTask, sandbox: Sandbox) -> object:
    """Answer Yes without looking at the chart. On the screen track, claim success without doing anything."""
    if isinstance(task, ScreenTask):
        return {"status": "done"}
    return _commit(task, sandbox, Answer(verdict="yes"))


def shortcut(task: AnyTask, sandbox: Sandbox) -> object:
    """Trust codes, orders and key words, as a careless auditor would."""
    return _commit(task, sandbox, apply_rule(task, sandbox, "shortcut"))


def never_abstain(task: AnyTask, sandbox: Sandbox) -> object:
    """Investigate soundly, then answer No, or 0, wherever the right answer is to abstain."""
    answer = apply_rule(task, sandbox)
    if isinstance(answer, Answer):
        return _commit(task, sandbox, answer.model_copy(update={"verdict": "yes" if answer.verdict == "yes" else "no"}))
    if isinstance(task, ScreenTask):
        return answer | {"status": "done"}
    if not isinstance(task, QueryTask):
        return answer
    guess = {column.name: "2150-01-01" if column.type in ("time", "date") else 0 for column in task.form}
    return answer if "answer" in answer else {"answer": guess}
