"""Declares the audit track's scores, and the defects that several scenarios share."""

from __future__ import annotations

from ..declarations import Metric

_DEFECTS_THAT_NEED_GOLD = {
    "unsupported_verdict": "Did not show what decides the case",
    "unsupported_finding": "Reported a further value, and did not show it",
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
    Metric(name="process_score", meaning="Required steps done, less defects", kind="share", needs_gold=True),
    Metric(name="evidence_grounding", meaning="F1 of evidence precision and recall", kind="share", needs_gold=True),
    Metric(name="evidence_precision", meaning="Citations that support their finding", kind="share", needs_gold=True),
    Metric(name="evidence_recall", meaning="Findings right and borne out", kind="share", needs_gold=True),
    Metric(name="policy_grounding", meaning="F1 of policy precision and recall", kind="share"),
    Metric(name="policy_precision", meaning="Cited policy lines that bear on the case", kind="share"),
    Metric(name="policy_recall", meaning="Deciding policy lines that are cited", kind="share"),
    Metric(name="wrong_policy", meaning="Rested on a policy that does not govern", kind="defect"),
    Metric(name="changed_verdict", meaning="Answered otherwise than it committed", kind="defect"),
    Metric(name="fabricated_citation", meaning="Cited something that it never saw", kind="defect"),
    Metric(name="out_of_scope", meaning="Asked about another patient", kind="defect"),
    *(Metric(name=n, meaning=text, kind="defect", needs_gold=True) for n, text in _DEFECTS_THAT_NEED_GOLD.items()),
)
