import subprocess

import pytest

from tests.kit.repository import Repo
from timon_core.foundation.home import Home
from timon_core.host.delivery.checks.kept_files import GateFiles
from timon_core.host.delivery.git.repository import Repository

SETUP = "mkdir -p build node_modules/dep; touch -a build/made node_modules/dep/index.js"
MADE = {"build/made", "node_modules/dep/index.js"}


class Gate:
    def __init__(self, repo, home, prefix=""):
        home.create()
        self.repo, self.folder = repo, home.gate("acme")
        where = {"cwd": str(repo.path / prefix), "git_dir": str(repo.path / ".git")}
        self.repository = Repository(home, **where, prefix=prefix, base="main")

    def prepare(self, setup=SETUP, keep=(), copy=()):
        """Gives the untracked files that the set-up would find."""
        self.files = GateFiles(self.repository, self.folder, setup, keep)
        self.files.prepare(self.repo.tip(), copy, run="a run")
        tracked = self.repo.git("ls-files", "--recurse-submodules").split()
        found = (path for path in self.folder.rglob("*") if path.is_symlink() or path.is_file())
        names = (path.relative_to(self.folder) for path in found)
        return {str(name) for name in names if ".git" not in name.parts} - set(tracked)

    def sh(self, script):
        subprocess.run(script, shell=True, cwd=self.folder, check=True)

    def check(self, script="true", setup=SETUP, **options):
        self.prepare(setup, **options)
        if setup:
            self.sh(setup)
            self.files.note_set_up()
        self.sh(script)


@pytest.fixture
def gate(repo, home):
    ignored = ".env\nbuild/\nnode_modules\n__pycache__/\n*.o\n"
    repo.commit({".gitignore": ignored, "src/a.c": "", "package.json": "{}"})
    return Gate(repo, Home(home))


def test_what_a_check_left_goes_and_what_the_set_up_made_stays(gate):
    gate.check(
        "mkdir src/__pycache__ node_modules/.cache; "
        "touch src/__pycache__/a.pyc src/a.o build/stale node_modules/.cache/x node_modules/dep/y"
    )

    assert gate.prepare() == MADE


@pytest.mark.parametrize("damage", ["echo x >", "rm"])
def test_folder_of_the_set_ups_that_a_check_changed_goes_whole(gate, damage):
    gate.check(f"{damage} node_modules/dep/index.js")

    assert gate.prepare() == {"build/made"}
    assert not (gate.folder / "node_modules").exists()


@pytest.mark.parametrize(
    ("change", "left"),
    [
        ({"src/b.c": ""}, MADE),
        ({"src/a.c": "edited"}, {"node_modules/dep/index.js"}),
        ({"package.json": "{ }"}, set()),
        ({".gitignore": "build/\n"}, set()),
    ],
)
def test_what_the_set_up_made_from_another_tree_goes(gate, repo, reads_recorded, change, left):
    gate.check()
    repo.commit(change)

    assert gate.prepare() == left


def test_packages_go_with_a_source_that_only_their_first_set_up_read(gate, repo, reads_recorded):
    setup = "test -d node_modules || cp -r src node_modules"
    gate.check(setup=setup)
    repo.commit({"notes.txt": ""})
    gate.check("touch node_modules/added", setup)
    assert gate.prepare(setup) == {"node_modules/a.c"}
    gate.files.note_set_up()

    repo.commit({"src/a.c": "edited"})

    assert gate.prepare(setup) == set()


@pytest.mark.parametrize("setup", ["true", None])
def test_all_goes_with_the_set_up_that_made_it(gate, setup):
    gate.check()

    assert gate.prepare(setup) == set()


def test_all_goes_after_a_set_up_that_did_not_finish(gate):
    gate.check()
    gate.prepare()
    gate.sh("touch node_modules/half")

    assert gate.prepare() == set()


@pytest.mark.parametrize("loss", ["rm -r ../.records", "truncate -s 40 ../.records/acme/made"])
def test_all_goes_where_there_is_no_record(gate, loss):
    gate.check(loss)

    assert gate.prepare() == set()


def test_kept_files_outlast_everything(gate, repo):
    keep = ["build/cache/", "**/*.o"]
    gate.check("mkdir build/cache; touch build/cache/x build/stale src/a.o", keep=keep)
    repo.commit({"package.json": "{ }"})

    assert gate.prepare(None, keep=keep) == {"build/cache/x", "src/a.o"}


def test_kept_paths_start_at_the_projects_folder(gate, repo, home):
    gate = Gate(repo, Home(home), "src/")
    gate.check("touch a.o src/a.o", setup=None, keep=["*.o"])

    assert gate.prepare(None, keep=["*.o"]) == {"src/a.o"}


def test_copied_file_follows_the_users(gate, repo):
    repo.write({".env": "secret"})
    gate.check("echo edited > .env", copy=[".env"])

    assert gate.prepare(copy=[".env"]) == {*MADE, ".env"}
    assert (gate.folder / ".env").read_text() == "secret"
    gate.check(copy=[".env"])
    assert gate.prepare() == MADE


def test_links_are_removed_and_never_followed(gate, repo):
    repo.write({"node_modules/users": ""})
    setup = f"ln -s {repo.path}/node_modules node_modules"
    gate.check(f"mkdir build; ln -s {repo.path}/src build/link", setup)

    assert gate.prepare(setup) == set()
    assert (repo.path / "node_modules/users").exists()
    assert (repo.path / "src/a.c").exists()


def test_submodules_are_cleaned_too(gate, repo, tmp_path):
    inner = Repo.create(tmp_path / "inner")
    for name in ("sub", "absent"):
        repo.git("-c", "protocol.file.allow=always", "submodule", "add", str(inner.path), name)
    repo.git("commit", "-qm", "Add submodules")
    repo.git("submodule", "deinit", "absent")
    gate.check("mkdir sub/build; touch sub/build/x sub/new absent/x; echo edited > sub/README.md")

    assert gate.prepare() == MADE
    assert (gate.folder / "sub/README.md").read_text() == "# Acme\n"
