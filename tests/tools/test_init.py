"""`timon init --yes` on a small repository of each package manager, confined as by default."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from tests.tools.conftest import PNPM, need, outer, put
from timon_cli.main import main

pytestmark = [pytest.mark.tools, pytest.mark.needs("bwrap"), pytest.mark.usefixtures("confined")]

PYTHON = {
    ".gitignore": "__pycache__\n",
    "tests/test_tiny.py": """import unittest, tiny
class Tiny(unittest.TestCase):
    def test_has_main(self):
        self.assertTrue(callable(tiny.main))
""",
}
PROJECT = """[project]
name = "acme"
version = "1"
requires-python = ">=3.11"
dependencies = ["tiny"]
"""


@pytest.fixture
def install(request, monkeypatch):
    (folder := Path.home() / ".local/bin").mkdir(parents=True)

    def install(name, program=None):
        program = program or outer(request, name)
        (folder / name).symlink_to(program)
        monkeypatch.setenv("PATH", f"{os.environ['PATH']}:{folder}:{program.parent}")

    return install


@pytest.fixture
def init(repo, capsys, monkeypatch):
    """Gives the set-up and the check, which passes, and fails once `broken` is committed."""

    def init(files, lock, broken):
        repo.write(files)
        if lock:
            subprocess.run(lock.split(), cwd=repo.path, check=True)
        repo.git("add", ".")
        repo.git("commit", "-m", "Begin")
        monkeypatch.chdir(repo.path)
        before = repo.git("status", "--porcelain", "--ignored")

        code = main(["init", "--yes", "--json"])

        result = json.loads(capsys.readouterr().out)
        steps = {step["name"]: step for step in result["verification"]["steps"]}
        assert code == 0, steps
        assert steps["confinement"]["detail"] == "All of this ran confined."
        assert "leftovers" not in steps
        assert repo.git("status", "--porcelain", "--ignored") == before
        repo.commit(broken)
        assert main(["init", "--yes", "--json"]) == 1
        assert json.loads(capsys.readouterr().out)["verification"]["steps"][-1]["name"] == "check"
        return result["project"]["setup"], result["project"]["check"]

    return init


def failing_python():
    return {"tests/test_tiny.py": PYTHON["tests/test_tiny.py"].replace("True", "False")}


def test_uv(mirror, install, init):
    install("uv")
    put(".config/uv/uv.toml", f'[[index]]\nurl = "{mirror.url}/simple"\ndefault = true\n')

    setup, check = init(PYTHON | {"pyproject.toml": PROJECT}, "uv lock", failing_python())

    assert setup == "uv sync --frozen"
    assert check == "uv run --no-sync python -m unittest discover -s tests"


def test_poetry(mirror, install, init):
    install("poetry")
    put(".config/pip/pip.conf", f"[global]\nindex-url = {mirror.url}/simple\n")  # Opens its port.
    own = "[tool.poetry]\npackage-mode = false\n[[tool.poetry.source]]\n"
    project = f'{PROJECT}{own}name = "mirror"\nurl = "{mirror.url}/simple"\n'

    setup, check = init(PYTHON | {"pyproject.toml": project}, "poetry lock", failing_python())

    assert setup.endswith("poetry install --no-interaction")
    assert check == "poetry run python -m unittest discover -s tests"


@pytest.mark.parametrize(
    ("manager", "lock", "expected"),
    [
        ("npm", "--package-lock-only", "npm ci"),
        ("pnpm", "--lockfile-only", "pnpm install --frozen-lockfile"),
    ],
)
def test_node(mirror, install, init, manager, lock, expected):
    install("node")
    pnpm = need("pnpm", PNPM.exists() and PNPM) / "bin/pnpm.cjs"
    install(manager, pnpm if manager == "pnpm" else None)
    put(".npmrc", f"registry={mirror.url}\naudit=false\nupdate-notifier=false\n")
    manifest = {"dependencies": {"tiny": "1.0.0"}, "scripts": {"test": "node test.js"}}
    test = "require('assert').equal(require('tiny/package.json').version, '1.0.0')"
    files = {"package.json": json.dumps(manifest), "test.js": test, ".gitignore": "node_modules"}

    found = init(files, f"{manager} install {lock}", {"test.js": test.replace("1.0.0", "2")})

    assert found == (expected, f"{manager} test")


def test_makefile(install, init):
    install("make")
    rules = "test: out\n\tgrep -q hello out\nout: in\n\tcp in out\ninstall:\n\tfalse\n"
    files = {"Makefile": rules, "in": "hello", ".gitignore": "out"}

    assert init(files, None, {"in": "bye"}) == (None, "make test")
