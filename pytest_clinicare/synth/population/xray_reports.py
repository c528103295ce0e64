"""Composes the report of a chest X-ray study, and the labels that two imperfect labellers give it."""

from __future__ import annotations

import textwrap
import tomllib
from dataclasses import dataclass, field
from functools import lru_cache
from importlib.resources import files
from random import Random
from typing import Any

from .person import State
from .xray_images import Phantom
from .xray_wording import Statement, Wording

PHRASES: dict[str, Any] = tomllib.loads(files(__package__).joinpath("xray_phrases.toml").read_text(encoding="utf-8"))
LABELS = (
    *("Atelectasis", "Cardiomegaly", "Consolidation", "Edema", "Enlarged Cardiomediastinum", "Fracture"),
    *("Lung Lesion", "Lung Opacity", "No Finding", "Pleural Effusion", "Pleural Other", "Pneumonia"),
    *("Pneumothorax", "Support Devices"),
)
VISIBLE = 0.3
_LABEL_OF = {
    "cardiomegaly": "Cardiomegaly",
    "edema": "Edema",
    "consolidation": "Consolidation",
    "effusion": "Pleural Effusion",
    "pneumothorax": "Pneumothorax",
}
_JOINABLE = (("effusion", "pneumothorax"), ("edema", "consolidation"), ("consolidation", "effusion"))
_VALUES = {"present": 1, "absent": 0, "uncertain": -1}
_CHANCE_OF_ADDENDUM = {
    "effusion": {"present": 0.045, "absent": 0.035},
    "edema": {"present": 0.05, "absent": 0.04},
    "consolidation": {"present": 0.1, "absent": 0.025},
    "pneumothorax": {"present": 0.45, "absent": 0.02},
}
_CHANCE_OF_STOCK = 0.25
_CHANCE_TO_DENY = {"cardiomegaly": 0.65, "edema": 0.5, "consolidation": 0.6, "effusion": 0.7, "pneumothorax": 0.7}
_Stock = tuple[tuple[str, ...], str]
"""The findings that a stock sentence is about, and the sentence."""


@dataclass
class Report:
    """A report's text, and what it says once its addendum is applied."""

    statuses: dict[str, str]
    """Each finding is present, absent, uncertain or unmentioned."""
    tube_cm: float | None = None
    body: str = ""
    addendum: str = ""
    labels: dict[str, int] = field(default_factory=dict)
    """What a faultless labeller would take from the body."""


@lru_cache(maxsize=4096)
def wrap(text: str) -> str:
    """Return a paragraph in lines of at most 79 characters, with the space that an indent needs."""
    return text if len(text) <= 78 else textwrap.fill(text, 78, break_on_hyphens=False)


def compose_report(
    state: State, film: Phantom, exam_name: str, prior: Report | None, dice: Random, style: Random
) -> Report:
    """Return the report on a study whose main frontal image is `film`.

    `dice` decides what is said, in stock sentences. `style` puts most of those into the radiologist's own words.
    """
    said = _choose_statuses(state, dice)
    report = Report(dict(said))
    words = _choose_words(state, film, dice)
    wording = Wording(words, bool(film.right_effusion and film.left_effusion), style)
    sentences = _describe_devices(report, film, prior, wording, dice)
    if not report.addendum:
        _plant_addendum(report, said, wording, dice)
    stock = _describe_findings(said, words, film, prior, dice)
    sentences += _reword_findings(stock, said, prior, wording)
    report.labels |= {_LABEL_OF[name]: _VALUES[status] for name, status in said.items() if status in _VALUES}
    for incidental in PHRASES["incidental"]:
        if dice.random() < incidental["chance"] and _add_label(report, incidental.get("label")):
            sentences.append(incidental["text"])
    findings = " ".join(sentences) or "The trachea is midline."
    if any("pneumonia" in sentence.lower() for _, sentence in stock):
        report.labels["Pneumonia"] = report.labels.pop("Consolidation")
    if "opacity" in findings:
        report.labels["Lung Opacity"] = 1
    indication = dice.choice(PHRASES["indications" if film.tube_distance is None else "tube_indications"])
    sections = [
        f"EXAMINATION:  {exam_name}",
        f"{dice.choice(('INDICATION', 'INDICATION', 'HISTORY', 'CLINICAL HISTORY', 'REASON FOR EXAM'))}:  {indication}",
        f"COMPARISON:  {'Chest radiograph from ___.' if prior else 'None.'}",
    ]
    report.body = "\n\n".join(map(wrap, sections + _closing_sections(findings, said, words, dice)))
    return report


