"""Accounts and settings."""

from tests.web.visitor import confirm, expect, fill, press, submit


def test_account_gets_a_role_and_a_token_and_the_log_says_so(page, timon):
    page.goto("/users")

    submit(page, "New role", "Create role", {"Name": "lead", "Starts as": "member"})
    switch = page.get_by_role("switch", name="skills:manage for lead")
    switch.press("Space")
    expect(switch).to_be_checked()
    expect(switch).to_be_focused()
    submit(page, "New account", "Create account", {"Name": "ada", "Role": "lead"})
    page.get_by_role("link", name="Tokens of ada").click()
    submit(page, "New token", "Create token", {"Label": "laptop"})
    ada = timon.acting_as(page.get_by_role("textbox", name="Token").input_value())
    assert ada.users.me().permissions == ("kanban:read", "kanban:change", "skills:manage")
    page.keyboard.press("Escape")
    confirm(page, f"Revoke token {ada.tokens.list().items[0].id}")
    expect(page.locator(".record")).to_contain_text("Revoked")

    page.get_by_role("link", name="Audit log").click()
    fill(page, {"Kind": "no kind!"})
    expect(page.get_by_role("alert")).to_contain_text("'no kind!' is not a valid kind")
    fill(page, {"Kind": "user"})
    expect(page.locator("tbody .tag")).to_have_text(
        ["user.created", "user.role_updated", "user.role_created"]
    )


def test_each_page_of_the_settings_makes_its_change(page, timon):
    def go(name):
        page.get_by_role("navigation", name="Settings").get_by_role("link", name=name).click()

    page.goto("/settings")
    form = submit(page, "Edit retry_delay_ms", "Save", {"Time": "soon"})
    expect(form.get_by_role("alert")).to_contain_text("'soon' is not a valid retry_delay_ms")
    fill(form, {"Time": "90 s"})
    press(form, "Save")
    expect(page.locator("#setting-retry_delay_ms strong")).to_have_text("90 seconds")
    press(page, "Reset retry_delay_ms")
    expect(page.locator("#setting-retry_delay_ms strong")).to_have_text("3 minutes")

    go("Backends")
    submit(page, "New backend", "Save", {"Name": "mine", "Command": "true", "Closes on exit": True})
    expect(page.locator("#backend-mine")).to_contain_text("Closes on exit")
    submit(page, "Edit mine", "Save", {"Closes on exit": False})
    expect(page.locator("#backend-mine .tag")).to_have_count(0)
    submit(page, "Edit mine", "Save", {"Command": "", "ACP agent": "goose acp"})
    expect(page.locator("#backend-mine .tag")).to_have_text(["ACP"])
    submit(page, "Edit mine", "Save", {"Closes on exit": True})
    expect(page.locator("#backend-mine .tag")).to_have_text(["ACP", "Closes on exit"])

    go("Plugins")
    page.get_by_role("switch", name="todo-outcomes").click()
    expect(page.get_by_role("switch", name="todo-outcomes")).to_be_checked()

    go("Notifications")
    submit(page, "Set the command", "Save", {"Command": "cat"})
    press(page, "Send a test")
    expect(page.locator("tbody")).to_contain_text("This is a test.")
    assert timon.notifications.forward().command

    go("Backups")
    submit(page, "Edit the schedule", "Save and switch on", {"Keep": "3"})
    expect(page.locator("#schedule")).to_contain_text("No engine is running")
    press(page, "Back up now")
    expect(page.locator(".records .mono")).to_have_count(1)
    status = timon.backups.status()
    assert (status.enabled, status.keep, len(status.backups)) == (True, 3, 1)
