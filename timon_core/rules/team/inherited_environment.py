"""What a process that Timon starts may see of Timon's own environment."""

from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase

from timon_core.rules.confinement import registries

_ALWAYS = """
    PATH HOME USER LOGNAME SHELL TERM TMPDIR TZ XDG_*
    LANG LANGUAGE LC_*
    HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY http_proxy https_proxy all_proxy no_proxy
    SSL_CERT_FILE SSL_CERT_DIR CURL_CA_BUNDLE REQUESTS_CA_BUNDLE NODE_EXTRA_CA_CERTS PIP_CERT
    SSH_AUTH_SOCK GNUPGHOME
    GIT_SSL_CAINFO GIT_AUTHOR_NAME GIT_AUTHOR_EMAIL GIT_COMMITTER_NAME GIT_COMMITTER_EMAIL
    GIT_CONFIG_GLOBAL GIT_CONFIG_SYSTEM GIT_CONFIG_NOSYSTEM
""".split()  # noqa: SIM905
# Lists of folders in which a program looks for code.
SEARCH_PATHS = ("PATH", "PYTHONPATH", "MYPYPATH", "NODE_PATH", "RUBYLIB", "PERL5LIB", "CLASSPATH")


def allowed(environ: Mapping[str, str], extra: Iterable[str]) -> dict[str, str]:
    """An allow list, so that a secret in Timon's environment is not in every agent's.

    `TIMON_*` never passes: it could hold a person's token.
    """
    patterns = [*_ALWAYS, *registries.VARIABLES, *extra]
    return {
        name: value
        for name, value in environ.items()
        if any(fnmatchcase(name, pattern) for pattern in patterns) and not name.startswith("TIMON_")
    }
