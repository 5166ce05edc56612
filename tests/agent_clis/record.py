"""Records what the CLIs say, for `tests/core/backends`. It runs only if it is named to pytest."""

import contextlib
import json
import os
import queue
import signal
import subprocess
import time
import uuid
from datetime import UTC, datetime

import pytest

from tests.kit.dialogues import RECORDED, Desk, invocation, replay
from tests.kit.model import Fail, Helper, Say, Shell
from timon_core.backends.streams import event_of
from timon_core.host.missions import channels
from timon_core.host.missions.jobs import Job
from timon_core.rules.team.agents import Backend


def failing(status, message, headers=(), **error):
    return [Fail(status, {"message": message, **error}, dict(headers))]


LATER = {"retry-after": "7200"}
TOO_LONG = "prompt is too long: 250000 tokens > 200000 maximum"
CASES = {
    "tools": [Shell("echo hi"), Shell("sudo ls"), Shell("ls nope"), Say("All done.")],
    "helper": [Helper("Look around."), Shell("sleep 2"), Say("All done.")],
    "err-401": failing(401, "Bad key", type="authentication_error"),
    "err-402": failing(402, "Pay first"),
    "err-500": failing(500, "Broken", type="api_error"),
    "err-limit": failing(
        429, "Used up", LATER, type="usage_limit_reached", resets_at=int(time.time()) + 7200
    ),
    "err-overflow": failing(400, TOO_LONG, type="invalid_request_error"),
    "session-unknown": [],
    "err-noauth": [],
    "claude/err-spend": failing(
        400, "You have reached your specified API usage limits.", type="invalid_request_error"
    ),
    "codex/err-credit": failing(429, "No", type="insufficient_quota", code="insufficient_quota"),
    "opencode/recovered": [],
}


@pytest.mark.parametrize("case", CASES)
def test_record(cli, case, model, tmp_path, request):
    only_for, _, name = case.rpartition("/")
    if only_for not in ("", cli) or (cli, name) == ("opencode", "err-noauth"):
        return
    model.script = lambda ask: CASES[case] if ask.id else [Shell("echo helping")]
    if name == "recovered":
        model.script = lambda ask: CASES["err-overflow"] if len(model.asks) == 1 else [Say("Done.")]
    if name == "err-noauth":
        request.getfixturevalue("signed_out")
    resume = str(uuid.uuid4()) if name == "session-unknown" else None
    resume = resume and ("ses_gone" if cli == "opencode" else resume)
    began = datetime.now(UTC)
    lines = _talk(Backend(name=cli), tmp_path / "work", resume, confined=name == "helper")

    kept = _thinned(f"{cli}/{name}", [each.replace(str(tmp_path), "/tmp") for each in lines], began)
    noted = json.dumps({"recorded_at": began.isoformat()})
    (RECORDED / cli / f"{name}.jsonl").write_text("\n".join([noted, *kept, ""]))
    assert kept


def _talk(backend, folder, resume, *, confined):
    folder.mkdir(exist_ok=True)
    fields = {"env": os.environ, "resume": resume, "grants": ["Bash(sleep:*)"]}
    if confined and backend.name == "opencode":  # Only then may it start a helper.
        fields["confined"] = True
    command = invocation(backend, folder, **fields)
    (reads, to_cli), (from_cli, writes) = os.pipe(), os.pipe()
    process = subprocess.Popen(
        command.argv, env=command.env, cwd=folder, stdin=reads, stdout=writes, process_group=0
    )
    os.close(reads)
    os.close(writes)
    desk, lines = Desk(backend, command.live, now=datetime.now(UTC)), []
    match desk.dialogue.channel:
        case "http":
            channel = channels.Http(from_cli, to_cli, Job(folder), command.live.opening["login"])
        case kind:
            channel = (channels.Frames if kind == "frames" else channels.Lines)(from_cli, to_cli)
    desk.send, desk.hang_up = channel.send, channel.hang_up
    with contextlib.suppress(queue.Empty):
        while not desk.dialogue.ended and (message := channel.receive(150)) is not None:
            if message == channels.OPEN:
                desk.dialogue.begin()
            else:
                lines += [json.dumps(_cut(event_of(message.decode())), separators=(",", ":"))]
                desk.dialogue.hear(event_of(message.decode()))
    with contextlib.suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()
    return lines


def _cut(data):
    if isinstance(data, dict):
        return {
            key: _cut(each)
            for key, each in data.items()
            if each not in (None, [], {}) or key in _KEPT
        }
    if isinstance(data, list):
        return [*map(_cut, data[:3])]
    return data[:300] if isinstance(data, str) else data


_ALWAYS = ("session.status", "turn/started")
_KEPT = ("result", "data", "params", "account", "parent_tool_use_id")


def _thinned(case, lines, now):
    """Without the kinds of message that make no difference to the dialogue."""

    def kind(line):
        message = json.loads(line)
        inner = message.get("params", {}).get("event", message)
        return message.get("method"), inner.get("type"), inner.get("subtype")

    def effect(kept):
        desk = replay(case, kept, now=now)
        return [line for line in desk.spool if '"session"' not in line], desk.shown, len(desk.sent)

    whole = effect(lines)
    for each in dict.fromkeys(map(kind, lines)):
        fewer = [line for line in lines if kind(line) != each]
        if each[2] != "init" and each[0] not in _ALWAYS and effect(fewer) == whole:
            lines = fewer
    return lines
