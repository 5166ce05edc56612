"""What a confined Claude Code needs."""

import json
from collections.abc import Mapping
from pathlib import Path

from timon_core.backends.confinement.files import inside, read, table, texts, with_link_targets
from timon_core.backends.driver import state_folder
from timon_core.rules.confinement.policy import Needs

_SETTINGS = """
    settings.json *.md *.sh agents commands hooks output-styles rules scripts skills workflows
    plugins/installed_plugins.json plugins/known_marketplaces.json
    plugins/cache plugins/marketplaces
"""
_MANAGED = Path("/etc/claude-code/managed-settings.json")
# The rest of `.claude.json` is about the user's other projects and MCP servers.
_ACCOUNT = ("oauthAccount", "primaryApiKey", "customApiKeyResponses", "userID", "env")
_API, _SIGN_IN = "api.anthropic.com", "platform.claude.com"


def folder() -> Path:
    return state_folder("CLAUDE_CONFIG_DIR", ".claude")


def needs(env: Mapping[str, str]) -> Needs:
    home = folder()
    known = read((home if env.get("CLAUDE_CONFIG_DIR") else Path.home()) / ".claude.json")
    account = {key: known[key] for key in _ACCOUNT if key in known}
    variables = _variables({**env, **table(account, "env")})
    sign_in = home / ".credentials.json"
    endpoints = _cloud(variables) or texts(variables.get("ANTHROPIC_BASE_URL")) or [_API]
    return Needs(
        sign_in=[sign_in],
        settings=with_link_targets(inside(home, _SETTINGS)),
        copies={home / ".claude.json": json.dumps(account)},
        hosts=[*endpoints, *([_API, _SIGN_IN] if sign_in.exists() else [])],
        unmentioned=[_API, "claude.ai", "*.claude.ai", "*.anthropic.com", "*.datadoghq.com"],
        env={"CLAUDE_CONFIG_DIR": str(home)},  # So that `.claude.json` lasts between turns.
    )


def has_own_endpoint(env: Mapping[str, str]) -> bool:
    variables = _variables(env)
    return bool(_cloud(variables) or variables.get("ANTHROPIC_BASE_URL"))


def _variables(env: Mapping[str, str]) -> dict[str, str]:
    """Those of its settings win over those that it inherits."""
    found = dict(env)
    for file in (folder() / "settings.json", _MANAGED):
        found |= {name: str(value) for name, value in table(read(file), "env").items()}
    return found


def _cloud(env: Mapping[str, str]) -> list[str]:
    """The hosts of the cloud that serves its models, if one does."""
    aws = env.get("AWS_REGION") or env.get("AWS_DEFAULT_REGION") or "us-east-1"
    google = env.get("CLOUD_ML_REGION") or "us-east5"
    services = ("bedrock-runtime", "bedrock", "sts", "oidc", "portal.sso")
    amazon = [f"{service}.{aws}.amazonaws.com" for service in services]
    resource = env.get("ANTHROPIC_FOUNDRY_RESOURCE")
    clouds = {
        "BEDROCK": (amazon, "BEDROCK"),
        "MANTLE": ([f"bedrock-mantle.{aws}.api.aws", *amazon], "BEDROCK_MANTLE"),
        "VERTEX": (vertex_hosts(google), "VERTEX"),
        "FOUNDRY": (
            [*texts(resource and f"{resource}.services.ai.azure.com"), "login.microsoftonline.com"],
            "FOUNDRY",
        ),
    }
    return [
        host
        for switch, (hosts, name) in clouds.items()
        if env.get(f"CLAUDE_CODE_USE_{switch}", "").lower() in ("1", "true", "yes", "on")
        for host in (*texts(env.get(f"ANTHROPIC_{name}_BASE_URL")), *hosts)
    ]


def vertex_hosts(region: str) -> list[str]:
    names = ("aiplatform", f"{region}-aiplatform", f"aiplatform.{region}.rep", "oauth2")
    return [f"{name}.googleapis.com" for name in names]
