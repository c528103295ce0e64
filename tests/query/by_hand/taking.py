"""What a question takes from one admission: a number, or None to leave it out, or a set of labels."""

import statistics
from fractions import Fraction
from itertools import groupby, pairwise

from .records import BEYOND, DAY, HOUR, elapsed, exact

SUMMARIES = {"mean": statistics.mean, "median": statistics.median, "highest": max, "lowest": min, "total": sum}
SIGNS = {"rise": 1, "fall": -1, "highest": 1, "lowest": -1}


def summary(how, values):
    values = [Fraction(value) for value in values]
    return SUMMARIES[how](values) if values else None


def metric(admission, part):
    start, earlier, stays = admission.start, admission.earlier, admission.icu_stays
    match part:
        case ["age"]:
            return admission.age
        case ["since_discharge"]:
            return elapsed(earlier[-1].end, start, DAY) if earlier else None
        case ["until_readmission"]:
            return elapsed(admission.end, admission.later[0].start, DAY) if admission.later else None
        case ["until_death"]:
            return (death - start.date()).days if (death := admission.patient["dod"]) else None
        case ["recent_admissions", days]:
            return sum(start - other.start <= days * DAY for other in earlier)
        case ["stay"]:
            return elapsed(start, admission.end, DAY)
        case ["icu_time"]:
            return summary("total", (elapsed(stay["intime"], stay["outtime"], DAY) for stay in stays))
        case ["after_icu"]:
            return elapsed(stays[-1]["outtime"], admission.end, DAY) if stays else None
        case ["severity" | "mortality" as level]:
            levels = {row[f"drg_{level}"] for row in admission.rows("drgcodes") if row["drg_type"] == "APR"} - {None}
            assert len(levels) <= 1, "the question speaks of one APR-DRG"
            return max(levels, default=None)
        case ["doses", drug]:
            return len(admission.drugs("given", drug)) or None
        case ["dose_days", drug]:
            return len({time.date() for time in admission.times("given", drug)}) or None
        case ["dose_gap", drug]:
            return summary("highest", (elapsed(*pair, HOUR) for pair in pairwise(admission.times("given", drug))))
        case ["first_dose" | "first_order" as name, drug]:
            times = admission.times("given" if name == "first_dose" else "ordered", drug)
            return elapsed(start, times[0], HOUR) if times else None
        case ["codes"]:
            return len(admission.codes()) or None
        case ["new_codes"]:
            return len(admission.new_codes()) or None
        case ["position", diagnosis]:
            return min(admission.positions(diagnosis), default=None)
        case ["since_coded", diagnosis]:
            coded = [other for other in earlier if other.positions(diagnosis)]
            return elapsed(coded[-1].start, start, DAY) if coded else None
        case ["reading", measure, period, statistic]:
            readings = admission.readings(measure, period)
            return _statistic(readings, statistic, start) if readings else None
    raise ValueError(part)


def _statistic(readings, part, admitted):
    values = [value for _, value in readings]
    match part:
        case ["first"]:
            return values[0]
        case ["last"]:
            return values[-1]
        case ["highest" | "lowest" | "mean" | "median" as how]:
            return summary(how, values)
        case ["change"]:
            return values[-1] - values[0] if len(values) > 1 else None
        case ["rise" | "fall" as way]:
            return max([0, *(SIGNS[way] * (after - before) for before, after in pairwise(values))]) or None
        case ["rolling", end, size]:
            return summary(end, (sum(values[at : at + size]) / size for at in range(len(values) - size + 1)))
        case [name, side, limit]:
            beyond = [BEYOND[side](value, exact(limit)) for value in values]
            if not any(beyond):
                return None
            return {
                "count": sum(beyond),
                "run": max(sum(run) for _, run in groupby(beyond)),
                "wait": elapsed(admitted, readings[beyond.index(True)][0], HOUR),
            }[name]
    raise ValueError(part)


def labels(admission, part):
    """Each is a tuple, since a diagnosis is a code and a version."""
    match part:
        case ["discharge_location" | "admission_location" | "admission_type" | "insurance" as column]:
            return {(admission.row[column],)} - {(None,)}
        case ["drg", kind]:
            return {(row["drg_code"],) for row in admission.rows("drgcodes") if row["drg_type"] == kind}
        case ["principal"]:
            return admission.codes(lambda position: position == 1)
        case ["secondary"]:
            return admission.codes(lambda position: position != 1)
        case ["new"]:
            return admission.new_codes()
        case ["drug", how, drug]:
            return {(name,) for _, names in admission.drugs(how, drug) for name in names}
    raise ValueError(part)
