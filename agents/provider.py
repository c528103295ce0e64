"""Sends a request until it is answered, and says whose fault it is if it never is."""

import email.utils
import importlib
import random
import re
import time
from collections.abc import Mapping
from types import ModuleType
from typing import Any

from pytest_clinicare import InfraError, LimitError, Sandbox, SetupError

from .conversation import Conversation, Turn

_OVERFLOW = re.compile(
    r"context[ _](length|window|size|limit)|(prompt|input) is too long|request_too_large|maximum model length",
    re.IGNORECASE,
)
_UNPAID = re.compile(r"insufficient_quota|credit balance|billing_error", re.IGNORECASE)
_DECLINED = re.compile(r"content_filter|content_policy|invalid_prompt|bio_policy|policy_violation", re.IGNORECASE)
_GARBLED = re.compile(r"tool_use_failed|(failed to parse|error parsing) (input|tool call)|model produced output", re.I)
_ADVICE = {
    401: "Check the key.",
    402: "Check the account's credit.",
    403: "Check what the key may use.",
    404: "Check the model's name and the base URL.",
}
_LONGEST_REQUEST = 600.0
_MARGIN = 0.3
"""Seconds before the case's end at which to give up, so that the cause is ours to name."""


class Declined(Exception):
    """The provider will not have its model work on this case."""


class GarbledOutput(Exception):
    """The server could not read what its model wrote."""


class Busy(Exception):
    """The provider failed in a way that another try may mend."""


def import_sdk(name: str) -> ModuleType:
    try:
        return importlib.import_module(name)
    except ImportError as error:
        raise SetupError(f"{name}:MODEL needs the {name} extra ({error}). Run: pip install {name}") from None


class Line:
    """One case's requests. The SDK's own retries are off, since they know nothing of the case's deadline."""

    def __init__(self, sdk: ModuleType, endpoint: str, retries: int, sandbox: Sandbox) -> None:
        self._sdk, self._endpoint, self._retries, self._sandbox = sdk, endpoint, retries, sandbox
        self._allowed = sandbox.seconds_left
        self._lost = 0.0
        self.answered = False

    def ask(self, conversation: Conversation) -> Turn:
        for attempt in range(self._retries + 1):
            started, wait = time.monotonic(), None
            timeout = max(0.01, min(_LONGEST_REQUEST, self._sandbox.seconds_left - _MARGIN))
            try:
                turn = self._read(conversation, conversation.request(timeout))
            except self._sdk.APIStatusError as error:
                why = f"{self._endpoint} answered {error.status_code}: {_said(error)}"
                self._unless_passing(error.status_code, why)
                wait = _retry_after(error.response.headers)
            except (self._sdk.APIError, Busy, ValueError) as error:
                # A slow model is the agent's own affair. A silent or failing provider is not.
                slow = self.answered and not attempt and self._lost < self._allowed / 10
                reached = type(error.__cause__).__name__ != "ConnectTimeout"
                if isinstance(error, self._sdk.APITimeoutError) and timeout < _LONGEST_REQUEST and slow and reached:
                    raise LimitError("The model did not answer within the case's time (--clinicare-timeout).") from None
                why = f"{self._endpoint} gave no reply: {error} {error.__cause__ or ''}".strip()
            except self._sdk.APIError.__base__ as error:  # The SDK's own root, as for credentials that expired.
                raise SetupError(f"The {self._sdk.__name__} SDK cannot send a request: {error}") from None
            else:
                self.answered = True
                return turn
            if wait is None:
                wait = min(2.0**attempt, 30) * random.uniform(0.5, 1)
            if attempt == self._retries or wait + 2 * _MARGIN >= self._sandbox.seconds_left:
                break
            self._sandbox.log("note", f"{why} Trying again in {wait:.1f} s.")
            time.sleep(wait)
            self._lost += time.monotonic() - started
        raise InfraError(f"{why} (tries: {attempt + 1})")

    def _read(self, conversation: Conversation, response: Any) -> Turn:
        try:
            data = response.to_dict(warnings=False)
            if failure := data.get("error"):
                self._unless_passing(500, f"{self._endpoint} answered: {failure}")
                raise Busy(str(failure)[:500])
            return conversation.read(data)
        except (AttributeError, LookupError, TypeError):
            raise Busy(f"this is not in the API's form: {str(response)[:300]!r}") from None

    def _unless_passing(self, status: int, why: str) -> None:
        """Raises, unless the fault may pass."""
        if status in _ADVICE or _UNPAID.search(why):
            raise SetupError(f"{why}\n{_ADVICE.get(status, _ADVICE[402])}") from None
        if status == 413 or (status != 429 and _OVERFLOW.search(why)):
            raise LimitError(f"The conversation outgrew the model's context. {why}") from None
        if _DECLINED.search(why):
            raise Declined(why) from None
        if _GARBLED.search(why):
            raise GarbledOutput(why) from None
        if status < 500 and status not in (408, 409, 429):
            # Every case's first request is alike, so if this one is refused they all will be.
            fault = InfraError(why) if self.answered else SetupError(f"{why}\nCheck the model's name and options.")
            raise fault from None


def _said(error: Any) -> str:
    return " ".join(str(error.body or error.message).split())[:600]


def _retry_after(headers: Mapping[str, str]) -> float | None:
    for name, scale in (("retry-after-ms", 1000), ("retry-after", 1)):
        if re.fullmatch(r"\d{1,9}(\.\d+)?", headers.get(name, "")):
            return float(headers[name]) / scale
    date = email.utils.parsedate_tz(headers.get("retry-after", ""))
    return max(0.0, email.utils.mktime_tz(date) - time.time()) if date else None
