"""Paths that only a person may let change: CI, hooks and those that the project names."""

import re
from collections.abc import Sequence
from posixpath import normpath

from timon_core.rules.delivery.guards.change import listed
from timon_core.rules.delivery.guards.flags import Flag, FlagCode
from timon_core.rules.delivery.guards.globs import literal, verdict
from timon_core.rules.delivery.guards.policy import Policy

_CI = re.compile(
    r"""(\.(github|gitea|forgejo)/(workflows|actions)|\.gitlab/ci|\.gitlab-ci|\.ci|\.circleci
        |\.buildkite|\.woodpecker|\.azure-pipelines|\.azuredevops/pipelines|\.builds|\.semaphore
        |\.teamcity|\.tekton|\.?zuul\.d)/.*(?<!\.md)
    |(\.travis|\.drone|\.woodpecker|\.cirrus|\.?appveyor|\.?zuul|\.build|bitbucket-pipelines
        |bitrise|codemagic|wercker)\.ya?ml
    |\.(drone|cirrus)\.(star|jsonnet)
    |(.*/)?([^/]*\.gitlab-ci|\.?azure-pipelines[^/]*|cloudbuild|buildspec)\.ya?ml
    |(.*/)?Jenkinsfile[^/]*""",
    re.VERBOSE | re.DOTALL,
)
_HOOKS = re.compile(
    r"""(.*/)?((\.husky|\.githooks|\.git-hooks|\.lefthook)/.*(?<!\.md)
    |\.pre-commit-config\.ya?ml|prek\.toml|\.overcommit\.yml|\.huskyrc[^/]*|husky\.config\.c?js
    |\.?lefthook(-local)?\.(ya?ml|toml|json)|\.?simple-git-hooks\.(json|c?js))""",
    re.VERBOSE | re.DOTALL,
)


def flags(paths: Sequence[str], policy: Policy, hooks_folder: str | None = None) -> list[Flag]:
    """`hooks_folder` is core.hooksPath from the repository's top, if it lies inside."""
    globs = (normpath(literal(policy.prefix) + glob.lstrip("/")) for glob in policy.protect)
    protected = "\n".join("/**" if glob == "." else f"/{glob}" for glob in globs)

    def is_hook(path: str) -> bool:
        if hooks_folder == ".":  # Hooks then lie among the other files.
            return bool(re.fullmatch(r"(pre|post|prepare)-[a-z-]+|commit-msg", path))
        return bool(hooks_folder) and f"{path}/".startswith(f"{hooks_folder}/")

    found: list[tuple[FlagCode, str, list[str]]] = [
        ("ci_changed", "what CI runs", [path for path in paths if _CI.fullmatch(path)]),
        ("hooks_changed", "git's hooks", [p for p in paths if _HOOKS.fullmatch(p) or is_hook(p)]),
        ("protected_path", "a protected path", [p for p in paths if verdict(protected, p)]),
    ]
    return [
        Flag(code=code, message=f"The change touches {what}: {listed(hit)}.", paths=tuple(hit))
        for code, what, hit in found
        if hit
    ]
