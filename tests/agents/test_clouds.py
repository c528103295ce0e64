"""Each cloud's client, against the scripted server. No test has a real credential, or lets an SDK look for one."""

import os
import sys

import pytest

from pytest_clinicare import SetupError
from pytest_clinicare.privacy.secrets import scrub

from .fixtures import KEY
from .helpers import LOOK, YES
from .scripted import Fail, Say

SECRET = "dummy-cloud-secret-0123456789"
AWS = {"AWS_REGION": "us-east-1", "ANTHROPIC_BEDROCK_BASE_URL": "{url}", "AWS_BEDROCK_BASE_URL": "{url}/v1"}
SIGNED = AWS | {"AWS_ACCESS_KEY_ID": SECRET, "AWS_SECRET_ACCESS_KEY": SECRET[::-1]}
BEARER = AWS | {"AWS_BEARER_TOKEN_BEDROCK": SECRET}
AZURE = {"AZURE_OPENAI_ENDPOINT": "{url}", "AZURE_OPENAI_API_KEY": SECRET, "OPENAI_API_VERSION": "1"}
FOUNDRY = {"ANTHROPIC_FOUNDRY_BASE_URL": "{url}/anthropic", "ANTHROPIC_FOUNDRY_API_KEY": SECRET}
GOOGLE = {"GOOGLE_OAUTH_ACCESS_TOKEN": SECRET, "ANTHROPIC_VERTEX_PROJECT_ID": "p", "CLOUD_ML_REGION": "us-east5"}
VERTEX = GOOGLE | {"ANTHROPIC_VERTEX_BASE_URL": "{url}/v1", "OPENAI_VERTEX_BASE_URL": "{url}/v1"}


