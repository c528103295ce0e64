"""The bundled agents."""

from collections.abc import Callable

from pytest_clinicare import Sandbox, Task, hookimpl

from .baselines import always_yes, never_abstain, reference, shortcut


@hookimpl
def clinicare_agents() -> dict[str, Callable[[Task, Sandbox], object] | str]:
    return {
        "reference": reference,
        "always-yes": always_yes,
        "shortcut": shortcut,
        "never-abstain": never_abstain,
        "anthropic:": f"{__name__}.anthropic_api:AnthropicAgent",
        "openai:": f"{__name__}.openai_api:OpenAIAgent",
    }
