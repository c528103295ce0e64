"""Registers the rhythm track with pytest. `clinicare --plugin conftest.py` loads it too."""

from rhythm import RhythmTrack

from pytest_clinicare import Track


def clinicare_tracks() -> list[type[Track]]:
    return [RhythmTrack]
