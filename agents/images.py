"""Keeps the images in a conversation within what a provider accepts in one request."""

import base64
from collections import deque
from collections.abc import Sequence
from typing import Any

from pytest_clinicare import Image

from .conversation import Conversation, ToolCall, ToolResult

TOKENS_PER_IMAGE = 1000
"""For estimates, where a server gave no count."""
BLANK_IMAGE = Image(
    base64.b64decode("iVBORw0KGgoAAAANSUhEUgAAAEAAAABAAQAAAACCEkxzAAAAD0lEQVR42mNgGAWjgHwAAAJAAAHgTR1EAAAAAElFTkSuQmCC")
)
"""A black square of 64 pixels, for probes and in place of an old screenshot. Some servers refuse a smaller image."""
_MOST_BYTES = 12_000_000
"""In base 64 this is 16 MB, which leaves room for text in a request of 20 MB."""
_REMOVED = "[This image was removed to make room for newer ones. Call the tool again to see it.]"


class ImageWindow:
    """The images that one conversation still holds, oldest first."""

    def __init__(self, conversation: Conversation, max_images: int) -> None:
        self._conversation, self._max_images = conversation, max_images
        self._held: deque[tuple[dict[str, Any], int]] = deque()
        """Each image's part of the history, and its size."""

    def __len__(self) -> int:
        return len(self._held)

    def make_room(self, new: Sequence[Image]) -> int:
        """Replace the oldest images with a note if the new ones do not fit, and return how many were replaced."""
        if self._fits(new):
            return 0
        before = len(self)
        # Each change to the history voids the prompt cache, so half of the room is freed at once.
        while self._held and not self._fits(new, share=0.5):
            part, _ = self._held.popleft()
            replacement = self._conversation.in_place_of(part, _REMOVED)
            part.clear()
            part |= replacement
        if removed := before - len(self):
            self._conversation.history_changed()
        return removed

    def result(self, call: ToolCall, text: str, failed: bool, images: Sequence[Image]) -> ToolResult:
        """Return a call's result with the images that fit. Its text tells the model of those that do not."""
        parts = []
        for image in images:
            if not self._fits([image]):
                break
            parts.append(self._conversation.result_image(call, image))
            self._held.append((parts[-1], len(image.data)))
        if left_out := len(images) - len(parts):
            why = "they do not fit in one request. Ask for fewer" if self._max_images else "images are turned off"
            text += f"\n[The last {left_out} of this result's {len(images)} images cannot be shown: {why}.]"
        return ToolResult(call, text, failed, parts)

    def _fits(self, new: Sequence[Image], share: float = 1) -> bool:
        sizes = [*(size for _, size in self._held), *(len(image.data) for image in new)]
        return len(sizes) <= share * self._max_images and sum(sizes) <= share * _MOST_BYTES
