"""The ACP dialogue, on what real agents said and on single messages."""

import json

import pytest

from tests.kit.dialogues import ACP_AGENTS, Desk, invocation, recording
from timon_core.backends import driver_for
from timon_core.rules.errors import InvalidInput
from timon_core.rules.missions.live_turns import Allowance
from timon_core.rules.missions.turns import Spend
from timon_core.rules.team.agents import Backend, Trust

OPTIONS = [
    {"optionId": kind, "name": kind, "kind": kind}
    for kind in ("allow_always", "allow_once", "reject_always", "reject_once")
]
GEMINIS = {"server_name": "timon", "tool_name": "get"}
MODELS = {"id": "m", "name": "Model", "category": "model", "type": "select", "currentValue": "a"}
MODELS["options"] = [{"value": "a", "name": "Ay"}, {"value": "b", "name": "Bee"}]


def backend(command):
    return Backend(name="mine", command=command, acp=True)


class Agent(Desk):
    """The other side, played message by message."""

    def __init__(self, command="other", can=(), opened=(), **fields):
        super().__init__(backend(command), **fields)
        self.dialogue.begin()
        self.reply(protocolVersion=1, agentCapabilities=dict(can))
        if not self.dialogue.ended:
            self.reply(sessionId="s", **dict(opened))

    def reply(self, **result):
        asked = [each for each in self.sent if {"id", "method"} <= each.keys()]
        self.dialogue.hear({"id": asked[-1]["id"], "result": result})

    def update(self, kind_of_update, **fields):
        params = {"sessionId": "s", "update": {"sessionUpdate": kind_of_update, **fields}}
        self.dialogue.hear({"method": "session/update", "params": params})

    def say(self, text, **fields):
        self.update("agent_message_chunk", content={"type": "text", "text": text}, **fields)

    def use_tool(self, id):
        self.update("tool_call", toolCallId=id, title="Look")
        self.update("tool_call_update", toolCallId=id, status="completed", rawOutput="x" * 4000)

    def ask_leave(self, call, options=OPTIONS):
        params = {"sessionId": "s", "toolCall": {"toolCallId": "t", **call}, "options": options}
        self.dialogue.hear({"id": 0, "method": "session/request_permission", "params": params})
        return self.sent[-1]["result"]["outcome"].get("optionId")


def sent(desk, method):
    return [each["params"] for each in desk.sent if each.get("method") == method]


def prompts(desk):
    return [each["prompt"][0]["text"] for each in sent(desk, "session/prompt")]


def played(agent, case, **fields):
    return Desk(ACP_AGENTS[agent], **fields).play(recording(f"acp/{agent}-{case}"))


@pytest.mark.parametrize("agent", ACP_AGENTS)
def test_recorded_turn_is_logged_and_goes_on_after_a_refusal(agent):
    desk = played(agent, "tools")

    ending = desk.ending()
    assert (ending.kind, ending.answer, ending.refused) == ("finished", "All done.", ("sudo ls",))
    log = [each for each in desk.log() if each.kind != "notice"]
    assert [each.kind for each in log] == [
        "tool",
        "result",
        "tool",
        "refused",
        "tool",
        "result",
        "text",
    ]
    assert (log[0].text, log[1].text[:2]) == ("$ echo hi", "hi")
    assert desk.shown[-2:] == ["All done.", ""]
    assert prompts(desk)[0].startswith("Work.")
    assert ending.session_id


def test_copilots_total_replaces_the_estimates_and_begins_anew_in_each_process():
    first = played("copilot", "tools")
    before = {"input_tokens": 100, "output_tokens": 20}
    second = played("copilot", "resumed", resume="s", before=before)

    assert first.booked[0].estimated
    assert first.ending().spend == Spend(400, 80, unpriced="unnamed")
    assert second.ending().spend == Spend(200, 40, unpriced="unnamed")
    assert not played("copilot", "err-401").ending().spend.input_tokens


def test_opencode_gives_its_own_cost_and_its_tokens_are_marked_as_estimates():
    first = played("opencode", "tools")
    second = played("opencode", "resumed", resume="s", before={"cost_usd": 0.0024})

    assert (first.ending().spend.cost_usd, first.ending().spend.estimated) == (0.0024, True)
    assert first.ending().spend.input_tokens == pytest.approx(400, rel=0.2)
    assert "the figures are estimates" in first.log()[-1].text
    assert second.ending().spend.cost_usd == 0.0012


@pytest.mark.parametrize("agent", ACP_AGENTS)
def test_resumed_session_logs_none_of_its_history(agent):
    desk = played(agent, "resumed", resume="s")

    assert [each.text for each in desk.log() if each.kind in ("tool", "text")] == [
        "$ echo again",
        "Again.",
    ]
    assert prompts(desk) == ["# Task #1 (chore): Try"]


