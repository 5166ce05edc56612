"""Claude Code. It tells its quota during turns, so that is not asked here."""

from timon_core.backends.probes.rpc import Channel, Cli, names, records
from timon_core.backends.streams import event_of
from timon_core.rules.team.probes import Answer

# A session that is sent no prompt, runs none of the user's hooks or servers, and is not kept.
_SESSION = (
    "-p",
    "--input-format=stream-json",
    "--output-format=stream-json",
    "--verbose",
    "--strict-mcp-config",
    "--no-session-persistence",
    '--settings={"disableAllHooks":true}',
)


def ask(cli: Cli) -> Answer:
    signed_in = None
    match event_of(cli.output("auth", "status")):
        case {"loggedIn": bool(logged_in)}:
            signed_in = logged_in
    default = cli.env.get("ANTHROPIC_MODEL")
    return Answer(signed_in=signed_in, models=_models(cli), default_model=default)


def _models(cli: Cli) -> tuple[str, ...]:
    with cli.talk(*_SESSION) as pipes:
        channel = Channel(pipes)
        request = {"subtype": "initialize"}
        channel.send({"type": "control_request", "request_id": "1", "request": request})
        while True:
            match channel.receive():
                case {"type": "control_response", "response": dict(reply)}:
                    return names(records(reply.get("response"), "models"), "value")
