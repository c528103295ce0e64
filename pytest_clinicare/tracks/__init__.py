"""Registers the bundled tracks. A track is a kind of case with its own grader, and `api.py` is its interface."""


def clinicare_tracks() -> list[str]:
    """Register the bundled tracks."""
    return [f"{__name__}.{name.lower()}.track:{name}Track" for name in ("Audit", "Query", "Analysis", "Screen")]
