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


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_the_demo_runs_once_installed(way, source, tmp_path, request):
    venv = tmp_path / "venv"
    run(sys.executable, "-m", "venv", venv)
    # pip needs the user's index and proxy. With PYTHONPATH it might find Timon installed.
    outer = {k: v for k, v in request.config.stash[OUTER_ENVIRONMENT].items() if k != "PYTHONPATH"}

    def pip(*words):
        run(venv / "bin/python", "-m", "pip", *words, env=outer, cwd=tmp_path)

    if way == "wheel":
        pip("wheel", "--no-deps", "--wheel-dir", "dist", source)
        pip("install", *(tmp_path / "dist").glob("timon-*.whl"))
    else:
        pip("install", f"git+{source.as_uri()}")
    shutil.rmtree(source)

    # The environment is not activated, and the one that runs the tests is out of reach.
    path = [each for each in os.get_exec_path() if not (Path(each) / "timon").exists()]
    env = {**os.environ, "PATH": os.pathsep.join(path), "TMPDIR": str(tmp_path)}
    shown = run(venv / "bin/timon", "demo", cwd=tmp_path, env=env)

    assert shown.count("landed on main") == 3
    found = run(venv / "bin/timon", "docs", "search", "kanban_add", cwd=tmp_path, env=env)
    assert "reference/tools#kanban_add" in found
    (manual,) = venv.glob("lib/*/site-packages/timon_core/manual")
    assert pages_in(manual) == pages_in(CHECKOUT / "docs")
    assert str(venv) in next(tmp_path.glob("timon-demo-*/home/bin/timon")).read_text()
