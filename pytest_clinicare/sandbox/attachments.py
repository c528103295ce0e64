"""Images and other files that are kept beside a trace, each named after a hash of its content."""

from __future__ import annotations

import base64
import hashlib
import re
from dataclasses import dataclass, field

from .._errors import ToolError
from . import limits

NAME = re.compile(r"[0-9a-f]{64}\.(?:png|jpeg|gif|webp|bin)")
_SIGNATURES = {"png": rb"\x89PNG\r\n", "jpeg": rb"\xff\xd8\xff", "gif": rb"GIF8[79]a", "webp": rb"(?s)RIFF....WEBP"}


@dataclass(frozen=True)
class Image:
    """An image in a tool's reply. `data` is the content of a PNG, JPEG, GIF or WebP file."""

    data: bytes = field(repr=False)
    media_type: str = field(init=False)

    def __post_init__(self) -> None:
        kind = next((kind for kind, start in _SIGNATURES.items() if re.match(start, self.data)), None)
        if kind is None:
            raise ValueError("An image must be the bytes of a PNG, JPEG, GIF or WebP file.")
        object.__setattr__(self, "media_type", f"image/{kind}")

    @property
    def base64(self) -> str:
        """The data in base 64."""
        return base64.b64encode(self.data).decode()

    @property
    def data_url(self) -> str:
        """The image as a `data:` URL."""
        return f"data:{self.media_type};base64,{self.base64}"


class Attachments:
    """The files of one attempt. The same content is kept once."""

    def __init__(self) -> None:
        self.files: dict[str, bytes] = {}
        self._size = 0

    def add(self, content: Image | bytes) -> str:
        """Keep the content, and return its name."""
        data = content.data if isinstance(content, Image) else content
        suffix = content.media_type.removeprefix("image/") if isinstance(content, Image) else "bin"
        name = f"{hashlib.sha256(data).hexdigest()}.{suffix}"
        self._size += 0 if name in self.files else len(data)
        self.files[name] = data
        return name

    def add_to_reply(self, image: Image) -> str:
        """Keep an image of a tool's reply, unless it is over a limit."""
        if len(image.data) > limits.IMAGE_BYTES:
            raise ToolError(f"The image is over {limits.IMAGE_BYTES / 10**6:g} MB. Ask for a smaller one.")
        if self._size + len(image.data) > limits.CASE_IMAGE_BYTES:
            raise ToolError(f"This case has had its limit of {limits.CASE_IMAGE_BYTES // 10**6} MB of images.")
        return self.add(image)
