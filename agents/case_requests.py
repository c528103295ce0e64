"""Sends a case's requests with retries, counts their tokens, and gives the case its status if one fails."""

import contextlib
import json
import random
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import replace

from pytest_clinicare import InfraError, LimitError, Sandbox, SetupError

from .connection import Connection
from .conversation import Conversation, Turn
from .images import BLANK_IMAGE, TOKENS_PER_IMAGE
from .model_request import ModelRequest, RequestCancelled
from .options import ModelOptions
from .provider_delay import ProviderDelay, RequestTiming
from .request_errors import ErrorKind, RequestError
from .truncation import PromptCounts
from .usage import CHARACTERS_PER_TOKEN, Tokens

_MARGIN = 0.5
"""Seconds that keep a wait clear of the case's deadline."""
_LONGEST_SILENCE = 600.0
_LONG_REPLY = 21_000
"""Output tokens that may take longer than the longest silence, unless they are streamed."""
_SHORTENS_PROMPTS = {"context_management", "truncation", "transforms"}
"""Fields of a request by which the user lets the server drop part of it."""


class ContentRefused(Exception):
    """Raised when the provider refuses a case's content."""


class GarbledOutput(Exception):
    """Raised when the server cannot parse what its model wrote."""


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
        self.delay = ProviderDelay(sandbox.seconds_left)
        self.counts = PromptCounts()
        self.answered = False
        self.tool_characters = 0
        self.characters = 0
        """The length of the messages' text, apart from the model's own."""
        self.images = 0
        """How many images the conversation holds."""
        self._own_characters = 0

    def ask(self, conversation: Conversation) -> Turn:
        """Return the next reply, or raise the error that gives the case its status."""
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
        if tokens and not (conversation.allows_truncation or _SHORTENS_PROMPTS & self._options.body.keys()):
            self._check_truncation(tokens.prompt)
        self.answered = True
        return turn

    def accepts(self, characters: int = 0, images: int = 0) -> bool:
        """Return whether the server answers a probe with this many characters and images."""
        return not isinstance(self._probe(characters, images), RequestError)

    @contextlib.contextmanager
    def probe_lock(self) -> Iterator[None]:
        """Wait until no other case is probing on behalf of all. The wait counts as time lost to the provider."""
        waiting = RequestTiming()
        waiting.wasted = True
        self.delay.timings.append(waiting)
        with self._connection.probe_lock:
            waiting.end()
            yield

    def cancel(self) -> None:
        """Drop the request under way, and count what it has used."""
        self._cancelled.set()
        self._count()

    def out_of_time(self) -> Exception:
        if not self.delay.provider_at_fault:
            return LimitError("The model did not answer within the case's time (--clinicare-timeout).")
        why = f"The case's time ran out, after {self.delay.lost:.1f} s of waiting on {self._connection.endpoint}."
        return InfraError(f"{why} {self._last_failure}".strip())

    def _send(self, conversation: Conversation, *, probe: bool = False) -> tuple[Turn, Tokens | None]:
        """Send with retries. Raise `RequestError` if the request is refused, and `InfraError` if retries run out."""
        connection = self._connection
        stream, remember, tries, faults = connection.stream, True, 0, 0
        while True:
            if self._cancelled.is_set():
                raise RequestCancelled
            request = ModelRequest(connection, conversation, self._cancelled)
            request.timing.wasted = probe
            self.delay.timings.append(request.timing)
            self._uncounted.append(request)
            tries += 1
            try:
                turn = request.send(min(_LONGEST_SILENCE, self._sandbox.seconds_left + _MARGIN), stream)
            except RequestError as failure:
                request.timing.wasted, self._last_failure = True, str(failure)
                self._count()
                if stream and not (request.streamed or connection.stream):
                    stream = False  # Another case has found in the meantime that the server cannot stream.
                    continue
                if stream and not probe and not request.streamed and self._may_refuse_streams(failure):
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
                self._learn(request, refuses_streams=remember and not stream)
                self._count()
                return turn, request.tokens

    def _may_refuse_streams(self, failure: RequestError) -> bool:
        if self._connection.has_streamed or self._options.stream or failure.should_retry is False:
            return False
        if failure.kind is ErrorKind.TRANSIENT:
            return failure.names_streaming and not self._connection.has_answered
        return failure.kind is ErrorKind.REJECTED and (
            failure.names_streaming or self._is_long or not self._connection.has_answered
        )

    def _learn(self, request: ModelRequest, *, refuses_streams: bool) -> None:
        """Record what an answered request shows about the server."""
        connection = self._connection
        if request.streamed:
            connection.has_streamed = True
        # Some servers report usage only in a reply that is not streamed.
        no_usage = request.streamed and request.tokens is None and not (connection.reports_usage or self._is_long)
        if (no_usage and not self._options.stream) or (refuses_streams and not connection.has_streamed):
            connection.stream = False
        connection.has_answered = True

    def _wait(self, failure: RequestError, tries: int, *, give_up: bool) -> None:
        left = self._sandbox.seconds_left - 2 * _MARGIN
        doubled = 2.0 ** min(tries - 1, 5)
        asked = 0 if failure.kind is ErrorKind.OVER_CAP else failure.retry_after
        if asked is None:
            wait = min(min(doubled, 30) * random.uniform(0.5, 1), max(left / 2, _MARGIN))
        else:
            wait = max(asked, doubled / 32)  # A server that asks for no wait gets no hot loop.
            wait += random.uniform(0, min(wait / 4, 5))  # Cases that were refused together do not return together.
        if give_up or failure.should_retry is False or wait >= left:
            raise InfraError(f"{failure} (tries: {tries})") from None
        self._sandbox.log("note", f"{failure} Trying again in {wait:.1f} s.")
        self.delay.backoff += wait
        time.sleep(wait)

    def _count(self) -> None:
        """Count the latest request once, from whichever thread comes first."""
        with self._lock:
            while self._uncounted:
                request = self._uncounted.pop()
                if tokens := request.tokens:
                    self._connection.reports_usage = True
                    request.timing.output_tokens = tokens.output_tokens
                    self._sandbox.add_usage(**tokens._asdict())
                elif written := request.timing.characters:
                    read = self._size // CHARACTERS_PER_TOKEN
                    self._estimates.append(Tokens(read, -(-written // CHARACTERS_PER_TOKEN)))
            # The usage of a server that never reports any stays unknown.
            while self._estimates and self._connection.reports_usage:
                estimate = self._estimates.pop()._asdict()
                self._sandbox.log("note", f"A stream ended without its usage, which is estimated: {estimate}")
                self._sandbox.add_usage(**estimate)

    @property
    def _size(self) -> int:
        """The characters that the next request has, apart from the model's own, with an estimate for each image."""
        return self.tool_characters + self.characters + self.images * TOKENS_PER_IMAGE * CHARACTERS_PER_TOKEN

    def _explain(self, failure: RequestError) -> Exception:
        """Return the error that gives the case its status, after a request was refused."""
        kind, setup = failure.kind, SetupError(f"{failure}\n{failure.advice}")
        if kind is ErrorKind.SETUP or (failure.status == 404 and not self._connection.has_answered):
            return setup
        if kind is ErrorKind.CONTENT:
            return ContentRefused(str(failure))
        if kind is ErrorKind.GARBLED:
            return GarbledOutput(str(failure))
        may_be_images = self.images and (kind is ErrorKind.REJECTED or failure.points_to_images)
        if may_be_images and (error := self._explain_images(failure)):
            return error
        if kind is ErrorKind.OVERFLOW:
            return self._overflow(str(failure), others_fit=self._connection.has_answered)
        if self.accepts(self.characters + self._own_characters):
            # A first request differs from the probe only in its content. A later one may have a malformed history.
            return InfraError(str(failure)) if self.answered else ContentRefused(str(failure))
        if self._connection.has_answered and self.accepts():
            evidence = f"{failure} It refuses filler of this length too, and accepts a short request."
            return self._overflow(evidence, others_fit=True)
        return InfraError(str(failure)) if self.answered and failure.status not in (403, 404) else setup

    def _explain_images(self, failure: RequestError) -> Exception | None:
        """Return an error if the images caused the refusal. The model is not at fault for that."""
        option = "--clinicare-agent-option=max_images"
        if self.accepts(images=self.images):
            advice = f"The server accepts as many small images. Make the tool's images smaller, or lower {option}."
            return InfraError(f"{failure}\n{advice}") if failure.points_to_images else None
        if self.images > 1 and self.accepts(images=1):
            return SetupError(f"The server refuses {self.images} images in one request. Lower {option}. {failure}")
        if self.accepts():
            advice = f"Choose a model that does, or test this one without them: {option}=0."
            return SetupError(f"A tool returned an image, and the model accepts no images. {advice} {failure}")
        return None

    def _overflow(self, evidence: str, *, others_fit: bool) -> Exception:
        if self.answered:
            return LimitError(f"The conversation outgrew the model's context. {evidence}")
        why = f"The model's context cannot hold the case's first request. {evidence}"
        if others_fit:
            return InfraError(why)
        return SetupError(f"{why}\nCheck the server's context size, and the option max_output_tokens.")

    def _check_truncation(self, count: int) -> None:
        """Raise an error if the server drops part of the request. A longer probe shows whether its count can rise."""
        connection, size = self._connection, self._size
        self.counts.add(size, count)
        if size <= connection.reads_whole or not self.counts.suspect:
            return
        peak = self.counts.peak
        # An image may cost far more than its estimate, and the probe must still be the longer request.
        length = max(size, peak * CHARACTERS_PER_TOKEN if self.images else 0) * 3 // 2
        with self.probe_lock():
            if size <= connection.reads_whole:
                return
            most = connection.truncates_at
            # A count that stalls far from the known limit has another cause, and needs a probe of its own.
            if most is None or not 0.8 * most <= peak <= 1.25 * most:
                most = longer.prompt if isinstance(longer := self._probe(length), Tokens) else None
            if most is not None and most <= peak * 1.25:
                connection.truncates_at = most
                evidence = f"{connection.endpoint} truncates requests: it read {count:,} tokens of {size:,}"
                raise self._overflow(f"{evidence} characters, and {most:,} of far more.", others_fit=False)
            connection.reads_whole = length

    def _probe(self, characters: int, images: int = 0) -> Tokens | RequestError | None:
        # Random, so that no cache holds it, and about as dense in tokens as a chart's rows are.
        rows = "".join(f"row {random.randrange(100)} plain, " for _ in range(characters // 14 + 1))
        conversation = self._begin()
        text = f"{rows}\nThis is a test of the connection. Reply with OK."
        conversation.add_user_message(text, [BLANK_IMAGE] * images)
        filler = f"{images} blank image(s)" if images else f"{characters:,} characters of filler"
        self._sandbox.log("note", f"Probing the server with {filler}.")
        try:
            return self._send(conversation, probe=True)[1]
        except RequestError as failure:
            return failure
