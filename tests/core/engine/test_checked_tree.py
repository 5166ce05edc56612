"""Set-ups, checks, hooks and agents see their own tree, or the check is refused."""

import pytest

from tests.kit.both_ways import both_ways
from tests.kit.editables import Venv

CHECK = "python -c 'import acme.core'"
MESON = """import sys
class Finder:
    _top_level_modules, _build_path = {{"acme"}}, "{build}"
    def find_spec(self, *_): pass
sys.meta_path.insert(0, Finder())
"""


@pytest.fixture
def package(repo):
    files = {"src/acme/__init__.py": "", "src/acme/core.py": "WHO = 'user'\n"}
    repo.commit({**files, ".gitignore": ".venv/\nbuild/\n__pycache__/\nnode_modules\n"})
    return repo.path / "src/acme"


@pytest.fixture
def venv(repo, package, monkeypatch):
    venv = Venv(repo.path / ".venv")
    venv.activate(monkeypatch)
    venv.path_file(package)
    return venv


def trial(stage, name):
    return next(step for step in stage.timon.projects.verify("acme").steps if step.name == name)


def test_change_that_cannot_be_imported_does_not_land(stage, repo, venv):
    stage.configure(check=CHECK)
    stage.cast("coder", "rm -f src/acme/core.py; date +%N > touched")
    id = stage.add()

    stage.run()

    assert stage.task(id).merged_sha is None
    assert "No module named 'acme.core'" in stage.task(id).blocked_reason


@both_ways
def test_every_process_of_a_task_imports_its_own_tree(stage, repo, home, venv):
    log = f"open('{stage.folder}/seen', 'a')"
    venv.script("note", f"import acme, sys; print(sys.argv[1], acme.__file__, file={log})")
    stage.configure(
        setup="note setup", check=f"{venv.path}/bin/note check && python -Ic 'import acme.new'"
    )
    stage.cast("coder", "touch src/acme/new.py; note coder")
    repo.hook("pre-commit", "note hook")
    id = stage.add()

    stage.run()

    assert stage.task(id).checked
    seen = (stage.folder / "seen").read_text().replace("/src/acme/__init__.py", "").splitlines()
    assert seen == [
        *(f"{name} {home}/worktrees/acme/{id}" for name in ("setup", "coder", "hook")),
        *(f"{name} {home}/gates/acme" for name in ("setup", "check")),
    ]


def test_project_in_a_subfolder_sees_its_neighbours_in_its_own_tree(stage, repo, venv):
    repo.commit({"apps/web/README.md": ""})
    check = "python -c 'import acme.new'"
    stage.timon.projects.create("web", cwd=str(repo.path / "apps/web"), check=check)
    stage.cast("coder", "touch ../../src/acme/new.py", project="web")
    stage.cast("reviewer", "close verdict=approved", project="web")
    id = stage.add(project="web")

    stage.run()

    assert stage.task(id).checked


def test_set_up_that_takes_over_the_users_venv_is_told_of_and_misleads_no_check(stage, venv):
    stage.timon.config.set("confinement", "off")
    # Only the first goes through, so the install is left leading to a checkout that is gone.
    install = f"! mkdir {stage.folder}/once || echo $PWD/src > {venv.site}/acme.pth"
    stage.configure(setup=install, check=f"{venv.python} -c 'import acme.core'")

    steps = stage.timon.projects.verify("acme").steps
    id = stage.add()
    stage.run()

    before, after = (step.detail for step in steps if step.name == "imports")
    assert "Each checkout gets its own" in before
    assert f"installed Timon's checkout in your {venv.site}" in after
    assert venv.run("import acme; print('found')") == ""
    assert stage.task(id).checked


def test_verify_tells_of_a_copy_of_the_project(stage, repo, venv):
    (venv.site / "acme.pth").unlink()
    origin = f'{{"dir_info": {{}}, "url": "{repo.path.as_uri()}"}}'
    venv.write("acme-1.dist-info/direct_url.json", origin)

    assert "has a copy of acme" in trial(stage, "imports").detail


@both_ways
def test_linked_node_modules_gives_the_check_the_candidates_package(stage, repo, package):
    (repo.path / "node_modules/@acme").mkdir(parents=True)
    (repo.path / "node_modules/@acme/core").symlink_to("../../src/acme")
    stage.configure(
        setup=f"ln -s {repo.path}/node_modules node_modules",
        check='test "$(ls node_modules/@acme/core/)" = "$(ls src/acme)"',
    )
    stage.cast("coder", 'touch "src/acme/task-$TIMON_TASK_ID"')
    ids = stage.add(), stage.add()

    stage.run()

    assert [stage.task(id).checked for id in ids] == [True, True]
    assert [path.name for path in (repo.path / "node_modules").iterdir()] == ["@acme"]
    assert "node_modules" in trial(stage, "links").detail


@pytest.mark.parametrize(
    ("check", "files", "cause"),
    [
        ("cd {top} && true", {}, "names {top}"),
        ("cd {top}/build && true", {}, "names {top}/build"),
        ("cat {top}/src/acme/*.py", {}, "names {top}/src/acme/*.py"),
        ("{top}/.venv/bin/python -I -c pass", {}, "without Timon's PYTHONPATH"),
        ("sh check.sh", {"check.sh": "cd {top}\n"}, "check.sh goes into {top}"),
        ("make test", {"Makefile": "test:\n\t@cd {top}\n"}, "Makefile goes into {top}"),
        ("npm test", {"package.json": '{{"scripts": {{"t": "cd {top}"}}}}'}, "package.json goes"),
        ("true", {"a/go.mod": "replace x => {top}/src\n"}, "a/go.mod takes code from {top}/src"),
        ("true", {"Cargo.toml": 'x = {{ path = "{top}/src" }}'}, "Cargo.toml takes code"),
    ],
)
def test_verify_refuses_what_cannot_be_redirected(stage, repo, venv, check, files, cause):
    repo.commit({"a.txt": "", **{name: text.format(top=repo.path) for name, text in files.items()}})
    stage.configure(check=check.format(top=repo.path))

    refusal = trial(stage, "sources")

    assert not refusal.ok
    assert cause.format(top=repo.path) in refusal.detail
    assert refusal.hint


