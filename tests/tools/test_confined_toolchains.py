"""Real package managers, installed under the user's home, against the user's mirror on loopback."""

import hashlib
import io
import json
import os
import shutil
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest

from tests.kit.isolation import OUTER_ENVIRONMENT, own_network
from tests.kit.service import Service
from tests.tools.conftest import need

pytestmark = [pytest.mark.tools, pytest.mark.needs("bwrap"), pytest.mark.usefixtures("confined")]

PNPM = Path(__file__).parent / "node_modules/pnpm"
WHEEL = "tiny-1-py3-none-any.whl"


def wheel():
    files = {
        "tiny.py": "def main(): print('tiny ran')",
        "tiny-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: tiny\nVersion: 1",
        "tiny-1.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any",
        "tiny-1.dist-info/entry_points.txt": "[console_scripts]\ntiny = tiny:main",
        "tiny-1.dist-info/RECORD": "",
    }
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


def tarball(manifest):
    text, member = json.dumps(manifest).encode(), tarfile.TarInfo("package/package.json")
    member.size = len(text)
    with tarfile.open(fileobj=(content := io.BytesIO()), mode="w:gz") as archive:
        archive.addfile(member, io.BytesIO(text))
    return content.getvalue()


@pytest.fixture
def mirror():
    with own_network(), Service() as service:
        packed = tarball(manifest := {"name": "tiny", "version": "1.0.0"})
        dist = {"tarball": f"{service.url}/tiny.tgz", "shasum": hashlib.sha1(packed).hexdigest()}
        versions = {"1.0.0": manifest | {"dist": dist}}
        packument = {"name": "tiny", "dist-tags": {"latest": "1.0.0"}, "versions": versions}
        pages = {
            "/simple/tiny/": ("text/html", f'<a href="/{WHEEL}">{WHEEL}</a>'),
            f"/{WHEEL}": ("application/zip", wheel()),
            "/tiny": ("application/json", json.dumps(packument)),
            "/tiny.tgz": ("application/gzip", packed),
        }

        def answer(request):
            kind, body = pages.get(request.path, ("text/plain", ""))
            request.reply(body, 200 if body else 404, {"Content-Type": kind})

        service.answer = answer
        yield service


def put(name, text):
    (file := Path.home() / name).parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)


def outer(request, name):
    path = request.config.stash[OUTER_ENVIRONMENT]["PATH"]
    return Path(need(name, shutil.which(name) or shutil.which(name, path=path))).resolve()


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