@pytest.fixture(autouse=True)
def environment(monkeypatch, server, tmp_path):
    for name in list(os.environ):
        if name.startswith(("AWS_", "AZURE_", "GOOGLE_", "CLOUD_ML_", "ANTHROPIC_FOUNDRY", "ANTHROPIC_VERTEX")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    for name in ("AWS_SHARED_CREDENTIALS_FILE", "AWS_CONFIG_FILE", "BOTO_CONFIG", "GOOGLE_APPLICATION_CREDENTIALS"):
        monkeypatch.setenv(name, str(tmp_path / name))

    def add(variables):
        for name, value in variables.items():
            monkeypatch.setenv(name, value.format(url=server.url))

    return add


@pytest.mark.parametrize(
    ("api", "cloud", "variables", "path"),
    [
        ("messages", "azure", FOUNDRY, "/anthropic/v1/messages"),
        ("messages", "bedrock", SIGNED, "/model/m/invoke-with-response-stream"),
        ("messages", "bedrock", BEARER, "/model/m/invoke-with-response-stream"),
        ("messages", "vertex", VERTEX, "/v1/projects/p/locations/us-east5/publishers/anthropic/models/m:streamRawPredict"),
        ("completions", "azure", AZURE, "/openai/deployments/m/chat/completions?api-version=1"),
        ("responses", "azure", AZURE, "/openai/responses?api-version=1"),
        ("completions", "bedrock", SIGNED, "/v1/chat/completions"),
        ("responses", "bedrock", BEARER, "/v1/responses"),
        ("responses", "vertex", VERTEX, "/v1/responses"),
    ],
)  # fmt: skip
def test_a_case_runs_with_the_clouds_own_key_which_is_not_kept(play, server, environment, cloud, variables, path):
    environment(variables)
    done = play(Say(f"{SECRET} {SECRET[::-1] * (variables is SIGNED)}", LOOK.calls), YES, options={"cloud": cloud})
    assert (done.verdict, done.result().usage.output_tokens, server.paths) == ("yes", 40, [path] * 2), done.explanation
    assert SECRET in str(server.headers[0])
    assert KEY not in str(server.headers[0])
    assert SECRET not in done.trace
    assert SECRET[::-1] not in done.trace


@pytest.mark.parametrize(
    ("api", "cloud", "host"),
    [
        ("messages", "azure", "r.services.ai.azure.com"),
        ("messages", "bedrock", "bedrock-runtime.us-east-1.amazonaws.com"),
        ("messages", "vertex", "us-east5-aiplatform.googleapis.com"),
        ("completions", "azure", "r.openai.azure.com"),
        ("completions", "bedrock", "bedrock-mantle.us-east-1.api.aws"),
        ("completions", "vertex", "us-east5-aiplatform.googleapis.com"),
    ],
)
def test_the_endpoint_is_the_clouds_whatever_the_vendors_base_url_is(model, environment, cloud, host):
    """Restricted data is checked against it. No request is sent."""
    environment(GOOGLE | {"GOOGLE_CLOUD_PROJECT": "p", "GOOGLE_CLOUD_LOCATION": "us-east5"})
    environment(AZURE | {"AZURE_OPENAI_ENDPOINT": "https://r.openai.azure.com"})
    environment({"ANTHROPIC_FOUNDRY_RESOURCE": "r", "ANTHROPIC_FOUNDRY_API_KEY": SECRET})
    environment({"AWS_REGION": "us-east-1", "AWS_BEARER_TOKEN_BEDROCK": SECRET})
    assert model(cloud=cloud).endpoint == f"https://{host}"


@pytest.mark.parametrize("api", ["messages", "completions"])
@pytest.mark.parametrize(
    ("cloud", "variable"), [("azure", "API_KEY"), ("bedrock", "AWS_BEARER"), ("vertex", "GOOGLE_OAUTH_ACCESS_TOKEN")]
)
def test_missing_credentials_are_named(model, environment, cloud, variable):
    environment(AWS | {"ANTHROPIC_VERTEX_PROJECT_ID": "p"})
    with pytest.raises(SetupError, match=f"(?s)cloud={cloud} is not set up.*It reads.*{variable}"):
        model(cloud=cloud)


@pytest.mark.parametrize(("cloud", "module", "package"), [("bedrock", "boto3", "boto3"), ("vertex", "google.auth", "google-auth")])  # fmt: skip
def test_a_missing_package_is_named(model, environment, monkeypatch, cloud, module, package):
    environment({"ANTHROPIC_VERTEX_PROJECT_ID": "p"})
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(SetupError, match=f"pip install .?{package}"):
        model(cloud=cloud)


@pytest.mark.parametrize("api", ["messages"])
def test_a_key_that_the_sdk_read_from_a_file_is_not_kept(play, server, environment, tmp_path):
    environment(AWS)
    login = f"[default]\naws_access_key_id=a\naws_secret_access_key=b\naws_session_token={SECRET}\n"
    (tmp_path / "AWS_SHARED_CREDENTIALS_FILE").write_text(login)
    environment({"AWS_REGION": "eu-west-1"})  # The SDK keeps a session for each region.
    done = play(Fail(401, f"Expected x-amz-security-token:{SECRET}"), options={"cloud": "bedrock"})
    assert "x-amz-security-token:[key]" in done.result().error
    assert SECRET not in done.trace


def test_a_query_in_the_base_url_is_sent_and_its_key_is_not_kept(play, server, environment, api):
    query = f"?api-version=2024-10-21&api-key={SECRET}"
    environment({"OPENAI_BASE_URL": "{url}/v1" + query, "ANTHROPIC_BASE_URL": "{url}" + query})
    done = play(Fail(503, f"Nobody has the key {SECRET}."), YES)
    assert done.verdict == "yes"
    assert server.paths[0].endswith(f"/{api}{query}")
    assert SECRET not in done.trace


def test_only_secrets_are_scrubbed(environment):
    environment({"AWS_WEB_IDENTITY_TOKEN_FILE": "/run/identity.jwt", "KEY_COLUMN": "hyperkalemia"})
    plain = "/run/identity.jwt hyperkalemia https://host/v1?api-version=2024-10-21"
    assert scrub(f"{plain}&sig={SECRET}") == f"{plain}&sig=[key]"
