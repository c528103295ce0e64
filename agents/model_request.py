"""Sends one request to a model, and reads its reply whether the server streams it or not."""

import contextlib
import itertools
import json
import re
import threading
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from pytest_clinicare import SetupError

from .connection import Connection
from .conversation import Conversation, Turn
from .provider_delay import RequestTiming
from .request_errors import RequestError
from .usage import CHARACTERS_PER_TOKEN, Tokens

_KEY_HEADERS = ("authorization", "api-key", "x-api-key", "x-amz-security-token")
_SHORTEST_KEY = 12
_BASE64 = re.compile(r"[A-Za-z0-9+/]{64,}=*")


class RequestCancelled(BaseException):
    """Raised to drop a request whose case is over."""


class ModelRequest:
    """One request. What it received stays here, so that a reply that broke off can still be counted."""

    def __init__(self, connection: Connection, conversation: Conversation, cancelled: threading.Event) -> None:
        self._connection, self._conversation, self._cancelled = connection, conversation, cancelled
        self._reply: dict[str, Any] = {}
        self._whole = False
        self._last_chunk = b""
        self._keys: list[str] = []
        self.timing = RequestTiming()
        self.streamed = False

    def send(self, timeout: float, stream: bool) -> Turn:
        """Return a reply that ended for a known reason, or raise `RequestError`."""
        sdk = self._connection.sdk
        try:
            with contextlib.ExitStack() as stack:
                try:
                    response = stack.enter_context(self._conversation.request(timeout, stream))
                except sdk.APIError:
                    raise
                except Exception as error:  # Nothing was sent, as when a cloud's credentials have expired.
                    raise SetupError(f"The {sdk.__name__} SDK cannot send a request: {error}") from None
                self._note_keys(response.http_response.request)
                self._receive(response.http_response)
            return self._turn()
        except sdk.APIError as error:
            self._note_keys(error.request)
            raise self._sdk_failure(error) from None
        except (RequestError, SetupError):
            raise
        except Exception as error:
            raise self._failure(f"gave no whole reply in the API's form: {error!r}") from None
        finally:
            self.timing.end()

    @property
    def tokens(self) -> Tokens | None:
        """The usage that the server reported. A stream that broke off has written more than it reported."""
        tokens = self._conversation.tokens(self._reply.get("usage"))
        if tokens is None or self._whole or not self.streamed:
            return tokens
        written = self.timing.characters // CHARACTERS_PER_TOKEN
        return tokens._replace(output_tokens=max(tokens.output_tokens, written))

    def _receive(self, response: Any) -> None:
        chunks = self._watch(response.iter_bytes())
        start = next((chunk for chunk in chunks if chunk.strip()), b"")
        body = itertools.chain([start], chunks)
        # Gateways answer a request for a stream with JSON, and the Content-Type does not always say so.
        if start.lstrip().startswith(b"{"):
            self._reply = json.loads(b"".join(body))
            self.timing.add_output(0)
            return
        self.streamed = True
        response.iter_bytes = lambda: body  # The SDK decodes the events, and `_watch` still sees the bytes.
        for event in self._connection.sdk.Stream(cast_to=object, response=response, client=self._connection.client):
            if characters := self._conversation.add_event(self._reply, event):
                self.timing.add_output(characters)
            else:
                self.timing.add_empty_event()
        if not self._reply:
            raise self._failure(f"gave no reply in the API's form: {start.decode(errors='replace')!r}")

    def _watch(self, chunks: Iterator[bytes]) -> Iterator[bytes]:
        for chunk in chunks:
            if self._cancelled.is_set():
                raise RequestCancelled
            if not self.timing.waits and (not chunk.strip() or chunk.lstrip().startswith((b":", b"event: ping"))):
                self.timing.keep_alives += 1
            self._last_chunk = chunk
            if chunk.lstrip().startswith(b"error:"):  # A field that the SDKs skip.
                said = chunk.decode(errors="replace")
                raise self._failure(f"answered: {said}", 200, said)
            yield chunk

    def _turn(self) -> Turn:
        if error := self._reply.get("error"):
            raise self._failure(f"answered: {error}", 200, error)
        if not any(self._reply.get(name) is not None for name in ("choices", "content", "output", "status")):
            body = json.dumps(self._reply)
            raise self._failure(f"gave no reply in the API's form: {body}", 200, body)
        turn = self._conversation.read(self._reply)
        # Some servers give no reason for a reply of tool calls. If the body and each call are whole, so is the reply.
        if not turn.reason and not self.streamed and turn.calls and all(c.has_object_arguments for c in turn.calls):
            turn = replace(turn, stop="end")
        self._whole = bool(turn.reason)
        if turn.stop == "broken":
            said = turn.reason if isinstance(turn.reason, dict) else None
            raise self._failure(f"broke off its reply: {turn.reason or 'no reason given'}", 200 if said else 0, said)
        return turn

    def _sdk_failure(self, error: Any) -> RequestError:
        if (response := getattr(error, "response", None)) is None:
            if error.body:
                self._keep_last_usage()
                return self._failure(f"answered: {error.body}", 200, error.body)
            return self._failure(f"gave no reply: {error} {error.__cause__ or ''}")
        body, status = error.body or error.message, response.status_code
        if status != 200:
            with contextlib.suppress(ValueError, TypeError):
                self._reply = dict(response.json())  # It may report usage.
        return self._failure(f"answered {status}: {body}", status, body, response.headers if status != 200 else None)

    def _keep_last_usage(self) -> None:
        """Keep the usage of a stream's error event, which the SDK raises at before we see it."""
        for line in self._last_chunk.splitlines():
            with contextlib.suppress(ValueError, AttributeError):
                event = json.loads(line.removeprefix(b"data:"))
                if event.get("error") and event.get("usage"):
                    self._reply["usage"] = event["usage"]

    def _note_keys(self, request: Any) -> None:
        """Remember the keys that were sent. The run's own scrubbing misses one that an SDK read from a file."""
        values = (request.headers.get(name, "").removeprefix("Bearer ") for name in _KEY_HEADERS)
        self._keys = [value for value in values if len(value) >= _SHORTEST_KEY]

    def _failure(self, what: str, *details: Any) -> RequestError:
        for key in self._keys:
            what = what.replace(key, "[key]")
        what = _BASE64.sub("[base64]", what)  # An error may quote the request, images included.
        return RequestError(f"{self._connection.endpoint} {' '.join(what.split())[:600]}", *details)
