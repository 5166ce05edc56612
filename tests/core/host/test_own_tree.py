import os
import shutil
import subprocess
import sys
from importlib.machinery import EXTENSION_SUFFIXES

import pytest

from tests.kit.editables import Venv
from timon_core.foundation.home import Home
from timon_core.host.delivery.checks.environment import redirected, trees_of
from timon_core.host.missions.shell import child_environment, install_launcher

KINDS = ["path_file", "finder", "redirector", "unknown_hook", "link_tree", "link", "egg_link"]
WHO = "import acme; print(acme.WHO)"


@pytest.fixture
def package(repo):
    files = {"src/acme/__init__.py": "WHO = 'user'", "src/acme/old.py": "", "native/fast.c": "1"}
    ignored = "build/\n.venv/\nnode_modules/\n*.egg-info\n*.so\n_version.py\n*_pb2.py\n"
    repo.commit({**files, ".gitignore": ignored})
    return repo.path / "src/acme"


@pytest.fixture
def own(repo, package, home):
    own = Home(home).worktree("acme", 1)
    repo.git("worktree", "add", "--detach", str(own))
    (own / "src/acme/__init__.py").write_text("WHO = 'own'")
    (own / "src/acme/old.py").rename(own / "src/acme/new.py")
    return own


@pytest.fixture
def venv(repo, monkeypatch):
    venv = Venv(repo.path / ".venv")
    venv.activate(monkeypatch)
    return venv


@pytest.fixture
def sh(repo, home, own):
    """Gives the last line that a command prints in the own checkout."""

    def run(command):
        env = child_environment(Home(home), ["PYTHONPATH"])
        env = redirected(env, trees_of(Home(home), repo.path, own))
        done = subprocess.run(
            f"exec 2>&1; {command}", shell=True, cwd=own, env=env, stdout=subprocess.PIPE, text=True
        )
        return done.stdout.strip().rpartition("\n")[2]

    return run


@pytest.mark.parametrize("kind", KINDS)
def test_editable_install_gives_the_own_files_and_no_others(venv, package, own, sh, kind):
    getattr(venv, kind)(package)
    assert venv.run(WHO) == "user\n"

    for python in ("python", venv.python):
        assert sh(f"{python} -c 'import acme.new; {WHO}'") == "own"
        assert "No module named 'acme.old'" in sh(f"{python} -c 'import acme.old'")
    shutil.rmtree(own / "src/acme")
    assert sh("python -c 'import acme'").startswith(("ModuleNotFoundError", "FileNotFoundError"))
    assert not list(package.rglob("__pycache__"))


@pytest.mark.parametrize(
    "command",
    [
        f"python -I -c '{WHO}'",
        f"PYTHONPATH=tests python -c '{WHO}'",
        "env -i $(command -v who-am-i)",
        f"python -c \"import os, sys; os.execve(sys.executable, [sys.executable, '-c', '{WHO}'], {{}})\"",  # noqa: E501
    ],
)
def test_activated_venv_needs_no_variable(venv, package, sh, command):
    venv.finder(package)
    venv.script("who-am-i", WHO)

    assert sh(command) == "own"


def test_other_packages_of_a_venv_inside_the_checkout_stay(venv, package, sh):
    venv.path_file(package)
    venv.write("dependency.py", "")

    found = sh("python -c 'import dependency; print(dependency.__file__)'")

    assert found == f"{venv.site}/dependency.py"


def test_namespace_joins_the_own_portions_and_installed_ones(venv, repo, own, sh):
    repo.write({"one/space/a.py": "", "one/space/old.py": "", "two/space/b.py": ""})
    for name in ("one/space/a.py", "two/space/b.py"):
        (own / name).parent.mkdir(parents=True)
        (own / name).write_text("WHO = 'own'")
    venv.write("space/c.py", "WHO = 'installed'")
    venv.write("both.pth", f"{repo.path}/one\n{repo.path}/two\n")

    said = sh("python -c 'from space import a, b, c; print(a.WHO, b.WHO, c.WHO)'")

    assert said == "own own installed"
    assert "No module named" in sh("python -c 'import space.old'")


