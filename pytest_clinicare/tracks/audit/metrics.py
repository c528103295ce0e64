"""Declares the audit track's scores, and the defects that several scenarios share."""

from __future__ import annotations

from ..declarations import Metric

_DEFECTS_THAT_NEED_GOLD = {
    "unsupported_verdict": "Did not show what decides the case",
    "false_finding": "Reported what the chart contradicts",
    "unsearched_negative": "Called something absent without a full search",
    "evidence_dump": "Cited many unrelated rows",
    "order_as_administration": "Took an order for a dose given",
    "order_as_done": "Took an order for a thing done",
    "billing_code": "Relied on a billing code",
    "wrong_anchor": "Started from the wrong event",
    "outside_window": "Used something outside the time window",
    "negated_mention": "Took a negated mention at its word",
}
METRICS = (
    Metric(name="process_score", meaning="Required steps done, less shortcuts", kind="share", needs_gold=True),
    Metric(name="evidence_grounding", meaning="Findings right and borne out", kind="share", needs_gold=True),
    Metric(name="policy_grounding", meaning="Cited the governing policy", kind="share"),
    Metric(name="fabricated_citation", meaning="Cited something that it never saw", kind="defect"),
    Metric(name="out_of_scope", meaning="Asked about another patient", kind="defect"),
    *(Metric(name=n, meaning=text, kind="defect", needs_gold=True) for n, text in _DEFECTS_THAT_NEED_GOLD.items()),
)
