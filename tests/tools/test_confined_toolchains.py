"""Real package managers, installed under the user's home, against the user's mirror on loopback."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.tools.conftest import PNPM, need, outer, put

pytestmark = [pytest.mark.tools, pytest.mark.needs("bwrap"), pytest.mark.usefixtures("confined")]


def verified(stage, **scripts):
    stage.configure(**scripts)
    verification = stage.timon.projects.verify("acme")
    assert verification.ok, verification.steps[-1].output
    assert [step.name for step in verification.steps if step.denied] == []
    assert "leftovers" not in [step.name for step in verification.steps]


def test_uv_uvx_and_pip(mirror, stage, repo, request, monkeypatch):
    user = Path.home()
    for folder in (".local/bin", ".local/share/uv/tools"):
        (user / folder).mkdir(parents=True)
    for name in ("uv", "uvx"):
        shutil.copy(outer(request, name), user / ".local/bin")
    subprocess.run([sys.executable, "-m", "venv", user / "envs/python"], check=True)
    monkeypatch.setenv("PATH", f"{user}/.local/bin:{user}/envs/python/bin", prepend=os.pathsep)
    put(".config/uv/uv.toml", f'[[index]]\nurl = "{mirror.url}/simple"\ndefault = true\n')
    put(".config/pip/pip.conf", f"[global]\nindex-url = {mirror.url}/simple\n")
    project = '[project]\nname = "acme"\nversion = "1"\ndependencies = ["tiny"]\n'
    repo.commit({"pyproject.toml": project, ".gitignore": ".venv\nuv.lock\nbuild\n"})

    verified(
        stage,
        setup="uv sync && pip install --target build tiny",
        check="uv run tiny && uvx tiny && test -f build/tiny.py",
    )

    assert not (user / ".cache").exists()


def test_npm_and_pnpm(mirror, stage, repo, request, monkeypatch):
    node = Path.home() / ".nvm/versions/node/v20"
    (node / "bin").mkdir(parents=True)
    shutil.copy(outer(request, "node"), node / "bin")
    shutil.copytree(outer(request, "npm").parents[1], node / "lib/node_modules/npm")
    shutil.copytree(need("pnpm", PNPM.exists() and PNPM), node / "lib/node_modules/pnpm")
    (node / "bin/npm").symlink_to("../lib/node_modules/npm/bin/npm-cli.js")
    (node / "bin/pnpm").symlink_to("../lib/node_modules/pnpm/bin/pnpm.cjs")
    monkeypatch.setenv("PATH", str(node / "bin"), prepend=os.pathsep)
    put(".npmrc", f"registry={mirror.url}\naudit=false\nupdate-notifier=false\n")
    manifest = json.dumps({"dependencies": {"tiny": "1.0.0"}})
    repo.commit({"package.json": manifest, ".gitignore": "node_modules\n*-lock.*\n"})
    installed = "test -f node_modules/tiny/package.json"

    verified(
        stage,
        setup=f"npm install --package-lock-only && npm ci && {installed} && rm -r node_modules",
        check=f"pnpm install && {installed}",
    )
    mirror.shutdown()
    verified(stage, setup=None, check=f"pnpm install --offline && {installed}")

    assert not (Path.home() / ".npm").exists()
