"""Ways to build an answer that differs from a sound one in one respect."""

from pytest_clinicare import Answer, Finding, apply_rule

from ..helpers import attempt, audit_case, defects, variant

K = "FROM labevents WHERE itemid = 50971 AND charttime = '{t}'"
WINDOW = "BETWEEN TIMESTAMP '{t}' AND TIMESTAMP '{t}' + INTERVAL 4 HOUR"


def fact_of(name, finding):
    return next(fact for fact in audit_case(variant(name)).gold.facts if fact.name == finding)


def changed(name, finding, change):
    """Grades the reference's answer, with one finding's fields replaced by what `change(sandbox, task)` returns."""

    def agent(task, sandbox):
        answer = apply_rule(task, sandbox).model_dump()
        for reported in answer["findings"]:
            if reported["name"] == finding:
                reported.update(change(sandbox, task))
        return answer

    result = attempt(agent, variant(name))
    assert result.correct, result.explanation
    return defects(result)


def alone(name, finding, value, work):
    """The defects that concern one finding, when `work` is the whole investigation and returns its evidence."""

    def agent(task, sandbox):
        return Answer(verdict="no", findings=[Finding(name=finding, value=value, evidence=work(sandbox, task) or [])])

    result = attempt(agent, variant(name))
    assert result.status == "graded", result.explanation
    return {defect.id for defect in result.defects if defect.detail.startswith(finding)}


def sql(sandbox, task, query):
    return sandbox.call("run_sql", query=query.format(t=task.params["k_anchor_time"], h=task.params["hadm_id"]))


def citing(query):
    return lambda sandbox, task: [sql(sandbox, task, query)["call"]]
