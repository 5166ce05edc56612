"""MCP's HTTP transport with no session: one message in, at most one out.

The SDK's own needs ASGI, and importing the SDK would add most of a second to a worker's start.
"""

import functools
from collections.abc import Mapping
from importlib.metadata import version
from typing import Any, NamedTuple

from timon_core import TimonError
from timon_core.rules.errors import show
from timon_mcp.servers import Server
from timon_mcp.tools import Call, Json

_HANDSHAKE_VERSIONS = ("2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05")
# From this one on there is no handshake: each request carries its version.
_ENVELOPE_VERSION = "2026-07-28"
# The versions that take JSON-RPC's batches. A request that names none counts as of the first.
_BATCH_VERSIONS = ("2025-03-26", "2024-11-05")
_LARGEST_BATCH = 50
_META = "io.modelcontextprotocol/"
_CAPABILITIES: Json = {"tools": {}}
_UNCACHED = {"ttlMs": 0, "cacheScope": "private"}

_PARSE_ERROR = -32700
_INVALID_REQUEST = -32600
_METHOD_NOT_FOUND = -32601
_INVALID_PARAMS = -32602
_INTERNAL_ERROR = -32603
_HEADER_MISMATCH = -32020
_UNSUPPORTED_VERSION = -32022


class Reply(NamedTuple):
    status: int
    body: Json | list[Json] | None = None


class _Refused(Exception):
    def __init__(self, status: int, code: int, message: str, **more: object) -> None:
        self.status = status
        self.error = {"code": code, "message": message, **more}

    def reply(self, id: int | str | None) -> Reply:
        return Reply(self.status, {"jsonrpc": "2.0", "id": id, "error": self.error})


def unreadable(reason: str) -> Reply:
    """The reply to a body that is not JSON."""
    return _Refused(400, _PARSE_ERROR, reason).reply(None)


def answer(server: Server, call: Call, message: object, headers: Mapping[str, str]) -> Reply:
    """The reply to one JSON-RPC message. The headers' names are in lower case."""
    match message:
        case {"jsonrpc": "2.0", "method": str(method), "id": int(id) | str(id), **rest}:
            try:
                result = _result(server, call, method, rest.get("params") or {}, headers)
            except _Refused as refused:
                return refused.reply(id)
            return Reply(200, {"jsonrpc": "2.0", "id": id, "result": result})
        case {"jsonrpc": "2.0", "method": str(), **rest} if "id" not in rest:
            return Reply(202)  # With no session, a notification has nothing to act on.
        case {"jsonrpc": "2.0", "id": _, **rest} if [*rest] in (["result"], ["error"]):
            if headers.get("mcp-protocol-version") != _ENVELOPE_VERSION:
                return Reply(202)  # Timon asks a client nothing, so nothing waits for a response.
    reason = f"{show(message)} is not a JSON-RPC 2.0 request. Give jsonrpc, method and id."
    return _Refused(400, _INVALID_REQUEST, reason).reply(None)


def batch_refusal(batch: list[object], headers: Mapping[str, str]) -> Reply | None:
    """The reply to a batch of which nothing may be served."""
    asked = headers.get("mcp-protocol-version", _BATCH_VERSIONS[0])
    if asked not in _BATCH_VERSIONS:
        reason = f"The protocol version {show(asked)} has no batches. Send each message alone."
    elif not 1 <= len(batch) <= _LARGEST_BATCH:
        reason = f"The batch has {len(batch)} messages. Send from 1 to {_LARGEST_BATCH} in each."
    else:
        return None
    return _Refused(400, _INVALID_REQUEST, reason).reply(None)


def answer_in_batch(
    server: Server, call: Call, message: object, headers: Mapping[str, str]
) -> Reply:
    """As `answer`, but a refusal does not cost the batch its other replies."""
    id = id_of(message)
    match message:
        case {"method": "initialize"}:
            reason = "initialize may not be part of a batch. Send it alone."
            return _Refused(400, _INVALID_REQUEST, reason).reply(id)
    try:
        return answer(server, call, message, headers)
    except TimonError as error:
        return _Refused(400, _INTERNAL_ERROR, str(error), data=error.as_json()).reply(id)


