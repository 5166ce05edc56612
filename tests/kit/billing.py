import json
import shlex


def cast_billed_coder(stage, *, read, written, cost):
    """A coder that reports its figures as Claude Code does. It is the command coder's script."""
    usage = {"inputTokens": 1, "cacheReadInputTokens": read - 1, "outputTokens": written}
    result = {"type": "result", "result": "", "total_cost_usd": cost, "modelUsage": {"m": usage}}
    stage.cast("coder", f"echo work > task-$TIMON_TASK_ID.txt; close; echo '{json.dumps(result)}'")
    program = stage.folder / "billed"
    program.write_text(f"#!/bin/sh\nhead -n 2 | sh '{stage.folder}/acme.coder.sh'\n")
    program.chmod(0o755)
    stage.timon.config.set("host.binaries.claude", str(program))
    stage.timon.agents.update("acme.coder", backend="claude", model="opus")


def call_of(model, *, read, written):
    """A script's lines that report one model call, as Claude Code does in mid-turn."""
    start = {"id": f"call-{model}-{read}", "model": model, "usage": {"input_tokens": read}}
    return _streamed({"type": "message_start", "message": start}) + _streamed(
        {"type": "message_delta", "usage": {"output_tokens": written}}
    )


def writing(words):
    return _streamed({"delta": {"type": "text_delta", "text": words}})


def written(text):
    return _printed({"type": "assistant", "message": {"content": [{"type": "text", "text": text}]}})


# Waits for a steer, and says that the model has been given it.
HEARING = """read -r line; printf '%s\\n' "${line%\\}}, \\"isReplay\\": true}"\n"""


def cast_live(stage, name, script):
    """Puts an agent on a script that stands for Claude Code. Its turn ends after the script."""
    program = stage.folder / "live"
    program.write_text(
        f"#!/bin/sh\nSTAGE={shlex.quote(str(stage.folder))}\n"
        'await() { until [ -e "$STAGE/$1" ]; do sleep 0.02; done; }\n'
        f'read -r _; read -r _; touch "$STAGE/live-began"\n{script}\n'
        + _printed({"type": "result", "result": ""})
    )
    program.chmod(0o755)
    stage.timon.config.set("host.binaries.claude", str(program))
    stage.timon.agents.update(name, backend="claude", model="opus")


def _streamed(event):
    return _printed({"type": "stream_event", "event": event})


def _printed(message):
    return f"printf '%s\\n' {shlex.quote(json.dumps(message))}\n"
