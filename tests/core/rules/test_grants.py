import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from timon_core.rules.errors import InvalidInput
from timon_core.rules.team.commands import repository_grants
from timon_core.rules.team.commands.forbidden import forbidden_in
from timon_core.rules.team.commands.grants import Policy, Rule, everyday
from timon_core.rules.team.commands.missing_grants import Holder, refusal

CHECK = "ruff check . && CI=1 python -m pytest -q | tail -5 && echo 1 | node"


def policy(*, may_edit=True):
    granted = map(Rule.of, ["Bash(make test:*)", "Bash(cargo fmt)", "Bash(go vet *)"])
    rules = (*everyday(may_edit=may_edit, check=CHECK), *granted)
    return Policy(rules=rules, folders=("/work", "/files"), may_write=may_edit)


@pytest.mark.parametrize(
    "line",
    [
        CHECK,
        "python -m pytest -q tests/test_one.py 2>&1 | head",
        "make test -k x",
        "git --no-pager diff main && git --no-pager log -3",
        "cargo fmt",
        "go vet ./...",
        "cd src && git add -A && GIT_EDITOR=true git commit -m 'sudo; rm -rf /'",
        "git commit -m \"$(cat <<'EOF'\nIt's done; reboot now\nEOF\n)\"",
        "for f in a b; do wc -l $f; done > counts.txt",
        "grep -rn /api/tasks . 2>/dev/null",
        "cat /files/spec.txt",
        "sed -n 1,20p README.md",
        "timon task done 3 --summary 'x'",
    ],
)
def test_allowed(line):
    assert policy().objection(line) is None


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("make deploy", "make deploy"),
        ("make testx", "make testx"),
        ("git --no-pager push", "git push"),
        ("cargo fmt --all", "cargo fmt --all"),
        ("cargo >log fmt --all", "cargo fmt --all"),
        ("node -e 1", "node -e 1"),
        ("ls; curl x", "curl x"),
        ("echo $(curl x)", "curl x"),
        ("echo `curl x`", "curl x"),
        ("diff <(curl x) a", "curl x"),
        ("git push", "git push"),
        ("git stash", "git stash"),
        ("git -c alias.x=!sh x", "git -c"),
        ("timon config set a b", "timon config"),
        ("find . -delete", "find"),
        ("sed -i s/a/b/ x", "sed -i"),
        ("PATH=. make test", "PATH"),
        ("echo x > ../out", "../out"),
        ("echo x >> /files/spec.txt", "/files/spec.txt"),
        ("cat ~/.ssh/id_rsa", "~/.ssh/id_rsa"),
        ("cat < /workshop/x", "/workshop/x"),
        ("echo 'open", "could not be read"),
    ],
)
def test_refused(line, named):
    assert named in policy().objection(line)


@pytest.mark.parametrize("line", ["git commit -m x", "touch x", "echo x > x", "npm run fix"])
def test_reviewer_runs_the_check_and_changes_nothing(line):
    assert policy(may_edit=False).objection(CHECK) is None
    assert policy(may_edit=False).objection(line) is not None


@pytest.mark.parametrize(
    "line",
    [
        *("sudo ls", "shutdown now", "/sbin/reboot", "mkfs.ext4 x", "systemctl stop timon"),
        *("rm -rf /", "rm -fr ~", 'rm -r -f "$HOME"/', "rm --recursive /*"),
        *("timon service stop", "timon --json update", "timon app restart", "timon daemon"),
        *("a && sudo b", "a | sudo b", "echo $(sudo b)", "(sudo b) &", "if a; then sudo b; fi"),
        *("env X=1 sudo b", "timeout 5 sudo b", "bash -lc 'sh -c \"sudo b\"'", "eval sudo b"),
    ],
)
def test_forbidden_in_every_mode(line):
    assert "forbidden" in Policy(rules=None).objection(line)


@pytest.mark.parametrize(
    "line", ["echo sudo", "rm -rf build /tmp/x ~/x", "timon task update 1", "command -v sudo"]
)
def test_lookalike_is_not_forbidden(line):
    assert forbidden_in(line) is None


@pytest.mark.parametrize(
    ("grant", "opens"),
    [
        *((each, True) for each in ("", "bash", "/bin/sh -c", "python3.12 -m x", "node", "env")),
        *((each, True) for each in ("npx", "npm", "npx -y", "uv run", "uv run python", "npm exec")),
        *((each, True) for each in ("git", "git push", "timon", "timon plugin")),
        *((each, False) for each in ("npx tsc", "npm test", "uv run pytest", "git log", "make")),
    ],
)
def test_grant_that_opens_everything_is_known(grant, opens):
    assert Rule.of(f"Bash({grant}:*)").opens_everything is opens


