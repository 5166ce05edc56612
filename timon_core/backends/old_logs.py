"""The logs that release 0.1.0 stored, which hold each CLI's own events."""

from collections.abc import Iterator
from typing import Any

from timon_core.backends.streams import text_of, tool_call
from timon_core.rules.missions.turns import Entry


def entries(event: Any) -> Iterator[Entry]:
    match event:
        case {"type": "assistant" | "user" as speaker, "message": {"content": list(blocks)}}:
            for block in blocks:
                match block:
                    case {"type": "text", "text": str(text)} if speaker == "assistant":
                        yield Entry("error" if event.get("error") else "text", text)
                    case {"type": "tool_use", "name": name, "input": arguments}:
                        yield tool_call(name, arguments)
                    case {"type": "tool_result", "content": content}:
                        yield Entry("result", text_of(content))
        case (
            {"type": "assistant.message", "data": {"content": str(text)}}
            | {"type": "item.completed", "item": {"type": "agent_message", "text": str(text)}}
            | {"type": "text", "part": {"text": str(text)}}
        ) if text:
            yield Entry("text", text)
        case {"type": "item.started", "item": {"type": "command_execution"} as item}:
            yield tool_call("shell", item)
        case {"type": "item.completed", "item": {"changes": changes}}:
            yield tool_call("apply_patch", changes)
        case {
            "type": "tool.execution_start",
            "data": {"toolName": name, "arguments": arguments},
        } | {"type": "item.started", "item": {"tool": name, "arguments": arguments}}:
            yield tool_call(name, arguments)
        case {"type": "tool_use", "part": {"tool": name, "state": dict(state)}}:
            yield tool_call(name, state.get("input"))
            yield Entry("result", text_of(state.get("output") or state.get("error")))
        case {"subtype": "permission_denied", "message": str(text)} | {
            "data": {"error": {"code": "denied", "message": str(text)}}
        }:
            yield Entry("refused", f"Refused: {text}")
        case {"data": {"error": {"message": result}} | {"result": {"content": result}}} | {
            "item": {"aggregated_output": result} | {"result": {"content": result}}
        }:
            yield Entry("result", text_of(result))
        case (
            {"type": "session.error", "data": {"message": str(text)}}
            | {"error": {"message": str(text)} | {"data": {"message": str(text)}}}
            | {"item": {"error": {"message": str(text)}}}
        ):
            yield Entry("error", text)