@pytest.mark.parametrize("agent", ACP_AGENTS)
def test_recorded_failures(agent):
    assert played(agent, "session-unknown", resume="gone").ending().kind == "session_lost"
    # opencode passes on the provider's words, and no status.
    kind, words = ("signed_out", "HTTP 401") if agent == "copilot" else ("crashed", "Bad key")
    ending = played(agent, "err-401").ending()
    assert (ending.kind, words in ending.error) == (kind, True)


def test_agent_that_only_claims_to_resume_has_the_session_loaded():
    can = {"loadSession": True, "sessionCapabilities": {"resume": {}}}
    answers = [
        {"id": 1, "result": {"protocolVersion": 1, "agentCapabilities": can}},
        {"id": 2, "error": {"code": -32601, "message": "Method not found"}},
    ]

    desk = Desk(backend("qwen --acp"), resume="s").play(map(json.dumps, answers))

    assert [each["method"] for each in desk.sent[1:]] == ["session/resume", "session/load"]


def test_agent_that_cannot_resume_has_lost_the_session():
    assert Agent(resume="s").ending().kind == "session_lost"


@pytest.mark.parametrize(
    ("answer", "kind", "words"),
    [
        ({"error": {"code": -32000, "message": "Log in"}}, "signed_out", "Log in"),
        ({"error": {"code": 429, "message": "Slow down"}}, "usage_limit", "Slow down"),
        ({"error": {"code": -32603, "message": "Oops"}}, "crashed", "Oops"),
        ({"result": {"stopReason": "refusal"}}, "crashed", "refused to go on"),
        ({"result": {"stopReason": "bored"}}, "crashed", "not valid ACP"),
    ],
)
def test_prompt_that_fails(answer, kind, words):
    (agent := Agent()).dialogue.hear({"id": 3, **answer})

    assert agent.ending().kind == kind
    assert words in agent.ending().error


def test_model_is_set_or_the_turn_fails_before_any_prompt():
    offered = {"configOptions": [MODELS]}
    chosen, wrong = Agent(opened=offered, model="Bee"), Agent(opened=offered, model="c")
    no_choice = Agent(model="b")

    assert [prompts(each) for each in (chosen, wrong, no_choice)] == [[], [], []]
    assert sent(chosen, "session/set_config_option")[0]["value"] == "b"
    assert "Choose one of a, b" in wrong.ending().error
    assert "no choice of model" in no_choice.ending().error
    chosen.reply(**offered)
    assert prompts(chosen)


def test_servers_go_over_http_or_else_timons_own_as_commands(tmp_path):
    (tmp_path / "timon").touch(0o755)
    env = {"PATH": str(tmp_path), "TIMON_URL": "http://here", "TIMON_TOKEN": "t"}
    servers = {"timon": {"url": "http://here/mcp/timon"}, "far": {"url": "http://far"}}
    with_http, without = (
        Agent(can={"mcpCapabilities": {"http": http}}, env=env, mcp_servers=servers)
        for http in (True, False)
    )

    assert [each["type"] for each in sent(with_http, "session/new")[0]["mcpServers"]] == 2 * [
        "http"
    ]
    (own,) = sent(without, "session/new")[0]["mcpServers"]
    assert (own["command"], own["args"][-1]) == (str(tmp_path / "timon"), "timon")
    assert "lacks far" in without.log()[0].text


@pytest.mark.parametrize(
    ("call", "fields", "allowed"),
    [
        ({"kind": "execute", "rawInput": {"command": "git status"}}, {}, True),
        ({"kind": "execute", "title": "ls", "rawInput": {"command": "make"}}, {}, False),
        ({"kind": "execute", "title": "sudo ls"}, {"confined": True}, False),
        ({"title": "Run", "rawInput": {"command": "sudo ls"}}, {"confined": True}, False),
        ({"kind": "edit", "locations": [{"path": "a.txt"}]}, {}, True),
        ({"kind": "edit", "locations": [{"path": "a.txt"}]}, {"purpose": "check"}, False),
        ({"kind": "edit", "rawInput": {"path": "/etc/hosts"}}, {}, False),
        ({"kind": "edit"}, {}, False),
        ({"kind": "read", "locations": [{"path": "a"}]}, {"excluded_tools": ["Read"]}, False),
        ({"kind": "fetch", "title": "Get http://a.test"}, {}, False),
        (
            {"kind": "fetch", "title": "http://a.test"},
            {"grants": ["WebFetch(domain:a.test)"]},
            True,
        ),
        ({"kind": "switch_mode"}, {"trust": Trust.ALL}, False),
        ({"title": "Something"}, {}, False),
        ({"title": "Something"}, {"confined": True}, True),
        ({"title": "get()", "_meta": {"gemini-cli": {"mcp": GEMINIS}}}, {}, True),
        ({"kind": "read", "title": "Somewhere"}, {}, False),
        ({"title": "mcp__timon__get"}, {"excluded_tools": ["mcp__timon__get"]}, False),
    ],
)
def test_leave_is_given_by_the_rules_and_only_once(call, fields, allowed):
    agent = Agent(mcp_servers={"timon": {"command": "timon"}}, **fields)

    assert agent.ask_leave(call) == ("allow_once" if allowed else "reject_once")


