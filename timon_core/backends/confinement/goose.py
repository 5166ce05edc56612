"""What a confined Goose needs."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from timon_core.backends.confinement.files import inside, table, texts, with_link_targets
from timon_core.backends.driver import state_folder
from timon_core.rules.confinement.policy import Needs

_SETTINGS = "config.yaml secrets.yaml .goosehints *.md custom_providers recipes skills"
_PROVIDERS = {
    "anthropic": "api.anthropic.com",
    "google": "generativelanguage.googleapis.com",
    "openai": "api.openai.com",
    "openrouter": "openrouter.ai",
}


def folders() -> tuple[Path, Path, Path]:
    return (
        state_folder("XDG_CONFIG_HOME", ".config", "goose"),
        state_folder("XDG_DATA_HOME", ".local/share", "goose"),
        state_folder("XDG_STATE_HOME", ".local/state", "goose"),
    )


def needs(env: Mapping[str, str]) -> Needs:
    own = folders()[0]
    config = {**_read(own / "config.yaml"), **env}
    provider = str(config.get("GOOSE_PROVIDER") or config.get("active_provider"))
    return Needs(
        settings=with_link_targets(inside(own, _SETTINGS)),
        hosts=texts(config.get(f"{provider.upper()}_HOST") or _PROVIDERS.get(provider)),
    )


def _read(file: Path) -> dict[str, Any]:
    import yaml

    try:
        return table(yaml.safe_load(file.read_bytes()))
    except (OSError, yaml.YAMLError):
        return {}
