"""The interface that every track implements, and the bundled tracks. A track is a kind of case with its own grader."""


def clinicare_tracks() -> list[str]:
    """Register the bundled tracks. This is the only place outside their own folders that names them."""
    return [f"{__name__}.audit.track:AuditTrack", f"{__name__}.query.track:QueryTrack"]
