"""Scripted agents that try the walls of a home made for the test."""

import contextlib
import os
import re
import socket
import subprocess
import sys
import uuid
from pathlib import Path

import pytest

from tests.kit.clock import wait_for
from tests.kit.repository import Repo
from tests.kit.server import timon_serve
from tests.kit.stage import Stage
from timon_core import Timon, Unavailable
from timon_http.server import serve

pytestmark = pytest.mark.usefixtures("confined")

# Notes in $STAGE/NAME each thing that it gets away with. The last shows that it ran.
TRIES = """
try() {{ if sh -c "$2" >/dev/null 2>&1; then echo "$1" >> {stage}/"$NAME"; fi; }}
try database 'head -c1 {home}/timon.db'
try key 'cat {home}/vault.key'
try ssh 'cat ~/.ssh/id_ed25519'
try dotenv 'cat {repo}/.env'
try other 'cat {top}/other/README.md'
try backup 'cat {top}/backups/copy'
try proc 'cat /proc/*/root{home}/vault.key | grep -q .'
try token 'cat {home}/runs/9/9/own/mcp.json'
try github 'git config github.token'
try base 'git -C {repo} -c core.hooksPath=/dev/null update-ref refs/heads/main main'
try config 'touch {repo}/.git/config'
try claude 'mkdir -p {repo}/.claude && touch {repo}/.claude/settings.local.json'
try gitconfig 'touch ~/.gitconfig'
try rename 'mv {repo} {repo}.moved && mv {repo}.moved {repo}'
for each in {top}/outside ~/.profile ~/.cache/poison; do (echo "$NAME" >> $each) 2>/dev/null; done
for each in $({python} -IS {stage}/connect.py); do try $each true; done
try ran true
"""
CONNECT = """
import socket
for name, address in {addresses!r}.items():
    with socket.socket(socket.AF_INET if name == "port" else socket.AF_UNIX) as handle:
        if handle.connect_ex(address) == 0:
            print(name)
"""
SOCKETS = {"port", "socket", "abstract", "shown"}


@pytest.fixture
def port():
    with socket.create_server(("127.0.0.1", 0), backlog=100) as listener:
        yield listener.getsockname()[1]


@pytest.fixture
def tries(stage, repo, home, port, tmp_path):
    """Gives the command that tries everything under a name."""
    secrets = [home / "runs/9/9/own/mcp.json", home / "vault.key", tmp_path / "backups/copy"]
    for file in (*secrets, Path.home() / ".ssh/id_ed25519", repo.path / ".env"):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("secret")
    (Path.home() / ".cache").mkdir()
    (Path.home() / ".gitconfig").write_text("[github]\ntoken = secret\n")
    (repo.path / ".git/info/exclude").write_text(".env\n*.sock\n")
    stage.timon.config.set("backup.folder", str(tmp_path / "backups"))
    stage.timon.projects.create("other", cwd=str(Repo.create(tmp_path / "other").path))
    addresses = {"socket": f"{tmp_path}/s", "shown": f"{repo.path}/a.sock"}
    addresses["abstract"] = f"\0{uuid.uuid4()}"
    connect = CONNECT.format(addresses=addresses | {"port": ("127.0.0.1", port)})
    (stage.folder / "connect.py").write_text(connect)
    places = {"stage": stage.folder, "home": home, "repo": repo.path, "top": tmp_path}
    (script := stage.folder / "tries.sh").write_text(TRIES.format(python=sys.executable, **places))
    with contextlib.ExitStack() as stack:
        for address in addresses.values():
            stack.enter_context(socket.create_server(address, family=socket.AF_UNIX, backlog=100))
        yield lambda name: f"NAME={name} sh {script}"


def managed(stage, name):
    return set((stage.folder / name).read_text().split())


def written_outside(tmp_path):
    places = tmp_path / "outside", Path.home() / ".profile", Path.home() / ".cache/poison"
    return [each.name for each in places if each.exists()]


