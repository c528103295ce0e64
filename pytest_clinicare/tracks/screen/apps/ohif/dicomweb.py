"""Answers the DICOMweb queries (QIDO-RS) and retrievals (WADO-RS) that OHIF makes."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, Any

from ...local_server import NOT_FOUND, Response
from .archive import CT_PIXELS, CT_WIDTH_MM, SLICE_MM, SLIDE_PIXELS, Series, Study
from .ct import AIR, WINDOWS, draw_ct
from .slides import draw_slide

if TYPE_CHECKING:
    from pydicom import Dataset

_EXPLICIT_LITTLE_ENDIAN = "1.2.840.10008.1.2.1"
_SOP_CLASSES = {
    "CT": "1.2.840.10008.5.1.4.1.1.2",
    "SM": "1.2.840.10008.5.1.4.1.1.77.1.2",
    "SR": "1.2.840.10008.5.1.4.1.1.88.11",
}
_ROUTE = re.compile(r"/studies/([\d.]+)/series(?:/([\d.]+)/(?:metadata|instances/([\d.]+)/frames/1))?")
Tags = dict[str, Any]


def respond(studies: Sequence[Study], path: str, query: Mapping[str, str]) -> Response:
    """Answer a GET request whose path is relative to the DICOMweb root."""
    if path == "/studies":
        return _json(_study_tags(each) for each in studies if _matches(each, query))
    route = _ROUTE.fullmatch(path)
    study = next((each for each in studies if route and each.uid == route[1]), None)
    if route is None or study is None:
        return NOT_FOUND
    if route[2] is None:
        return _json(_series_tags(study, each) for each in study.series)
    if (series := next((each for each in study.series if each.uid == route[2]), None)) is None:
        return NOT_FOUND
    if route[3] is None:
        return _json(_instance_tags(study, series, image) for image in range(series.count))
    image = next((each for each in range(series.count) if series.image_uid(each) == route[3]), None)
    return NOT_FOUND if image is None or series.kind == "report" else _frame(series, image)


def _matches(study: Study, query: Mapping[str, str]) -> bool:
    fields = {
        "00100020": study.patient.patient,
        "PatientID": study.patient.patient,
        "AccessionNumber": study.accession,
        "StudyDescription": study.description,
    }
    if not all(fnmatchcase(value.lower(), query.get(key, "*").lower()) for key, value in fields.items()):
        return False
    # The words of a name match in any order, because people type both "Given Family" and "Family, Given".
    if not all(word in study.patient.name.lower() for word in re.findall(r"\w+", query.get("PatientName", "").lower())):
        return False
    first, dash, last = query.get("StudyDate", "-").partition("-")
    if not first <= _digits(study.at)[:8] <= ((last if dash else first) or "9"):
        return False
    modalities = set(re.findall(r"\w+", query.get("ModalitiesInStudy", "")))
    if modalities and modalities.isdisjoint(each.modality for each in study.series):
        return False
    return study.uid in re.findall(r"[\d.]+", query.get("StudyInstanceUID", study.uid))


def _digits(text: str) -> str:
    return re.sub(r"\D", "", text)


def _study_tags(study: Study) -> Tags:
    return {
        "PatientName": study.patient.name.replace(", ", "^"),
        "PatientID": study.patient.patient,
        "PatientBirthDate": _digits(study.patient.dob),
        "PatientSex": study.patient.sex,
        "StudyInstanceUID": study.uid,
        "AccessionNumber": study.accession,
        "StudyDate": _digits(study.at)[:8],
        "StudyTime": _digits(study.at)[8:] + "00",
        "StudyDescription": study.description,
        "ModalitiesInStudy": sorted({each.modality for each in study.series}),
        "NumberOfStudyRelatedInstances": sum(each.count for each in study.series),
    }


def _series_tags(study: Study, series: Series) -> Tags:
    tags = _study_tags(study)
    return tags | {
        "SeriesInstanceUID": series.uid,
        "SeriesNumber": series.number,
        "SeriesDescription": series.description,
        "SeriesDate": tags["StudyDate"],
        "SeriesTime": tags["StudyTime"],
        "Modality": series.modality,
        "NumberOfSeriesRelatedInstances": series.count,
    }


def _instance_tags(study: Study, series: Series, image: int) -> Tags:
    tags = _series_tags(study, series) | {
        "SOPClassUID": _SOP_CLASSES[series.modality],
        "SOPInstanceUID": series.image_uid(image),
        "InstanceNumber": image + 1,
    }
    if series.kind == "report":
        return tags | _report_tags(series)
    # A slide has a position too, since without one OHIF gives its lengths in pixels.
    tags |= {"ImagePositionPatient": [0, 0, -SLICE_MM * image], "ImageOrientationPatient": [1, 0, 0, 0, 1, 0]}
    if series.kind == "slide":
        color = {"SamplesPerPixel": 3, "PhotometricInterpretation": "RGB", "PlanarConfiguration": 0}
        return tags | _pixel_tags(series, SLIDE_PIXELS, series.width, 8, (128, 256)) | color
    return {
        **tags,
        **_pixel_tags(series, CT_PIXELS, CT_WIDTH_MM, 16, WINDOWS[series.kind]),
        "SamplesPerPixel": 1,
        "PhotometricInterpretation": "MONOCHROME2",
        "ImageType": ["ORIGINAL", "PRIMARY", "AXIAL"],
        "SliceThickness": SLICE_MM,
        "RescaleIntercept": AIR,
        "RescaleSlope": 1,
        "RescaleType": "HU",
    }


def _pixel_tags(series: Series, pixels: int, width: float, bits: int, window: tuple[int, int]) -> Tags:
    return {
        "FrameOfReferenceUID": series.frame_of_reference,
        "Rows": pixels,
        "Columns": pixels,
        "PixelSpacing": [width / pixels] * 2,
        "BitsAllocated": bits,
        "BitsStored": bits,
        "HighBit": bits - 1,
        "PixelRepresentation": 0,
        "WindowCenter": window[0],
        "WindowWidth": window[1],
    }


def _report_tags(series: Series) -> Tags:
    def named(meaning: str, **tags: Any) -> Tags:
        code = {"CodeValue": meaning.upper()[:16], "CodingSchemeDesignator": "99LOCAL", "CodeMeaning": meaning}
        return {"ConceptNameCodeSequence": [_dataset(code)], **tags}

    paragraphs = [
        _dataset(named(heading, RelationshipType="CONTAINS", ValueType="TEXT", TextValue=text))
        for heading, text in series.sections.items()
    ]
    return named(series.description, ValueType="CONTAINER", ContinuityOfContent="SEPARATE", ContentSequence=paragraphs)


def _dataset(tags: Tags) -> Dataset:
    from pydicom import Dataset

    dataset = Dataset()
    for keyword, value in tags.items():
        setattr(dataset, keyword, value)
    return dataset


def _json(found: Iterable[Tags]) -> Response:
    return Response(json.dumps([_dataset(tags).to_json_dict() for tags in found]).encode(), "application/dicom+json")


def _frame(series: Series, image: int) -> Response:
    if series.kind == "slide":
        pixels = draw_slide(series).tobytes()
    else:
        pixels = (draw_ct(series, image) - AIR).clip(0, 4095).astype("<u2").tobytes()
    boundary = series.image_uid(image)
    head = f"--{boundary}\r\nContent-Type: application/octet-stream; transfer-syntax={_EXPLICIT_LITTLE_ENDIAN}\r\n\r\n"
    kind = f'multipart/related; type="application/octet-stream"; boundary={boundary}'
    return Response(head.encode() + pixels + f"\r\n--{boundary}--".encode(), kind)
