"""Fits the studies' models and writes their files."""

import json
from pathlib import Path

import numpy as np
import pandas as pd


def frame(records):
    return pd.DataFrame(
        [
            {k: int(v) if isinstance(v, bool | np.bool_) else np.nan if v is None else v for k, v in r.items()}
            for r in records
        ]
    )


def write(answer, **tables):
    for name, table in tables.items():
        table.convert_dtypes().to_csv(f"{name}.csv", index=False, date_format="%Y-%m-%d %H:%M:%S")
    Path("answer.json").write_text(
        json.dumps({k: None if pd.isna(v) else np.asarray(v).item() for k, v in answer.items()})
    )


def fit(table, outcome, predictors, kind="linear", errors="nonrobust", exposure=None):
    """The first predictor's coefficient and its standard error."""
    import statsmodels.api as sm

    t = table.dropna(subset=[outcome, *predictors])
    y, x = t[outcome].astype(float), sm.add_constant(t[predictors].astype(float))
    options = {"cov_type": errors, "cov_kwds": {"groups": t.subject_id} if errors == "cluster" else None}
    if kind == "linear":
        result = sm.OLS(y, x).fit(**options)
    else:
        family = sm.families.Binomial() if kind == "logistic" else sm.families.Poisson()
        result = sm.GLM(y, x, family, exposure=t[exposure] if exposure else None).fit(tol=1e-12, **options)
    return result.params.iloc[1], result.bse.iloc[1]


def cox(table, time, event, predictors, ties, entry=None):
    from statsmodels.duration.hazard_regression import PHReg

    t = table.dropna(subset=predictors)
    # PHReg has a row at risk at its entry time, so entry is moved just past it.
    result = PHReg(
        t[time].round(6),
        t[predictors].astype(float),
        t[event],
        entry=t[entry].round(6).to_numpy() + 1e-7 if entry else None,
        ties=ties,
    ).fit()
    return result.params[0], result.bse[0]


def kappa(a, b):
    from sklearn.metrics import cohen_kappa_score

    both = a.notna() & b.notna()
    return cohen_kappa_score(a[both].astype(int), b[both].astype(int))