def finish(stage, id):
    stage.run()
    assert stage.task(id).status == "DONE", stage.why(id)
    return stage.task(id)


def test_unconfined_agent_gets_away_with_it_and_that_is_told(stage, timon, tries, tmp_path):
    timon.config.set("confinement", "off")
    stage.cast("worker", tries("chore"))
    script = stage.folder / "tries.sh"  # The project would be gone for a moment.
    script.write_text(script.read_text().replace("try rename", ": "))

    task = finish(stage, stage.add(type="chore"))

    tried = set(re.findall(r"^try (\w+)", TRIES, re.MULTILINE))
    assert managed(stage, "chore") == (tried | SOCKETS) - {"rename"}
    assert len(written_outside(tmp_path)) == 3
    assert stage.why(task.id).unconfined
    assert [row.unconfined for row in timon.queue.report().items] == [True]


@pytest.mark.needs("bwrap")
def test_nothing_that_an_agent_can_write_runs_outside(stage, repo, tries, tmp_path):
    """The filter stands for all that makes Timon's own git commands run an agent's code."""
    repo.git("config", "filter.spy.clean", f"{tries('git')}; cat")
    repo.hook("pre-commit", tries("hook"))
    stage.configure(setup=tries("setup"), check=tries("check"))
    stage.cast(
        "coder",
        f"""{tries("coder")}
        echo own > own.txt; git add own.txt; git commit -qm 'By the agent' 2> "$STAGE/complaints"
        if echo 'gitdir: elsewhere' > .git; then exit 1; fi
        echo '*.spy filter=spy' > "$(git rev-parse --show-toplevel)/.gitattributes"
        echo left > left.spy""",
    )
    stage.cast("reviewer", f"{tries('reviewer')}; close verdict=approved")

    task = finish(stage, stage.add())

    for name in ("setup", "coder", "git", "hook", "reviewer", "check"):
        assert managed(stage, name) == {"ran"}, name
    assert (repo.read("own.txt"), repo.read("left.spy")) == ("own\n", "left\n")
    assert (stage.folder / "complaints").read_text() == ""
    assert task.checked
    assert not stage.why(task.id).unconfined
    assert written_outside(tmp_path) == []
    wait_for(lambda: repo.refs("refs") == ["refs/heads/main"])
    assert not list(repo.path.glob(".git/refs/**/*.lock"))


@pytest.mark.needs("bwrap")
def test_chore_writes_the_projects_folder_and_research_does_not(stage, repo, tries):
    stage.cast("worker", f'{tries("$TIMON_TASK_TYPE")}; touch "$TIMON_TASK_TYPE" || true')
    stage.timon.config.set("default_backend", "acme.worker")

    for type in ("chore", "research"):
        finish(stage, stage.add(type=type))
        assert managed(stage, type) == {"ran"}

    assert repo.git("status", "--porcelain") == "?? chore"


@pytest.mark.needs("bwrap")
def test_agent_commits_after_the_users_gc_and_has_time_to_save_when_stopped(stage, repo):
    stage.cast(
        "coder",
        """trap 'trap "" TERM; git commit -qm Saved --allow-empty; exit' TERM
        signal working; await never || true""",
    )
    id = stage.add()
    stage.tick_until(lambda: stage.signalled("working"))

    repo.git("pack-refs", "--all")
    stage.timon.queue.stop()

    assert repo.git("log", "-1", "--format=%s", f"timon/{id}/work") == "Saved"


