import contextlib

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
