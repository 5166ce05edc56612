"""The actions of an error or a wait, as tool calls."""

import json
from collections.abc import Iterable

from timon_core.rules.actions import AnyAction, missing_in, reworded
from timon_mcp.tool_list import TOOLS

_TOOL_OF = {operation: tool for tool, operation in reversed(TOOLS.items())}


def tool_call(action: AnyAction) -> str | None:
    """None for what only a person may do: the hint keeps the command to pass on to one."""
    tool = _TOOL_OF.get(action.operation)
    arguments = action.arguments | {name: f"<{word}>" for name, word in missing_in(action).items()}
    return tool and f"`{tool} {json.dumps(arguments, ensure_ascii=False)}`"


def with_tools(hint: str, actions: Iterable[AnyAction]) -> str:
    for each in actions:
        if call := tool_call(each):
            hint = reworded(hint, each, call)
    return hint
