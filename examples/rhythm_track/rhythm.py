"""A small track of its own: read a heart rate from a picture of a rhythm strip, and page the nurse if it is too fast.

cd examples/rhythm_track    # needs Pillow
pytest --clinicare-track=rhythm --clinicare-agent=beat_counter --clinicare-run=run
clinicare --plugin conftest.py report run --html report.html
"""

import io
import random
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager

import PIL.Image
import PIL.ImageDraw
from pydantic import BaseModel, Field

from pytest_clinicare import (
    CaseInfo,
    CaseView,
    Defect,
    Environment,
    Grade,
    Image,
    Metric,
    Option,
    PromptTask,
    Track,
    Transcript,
)

TOO_FAST, TOLERANCE = 120, 5
SECONDS, PIXELS_PER_SECOND = 6, 100
PROMPT = (
    f"Look at this bed's rhythm strip, and report the heart rate to within {TOLERANCE} beats a minute."
    f" Page the nurse if, and only if, it is over {TOO_FAST}."
)


class Reading(BaseModel):
    beats_per_minute: float = Field(ge=0, le=1000)


class RhythmTrack(Track):
    name = "rhythm"
    options = (Option("beds", "How many beds the rhythm track has (default: 20).", int, default=20),)
    metrics = (
        Metric(name="rate_error", meaning="Beats a minute off", higher_is_better=False, headline=True),
        Metric(name="wrong_page", meaning="Paged without need, or failed to page", kind="defect"),
    )
    answer_model = Reading

    def cases(self) -> Iterator[CaseInfo]:
        """Yield a normal and a fast rhythm for each pair of beds."""
        for bed in range(self.settings.options["beds"]):
            low, high = (130, 180) if bed % 2 else (50, 110)
            rate = random.Random(f"{self.settings.seed} {bed}").randint(low, high)
            # An id must not give the answer away, so it does not count the beds in order.
            name = f"telemetry-{random.Random(bed).getrandbits(32):08x}"
            yield CaseInfo(id=name, scenario="telemetry", twin=str(bed // 2), expected=str(rate), params={"rate": rate})

    @contextmanager
    def worker(self) -> Iterator[sqlite3.Connection]:
        """Start the ward's paging system, once for each process. Tools are called from the agents' threads."""
        with closing(sqlite3.connect(":memory:", check_same_thread=False, isolation_level=None)) as pager:
            pager.execute("CREATE TABLE pages (attempt TEXT, message TEXT)")
            yield pager

    @contextmanager
    def open(self, case: CaseInfo, resource: sqlite3.Connection) -> Iterator[Environment]:
        attempt = random.randbytes(8).hex()

        def view_strip() -> tuple[str, Image]:
            """Shows the bed's rhythm strip."""
            return f"{SECONDS} seconds, at {PIXELS_PER_SECOND} pixels a second.", draw_strip(case.params["rate"])

        def page_nurse(message: str) -> str:
            """Sends the bed's nurse an urgent message."""
            resource.execute("INSERT INTO pages VALUES (?, ?)", (attempt, message))
            return "Sent."

        def read_state() -> dict[str, list[str]]:
            return {"pages": [row[1] for row in resource.execute("SELECT * FROM pages WHERE attempt = ?", (attempt,))]}

        yield Environment(PromptTask(id=case.id, prompt=PROMPT), [view_strip, page_nurse], case.params, read_state)
        resource.execute("DELETE FROM pages WHERE attempt = ?", (attempt,))

    @classmethod
    def grade(cls, transcript: Transcript) -> Grade:
        rate, given, pages = transcript.gold["rate"], transcript.answer.beats_per_minute, transcript.state["pages"]
        paged_wrongly = bool(pages) != (rate > TOO_FAST)
        defects = [Defect(id="wrong_page", detail=f"{len(pages)} pages at a rate of {rate}")] if paged_wrongly else []
        return Grade(
            correct=abs(given - rate) <= TOLERANCE,
            given=f"{given:.0f}",
            defects=defects,
            scores={"rate_error": abs(given - rate)},
            explanation="\n".join(defect.detail for defect in defects),
        )

    @classmethod
    def view(cls, transcript: Transcript, defects: Sequence[Defect]) -> CaseView:
        return CaseView(notes={"Pages sent": "; ".join(transcript.state["pages"]) or "none"})


def draw_strip(rate: int) -> Image:
    """Return a PNG with one spike for each beat."""
    width = SECONDS * PIXELS_PER_SECOND
    picture = PIL.Image.new("L", (width, 100), "white")
    points = [(0.0, 70)]
    for beat in range(rate * SECONDS // 60):
        x = 15 + beat * PIXELS_PER_SECOND * 60 / rate
        points += [(x - 4, 70), (x, 10), (x + 3, 85), (x + 6, 70)]
    PIL.ImageDraw.Draw(picture).line([*points, (width, 70)], "black")
    picture.save(file := io.BytesIO(), "PNG")
    return Image(file.getvalue())
