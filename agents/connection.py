"""Creates an SDK's client, for the vendor's own API, a compatible server or a cloud."""

import importlib
import os
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from types import ModuleType
from typing import Any
from urllib.parse import parse_qsl

from pytest_clinicare import SetupError

from .options import ModelOptions

_GOOGLE_TOKEN = "GOOGLE_OAUTH_ACCESS_TOKEN"
# The SDKs' own retries know nothing of a case's deadline.
_NO_RETRIES = {"max_retries": 0}


@dataclass
class Connection:
    """A client, and what this process has learned of the server behind it.

    Cases on several threads share it. Each flag changes only once, so the order of their replies does not matter.
    """

    sdk: ModuleType
    client: Any
    stream: bool
    has_streamed: bool = False
    has_answered: bool = False
    reports_usage: bool = False
    reads_whole: int = 0
    """The server is known not to truncate a request of this many characters."""
    truncates_at: int | None = None
    """The prompt tokens of a probe that the server truncated."""
    probe_lock: threading.Lock = field(default_factory=threading.Lock)
    """Held during a probe whose result serves every case, so that only one case pays for it."""

    @property
    def endpoint(self) -> str:
        url = self.client.base_url
        return f"{url.scheme}://{url.netloc.decode()}"


def connect(name: str, options: ModelOptions) -> Connection:
    what = f"{name}:MODEL" + (f" with cloud={options.cloud}" if options.cloud else "")
    sdk = _import(name, what, name)
    make, variables = _CLIENTS[name, options.cloud]
    try:
        client = make(sdk)
    except SetupError:
        raise
    except Exception as error:
        raise SetupError(f"{what} is not set up: {error}\nIt reads {variables}.") from None
    if client.base_url.scheme not in ("http", "https") or not client.base_url.host:
        raise SetupError(f"The base URL must be a URL, such as http://localhost:8080. {what} reads {variables}.")
    return Connection(sdk, client, stream=options.stream is not False)


def _import(module: str, what: str, package: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise SetupError(f"{what} needs a package that is missing ({error}). Run: pip install {package}") from None


def _base_url(variable: str, keyword: str = "base_url") -> dict[str, Any]:
    """Split off the URL's query, since the SDKs would append each path to it."""
    url, _, query = os.environ.get(variable, "").strip().partition("?")
    return {keyword: url, "default_query": dict(parse_qsl(query, keep_blank_values=True))} if url else {}


def _check_aws() -> None:
    boto3 = _import("boto3", "cloud=bedrock", "boto3")
    if not os.environ.get("AWS_BEARER_TOKEN_BEDROCK") and boto3.Session().get_credentials() is None:
        raise ValueError("No AWS credentials were found.")


def _google_credentials() -> Any:
    auth = _import("google.auth", "cloud=vertex", '"google-auth[requests]"')
    return auth.default(scopes=["https://www.googleapis.com/auth/cloud-platform"])[0]


def _anthropic(sdk: ModuleType) -> Any:
    client = sdk.Anthropic(**_NO_RETRIES, **_base_url("ANTHROPIC_BASE_URL"))
    if not (client.api_key or client.auth_token or client.credentials):
        raise SetupError("anthropic:MODEL needs a key. Set ANTHROPIC_API_KEY; for a local server, to any value.")
    return client


def _anthropic_azure(sdk: ModuleType) -> Any:
    return sdk.AnthropicFoundry(**_NO_RETRIES, **_base_url("ANTHROPIC_FOUNDRY_BASE_URL"))


def _anthropic_bedrock(sdk: ModuleType) -> Any:
    _check_aws()
    return sdk.AnthropicBedrock(**_NO_RETRIES, **_base_url("ANTHROPIC_BEDROCK_BASE_URL"))


def _anthropic_vertex(sdk: ModuleType) -> Any:
    if not os.environ.get("ANTHROPIC_VERTEX_PROJECT_ID"):
        raise ValueError("No project is named.")
    token = os.environ.get(_GOOGLE_TOKEN)
    login = {"access_token": token} if token else {"credentials": _google_credentials()}
    return sdk.AnthropicVertex(**_NO_RETRIES, **login, **_base_url("ANTHROPIC_VERTEX_BASE_URL"))


def _openai(sdk: ModuleType) -> Any:
    if not os.environ.get("OPENAI_API_KEY"):
        raise SetupError("openai:MODEL needs a key. Set OPENAI_API_KEY; for a local server, to any value.")
    return sdk.OpenAI(**_NO_RETRIES, **_base_url("OPENAI_BASE_URL"))


def _openai_azure(sdk: ModuleType) -> Any:
    address = _base_url("AZURE_OPENAI_ENDPOINT", "azure_endpoint")
    return sdk.AzureOpenAI(**_NO_RETRIES, **address, api_version=address.get("default_query", {}).get("api-version"))


def _openai_bedrock(sdk: ModuleType) -> Any:
    _check_aws()
    return sdk.OpenAI(**_NO_RETRIES, provider=importlib.import_module("openai.providers").bedrock())


def _openai_vertex(sdk: ModuleType) -> Any:
    token = os.environ.get(_GOOGLE_TOKEN)
    login = {"token_provider": lambda: token} if token else {"credentials": _google_credentials()}
    vertex = importlib.import_module("openai.providers").vertex
    return sdk.OpenAI(**_NO_RETRIES, provider=vertex(base_url=os.environ.get("OPENAI_VERTEX_BASE_URL"), **login))


_AWS = "AWS_REGION, and AWS_BEARER_TOKEN_BEDROCK or the usual AWS credentials"
_GOOGLE = f"and {_GOOGLE_TOKEN} or Google's default credentials"
_CLIENTS: dict[tuple[str, str | None], tuple[Callable[[ModuleType], Any], str]] = {
    ("anthropic", None): (_anthropic, "ANTHROPIC_API_KEY and ANTHROPIC_BASE_URL"),
    ("anthropic", "azure"): (_anthropic_azure, "ANTHROPIC_FOUNDRY_RESOURCE and ANTHROPIC_FOUNDRY_API_KEY"),
    ("anthropic", "bedrock"): (_anthropic_bedrock, _AWS),
    ("anthropic", "vertex"): (_anthropic_vertex, f"ANTHROPIC_VERTEX_PROJECT_ID, CLOUD_ML_REGION, {_GOOGLE}"),
    ("openai", None): (_openai, "OPENAI_API_KEY and OPENAI_BASE_URL"),
    ("openai", "azure"): (_openai_azure, "AZURE_OPENAI_ENDPOINT, OPENAI_API_VERSION and AZURE_OPENAI_API_KEY"),
    ("openai", "bedrock"): (_openai_bedrock, _AWS),
    ("openai", "vertex"): (_openai_vertex, f"GOOGLE_CLOUD_PROJECT, GOOGLE_CLOUD_LOCATION, {_GOOGLE}"),
}