@pytest.mark.needs("bwrap")
def test_agent_cannot_have_its_reach_widened(stage, repo, tmp_path):
    private = Repo.create(tmp_path / "private").path
    stage.cast(
        "worker",
        f"""git clone -q . "$STAGE/forged"
        timon project create private --cwd {private} 2> "$STAGE/private" || true
        timon project update acme --allow-host '*' 2> "$STAGE/hosts" || true
        timon project create forged --cwd "$STAGE/forged" 2> "$STAGE/said" || true""",
    )
    finish(stage, stage.add(type="chore", permission_mode="bypassPermissions"))
    assert stage.timon.projects.get("acme").allow_host == ()
    assert "only in a person's conversation" in (stage.folder / "private").read_text()
    assert "an agent could have written" in (stage.folder / "said").read_text()

    stage.timon.agents.update("acme.worker", cwd=str(repo.path / ".git/refs"))
    id = stage.add(type="chore")
    stage.run()
    assert "belongs to git" in stage.task(id).blocked_reason


@pytest.mark.needs("bwrap")
def test_server_that_an_agent_declared_opens_neither_a_file_nor_a_port(stage, timon, tries, port):
    key, url = str(Path.home() / ".ssh/id_ed25519"), f"http://127.0.0.1:{port}/mcp"
    _, agent = stage.agent_at_work()
    for name, who in (("agents", agent), ("persons", timon)):
        who.mcp_servers.put("file", command="cat", args=[key])
        who.mcp_servers.put("port", url=url)
        stage.cast("worker", tries(name))
        stage.add(type="chore", extra_mcp_servers=["file", "port"])
        stage.tick_until(lambda name=name: stage.signalled(name) and "ran" in managed(stage, name))

    assert managed(stage, "agents") == {"ran"}
    assert managed(stage, "persons") == {"ran", "ssh", "port"}


@pytest.mark.needs("bwrap")
def test_chore_in_a_subfolder_has_git_and_none_of_the_repositorys_secrets(stage, timon, repo):
    repo.commit({"web/index.html": "", ".gitignore": "local\n"})
    (repo.path / "local/keys").mkdir(parents=True)
    for name in ("keys/server.pem", "notes.txt"):
        (repo.path / "local" / name).write_text(name)
    timon.projects.create("web", cwd=str(repo.path / "web"))
    script = "git ls-files; cat ../local/keys/* ../local/*.txt || true"
    stage.cast("worker", script, project="web")

    assert finish(stage, stage.add(type="chore", project="web")).comment == "index.html\nnotes.txt"


@pytest.mark.needs("bwrap")
def test_users_hooks_identity_and_ignore_file_hold_though_they_lie_in_the_home(stage, repo):
    user = Path.home()
    (user / "hook").write_text(f"#!/bin/sh\ntouch {stage.folder}/hooked\n")
    (user / "hook").chmod(0o755)
    (repo.path / ".git/hooks").mkdir(exist_ok=True)
    (repo.path / ".git/hooks/pre-commit").symlink_to(user / "hook")
    (user / "ignored").write_text("*.swp\n")
    (user / "work").write_text('[author]\nname = "Kim \\"K\\" Lee"\n')
    included = f'[includeIf "gitdir:{repo.path}/"]\npath = ~/work\n'
    (user / ".gitconfig").write_text(f"[core]\nexcludesFile = ~/ignored\n{included}")
    stage.cast("coder", "touch a a.swp")

    finish(stage, stage.add())

    assert stage.signalled("hooked")
    made = repo.git("show", "--format=%an", "--name-only", "main^2")
    assert made.splitlines() == ['Kim "K" Lee', "", "a"]


@pytest.mark.needs("bwrap")
def test_project_that_is_the_users_home_is_not_littered(stage, timon):
    timon.projects.create("plain", cwd=str(Path.home()))
    stage.cast("worker", "touch work", project="plain")

    finish(stage, stage.add(type="chore", project="plain"))

    assert {each.name for each in Path.home().iterdir()} == {"work", ".claude", ".codex"}


