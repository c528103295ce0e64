"""Plans the clips of one echocardiogram, and writes each as a DICOM file in the manner of one of three scanners."""

from __future__ import annotations

import io
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import pairwise
from pathlib import Path
from random import Random
from typing import Any, Literal, NamedTuple

import numpy as np
from PIL import Image
from pydicom import Dataset, FileMetaDataset, uid
from pydicom.encaps import encapsulate

from .echo_phantom import CONTRACTIONS, Beats, Phantom, Screen, Ventricle, View, draw_trace, make_beats, make_ventricle
from .person import State

Mode = Literal["cine", "still", "colour"]
JPEG_QUALITY = 60
JPEG_OPTIONS: dict[str, dict[str, Any]] = {"RGB": {"keep_rgb": True}, "YBR_FULL_422": {"subsampling": "4:2:2"}}
TINT = (1.0, 0.86, 0.62)


class Scanner(NamedTuple):
    model: str
    view_names: dict[View, str]
    codes_views: bool
    """Whether the view is in ViewCodeSequence instead of ViewName."""
    lists_frame_times: bool
    has_trace: bool
    is_tinted: bool
    columns: int


SCANNERS = (
    Scanner("Phantom 100", {"four_chamber": "A4C", "short_axis": "PSAX"}, False, False, False, False, 128),
    Scanner("Phantom 200", {"four_chamber": "AP4", "short_axis": "SAX PM"}, False, True, True, False, 144),
    Scanner(
        "Phantom 300",
        {"four_chamber": "Apical four chamber", "short_axis": "Parasternal short axis"},
        codes_views=True,
        lists_frame_times=False,
        has_trace=False,
        is_tinted=True,
        columns=128,
    ),
)


@dataclass(frozen=True)
class Clip:
    view: View
    mode: Mode
    acquired: datetime
    scanner: Scanner
    screen: Screen
    ventricle: Ventricle
    beats: Beats


def plan_clips(start: datetime, state: State, random: Random) -> list[Clip]:
    """Return a study's clips in the order of their file numbers, which is not that of time."""
    scanner = random.choices(SCANNERS, (5, 3, 2))[0]
    ventricle = make_ventricle(state, random)
    cine: list[tuple[View, Mode]] = [("four_chamber", "cine")] * random.choices((0, 1, 2), (7, 81, 12))[0]
    extras: list[tuple[View, Mode]] = [("short_axis", "cine"), ("four_chamber", "still"), ("four_chamber", "colour")]
    kinds = cine + random.sample(extras, max(random.choice((2, 3)) - len(cine), 1))
    random.shuffle(kinds)
    clips, at = [], start
    for index, (view, mode) in enumerate(kinds):
        at += timedelta(seconds=random.randint(20, 400))
        # A view is taken again because the first try was foreshortened.
        is_retaken = (view, mode) in kinds[index + 1 :]
        shown = replace(ventricle, length=ventricle.length - 1.2) if is_retaken else ventricle
        cycle_ms = 60_000 / state.heart_rate * random.uniform(0.88, 1.12)
        count = random.choice((1, 2, 2)) if view == "four_chamber" else 1
        beats = make_beats(cycle_ms, count, state.rhythm == "fibrillation", scanner.lists_frame_times, random)
        if mode != "cine":
            frames = 1 if mode == "still" else 8
            beats = Beats(beats.pictures[:frames], beats.times_ms[:frames])
        clips.append(Clip(view, mode, at, scanner, _choose_screen(scanner, random), shown, beats))
    random.shuffle(clips)
    return clips


def _choose_screen(scanner: Scanner, random: Random) -> Screen:
    cm_per_row = round(random.uniform(0.145, 0.175), 4)
    aspect = random.choice((1, 1, 1, random.uniform(0.78, 0.88), random.uniform(1.12, 1.2)))
    rows = 136 if scanner.has_trace else 128
    return Screen(rows, scanner.columns, cm_per_row, round(cm_per_row * aspect, 4), scanner.has_trace)


