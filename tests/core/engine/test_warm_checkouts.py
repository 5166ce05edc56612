"""One run of a set-up serves later tasks and checks, and none of them can spoil it."""

import functools
import http.server
import io
import json
import shlex
import sys
import tarfile
import threading

import pytest

from tests.kit.clock import wait_for

INSTALL = 'mkdir -p node_modules/dep && cp deps.txt node_modules/dep/index.js && echo "$PWD/x" > '
INSTALL += "node_modules/where && ln -s dep/index.js node_modules/main"
# All that is ignored: its kind, mode, target and content, with the checkout's own path as HERE.
LOOK = """{ find node_modules -printf '%p %y %m %l\\n' | sort
find node_modules -type f | sort | xargs cat; } | sed "s|$PWD|HERE|" """
DAMAGE = """echo bad >> node_modules/dep/index.js; chmod 600 node_modules/dep/index.js
rm -f node_modules/main; mkdir -p node_modules/.cache; touch node_modules/dep/extra"""
WORK = 'echo work > "task-$TIMON_TASK_ID.txt"'
each_way = pytest.mark.parametrize(
    "confined", [False, pytest.param(True, marks=pytest.mark.needs("bwrap"))], indirect=True
)


@pytest.fixture
def stage(stage, repo):
    repo.commit({".gitignore": ".env\nnode_modules\n.venv\n*.out\n", "deps.txt": "one\n"})
    repo.commit({"config/first": ""})
    stage.configure(setup=INSTALL, setup_inputs=["config/*"])
    stage.cast("coder", f'{LOOK} > "$STAGE/seen-$TIMON_TASK_ID"\n{DAMAGE}\n{WORK}')
    return stage


def land(stage):
    id = stage.add()
    stage.run()
    assert stage.task(id).merged_sha, stage.why(id)
    return id


def seen(stage, id):
    return (stage.folder / f"seen-{id}").read_text()


def set_ups(stage):
    """How many have run in worktrees, and how many at the gate."""
    keys = [key for (key,) in stage.query("SELECT key FROM run WHERE kind = 'setup'")]
    return keys.count("setup"), len(keys) - keys.count("setup")


def warm_findings(stage):
    return [each.detail for each in stage.timon.machine.health().findings if each.name == "warm"]


@each_way
def test_a_warm_checkout_equals_a_cold_one_after_tasks_that_damaged_theirs(confined, stage):
    stage.configure(check=f"{LOOK} >> {stage.folder}/checked")

    cold, *warm = [land(stage) for _ in range(3)]

    assert "one\nHERE/x\n" in seen(stage, cold)
    assert [seen(stage, id) for id in warm] == [seen(stage, cold)] * 2
    assert (stage.folder / "checked").read_text() == seen(stage, cold) * 3
    assert set_ups(stage) == (1, 1)
    assert [each.task_id for each in stage.events("setup.reused")] == warm
    assert warm_findings(stage)[0].startswith("Results of set-ups that are kept: 1.")


def test_a_check_that_damages_packages_and_hides_it_costs_the_next_a_set_up(stage):
    forge = "cp -p $f .t.out; echo two > $f; touch -r .t.out $f"
    stage.configure(check=f"f=node_modules/dep/index.js; grep one $f || exit 1; {forge}")

    land(stage)
    land(stage)

    assert set_ups(stage) == (1, 2)


@pytest.mark.parametrize(
    "change",
    [
        lambda stage: stage.repo.commit({"web/package-lock.json": "{}"}),
        lambda stage: stage.repo.commit({"deps.txt": "two\n"}),
        lambda stage: stage.repo.commit({"config/a": ""}),
        lambda stage: stage.repo.write({".env": "A=2"}),
        lambda stage: stage.configure(setup=f"{INSTALL};"),
        lambda stage: stage.timon.config.set("warm_limit_mb", 0),
    ],
    ids=["lock file", "named by the command", "named by the project", "copy", "command", "off"],
)
def test_changed_inputs_mean_a_fresh_set_up(stage, change):
    stage.repo.write({".env": "A=1"})
    stage.configure(copy=[".env"], check="true")
    land(stage)

    change(stage)
    land(stage)

    assert set_ups(stage) == (2, 2)


