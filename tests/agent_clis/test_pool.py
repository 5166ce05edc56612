import contextlib

import pytest

from tests.kit.clock import wait_for
from tests.kit.model import Shell
from tests.kit.server import timon_serve
from tests.kit.temporal import Farm, need_temporal, temporal_server
from timon_core.rules.team.agents import BUILT_IN_BACKENDS


def test_cli_on_a_worker_commits_closes_over_mcp_and_resumes(cli, board, model, request, tmp_path):
    work = [Shell("pwd >> where.txt"), Shell("git add -A && git commit -m 'On a worker'")]
    model.script = lambda ask: [*work, ask.close()]
    board.configure(allow=["Bash(pwd:*)"])
    verdict = "$(first review && echo changes_requested || echo approved)"
    board.cast("reviewer", f"close verdict={verdict} comment=Again.")
    for other in set(BUILT_IN_BACKENDS) - {cli}:  # The worker starts each CLI that it finds.
        (tmp_path / "path" / other).unlink()

    with (
        temporal_server(need_temporal(request), tmp_path) as address,
        timon_serve(board.home) as server,
        contextlib.closing(Farm(board.timon, address, server.url, tmp_path / "workers")) as farm,
    ):
        board.timon.config.set("writable_paths", str(board.folder))
        (worker,) = farm.hire("one")
        id = board.add(pool="farm")
        wait_for(lambda: board.task(id).merged_sha or board.task(id).failures, 240)

    assert board.task(id).merged_sha, board.why(id).reason
    assert board.repo.read("where.txt").startswith(f"{worker.folder}/")
    assert "On a worker" in board.repo.git("log", "--format=%s")
    assert f"call_{id}_0" in model.heard(board.steps(id)[1].id)
    assert board.query("SELECT output_tokens > 0 FROM spend ORDER BY id")[0] == (1,)


@pytest.mark.parametrize("cli", ["claude"], indirect=True)
def test_turn_on_a_worker_is_steered_and_stopped_at_its_cap(cli, board, model, request, tmp_path):
    script = board.folder / "wait.sh"
    script.write_text(f"cd {board.folder}; touch works; until [ -e go ]; do sleep 0.05; done")
    wait = Shell(f"sh {script}")
    model.script = lambda ask: [wait, *(Shell(f"echo {n} >> calls.txt") for n in range(29))]
    for other in set(BUILT_IN_BACKENDS) - {cli}:
        (tmp_path / "path" / other).unlink()
    board.configure(allow=["Bash(sh:*)"])

    with (
        temporal_server(need_temporal(request), tmp_path) as address,
        timon_serve(board.home) as server,
        contextlib.closing(Farm(board.timon, address, server.url, tmp_path / "workers")) as farm,
    ):
        farm.hire("one")
        id = board.add(pool="farm")
        wait_for(lambda: board.signalled("works"), 240)
        board.timon.budgets.chain_set(id, tokens=4 * 120)
        steered = board.timon.tasks.steer(id, message="Use tabs.")
        board.signal("go")
        wait_for(lambda: board.why(id).kind == "budget", 240)

    assert (steered.reaches, "Use tabs." in model.heard(id)) == ("next_call", True)
    assert (model.served, board.timon.budgets.usage().total.tokens) == (4, 4 * 120)
    assert (board.home / f"worktrees/acme/{id}/calls.txt").read_text() == "0\n1\n2\n"
