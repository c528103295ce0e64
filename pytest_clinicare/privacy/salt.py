"""Hashes the ids of cases on restricted data with a secret, so that no id can be traced to a patient."""

from __future__ import annotations

import hashlib
import hmac

from .._errors import SetupError

_SHORTEST_SALT = 16


class Salt:
    """A key for hashing ids. A bare hash of a patient's ids could be reversed by trying them all."""

    def __init__(self, secret: str) -> None:
        if len(secret := secret.strip()) < _SHORTEST_SALT:
            raise SetupError(f"CLINICARE_SALT must have {_SHORTEST_SALT} characters or more. Or leave it unset.")
        self._key = hashlib.sha256(secret.encode(errors="replace")).digest()
        self.fingerprint = self.hide("salt")

    def hide(self, text: str) -> str:
        return hmac.new(self._key, text.encode(errors="replace"), "sha256").hexdigest()[:12]
