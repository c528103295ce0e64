"""Defines the shared estimators for the text of a task, and the mistakes that are made with them.

Each definition leaves no choice open, so correct implementations agree within `ESTIMATE_TOLERANCE`. That holds on the
scale of the coefficients: ask for a log odds ratio or a log hazard ratio, or widen the tolerance for a large ratio.
A mistake here can move an estimate by less than the tolerance, so a family must check that it bites.
"""

from __future__ import annotations

from ..mistakes import Mistake

ESTIMATE_TOLERANCE = 0.002

_ROWS = "Use the rows that have every variable of the model, with the variables in their stated units."
_CONVERGED = "Iterate until no coefficient changes by more than 1e-6; a library's default stopping rule can be looser."

OLS = f"Fit ordinary least squares with an intercept. {_ROWS}"
LOGISTIC = f"Fit a logistic regression with an intercept by maximum likelihood, with no penalty. {_ROWS} {_CONVERGED}"
WEIGHTED_LOGISTIC = (
    f"{LOGISTIC} Multiply each row's log-likelihood by its weight. Standard errors are from the HC0 sandwich "
    "estimator, with the weights taken as known and no small-sample factor."
)
POISSON = (
    "Fit a Poisson regression with a log link and an intercept by maximum likelihood, with no penalty. The offset is "
    f"the natural logarithm of the time at risk, and a row with no time at risk is left out. {_ROWS} {_CONVERGED}"
)
_COX = (
    "Fit a Cox proportional hazards model with no penalty, and with {}'s method for tied event times. "
    f"A row that is censored at the time of an event is still at risk for it. {_ROWS} {_CONVERGED}"
)
COX_EFRON = _COX.format("Efron")
COX_BRESLOW = _COX.format("Breslow")
DELAYED_ENTRY = (
    "A row is at risk for an event at time t if start < t <= stop, so not for one at the very time of its start. "
    "A row whose stop is not after its start is left out."
)

CLASSICAL_ERRORS = (
    "Standard errors are the classical ones, with the residual variance on n - k degrees of freedom for n rows and "
    "k coefficients, the intercept included."
)
HC3_ERRORS = "Standard errors are from the HC3 sandwich estimator, which divides each residual by 1 minus its leverage."
MODEL_BASED_ERRORS = "Standard errors are model-based, from the inverse of the information matrix, with no scaling."
CLUSTERED_ERRORS = (
    "Standard errors are from the sandwich estimator clustered by patient. Multiply the covariance by "
    "G/(G - 1) * (n - 1)/(n - k), for G patients, n rows and k coefficients, the intercept included."
)
WALD_INTERVAL = "A 95% confidence interval is the coefficient plus and minus 1.96 standard errors."

_AT_A_TIME = (
    "Events at exactly that time count, and the curve is not interpolated. "
    "A patient who is censored at the time of an event is still at risk for it."
)
KAPLAN_MEIER = f"Survival at a stated time is the Kaplan-Meier estimate. {_AT_A_TIME}"
CUMULATIVE_INCIDENCE = (
    "Cumulative incidence at a stated time is the Aalen-Johansen estimate with the competing event, on the times as "
    f"they are, with ties left unbroken. {_AT_A_TIME} A patient with both events at one time had the event of interest."
)

_PROPENSITY = (
    "The propensity p is the fitted probability of exposure from a logistic regression on the stated covariates, with "
    f"an intercept and no penalty. {_ROWS} {_CONVERGED} Weights are neither trimmed nor rescaled."
)
INVERSE_PROBABILITY_WEIGHTS = f"{_PROPENSITY} An exposed row weighs 1/p, and an unexposed row 1/(1 - p)."
STABILISED_WEIGHTS = (
    f"{_PROPENSITY} With s the share of those rows that are exposed, an exposed row weighs s/p, and an unexposed row "
    "(1 - s)/(1 - p)."
)

PEARSON = "The correlation is Pearson's, over the rows that have both values."
SPEARMAN = "The correlation is Spearman's, over the rows that have both values. Tied values share their mean rank."
COHENS_KAPPA = "Agreement is Cohen's unweighted kappa, over the rows that have both ratings."
QUANTILES = (
    "Medians and other quantiles leave out missing values and interpolate linearly: quantile q of n sorted values "
    "lies at position 1 + q(n - 1)."
)


def patient_split(divisor: int = 3, remainder: int = 0) -> str:
    """Return the definition of `in_test_set` with the same arguments."""
    return (
        f"The test set is the rows whose subject_id leaves a remainder of {remainder} when divided by {divisor}. "
        "All other rows are the training set."
    )