@pytest.mark.parametrize("kind", ["path_file", "finder", "redirector", "link"])
@pytest.mark.parametrize("other", ["worktrees/acme/2", "scratch/verify/x/checkout/acme"])
def test_install_of_a_checkout_of_timons_that_is_gone_leads_here(venv, home, sh, kind, other):
    getattr(venv, kind)(home / other / "src/acme")

    assert sh(f"{venv.python} -c '{WHO}'") == "own"


def test_install_in_the_users_own_site_is_redirected(package, sh, tmp_path):
    python = os.path.realpath(sys.executable)
    site = tmp_path / "user/.local/lib/python{}.{}/site-packages".format(*sys.version_info)
    site.mkdir(parents=True)
    (site / "acme.pth").write_text(str(package.parent))

    assert sh(f"{python} -c '{WHO}'") == "own"


def test_metadata_of_a_legacy_install_is_still_found(venv, package, sh):
    venv.egg_link(package)

    assert sh("python -c 'import importlib.metadata as m; print(m.version(\"acme\"))'") == "7"


@pytest.mark.parametrize("installed", [True, False])
def test_existing_sitecustomize_runs_once(venv, package, sh, tmp_path, monkeypatch, installed):
    if installed:
        venv.path_file(package)
    (tmp_path / "sitecustomize.py").write_text("print('customized', end=' ')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))

    assert sh("python -c 'print(1)'") == "customized 1"


def test_search_paths_into_the_checkout_lead_here(repo, own, sh, monkeypatch):
    for top, folder in ((repo.path, "bin"), (own, "bin"), (own, "node_modules/.bin")):
        (top / folder).mkdir(parents=True)
    for path in ("bin/old", "node_modules/.bin/tsc", ".tools/lint", own / "bin/new"):
        repo.write({path: "#!/bin/sh\necho $0"})
        (repo.path / path).chmod(0o755)
    folders = [f"{repo.path}/{each}" for each in ("bin", "node_modules/.bin", ".tools")]
    monkeypatch.setenv("PATH", os.pathsep.join([*folders, os.environ["PATH"]]))
    monkeypatch.setenv("PYTHONPATH", f"{repo.path}/src")

    assert sh(f"python -c '{WHO}'") == "own"
    assert sh("new") == f"{own}/bin/new"
    assert "not found" in sh("old")
    assert (sh("lint"), sh("tsc")) == (f"{folders[2]}/lint", f"{folders[1]}/tsc")
    (repo.path / "node_modules/.bin/old").symlink_to("../../bin/old")
    assert "not found" in sh("old")


def test_launcher_runs_the_installed_timon(repo, own, home, sh, monkeypatch):
    Home(home).create()
    install_launcher(Home(home))
    (own / "timon_cli.py").write_text("print('the candidate')")
    monkeypatch.setenv("PYTHONPATH", str(repo.path))

    assert sh("python -P -m timon_cli") == "the candidate"
    assert sh("timon --version").startswith("timon ")


def test_generated_version_is_borrowed_and_other_generated_code_is_not(venv, package, sh):
    venv.path_file(package)
    (package / "_version.py").write_text("print('1.2')")
    (package / "api_pb2.py").write_text("")

    assert sh("python -c 'import acme._version'") == "1.2"
    assert "Build it in the project's --setup" in sh("python -c 'import acme.api_pb2'")
    assert not list(package.rglob("__pycache__"))


def test_version_file_that_is_in_git_is_not_borrowed(venv, repo, package, sh):
    venv.path_file(package)
    (package / "_version.py").write_text("")
    repo.git("add", "--force", "src/acme/_version.py")

    assert "No module named" in sh("python -c 'import acme._version'")


def test_extension_is_borrowed_only_while_its_sources_are_the_same(venv, repo, package, own, sh):
    venv.path_file(package)
    built = package / f"fast{EXTENSION_SUFFIXES[0]}"
    built.touch()
    find = "python -c 'import importlib.util as u; print(u.find_spec(\"acme.fast\").origin)'"
    assert sh(find) == str(built)

    (own / "native/fast.c").write_text("2")
    assert "may not match this checkout" in sh(find)

    repo.write({"native/fast.c": "2"})
    os.utime(built, (0, 0))
    assert "may not match this checkout" in sh(find)