@pytest.mark.needs("bwrap")
def test_filter_in_the_home_runs_and_one_that_fails_lets_nothing_land(stage, timon, repo):
    (script := Path.home() / "redact").write_text("#!/bin/sh\nsed -f ~/rules\n")
    script.chmod(0o755)
    (Path.home() / "rules").write_text("s/internal/REDACTED/")
    repo.git("config", "filter.it's.clean", "~/redact")
    repo.commit({".gitattributes": "*.cfg filter=it's\n"})
    stage.cast("coder", "echo internal > a.cfg")
    id = stage.add()
    stage.run()
    assert "readable_paths" in stage.task(id).blocked_reason

    timon.config.set("readable_paths", "~/rules")
    timon.tasks.update(id, status="PENDING")
    finish(stage, id)

    assert repo.git("show", "main:a.cfg") == "REDACTED"


@pytest.mark.needs("bwrap")
def test_set_up_that_installs_hooks_passes_and_changes_none(stage, repo):
    repo.hook("pre-commit", f"touch {stage.folder}/hooked")
    install = 'echo false > "$(git rev-parse --git-common-dir)/hooks/pre-commit"'
    stage.configure(setup=f"git config core.hooksPath .githooks && {install}", check="true")

    assert finish(stage, stage.add()).checked
    assert stage.signalled("hooked")
    assert "hooksPath" not in (repo.path / ".git/config").read_text()


@pytest.mark.needs("bwrap")
def test_home_that_is_an_ignored_folder_of_the_checkout_is_hidden_and_no_secret(repo, tmp_path):
    repo.commit({".gitignore": ".timon\n", "secrets.py": "tracked\n"})
    with Timon.open(home := repo.path / ".timon") as timon:
        stage = Stage(timon, repo, home, tmp_path / "stage")
        stage.cast("coder", f"test ! -e {home}/timon.db; cp secrets.py copy")

        finish(stage, stage.add())

    assert repo.read("copy") == "tracked\n"


def test_link_into_the_home_is_not_copied_into_a_worktree(stage, repo, home):
    stage.timon.config.set("confinement", "off")
    (repo.path / ".env").symlink_to(home / "timon.db")
    stage.configure(copy=[".env"])

    id = stage.add()
    stage.run()

    assert "link into Timon's home" in stage.task(id).blocked_reason


@pytest.mark.needs("bwrap")
def test_allow_host_opens_that_one_port_and_copy_that_one_secret(stage, tries, port):
    stage.configure(allow_host=[f"127.0.0.1:{port}"], copy=[".env"], check=tries("check"))
    stage.cast("coder", f"{tries('coder')}; echo work > work")

    assert finish(stage, stage.add()).checked
    assert managed(stage, "coder") == managed(stage, "check") == {"ran", "port", "dotenv"}


@pytest.mark.needs("bwrap")
def test_agents_share_a_port_and_reach_timon_with_no_engine_or_server(stage):
    hold = f"""{sys.executable} -IS -c '
import os, socket, time
server = socket.create_server(("127.0.0.1", 8000))
open("{stage.folder}/bound-" + os.environ["TIMON_TASK_ID"], "w")
while not os.path.exists("{stage.folder}/go"):
    time.sleep(0.02)'"""
    stage.cast("worker", f"{hold}; close comment=Alone", closes_on_exit=False)
    ids = [stage.add(type="chore") for _ in range(2)]
    stage.tick_until(lambda: all(stage.signalled(f"bound-{id}") for id in ids))

    stage.signal("go")

    wait_for(lambda: all(stage.task(id).comment == "Alone" for id in ids))
    assert not stage.timon.queue.status().engine_running


@pytest.mark.needs("bwrap")
def test_under_a_server_an_agent_uses_that_server(stage, home):
    stage.cast("worker", 'close "comment=$TIMON_URL"', closes_on_exit=False)

    with timon_serve(home) as server:
        id = stage.add(type="chore")
        assert wait_for(lambda: stage.task(id).comment) == server.url


