"""Sorts a provider's errors into kinds: by status and headers first, then by the error's code and words."""

import email.utils
import enum
import re
import time
from collections.abc import Mapping
from typing import Any


class ErrorKind(enum.Enum):
    SETUP = "would fail every case"
    RATE_LIMIT = "passes with time"
    OVER_CAP = "is a rate limit that this request alone exceeds"
    OVERFLOW = "says that the context is full"
    CONTENT = "refuses the case's content"
    GARBLED = "says that the server cannot parse its model's output"
    TRANSIENT = "may pass on another try"
    REJECTED = "refuses the request, for a cause that is not known"


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


_UNPAID = _any_of(r"insufficient (quota|balance|credit|funds)", "credit balance", r"billing (error|hard limit)")
_RATE = _any_of(
    r"rate ?limit", "throttl", "too many requests", r"(tokens?|requests?|calls?) ?(per |/)min", r"\b[tr]pm\b"
)
_WAIT = _any_of(r"too many[^.]{0,40}(wait|try again)", r"(quota|limit)[^.]{0,40}\.? (try again|retry) (in|after) \d")
_SIZE = _any_of(r"token|length|long|large|big|size|byte|char|context|ctx|\bfit|shorten|\btext")
_ALLOWANCE = _any_of("quota", "budget", r"daily|monthly|per (hour|day)", r"usage limit", r"your (plan|tier)")
_CAP = re.compile(r"limit:? (\d[\d,]*).{0,40}?requested:? (\d[\d,]*)", re.IGNORECASE)
_FULL_CONTEXT = _any_of(
    r"context ?(length|window|size|limit|overflow|is full)",
    r"(prompt|input) (is )?too long",
    r"max(imum)? (model|prompt|input|seq(uence)?) len",
)
_SUBJECT = r"\b(prompt|inputs?|request|messages?|conversation|history|tokens?|sequence|payload|context)\b"
_TOO_LONG = _any_of(
    _SUBJECT + r"[^.\[]{0,50}(too (long|large|big)|exceed|longer than|(not|n't) fit)",
    r"(exceed|too many|too much|more than)[^.]{0,40}\b(tokens?|context|text)\b",
    r"(reduce|shorten) (the |your )?(length|prompt|input|messages|conversation)",
    r"\btokens.{0,40}must (be <|have less)",
    r"input length|token limit|out of context|\bn ctx",
)
_TOKEN_COUNT = _any_of(r"\d{3}[^.]{0,30}\btokens\b", r"\btokens?\b[^.]{0,30}\d{3}", "token (limit|count)")
_CONTENT = _any_of(
    r"content ?(management |safety )?(filter|polic|moderation|risk)",
    r"(usage|safety|bio|use|responsible ?ai) ?polic",
    r"policy ?violation|invalid prompt|flagged|data inspection|exists risk",
    r"(inappropriate|unsafe|sensitive|harmful|prohibited|disallowed) (content|material|information|words)",
    r"(block|refus|reject|stopp|violat|trigger|withh)[^.]{0,50}(safety|moderation|guardrail)",
    r"(safety|moderation|guardrail)[^.]{0,50}(block|refus|reject|stopp|violat|trigger|interven)",
)
_NOT_THE_CASE = _any_of(
    r"(unknown|unsupported|unrecognized) (request )?(parameter|field|argument)",
    r"unavailable|timed? ?out|deadline|suspended|deactivated",
)
_IMAGE = r"(\bimage|\bvision\b|multi-?modal)"
_NO_IMAGES = _any_of(rf"(not |n't |un)support[^.]{{0,60}}{_IMAGE}", rf"{_IMAGE}[^.]{{0,60}}(not |n't |un)support")
_GARBLED = _any_of("tool use failed", r"(failed to parse|error parsing) (input|tool call)", "model produced output")
_STATUS_OF_TYPE = {"authentication": 401, "permission": 403, "too large": 413, r"invalid request|validation": 400}
_ADVICE = {
    401: "Check the key.",
    402: "Check the account's credit.",
    403: "Check what the key may use.",
    404: "Check the model's name and the base URL.",
}


