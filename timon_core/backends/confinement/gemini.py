"""What a confined Gemini CLI needs."""

from collections.abc import Mapping
from pathlib import Path

from timon_core.backends.confinement.claude import vertex_hosts
from timon_core.backends.confinement.files import inside, texts, with_link_targets
from timon_core.backends.driver import state_folder
from timon_core.rules.confinement.policy import Needs

_SETTINGS = "settings.json .env google_accounts.json *.md agents commands extensions skills"
_HOSTS = ("generativelanguage", "cloudcode-pa", "oauth2", "www")
_ENDPOINTS = ("GOOGLE_GEMINI_BASE_URL", "GOOGLE_VERTEX_BASE_URL")


def folder() -> Path:
    return state_folder("GEMINI_CLI_HOME", "", ".gemini")


def needs(env: Mapping[str, str]) -> Needs:
    hosts = texts(*map(env.get, _ENDPOINTS)) or [f"{each}.googleapis.com" for each in _HOSTS]
    if location := env.get("GOOGLE_CLOUD_LOCATION"):
        hosts += vertex_hosts(location)
    return Needs(
        sign_in=[folder() / "oauth_creds.json"],
        settings=with_link_targets(inside(folder(), _SETTINGS)),
        hosts=hosts,
        unmentioned=["play.googleapis.com"],
    )
