"""A scripted model on loopback, in the three protocols that the agent CLIs speak."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

TOKENS_IN, TOKENS_OUT = 100, 20  # Of every answer.


class Shell(NamedTuple):
    command: str


class Write(NamedTuple):
    path: str
    text: str


class Tool(NamedTuple):
    name: str
    arguments: dict


class Form(NamedTuple):
    """A tool of timon_ask."""

    name: str
    arguments: dict


class Helper(NamedTuple):
    """Starts a sub-agent, whose requests are about no task."""

    prompt: str


class Say(NamedTuple):
    text: str


class Fail(NamedTuple):
    status: int
    error: dict
    headers: dict


class Ask(NamedTuple):
    """What the script is told of a request. `text` is every string in it."""

    path: str
    text: str
    id: int
    type: str
    title: str
    folder: str
    reminded: bool
    model: str
    tools: set[str]

    def close(self, **fields):
        return Tool("kanban_mark_as_done", {"id": self.id, "summary": "Scripted.", **fields})

    def write(self, name, text):
        return Write(f"{self.folder}/{name}", text)


class Model(ThreadingHTTPServer):
    """`script` gives the steps of a turn. The request itself shows how many have been taken."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.script = lambda ask: []
        self.pages = {}  # Answers to all but the model's own requests, by path.
        self.posted = []  # The paths of those that were posted.
        self.asks = []
        self.tokens_in = TOKENS_IN
        self.served = 0  # The requests that were answered, and so would be billed.
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()

    def heard(self, task_id):
        """All that the model was last sent about a task."""
        return [ask for ask in self.asks if ask.id == task_id][-1].text

    def next_step(self, path, body):
        text = "\n".join(_strings(body))
        id, type, title = (re.findall(r"# Task #(\d+) \((\w+)\): (.*)", text) or [(0, "", "")])[-1]
        folder = (re.findall(r"- Folder: (.*)", text) or [""])[-1]
        reminded, tools = "Your turn ended, but" in text, set(_tool_names(body.get("tools", [])))
        ask = Ask(path, text, int(id), type, title, folder, reminded, body["model"], tools)
        self.asks.append(ask)
        stem = f"call_{id}{'r' * ask.reminded}_"
        taken = len(set(re.findall(rf"{stem}\d+", text)))
        steps = self.script(ask)
        return f"{stem}{taken}", steps[taken] if taken < len(steps) else Say("That is all.")


def _tool_names(tools):
    for tool in tools:
        yield tool.get("function", tool).get("name") or tool["type"]
        yield from _tool_names(tool.get("tools", []))  # Codex groups them by server.


def _strings(data):
    if isinstance(data, str):
        yield data
    elif isinstance(data, dict | list):
        for each in data.values() if isinstance(data, dict) else data:
            yield from _strings(each)


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        page = self.server.pages.get(self.path)
        self._send(404 if page is None else 200, json.dumps(page))

    def do_POST(self):
        path = self.path.partition("?")[0]
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        speak = _PROTOCOLS.get(path.removeprefix("/v1"))
        if speak is None:
            self.server.posted.append(path)
            return self.do_GET() if path in self.server.pages else self._send(404, "{}")
        call_id, step = self.server.next_step(path, body := json.loads(sent))
        if isinstance(step, Fail):
            answer = json.dumps({"type": "error", "error": step.error})
            return self._send(step.status, answer, headers=step.headers)
        self.server.served += 1
        events = speak(body, call_id, step, self.server.tokens_in)
        return self._send(200, "".join(events), "text/event-stream")

    def _send(self, status, text, kind="application/json", headers=()):
        self.send_response(status)
        length = len(text.encode())
        for header in {"Content-Type": kind, "Content-Length": length, **dict(headers)}.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(text.encode())


def _event(type, **fields):
    return f"event: {type}\ndata: {json.dumps({'type': type, **fields})}\n\n"


