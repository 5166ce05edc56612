"""What a confined opencode needs."""

import functools
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from timon_core.backends.confinement.claude import vertex_hosts
from timon_core.backends.confinement.files import (
    commented_json,
    inside,
    read,
    read_commented,
    table,
    texts,
    with_link_targets,
)
from timon_core.backends.driver import state_folder
from timon_core.rules.confinement.policy import Needs

_CONFIGS = ("config.json", "opencode.json", "opencode.jsonc")
_MODEL_KEYS = ("model", "small_model")
_SHARED = (".claude/CLAUDE.md", ".claude/skills", ".agents/skills")
_VARIABLE = re.compile(r"\{env:(\w+)\}|\$\{(\w+)\}")
# For each provider the variable with its key, and its hosts. Most of these have no address in
# opencode's catalog, which supplies the others.
_PROVIDERS = {
    "anthropic": ("ANTHROPIC_API_KEY", "api.anthropic.com"),
    "openai": ("OPENAI_API_KEY", "api.openai.com chatgpt.com auth.openai.com"),
    "google": ("GOOGLE_GENERATIVE_AI_API_KEY", "generativelanguage.googleapis.com"),
    "github-copilot": ("", "api.github.com *.githubcopilot.com"),
    "openrouter": ("OPENROUTER_API_KEY", "openrouter.ai"),
    "xai": ("XAI_API_KEY", "api.x.ai"),
    "groq": ("GROQ_API_KEY", "api.groq.com"),
    "mistral": ("MISTRAL_API_KEY", "api.mistral.ai"),
    "cerebras": ("CEREBRAS_API_KEY", "api.cerebras.ai"),
    "cohere": ("COHERE_API_KEY", "api.cohere.com"),
    "deepinfra": ("DEEPINFRA_API_KEY", "api.deepinfra.com"),
    "togetherai": ("TOGETHER_API_KEY", "api.together.xyz"),
    "vercel": ("AI_GATEWAY_API_KEY", "ai-gateway.vercel.sh"),
    "azure": ("AZURE_API_KEY", "${AZURE_RESOURCE_NAME}.openai.azure.com"),
    "amazon-bedrock": ("AWS_BEARER_TOKEN_BEDROCK", "bedrock-runtime.${AWS_REGION}.amazonaws.com"),
    "google-vertex": ("GOOGLE_VERTEX_PROJECT", " ".join(vertex_hosts("${GOOGLE_VERTEX_LOCATION}"))),
}


def folders() -> tuple[Path, Path]:
    data = state_folder("XDG_DATA_HOME", ".local/share", "opencode")
    return data, state_folder("XDG_STATE_HOME", ".local/state", "opencode")


def needs(env: Mapping[str, str]) -> Needs:
    data, state = folders()
    own = [state_folder("XDG_CONFIG_HOME", ".config", "opencode"), Path.home() / ".opencode"]
    own += map(Path, texts(env.get("OPENCODE_CONFIG_DIR")))
    named = [*map(Path, texts(env.get("OPENCODE_CONFIG")))]
    configs = [*map(read_commented, [*(each / name for each in own for name in _CONFIGS), *named])]
    configs += [commented_json(env.get("OPENCODE_CONFIG_CONTENT", ""))]
    addresses = (
        _VARIABLE.sub(lambda name: env.get(name[1] or name[2]) or name[0], address)
        for address in _addresses(configs, read(data / "auth.json"), env)
    )
    # It fails if it cannot write a `.gitignore` that such a folder lacks.
    shown = [f for each in own for f in ([each] if inside(each, ".gitignore") else each.glob("*"))]
    last_model = state / "model.json"
    return Needs(
        sign_in=[data / "auth.json"],
        settings=with_link_targets([*shown, *named, *(Path.home() / each for each in _SHARED)]),
        copies={last_model: last_model.read_text("utf-8")} if last_model.is_file() else {},
        hosts=[*dict.fromkeys(each for each in addresses if "{" not in each)],
    )


def _addresses(
    configs: list[dict[str, Any]], signed_in: dict[str, Any], env: Mapping[str, str]
) -> Iterator[str]:
    """Of every provider that is set up, since a task may name a model of any."""
    yield "opencode.ai"
    yield env.get("OPENCODE_MODELS_URL") or "models.opencode.ai"
    known = _catalog() | {
        name: ([variable], hosts.split()) for name, (variable, hosts) in _PROVIDERS.items()
    }
    used = {name for name, (variables, _) in known.items() if any(map(env.get, variables))}
    used |= signed_in.keys()
    moved: set[str] = set()
    for config in configs:
        used |= {model.partition("/")[0] for model in texts(*map(config.get, _MODEL_KEYS))}
        for name, provider in table(config, "provider").items():
            options = table(provider, "options")
            own = texts(options.get("baseURL"), options.get("endpoint"), table(provider).get("api"))
            yield from own
            (moved if own else used).add(name)
    for name in sorted(used - moved):
        # A company's own sign-in goes by its URL.
        yield from [name] if "://" in name else known.get(name, ([], []))[1]


def _catalog() -> dict[str, tuple[list[str], list[str]]]:
    file = state_folder("XDG_CACHE_HOME", ".cache", "opencode") / "models.json"
    return _read_catalog(file, file.stat().st_mtime_ns) if file.is_file() else {}


@functools.lru_cache(1)  # It has several megabytes.
def _read_catalog(file: Path, _changed: int) -> dict[str, tuple[list[str], list[str]]]:
    providers = {name: table(provider) for name, provider in read(file).items()}
    return {
        name: (texts(*(provider.get("env") or ())), texts(provider.get("api")))
        for name, provider in providers.items()
    }
