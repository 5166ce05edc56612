"""The size of each role's first request to its model, on the real agent CLIs.

It runs under pytest for the fixtures of `tests/agent_clis`, which give each CLI a throwaway HOME,
the scripted model and no network but loopback. Other arguments go to pytest, such as `-k claude`.
"""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import pytest
from measuring import judge

from timon_core.backends.turn_rights import Turn

ROLES = {
    "code": "coder",
    "review": "reviewer",
    "merge": "merger",
    "research": "research",
    "": "main",
}
TIMONS_TOOL = re.compile(r"(mcp__)?timon([_-]|$)")


class Sizes(NamedTuple):
    """In bytes: of compact JSON for the first two, and of text for the others."""

    request: int
    tools: int
    instructions: int
    prompt: int


def size(data: object) -> int:
    return len(json.dumps(data, separators=(",", ":"), ensure_ascii=False).encode())


def sizes_of(body: dict[str, Any], text: str, turns: list[Turn]) -> Sizes:
    tools = [t for t in body["tools"] if TIMONS_TOOL.match(t.get("function", t).get("name", ""))]
    sent = [t for t in turns if t.prompt.strip() in text and t.instructions.strip() in text]
    assert tools, "The request has none of Timon's tools."
    assert sent, "The request lacks the instructions or the prompt of its turn."
    instructions, prompt = sent[-1].instructions.encode(), sent[-1].prompt.encode()
    return Sizes(size(body), size(tools), len(instructions), len(prompt))


@pytest.fixture
def first_requests(model, monkeypatch) -> dict[str, Sizes]:
    """By role. It fills as the model is asked."""
    first: dict[str, Sizes] = {}
    turns: list[Turn] = []
    build, next_step = Turn.__init__, model.next_step

    def noting_turn(turn: Turn, *args: Any, **fields: Any) -> None:
        build(turn, *args, **fields)
        turns.append(turn)

    def noting_request(path: str, body: dict[str, Any]) -> object:
        step, ask = next_step(path, body), model.asks[-1]
        if ask.tools and ROLES[ask.type] not in first:
            first[ROLES[ask.type]] = sizes_of(body, ask.text, turns)
        return step

    monkeypatch.setattr(Turn, "__init__", noting_turn)
    monkeypatch.setattr(model, "next_step", noting_request)
    return first


@pytest.mark.timeout(900)
def test_each_role_takes_a_turn(confined, cli, board, model, repo, first_requests, record_property):
    from tests.kit.model import Shell

    def script(ask: Any) -> list[object]:
        match ask.type:
            case "code":
                if "Ours" not in repo.read("README.md"):  # So that the task needs a merger.
                    repo.commit({"README.md": "# Acme\nOurs\n"})
                return [Shell("echo Hello >> README.md"), ask.close()]
            case "review":
                return [ask.close(verdict="approved")]
            case "merge":
                resolve = "printf '# Acme\\nOurs\\nHello\\n' > README.md"
                return [Shell(f"{resolve} && git commit -a --no-edit"), ask.close()]
        return [ask.close()] if ask.id else []

    model.script = script
    board.configure(check="test -f README.md")
    board.add("Greet the reader", description="Add a greeting to the README.")
    board.run()
    board.add("Compare greetings", description="Which greeting suits us?", type="research")
    board.run()
    board.timon.missions.spawn("main", prompt="Hello")
    board.run()

    for role in ROLES.values():
        record_property(role, (cli, first_requests[role]))


class Table:
    def __init__(self) -> None:
        self.rows: list[tuple[str, str, Sizes]] = []

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.when == "call":
            self.rows += [(role, cli, sizes) for role, (cli, sizes) in report.user_properties]

    def lines(self) -> Iterator[str]:
        yield "| Role | CLI | Whole request | Timon's tools | Its instructions | Its prompt |"
        yield "|---|---|---|---|---|---|"
        for role, cli, sizes in sorted(self.rows, key=lambda row: [*ROLES.values()].index(row[0])):
            yield f"| {role} | {cli} | {' | '.join(f'{each / 1000:.1f}' for each in sizes)} |"

    def most_tools(self, *, of_main: bool) -> float:
        return (
            max(sizes.tools for role, _, sizes in self.rows if (role == "main") == of_main) / 1000
        )


if __name__ == "__main__":
    sys.path.append(str(Path(__file__).parent.parent))
    fixtures = ["-p", "tests.conftest", "-p", "tests.agent_clis.conftest"]
    table = Table()
    if pytest.main([__file__, "-q", *fixtures, *sys.argv[1:]], [table]) or not table.rows:
        sys.exit("Not every CLI was measured. `tox -e agent-clis` installs them.")
    print("\nIn KB of 1,000 bytes.\n", *table.lines(), "", sep="\n")
    met = judge("A task's tools, KB:", table.most_tools(of_main=False), most=4)
    met &= judge("A conversation's tools, KB:", table.most_tools(of_main=True), most=25)
    sys.exit(not met)
