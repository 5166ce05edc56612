"""Every way to call an operation, behind one signature.

A surface is a context manager of a server and a token. It gives a function of an operation and its
arguments, whose answer is `{"result": ...}` or `{"error": {"code", "message", ...}}`.
"""

import base64
import contextlib
import io
import json
import os
import tempfile
from functools import cache, partial
from pathlib import Path
from unittest import mock
from urllib.parse import quote, urlencode

from tests.kit.mcp_client import over_http, over_stdio
from timon_cli.commands import COMMANDS
from timon_cli.main import main
from timon_core import Timon, TimonError
from timon_core.foundation.json_values import is_concealed, to_json
from timon_core.rules.actions import Action, PartialAction, command
from timon_core.rules.values import Pairs
from timon_http.routes import routes
from timon_mcp.cures import tool_call
from timon_mcp.tool_list import SERVER_TOOLS


@contextlib.contextmanager
def python(server, token):
    with Timon.open(server.home) as timon:
        yield _methods(timon.acting_as(token))


@contextlib.contextmanager
def python_connected(server, token):
    yield _methods(Timon.connect(server.url, token))


@contextlib.contextmanager
def rest(server, token):
    def call(operation, arguments):
        route = next(route for route in routes() if route.operation is operation)
        path = route.path.format_map({name: quote(str(v)) for name, v in arguments.items()})
        body = {name: v for name, v in arguments.items() if f"{{{name}}}" not in route.path}
        if not route.has_body:
            path, body = f"{path}?{urlencode(body, doseq=True)}", None
        status, _, data = server.request(route.method, path, body, {"Authorization": bearer})
        if status < 300:
            return {"result": data}
        error = {name: data[name] for name in ("code", "hint", "actions", "partial_actions")}
        return {"error": error | {"message": data["detail"]}}

    bearer = f"Bearer {token}"
    yield call


@contextlib.contextmanager
def cli(server, token):
    yield _commands(TIMON_HOME=str(server.home), TIMON_TOKEN=token)


@contextlib.contextmanager
def cli_connected(server, token):
    yield _commands(TIMON_URL=server.url, TIMON_TOKEN=token)


@contextlib.contextmanager
def mcp_stdio(server, token):
    with _tools(partial(over_stdio, TIMON_HOME=server.home, TIMON_TOKEN=token)) as call:
        yield call


@contextlib.contextmanager
def mcp_http(server, token):
    with _tools(partial(over_http, server.url, token)) as call:
        yield call


def offers(surface, operation):
    if operation.name == "broker.git_credential" and surface in (cli, cli_connected):
        return False  # The command speaks git's protocol.
    return _server_of(operation) is not None or surface not in (mcp_stdio, mcp_http)


def _methods(timon):
    def call(operation, arguments):
        area, method = operation.name.split(".")
        try:
            return {"result": to_json(getattr(getattr(timon, area), method)(**arguments))}
        except TimonError as error:
            return {"error": error.as_json()}

    return call


def _commands(**variables):
    def call(operation, arguments):
        if operation.name == "attachments.add":
            return attach(**arguments)
        if operation.name == "transfer.import_file":
            return import_file(**arguments)
        if operation.name == "mcp_servers.import_file":
            return import_servers(**arguments)
        if operation.name == "agents.import_files":
            return import_agents(**arguments)
        words = _name_in(COMMANDS, operation).split()
        with tempfile.TemporaryDirectory() as folder:
            for name, value in arguments.items():
                given = [saved(folder, **file) for file in value] if name == "files" else value
                words += _words(operation.parameters.get(name), name.replace("_", "-"), given)
            return run(words, stdin=arguments.get("value") or arguments.get("secret", ""))

    def saved(folder, name, content):
        Path(folder, name).write_bytes(base64.b64decode(content))
        return f"{folder}/{name}"

    def attach(id, name, content):
        """The command takes paths, and gives a list."""
        with tempfile.TemporaryDirectory() as folder:
            answer = run(["task", "attach", str(id), saved(folder, name, content)])
        return {"result": answer["result"]["items"][0]} if "result" in answer else answer

    def import_file(name, content, project, into="tasks", columns=(), dry_run=False):
        with tempfile.TemporaryDirectory() as folder:
            flags = ["--project", project, "--as", into, *["--dry-run"] * dry_run]
            flags += [f"--column={each}" for each in columns]
            return run(["import", saved(folder, name, content), *flags])

    def import_servers(content):
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "mcp.json").write_text(content)
            return run(["mcp-server", "import", f"{folder}/mcp.json"])

    def import_agents(project, files):
        with tempfile.TemporaryDirectory() as folder:
            for file in files:
                saved(folder, **file)
            return run(["agent", "import", folder, "--project", project])

    def run(words, stdin=""):
        with (
            mock.patch("sys.stdin", io.TextIOWrapper(io.BytesIO(str(stdin).encode()))),
            mock.patch.dict(os.environ, variables),
            contextlib.redirect_stdout(io.StringIO()) as out,
            contextlib.redirect_stderr(io.StringIO()) as err,
        ):
            code = main([*words, "--json"])
        if code == 0:
            return {"result": json.loads(out.getvalue())}
        # Wrong usage is told in the command line's own terms, such as flags.
        own_words = {"message": mock.ANY, "hint": mock.ANY} if code == 2 else {}
        return {"error": json.loads(err.getvalue()) | own_words}

    return call


def _words(parameter, flag, value):
    if value is None:
        return ["--clear", flag]
    if parameter and is_concealed(parameter.hint):
        return [] if parameter.required else [f"--{flag}-stdin"]
    if parameter and parameter.hint == Pairs:
        return [f"--{flag}={name}={text}" for name, text in value.items()]
    if isinstance(value, bool):
        return [f"--{flag}" if value else f"--no-{flag}"]
    prefix = "" if parameter and parameter.positional else f"--{flag}="
    values = value if isinstance(value, list) else [value]
    return [f"{prefix}{json.dumps(each) if isinstance(each, dict) else each}" for each in values]


@contextlib.contextmanager
def _tools(connect):
    def call(operation, arguments):
        server = _server_of(operation)
        result = client_of(server).call(_name_in(SERVER_TOOLS[server], operation), **arguments)
        data = json.loads(result.content[0].text)
        assert result.structured_content == data or operation.name == "forms.approve"
        if result.is_error or operation.name == "tasks.why":
            named = [Action(**fields) for fields in data["actions"]]
            for each in named + [PartialAction(**fields) for fields in data["partial_actions"]]:
                if own_words := tool_call(each):
                    data["hint"] = data["hint"].replace(own_words, f"`{command(each)}`")
        return {"error" if result.is_error else "result": data}

    with contextlib.ExitStack() as stack:
        client_of = cache(lambda server: stack.enter_context(connect(server=server)))
        yield call


def _server_of(operation):
    offering = (name for name, tools in SERVER_TOOLS.items() if operation.name in tools.values())
    return next(offering, None)


def _name_in(table, operation):
    return next(name for name, target in table.items() if target == operation.name)
