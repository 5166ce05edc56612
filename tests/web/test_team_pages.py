"""Projects, agents, and what agents are given."""

from tests.kit.missions import talking
from tests.kit.pictures import PNG
from tests.web.visitor import confirm, expect, fill, press, submit, tab


def test_project_is_registered_edited_staffed_and_verified(page, timon, repo):
    timon.users.create("ada")
    page.goto("/projects")
    expect(page.locator("main")).to_contain_text("No project yet")

    form = submit(page, "New project", "Create project", {"Name": "shop ", "Folder": "shop"})
    expect(form.get_by_role("alert")).to_contain_text("'shop' is not an absolute path")
    fill(form, {"Folder": str(repo.path), "With an orchestrator": True})
    press(form, "Create project")
    expect(page.locator("h1")).to_have_text("shop")

    submit(page, "Edit", "Save", {"Check": "echo 2 failed; exit 1", "Variables": "CI\n\nLANG\n"})
    expect(page.locator(".facts code")).to_contain_text(["exit 1", "CI", "LANG"])
    submit(page, "Change the role for review", "Save", {"Agent": "shop.main", "Model": "opus"})
    expect(page.locator("#role-review")).to_contain_text("Pinned")
    submit(page, "Choose members", "Save", {"adamember": True})
    expect(page.get_by_role("list", name="Members")).to_have_text("ada")
    press(page, "Verify")
    expect(page.get_by_role("dialog", name="shop is not ready")).to_contain_text("2 failed")

    project = timon.projects.get("shop")
    assert (project.pass_env, project.members) == (("CI", "LANG"), ("ada",))


def test_waiting_card_badges_its_project(stage, page, timon):
    page.goto("/projects")

    talking(timon, "acme.coder").terminals.propose(command="sudo make install")

    page.locator("#project-acme").get_by_role("link", name="1 waiting").click()
    expect(page.locator("main")).to_contain_text("sudo make install")


def test_agent_is_created_and_edited_tab_by_tab(stage, page, timon):
    timon.mcp_servers.put("docs", url="https://docs.example.com/mcp")
    timon.projects.update("acme", with_orchestrator=True)
    page.goto("/agents")

    form = submit(page, "New agent", "Create agent", {"Name": "ACME.coder", "Project": "acme"})
    expect(form.locator(":invalid[name=name]")).to_be_visible()  # It would replace that agent.
    fill(form, {"Name": "acme.scout"})
    press(form, "Create agent")
    expect(page.locator("h1")).to_have_text("acme.scout")

    fill(page, {"Instructions": "Look around.", "Permission mode": "plan"})
    timon.agents.update("acme.scout", model="haiku")
    tab(page, "Identity")
    submit(page, "New doc", "Save", {"Name": "SOUL.md", "Content": "Be **curious**."})
    expect(page.locator(".prose strong")).to_have_text("curious")
    tab(page, "Skills").get_by_label("timon-task").check()
    servers = tab(page, "MCP")
    expect(servers.locator("#built-in .tag")).to_contain_text(["timon", "timon_ask", "grepai"])
    servers.get_by_role("checkbox").check()
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("model to 'haiku'")
    press(page, "Save")
    expect(page.locator("output")).to_have_text("Saved.")
    picture = {"name": "scout.png", "mimeType": "image/png", "buffer": PNG}
    page.get_by_label("Set picture").set_input_files(picture)
    expect(page.locator(".heading .avatar img")).to_be_visible()
    submit(page, "Rename", "Rename", {"New name": "acme.ranger"})
    expect(page.locator("h1")).to_have_text("acme.ranger")

    agent = timon.agents.get("acme.ranger")
    assert (agent.system_prompt, agent.permission_mode) == ("Look around.", "plan")
    assert (agent.skills, agent.mcp_servers, agent.model) == (("timon-task",), ("docs",), "haiku")
    page.goto("/agents")
    team = page.locator(f"#agent-{timon.agents.get('acme.main').id}")
    expect(team.locator("ul a")).to_have_text(["acme.coder", "acme.ranger", "acme.reviewer"])


def test_skill_and_server_are_written_and_removed(page, timon):
    page.goto("/skills")
    fields = {"Name": "release", "Description": "Cutting a release", "SKILL.md": "Tag it."}
    submit(page, "New skill", "Save", fields)
    expect(page.locator("#skill-release")).to_contain_text("Cutting a release")
    assert "Tag it." in timon.skills.get("release").content
    confirm(page, "Delete release")
    expect(page.locator("#skill-release")).to_have_count(0)

    page.get_by_role("link", name="MCP servers").click()
    fields = {"Name": "db", "Address": "https://left.example.com", "Type": "stdio"}
    submit(page, "New server", "Save", {**fields, "Program": "dbmcp", "Variables": "KEY=hunter22"})
    press(page, "Edit db")
    expect(page.get_by_label("Variables")).to_have_value("KEY=***")
    fill(page, {"Variables": "KEY=***\nMODE=read"})
    press(page, "Save")
    expect(page.locator("#server-db .tag")).to_have_text(["stdio", "KEY", "MODE"])


def test_secret_is_set_granted_revealed_and_journalled(stage, page, timon):
    page.goto("/secrets")

    fields = {"Name": "API_KEY", "Value": "s3cr3t-value\n", "Hosts": "api.example.com"}
    submit(page, "New secret", "Save", fields)
    submit(page, "Grant API_KEY", "Grant", {"Project": "acme"})
    expect(page.locator("#secret-API_KEY .tag")).to_contain_text(["Sent by Timon", "acme"])
    assert "s3cr3t" not in page.content()
    press(page, "Reveal API_KEY")
    expect(page.get_by_role("textbox", name="Value")).to_have_value("s3cr3t-value")
    page.keyboard.press("Escape")
    expect(page.get_by_role("button", name="Reveal API_KEY")).to_be_focused()
    press(page, "Take API_KEY from the project acme")

    kinds = page.get_by_role("region", name="Journal").locator(".tag")
    expect(kinds).to_contain_text(["secret.revoked", "secret.revealed", "secret.granted"])
    assert "s3cr3t" not in page.content()
