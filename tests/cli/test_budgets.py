import re

from tests.kit.billing import cast_billed_coder


def test_usage_marks_what_is_unknown_or_partial(cli, stage):
    assert "No agent has taken a turn" in cli.text("usage")
    cast_billed_coder(stage, read=5000, written=40, cost=1.25)
    stage.add()
    stage.run()

    text = cli.text("usage")

    assert re.search(r"acme +2 +5,000 \(partial\) +40 \(partial\) +\$1\.25 \(partial\)\n", text)
    assert re.search(r"acme\.coder +1 +5,000 +40 +\$1\.25\n", text)
    assert re.search(r"acme\.reviewer +1 +unknown +unknown +unknown\n", text)


def test_cap_is_set_lifted_and_cleared_for_the_folders_project(cli, acme):
    text = cli.text("budget", "day", "set", "--cost-usd", 50, "--turns", "none")

    assert "Today's budget of acme has room." in text
    assert re.search(r"cost_usd +\$0\.00 +\$50\.00 +own\n.*\nturns +0 +none +own", text)
    cleared = cli.json("budget", "day", "set", "--clear", "turns")
    assert [cap["limit"] for cap in cleared["caps"]] == [50, 3 * 10**9, 5000]
    assert "No cap is given" in cli("budget", "day", "set").err


def test_cost_cap_is_kept_to_the_cent(cli, acme, timon):
    cli.text("config", "set", "budget.day.cost_usd", "2.50")
    assert re.search(r"cost_usd +\$0\.00 +\$2\.50 +setting", cli.text("budget", "day", "get"))
    assert timon.budgets.day_set(project="acme", cost_usd=0.75).caps[0].limit == 0.75
