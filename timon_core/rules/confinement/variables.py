"""The environment inside the wall."""

import re
from collections.abc import Mapping, Sequence

from timon_core.rules.confinement.network import PROXY_PORT

_PROXY = f"http://127.0.0.1:{PROXY_PORT}"
_PROXIES = {"http_proxy": _PROXY, "https_proxy": _PROXY, "no_proxy": "localhost,127.0.0.1,::1"}
_OF_PROXIES = (*_PROXIES, "all_proxy")
_JAVA = " ".join(
    [
        *(
            f"-D{each}.proxyHost=127.0.0.1 -D{each}.proxyPort={PROXY_PORT}"
            for each in ("http", "https")
        ),
        "-Daether.connector.http.useSystemProperties=true",
    ]
)
# For where the machine's own settings name a proxy, which would win over the usual variables.
OVERRIDING = {"PIP_PROXY": _PROXY, "npm_config_proxy": _PROXY, "npm_config_https_proxy": _PROXY}
_LEAD_OUTSIDE = ("DBUS_SESSION_BUS_ADDRESS", "GIT_CONFIG_GLOBAL", "XDG_CACHE_HOME")


def inside(env: Mapping[str, str], user_home: str, *, ssh_agent: bool) -> dict[str, str]:
    closed = (*_LEAD_OUTSIDE, *["SSH_AUTH_SOCK"] * (not ssh_agent))
    return {
        # A cache and a checkout are two mounts, so no file can be linked from one to the other.
        "UV_LINK_MODE": "copy",
        "pnpm_config_store_dir": pnpm_store(user_home),
        "UV_TOOL_DIR": f"{user_home}/.cache/uv-tools",  # `uvx` writes there.
        **{k: v for k, v in env.items() if k not in closed and k.lower() not in _OF_PROXIES},
        "TIMON_CONFINED": "1",
        **_PROXIES,
        **{name.upper(): value for name, value in _PROXIES.items()},
        # For those that would not look at the usual ones.
        "NODE_USE_ENV_PROXY": "1",
        "YARN_HTTP_PROXY": _PROXY,
        "YARN_HTTPS_PROXY": _PROXY,
        **{name: f"{env.get(name, '')} {_JAVA}".lstrip() for name in ("MAVEN_OPTS", "GRADLE_OPTS")},
    }


def git_overrides(keys: Sequence[str]) -> dict[str, str]:
    """The variable that changes git's settings inside, given the keys that the user has set."""
    # No key is inside. Timon signs these commits when it collects them.
    settings = ["commit.gpgsign=false"] * ("commit.gpgsign" in keys)
    # A filter that fails for the wall would be passed over, and the unfiltered file would land.
    for name in dict.fromkeys(key[:-6] for key in keys if re.fullmatch(r"filter\..*\.clean", key)):
        settings += [f"{name}.required=true"]
        settings += [f"{name}.smudge=cat"] * (f"{name}.smudge" not in keys)
    quoted = " ".join("'{}'".format(each.replace("'", "'\\''")) for each in settings)
    return {"GIT_CONFIG_PARAMETERS": quoted} if settings else {}


def pnpm_store(user_home: str) -> str:
    """Left to itself, pnpm would make one in the checkout."""
    return f"{user_home}/.cache/pnpm-store"


def users_proxies(env: Mapping[str, str], configured: str | None) -> dict[str, str]:
    """As `urllib` names them. `configured` is from a package manager's settings."""
    named = {name: env.get(name) or env.get(name.upper()) for name in _OF_PROXIES}
    general = named["all_proxy"] or configured
    found = {scheme: named[f"{scheme}_proxy"] or general for scheme in ("http", "https")}
    return {key: value for key, value in (found | {"no": named["no_proxy"]}).items() if value}
