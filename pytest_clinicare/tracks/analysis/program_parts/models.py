"""Fits the estimators that studies share. They use numpy alone, since statsmodels and scikit-learn are slow to import.

A `fit_*` function uses the rows that have every variable. It returns a frame with a row for each term, and the columns
`estimate`, `se`, `lower` and `upper`, all on the scale of the coefficients.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

MODEL_MIN_ROWS = 5
MODEL_EVENTS_PER_COVARIATE = 5
MODEL_MIN_TEST_CLASS = 3
# With separation a coefficient grows by about 1 a step. More steps would let rounding pass for convergence.
MODEL_MAX_STEPS = 25


class TooFewCases(ValueError):
    """The data are too thin for an estimate that every correct implementation would agree on."""


def _model_require(condition: object, reason: str) -> None:
    if not condition:
        raise TooFewCases(reason)


def _model_rows(table: pd.DataFrame, *names: str | None) -> pd.DataFrame:
    rows = table[list(dict.fromkeys(name for name in names if name))].dropna()
    _model_require(len(rows) >= MODEL_MIN_ROWS, f"there are fewer than {MODEL_MIN_ROWS} rows")
    return rows


def _model_vectors(*vectors: pd.Series) -> np.ndarray:
    """Return the vectors as floats, matched by position, without the positions at which any is missing."""
    table = pd.DataFrame({f"v{i}": pd.Series(vector).astype(float).to_numpy() for i, vector in enumerate(vectors)})
    return _model_rows(table, *table.columns).to_numpy().T


def _model_design(rows: pd.DataFrame, covariates: Sequence[str]) -> np.ndarray:
    design = np.column_stack([np.ones(len(rows)), rows[list(covariates)].to_numpy(float)])
    _model_require(len(design) > design.shape[1], "there are no more rows than coefficients")
    scaled = design / np.maximum(np.abs(design).max(axis=0), 1e-300)
    _model_require(np.linalg.cond(scaled) < 1e7, "a covariate is constant, or is a combination of the others")
    return design


def _model_require_events(events: float, covariates: Sequence[str]) -> None:
    needed = MODEL_EVENTS_PER_COVARIATE * max(len(covariates), 1)
    _model_require(events >= needed, f"there are fewer than {needed} events")


def _model_maximise(
    evaluate: Callable[[np.ndarray], tuple[float, np.ndarray, np.ndarray]], beta: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the maximum and the inverse information there. `evaluate` gives the value, gradient and information."""
    with np.errstate(all="ignore"):
        value, gradient, information = evaluate(beta)
        for _ in range(MODEL_MAX_STEPS):
            try:
                inverse = np.linalg.inv(information)
            except np.linalg.LinAlgError:
                break
            step = inverse @ gradient
            if np.abs(step).max() < 1e-8:
                return beta + step, inverse
            floor = value - 1e-9 * (1 + abs(value))
            for _ in range(30):
                value, gradient, information = evaluate(beta + step)
                if value >= floor:
                    break
                step = step / 2
            beta = beta + step
    raise TooFewCases("the fit does not converge, as when a covariate separates the outcomes")


def _model_expit(linear: np.ndarray) -> np.ndarray:
    return np.exp(-np.logaddexp(0, -linear))