class RequestError(Exception):
    """A request that brought no usable reply."""

    def __init__(self, message: str, status: int = 0, body: Any = None, headers: Mapping[str, str] | None = None):
        """Give `status` as 0 if the server reported no error, and as 200 for an error within a reply or a stream."""
        super().__init__(message)
        self._words = ". ".join(_words(body)).replace("_", " ")
        self.status = _status_within(body, self._words) if status == 200 else status
        self.retry_after = _retry_after(headers or {})
        self._temporary = "retry-after" in (headers or {})
        self.should_retry = {"true": True, "false": False}.get((headers or {}).get("x-should-retry", ""))

    @property
    def kind(self) -> ErrorKind:
        status, words = self.status, self._words
        # A server that says when to come back expects the refusal to pass, whatever else it says.
        passes = status == 429 or (self._temporary and status in (403, 413)) or bool(_WAIT.search(words))
        if status in (401, 402) or (_UNPAID.search(words) and not (passes and self._temporary)):
            return ErrorKind.SETUP
        # These errors may quote the model or the chart, whose words say nothing of the cause.
        if not passes and _GARBLED.search(words):
            return ErrorKind.GARBLED
        if passes or _RATE.search(words):
            limit, requested = (int(n.replace(",", "")) for n in (_CAP.findall(words) or [("0", "0")])[0])
            never = requested > limit or (status == 413 and (self.retry_after or 0) < 1)
            return ErrorKind.OVER_CAP if never else ErrorKind.RATE_LIMIT
        if _NO_IMAGES.search(words):  # llama.cpp says this with a 500.
            return ErrorKind.REJECTED
        refused = 300 <= status < 500 and status not in (408, 409, 425, 499)
        if _ALLOWANCE.search(words) and not _FULL_CONTEXT.search(words):
            return ErrorKind.OVER_CAP if status == 413 else ErrorKind.REJECTED if refused else ErrorKind.TRANSIENT
        if status == 413 or _FULL_CONTEXT.search(words):
            return ErrorKind.OVERFLOW
        if not _NOT_THE_CASE.search(words):
            if status == 451 or _CONTENT.search(words):
                return ErrorKind.CONTENT
            if _TOO_LONG.search(words) and _SIZE.search(words) and (refused or _TOKEN_COUNT.search(words)):
                return ErrorKind.OVERFLOW
        return ErrorKind.REJECTED if (refused or status == 501) and not self.should_retry else ErrorKind.TRANSIENT

    @property
    def names_streaming(self) -> bool:
        return bool(re.search(r"(\b|response)stream", self._words, re.IGNORECASE))

    @property
    def points_to_images(self) -> bool:
        """Whether the error names images, or refuses the request's size in bytes and not in tokens."""
        if _FULL_CONTEXT.search(self._words) or _TOKEN_COUNT.search(self._words):
            return False
        return self.status == 413 or bool(re.search(_IMAGE, self._words, re.IGNORECASE))

    @property
    def advice(self) -> str:
        status = 402 if _UNPAID.search(self._words) else self.status
        return _ADVICE.get(status, "Check the model's name and options.")


def _words(body: Any) -> list[str]:
    """Collect an error's codes and messages. Its other fields may quote the request, and so the chart."""
    if isinstance(body, str):
        return [body[:1000]]
    if isinstance(body, list):
        return [word for item in body[:5] for word in _words(item)]
    if not isinstance(body, dict):
        return []
    fields = ("error", "innererror", "metadata", "detail", "raw", "code", "type", "status", "param", "loc")
    return [word for name in (*fields, "message", "Message", "msg") for word in _words(body.get(name))]


def _status_within(body: Any, words: str) -> int:
    error = body.get("error", body) if isinstance(body, dict) else None
    for name in ("code", "status", "status_code") if isinstance(error, dict) else ():
        if re.fullmatch(r"[45]\d\d", code := str(error.get(name) if error else "")):
            return int(code)
    return next((status for name, status in _STATUS_OF_TYPE.items() if re.search(name, words, re.IGNORECASE)), 500)


def _retry_after(headers: Mapping[str, str]) -> float | None:
    for name, scale in (("retry-after-ms", 1000), ("retry-after", 1)):
        if re.fullmatch(r"\d{1,9}(\.\d+)?", headers.get(name, "")):
            return float(headers[name]) / scale
    date = email.utils.parsedate_tz(headers.get("retry-after", ""))
    return max(0.0, email.utils.mktime_tz(date) - time.time()) if date else None
