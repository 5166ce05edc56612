import json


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