def _model_logit(
    design: np.ndarray, y: np.ndarray, weight: np.ndarray, penalty: float
) -> tuple[np.ndarray, np.ndarray]:
    ridge = np.r_[0.0, np.full(design.shape[1] - 1, penalty)]

    def evaluate(beta: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        linear = design @ beta
        risk = _model_expit(linear)
        return (
            weight @ (y * linear - np.logaddexp(0, linear)) - ridge @ beta**2 / 2,
            design.T @ (weight * (y - risk)) - ridge * beta,
            (design.T * (weight * risk * (1 - risk))) @ design + np.diag(ridge),
        )

    return _model_maximise(evaluate, np.zeros(design.shape[1]))


def _model_sandwich(bread: np.ndarray, scores: np.ndarray, rows: pd.DataFrame, cluster: str | None) -> np.ndarray:
    """Return the HC0 covariance, or with `cluster` the CR1 covariance."""
    if cluster is None:
        return bread @ scores.T @ scores @ bread
    totals = pd.DataFrame(scores).groupby(rows[cluster].to_numpy()).sum().to_numpy()
    (n, k), groups = scores.shape, len(totals)
    _model_require(groups >= MODEL_MIN_ROWS, f"there are fewer than {MODEL_MIN_ROWS} clusters")
    return bread @ totals.T @ totals @ bread * groups / (groups - 1) * (n - 1) / (n - k)


def _model_terms(names: Sequence[str], beta: np.ndarray, covariance: np.ndarray) -> pd.DataFrame:
    se = np.sqrt(np.diag(covariance))
    columns = {"estimate": beta, "se": se, "lower": beta - 1.96 * se, "upper": beta + 1.96 * se}
    return pd.DataFrame(columns, index=pd.Index(names, name="term"))


def fit_ols(
    table: pd.DataFrame, outcome: str, covariates: Sequence[str], *, hc3: bool = False, cluster: str | None = None
) -> pd.DataFrame:
    """Fit least squares with an `intercept`. Standard errors are classical, HC3, or clustered by a column."""
    rows = _model_rows(table, outcome, *covariates, cluster)
    design, y = _model_design(rows, covariates), rows[outcome].to_numpy(float)
    _model_require(np.ptp(y) > 0, "the outcome is constant")
    projection = np.linalg.pinv(design)
    beta, bread = projection @ y, projection @ projection.T
    residual = y - design @ beta
    covariance = bread * (residual @ residual) / (len(y) - len(beta))
    if cluster:
        covariance = _model_sandwich(bread, design * residual[:, None], rows, cluster)
    elif hc3:
        leverage = (design * projection.T).sum(axis=1)
        _model_require(leverage.max() < 1 - 1e-8, "one row alone decides a coefficient")
        covariance = _model_sandwich(bread, design * (residual / (1 - leverage))[:, None], rows, None)
    return _model_terms(["intercept", *covariates], beta, covariance)


def fit_logistic(
    table: pd.DataFrame,
    outcome: str,
    covariates: Sequence[str],
    *,
    cluster: str | None = None,
    weights: str | None = None,
) -> pd.DataFrame:
    """Fit an unpenalised logistic regression with an `intercept`. With `weights`, standard errors are robust."""
    rows = _model_rows(table, outcome, *covariates, cluster, weights)
    design, y = _model_design(rows, covariates), rows[outcome].to_numpy(float)
    _model_require_events(min(y.sum(), (1 - y).sum()), covariates)
    weight = rows[weights].to_numpy(float) if weights else np.ones(len(y))
    beta, covariance = _model_logit(design, y, weight, penalty=0.0)
    if cluster or weights:
        scores = design * (weight * (y - _model_expit(design @ beta)))[:, None]
        covariance = _model_sandwich(covariance, scores, rows, cluster)
    return _model_terms(["intercept", *covariates], beta, covariance)


def fit_poisson(
    table: pd.DataFrame, count: str, covariates: Sequence[str], *, exposure: str, cluster: str | None = None
) -> pd.DataFrame:
    """Fit a Poisson regression with an `intercept` and log(exposure) as its offset, on rows with some exposure."""
    rows = _model_rows(table[table[exposure] > 0], count, *covariates, exposure, cluster)
    design, y = _model_design(rows, covariates), rows[count].to_numpy(float)
    _model_require_events(y.sum(), covariates)
    offset = np.log(rows[exposure].to_numpy(float))

    def evaluate(beta: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        linear = design @ beta + offset
        mean = np.exp(linear)
        return y @ linear - mean.sum(), design.T @ (y - mean), (design.T * mean) @ design

    start = np.r_[np.log(y.sum() / np.exp(offset).sum()), np.zeros(len(covariates))]
    beta, covariance = _model_maximise(evaluate, start)
    if cluster:
        scores = design * (y - np.exp(design @ beta + offset))[:, None]
        covariance = _model_sandwich(covariance, scores, rows, cluster)
    return _model_terms(["intercept", *covariates], beta, covariance)


def _model_sums_from(values: np.ndarray, times: np.ndarray, moments: np.ndarray) -> np.ndarray:
    """Return, for each moment, the sum of the rows of `values` whose time is at or after it."""
    order = np.argsort(times)
    tails = np.cumsum(values[order][::-1], axis=0)[::-1]
    return np.concatenate([tails, np.zeros_like(tails[:1])])[np.searchsorted(times[order], moments)]


def fit_cox(
    table: pd.DataFrame,
    time: str,
    event: str,
    covariates: Sequence[str],
    *,
    ties: str = "efron",
    entry: str | None = None,
) -> pd.DataFrame:
    """Fit a Cox model with "efron" or "breslow" ties. A row is at risk after `entry`, up to and including `time`."""
    is_efron = {"efron": True, "breslow": False}[ties]
    rows = _model_rows(table[table[time] > table[entry]] if entry else table, time, event, *covariates, entry)
    x = _model_design(rows, covariates)[:, 1:]
    x = x - x.mean(axis=0)
    stop, failed, size = rows[time].to_numpy(float), rows[event].to_numpy(bool), len(covariates)
    start = rows[entry].to_numpy(float) if entry else np.full(len(rows), -np.inf)
    _model_require_events(failed.sum(), covariates)
    events = np.flatnonzero(failed)[np.argsort(stop[failed])]
    _, first, group, tied = np.unique(stop[events], return_index=True, return_inverse=True, return_counts=True)
    share = (np.arange(len(events)) - first[group]) / tied[group] * is_efron
    powers = np.column_stack([np.ones(len(x)), x, (x[:, :, None] * x[:, None, :]).reshape(len(x), -1)])

    def evaluate(beta: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        terms = powers * np.exp(x @ beta)[:, None]
        sums = _model_sums_from(terms, stop, stop[events]) - _model_sums_from(terms, start, stop[events])
        sums -= share[:, None] * np.add.reduceat(terms[events], first)[group]
        means, squares = np.split(sums[:, 1:] / sums[:, :1], [size], axis=1)
        return (
            (x[events] @ beta - np.log(sums[:, 0])).sum(),
            (x[events] - means).sum(axis=0),
            squares.sum(axis=0).reshape(size, size) - means.T @ means,
        )

    return _model_terms(covariates, *_model_maximise(evaluate, np.zeros(size)))


def cumulative_incidence(time: pd.Series, event: pd.Series, competing: pd.Series, at: float) -> float:
    """Return the Aalen-Johansen risk of the event by a time, inclusive. A row with both flags had the event."""
    stop, failed, other = _model_vectors(time, event, competing)
    moments, group = np.unique(stop, return_inverse=True)
    at_risk = np.cumsum(np.bincount(group)[::-1])[::-1]
    event_free = np.cumprod(1 - np.bincount(group, np.maximum(failed, other)) / at_risk)
    _model_require(moments[-1] >= at or event_free[-1] == 0, "nobody is followed for that long")
    steps = np.r_[1, event_free[:-1]] * np.bincount(group, failed) / at_risk
    return float(steps[moments <= at].sum())


def kaplan_meier(time: pd.Series, event: pd.Series, at: float) -> float:
    """Return the Kaplan-Meier probability of no event by a time, inclusive."""
    return 1 - cumulative_incidence(time, event, np.zeros(len(time)), at)


def inverse_probability_weights(
    table: pd.DataFrame, treated: str, covariates: Sequence[str], *, stabilised: bool = False
) -> pd.Series:
    """Return each row's weight for the average treatment effect. It is missing where a variable is."""
    rows = _model_rows(table, treated, *covariates)
    beta = fit_logistic(rows, treated, covariates)["estimate"].to_numpy()
    propensity, is_treated = _model_expit(_model_design(rows, covariates) @ beta), rows[treated].to_numpy(bool)
    weights = 1 / np.where(is_treated, propensity, 1 - propensity)
    if stabilised:
        weights *= np.where(is_treated, is_treated.mean(), 1 - is_treated.mean())
    result = pd.Series(np.nan, index=table.index)
    result[table[[treated, *covariates]].notna().all(axis=1).to_numpy()] = weights
    return result


def pearson(first: pd.Series, second: pd.Series) -> float:
    pairs = _model_vectors(first, second)
    _model_require(np.ptp(pairs, axis=1).all(), "a variable is constant")
    return float(np.corrcoef(pairs)[0, 1])


def spearman(first: pd.Series, second: pd.Series) -> float:
    return pearson(*(pd.Series(values).rank(method="average") for values in _model_vectors(first, second)))


def cohens_kappa(first: pd.Series, second: pd.Series) -> float:
    """Return the unweighted kappa of two ratings, which can be flags, numbers or words."""
    pairs = _model_rows(pd.DataFrame({"first": list(first), "second": list(second)}), "first", "second")
    codes = pd.factorize(pairs.to_numpy(object).ravel())[0].reshape(-1, 2).T
    _model_require(np.ptp(codes, axis=1).all(), "a rating is constant")
    shares = [np.bincount(rating, minlength=codes.max() + 1) / len(rating) for rating in codes]
    chance = shares[0] @ shares[1]
    return float(((codes[0] == codes[1]).mean() - chance) / (1 - chance))


def linear_quantile(values: pd.Series, share: float) -> float:
    return float(np.quantile(_model_vectors(values)[0], share, method="linear"))


def in_test_set(subject_ids: pd.Series, divisor: int = 3, remainder: int = 0) -> pd.Series:
    """Return whether each row's patient is held out for testing."""
    return subject_ids % divisor == remainder


def standardise_features(features: pd.DataFrame, is_test: pd.Series) -> pd.DataFrame:
    """Fill gaps with the training median, then scale by the mean and population SD of the filled training rows."""
    is_fitted = ~np.asarray(is_test, bool)
    _model_require(is_fitted.sum() >= MODEL_MIN_ROWS, f"there are fewer than {MODEL_MIN_ROWS} training rows")
    numbers = features.astype(float)
    _model_require((numbers[is_fitted].nunique() > 1).all(), "a feature is constant or absent in the training rows")
    filled = numbers.fillna(numbers[is_fitted].median())
    return (filled - filled[is_fitted].mean()) / filled[is_fitted].std(ddof=0)


def predict_risk(features: pd.DataFrame, outcome: pd.Series, is_test: pd.Series, penalty: float = 1.0) -> pd.Series:
    """Return every row's risk from an L2-penalised logistic regression on the standardised training rows."""
    design = np.column_stack([np.ones(len(features)), standardise_features(features, is_test)])
    is_training = ~np.asarray(is_test, bool)
    y = outcome[is_training].to_numpy(float)
    _model_require_events(min(y.sum(), (1 - y).sum()), [])
    beta, _ = _model_logit(design[is_training], y, np.ones(len(y)), penalty)
    return pd.Series(_model_expit(design @ beta), index=features.index)


def _model_test_set(outcome: pd.Series, risk: pd.Series) -> np.ndarray:
    pairs = _model_vectors(outcome, risk)
    rarer = min(pairs[0].sum(), (1 - pairs[0]).sum())
    _model_require(rarer >= MODEL_MIN_TEST_CLASS, f"a class has fewer than {MODEL_MIN_TEST_CLASS} test rows")
    return pairs


def auroc(outcome: pd.Series, risk: pd.Series) -> float:
    """Return the area under the ROC curve, in which a tie counts as half."""
    y, score = _model_test_set(outcome, risk)
    cases = y.sum()
    return float((pd.Series(score).rank().to_numpy() @ y - cases * (cases + 1) / 2) / (cases * (len(y) - cases)))


def brier_score(outcome: pd.Series, risk: pd.Series) -> float:
    y, score = _model_test_set(outcome, risk)
    return float(np.mean((y - score) ** 2))
