import json

import pytest

from timon_core.rules.team.agents import BUILT_IN_BACKENDS, Backend
from timon_core.rules.team.guesses import machine, repository
from timon_core.rules.team.guesses.commands import commands
from timon_core.rules.team.guesses.folder import Folder
from timon_core.rules.team.guesses.repository import Commit

VENV = "python3 -m venv .venv && .venv/bin/pip install"
PYTHON = {".gitignore": ".venv", "pyproject.toml": "[project]", "tests/test_a.py": ""}
PLACEHOLDER = 'echo "Error: no test specified" && exit 1'
WORKFLOW = """on: [push]
jobs:
  test:
    steps:
      - run: sudo apt install bats-test
      - run: |
          echo test
          bats \\
            checks
      - run: ./test.sh ${{ matrix.os }}
"""


def package(**scripts):
    return json.dumps({"scripts": scripts})


def guessed(files, prefix=""):
    return tuple(each.value for each in commands(Folder(files, prefix), lambda _: True))


@pytest.mark.parametrize(
    ("files", "setup", "check"),
    [
        (
            PYTHON
            | {
                "uv.lock": 'name = "pytest"',
                "pyproject.toml": '[tool.uv.workspace]\nmembers = ["a"]\n'
                '[dependency-groups]\nqa = ["pytest"]',
            },
            "uv sync --frozen --all-packages --group qa",
            "uv run --no-sync python -m pytest",
        ),
        (
            PYTHON | {"pyproject.toml": '[project.optional-dependencies]\ndev = ["pytest"]'},
            f"{VENV} -e '.[dev]'",
            ".venv/bin/python -m pytest",
        ),
        (
            PYTHON | {"pyproject.toml": '[project]\n[dependency-groups]\ntest = ["pytest"]'},
            f"{VENV} 'pip>=25.1' && .venv/bin/pip install -e . --group test",
            ".venv/bin/python -m pytest",
        ),
        (
            {"requirements.txt": "django", "manage.py": "", "shop/tests.py": ""},
            "python3 -m venv .venv && echo '*' > .venv/.gitignore && "
            ".venv/bin/pip install -r requirements.txt",
            ".venv/bin/python manage.py test",
        ),
        (
            PYTHON | {"tox.ini": "[tox]\nenvlist = py3{9,12}\n[testenv]\ncommands = pytest"},
            f"{VENV} tox",
            ".venv/bin/tox -e py",
        ),
        (
            PYTHON | {"tox.ini": "[tox]\nenvlist = py,docs\n[testenv]\ncommands = pytest"},
            f"{VENV} tox",
            ".venv/bin/tox -e py",
        ),
        (PYTHON | {"tox.ini": "[tox]\nenv_list = lint, tests"}, f"{VENV} tox", ".venv/bin/tox"),
        (
            PYTHON | {"tox.ini": "[tox]\nenvlist = py39-a\n[testenv]\ncommands =\n a: pytest"},
            f"{VENV} -e . pytest",
            ".venv/bin/python -m pytest",
        ),
        (
            PYTHON | {"tox.ini": "[testenv]\ndeps = -r gone.txt\ncommands = pytest"},
            f"{VENV} -e . pytest",
            ".venv/bin/python -m pytest",
        ),
        (
            PYTHON | {"Makefile": "test:\n\tpython run.py"},
            f"{VENV} -e . pytest",
            'PATH="$PWD/.venv/bin:$PATH" make test',
        ),
        (
            {"package.json": package(test="vitest"), "yarn.lock": "", ".yarnrc.yml": ""},
            "yarn install --immutable",
            "CI=true yarn test",
        ),
        (
            {"package.json": package(test="jest"), "bun.lock": ""},
            "bun install --frozen-lockfile",
            "bun run test",
        ),
        (
            {
                "package.json": package(),
                "pnpm-lock.yaml": "",
                "pnpm-workspace.yaml": "packages: ['libs/*']",
                "libs/a/package.json": package(test="jest"),
            },
            "pnpm install --frozen-lockfile",
            "pnpm --recursive --if-present run test",
        ),
        (
            {
                "package.json": '{"workspaces": ["libs/*"], "scripts": {"build": "tsc -b"}}',
                "package-lock.json": "",
                "libs/a/package.json": '{"main": "dist/a.js", "scripts": {"test": "jest"}}',
                "libs/b/package.json": package(test=PLACEHOLDER),
            },
            "npm ci",
            "npm run build && (cd libs/a && npm test)",
        ),
        ({"go.mod": "", "package.json": package()}, "go mod download", "go test ./..."),
        (
            {"go.work": "use (\n ./a // old\n ./b\n)\nuse ."},
            "go mod download",
            "go test ./a/... ./b/... ./...",
        ),
        ({"go.work": 'use "./a b"'}, "go mod download", "go test './a b/...'"),
        (
            {"go.mod": "", "tools/go.mod": "", "sub/go.mod": "", "sub/a_test.go": ""}
            | {"testdata/x/go.mod": "", "testdata/x/a_test.go": ""},
            "go mod download",
            "go test ./... && (cd ./sub && go test ./...)",
        ),
        (
            {"Cargo.toml": "[workspace]", "Cargo.lock": ""},
            "cargo fetch --locked",
            "cargo test --workspace",
        ),
        ({"pom.xml": ""}, None, "mvn --batch-mode test"),
        ({"build.gradle": "", "gradlew": ""}, None, "sh gradlew --no-daemon test"),
        (
            {"Gemfile": "", "spec/a_spec.rb": "", ".gitignore": "/.bundle/"},
            "bundle config set --local path .bundle/gems && bundle install",
            "bundle exec rspec",
        ),
        ({"Makefile": "test := 1\r\ninstall:\r\nlint check: a\r\n"}, None, "make check"),
        ({".github/workflows/ci.yml": WORKFLOW}, None, "bats checks"),
        ({".github/workflows/ci.yml": WORKFLOW.replace("push", "release")}, None, None),
        (
            {"my api/pom.xml": "", "web/go.mod": "", "examples/go.mod": ""},
            "(cd web && go mod download)",
            "(cd 'my api' && mvn --batch-mode test) && (cd web && go test ./...)",
        ),
        ({"pyproject.toml": "[", ".gitlab-ci.yml": "[", "Makefile": "\0"}, None, None),
    ],
)
def test_set_up_and_check(files, setup, check):
    assert guessed(files) == (setup, check)


