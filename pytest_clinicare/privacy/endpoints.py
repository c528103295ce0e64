"""Refuses to send restricted data to a model's host that the user has not allowed."""

from __future__ import annotations

import ipaddress
import urllib.request
from collections.abc import Collection
from urllib.parse import urlsplit

from .._errors import SetupError


def check_endpoint(agent: object, allowed: Collection[str], option: str) -> None:
    """Refuse an agent whose `endpoint` is off this machine, or is reached through a proxy that is."""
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
