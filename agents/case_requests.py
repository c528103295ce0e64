"""Sends a case's requests until each is answered, and says whose fault it is if one never is."""

import json
import random
import threading
import time
from collections.abc import Callable
from dataclasses import replace

from pytest_clinicare import InfraError, LimitError, Sandbox, SetupError

from .connection import Connection
from .conversation import Conversation, Turn
from .model_request import ModelRequest, RequestCancelled
from .options import ModelOptions
from .provider_delay import ProviderDelay
from .request_errors import ErrorKind, RequestError
from .truncation import PromptCounts
from .usage import CHARACTERS_PER_TOKEN, Tokens

MARGIN = 0.5
"""Seconds before the case's end at which to give up, so that the cause is ours to name."""
_LONGEST_SILENCE = 600.0
_LONG_REPLY = 21_000
"""Output tokens that may take longer than the longest silence, unless they are streamed."""
_SHORTENS_PROMPTS = {"context_management", "truncation", "transforms"}
"""Fields of a request by which the user lets the server drop part of it."""


class ContentRefused(Exception):
    """The provider will not have its model work on this case."""


class GarbledOutput(Exception):
    """The server could not read what its model wrote."""


class CaseRequests:
    """One case's requests.

    Where an error or a token count leaves the cause open, a probe settles it: a new conversation with the same tools
    and options, whose only message is harmless filler.
    """

    def __init__(
        self, connection: Connection, options: ModelOptions, sandbox: Sandbox, begin: Callable[[], Conversation]
    ) -> None:
        self._connection, self._options, self._sandbox, self._begin = connection, options, sandbox, begin
        self._is_long = (options.max_output_tokens or 0) > _LONG_REPLY
        self._cancelled = threading.Event()
        self._uncounted: list[ModelRequest] = []
        self._lock = threading.Lock()
        self._estimates: list[Tokens] = []
        self._last_failure = ""
        self.clock = ProviderDelay(sandbox.seconds_left)
        self.counts = PromptCounts()
        self.answered = False
        self.tool_characters = 0
        self.characters = 0
        """Of the messages that we have sent, apart from the model's own."""
        self._own_characters = 0

    def ask(self, conversation: Conversation) -> Turn:
        """Returns the next reply, or raises the error that gives the case its status."""
        try:
            turn, tokens = self._send(conversation)
        except RequestError as failure:
            error = self._explain(failure)
            if failure.kind is not ErrorKind.REJECTED or not isinstance(error, ContentRefused):
                raise error from None
            # The probe may have been accepted only because the fault had passed.
            try:
                turn, tokens = self._send(conversation)
            except RequestError:
                raise error from None
        if turn.stop == "context" and not (self.answered or turn.text or turn.calls):
            raise self._overflow(f"Its stop reason is {turn.reason}.", others_fit=False)
        # Some servers call a reply complete though it was cut off.
        if turn.stop == "end" and not turn.calls and tokens and tokens.output_tokens == self._options.max_output_tokens:
            turn = replace(turn, stop="length")
        self._own_characters += len(json.dumps(turn.history))
        if tokens and not _SHORTENS_PROMPTS & self._options.body.keys():
            self._check_truncation(tokens.prompt)
        self.answered = True
        return turn

    def accepts(self, characters: int = 0) -> bool:
        """Whether the server answers a probe of this length."""
        return not isinstance(self._probe(characters), RequestError)

    def cancel(self) -> None:
        """Drops the request under way, and counts what it has used."""
        self._cancelled.set()
        self._count()

    def out_of_time(self) -> Exception:
        if not self.clock.provider_at_fault:
            return LimitError("The model did not answer within the case's time (--clinicare-timeout).")
        why = f"The case's time ran out, after {self.clock.lost:.1f} s of waiting on {self._connection.endpoint}."
        return InfraError(f"{why} {self._last_failure}".strip())

    def _send(self, conversation: Conversation, *, probe: bool = False) -> tuple[Turn, Tokens | None]:
        """Retries what may pass. Raises `RequestError` if the request is refused, and `InfraError` if retries run out."""
        connection = self._connection
        stream, remember, tries, faults = connection.stream, True, 0, 0
        while True:
            if self._cancelled.is_set():
                raise RequestCancelled
            exchange = ModelRequest(connection, conversation, self._cancelled)
            exchange.timing.wasted = probe
            self.clock.timings.append(exchange.timing)
            self._uncounted.append(exchange)
            tries += 1
            try:
                turn = exchange.send(min(_LONGEST_SILENCE, self._sandbox.seconds_left + MARGIN), stream)
            except RequestError as failure:
                exchange.timing.wasted, self._last_failure = True, str(failure)
                self._count()
                if stream and not probe and not exchange.streamed and self._may_refuse_streams(failure):
                    self._sandbox.log("note", f"{failure} Trying again without streaming.")
                    # A long request is worth another try at streaming, if the refusal may have had another cause.
                    stream, remember = False, failure.names_streaming or not self._is_long
                    continue
                if failure.kind not in (ErrorKind.TRANSIENT, ErrorKind.RATE_LIMIT, ErrorKind.OVER_CAP):
                    raise
                faults += failure.kind is not ErrorKind.RATE_LIMIT
                self._wait(failure, tries, give_up=faults > self._options.retries)
            else:
                if not probe:
                    self._sandbox.log("assistant", {"text": turn.text, "stop": turn.stop, "message": turn.message})
                self._learn(exchange, stream or not remember)
                self._count()
                return turn, exchange.tokens

    def _may_refuse_streams(self, failure: RequestError) -> bool:
        if self._connection.has_streamed or self._options.stream or failure.should_retry is False:
            return False
        if failure.kind is ErrorKind.TRANSIENT:
            return failure.names_streaming and not self._connection.has_answered
        return failure.kind is ErrorKind.REJECTED and (
            failure.names_streaming or self._is_long or not self._connection.has_answered
        )

    def _learn(self, exchange: ModelRequest, stream: bool) -> None:
        connection = self._connection
        connection.has_answered, connection.stream = True, stream
        connection.has_streamed |= exchange.streamed
        # Some servers report usage only in a reply that is not streamed.
        if exchange.streamed and exchange.tokens is None and not (connection.reports_usage or self._is_long):
            connection.stream = bool(self._options.stream)

    def _wait(self, failure: RequestError, tries: int, *, give_up: bool) -> None:
        left = self._sandbox.seconds_left - 2 * MARGIN
        doubled = 2.0 ** min(tries - 1, 5)
        asked = 0 if failure.kind is ErrorKind.OVER_CAP else failure.retry_after
        if asked is None:
            wait = min(min(doubled, 30) * random.uniform(0.5, 1), max(left / 2, MARGIN))
        else:
            wait = max(asked, doubled / 32)  # A server that asks for no wait gets no hot loop.
        if give_up or failure.should_retry is False or wait >= left:
            raise InfraError(f"{failure} (tries: {tries})") from None
        self._sandbox.log("note", f"{failure} Trying again in {wait:.1f} s.")
        self.clock.backoff += wait
        time.sleep(wait)

    def _count(self) -> None:
        """Counts the latest request once, from whichever thread comes first."""
        with self._lock:
            while self._uncounted:
                exchange = self._uncounted.pop()
                if tokens := exchange.tokens:
                    self._connection.reports_usage = True
                    exchange.timing.output_tokens = tokens.output_tokens
                    self._sandbox.add_usage(**tokens._asdict())
                elif written := exchange.timing.characters:
                    read = self.tool_characters + self.characters
                    self._estimates.append(Tokens(read // CHARACTERS_PER_TOKEN, -(-written // CHARACTERS_PER_TOKEN)))
            # The usage of a server that never reports any stays unknown.
            while self._estimates and self._connection.reports_usage:
                estimate = self._estimates.pop()._asdict()
                self._sandbox.log("note", f"A stream ended without its usage, which is estimated: {estimate}")
                self._sandbox.add_usage(**estimate)

    def _explain(self, failure: RequestError) -> Exception:
        kind, setup = failure.kind, SetupError(f"{failure}\n{failure.advice}")
        if kind is ErrorKind.SETUP or (failure.status == 404 and not self._connection.has_answered):
            return setup
        if kind is ErrorKind.CONTENT:
            return ContentRefused(str(failure))
        if kind is ErrorKind.GARBLED:
            return GarbledOutput(str(failure))
        if kind is ErrorKind.OVERFLOW:
            return self._overflow(str(failure), others_fit=self._connection.has_answered)
        if self.accepts(self.characters + self._own_characters):
            # A first request differs from the probe only in its content. A later one may have a malformed history.
            return InfraError(str(failure)) if self.answered else ContentRefused(str(failure))
        if self._connection.has_answered and self.accepts():
            evidence = f"{failure} It refuses filler of this length too, and accepts a short request."
            return self._overflow(evidence, others_fit=True)
        return InfraError(str(failure)) if self.answered and failure.status not in (403, 404) else setup

    def _overflow(self, evidence: str, *, others_fit: bool) -> Exception:
        if self.answered:
            return LimitError(f"The conversation outgrew the model's context. {evidence}")
        why = f"The model's context cannot hold the case's first request. {evidence}"
        if others_fit:
            return InfraError(why)
        return SetupError(f"{why}\nCheck the server's context size, and the option max_output_tokens.")

    def _check_truncation(self, count: int) -> None:
        size = self.tool_characters + self.characters
        self.counts.add(size, count)
        if size <= self._connection.reads_whole or not self.counts.suspect:
            return
        longer = self._probe(size * 3 // 2)
        if isinstance(longer, Tokens) and longer.prompt <= self.counts.peak * 1.25:
            evidence = f"{self._connection.endpoint} truncates requests: it read {count:,} tokens of {size:,}"
            raise self._overflow(f"{evidence} characters, and {longer.prompt:,} of far more.", others_fit=False)
        self._connection.reads_whole = size * 3 // 2

    def _probe(self, characters: int) -> Tokens | RequestError | None:
        # Random, so that no cache holds it, and about as dense in tokens as a chart's rows are.
        rows = (f"row {random.randrange(100)} plain, " for _ in range(characters // 14 + 1))
        conversation = self._begin()
        conversation.say(f"{''.join(rows)}\nThis is a test of the connection. Reply with OK.")
        self._sandbox.log("note", f"Probing the server with {characters:,} characters of filler.")
        try:
            return self._send(conversation, probe=True)[1]
        except RequestError as failure:
            return failure