@pytest.mark.parametrize("script", [PLACEHOLDER, "exit 0", "jest --watchAll", "npm run dev", 7])
def test_a_placeholder_or_a_watcher_is_no_check(script):
    scripts = {"test": script, "dev": "mocha -w"}

    assert guessed({"package.json": package(**scripts)})[1] is None
    with_another = package(**scripts, **{"test:ci": "jest --watchAll=false"})
    assert guessed({"package.json": with_another})[1] == "npm run test:ci"


def test_a_workspaces_member_goes_by_the_lock_file_above():
    files = {"pnpm-lock.yaml": "", "apps/web/package.json": package(test="jest")}

    assert guessed(files, "apps/web/") == ("pnpm install --frozen-lockfile", "pnpm test")


def test_a_program_that_is_missing_is_named():
    setup, _ = commands(Folder({"go.mod": ""}), lambda _: False)

    assert setup.note == "Not on the PATH: go."


def test_name_is_a_free_slug():
    assert repository.name("Café.js", ["Cafe-js"]).value == "cafe-js-2"
    assert repository.name("日本", []).value == "project"


def test_base_is_not_the_feature_branch_that_is_checked_out():
    assert repository.base(["fix", "master"], "fix", None).value == "master"
    assert repository.base(["main", "next"], "main", "next").value == "next"
    assert repository.base(["new", "old"], None, "gone").value == "new"


@pytest.mark.parametrize(
    ("history", "style"),
    [
        ([Commit(1, "Add a flag (#12)"), Commit(1, "Release")], "squash"),
        ([Commit(2, "Merge pull request #1")] + [Commit(1, "Fix")] * 20, "merge"),
        ([Commit(2, "Merge branch 'main' of host:a/b")] + [Commit(1, "Fix")] * 20, "rebase"),
        ([Commit(0, "Start")], "merge"),
    ],
)
def test_merge_style(history, style):
    assert repository.merge_style(history).value == style


@pytest.mark.parametrize(
    ("address", "files", "offer"),
    [
        ("https://me:hidden@github.com/a/b.git", {}, "github"),
        ("git@gitlab.example.com:a/b/c.git", {}, "gitlab"),
        ("ssh://git@codeberg.org/a/b", {}, "gitea"),
        ("git@git.example.com:a/b", {".gitlab-ci.yml": ""}, "gitlab"),
        ("git@git.example.com:a/b", {}, None),
        ("/srv/github/b.git", {}, None),
    ],
)
def test_a_forge_is_only_offered(address, files, offer):
    guess = repository.forge({"origin": address}, Folder(files))

    assert (guess.value, guess.offer) == (None, offer)
    assert "hidden" not in repr(guess)


def test_a_file_with_a_secret_is_only_offered():
    guess = repository.copy({".env": "API_KEY=abc", ".env.test": "API_KEY=\nPORT=1"})

    assert (guess.value, guess.offer) == (".env.test", ".env .env.test")


@pytest.mark.parametrize(
    ("signed_in", "chosen_by", "value", "offer", "warns"),
    [
        ({"claude": True, "codex": True}, None, "claude", None, False),
        ({"claude": False, "codex": True}, None, "codex", None, False),
        ({"opencode": None}, None, "opencode", None, False),
        ({"codex": False}, None, "codex", None, True),
        ({"codex": True}, "a setting", "claude", "codex", True),
        ({}, None, "claude", None, True),
    ],
)
def test_backend(signed_in, chosen_by, value, offer, warns):
    backends = {
        name: Backend(name=name, installed=name in signed_in, signed_in=signed_in.get(name))
        for name in BUILT_IN_BACKENDS
    }

    guess = machine.backend(backends, "claude", chosen_by)

    assert (guess.value, guess.offer, bool(guess.note)) == (value, offer, warns)
    assert guess.kept == (value == "claude")


def test_a_workspace_package_whose_tests_are_left_out_is_named():
    files = {"package.json": '{"workspaces": ["p/*"]}', "p/a/package.json": package(test="jest")}
    files["p/b/package.json"] = package(test="jest --watchAll")

    _, check = commands(Folder(files), lambda _: True)

    assert check.value == "(cd p/a && npm test)"
    assert check.note == "The script `test` of p/b/package.json is no check: it never ends."
