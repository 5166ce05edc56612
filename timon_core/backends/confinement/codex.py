"""What a confined Codex needs."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from timon_core.backends.confinement.files import inside, read, table, texts, with_link_targets
from timon_core.backends.driver import state_folder
from timon_core.rules.confinement.policy import Needs

# It writes its own skills into `skills/.system`.
_SETTINGS = "*.toml *.md .env hooks.json agents hooks prompts rules skills/[!.]*"
_NAMED_FILES = ("model_instructions_file", "model_catalog_json")
_SYSTEM = Path("/etc/codex")
_LOCAL_PORTS = {"ollama": 11434, "lmstudio": 1234}


def folder() -> Path:
    return state_folder("CODEX_HOME", ".codex")


def needs(env: Mapping[str, str]) -> Needs:
    home = folder()
    files = (_SYSTEM / "config.toml", home / "config.toml", _SYSTEM / "managed_config.toml")
    config: dict[str, Any] = {}
    providers: dict[str, Any] = {}
    for layer in map(read, files):
        config |= layer
        providers |= table(layer, "model_providers")
    config |= table(config, "profiles", str(config.get("profile")))
    name = str(config.get("model_provider", "openai"))
    provider = table(providers, name)
    hosts = texts(provider.get("base_url")) or _built_in(name, config, provider, env)
    if name == "openai" or provider.get("requires_openai_auth"):
        hosts += texts(config.get("chatgpt_base_url")) or ["chatgpt.com"]
        hosts += texts(env.get("CODEX_REFRESH_TOKEN_URL_OVERRIDE")) or ["auth.openai.com"]
    named = [home / Path(each).expanduser() for each in texts(*map(config.get, _NAMED_FILES))]
    shared = with_link_targets([Path.home() / ".agents/skills"])
    return Needs(
        sign_in=[home / "auth.json"],
        settings=[*inside(home, _SETTINGS), *named, *shared],
        hosts=hosts,
        unmentioned=["chatgpt.com", "*.chatgpt.com", "*.oaistatic.com"],
    )


def _built_in(
    name: str, config: Mapping[str, Any], provider: Mapping[str, Any], env: Mapping[str, str]
) -> list[str]:
    if name in _LOCAL_PORTS:
        port = env.get("CODEX_OSS_PORT") or _LOCAL_PORTS[name]
        return [env.get("CODEX_OSS_BASE_URL") or f"localhost:{port}"]
    if name.startswith("amazon-bedrock"):
        region = table(provider, "aws").get("region") or env.get("AWS_REGION") or "us-east-1"
        services = (f"{each}.{region}.amazonaws.com" for each in ("bedrock-runtime", "sts"))
        return [f"bedrock-mantle.{region}.api.aws", *services]
    return texts(config.get("openai_base_url"), env.get("OPENAI_BASE_URL")) or ["api.openai.com"]
