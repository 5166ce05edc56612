"""Editable installs and workspaces as the real tools make them. Pip needs its index."""

import os
import subprocess
import sys

import pytest

from tests.kit.isolation import OUTER_ENVIRONMENT
from timon_core.rules.team import inherited_environment

pytestmark = [pytest.mark.tools, pytest.mark.timeout(900)]

_SETUPTOOLS = "setuptools.build_meta"
# Each package's backend, the folder of its sources, and its settings.
PACKAGES = {
    "by_path": (_SETUPTOOLS, "src", ""),
    "by_finder": (_SETUPTOOLS, ".", ""),
    "by_link_tree": (_SETUPTOOLS, "src", ""),
    "by_hatchling": ("hatchling.build", "src", ""),
    "by_editables": ("hatchling.build", "src", "[tool.hatch.build]\ndev-mode-exact = true"),
    "by_flit": ("flit_core.buildapi", ".", ""),
    "by_pdm": ("pdm.backend", "src", ""),
    "by_poetry": ("poetry.core.masonry.api", ".", ""),
    "by_uv": ("uv_build", "src", ""),
}
BACKENDS = "setuptools>=77 hatchling editables flit_core pdm-backend poetry-core uv_build"
PYPROJECT = """[build-system]
requires = ["{requires}"]
build-backend = "{backend}"
[project]
name = "{name}"
version = "1"
description = "A package"
scripts = {{{name} = "{name}:main"}}
{settings}
"""
MAIN = """import importlib.util
def main():
    from . import new
    assert importlib.util.find_spec(__name__ + ".old") is None
"""


def test_every_backends_install_is_redirected(stage, repo, tmp_path, request, monkeypatch):
    repo.commit({".gitignore": "build/\n*.egg-info\n__pycache__/\n.pdm-build\n"})
    for name, (backend, sources, settings) in PACKAGES.items():
        fields = {"name": name, "backend": backend, "settings": settings}
        repo.commit(
            {
                f"{name}/pyproject.toml": PYPROJECT.format(**fields, requires="setuptools"),
                f"{name}/{sources}/{name}/__init__.py": MAIN,
                f"{name}/{sources}/{name}/old.py": "",
            }
        )
    venv = tmp_path / "venv"
    subprocess.run([sys.executable, "-m", "venv", venv], check=True)
    outer = inherited_environment.allowed(request.config.stash[OUTER_ENVIRONMENT], ["PIP_*"])
    outer["PATH"] = f"{venv}/bin:{outer['PATH']}"

    def install(*words):
        command = ["pip", "install", "-q", "--no-build-isolation", *words]
        subprocess.run(command, env=outer, cwd=repo.path, check=True)

    install(*BACKENDS.split())
    install(*(f"--editable=./{name}" for name in PACKAGES if name != "by_link_tree"))
    install("--editable=./by_link_tree", "--config-settings=editable_mode=strict")
    monkeypatch.setenv("PATH", str(venv / "bin"), prepend=os.pathsep)
    written = {path: path.read_text() for path in venv.glob("lib/*/*/__editable__*.p*")}
    stage.configure(
        setup="pip install -q --no-index --no-build-isolation -e ./by_finder",
        check=" && ".join(f"{name} && {venv}/bin/{name}" for name in PACKAGES),
    )
    stage.cast("coder", 'for old in $(find . -name old.py); do mv $old "${old%old.py}new.py"; done')
    id = stage.add()

    stage.run()

    assert stage.task(id).checked, stage.why(id)
    assert written == {path: path.read_text() for path in written}


@pytest.mark.needs("node", "npm")
def test_npm_workspace_in_a_linked_node_modules_is_the_candidates(stage, repo):
    lib = '{"name": "@acme/lib", "version": "1.0.0", "bin": {"lib": "index.js"}}'
    repo.commit(
        {
            ".gitignore": "node_modules\npackage-lock.json\n",
            "package.json": '{"workspaces": ["packages/*"]}',
            "packages/lib/package.json": lib,
            "packages/lib/index.js": "#!/usr/bin/env node\nprocess.exitCode = 1\n",
        }
    )
    subprocess.run(["npm", "install", "--offline", "--no-audit"], cwd=repo.path, check=True)
    repo.git("commit", "-qam", "Keep the mode that npm gave", "--allow-empty")
    stage.configure(
        setup=f"ln -s {repo.path}/node_modules node_modules",
        check="node -e 'require(\"@acme/lib\")' && node_modules/.bin/lib",
    )
    stage.cast("coder", "echo 'process.exitCode = 0' >> packages/lib/index.js")
    id = stage.add()

    stage.run()

    assert stage.task(id).checked, stage.why(id)