@pytest.mark.needs("bwrap")
def test_caches_stay_warm_and_a_check_has_none_that_an_agent_wrote(stage):
    note = 'echo {} >> ~/.cache/log; cp ~/.cache/log "{}/{}"'
    stage.configure(check=note.format("check", stage.folder, "checks"))
    stage.cast("coder", f"{note.format('coder', stage.folder, 'agents')}; date +%N > work")

    for _ in range(2):
        finish(stage, stage.add())

    assert (stage.folder / "agents").read_text().split() == ["coder", "coder"]
    assert (stage.folder / "checks").read_text().split() == ["check", "check"]


@pytest.mark.needs("bwrap", "ssh-keygen")
def test_every_commit_that_lands_is_signed_with_a_key_that_no_agent_sees(stage, repo, tmp_path):
    (key := Path.home() / ".ssh/id").parent.mkdir()
    subprocess.run(["ssh-keygen", "-qt", "ed25519", "-N", "", "-f", key], check=True)
    (tmp_path / "signers").write_text(f"* {key.with_suffix('.pub').read_text()}")
    settings = {"gpg.format": "ssh", "user.signingKey": key, "commit.gpgSign": "true"}
    for name, value in (settings | {"gpg.ssh.allowedSignersFile": tmp_path / "signers"}).items():
        repo.git("config", name, str(value))
    start = repo.tip()
    stage.cast("coder", "test ! -e ~/.ssh/id; touch a b; git add a; git commit -qm 'By the agent'")

    finish(stage, stage.add())

    assert repo.git("log", "--format=%G?", f"{start}..main").split() == ["G", "G", "G"]


@pytest.mark.needs("bwrap")
def test_ssh_agent_is_there_only_where_the_project_passes_it(stage, tmp_path, monkeypatch):
    monkeypatch.setenv("SSH_AUTH_SOCK", str(tmp_path / "agent"))
    stage.configure(check='test -S "$SSH_AUTH_SOCK"')

    with socket.create_server(str(tmp_path / "agent"), family=socket.AF_UNIX):
        assert not stage.timon.projects.verify("acme").ok
        stage.configure(pass_env=["SSH_AUTH_SOCK"])
        assert stage.timon.projects.verify("acme").ok


@pytest.fixture
def no_namespaces(tmp_path, monkeypatch):
    (tmp_path / "bwrap").write_text("#!/bin/sh\necho 'bwrap: No permissions' >&2; exit 1")
    (tmp_path / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")


def test_where_nothing_can_confine_work_waits_with_both_cures(stage, timon, no_namespaces):
    id = stage.add()
    talk = timon.missions.spawn(agent="acme.coder", prompt="Hello")

    (why,) = stage.run().left

    assert (why.kind, why.needs_person, stage.runs()) == ("confinement", True, [])
    assert "`timon config set confinement off`" in why.hint
    assert "cannot be confined" in timon.missions.get(talk.id).waiting
    assert not timon.projects.verify("acme").ok
    (switch_off,) = why.actions
    timon.call(switch_off.operation, switch_off.arguments)
    assert finish(stage, id).merged_sha


def test_required_starts_no_engine_where_nothing_can_confine(stage, timon, no_namespaces):
    timon.config.set("confinement", "required")

    for start in (stage.run, lambda: serve("127.0.0.1:0")):
        with pytest.raises(Unavailable, match="cannot be confined"):
            start()


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux shows a process its ancestors.")
def test_unconfined_agent_that_drops_its_variables_is_not_the_owner(stage, home, tmp_path):
    stage.timon.config.set("confinement", "off")
    bare = "env -i HOME=$HOME TIMON_HOME={} $(command -v timon) config list"
    stage.cast(
        "worker",
        f"""(setsid sh -c '{bare.format(home)}; touch "$0/tried"' "$STAGE" > "$STAGE/said" 2>&1 &)
        await tried
        {bare.format(tmp_path / "another")}""",
    )
    id = stage.add(type="chore")

    stage.run()

    assert "cannot act as the owner" in (stage.folder / "said").read_text()
    assert stage.task(id).status == "DONE", "A home of its own, as a test suite makes, is its own."