def _add_label(report: Report, label: tuple[str, int] | None) -> bool:
    """Add the label, and return False if the report already says otherwise."""
    return label is None or report.labels.setdefault(label[0], label[1]) == label[1]


def _choose_statuses(state: State, dice: Random) -> dict[str, str]:
    """Return what the radiologist says of each finding. One that is nearly visible is often hedged."""
    margins = {
        "cardiomegaly": (state.cardiothoracic_ratio + dice.gauss(0, 0.012) - 0.52) * 5,
        "edema": state.edema - VISIBLE,
        "consolidation": state.consolidation - VISIBLE,
        "effusion": state.effusion - VISIBLE,
        "pneumothorax": 1 if dice.random() < (0.06 if state.intubated else 0.025) else -1,
    }
    statuses = {}
    for name, margin in margins.items():
        if margin >= 0:
            statuses[name] = "present" if dice.random() < 0.95 else "unmentioned"
        elif dice.random() < (0.4 if margin > -0.1 else 0.025):
            statuses[name] = "uncertain"
        else:
            statuses[name] = "absent" if dice.random() < _CHANCE_TO_DENY[name] else "unmentioned"
    return statuses


def _choose_words(state: State, film: Phantom, dice: Random) -> dict[str, str]:
    height = max(film.right_effusion, film.left_effusion) + dice.gauss(0, 0.8)
    is_left = film.left_effusion > film.right_effusion
    words = {
        "size": "small" if height < 4.5 else "moderate" if height < 7.5 else "large",
        "grade": "mild" if state.edema < 0.5 else "moderate" if state.edema < 0.75 else "severe",
        "side": "left" if is_left else "right",
        "other": "right" if is_left else "left",
        "lung": "left" if (film.consolidation_side or dice.choice((-1, 1))) > 0 else "right",
    }
    return words | {name.title(): word.title() for name, word in words.items()}


def _plant_addendum(report: Report, said: dict[str, str], wording: Wording, dice: Random) -> None:
    """Sometimes make the body wrong about one finding, and write the addendum that corrects it."""
    if dice.random() < 0.02:
        report.addendum = dice.choice(PHRASES["notices"])
        return
    for name in dice.sample(list(_CHANCE_OF_ADDENDUM), len(_CHANCE_OF_ADDENDUM)):
        status = said[name]
        if dice.random() < _CHANCE_OF_ADDENDUM[name].get(status, 0):
            said[name] = "absent" if status == "present" else "present"
            report.addendum = dice.choice(PHRASES["addendum"][status]).format(name=PHRASES[name]["name"])
            if wording.dice.random() > _CHANCE_OF_STOCK:
                report.addendum = wording.addendum(Statement(name, status, "unmentioned"))
            return


def _describe_devices(report: Report, film: Phantom, prior: Report | None, wording: Wording, dice: Random) -> list[str]:
    previous = prior.tube_cm if prior else None
    sentences = []
    if film.tube_distance is not None:
        sentences.append(_describe_tube(report, film.tube_distance, previous, wording, dice))
    elif previous is not None and dice.random() < 0.7:
        sentences.append(dice.choice(PHRASES["tube"]["removed"]))
        report.labels["Support Devices"] = 0
    for device, is_there in (("central_line", film.has_central_line), ("pacemaker", film.has_pacemaker)):
        if is_there and dice.random() < 0.85:
            sentences.append(dice.choice(PHRASES["devices"][device]))
            report.labels["Support Devices"] = 1
    return sentences


def _describe_tube(report: Report, distance: float, previous: float | None, wording: Wording, dice: Random) -> str:
    report.labels["Support Devices"] = 1
    if distance > 0 and dice.random() < 0.15:
        return str(dice.choice(PHRASES["tube"]["unmeasured"]))
    cm = round(max(0.5, abs(distance) + dice.gauss(0, 0.6)), 1)
    report.tube_cm = cm if distance > 0 else -cm
    kind = "above"
    if distance < 0:
        kind = "below"
    elif dice.random() < 0.07:
        report.addendum = dice.choice(PHRASES["addendum"]["tube"]).format(cm=f"{cm:g}")
        cm = round(cm + dice.uniform(1, 3), 1)
    elif cm < 2.8 and dice.random() < 0.7:
        kind = "low"
    elif previous is not None and previous > 0 and previous != cm and dice.random() < 0.35:
        kind = "changed"
    stock: str = dice.choice(PHRASES["tube"][kind]).format(cm=f"{cm:g}", mm=round(cm * 10), previous=previous)
    is_kept = previous is None and wording.dice.random() < _CHANCE_OF_STOCK
    return stock if is_kept else wording.tube(kind, cm, previous)


