"""The user's settings for git and package managers, as far as a confined process gets them."""

import contextlib
import os
import re
from collections.abc import Mapping
from pathlib import Path

from attrs import Factory, define

from timon_core.host.delivery.git.commands import Git
from timon_core.rules.confinement import registries, variables

# How git signs in, and what it has already read for us.
_WITHHELD = re.compile(
    r"(credential|url|sendemail|imap|include|includeif|maintenance)\..*"
    r"|http\.(.*\.)?(extraheader|proxy|cookiefile|sslkey)|core\.(fsmonitor|sshcommand|askpass)"
    r"|.*\.[^.]*(token|pass|secret)[^.]*"
)
_NAMES_A_FILE = re.compile(
    r"core\.(excludesfile|attributesfile)|commit\.template|blame\.ignorerevsfile"
    r"|init\.templatedir|http\.sslcainfo|gpg\.ssh\.allowedsignersfile"
)
_NAMES_A_PROGRAM = re.compile(
    r"filter\..*\.(clean|smudge|process)|diff\..*\.textconv|merge\..*\.driver"
)
_WORD = re.compile(r"""'([^']+)'|"([^"]+)"|(\S+)""")


@define
class UserSettings:
    copies: dict[str, str] = Factory(dict)  # By their paths.
    files: list[str] = Factory(list)  # That they name.
    mirrors: list[str] = Factory(list)
    proxy: str | None = None
    programs: list[str] = Factory(list)  # That git runs.
    overrides: dict[str, str] = Factory(dict)  # Of git's settings, the repository's too.
    hooks: str | None = None


def of_git(folder: Path, user_home: str) -> UserSettings:
    """As they hold in that folder, in one file."""
    config = os.environ.get("XDG_CONFIG_HOME") or f"{user_home}/.config"
    found = UserSettings(files=[f"{config}/git/ignore", f"{config}/git/attributes"])
    listed = Git(folder).attempt("config", "--list", "--show-scope", "--show-origin", "-z").out
    fields, lines, keys = iter(listed.split("\0")), [], []
    for scope, origin, entry in zip(fields, fields, fields, strict=False):
        key, has_value, value = entry.partition("\n")
        if scope == "command":
            continue
        keys += [key]
        if _NAMES_A_PROGRAM.fullmatch(key):
            words = map("".join, _WORD.findall(value))
            found.programs += (os.path.expanduser(re.sub(r"^\$\{?HOME\}?", "~", w)) for w in words)
        if key == "core.hookspath":
            found.hooks = os.path.expanduser(value)
        if _NAMES_A_FILE.fullmatch(key) and value.startswith(("/", "~")):
            found.files += [os.path.expanduser(value)]
        # A repository's own file may include one of the user's.
        is_users = scope == "global" or (
            scope == "local" and origin.startswith(f"file:{user_home}")
        )
        if is_users and not origin.endswith(".git/config") and not _WITHHELD.fullmatch(key):
            lines += [_setting(key, value if has_value else "true")]
    found.overrides = variables.git_overrides(keys)
    found.copies[f"{user_home}/.gitconfig"] = "".join(lines)
    return found


def _setting(key: str, value: str) -> str:
    section, _, rest = key.partition(".")
    subsection, _, name = rest.rpartition(".")
    return f"[{section}{f' {_quoted(subsection)}' * bool(subsection)}]\n{name} = {_quoted(value)}\n"


def _quoted(text: str) -> str:
    return '"{}"'.format(text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n"))


def of_package_managers(env: Mapping[str, str], user_home: str) -> UserSettings:
    config = env.get("XDG_CONFIG_HOME") or f"{user_home}/.config"
    own = [
        config + name.removeprefix(".config")
        if name.startswith(".config/")
        else f"{user_home}/{name}"
        for name in registries.USER_FILES
    ]
    named = (env.get(name, "") for name in registries.VARIABLES)
    found = UserSettings(mirrors=[url for value in named for url in registries.urls_in(value)])
    for path in (*own, *registries.SYSTEM_FILES):
        with (
            contextlib.suppress(OSError),
            open(path, encoding="utf-8-sig", errors="replace") as file,
        ):
            text = file.read()
            found.mirrors += registries.mirrors_in(text)
            found.files += map(os.path.expanduser, registries.certificates_in(text))
            found.proxy = found.proxy or registries.proxy_in(text)
            if path in own and (copy := registries.for_confined(path, text)):
                found.copies[path] = copy
    # Before version 11, pnpm takes this only from a file, or from a variable that npm warns of.
    pnpm = f"{config}/pnpm/rc"
    found.copies[pnpm] = (
        f"{found.copies.get(pnpm, '')}\nstore-dir={variables.pnpm_store(user_home)}\n"
    )
    return found
