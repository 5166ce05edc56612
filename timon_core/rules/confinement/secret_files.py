"""Which of a checkout's files are kept from confined processes, going by their names."""

import re
from fnmatch import translate
from functools import cache

_SECRETS = """
    .env .env.* .env-* .env_* *.env .envrc .dev.vars .netrc .npmrc .pypirc .pgpass .htpasswd
    .git-credentials .vault-token .vault_pass* .aws .ssh .gnupg .kube *kubeconfig* .mcp.json
    id_rsa* id_dsa* id_ecdsa* id_ed25519* *.pem *.key *.p8 *.p12 *.pfx *.jks *.keystore *.kdbx
    *.tfvars *.tfstate *.tfstate.* *secret* *credential* *password* *service?account*.json
    *serviceaccount*.json token token.* tokens.json *.token auth.json local_settings.py
    *.local.json *.local.y*ml *.local.toml local.settings.json local.properties database.yml
""".split()  # noqa: SIM905
_BUILT = re.compile(r".*\.(py[co]|so|o|class|map|egg-info)")
# What lies in these was installed or built, and holds names such as `secrets.py` and `cacert.pem`.
_NOT_SEARCHED = re.compile(
    r"node_modules|vendor|target|build|dist|out|deps|_build|Pods|__pycache__|.*[._]cache|"
    r"\.(git|tox|nox|next|nuxt|gradle|terraform|yarn|turbo|hypothesis|pixi|conda)"
)

# In a user's checkout, these name what their own agent CLI, editor or shell runs.
RUN_AS_THE_USER = """
    .claude .codex .opencode .mcp.json opencode.json opencode.jsonc .github/hooks .github/copilot
    .vscode .idea .envrc .husky .githooks .pre-commit-config.yaml lefthook.yml
""".split()  # noqa: SIM905
# Only what exists can be made read-only, so these are made. Git shows no empty folder.
SETTINGS_FOLDERS = (".claude", ".codex")


@cache
def _secret() -> re.Pattern[str]:
    """Built on first use, since every command imports this file."""
    return re.compile("|".join(map(translate, _SECRETS)))


def is_secret(name: str) -> bool:
    return bool(_secret().match(name.lower())) and not _BUILT.fullmatch(name)


def is_searched(folder_name: str) -> bool:
    return not _NOT_SEARCHED.fullmatch(folder_name)
