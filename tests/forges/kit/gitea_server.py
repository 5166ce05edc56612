"""A real Gitea on loopback, one for each pytest process."""

import os
import pwd
import re
import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

import httpx2
import pytest

from tests.kit.clock import wait_for
from tests.kit.temporal import free_port

PASSWORD = "only-for-tests"
# What Timon's token is said to need. The other accounts may do anything that they have a right to.
SCOPES = ["write:repository", "write:issue", "read:user", "read:organization"]
_SERVER = pytest.StashKey["Server"]()
_SETTINGS = """
RUN_MODE = prod
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[security]
INSTALL_LOCK = true
INTERNAL_TOKEN = {password}
PASSWORD_HASH_ALGO = pbkdf2$1$8
DISABLE_WEBHOOKS = true
[oauth2]
ENABLED = false
[cron.update_checker]
ENABLED = false
[mailer]
ENABLED = false
[picture]
DISABLE_GRAVATAR = true
ENABLE_FEDERATED_AVATAR = false
[indexer]
ISSUE_INDEXER_TYPE = db
[queue]
TYPE = channel
BATCH_LENGTH = 1
; Only this one: others, run at once, would wait for a lock that their caller holds.
[queue.push_update]
TYPE = immediate
[log]
LEVEL = warn
"""


def server_of(config):
    if _SERVER not in config.stash:
        server = Server()
        config.add_cleanup(server.close)
        server.start()
        config.stash[_SERVER] = server
    return config.stash[_SERVER]


class Server:
    def __init__(self):
        # Gitea refuses to run as root, and nobody else can enter pytest's folders or root's clone.
        self._folder = Path(tempfile.mkdtemp(prefix="timon-gitea-"))
        self._port, self._process, self.tokens = free_port(), None, {}
        self.url = f"http://127.0.0.1:{self._port}"
        self._http = httpx2.Client(base_url=f"{self.url}/api/v1", timeout=60, trust_env=False)
        self._as = {
            "cwd": self._folder,
            "env": {"HOME": str(self._folder), "PATH": os.environ["PATH"]},
        }
        if os.geteuid() == 0:
            nobody = pwd.getpwnam("nobody")
            self._as |= {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}

    def start(self):
        folder, log = self._folder, self._folder / "log.txt"
        shutil.copy(shutil.which("gitea"), folder / "gitea")
        (folder / "app.ini").write_text(_SETTINGS.format(port=self._port, password=PASSWORD))
        for path in (folder, folder / "app.ini", folder / "gitea"):
            os.chown(path, self._as.get("user", -1), self._as.get("group", -1))
        with log.open("w") as output:
            self._process = subprocess.Popen(
                self._command("web"), stdout=output, stderr=output, **self._as
            )
        wait_for(lambda: self._process.poll() is not None or self._answers(), 120)
        assert self._process.poll() is None, log.read_text()
        flags = ["--username=admin", f"--password={PASSWORD}", "--email=admin@example.invalid"]
        self._run("admin", "user", "create", "--admin", *flags)
        self._make_token("admin")
        for user in ("timon", "mate", "stranger"):
            self.add_user(user)

    def close(self):
        self._http.close()
        if self._process:
            self._process.kill()
            self._process.wait()
        shutil.rmtree(self._folder, ignore_errors=True)

    def add_user(self, user):
        account = {"username": user, "email": f"{user}@example.invalid", "password": PASSWORD}
        self.call("POST", "/admin/users", account | {"must_change_password": False})
        self._make_token(user)

    def call(self, method, path, body=None, by="admin"):
        headers = {"authorization": f"token {self.tokens[by]}"}
        return _body(self._http.request(method, path, json=body, headers=headers))

    def settle(self):
        """Pull requests follow a push in the background, of which only the stacks tell."""
        busy = re.compile(r"gitea/services/(pull|repository)\.")
        wait_for(lambda: not busy.search(self._stacks()))
        # The API calls one that waits for its check unmergeable, as it does one that conflicts.
        checking = "SELECT 1 FROM pull_request JOIN issue ON issue.id = issue_id"
        checking += " WHERE status = 1 AND NOT is_closed"
        database = f"file:{self._folder}/data/gitea.db?mode=ro"
        with closing(sqlite3.connect(database, uri=True)) as connection:
            wait_for(lambda: not connection.execute(checking).fetchall())

    def _stacks(self):
        """As `gitea manager processes --stacktraces` asks. That program is slow to start."""
        url = f"{self.url}/api/internal/manager/processes?stacktraces=true"
        answer = self._http.get(url, headers={"x-gitea-internal-auth": f"Bearer {PASSWORD}"})
        assert "Goroutines:" in answer.text, answer.text
        return answer.text

    def _make_token(self, user):
        wanted = {"name": "tests", "scopes": SCOPES if user == "timon" else ["all"]}
        made = self._http.post(f"/users/{user}/tokens", json=wanted, auth=(user, PASSWORD))
        self.tokens[user] = _body(made)["sha1"]

    def _answers(self):
        try:
            return self._http.get("/version").is_success
        except httpx2.TransportError:
            return False

    def _command(self, *arguments):
        folder = self._folder
        return [folder / "gitea", "--work-path", folder, "--config", folder / "app.ini", *arguments]

    def _run(self, *arguments):
        done = subprocess.run(self._command(*arguments), capture_output=True, text=True, **self._as)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout


def _body(response):
    assert response.is_success, f"{response.request}: {response.status_code} {response.text}"
    return response.json() if response.content else None
