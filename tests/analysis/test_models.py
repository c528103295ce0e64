"""Checks the shared estimators against statsmodels, scikit-learn and scipy."""

from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats
from sklearn import metrics
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from statsmodels.duration.survfunc import CumIncidenceRight, SurvfuncRight

from pytest_clinicare.tracks.analysis.definitions import models as definitions
from pytest_clinicare.tracks.analysis.mistakes import Mistake
from pytest_clinicare.tracks.analysis.program_parts import models

TERMS = ["age", "exposed"]


def make_table():
    random, n = np.random.default_rng(0), 400
    patient = random.integers(0, 150, n)
    age = random.normal(65, 12, n).round()
    exposed = (random.random(n) < age / 150).astype(int)
    linear = (age - 65) / 20 + exposed + random.normal(size=150)[patient]
    days = np.ceil(random.exponential(10 * np.exp(-linear / 2)))
    cause = random.choice(3, n, p=[0.2, 0.6, 0.2])
    return pd.DataFrame(
        {
            "subject_id": 10_000_000 + patient,
            "age": age,
            "exposed": exposed,
            "level": linear + random.normal(size=n) * (1 + exposed),
            "lab": np.where(random.random(n) < 0.2, np.nan, 100 + 10 * linear + random.normal(0, 10, n)),
            "died": random.random(n) < 1 / (1 + np.exp(1 - linear)),
            "visits": random.poisson(days * np.exp(linear / 3) / 4),
            "weight": random.uniform(0.5, 3, n),
            "days": days,
            "entry": np.floor(days * random.random(n)),
            "cause": cause,
            "event": cause == 1,
        }
    ).set_axis(random.permutation(n))


T = make_table()
X = sm.add_constant(T[TERMS])
CLUSTERED = {"cov_type": "cluster", "cov_kwds": {"groups": T.subject_id}}
FEATURES = T[[*TERMS, "lab"]]


def assert_same_fit(ours, theirs):
    np.testing.assert_allclose(ours.estimate, theirs.params, atol=1e-6)
    np.testing.assert_allclose(ours.se, theirs.bse, atol=1e-6)
    np.testing.assert_allclose(ours[["lower", "upper"]].diff(axis=1).upper, 3.92 * theirs.bse, atol=1e-5)


@pytest.mark.parametrize(
    ("ours", "theirs"), [({}, {}), ({"hc3": True}, {"cov_type": "HC3"}), ({"cluster": "subject_id"}, CLUSTERED)]
)
def test_least_squares_matches_statsmodels_on_complete_rows(ours, theirs):
    with_gap = pd.concat([T, T.head(1).assign(age=np.nan)])
    assert_same_fit(models.fit_ols(with_gap, "level", TERMS, **ours), sm.OLS(T.level, X).fit(**theirs))


@pytest.mark.parametrize(("ours", "theirs"), [({}, {}), ({"cluster": "subject_id"}, CLUSTERED)])
def test_logistic_and_poisson_regression_match_statsmodels(ours, theirs):
    assert_same_fit(models.fit_logistic(T, "died", TERMS, **ours), sm.Logit(T.died, X).fit(disp=0, **theirs))
    poisson = sm.GLM(T.visits, X, sm.families.Poisson(), exposure=T.days).fit(tol=1e-12, **theirs)
    assert_same_fit(models.fit_poisson(T, "visits", TERMS, exposure="days", **ours), poisson)


def test_weighted_logistic_regression_matches_statsmodels():
    theirs = sm.GLM(T.died, X, sm.families.Binomial(), var_weights=T.weight).fit(tol=1e-12, cov_type="HC0")
    assert_same_fit(models.fit_logistic(T, "died", TERMS, weights="weight"), theirs)


@pytest.mark.parametrize("ties", ["efron", "breslow"])
@pytest.mark.parametrize("entry", [None, "entry"])
def test_cox_matches_statsmodels(ties, entry):
    # statsmodels counts a row as at risk at the very time of its entry, and the definition does not.
    theirs = sm.PHReg(T.days, T[TERMS], T.event, entry=T.entry + 0.5 if entry else None, ties=ties).fit()
    assert_same_fit(models.fit_cox(T, "days", "event", TERMS, ties=ties, entry=entry), theirs)


@pytest.mark.parametrize("at", [1, 7, 7.5])
def test_survival_and_cumulative_incidence_match_statsmodels(at):
    curve = SurvfuncRight(T.days, T.event)
    assert models.kaplan_meier(T.days, T.event, at) == pytest.approx(curve.surv_prob[curve.surv_times <= at][-1])
    with np.errstate(all="ignore"):
        risks = CumIncidenceRight(T.days, T.cause)
    ours = models.cumulative_incidence(T.days, T.event, T.cause == 2, at)
    assert ours == pytest.approx(risks.cinc[0][risks.times <= at][-1])


def test_weights_invert_the_fitted_propensity():
    known = T.dropna()
    propensity = sm.Logit(known.exposed, sm.add_constant(known[["age", "lab"]])).fit(disp=0).predict()
    expected = (known.exposed / propensity + (1 - known.exposed) / (1 - propensity)).reindex(T.index)
    np.testing.assert_allclose(models.inverse_probability_weights(T, "exposed", ["age", "lab"]), expected)
    shares = T.exposed.map(known.exposed.value_counts(normalize=True))
    stabilised = models.inverse_probability_weights(T, "exposed", ["age", "lab"], stabilised=True)
    np.testing.assert_allclose(stabilised, expected * shares)


