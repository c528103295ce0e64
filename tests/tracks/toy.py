"""A track with no data, for tests of the engine: the agent is asked to double a number."""

import contextlib

from pydantic import BaseModel

from pytest_clinicare import CaseInfo, Defect, Environment, Grade, Metric, Option, PromptTask, Track


class Doubled(BaseModel):
    value: int


class ToyTrack(Track):
    name = "toy"
    options = (Option("size", "How many cases.", int, default=12), Option("loud", "Unused.", bool, default=False))
    metrics = (Metric(name="looked", kind="rate"), Metric(name="guess", meaning="Never looked", kind="defect"))
    answer_model = Doubled

    def cases(self):
        for n in range(self.settings.options["size"]):
            yield CaseInfo(
                id=f"n-{n:02}",
                scenario="even" if n % 4 < 2 else "odd",
                twin=str(n // 2),
                expected=str(2 * n),
                params={"n": n},
            )

    @contextlib.contextmanager
    def open(self, case, resource):
        def number() -> int:
            """Gives the number."""
            return case.params["n"]

        yield Environment(PromptTask(id=case.id, prompt="Double the number."), [number], gold=int(case.expected))

    @classmethod
    def grade(cls, transcript):
        value, looked = transcript.answer.value, bool(transcript.calls)
        defects = [] if looked else [Defect(id="guess")]
        return Grade(correct=value == transcript.gold, given=str(value), defects=defects, scores={"looked": looked})


def solve(task, sandbox):
    return {"value": 2 * sandbox.call("number")["rows"][0]["value"]}


def clinicare_tracks():
    return [ToyTrack]
