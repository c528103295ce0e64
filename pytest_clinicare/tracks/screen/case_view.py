"""Builds the reports' view of a screen attempt."""

from __future__ import annotations

from ..case_view import CaseView
from ..transcript import Transcript
from .checker import read_log


def view(transcript: Transcript) -> CaseView:
    log = "\n".join(f"action {write.action}: {write.in_words()}" for write in read_log(transcript.state))
    return CaseView(listings={"Audit log": log} if log else {})
