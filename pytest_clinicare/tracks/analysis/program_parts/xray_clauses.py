"""Decides, clause by clause, what the prose of a chest X-ray report says of each finding."""

from __future__ import annotations

import re

XRAY_FINDINGS = {
    "effusion": r"(?<!pericardial )eff?usion|pleural fluid",
    "edema": r"(?<!soft tissue )(?<!subcutaneous )(?<!chest wall )\bo?edema",
    "consolidation": r"consolidati?on|pneumonia|\bpna\b",
    "pneumothorax": r"pn(eu|ue)mothorax|\bptx\b",
    "cardiomegaly": r"cardiomegaly|\bheart\b(?! border)|cardiac (silhouette|enlargement|size)",
}
# A cue reaches over its whole clause, and no further.
XRAY_CLAUSE_END = (
    r"\. |; |, and |,? (?:but|although|while|whereas) |,? (?=without |with (?:no|possible|questionable) )"
    r"| (?=and possibly )|, (?=possibly |the [\w ]+ has not\b)"
)
XRAY_REFERS_BACK = r"^(it|none|there is none)\b|\bone is present"
XRAY_NOT_A_STATEMENT = (
    r"\b(prior (film|study)|follow-up is|(if|should) signs of|reassessed|reviewed|examined for"
    r"|(report below|original report) (states|describes))\b"
)
XRAY_HEDGE = r"\b(may|might|could|possibl[ey]|question\w*|equivocal|versus|excluded?|ruled? out)\b"
XRAY_STILL_THERE = (
    r"\bno (\w+ )?(change|increase|worsening|improvement|resolution|different)\b|\bhas not\b"
    r"|\bnot (significantly changed|normal)|\b(partially|incomplete|incompletely|above normal)\b"
)
XRAY_DENIAL = r"\b(no|not|none|neither|without|free of|negative for|absent|normal)\b"
XRAY_GONE = r"\b(no longer|no residual|resolved|resolution|cleared|gone)\b"


def xray_finding_statuses(prose: str) -> dict[str, str]:
    """Return the status of each finding that the prose, which is in lower case and on one line, says something of."""
    said: dict[str, str] = {}
    named: list[str] = []
    for clause in re.split(XRAY_CLAUSE_END, prose):
        earlier = named
        named = [name for name, pattern in XRAY_FINDINGS.items() if re.search(pattern, clause)]
        subjects = named or (earlier if re.search(XRAY_REFERS_BACK, clause) else [])
        if subjects and not re.search(XRAY_NOT_A_STATEMENT, clause):
            # A finding that is there on one side stays present when the other side is clear.
            said |= {name: _xray_status(clause) for name in subjects if said.get(name) != "present"}
    return said


def _xray_status(clause: str) -> str:
    """Return the status that a clause gives to the findings that it is about."""
    if re.search(XRAY_HEDGE, clause):
        return "uncertain"
    if re.search(XRAY_STILL_THERE, clause):
        return "present"
    if re.search(XRAY_GONE, clause):
        return "absent"
    return "absent" if re.search(XRAY_DENIAL, clause) else "present"
