"""Sends and receives the length-prefixed messages between the sandbox and its SQL worker."""

from __future__ import annotations

from typing import IO


def send(stream: IO[bytes], *messages: bytes) -> None:
    for message in messages:
        stream.write(len(message).to_bytes(8))
        stream.write(message)
    stream.flush()


def receive(stream: IO[bytes]) -> bytes:
    header = stream.read(8)
    message = stream.read(int.from_bytes(header))
    if len(header) < 8 or len(message) < int.from_bytes(header):
        raise EOFError
    return message