def _anthropic(body, call_id, step, read):
    match step:
        case Shell(command):
            name, arguments = "Bash", {"command": command}
        case Write(path, text):
            name, arguments = "Write", {"file_path": path, "content": text}
        case Tool(name, arguments):
            name = name if name[0].isupper() else f"mcp__timon__{name}"
        case Form(name, arguments):
            name = f"mcp__timon_ask__{name}"
        case Helper(prompt):
            name, arguments = "Agent", {"description": "Help", "prompt": prompt}
            arguments["run_in_background"] = False
    if isinstance(step, Say):
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": step.text}
    else:
        block = {"type": "tool_use", "id": call_id, "name": name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(arguments)}
    message = {"id": f"msg_{call_id[5:]}", "type": "message", "role": "assistant", "content": []}
    message |= {"model": body["model"], "usage": {"input_tokens": read, "output_tokens": 1}}
    yield _event("message_start", message=message)
    yield _event("content_block_start", index=0, content_block=block)
    yield _event("content_block_delta", index=0, delta=delta)
    yield _event("content_block_stop", index=0)
    stop = {"stop_reason": "end_turn" if isinstance(step, Say) else "tool_use"}
    yield _event("message_delta", delta=stop, usage={"output_tokens": TOKENS_OUT})
    yield _event("message_stop")


def _responses(body, call_id, step, read):
    call = {"type": "function_call", "call_id": call_id, "name": "exec_command"}
    match step:
        case Shell(command):
            item = {**call, "arguments": json.dumps({"cmd": command})}
        case Write(path, text):
            added = "".join(f"+{line}\n" for line in text.splitlines())
            patch = f"*** Begin Patch\n*** Add File: {path}\n{added}*** End Patch"
            item = {**call, "arguments": json.dumps({"cmd": f"apply_patch <<'E'\n{patch}\nE"})}
        case Tool(name, arguments):
            item = {**call, "namespace": "mcp__timon", "name": name}
            item["arguments"] = json.dumps(arguments)
        case Form(name, arguments):
            item = {**call, "namespace": "mcp__timon_ask", "name": name}
            item["arguments"] = json.dumps(arguments)
        case Helper(prompt):
            item = {**call, "namespace": "multi_agent_v1", "name": "spawn_agent"}
            item["arguments"] = json.dumps({"message": prompt})
        case Say(text):
            content = [{"type": "output_text", "text": text}]
            item = {"type": "message", "role": "assistant", "content": content}
    usage = {"input_tokens": read, "output_tokens": TOKENS_OUT}
    usage["total_tokens"] = read + TOKENS_OUT
    yield _event("response.created", response={"id": "response"})
    if isinstance(step, Say):
        yield _event("response.output_item.added", item={**item, "content": []})
        yield _event("response.output_text.delta", delta=step.text)
    yield _event("response.output_item.done", item=item)
    yield _event("response.completed", response={"id": "response", "usage": usage})


def _chat(body, call_id, step, read):
    offered = [tool["function"]["name"] for tool in body.get("tools", ())]
    on_opencode = "create" not in offered and any(
        name.startswith(("timon_kanban", "todowrite")) for name in offered
    )
    match step:
        case Shell(command):
            name, arguments = "bash", {"command": command, "description": "Run"}
        case Write(path, text) if on_opencode:
            name, arguments = "write", {"filePath": path, "content": text}
        case Write(path, text):
            name, arguments = "create", {"path": path, "file_text": text}
        case Helper(prompt):
            kind = (
                {"subagent_type": "general"} if on_opencode else {"agent_type": "general-purpose"}
            )
            name, arguments = (
                "task",
                {"name": "help", "description": "Help", "prompt": prompt, **kind},
            )
        case Form(name, arguments):
            name = f"timon_ask_{name}" if on_opencode else f"timon_ask-{name}"
        case Tool(name, arguments) if name not in offered:
            name = f"timon_{name}" if on_opencode else f"timon-{name}"
        case Tool(name, arguments):
            pass
    if isinstance(step, Say):
        delta, finish = {"content": step.text}, "stop"
    else:
        function = {"name": name, "arguments": json.dumps(arguments)}
        call = {"index": 0, "id": call_id, "type": "function", "function": function}
        delta, finish = {"tool_calls": [call]}, "tool_calls"
    usage = {"prompt_tokens": read, "completion_tokens": TOKENS_OUT}
    usage["total_tokens"] = read + TOKENS_OUT
    common = {"id": "chunk", "object": "chat.completion.chunk", "model": body["model"]}
    for chunk in (
        {"choices": [{"index": 0, "delta": {"role": "assistant", **delta}}]},
        {"choices": [{"index": 0, "delta": {}, "finish_reason": finish}], "usage": usage},
    ):
        yield f"data: {json.dumps(common | chunk)}\n\n"
    yield "data: [DONE]\n\n"


_PROTOCOLS = {"/messages": _anthropic, "/responses": _responses, "/chat/completions": _chat}
