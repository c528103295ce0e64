"""A store's rows, gathered by admission, and the conditions that an admission can meet."""

import operator
import re
from collections import defaultdict
from datetime import timedelta
from fractions import Fraction

from pytest_clinicare.tracks.query.generation.code_sets import DIAGNOSES, DRUGS, LABS, VITALS

HOUR, DAY = timedelta(hours=1), timedelta(days=1)
BEYOND = {"above": operator.gt, "below": operator.lt}


def exact(number):
    """The decimal that was recorded, not the float nearest to it."""
    return Fraction(str(number))


def elapsed(start, end, unit):
    return Fraction((end - start) // timedelta.resolution, unit // timedelta.resolution)


def grouped(items, key):
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups


class Records:
    def __init__(self, store):
        self._store, self._loaded = store, {}
        self.patients = {}
        for subject_id, rows in self.load("admissions", "subject_id").items():
            own = self.patients[subject_id] = []
            own.extend(Admission(self, row, own) for row in sorted(rows, key=operator.itemgetter("admittime")))

    def load(self, table, key, itemid=None):
        if (table, itemid) not in self._loaded:
            rows = self._store.query(f"SELECT * FROM {table}" + (f" WHERE itemid = {itemid}" if itemid else ""))
            self._loaded[table, itemid] = grouped(rows.to_pylist(), operator.itemgetter(key))
        return self._loaded[table, itemid]


class Admission:
    def __init__(self, records, row, siblings):
        self._records, self.row, self._siblings = records, row, siblings
        self.id, self.subject_id = row["hadm_id"], row["subject_id"]
        self.start, self.end = row["admittime"], row["dischtime"]
        (self.patient,) = records.load("patients", "subject_id")[self.subject_id]
        self.age = self.patient["anchor_age"] + self.start.year - self.patient["anchor_year"]

    def rows(self, table):
        return self._records.load(table, "hadm_id")[self.id]

    @property
    def earlier(self):
        return [other for other in self._siblings if other.start < self.start]

    @property
    def later(self):
        return [other for other in self._siblings if other.start > self.start]

    @property
    def icu_stays(self):
        return sorted(self.rows("icustays"), key=operator.itemgetter("intime"))

    def codes(self, keep=lambda position: True):
        return {(row["icd_code"], row["icd_version"]) for row in self.rows("diagnoses_icd") if keep(row["seq_num"])}

    def new_codes(self):
        return self.codes().difference(*(other.codes() for other in self.earlier))

    def positions(self, diagnosis):
        starts = {9: DIAGNOSES[diagnosis].icd9, 10: DIAGNOSES[diagnosis].icd10}
        rows = self.rows("diagnoses_icd")
        return [row["seq_num"] for row in rows if re.match(starts[row["icd_version"]], row["icd_code"])]

    def drugs(self, how, drug):
        """The time and the generic names of each order or dose."""
        if how == "ordered":
            events = [(row["starttime"], row["drug"]) for row in self.rows("prescriptions")]
        else:
            doses = [row for row in self.rows("emar") if "Administered" in (row["event_txt"] or "")]
            events = [(row["charttime"], row["medication"]) for row in doses]
        members = re.compile(rf"\b(?:{DRUGS[drug].members})\b")
        return [(time, names) for time, text in events if (names := members.findall((text or "").lower()))]

    def times(self, how, drug):
        return sorted(time for time, _ in self.drugs(how, drug) if time)

    def readings(self, measure, period):
        """Each one's time and value, in order."""
        stay = None
        match period:
            case ["after", drug, hours]:
                if not (orders := self.times("ordered", drug)):
                    return []
                start, end = orders[0], orders[0] + hours * HOUR
            case ["admission", part, hours]:
                start, end = _part(self.start, self.end, part, hours)
            case [which, part, hours]:
                if not self.icu_stays:
                    return []
                stay = self.icu_stays[{"first_icu": 0, "last_icu": -1}[which]]
                start, end = _part(stay["intime"], stay["outtime"], part, hours)
        if measure in LABS:
            rows = self._records.load("labevents", "subject_id", LABS[measure].itemid)[self.subject_id]
        else:
            rows = self._records.load("chartevents", "stay_id", VITALS[measure].itemid)[stay["stay_id"]]
        kept = [row for row in rows if row["valuenum"] is not None and start <= row["charttime"] <= end]
        return sorted((row["charttime"], exact(row["valuenum"])) for row in kept)

    def meets(self, condition):
        match condition:
            case ["sex", sex]:
                return self.patient["gender"] == sex
            case ["age", low, high]:
                return low <= self.age and (not high or self.age <= high)
            case ["insurance" | "admission_type" | "marital_status" | "discharge_location" as column, value]:
                return self.row[column] == value
            case ["died"]:
                return self.row["hospital_expire_flag"] == 1
            case ["survived"]:
                return self.row["hospital_expire_flag"] == 0
            case ["longer", days]:
                return self.end - self.start > days * DAY
            case ["icu"]:
                return bool(self.icu_stays)
            case ["procedure"]:
                return bool(self.rows("procedures_icd"))
            case ["readmitted", days]:
                return any(other.end <= self.start <= other.end + days * DAY for other in self.earlier)
            case ["coded", diagnosis]:
                return bool(self.positions(diagnosis))
            case ["not_coded", diagnosis]:
                return not self.positions(diagnosis)
            case ["principal", diagnosis]:
                return 1 in self.positions(diagnosis)
            case ["history", diagnosis]:
                return any(other.positions(diagnosis) for other in self.earlier)
            case ["ordered" | "given" as how, drug]:
                return bool(self.drugs(how, drug))
            case ["lab", lab, side, limit]:
                return any(
                    BEYOND[side](value, exact(limit)) for _, value in self.readings(lab, ["admission", "all", 0])
                )
        raise ValueError(condition)


def _part(start, end, part, hours):
    return {
        "all": (start, end),
        "first": (start, min(end, start + hours * HOUR)),
        "last": (max(start, end - hours * HOUR), end),
    }[part]