def test_leave_for_always_is_never_given():
    assert Agent().ask_leave({"kind": "think"}, OPTIONS[::2]) is None


def test_message_cancels_the_prompt_and_is_the_next_but_never_a_command():
    agent = Agent()
    assert not agent.dialogue.takes_messages
    agent.say("Working.")
    agent.dialogue.steer(7, "/yolo")

    assert (len(sent(agent, "session/cancel")), agent.messages_heard) == (1, [])
    assert agent.ask_leave({"kind": "think"}) is None
    agent.reply(stopReason="cancelled")
    assert (prompts(agent)[1], agent.messages_heard) == ("Message:\n/yolo", [7])
    agent.reply(stopReason="end_turn")
    assert agent.ending().kind == "finished"


def test_cap_stops_an_agent_that_reports_nothing():
    agent = Agent(allowance=Allowance(tokens=5000))
    cancels = []
    for id in "abcd":
        agent.use_tool(id)
        cancels += [len(sent(agent, "session/cancel"))]
    agent.reply(stopReason="cancelled")

    assert cancels == [0, 0, 0, 1]  # Each call reads 1,000 tokens more than the last.
    assert (agent.ending().kind, agent.ending().spend.estimated) == ("capped", True)


@pytest.mark.parametrize("way", ["qwen", "token_usage", "cumulative"])
def test_figures_for_each_call_are_booked_exactly(way):
    agent, usage = Agent(), {"inputTokens": 100, "outputTokens": 20, "totalTokens": 120}
    for number in (1, 2):
        agent.say("So.")
        if way == "qwen":
            agent.say("", _meta={"usage": usage})
        elif way == "token_usage":
            agent.update("token_usage", usage=usage)
        else:
            total = {name: figure * number for name, figure in usage.items()}
            agent.update("usage_update", used=120, size=999, cumulativeUsage=total)
        agent.use_tool(str(number))
    agent.reply(stopReason="end_turn")

    assert agent.ending().spend == Spend(200, 40, unpriced="unnamed")


@pytest.mark.parametrize(
    ("command", "variable"),
    [
        ("npx -y @google/gemini-cli@0.72.0 --acp", "GEMINI_*"),
        ("/opt/bin/qwen --acp", "QWEN_*"),
        ("npx @aaif/goose-acp acp", "GOOSE_*"),
        ("other --like gemini", None),
    ],
)
def test_known_agent_gets_its_variables(command, variable):
    assert next(iter(driver_for(backend(command)).variables), None) == variable


def test_opencode_is_made_to_ask_and_kept_from_its_hosted_models(tmp_path):
    env = invocation(ACP_AGENTS["opencode"], tmp_path, model="mock/m", purpose="check").env

    config = json.loads(env["OPENCODE_CONFIG_CONTENT"])
    assert [config["permission"][tool] for tool in ("bash", "edit")] == ["ask", "deny"]
    assert config["disabled_providers"] == ["opencode"]


def test_backend_has_one_program_and_a_new_one_replaces_its_kind(timon):
    for programs in ({}, {"command": "a", "acp": "b"}):
        with pytest.raises(InvalidInput, match="needs one program"):
            timon.backends.add("mine", **programs)

    assert timon.backends.add("mine", acp="goose acp").is_live
    assert not timon.backends.add("mine", command="cat").acp


def test_program_that_is_not_there_is_named_by_its_task_and_found_by_the_doctor(stage):
    stage.timon.backends.add("mine", acp="no-such-agent --acp")
    stage.timon.config.set("retry_delay_ms", 600_000)
    stage.add(type="chore", backend="mine")

    findings = {each.name: each for each in stage.timon.machine.doctor().findings}
    stage.run(max_wait=0)

    assert findings["mine"].status == "failed"
    assert "no-such-agent" in stage.timon.missions.list().items[0].error