@pytest.mark.parametrize(
    ("place", "check", "body", "cause"),
    [
        ("repo/run", "{top}/run", 'cd "$(dirname "$0")"', "works from the folder that it lies in"),
        ("repo/run.py", "python {top}/run.py", "print(__file__)", "works from the folder"),
        ("user/bin/run", "~/bin/run", "cd {top}", "bin/run names {top}"),
        ("user/bin/run", "CI=1 run", "cat {top}/README.md", "bin/run names {top}/README.md"),
    ],
)
def test_verify_refuses_a_script_that_git_does_not_track(
    stage, repo, tmp_path, monkeypatch, place, check, body, cause
):
    monkeypatch.setenv("PATH", str(tmp_path / "user/bin"), prepend=":")
    (script := tmp_path / place).parent.mkdir(exist_ok=True)
    script.write_text(f"#!/bin/sh\n{body.format(top=repo.path)}\n")
    script.chmod(0o755)
    stage.configure(check=check.format(top=repo.path))

    assert cause.format(top=repo.path) in trial(stage, "sources").detail


@pytest.mark.parametrize("name", [".", "node_modules"])
def test_set_up_that_links_can_run_again_for_a_repair(stage, repo, package, name):
    (packages := repo.path / "node_modules").mkdir()
    if name == ".":  # The link becomes a folder of links.
        (packages / "acme").symlink_to(package)
    before = sorted(packages.iterdir())
    stage.configure(setup=f"ln -s {packages} {name}", check="! ls bug")
    stage.cast("coder", "if first try; then touch bug; else mv bug fixed; fi")
    (id,) = stage.queue_up(1)
    repo.commit({"theirs.txt": ""})

    stage.run()

    assert (stage.task(id).delivery, sorted(packages.iterdir())) == ("landed", before)


def test_verify_refuses_a_committed_link_and_a_go_workspace(stage, repo, package, monkeypatch):
    monkeypatch.setenv("GOWORK", f"{repo.path}/go.work")
    stage.configure(check="true", pass_env=["GOWORK"])
    assert "GOWORK is" in trial(stage, "sources").detail

    (repo.path / "lib").symlink_to(package)
    repo.git("add", "lib")
    repo.git("commit", "-qm", "Link")
    assert "the link lib" in trial(stage, "sources").detail


def test_verify_refuses_an_install_that_rebuilds_itself_once_it_is_imported(stage, repo, venv):
    venv.write("_acme_editable_loader.py", MESON.format(build=repo.path / "build/cp311"))
    venv.write("acme.pth", "import _acme_editable_loader")
    stage.configure(check="python -c pass")
    assert stage.timon.projects.verify("acme").ok

    stage.configure(check=CHECK)
    assert "acme is installed to rebuild itself" in trial(stage, "sources").detail


def test_check_may_name_tools_secrets_and_reports_in_the_users_checkout(stage, repo, venv):
    repo.write({".env": "", "node_modules/.bin/tsc": ""})
    top = repo.path
    stage.configure(
        check=f"{top}/.venv/bin/python -c 'import acme' {top}/.env {top}/node_modules/.bin/tsc "
        f"--report={top}/report.xml {top}-other && python -I -c 'import acme'"
    )

    assert stage.timon.projects.verify("acme").ok


def test_gate_lands_nothing_on_a_check_of_the_users_checkout(stage, repo):
    stage.configure(check=f"cd {repo.path} && true")
    id = stage.add()

    stage.run()

    assert stage.task(id).merged_sha is None
    assert "not the tree to be checked" in stage.why(id).reason
    assert stage.events("check.started") == []


@both_ways
def test_stale_build_file_passes_no_broken_tree_and_kept_ones_stay(stage, repo, package):
    build = "cp src/acme/core.py build/ || true"
    count = f"echo >> build/cache; cp build/cache {stage.folder}"
    check = f"{count}; {build}; test -e build/core.py"
    stage.configure(setup="mkdir -p build", check=check, keep=["build/cache"])
    good = stage.add()
    stage.run()
    stage.cast("coder", "rm -f src/acme/core.py; date +%N > touched")
    broken = stage.add()

    stage.run()

    assert stage.task(good).checked
    assert stage.task(broken).merged_sha is None
    assert (stage.folder / "cache").read_text() == "\n" * len(stage.events("check.started"))


def test_check_that_is_cut_off_starts_again_from_a_clean_checkout(stage, repo, package):
    # The keeper is the shell's parent. Without it, the run ends as after a restart of the machine.
    die = f"if mkdir {stage.folder}/died; then kill -9 $PPID; sleep 60; fi"
    stage.configure(setup="mkdir -p build", check=f"mkdir build/half && {die}")
    id = stage.add()

    stage.run()

    assert stage.task(id).checked
    assert len(stage.events("setup.started")) == 3  # One is the worktree's.
    assert stage.events("check.flaky") == []
