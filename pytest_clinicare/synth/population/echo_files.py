"""Writes a population's echocardiograms in the layout of MIMIC-IV-ECHO 1.0."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from random import Random

from .echo_dicom import Clip, plan_clips, write_clip
from .echo_measurements import DESCRIPTIONS, Entry, TestType, make_entries
from .files import random_stream, write_table
from .person import Exam, Person
from .physiology import state_at

FOLDER = "mimic-iv-echo"
SHARE_OF_PATIENTS_WITH_CLIPS = 0.125
MEASUREMENT_COLUMNS = (
    "subject_id measurement_id measurement_datetime test_type measurement measurement_description result unit"
)
STUDY_COLUMNS = "subject_id study_id study_datetime note_id note_seq note_charttime measurement_id measurement_datetime"
RECORD_COLUMNS = "subject_id study_id acquisition_datetime dicom_filepath"


@dataclass(frozen=True)
class EchoStudy:
    person: Person
    study_id: int
    at: datetime
    """The time that is recorded with the measurements."""
    test_type: TestType
    entries: list[Entry]
    """It is empty for a study that has clips alone."""
    scanner_start: datetime
    clips: list[Clip]


def plan_echos(people: Sequence[Person], seed: int) -> list[EchoStudy]:
    """Return every study, with the truth behind its clips."""
    return [study for person in people if person.echos for study in _plan_person(person, seed)]


def _random(seed: int, *names: str | int) -> Random:
    """Return a keyed generator of the standard library, which draws single numbers much faster than numpy's."""
    return Random(int(random_stream(seed, "echo", *names).integers(2**62)))


def _plan_person(person: Person, seed: int) -> Iterator[EchoStudy]:
    random = _random(seed, person.subject_id)
    has_clips = random.random() < SHARE_OF_PATIENTS_WITH_CLIPS
    for exam in person.echos:
        for index, (at, test_type) in enumerate(_sessions(person, exam, random)):
            state = state_at(person, at)
            entries = make_entries(person, at, state, test_type, random)
            minutes_earlier = random.randint(15, 120) if random.random() < 0.8 else random.randint(600, 1800)
            start = at - timedelta(minutes=minutes_earlier, seconds=random.randrange(60))
            clips = plan_clips(start, state, random) if has_clips and index == 0 and test_type == "tte" else []
            if clips and random.random() < 0.07:
                entries, start, clips = [], at, plan_clips(at, state, random)
            yield EchoStudy(person, exam.study_id, at, test_type, entries, start, clips)


def _sessions(person: Person, exam: Exam, random: Random) -> list[tuple[datetime, TestType]]:
    """Return the exam itself, and sometimes a second study at the same time or a few hours later."""
    other: TestType = "tee" if exam.in_icu or (exam.admission and random.random() < 0.6) else "stress"
    draw = random.random()
    if draw < 0.11:
        return [(exam.at, other)]
    later = exam.at if random.random() < 0.3 else exam.at + timedelta(minutes=random.randint(40, 360))
    end = exam.admission.period.end if exam.admission else person.death or datetime.max
    if draw < 0.18 and later < end:
        return [(exam.at, "tte"), (later, other if draw < 0.14 else "tte")]
    return [(exam.at, "tte")]


def write_echos(people: Sequence[Person], seed: int, package: Path) -> None:
    """Write the measurements of all studies, and the clips and the two lists of those that have clips."""
    folder, studies, random = package / FOLDER, plan_echos(people, seed), _random(seed, "files")
    numbered = sorted(
        zip(random.sample(range(100_000, 1_000_000), len(studies)), studies, strict=True),
        key=lambda pair: (pair[1].person.subject_id, pair[0]),
    )
    measurements: list[Sequence[object]] = []
    listed: list[Sequence[object]] = []
    records: list[Sequence[object]] = []
    for measurement_id, study in numbered:
        subject_id, at = study.person.subject_id, _timestamp(study.at)
        measurements += [
            (subject_id, measurement_id, at, study.test_type, name, DESCRIPTIONS[name], result, unit)
            for name, result, unit in study.entries
        ]
        if study.clips:
            link = (measurement_id, at) if study.entries else (None, None)
            listed.append((subject_id, study.study_id, _timestamp(study.scanner_start), *_note(study, random), *link))
            records += _write_clips(folder, study, _random(seed, "pixels", study.study_id))
    write_table(folder / "structured-measurement.csv.gz", MEASUREMENT_COLUMNS.split(), measurements)
    write_table(folder / "echo-study-list.csv", STUDY_COLUMNS.split(), listed)
    write_table(folder / "echo-record-list.csv", RECORD_COLUMNS.split(), records)


def _timestamp(at: datetime) -> str:
    return at.isoformat(" ", "seconds")


def _note(study: EchoStudy, random: Random) -> tuple[object, ...]:
    """Return the id, number and date of the study's report. As in the real data set, the report is not released."""
    if random.random() < 0.15:
        return None, None, None
    number = 1 + [exam.study_id for exam in study.person.echos].index(study.study_id)
    return f"{study.person.subject_id}-EC-{number}", number, f"{study.at:%Y-%m-%d} 00:00:00"


def _write_clips(folder: Path, study: EchoStudy, random: Random) -> Iterator[Sequence[object]]:
    subject_id, study_id = study.person.subject_id, study.study_id
    for number, clip in zip(sorted(random.sample(range(1, 73), len(study.clips))), study.clips, strict=True):
        path = f"files/p{str(subject_id)[:2]}/p{subject_id}/s{study_id}/{study_id}_{number:04}.dcm"
        write_clip(folder / path, clip, subject_id, study_id, study.scanner_start, random)
        yield subject_id, study_id, _timestamp(clip.acquired), path
