"""The program that Copilot asks before each shell command. If it crashes, Copilot refuses."""

import json
import sys
from pathlib import Path

from timon_core.rules.team.commands.grants import Policy, Rule


def main(policy_file: str) -> None:
    stored = json.loads(Path(policy_file).read_bytes())
    for key in ("rules", "excluded"):
        if stored[key] is not None:
            stored[key] = [Rule(tuple(rule["words"]), rule["exact"]) for rule in stored[key]]
    match json.load(sys.stdin.buffer):
        case {"toolName": "bash", "toolArgs": {"command": str(line)}}:
            objection = Policy(**stored).objection(line)
            answer = {"permissionDecision": "deny" if objection else "allow"}
            print(json.dumps({**answer, "permissionDecisionReason": objection or ""}))
        case _:
            print("{}")


if __name__ == "__main__":
    main(sys.argv[1])