def agreed_version(asked: object) -> str:
    return next((each for each in _HANDSHAKE_VERSIONS if each == asked), _HANDSHAKE_VERSIONS[0])


def id_of(message: object) -> int | str | None:
    match message:
        case {"id": int(id) | str(id)}:
            return id
    return None


def discovery(server: Server, call: Call, id: int | str) -> Json:
    """The answer to `server/discover`."""
    result = _in_envelope(server, call, "server/discover", {}) | _stamp(server)
    return {"jsonrpc": "2.0", "id": id, "result": result}


def progress(message: object, seconds: int) -> Json | None:
    """The notification that a request still waits, if it has asked for those."""
    match message:
        case {"params": {"_meta": {"progressToken": int(token) | str(token)}}}:
            params = {"progressToken": token, "progress": seconds}
            return {"jsonrpc": "2.0", "method": "notifications/progress", "params": params}
    return None


def _result(
    server: Server, call: Call, method: str, params: object, headers: Mapping[str, str]
) -> Json:
    if not isinstance(params, dict):
        raise _Refused(400, _INVALID_PARAMS, f"params is {show(params)}. Give an object.")
    asked = headers.get("mcp-protocol-version")
    if asked is None or asked in _HANDSHAKE_VERSIONS:
        return _after_handshake(server, call, method, params)
    if asked != _ENVELOPE_VERSION:
        versions = {"requested": asked, "supported": [_ENVELOPE_VERSION, *_HANDSHAKE_VERSIONS]}
        reason = f"The protocol version {show(asked)} is not supported."
        raise _Refused(400, _UNSUPPORTED_VERSION, reason, data=versions)
    _check_envelope(method, params, headers)
    return _in_envelope(server, call, method, params) | _stamp(server)


def _stamp(server: Server) -> Json:
    return {"resultType": "complete", "_meta": {f"{_META}serverInfo": _server_info(server.name)}}


def _after_handshake(server: Server, call: Call, method: str, params: Json) -> Json:
    match method:
        case "initialize":
            return {
                "protocolVersion": agreed_version(params.get("protocolVersion")),
                "capabilities": _CAPABILITIES,
                "serverInfo": _server_info(server.name),
            }
        case "ping":
            return {}
        case "tools/list":
            return {"tools": server.list_tools(call)}
        case "tools/call":
            return _call(server, call, params)
    # Not 404, which tells these clients that their session has ended.
    raise _Refused(200, _METHOD_NOT_FOUND, f"There is no method {show(method)}.")


def _in_envelope(server: Server, call: Call, method: str, params: Json) -> Json:
    match method:
        case "server/discover":
            offer = {"supportedVersions": [_ENVELOPE_VERSION], "capabilities": _CAPABILITIES}
            return {**offer, **_UNCACHED}
        case "tools/list":
            return {"tools": server.list_tools(call), **_UNCACHED}
        case "tools/call":
            return _call(server, call, params)
    raise _Refused(404, _METHOD_NOT_FOUND, f"There is no method {show(method)}.")


def _check_envelope(method: str, params: Json, headers: Mapping[str, str]) -> None:
    """A proxy may route or allow by the headers, so they must say what the body says."""
    meta: Any = params.get("_meta")
    needed = f"{_META}protocolVersion", f"{_META}clientCapabilities"
    if not (isinstance(meta, dict) and all(key in meta for key in needed)):
        raise _Refused(400, _INVALID_PARAMS, f"params._meta must hold {' and '.join(needed)}.")
    mirrored = {"mcp-protocol-version": meta[needed[0]], "mcp-method": method}
    if method == "tools/call":
        mirrored["mcp-name"] = params.get("name")
    for header, value in mirrored.items():
        if headers.get(header) != value:
            raise _Refused(400, _HEADER_MISMATCH, f"The header {header} must be {show(value)}.")


def _call(server: Server, call: Call, params: Json) -> Json:
    match params.get("name"), params.get("arguments"):
        case str(name), (dict() | None) as arguments:
            return server.call_tool(call, name, arguments or {})
    raise _Refused(200, _INVALID_PARAMS, "Give the tool's name, and its arguments as an object.")


@functools.cache
def _server_info(name: str) -> Json:
    return {"name": name, "version": version("timon")}
