"""Registers the bundled agents by name. Each is imported only when it is chosen."""

from pytest_clinicare import hookimpl


@hookimpl
def clinicare_agents() -> dict[str, str]:
    return {
        "reference": f"{__name__}.scripted:reference",
        "always-yes": f"{__name__}.scripted:always_yes",
        "shortcut": f"{__name__}.scripted:shortcut",
        "never-abstain": f"{__name__}.scripted:never_abstain",
        "anthropic:": f"{__name__}.anthropic_api:AnthropicAgent",
        "openai:": f"{__name__}.openai_api:OpenAIAgent",
    }
