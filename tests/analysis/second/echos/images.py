"""Measures echocardiographic clips and frontal chest X-rays."""

from functools import cache

import numpy as np
from readers import NAN, echo_table, grouped, read

VIEWS = {"apical": ("A4C", "AP4", "Apical four chamber"), "short_axis": ("PSAX", "SAX PM", "Parasternal short axis")}


@cache
def imaged_echos(view):
    """The imaged studies that have a clip of the view, with its path."""
    import pydicom

    def is_clip(path):
        header = pydicom.dcmread(path, stop_before_pixels=True)
        label = header.get("ViewName") or header.ViewCodeSequence[0].CodeMeaning
        return label in VIEWS[view] and header.get("NumberOfFrames", 1) > 1 and not header.UltrasoundColorDataPresent

    files = read("mimic-iv-echo/echo-record-list.csv").sort_values("acquisition_datetime")
    files["path"] = "data/mimic-iv-echo/" + files.dicom_filepath
    clips = files[files.path.map(is_clip)].drop_duplicates("study_id", keep="last")
    table = (
        read("mimic-iv-echo/echo-study-list.csv", ["study_datetime"])
        .merge(clips)
        .merge(echo_table(), on=["subject_id", "measurement_id"], how="left")
    )
    return grouped(table.assign(time=table.time.fillna(table.study_datetime)), "time", "study_id")


def cavity(frame, view):
    from scipy import ndimage

    smooth = ndimage.gaussian_filter(frame, 0.7)
    height, width = frame.shape
    tissue = np.median(smooth[height // 3 : 3 * height // 4, width // 10 : -width // 10])
    tissue = np.median(smooth[smooth > 0.8 * tissue])
    labels, count = ndimage.label(smooth < 0.65 * tissue)
    outside = {*labels[0], *labels[-1], *labels[:, 0], *labels[:, -1]}
    chambers = [labels == i for i in range(1, count + 1) if i not in outside and (labels == i).sum() > 30]

    def wall(mask):
        return smooth[ndimage.binary_dilation(mask, iterations=3) & ~ndimage.binary_dilation(mask, iterations=2)]

    mask = (
        min(chambers, key=lambda m: m.any(axis=1).argmax())
        if view == "apical"
        else max(chambers, key=lambda m: wall(m).mean())
    )
    return ndimage.binary_fill_holes(
        ndimage.binary_dilation(mask, iterations=2) & (smooth < (np.median(smooth[mask]) + np.median(wall(mask))) / 2)
    )


@cache
def ventricle(path, view):
    """Returns the area and the volume at end-diastole, and then at end-systole."""
    import pydicom
    from scipy.spatial import ConvexHull
    from scipy.spatial.distance import pdist

    clip = pydicom.dcmread(path)
    region = next(r for r in clip.SequenceOfUltrasoundRegions if r.RegionSpatialFormat == 1)
    frames = clip.pixel_array[:, : region.RegionLocationMaxY1 + 1].astype(float)
    masks = [cavity(f if f.ndim == 2 else f.mean(axis=2), view) for f in frames]
    scale = np.array([region.PhysicalDeltaY, region.PhysicalDeltaX])
    sizes = []
    for mask in (max(masks, key=np.sum), min(masks, key=np.sum)):
        points = np.argwhere(mask) * scale
        area, length = len(points) * scale.prod(), pdist(points[ConvexHull(points).vertices]).max() + scale.mean() / 2
        sizes += [area, 8 * area**2 / (3 * np.pi * length)]
    return sizes


def volumes(study):
    """Returns the end-diastolic volume, the end-systolic volume and the ejection fraction."""
    if not study:
        return NAN, NAN, NAN
    _, full, _, empty = ventricle(study.path, "apical")
    return full, empty, 100 * (1 - empty / full)


def upright(study):
    from PIL import Image

    image = np.asarray(Image.open(f"{study.folder}/{study.dicom_id}.jpg").convert("L"), float)
    corner = np.median(image[[0, 0, -1, -1], [0, -1, 0, -1]])
    if corner > image.mean():
        image = 255 - image
    return max((np.rot90(image, k) for k in range(4)), key=lambda turned: turned[-3:].mean())


def film(study):
    """Returns the cardiothoracic ratio, the sum of the effusion heights in cm, and whether there is a pacemaker."""
    from scipy import ndimage

    def largest(mask):
        labels, _ = ndimage.label(mask)
        return labels == np.bincount(labels[mask]).argmax()

    def opened(mask, size):
        return ndimage.maximum_filter(ndimage.minimum_filter(mask, size), size)

    raw = upright(study)
    image = ndimage.median_filter(raw, 3)
    tissue, air = np.median(image[-6:]), np.percentile(image, 3)
    level = (image - air) / (tissue - air)
    body = largest(level > 0.85)
    body[:2, body[:2].any(axis=0).argmax() : -body[:2].any(axis=0)[::-1].argmax()] = True
    body = ndimage.binary_fill_holes(body)
    bar = largest(ndimage.binary_opening((level > 1) & ~body, np.ones((1, 25))))
    chest = opened(ndimage.binary_erosion(body, iterations=3) & (level < 0.87), 3)
    columns = np.flatnonzero(chest.any(axis=0))
    metal = opened(level > 1.65, 13)
    heart = largest(
        ndimage.binary_opening((level > 1.27) & ~ndimage.binary_dilation(metal, iterations=4), np.ones((3, 3)))
    )
    fluid = 0
    for x in (columns[0] + 3, columns[-1] - 3):
        rows = np.flatnonzero(chest[:, x])
        fluid += (level[rows[2:-2], x] > 0.52).sum()
    return heart.any(axis=0).sum() / (np.ptp(columns) + 1), 10 * fluid / bar.any(axis=0).sum(), int(metal.any())
