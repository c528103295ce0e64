"""The test that runs each case when pytest is given an agent and no paths."""

from ..engine.agent_loader import Agent
from ..engine.case import Case, run_agent
from ..sandbox.sandbox import Sandbox
from .assertions import assert_defect_free, assert_verdict


def test_audit(clinicare_case: Case, clinicare_agent: Agent, clinicare_sandbox: Sandbox) -> None:
    attempt = run_agent(clinicare_agent, clinicare_case, clinicare_sandbox)
    assert_verdict(attempt)
    assert_defect_free(attempt)
