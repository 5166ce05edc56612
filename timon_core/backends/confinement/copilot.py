"""What a confined Copilot needs. Its `config.json` may hold a token, and is never read here."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from timon_core.backends.confinement.files import inside, read_commented, texts, with_link_targets
from timon_core.backends.driver import state_folder
from timon_core.rules.confinement.policy import Needs

# Its token does not expire, so nothing has to be written back.
_SETTINGS = """
    config.json settings.json providers.json lsp-config.json *.md
    agents hooks installed-plugins instructions skills
"""
_ENDPOINTS = ("COPILOT_PROVIDER_BASE_URL", "COPILOT_API_URL", "COPILOT_DEBUG_GITHUB_API_URL")


def folder() -> Path:
    return state_folder("COPILOT_HOME", ".copilot")


def providers(env: Mapping[str, str]) -> dict[str, Any]:
    return read_commented(_providers_file(env))


def _providers_file(env: Mapping[str, str]) -> Path:
    return Path(env.get("COPILOT_PROVIDERS_CONFIG") or folder() / "providers.json")


def needs(env: Mapping[str, str]) -> Needs:
    home = folder()
    hosts = [*texts(*map(env.get, _ENDPOINTS)), *_base_urls(providers(env))]
    if not env.get("COPILOT_PROVIDER_BASE_URL"):
        host = env.get("COPILOT_GH_HOST") or env.get("GH_HOST") or "github.com"
        host = host.removeprefix("https://").rstrip("/")
        on_github = host == "github.com"
        hosts += ["api.github.com", "*.githubcopilot.com"] if on_github else [host, f"*.{host}"]
    shared = Path.home() / ".agents/skills"
    return Needs(
        settings=with_link_targets([*inside(home, _SETTINGS), _providers_file(env), shared]),
        hosts=hosts,
        unmentioned=["*.githubcopilot.com", "*.exp-tas.com"],
    )


def _base_urls(value: object) -> Iterator[str]:
    if isinstance(value, dict):
        yield from texts(value.get("baseUrl"))
        value = [*value.values()]
    for each in value if isinstance(value, list) else ():
        yield from _base_urls(each)
