import pytest

from timon_core.rules.delivery.guards import protected_paths
from timon_core.rules.delivery.guards.policy import Policy

POLICY = Policy(prefix="apps/[web]/", protect=["db/", "./*.lock", "**/*.sql", "../../LICENSE"])


@pytest.mark.parametrize(
    ("path", "code"),
    [
        (".github/workflows/test.yml", "ci_changed"),
        (".github/actions/setup/action.yml", "ci_changed"),
        (".gitlab-ci.yml", "ci_changed"),
        (".circleci/config.yml", "ci_changed"),
        ("ci/Jenkinsfile", "ci_changed"),
        (".github/ISSUE_TEMPLATE/bug.yml", None),
        (".github/workflows/README.md", None),
        ("src/workflows/run.py", None),
        ("web/.husky/pre-commit", "hooks_changed"),
        (".pre-commit-config.yaml", "hooks_changed"),
        ("lefthook.yml", "hooks_changed"),
        ("tools/hooks/commit-msg", "hooks_changed"),
        ("src/hooks/useThing.ts", None),
        ("apps/[web]/db/deep/schema.py", "protected_path"),
        ("apps/[web]/yarn.lock", "protected_path"),
        ("apps/[web]/a/b/c.sql", "protected_path"),
        ("LICENSE", "protected_path"),
        ("apps/[web]/a/yarn.lock", None),
        ("apps/[web]/src/db/a.py", None),
        ("apps/w/db/a.py", None),
    ],
)
def test_path_is_held_under_its_code(path, code):
    flags = protected_paths.flags([path], POLICY, "tools/hooks")

    assert [(flag.code, flag.paths) for flag in flags] == ([(code, (path,))] if code else [])
