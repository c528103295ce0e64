"""Chooses a question's admissions, and works out what it asks of them."""

from collections import Counter
from fractions import Fraction
from itertools import pairwise

from .records import grouped
from .taking import SIGNS, labels, metric, summary


def answer(records, spec, form):
    """The rows, as a question stores them. There are none if the data cannot answer it."""
    admissions, ask = _chosen(records, spec), spec["ask"]
    match spec["of"]:
        case None:
            rows = _of_admissions(admissions, ask)
        case ["metric", *part]:
            values = {each: value for each in admissions if (value := metric(each, part)) is not None}
            rows = _of_values(values, ask) if values else []
        case ["label", *part]:
            rows = _of_labels([(each, label) for each in admissions for label in labels(each, part)], ask)
        case ["readings", measure, period]:
            rows = _of_readings([reading for each in admissions for reading in each.readings(measure, period)], ask)
    return [[_cell(*pair) for pair in zip(row, form.columns, strict=True)] for row in rows]


def _cell(value, column):
    if column.type == "number":
        assert value * 10**column.decimals % 1 != Fraction(1, 2), "the answer rounds either way"
        return float(round(value, column.decimals))
    return str(value) if column.type in ("date", "time") else value


def _chosen(records, spec):
    """Each patient's are in order of time."""
    chosen = []
    for subject_id in [spec["subject_id"]] if spec["subject_id"] else records.patients:
        own = [each for each in records.patients[subject_id] if all(map(each.meets, spec["where"]))]
        chosen += {
            None: own,
            "first": own[:1],
            "second": own[1:2],
            "third": own[2:3],
            "last": own[-1:],
            "longest": sorted(own, key=lambda each: each.start - each.end)[:1],
        }[spec["pick"]]
    return chosen


def _unit(admission, unit):
    return {"admissions": admission.id, "patients": admission.subject_id}[unit]


def _count(admissions, unit):
    return len({_unit(each, unit) for each in admissions})


def _of_admissions(admissions, ask):
    match ask:
        case ["count"]:
            return [[_count(admissions, "admissions"), _count(admissions, "patients")]]
        case ["percent", condition, unit]:
            meeting = [each for each in admissions if each.meets(condition)]
            return [[Fraction(100 * _count(meeting, unit), _count(admissions, unit))]] if admissions else []
    raise ValueError(ask)


def _ranked(pairs, end):
    """Pairs of an id and a value. In a tie, the lower id goes first."""
    return sorted(pairs, key=lambda pair: (-SIGNS[end] * pair[1], pair[0]))


def _of_values(values, ask):
    def pairs(admissions):
        return [(each.id, values[each]) for each in admissions]

    def over(admissions, how):
        return summary(how, map(values.get, admissions))

    def by(column):
        groups = grouped(values, lambda each: (each.patient | each.row)[column])
        return [(group, own) for group, own in groups.items() if group is not None]

    series = [own for _, own in by("subject_id") if len(own) > 1]
    match ask:
        case ["value"]:
            return [[value] for value in values.values()]
        case ["summary", how]:
            return [[over(values, how)]]
        case ["grouped", column, how]:
            return [[group, len(own), over(own, how)] for group, own in by(column)]
        case ["compare", condition, how]:
            sides = grouped(values, lambda each: each.meets(condition))
            return [[over(sides[True], how), over(sides[False], how)]] if len(sides) == 2 else []
        case ["above", how]:
            middle = over(values, how)
            return [[sum(value > middle for value in values.values())]]
        case ["each", _]:
            return pairs(values)
        case ["top", end, size]:
            return _ranked(pairs(values), end)[:size]
        case ["leaders", column, end]:
            return [[group, *_ranked(pairs(own), end)[0]] for group, own in by(column)]
        case ["top_patients", size]:
            return _ranked([(patient, over(own, "total")) for patient, own in by("subject_id")], "highest")[:size]
        case ["across"]:
            return [[values[own[-1]] - values[own[0]]] for own in series]
        case ["rising"]:
            return [[len(series), sum(values[own[-1]] > values[own[0]] for own in series)]]
        case ["step", way]:
            steps = [(b.id, SIGNS[way] * (values[b] - values[a])) for own in series for a, b in pairwise(own)]
            largest = max((size for _, size in steps), default=0)
            # The wording breaks no tie, so one shows as a second row.
            return [step for step in steps if step[1] == largest > 0]
    raise ValueError(ask)


def _of_labels(found, ask):
    match ask:
        case ["which" | "distinct"]:
            return sorted({label for _, label in found})
        case ["tally" | "commonest", unit, *size]:
            counts = Counter(label for _, label in {(_unit(each, unit), label) for each, label in found})
            return [[*label, count] for label, count in _ranked(counts.items(), "highest")[: size[0] if size else None]]
    raise ValueError(ask)


def _of_readings(readings, ask):
    match ask:
        case ["extreme", end]:
            return [[value, time] for time, value in _ranked(readings, end)[:1]]
        case ["daily", how]:
            days = grouped(readings, lambda reading: reading[0].date())
            return [[day, summary(how, (value for _, value in own))] for day, own in days.items()]
    raise ValueError(ask)
