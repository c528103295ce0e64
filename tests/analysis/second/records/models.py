"""Computes a patient's features at a prediction time, and fits and scores the risk model."""

import text
from outputs import answer, write
from readers import (
    DAY,
    HOUR,
    admission_episodes,
    admissions,
    age,
    between,
    chest_reports,
    clinic_days,
    coded,
    ecgs,
    echos,
    having,
    hospital_time,
    labs,
    last_value,
    latest_result,
    patient_summaries,
    stays,
    vasopressors,
    ventilation,
    xrays,
)


class Chart:
    """What was known of a patient at a moment."""

    def __init__(self, subject, now):
        self.subject, self.now = subject, now

    def ago(self, days):
        return self.now - days * DAY

    def since(self, events, start):
        return [e for e in between(events, start, self.now) if getattr(e, "known", e.time) <= self.now]

    def age(self):
        return {"age": age(self.subject, self.now)}

    def hospital_use(self):
        unplanned = sum(not a.elective and self.ago(365) <= a.arrival <= self.now for a in admissions()[self.subject])
        return {
            "unplanned_admissions": unplanned,
            "hospital_days": hospital_time(self.subject, self.ago(365), self.now),
        }

    def diseases(self):
        billed = {a.id for a in admissions()[self.subject] if a.end <= self.ago(7)}
        return {
            "known_diseases": sum(bool(billed & coded(name)) for name in ("heart_failure", "kidney", "copd", "cancer"))
        }

    def results(self, start, *analytes):
        latest = {name: latest_result(self.since(labs(name)[self.subject], start)) for name in analytes}
        return {name: result and result.value for name, result in latest.items()}

    def highest_potassium(self, start):
        return {
            "highest_potassium": max(
                (r.value for r in self.since(labs("potassium")[self.subject], start) if not r.hemolysed), default=None
            )
        }

    def kidney(self, start, end):
        results = self.since(labs("creatinine")[self.subject], start - 7 * DAY)
        pairs = [
            (r, p)
            for r in between(results, start, end)
            for p in between(results, r.time - 7 * DAY, r.time)
            if p.time < r.time
        ]
        injury = any(
            round(r.value / p.value, 6) >= 1.5 or (round(r.value - p.value, 6) >= 0.3 and r.time - p.time <= 2 * DAY)
            for r, p in pairs
        )
        return {
            "kidney_injury": int(injury),
            "creatinine_ratio": max((r.value / p.value for r, p in pairs), default=None),
        }

    def weights(self):
        days = [c for c in having(clinic_days()[self.subject], "weight") if c.time <= self.ago(1)]
        weight = last_value(days, "weight")
        earlier = last_value([c for c in days if c.time <= days[-1].time - 180 * DAY], "weight")
        return {"clinic_weight": weight, "weight_change": earlier and weight - earlier}

    def echo(self, *fields):
        return {name: last_value(self.since(echos()[self.subject], self.ago(730)), name) for name in fields}

    def unpaced(self, start, field):
        return last_value([e for e in self.since(ecgs()[self.subject], start) if e.rhythm != "paced"], field)

    def fibrillation(self):
        count, under_way = 0, False
        for e in ecgs()[self.subject]:
            if e.time <= self.now and e.rhythm == "fibrillation" and not e.hedged:
                count, under_way = count + (not under_way), True
            elif e.rhythm == "sinus":
                under_way = False
        return {"fibrillation_episodes": count}

    def films(self, start):
        labelled = having(self.since(xrays()[self.subject], start), "edema")
        edema = [int(x.edema == "present") for x in labelled if x.edema in ("present", "absent")]
        congested = sum("present" in (x.edema, x.effusion) for x in labelled)
        return {
            "film_edema": edema[-1] if edema else None,
            "congested_share": congested / len(labelled) if labelled else None,
        }

    def reported(self, start, *findings):
        scores = {"present": 1, "uncertain": 0.5, "absent": 0}
        reports = self.since(chest_reports(self.subject), start)[::-1]
        return {
            f"reported_{name}": next(
                (scores[status] for r in reports if (status := text.finding(r, name, self.now)) in scores), None
            )
            for name in findings
        }

    def support(self, admission):
        sources = {"ventilator_hours": ventilation(), "vasopressor_hours": vasopressors()}
        return {
            name: sum(
                (min(end, self.now) - start) / HOUR
                for start, end in admission_episodes(source, admission)
                if start <= self.now
            )
            for name, source in sources.items()
        }

    def final_icu_day(self, admission, by_stay):
        stay = stays()[admission.id][-1]
        return self.since(between(by_stay[stay.id], stay.time, stay.end), stay.end - DAY)

    def latest_summary(self):
        return next((s for s in reversed(patient_summaries(self.subject)) if s.known <= self.now), None)

    def facts(self, summary, *readers):
        return {reader.__name__: text.fact(summary, reader, self.now) for reader in readers}

    def treatment(self, summary):
        if summary is None:
            return {"loop_dose": None, "drug_classes": None}
        drugs = text.medications(summary, self.now)
        classes = ({"metoprolol", "carvedilol"}, {"lisinopril", "losartan"}, {"spironolactone"})
        return {
            "loop_dose": drugs.get("furosemide", 0) + 2 * drugs.get("torsemide", 0),
            "drug_classes": sum(bool(names & set(drugs)) for names in classes),
        }

    def best_lvef(self, summary):
        return {"best_lvef": self.echo("lvef")["lvef"] or text.fact(summary, text.quoted_lvef, self.now)}


def predict(rows, key, penalty):
    """Writes a study's files from pairs of a cohort row and its features."""
    from sklearn.impute import SimpleImputer
    from sklearn.linear_model import LogisticRegression
    from sklearn.metrics import roc_auc_score
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    cohort = write("cohort", [row | {"split": "train" if row["subject_id"] % 3 else "test"} for row, _ in rows])
    x = write("features", [{key: row[key], **features} for row, features in rows]).drop(columns=key).astype(float)
    y, test = cohort.outcome, cohort.split == "test"
    model = make_pipeline(
        SimpleImputer(strategy="median"),
        StandardScaler(),
        LogisticRegression(C=0.5 / penalty, solver="newton-cholesky", tol=1e-10),
    )
    risk = model.fit(x[~test], y[~test]).predict_proba(x[test])[:, 1]
    write("predictions", {key: cohort[key][test], "probability": risk})
    answer(
        cohort_size=len(cohort),
        training_events=y[~test].sum(),
        test_events=y[test].sum(),
        auroc=roc_auc_score(y[test], risk),
    )