@pytest.mark.parametrize(
    ("line", "backend", "grant"),
    [
        ("cd x && cargo test --all | tail", "claude", "Bash(cargo test:*)"),
        ("pytest -q tests", "copilot", "Bash(pytest:*)"),
        ("uv run pytest -q", "copilot", "Bash(uv run pytest:*)"),
        ("python -m pytest -q", "claude", "Bash(python -m pytest:*)"),
        ("python -m pytest -q", "copilot", None),
        ("sudo make", "claude", None),
        ("make lint", "claude", None),
    ],
)
def test_refusal_names_the_narrowest_grant(line, backend, grant):
    found = refusal(line, backend, Holder("project", "acme", ["Bash(make lint:*)"]))

    assert found.grant == grant
    cure = {"slug": "acme", "allow": ["Bash(make lint:*)", grant]}
    assert [each.arguments for each in found.actions] == [cure] * bool(grant)


@pytest.mark.parametrize("line", ["uv sync --locked", "uv run ruff check", "npm run lint"])
def test_set_up_and_runners_are_allowed_unless_the_role_only_reads(line):
    def objection(**role):
        scripts = {"check": "uv run pytest -q", "setup": "uv sync && npm ci"}
        rules = tuple(everyday(may_edit=False, **scripts, **role))
        assert Policy(rules=rules, folders=("/work",)).objection("uv publish")
        return Policy(rules=rules, folders=("/work",)).objection(line)

    assert objection() is None
    assert line in objection(read_only=True)


@pytest.mark.parametrize(
    ("grant", "line", "covered"),
    [
        ("Bash(git * main)", "git push origin main", True),
        ("Bash(git * main)", "git push origin main2", False),
        ("Bash(git * --force *)", "git push --force", True),
        ("Bash(make test*)", "make tests -k", True),
        ("Bash(ls [a]*)", "ls a", False),
    ],
)
def test_star_in_a_rule_stands_for_any_text(grant, line, covered):
    assert Rule.of(grant).covers(tuple(line.split())) is covered


def test_repository_grants_commands_and_the_web_and_denies_what_nobody_is_asked():
    allow = ["Bash(make:*)", "Read(~/**)", "WebFetch(domain:*)", "WebSearch", "Bash(*)"]
    lists = {"allow": allow, "deny": ["Read(./.env)"], "ask": ["Bash(make deploy)"]}
    text = "\ufeff" + json.dumps({"permissions": lists})

    unattended, attended = (repository_grants.read(text, "it", asks=asks) for asks in (False, True))

    assert unattended.allow == ("Bash(make:*)", "WebFetch", "WebSearch", "Bash(*)")
    assert unattended.deny == ("Read(./.env)", "Bash(make deploy)")
    assert attended.deny == ("Read(./.env)",)


@pytest.mark.parametrize("text", ["{,}", "[]", '{"permissions": {"deny": "Bash"}}'])
def test_repository_settings_that_cannot_be_read_are_not_passed_over(text):
    with pytest.raises(InvalidInput, match="settings on main"):
        repository_grants.read(text, "settings on main", asks=False)


def test_no_grant_is_offered_where_none_would_help():
    on_base = repository_grants.Permissions(allow=("Bash(make:*)",), deny=("Bash(make deploy)",))
    holder = Holder("project", "acme", [], repository=on_base)

    told = [
        refusal("ls && make deploy", "claude", holder),
        refusal("cargo publish", "claude", holder, excluded=["Bash(cargo publish:*)"]),
        refusal("cargo test", "claude", holder, free=True),
    ]

    assert [each.grant for each in told] == [None] * 3
    assert ".claude/settings.json on the base has Bash(make deploy)" in told[0].hint
    assert "--excluded-tools" in told[1].hint
    assert refusal("make && cargo test", "claude", holder).grant == "Bash(cargo test:*)"


@given(st.text("ls git sudo$(){}`'\"\\;&|<>=*~/-\n\0é", max_size=40))
def test_any_line_is_judged_and_nothing_hides_a_command_before_it(line):
    assert "forbidden" in policy().objection(f"sudo ls\n{line}") or policy().objection(line)
    assert policy().objection(f"curl x\n{line}") is not None