def _describe_findings(
    said: dict[str, str], words: dict[str, str], film: Phantom, prior: Report | None, dice: Random
) -> list[_Stock]:
    remaining = {name: status for name, status in said.items() if status != "unmentioned"}
    sentences: list[_Stock] = []
    # The second of the two shares a sentence with the first, so that a negation's reach matters.
    first, second = dice.choice(_JOINABLE)
    if remaining.get(second) == "absent" and remaining.get(first) in ("present", "absent") and dice.random() < 0.7:
        kind = "both_absent" if remaining.pop(first) == "absent" else "present_and_absent"
        del remaining[second]
        template = dice.choice(PHRASES["joined"][kind])
        sentences.append(
            ((first, second), template.format(first=PHRASES[first]["name"], second=PHRASES[second]["name"]))
        )
    for name, status in remaining.items():
        kind = status
        can_compare = prior and prior.statuses[name] == "present" and f"{status}_changed" in PHRASES[name]
        if can_compare and (status == "absent" or dice.random() < 0.6):
            kind = f"{status}_changed"
        elif (name, status) == ("effusion", "present") and film.right_effusion and film.left_effusion:
            kind = "bilateral"
        sentences.append(((name,), dice.choice(PHRASES[name][kind]).format_map(words)))
    dice.shuffle(sentences)
    return sentences


def _reword_findings(stock: list[_Stock], said: dict[str, str], prior: Report | None, wording: Wording) -> list[str]:
    """Return the sentences on the findings. The words that decide a label, pneumonia and opacity, are kept."""
    sentences, statements, reworded = [], [], []
    for names, sentence in stock:
        is_kept = "opacity" in sentence or wording.dice.random() < _CHANCE_OF_STOCK
        if is_kept:
            sentences.append(sentence)
        for name in names:
            noun = "pneumonia" if name == "consolidation" and "pneumonia" in sentence.lower() else name
            statements.append(Statement(noun, said[name], prior.statuses[name] if prior else "unmentioned"))
            if not is_kept:
                reworded.append(statements[-1])
    sentences += wording.findings(reworded)
    wording.dice.shuffle(sentences)
    return sentences + wording.remarks(statements)


def _closing_sections(findings: str, said: dict[str, str], words: dict[str, str], dice: Random) -> list[str]:
    layout = dice.random()
    if layout < 0.17:
        return [f"FINDINGS:  {findings}"]
    if layout < 0.35:
        return ["IMPRESSION:", findings]
    points = [
        PHRASES[name]["summary"][status].format_map(words)
        for name, status in said.items()
        if status != "unmentioned" and dice.random() < (0.2 if status == "absent" else 0.75)
    ]
    if len(points) > 1 and dice.random() < 0.5:
        points = [f"{number}. {point}" for number, point in enumerate(points, 1)]
    else:
        points = [" ".join(points) or dice.choice(PHRASES["neutral_impressions"])]
    return ["FINDINGS:", findings, "IMPRESSION:", *points]


def report_file_text(report: Report) -> str:
    """Return the text of a study's report file, in which an addendum comes first."""
    text = f"{'FINAL REPORT':>44}\n{report.body}"
    if report.addendum:
        text = f"{'FINAL ADDENDUM':>45}\n{wrap('ADDENDUM:  ' + report.addendum)}\n\n{'_' * 78}\n{text}"
    return "".join(f" {line}\n" for line in text.split("\n"))


def label_row(report: Report, error_rate: float, dice: Random) -> list[float | None]:
    """Return one labeller's values in the order of `LABELS`. It misreads some mentions, and ignores an addendum."""
    labels: dict[str, int | None] = dict(report.labels)
    for name, value in report.labels.items():
        if dice.random() < error_rate:
            labels[name] = dice.choice([other for other in (1, 0, -1, None) if other != value])
    if dice.random() < error_rate:
        labels.setdefault(dice.choice(("Pneumonia", "Edema", "Pleural Effusion")), dice.choice((1, -1)))
    if not any(value for name, value in labels.items() if name != "Support Devices"):
        labels["No Finding"] = 1
    return [None if (given := labels.get(name)) is None else float(given) for name in LABELS]