def test_switching_it_off_frees_the_disk(stage):
    land(stage)
    assert [*stage.home.glob("warm/acme/*")]

    stage.timon.config.set("warm_limit_mb", 0)
    land(stage)

    assert not [*stage.home.glob("warm/acme/*")]


def test_tasks_that_start_together_share_one_set_up(stage):
    stage.configure(setup=f"until [ -e {stage.folder}/go ]; do sleep 0.02; done; {INSTALL}")
    ids = [stage.add() for _ in range(3)]
    stage.tick_until(lambda: len(stage.query("SELECT 1 FROM run WHERE kind = 'wait'")) == 2)
    assert sum("wait for another task's" in stage.why(id).reason for id in ids) == 2

    stage.signal("go")
    stage.run()

    assert set_ups(stage)[0] == 1
    assert len({seen(stage, id) for id in ids}) == 1


def test_a_task_does_not_wait_for_a_set_up_that_was_cancelled(stage):
    stage.configure(setup=f"mkdir {stage.folder}/first && sleep 600; {INSTALL}")
    first = stage.add()
    stage.tick_until(lambda: stage.signalled("first"))
    second = stage.add()
    stage.tick_until(lambda: stage.query("SELECT 1 FROM run WHERE kind = 'wait'"))

    stage.timon.rounds.cancel(first)
    stage.run()

    assert stage.task(second).merged_sha


def test_a_set_up_on_work_that_has_not_landed_serves_no_other_task(stage):
    stage.cast("coder", f"{WORK}; rm -r node_modules")
    stage.configure(approval="all")
    id = stage.add()
    stage.run()
    stage.timon.worktrees.dispose(id)
    stage.configure(setup=f"{INSTALL}; cat task-*.txt >> node_modules/dep/index.js || true")
    stage.cast("coder", f'{LOOK} > "$STAGE/seen-$TIMON_TASK_ID"\n{WORK}')
    stage.timon.rounds.send_back(id, comment="Again.")
    stage.run()

    other = stage.add()
    stage.run()

    assert "work" in seen(stage, stage.steps(id)[-2].id)
    assert "work" not in seen(stage, other)


@pytest.mark.parametrize(
    ("setup", "inputs", "reason"),
    [
        (INSTALL, None, "Timon cannot tell which files it reads"),
        (INSTALL, ["config", "configs/*"], "its input 'configs/*' matches no tracked file"),
        (f"{INSTALL}; touch made", ["config"], "it changes made, which git does not ignore"),
        (f"{INSTALL}; echo B=1 >> .env", ["config"], "it changes a copied file"),
        (f"{INSTALL}; : poetry install", ["config"], "an environment outside the checkout"),
        (f"{INSTALL}; printf '\\0%s' $PWD > a.out", ["config"], "a.out holds its own path"),
        (
            f"{INSTALL}; head -c 600000 /dev/urandom > a.out",
            ["config"],
            "1 MB exceed warm_limit_mb",
        ),
    ],
)
def test_a_result_that_cannot_be_reused_is_made_anew_and_doctor_says_why(
    stage, setup, inputs, reason
):
    stage.repo.write({".env": "A=1\n"})
    stage.configure(setup=setup, setup_inputs=inputs, copy=[".env"])
    stage.timon.config.set("warm_limit_mb", 1)

    land(stage)
    land(stage)

    assert set_ups(stage)[0] == 2
    assert warm_findings(stage)[1].endswith(f"{reason}.")


