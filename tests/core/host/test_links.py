import os
import subprocess

import pytest

from timon_core.foundation.home import Home
from timon_core.host.delivery.checks.linked_workspaces import redirect_links
from timon_core.host.delivery.git.repository import Repository

LINK = "ln -s $USERS/node_modules node_modules"


@pytest.fixture
def workspace(repo):
    """As `npm install` leaves it, with one link in the place where pnpm puts its own."""
    repo.commit({"packages/lib/index.js": "user", ".gitignore": "node_modules/\ndist/\n.env\n"})
    repo.write({"packages/lib/dist/cli.js": "user", ".env": "user"})
    repo.write({"node_modules/dep/index.js": "dep", "node_modules/.cache/built": "user"})
    for name, target in {
        "@acme/lib": "../../packages/lib",
        ".bin/lib": "../@acme/lib/dist/cli.js",
        ".bin/dep": "../dep/index.js",
        ".pnpm/node_modules/lib": str(repo.path / "packages/lib"),
    }.items():
        (repo.path / "node_modules" / name).parent.mkdir(parents=True, exist_ok=True)
        (repo.path / "node_modules" / name).symlink_to(target)
    return repo


@pytest.fixture
def own(workspace, home):
    return Home(home).worktree("acme", 1)


@pytest.fixture
def set_up(workspace, home, own):
    Home(home).create()
    top = workspace.path
    repository = Repository(
        Home(home), cwd=str(top), git_dir=str(top / ".git"), prefix="", base="main"
    )
    repository.add_worktree(own, "timon/1/work", "main")

    def run(script):
        subprocess.run(script, shell=True, cwd=own, check=True, env={**os.environ, "USERS": top})
        return redirect_links(repository, own)

    return run


def listing(folder):
    return {path: path.lstat().st_mtime_ns for path in folder.rglob("*")}


@pytest.mark.parametrize(
    "script",
    [
        LINK,
        "cp -a $USERS/node_modules .",
        "mkdir node_modules; for each in $USERS/node_modules/* $USERS/node_modules/.[bp]*; "
        "do ln -s $each node_modules; done",
    ],
)
def test_workspace_links_lead_to_the_own_tree_and_the_users_stay(workspace, own, set_up, script):
    before = listing(workspace.path / "node_modules")

    assert set_up(script)

    packages = own / "node_modules"
    assert (packages / "@acme/lib").resolve() == own / "packages/lib"
    assert (packages / ".pnpm/node_modules/lib").resolve() == own / "packages/lib"
    assert (packages / ".bin/lib").resolve() == own / "packages/lib/dist/cli.js"
    assert (packages / ".bin/dep").read_text() == "dep"
    assert listing(workspace.path / "node_modules") == before
    assert set_up("true") == []


def test_users_build_cache_is_not_shared(own, set_up):
    set_up(LINK)

    assert not (own / "node_modules/.cache").exists()


@pytest.mark.parametrize("linked", ["$USERS", "$PWD", "$PWD/../2"])
def test_link_by_way_of_the_machines_own_packages_is_made_direct(own, set_up, tmp_path, linked):
    between = tmp_path / "global-lib"

    set_up(
        f"mkdir node_modules ../2; ln -s {linked}/packages/lib {between}; "
        f"ln -s {between} node_modules/lib"
    )

    assert (own / "node_modules/lib").readlink() == own / "packages/lib"


def test_link_to_sources_is_redirected_and_one_to_the_users_own_files_is_not(own, set_up):
    script = "ln -s $USERS/.env .; ln -s $USERS/packages lib; ln -s $USERS/node_modules/dep dep"

    assert set_up(script) == ["lib"]

    assert (own / "lib").resolve() == own / "packages"
    assert (own / ".env").read_text() == "user"


@pytest.mark.parametrize(
    "left",
    [
        f"{LINK}; mkdir node_modules.timon-draft",
        f"mv node_modules.saved node_modules.timon-ready; {LINK}",
        "mv node_modules.saved node_modules.timon-ready",
    ],
)
def test_call_that_was_cut_off_is_finished_by_the_next(own, set_up, left):
    set_up(LINK)
    (own / "node_modules").rename(own / "node_modules.saved")

    set_up(left)

    assert (own / "node_modules/@acme/lib").resolve() == own / "packages/lib"
    assert not list(own.glob("*.timon-*"))
