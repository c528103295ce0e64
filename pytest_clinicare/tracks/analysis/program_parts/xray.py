"""Reads the tables of the chest X-rays: images, studies, labels and the official split."""

from __future__ import annotations

import pandas as pd

from .files import DATA, read_table

XRAY_TABLE = "mimic-cxr-jpg/mimic-cxr-2.0.0-{}.csv.gz"
XRAY_POSITIONS = {"PA": "PA", "AP": "AP", "LATERAL": "lateral", "LL": "lateral"}
XRAY_VIEW_CODES = {"postero-anterior": "PA", "antero-posterior": "AP", "lateral": "lateral", "left lateral": "lateral"}
XRAY_LABEL_STATUSES = {1.0: "present", 0.0: "absent", -1.0: "uncertain"}


def xray_images() -> pd.DataFrame:
    """Return each image's subject_id, study_id, dicom_id, image_time, study_time, view and path, in order of time.

    The view is PA, AP, lateral or unknown.
    """
    table = read_table(
        XRAY_TABLE.format("metadata"),
        "subject_id study_id StudyTime",
        texts="dicom_id StudyDate ViewPosition ViewCodeSequence_CodeMeaning",
    )
    clock = table["StudyTime"].astype("int64")
    seconds = clock // 10000 * 3600 + clock // 100 % 100 * 60 + clock % 100
    times = pd.to_datetime(table["StudyDate"], format="%Y%m%d") + pd.to_timedelta(seconds, unit="s")
    coded = table["ViewCodeSequence_CodeMeaning"].map(XRAY_VIEW_CODES)
    view = table["ViewPosition"].map(XRAY_POSITIONS).where(table["ViewPosition"].notna(), coded)
    images = table[["subject_id", "study_id", "dicom_id"]].assign(image_time=times.dt.as_unit("us"))
    images["study_time"] = images.groupby("study_id")["image_time"].transform("min")
    images["view"] = view.fillna("unknown")
    images["path"] = xray_study_paths(images) + "/" + images["dicom_id"] + ".jpg"
    return images.sort_values(["subject_id", "image_time", "dicom_id"], ignore_index=True)


def xray_study_paths(studies: pd.DataFrame) -> pd.Series:
    """Return the folder of each row's study, within the package."""
    subject = studies["subject_id"].astype("str")
    return "mimic-cxr-jpg/files/p" + subject.str[:2] + "/p" + subject + "/s" + studies["study_id"].astype("str")


def xray_studies() -> pd.DataFrame:
    """Return each study's subject_id, study_id, study_time and number of images, in order of time and then of id."""
    studies = xray_images().groupby(["subject_id", "study_id", "study_time"]).size().reset_index(name="images")
    return studies.sort_values(["subject_id", "study_time", "study_id"], ignore_index=True)


def xray_frontal_images(views: tuple[str, ...] = ("PA", "AP")) -> pd.DataFrame:
    """Return the first image in one of these views of each study that has one, with the columns of `xray_images`."""
    images = xray_images()
    frontal = images[images["view"].isin(views)].drop_duplicates("study_id")
    return frontal.sort_values(["subject_id", "study_time", "study_id"], ignore_index=True)


def xray_labels(labeller: str = "chexpert") -> pd.DataFrame:
    """Return the columns of `xray_studies`, is_labelled, and a column for each label, such as pleural_effusion.

    A label is present, absent, uncertain or unmentioned. It is missing in a study that was not labelled.
    """
    table = pd.read_csv(DATA / XRAY_TABLE.format(labeller), index_col="study_id").drop(columns="subject_id")
    statuses = pd.DataFrame(
        {name.lower().replace(" ", "_"): table[name].map(XRAY_LABEL_STATUSES).astype("str") for name in table}
    ).fillna("unmentioned")
    studies = xray_studies()
    studies["is_labelled"] = studies["study_id"].isin(table.index)
    return studies.join(statuses, on="study_id", how="left")


def xray_splits() -> pd.DataFrame:
    """Return each study's subject_id, study_id and split, which is train, validate or test."""
    table = read_table(XRAY_TABLE.format("split"), "subject_id study_id", texts="split")
    return table.drop_duplicates("study_id", ignore_index=True)[["subject_id", "study_id", "split"]]
