"""The programs that a confined process may run, where they lie in a hidden place."""

import contextlib
import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from pathlib import Path

from timon_core.rules.confinement.mounts import above

# Below the user's home. The PATH alone leads to the shims of these, and not to what they start.
_STORES = """
    .nvm .fnm .volta .nodenv .deno/bin .bun/bin .bun/install/global .pyenv .rye/py .rye/self
    .rustup .cargo/bin .sdkman .jenv .jdks .asdf .rbenv .rvm .rubies .goenv .ghcup .opam .dotnet
    .pixi/envs .proto/tools .nix-profile .tool-versions .python-version .nvmrc .node-version
    .local/lib .local/pipx .local/share/fnm .local/share/gem .local/share/mise .local/share/pipx
    .local/share/pnpm/global .local/share/pnpm/.tools .local/share/uv/python .local/share/uv/tools
    .config/mise .config/husky .huskyrc .cache/pre-commit
""".split()  # noqa: SIM905
_VARIABLES = """
    JAVA_HOME GOROOT RUSTUP_HOME PYENV_ROOT NVM_DIR VOLTA_HOME ASDF_DATA_DIR MISE_DATA_DIR
    UV_PYTHON_INSTALL_DIR VIRTUAL_ENV CONDA_PREFIX SSL_CERT_FILE SSL_CERT_DIR CURL_CA_BUNDLE
    REQUESTS_CA_BUNDLE NODE_EXTRA_CA_CERTS PIP_CERT GIT_SSL_CAINFO GIT_CONFIG_SYSTEM
""".split()  # noqa: SIM905
_SYSTEM = ("/usr/bin", "/usr/sbin", "/bin", "/sbin")
_MOST_LINKS = 10

_TOP = Path(__file__).parents[3]
VIRTUAL_ENVIRONMENT = [sys.prefix] if sys.prefix != sys.base_prefix else []
# Whoever could change Timon's own code would not stay confined.
TIMON = (*VIRTUAL_ENVIRONMENT, sys.base_prefix, *map(str, _TOP.glob("timon_*/")))


def usual_places(env: Mapping[str, str], user_home: str) -> list[str]:
    """The version managers' stores, and what variables name."""
    named = (path for name in _VARIABLES for path in env.get(name, "").split(os.pathsep))
    return [
        *(f"{user_home}/{store}" for store in _STORES),
        *(path for path in named if path.startswith("/")),
    ]


def on_path(folders: Iterable[str], user_home: str) -> Iterator[str]:
    """These folders of programs, with the installations that they and their links belong to."""
    for folder in folders:
        if folder not in _SYSTEM:
            with contextlib.suppress(OSError):
                yield from _of_folder(folder, os.stat(folder).st_mtime_ns, user_home)


@lru_cache(maxsize=256)
def _of_folder(folder: str, _changed: int, user_home: str) -> list[str]:
    with os.scandir(folder) as entries:
        links = [entry.path for entry in entries if entry.is_symlink()]
    found = (place for link in links for place in of_program(link, user_home))
    return [*dict.fromkeys([_installation(folder, user_home) or folder, *found])]


def of_program(path: str, user_home: str) -> Iterator[str]:
    """Each stop on the way through its links, with what is installed around it."""
    for _ in range(_MOST_LINKS):
        yield _installation(os.path.dirname(path), user_home) or path
        if not os.path.islink(path):
            return
        path = os.path.normpath(Path(path).parent.resolve() / os.readlink(path))


def _installation(folder: str, user_home: str) -> str | None:
    """All that a program in this folder may load. A home or a checkout is no installation."""
    if "/node_modules/" in f"{folder}/":
        return f"{folder.partition('/node_modules')[0]}/node_modules"
    prefix = next(above(folder), "/")
    if os.path.basename(folder) not in ("bin", "sbin", "condabin", "libexec"):
        return None
    if prefix in (user_home, f"{user_home}/.local") or os.path.lexists(f"{prefix}/.git"):
        return None
    return prefix if any(os.path.isdir(f"{prefix}/{each}") for each in ("lib", "libexec")) else None
