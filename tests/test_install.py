"""Installed as a user installs it, away from the checkout, `timon demo` works."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.kit.isolation import OUTER_ENVIRONMENT
from tests.kit.repository import Repo

pytestmark = [pytest.mark.install, pytest.mark.timeout(900)]

CHECKOUT = Path(__file__).parent.parent


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def pages_in(folder):
    return {path.relative_to(folder) for path in folder.rglob("*.md")}


@pytest.fixture
def source(tmp_path):
    """A repository of what the checkout would commit, so that no build litters the checkout."""
    copy = Repo.create(tmp_path / "source")
    listed = Repo(CHECKOUT).git("ls-files", "-z", "--cached", "--others", "--exclude-standard")
    for name in listed.split("\0"):
        if (CHECKOUT / name).is_file() or (CHECKOUT / name).is_symlink():
            (copy.path / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(CHECKOUT / name, copy.path / name, follow_symlinks=False)
    copy.git("add", "--all")
    copy.git("commit", "-qm", "Copy the checkout")
    return copy.path


def from_a_wheel(source, folder, outer):
    run(sys.executable, "-m", "venv", folder)
    pip = folder / "bin/python", "-m", "pip"
    run(*pip, "wheel", "--no-deps", "--wheel-dir", folder / "dist", source, env=outer, cwd=folder)
    run(*pip, "install", *(folder / "dist").glob("timon-*.whl"), env=outer, cwd=folder)


def with_uv(source, folder, outer):
    places = {"UV_TOOL_DIR": str(folder / "tools"), "UV_TOOL_BIN_DIR": str(folder / "bin")}
    python = {"UV_PYTHON": sys.executable, "UV_PYTHON_DOWNLOADS": "never"}
    by_the_manual("uv tool install", source, folder, outer | places | python)


def with_pipx(source, folder, outer):
    places = {"PIPX_HOME": "pipx", "PIPX_BIN_DIR": "bin", "PIPX_MAN_DIR": "man"}
    places = {name: str(folder / each) for name, each in places.items()}
    # It would otherwise hand the work to uv, which is installed beside it.
    by_the_manual("pipx install", source, folder, outer | places | {"PIPX_DEFAULT_BACKEND": "pip"})


def by_the_manual(command, source, folder, env):
    assert f"{command} git+URL" in (CHECKOUT / "docs/getting-started/first-task.md").read_text()
    run(sys.executable, "-m", *command.split(), f"git+{source.as_uri()}", env=env, cwd=folder)


@pytest.mark.parametrize("install", [from_a_wheel, with_uv, with_pipx])
def test_the_demo_runs_once_installed(install, source, tmp_path, request):
    (folder := tmp_path / "installed").mkdir()
    # Installers need the user's index and proxy. With PYTHONPATH one might find Timon installed.
    outer = {k: v for k, v in request.config.stash[OUTER_ENVIRONMENT].items() if k != "PYTHONPATH"}
    install(source, folder, outer)
    shutil.rmtree(source)

    # The installation is not on the PATH, and the one that runs the tests is out of reach. So the
    # demo's agents, which close their tasks with `timon`, have only their launcher.
    path = [each for each in os.get_exec_path() if not (Path(each) / "timon").exists()]
    env = {**os.environ, "PATH": os.pathsep.join(path), "TMPDIR": str(tmp_path)}
    away = {"cwd": tmp_path, "env": env}
    timon = folder / "bin/timon"

    assert run(timon, "demo", **away).count("landed on main") == 3
    assert str(folder) in next(tmp_path.glob("timon-demo-*/home/bin/timon")).read_text()
    assert "reference/tools#kanban_add" in run(timon, "docs", "search", "kanban_add", **away)
    (manual,) = folder.glob("**/lib/*/site-packages/timon_core/manual")
    assert pages_in(manual) == pages_in(CHECKOUT / "docs")
    asking = {"input": "protocol=https\nhost=git.example.invalid\n\n", "text": True}
    helper = subprocess.run(
        [folder / "bin/git-credential-timon", "get"], capture_output=True, **asking, **away
    )
    assert (helper.returncode, helper.stdout) == (0, "")
    assert "git.example.invalid" in helper.stderr
