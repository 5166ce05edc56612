"""What a pool means on a machine that has no Temporal server, and may lack the extra."""

import subprocess
import sys

import pytest

from timon_core import Forbidden, InvalidInput, Timon, Unauthenticated

WITHOUT_THE_EXTRA = "import sys; sys.modules['temporalio'] = None; from timon_cli.main import main"


def timon_without_the_extra(*words):
    command = [sys.executable, "-c", f"{WITHOUT_THE_EXTRA}; sys.exit(main())", *words]
    return subprocess.run(command, capture_output=True, text=True)


def test_pools_token_calls_no_operation(timon):
    worker = timon.acting_as(timon.tokens.create(pool="farm").token)

    for operation in Timon.catalog():
        with pytest.raises(Unauthenticated, match="can do nothing else"):
            worker.call(operation.name, {})


def test_member_makes_no_token_for_a_pool(timon, stage):
    timon.users.create("ada", role="member")

    with pytest.raises(Forbidden, match="users:manage"):
        stage.account("ada").tokens.create(pool="farm")


def test_without_the_extra_local_work_lands_and_a_pool_names_the_cure(stage):
    here, there = stage.add(), stage.add(pool="farm")
    flags = ["--temporal", "127.0.0.1:1", "--pool", "farm", "--url", "http://127.0.0.1:1"]

    ran = timon_without_the_extra("run", "--until-idle")
    worker = timon_without_the_extra("worker", *flags)

    assert (bool(stage.task(here).merged_sha), stage.task(there).status) == (True, "PENDING")
    assert (ran.returncode, worker.returncode) == (1, 1)
    assert "'.[temporal]'" in ran.stdout
    assert "'.[temporal]'" in worker.stderr


def test_health_fails_for_a_pool_that_is_used_and_cannot_work(stage):
    stage.add(pool="farm")

    (found,) = (each for each in stage.timon.machine.health().findings if each.name == "pool farm")

    assert (found.status, found.switches_off) == ("failed", "Its tasks wait.")


def test_work_that_cannot_travel_refuses_a_pool_and_ignores_its_agents(stage):
    with pytest.raises(InvalidInput, match="A code-self task cannot run on the pool farm"):
        stage.add(pipeline="code-self", pool="farm")
    stage.timon.agents.update("acme.coder", pool="farm")

    assert stage.why(stage.add(pipeline="code-self")).plan.pool is None
    assert stage.why(stage.add()).plan.pool == "farm"
