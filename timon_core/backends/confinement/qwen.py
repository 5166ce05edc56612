"""What a confined Qwen Code needs."""

from collections.abc import Mapping
from pathlib import Path

from timon_core.backends.confinement.files import (
    inside,
    read_commented,
    table,
    texts,
    with_link_targets,
)
from timon_core.backends.driver import state_folder
from timon_core.rules.confinement.policy import Needs

_SETTINGS = ".env QWEN.md agents commands extensions skills"
_HOSTS = ("chat.qwen.ai", "portal.qwen.ai", "dashscope.aliyuncs.com", "dashscope-intl.aliyuncs.com")


def folder() -> Path:
    return state_folder("QWEN_HOME", ".qwen")


def needs(env: Mapping[str, str]) -> Needs:
    settings = read_commented(file := folder() / "settings.json")
    providers = [each for each in table(settings, "modelProviders").values() if type(each) is list]
    models = [table(settings, "security", "auth"), *(table(m) for each in providers for m in each)]
    own = texts(env.get("OPENAI_BASE_URL"), *(each.get("baseUrl") for each in models))
    return Needs(
        sign_in=[folder() / "oauth_creds.json"],
        settings=with_link_targets(inside(folder(), _SETTINGS)),
        # It rewrites its settings when it starts.
        copies={file: file.read_text("utf-8")} if settings else {},
        hosts=own or _HOSTS,
        unmentioned=["*.rum.aliyuncs.com"],
    )