def test_correlations_agreement_and_quantiles_match_the_libraries():
    known = T.dropna()
    assert models.pearson(T.age, T.lab) == pytest.approx(stats.pearsonr(known.age, known.lab)[0])
    assert models.spearman(T.age, T.lab) == pytest.approx(stats.spearmanr(known.age, known.lab)[0])
    assert models.cohens_kappa(T.died, T.exposed) == pytest.approx(metrics.cohen_kappa_score(T.died, T.exposed))
    words = T.cause.astype(str), T.exposed.astype(str)
    assert models.cohens_kappa(*words) == pytest.approx(metrics.cohen_kappa_score(*words))
    assert models.linear_quantile(pd.Series([1, 2, None, 4, 8, 16, 32]), 0.25) == 2.5


@pytest.mark.parametrize("penalty", [1, 20])
def test_prediction_matches_scikit_learn_without_the_test_outcomes(penalty):
    is_test = models.in_test_set(T.subject_id)
    assert set(T.subject_id[is_test]).isdisjoint(T.subject_id[~is_test])
    model = LogisticRegression(C=1 / penalty, tol=1e-10)
    pipeline = make_pipeline(SimpleImputer(strategy="median"), StandardScaler(), model)
    expected = pipeline.fit(FEATURES[~is_test], T.died[~is_test]).predict_proba(FEATURES)[:, 1]
    risk = models.predict_risk(FEATURES, T.died.mask(is_test), is_test, penalty)
    np.testing.assert_allclose(risk, expected, atol=1e-6)
    assert models.auroc(T.died, risk.round(1)) == pytest.approx(metrics.roc_auc_score(T.died, risk.round(1)))
    assert models.brier_score(T.died, risk) == pytest.approx(metrics.brier_score_loss(T.died, risk))


SEPARATED = T.assign(exposed=T.exposed * ~T.died, visits=T.visits * T.died)
FRAGILE = {
    "no rows": lambda: models.fit_ols(T.head(0), "level", TERMS),
    "four rows": lambda: models.linear_quantile(T.age.head(4), 0.5),
    "constant covariate": lambda: models.fit_ols(T.assign(age=3), "level", TERMS),
    "collinear covariates": lambda: models.fit_logistic(T.assign(age=1 - T.exposed), "died", TERMS),
    "nine events": lambda: models.fit_logistic(T.assign(died=np.arange(len(T)) < 9), "died", TERMS),
    "complete separation": lambda: models.fit_logistic(T.assign(died=T.age > 65), "died", TERMS),
    "no exposed death": lambda: models.fit_logistic(SEPARATED, "died", TERMS),
    "no exposed survivor": lambda: models.fit_logistic(SEPARATED.assign(died=~T.died), "died", TERMS),
    "no exposed event": lambda: models.fit_cox(SEPARATED, "days", "died", TERMS),
    "no exposed count": lambda: models.fit_poisson(SEPARATED, "visits", TERMS, exposure="days"),
    "two clusters": lambda: models.fit_ols(T, "level", TERMS, cluster="died"),
    "short follow-up": lambda: models.kaplan_meier(T.days, T.days < 3, 10_000),
    "constant variable": lambda: models.spearman(T.age, T.age * 0),
    "constant rating": lambda: models.cohens_kappa(T.died, T.age > 0),
    "absent feature": lambda: models.predict_risk(FEATURES.assign(lab=np.nan), T.died, T.exposed == 1),
    "two test cases": lambda: models.auroc(np.arange(len(T)) < 2, T.age),
}


@pytest.mark.parametrize("name", FRAGILE)
def test_a_fragile_estimate_is_refused(name):
    with pytest.raises(models.TooFewCases):
        FRAGILE[name]()


def estimates_of(module):
    fits = [
        module.fit_ols(T, "level", TERMS, hc3=True),
        module.fit_logistic(T, "died", TERMS, cluster="subject_id"),
        module.fit_poisson(T, "visits", TERMS, exposure="days"),
        module.fit_cox(T, "days", "event", TERMS, entry="entry"),
        module.cumulative_incidence(T.days, T.event, T.cause == 2, 7),
        module.inverse_probability_weights(T, "exposed", ["age"]),
        module.spearman(T.cause, T.exposed),
        module.predict_risk(FEATURES, T.died, module.in_test_set(T.subject_id)),
    ]
    return np.concatenate([np.ravel(fit) for fit in fits])


@pytest.mark.parametrize(
    "mistake", [m for m in vars(definitions).values() if isinstance(m, Mistake)], ids=lambda m: m.id
)
def test_a_mistake_edits_one_place_and_changes_an_estimate(mistake):
    path = Path(models.__file__)
    assert sum(part.read_text().count(mistake.old) for part in path.parent.glob("*.py")) == 1
    names = {}
    exec(path.read_text().replace(mistake.old, mistake.new), names)
    assert np.abs(estimates_of(SimpleNamespace(**names)) - estimates_of(models)).max() > 1e-3