def test_a_warm_virtual_environment_is_the_new_checkouts_own(stage):
    program = """printf '#!%s\\nimport sys; print(sys.prefix)' "$PWD/.venv/bin/python" """
    venv = f"{shlex.quote(sys.executable)} -m venv --without-pip .venv"
    stage.configure(setup=f"{venv}; {program} > .venv/bin/a; chmod 555 .venv/bin/a")
    look = '.venv/bin/a; . .venv/bin/activate; echo "$VIRTUAL_ENV"'
    stage.cast("coder", f'({look}) > "$STAGE/seen-$TIMON_TASK_ID"\n{WORK}')

    land(stage)
    id = land(stage)

    assert set_ups(stage)[0] == 1
    assert seen(stage, id).split() == [f"{stage.home}/worktrees/acme/{id}/.venv"] * 2


def test_what_came_warm_is_not_kept_as_the_tasks_output(stage):
    stage.configure(setup=f"{INSTALL}; echo built > a.out")
    stage.cast("coder", f"{WORK}; echo report > b.out")
    land(stage)

    id = land(stage)

    assert [each.name for each in (stage.home / f"runs/{id}/output").iterdir()] == ["b.out"]


def test_the_engine_keeps_two_results_and_a_spare_of_each(stage):
    for version in "abc":
        stage.repo.commit({"deps.txt": version})
        land(stage)
    engine = threading.Thread(target=(running := stage.timon.engine).run)
    engine.start()
    try:
        wait_for(lambda: len([*stage.home.glob("warm/acme/*/spare")]) == 2)
    finally:
        running.shutdown()
        engine.join()

    kept = stage.home.glob("warm/acme/*/*/node_modules/main")
    assert sorted(each.read_text() for each in kept) == ["b", "b", "c", "c"]
    assert seen(stage, land(stage)).endswith("cHERE/x\n")


@pytest.fixture
def package(tmp_path):
    """The address of a package's archive."""
    (folder := tmp_path / "registry").mkdir()
    with tarfile.open(folder / "dep.tgz", "w:gz") as archive:
        for name, text in {"package.json": b'{"version": "1.0.0"}', "index.js": b"one"}.items():
            (member := tarfile.TarInfo(f"package/{name}")).size = len(text)
            archive.addfile(member, io.BytesIO(text))
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.needs("npm")
@pytest.mark.parametrize("builds", [False, True])
def test_npm_ci_is_reused_by_default_unless_it_builds(stage, package, builds, reads_recorded):
    manifest = {"name": "acme", "dependencies": {"dep": f"{package}/dep.tgz"}}
    dep = {"version": "1.0.0", "resolved": f"{package}/dep.tgz"}
    lock = {"lockfileVersion": 3, "packages": {"": manifest, "node_modules/dep": dep}}
    scripts = {"prepare": "cat *.txt > node_modules/built"} if builds else {}
    files = {"package.json": manifest | {"scripts": scripts}, "package-lock.json": lock}
    stage.repo.commit({name: json.dumps(content) for name, content in files.items()})
    stage.repo.commit({".npmrc": f"registry={package}\naudit=false\nupdate-notifier=false\n"})
    stage.configure(setup="npm ci", setup_inputs=None, check="grep -x one node_modules/*/index.js")

    first, second = land(stage), land(stage)

    assert set_ups(stage) == ((2, 2) if builds else (1, 1))
    assert seen(stage, second).replace("work\n", "") == seen(stage, first)
    assert ("work" in seen(stage, second)) == builds


@pytest.mark.needs("npm")
def test_an_install_that_copies_sources_is_seen_to_read_them(stage, reads_recorded):
    stage.repo.commit(
        {
            ".npmrc": "install-links=true\noffline=true\naudit=false\npackage-lock=false\n",
            "package.json": '{"dependencies": {"x": "./libs/x"}}',
            "libs/x/package.json": '{"name": "x", "version": "1.0.0"}',
            "libs/x/index.js": "",  # npm does not read what is empty.
            "libs/x/other.js": "1",
        }
    )
    stage.configure(setup="npm install", setup_inputs=None, check="node -e 'require(\"x\")'")
    stage.cast("coder", WORK)
    land(stage)
    stage.cast("coder", "echo 'throw 1' > libs/x/index.js")

    breaking = stage.add()
    stage.run()

    assert not stage.task(breaking).merged_sha
    assert warm_findings(stage)[1].endswith("it reads libs/x/other.js.")