def write_clip(path: Path, clip: Clip, subject_id: int, study_id: int, start: datetime, random: Random) -> None:
    """Write one clip. The file's name must end in its number within the study."""
    is_colour = clip.mode == "colour" or clip.scanner.is_tinted
    photometric = "MONOCHROME2" if not is_colour else "RGB" if clip.mode == "still" else "YBR_FULL_422"
    number = int(path.stem.rpartition("_")[2])
    study_uid = f"2.25.{subject_id}{study_id}"
    dataset = _dataset(
        SOPClassUID=uid.UltrasoundImageStorage if clip.mode == "still" else uid.UltrasoundMultiFrameImageStorage,
        SOPInstanceUID=f"{study_uid}{number:04}",
        StudyInstanceUID=study_uid,
        SeriesInstanceUID=f"{study_uid}0000",
        StudyDate=f"{start:%Y%m%d}",
        StudyTime=f"{start:%H%M%S}",
        AcquisitionDateTime=f"{clip.acquired:%Y%m%d%H%M%S}",
        Modality="US",
        ManufacturerModelName=clip.scanner.model,
        PatientID=str(subject_id),
        InstanceNumber=number,
        SequenceOfUltrasoundRegions=_regions(clip),
        UltrasoundColorDataPresent=int(clip.mode == "colour"),
        SamplesPerPixel=3 if is_colour else 1,
        PhotometricInterpretation=photometric,
        Rows=clip.screen.rows,
        Columns=clip.screen.columns,
        BitsAllocated=8,
        BitsStored=8,
        HighBit=7,
        PixelRepresentation=0,
        LossyImageCompression="01",
        PixelData=encapsulate(_encode_frames(clip, photometric, random)),
        **({"PlanarConfiguration": 0} if is_colour else {}),
        **_view_fields(clip),
        **_timing_fields(clip),
    )
    dataset.file_meta = FileMetaDataset()
    dataset.file_meta.TransferSyntaxUID = uid.JPEGBaseline8Bit
    path.parent.mkdir(parents=True, exist_ok=True)
    dataset.save_as(path, enforce_file_format=True)


def _dataset(**fields: Any) -> Dataset:
    dataset = Dataset()
    for keyword, value in fields.items():
        setattr(dataset, keyword, value)
    return dataset


def _encode_frames(clip: Clip, photometric: str, random: Random) -> list[bytes]:
    phantom = Phantom(clip.view, clip.ventricle, clip.screen, random)
    encoded = {}
    for index in set(clip.beats.pictures):
        picture = phantom.draw(CONTRACTIONS[index])
        if clip.screen.has_trace:
            picture[clip.screen.sector_rows :] = draw_trace(clip.screen, clip.beats)
        if clip.mode == "colour":
            picture = phantom.with_flow(picture, CONTRACTIONS[index])
        elif clip.scanner.is_tinted:
            picture = np.dstack([(picture * np.float32(share)).astype(np.uint8) for share in TINT])
        buffer = io.BytesIO()
        Image.fromarray(picture).save(
            buffer, "JPEG", quality=JPEG_QUALITY, optimize=True, **JPEG_OPTIONS.get(photometric, {})
        )
        encoded[index] = buffer.getvalue()
    return [encoded[index] for index in clip.beats.pictures]


def _regions(clip: Clip) -> list[Dataset]:
    """Return the regions. The codes are DICOM's: for units, 3 is cm and 4 is seconds."""
    screen = clip.screen
    sector = _dataset(
        RegionSpatialFormat=1,
        RegionDataType=2 if clip.mode == "colour" else 1,
        RegionFlags=2,
        RegionLocationMinX0=0,
        RegionLocationMinY0=0,
        RegionLocationMaxX1=screen.columns - 1,
        RegionLocationMaxY1=screen.sector_rows - 1,
        PhysicalUnitsXDirection=3,
        PhysicalUnitsYDirection=3,
        PhysicalDeltaX=screen.cm_per_column,
        PhysicalDeltaY=screen.cm_per_row,
    )
    if not screen.has_trace:
        return [sector]
    trace = _dataset(
        RegionSpatialFormat=4,
        RegionDataType=10,
        RegionFlags=2,
        RegionLocationMinX0=0,
        RegionLocationMinY0=screen.sector_rows,
        RegionLocationMaxX1=screen.columns - 1,
        RegionLocationMaxY1=screen.rows - 1,
        PhysicalUnitsXDirection=4,
        PhysicalUnitsYDirection=0,
        PhysicalDeltaX=(clip.beats.times_ms[-1] or 1000) / 1000 / (screen.columns - 1),
        PhysicalDeltaY=0.1,
    )
    return [trace, sector]


def _view_fields(clip: Clip) -> dict[str, Any]:
    name = clip.scanner.view_names[clip.view]
    if not clip.scanner.codes_views:
        return {"ViewName": name}
    code = "".join(word[0] for word in name.upper().split())
    return {"ViewCodeSequence": [_dataset(CodeValue=code, CodingSchemeDesignator="99LOCAL", CodeMeaning=name)]}


def _timing_fields(clip: Clip) -> dict[str, Any]:
    if clip.mode == "still":
        return {}
    steps = [f"{later - earlier:.1f}" for earlier, later in pairwise(clip.beats.times_ms)]
    keyword, value = ("FrameTimeVector", ["0", *steps]) if clip.scanner.lists_frame_times else ("FrameTime", steps[0])
    return {
        "NumberOfFrames": len(clip.beats.pictures),
        "RecommendedDisplayFrameRate": 30,
        "FrameIncrementPointer": keyword,
        keyword: value,
    }
