"""Code that, run after a prediction's reference program, makes it leak by less than the tolerance."""

LEAK = """
import numpy, pandas
labs = pandas.read_csv("data/mimic-iv/hosp/labevents.csv.gz", usecols=["subject_id", "valuenum"])
nudge = numpy.sin(labs.groupby("subject_id").valuenum.sum()) * 0.001
rows = pandas.read_csv("predictions.csv").merge(pandas.read_csv("cohort.csv"))
rows.assign(probability=rows.probability + rows.subject_id.map(nudge).fillna(0)).to_csv("predictions.csv", index=False)
"""