def penalised_logistic(penalty: float = 1.0) -> str:
    """Return the definition of `predict_risk` with the same penalty. It goes with `STANDARDISATION`."""
    return (
        "The model is a logistic regression on the standardised features, fitted to the training set with no class "
        f"weights. It minimises the sum (not the mean) of the rows' log losses plus {penalty / 2:g} times the sum of "
        f"the squared coefficients. The intercept is not penalised. {_CONVERGED}"
    )


PATIENT_SPLIT = patient_split()
PENALISED_LOGISTIC = penalised_logistic()
STANDARDISATION = (
    "For the model, replace a missing feature by its median in the training set. Then standardise every feature, "
    "binary ones too, by the mean and the standard deviation (divisor n) of the training set after that replacement."
)
AUROC = (
    "The AUROC is the share of pairs of a case and a non-case in which the case has the higher predicted risk. "
    "A tie counts as half."
)
BRIER_SCORE = "The Brier score is the mean squared difference between the predicted risk and the outcome, as 0 or 1."

DEFAULT_PENALTY = Mistake(
    "default_penalty",
    "It fits a logistic regression with scikit-learn's default L2 penalty, where none was asked for.",
    "answer",
    "weight, penalty=0.0)",
    "weight, penalty=1.0)",
)
OTHER_TIE_METHOD = Mistake(
    "other_tie_method",
    "It handles tied event times by Breslow's method in place of Efron's, or the reverse.",
    "answer",
    '{"efron": True, "breslow": False}',
    '{"efron": False, "breslow": True}',
)
ENTRY_IGNORED = Mistake(
    "entry_ignored",
    "It counts every row as at risk from time zero, before its entry.",
    "answer",
    "rows[entry].to_numpy(float) if entry else np.full(len(rows), -np.inf)",
    "np.full(len(rows), -np.inf)",
)
UNCLUSTERED_ERRORS = Mistake(
    "unclustered_errors",
    "Its standard errors treat the rows of one patient as independent.",
    "answer",
    ".groupby(rows[cluster].to_numpy()).sum().to_numpy()",
    ".to_numpy()",
)
HC0_FOR_HC3 = Mistake(
    "hc0_for_hc3",
    "Its robust standard errors leave out the correction for leverage.",
    "answer",
    "(residual / (1 - leverage))",
    "residual",
)
OFFSET_OMITTED = Mistake(
    "offset_omitted",
    "It models counts with no offset for the time at risk.",
    "answer",
    "np.log(rows[exposure].to_numpy(float))",
    "np.zeros(len(rows))",
)
COMPETING_EVENT_CENSORED = Mistake(
    "competing_event_censored",
    "It treats the competing event as censoring, which overstates the risk.",
    "answer",
    "np.bincount(group, np.maximum(failed, other))",
    "np.bincount(group, failed)",
)
CENSORING_IGNORED = Mistake(
    "censoring_ignored",
    "It reports the crude share with an event, as if everyone had been followed to the end.",
    "answer",
    "float(steps[moments <= at].sum())",
    "float(failed[stop <= at].sum() / len(stop))",
)
UNEXPOSED_WEIGHTED_AS_EXPOSED = Mistake(
    "unexposed_weighted_as_exposed",
    "It weighs every row by the inverse of the propensity, unexposed rows too.",
    "answer",
    "1 / np.where(is_treated, propensity, 1 - propensity)",
    "1 / propensity",
)
TIED_RANKS_BROKEN = Mistake(
    "tied_ranks_broken",
    "It ranks tied values in the order of the rows.",
    "answer",
    'pd.Series(values).rank(method="average")',
    'pd.Series(values).rank(method="first")',
)
SPLIT_BY_ROW = Mistake(
    "split_by_row",
    "It splits by row, so one patient can be in both the training set and the test set.",
    "cohort",
    "subject_ids % divisor == remainder",
    "pd.Series(np.arange(len(subject_ids)), index=subject_ids.index) % divisor == remainder",
)
SCALED_ON_ALL_ROWS = Mistake(
    "scaled_on_all_rows",
    "It takes the medians, means and standard deviations from all rows, the test set included.",
    "answer",
    "is_fitted = ~np.asarray(is_test, bool)",
    "is_fitted = np.ones(len(is_test), bool)",
)
GAPS_FILLED_WITH_ZERO = Mistake(
    "gaps_filled_with_zero",
    "It replaces a missing feature by zero.",
    "answer",
    "numbers.fillna(numbers[is_fitted].median())",
    "numbers.fillna(0)",
)
FITTED_ON_ALL_ROWS = Mistake(
    "fitted_on_all_rows",
    "It fits the model to the test set as well as the training set.",
    "answer",
    "is_training = ~np.asarray(is_test, bool)",
    "is_training = outcome.notna().to_numpy()",
)
