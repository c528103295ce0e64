"""A plug-in that adds a tool which returns images. `SOURCE` is the same as a conftest.py."""

from pathlib import Path

from pytest_clinicare import Image

SOURCE = Path(__file__).read_text()


def film(number, size=100):
    return Image(b"\x89PNG\r\n\x1a\n" + bytes([number]) * size)


def get_film(first: int = 0, count: int = 1, size: int = 100):
    """Return chest films."""
    return ["The films.", *(film(number, size) for number in range(first, first + count))]


def clinicare_tools():
    return [get_film]
