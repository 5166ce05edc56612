"""The package registries that every confined process reaches, and the mirrors that stand in."""

import re

PUBLIC = """
    pypi.org files.pythonhosted.org conda.anaconda.org repo.anaconda.com
    registry.npmjs.org registry.yarnpkg.com repo.yarnpkg.com jsr.io npm.jsr.io
    crates.io index.crates.io static.crates.io proxy.golang.org sum.golang.org
    repo.maven.apache.org repo1.maven.org plugins.gradle.org plugins-artifacts.gradle.org
    rubygems.org index.rubygems.org api.nuget.org repo.packagist.org repo.hex.pm builds.hex.pm
    pub.dev
""".split()  # noqa: SIM905
VARIABLES = """
    PIP_INDEX_URL PIP_EXTRA_INDEX_URL PIP_TRUSTED_HOST UV_INDEX UV_DEFAULT_INDEX UV_INDEX_URL
    UV_EXTRA_INDEX_URL UV_NATIVE_TLS NPM_CONFIG_REGISTRY npm_config_registry YARN_REGISTRY
    YARN_NPM_REGISTRY_SERVER COREPACK_NPM_REGISTRY GOPROXY GOSUMDB
""".split()  # noqa: SIM905
# Below the user's home, and below XDG_CONFIG_HOME where they start with `.config`.
USER_FILES = """
    .npmrc .yarnrc .yarnrc.yml .bunfig.toml .config/pnpm/rc .config/pip/pip.conf .pip/pip.conf
    .config/uv/uv.toml .config/pypoetry/config.toml .config/pdm/config.toml .condarc
    .cargo/config.toml .config/go/env .m2/settings.xml .gemrc
""".split()  # noqa: SIM905
SYSTEM_FILES = ("/etc/pip.conf", "/etc/xdg/pip/pip.conf", "/etc/uv/uv.toml", "/etc/npmrc")
PROJECT_FILES = """
    .npmrc .yarnrc .yarnrc.yml bunfig.toml uv.toml pyproject.toml Pipfile requirements*.txt
    .cargo/config.toml Gemfile
""".split()  # noqa: SIM905

_URL = re.compile(r"https?://[^\s\"'<>,|\]]+(?:\](?::\d+)?)?")
_COMMENT = re.compile(r"(?m)^\s*[#;].*|<!--(?s:.*?)-->")
# A setting's value may go on over indented lines.
_REGISTRY = re.compile(
    r"""(?imx)(?: ^\s* ["']? (?:[@\w.-]+:)?
            (?: -i | --(?:extra-)?index-url | (?:extra[-_])?index(?:[-_]url)? | (?:--)?find[-_]links
              | registry | npmRegistryServer | url | source | goproxy | :sources: | \w*channel\w* )
            (?![\w-]) | <url> )
        .* (?: \n [ \t]* (?:-[ ])? ["']? https?:// .* )*"""
)
_PROXY = re.compile(r"""(?im)^\s*(?:https?[-_]?)?proxy\s*[=: ]\s*["']?(http[^\s"']+).*\n?""")
_CERTIFICATES = re.compile(r"""(?im)^\s*(?:cafile|cert|cainfo)\s*=\s*["']?([~/][^"'\r\n]*)""")
# With these an agent could publish in the user's name.
_PUBLIC_SIGN_IN = re.compile(
    r"(?im)^(?:\s*//registry\.(?:npmjs\.org|yarnpkg\.com)/|\s*_(?:auth|password)|npmAuth).*\n?"
)


def urls_in(text: str) -> list[str]:
    return _URL.findall(text)


def mirrors_in(settings: str) -> list[str]:
    """From a package manager's settings, in any of their formats."""
    named = _REGISTRY.findall(_COMMENT.sub("", settings))
    return [url for setting in named for url in urls_in(setting)]


def proxy_in(settings: str) -> str | None:
    found = _PROXY.search(settings)
    return found[1] if found else None


def certificates_in(settings: str) -> list[str]:
    return [path.strip() for path in _CERTIFICATES.findall(settings)]


def for_confined(name: str, settings: str) -> str | None:
    """A user's file as a confined process gets it. Timon's proxy goes through theirs."""
    if name.endswith(".xml") and not mirrors_in(settings):  # Then it is there for its passwords.
        return None
    return _PUBLIC_SIGN_IN.sub("", _PROXY.sub("", settings))
