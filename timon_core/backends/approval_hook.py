"""The program that answers for a confined Claude Code or Codex, where they would ask a person."""

import json
import sys
from pathlib import Path
from typing import Any

from timon_core.rules.team.commands.grants import Policy


def answer(policy: Policy, request: dict[str, Any]) -> dict[str, Any]:
    objection, event = None, request["hook_event_name"]
    match request:
        case {"tool_name": "Bash", "tool_input": {"command": str(line)}}:
            objection = policy.objection(line)
    said: dict[str, Any]
    if event == "PermissionRequest":
        refusal = {"behavior": "deny", "message": objection}
        said = {"decision": refusal if objection else {"behavior": "allow"}}
    elif objection:
        said = {"permissionDecision": "deny", "permissionDecisionReason": objection}
    else:
        return {}
    return {"hookSpecificOutput": {"hookEventName": event, **said}}


if __name__ == "__main__":
    stored = Policy.of(json.loads(Path(sys.argv[1]).read_bytes()))
    print(json.dumps(answer(stored, json.load(sys.stdin.buffer))))
