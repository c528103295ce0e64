"""What keeps the patients of a restricted store out of all that a run shares."""

from __future__ import annotations

import hashlib
import hmac
import ipaddress
import urllib.request
from collections.abc import Collection, Mapping
from typing import Any
from urllib.parse import urlsplit

from .._errors import SetupError
from ..ehr.store import Store
from ..runs.results import Result
from ..tracks.base import Defect

SALT_VARIABLE = "CLINICARE_SALT"
WITHHELD = "Withheld, since the data is restricted. It is in the trace."
HIDDEN = "(withheld)"
"""In the place of an answer that is a value from the data."""
_SHORTEST_SALT = 16


class Salt:
    """A published id is a bare hash of a patient's ids, which anyone can reverse by trying them all."""

    def __init__(self, key: bytes) -> None:
        self._key = key
        self.fingerprint = self.hide("salt")

    @classmethod
    def of(cls, store: Store, given: str | None) -> Salt | None:
        """By default it comes from the rows themselves: the same on every machine, and known only to who has them."""
        if not store.restricted:
            return None
        if given is None:
            query = "SELECT coalesce(string_agg(ref, '' ORDER BY ref), '') FROM (SELECT ref FROM admissions)"
            given = "rows " + store.query(query).column(0)[0].as_py()
        elif len(given := given.strip()) < _SHORTEST_SALT:
            raise SetupError(f"{SALT_VARIABLE} must have {_SHORTEST_SALT} characters or more. Or leave it unset.")
        return cls(hashlib.sha256(given.encode(errors="replace")).digest())

    def hide(self, text: str) -> str:
        return hmac.new(self._key, text.encode(errors="replace"), "sha256").hexdigest()[:12]


def withhold(result: Result, labels: Mapping[str, str]) -> tuple[Result, dict[str, Any]]:
    """The result without its free text, and that text as members for the trace."""
    shared = {
        "defects": [Defect(id=name, detail="") for name in dict.fromkeys(defect.id for defect in result.defects)],
        "error": result.error and WITHHELD,
        "verdict": result.verdict if result.verdict is None or result.verdict in labels else HIDDEN,
    }
    return result.model_copy(update=shared), {"defects": result.defects, "error": result.error}


def check_endpoint(agent: object, allowed: Collection[str], option: str) -> None:
    """Refuses an agent whose `endpoint` is off this machine, or is reached through a proxy that is."""
    if not isinstance(endpoint := getattr(agent, "endpoint", None), str):
        return
    url = urlsplit(endpoint)
    hosts = [url.hostname or endpoint]
    proxies = urllib.request.getproxies()
    proxy = proxies.get(url.scheme) or proxies.get("all")
    # Over HTTPS, a proxy carries what it cannot read.
    if proxy and (url.scheme == "http" or _is_local(hosts[0])) and not urllib.request.proxy_bypass(url.netloc):
        hosts.append(_host(proxy))
    for host in hosts:
        if not _is_local(host) and host not in map(_host, allowed):
            route = "" if host == hosts[0] else f", the proxy for {hosts[0]},"
            raise SetupError(
                f"The data is restricted, and {host}{route} is not on this machine. If your data use agreement allows"
                f" charts to be sent there, add {option}={host}"
            )


def _host(text: str) -> str:
    return urlsplit(text if "://" in text else f"//{text.strip()}").hostname or text


def _is_local(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
