import re
import shlex


def test_doctor_exits_1_and_gives_the_cure(cli):
    cli.text("config", "set", "host.binaries.claude", "/nowhere/claude")

    result = cli("doctor")

    assert result.code == 1
    assert re.search(r"FAILED +claude +It is not installed", result.out)
    assert "`npm install -g @anthropic-ai/claude-code`" in result.out
    assert re.search(r"claude\ninstalled +no\n", cli.text("backend", "list"))


def test_doctor_names_a_missing_cli_once_after_a_turn_has_met_it(cli, acme):
    cli.text("config", "set", "host.binaries.claude", "/nowhere/claude")
    cli.text("task", "create", "--title", "T", "--type", "chore", "--backend", "claude")
    assert "timon backend reopen claude" in cli("run", "--until-idle").out

    assert len(re.findall("FAILED +claude", cli("doctor").out)) == 1


def test_the_suggested_line_adds_to_the_grants_as_pasted(cli, repo):
    repo.commit({"pnpm-lock.yaml": "", "Makefile": "test:\n", "web/index.js": ""})
    held = "Bash(echo 'a b':*)"

    created = cli.text("project", "create", "web", "--cwd", repo.path / "web", "--allow", held)
    line = re.search(r"timon (project update web --allow .*)", created)[1]
    assert f"`timon {line}`" in cli.text("project", "verify", "web")
    cli.text(*shlex.split(line))

    pnpm = ["Bash(pnpm install)", "Bash(pnpm test:*)", "Bash(pnpm run:*)"]
    assert cli.json("project", "get", "web")["allow"] == [held, *pnpm]
    assert "--allow" not in cli.text("project", "verify", "web")
    assert "no command" in cli.text("project", "suggest-grants", "web")
