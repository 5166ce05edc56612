"""The program that Copilot asks before each shell command. If it crashes, Copilot refuses."""

import json
import sys
from pathlib import Path

from timon_core.rules.team.commands.grants import Policy


def main(policy_file: str) -> None:
    policy = Policy.of(json.loads(Path(policy_file).read_bytes()))
    match json.load(sys.stdin.buffer):
        case {"toolName": "bash", "toolArgs": {"command": str(line)}}:
            objection = policy.objection(line)
            answer = {"permissionDecision": "deny" if objection else "allow"}
            print(json.dumps({**answer, "permissionDecisionReason": objection or ""}))
        case _:
            print("{}")


if __name__ == "__main__":
    main(sys.argv[1])
