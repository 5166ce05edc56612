"""What a pool's token can and cannot do over HTTP, and how `timon worker` refuses to start."""

import pytest

from tests.kit.clock import wait_for
from tests.kit.temporal import Worker, free_port
from timon_core import Conflict, Forbidden, Unauthenticated

TICKET, ANOTHER = "a" * 32, "b" * 32


def test_only_the_holder_of_a_live_turn_is_heard(stage, farm, tmp_path):
    from timon_core.host.missions.jobs import Exit
    from timon_core.pools.coordinator_client import Coordinator
    from timon_core.pools.messages import CheckIn, Chunk, Report

    coordinator = Coordinator(farm.url, farm.token)
    stranger = Coordinator(farm.url, stage.timon.tokens.create(pool="other").token)
    coordinator.check_in(CheckIn(pool="farm", name="by-hand", slots=1, backends=[]))
    id = stage.add(pool="farm")
    wait_for(lambda: list(stage.home.glob(f"runs/{id}/*/started")))
    ((run,),) = stage.query("SELECT id FROM run")
    (bundle := tmp_path / "bundle").write_text("No bundle")
    said = Report(chunks=[Chunk(spool="stdout", offset=0, data=b"Once\n")])

    with pytest.raises(Unauthenticated, match="not a pool's"):
        Coordinator(farm.url, farm.server.token).claim(run, TICKET, "person")
    with pytest.raises(Forbidden, match="no turn of the pool other"):
        stranger.claim(run, TICKET, "stranger")
    snapshot = coordinator.claim(run, TICKET, "by-hand").checkout.parcel
    with pytest.raises(Forbidden, match="does not have task"):
        coordinator.claim(run, ANOTHER, "second")
    with pytest.raises(Forbidden, match="does not have task"):
        coordinator.deliver(run, ANOTHER, snapshot, bundle)
    with pytest.raises(Conflict, match="bundle"):
        coordinator.deliver(run, TICKET, snapshot, bundle)
    coordinator.report(run, TICKET, said)
    coordinator.report(run, TICKET, said)
    assert [entry.text for entry in stage.timon.tasks.log(id).items][1:] == ["Once"]

    coordinator.report(run, TICKET, Report(exit=Exit(1)))
    with pytest.raises(Conflict, match="is over"):
        coordinator.deliver(run, TICKET, snapshot, bundle)
    as_worker = {"Authorization": f"Bearer {farm.token}"}
    assert farm.server.request("GET", "/api/tasks", headers=as_worker).status == 401
    assert farm.server.request("POST", "/mcp/timon", {}, headers=as_worker).status == 401


def test_worker_that_cannot_start_says_why(farm, tmp_path, monkeypatch):
    nowhere = f"127.0.0.1:{free_port()}"
    good = {"--temporal": farm.address, "--pool": "farm", "--url": farm.url}
    cases = {
        "No Temporal server answered": {"--temporal": nowhere},
        "No Timon server answered": {"--url": f"http://{nowhere}"},
        "is for the pool farm, not for other": {"--pool": "other"},
        "0 is not a valid slots": {"--slots": "0"},
    }

    for number, (reason, flags) in enumerate(cases.items()):
        words = [word for pair in (good | flags).items() for word in pair]
        worker = Worker("one", tmp_path / f"worker-{number}", words, farm.token)
        assert worker.process.wait(60) == 1
        assert reason in worker.output()

    (first,) = farm.hire("first")
    (twin := tmp_path / "twin").symlink_to(first.folder)
    words = [word for pair in good.items() for word in pair]
    worker = Worker("twin", twin, words, farm.token)
    assert (worker.process.wait(60), "its own with --folder" in worker.output()) == (1, True)

    monkeypatch.setenv("TEMPORAL_NAMESPACE", "absent")
    worker = Worker("one", tmp_path / "astray", words, farm.token)
    assert worker.process.wait(60) == 1
    assert worker.output().startswith("error: Temporal refused the namespace 'absent'")


def test_reviewer_delivers_nothing_and_no_bundle_passes_a_gibibyte(stage, farm, tmp_path):
    from timon_core.pools.coordinator_client import Coordinator
    from timon_core.pools.messages import CheckIn

    coordinator = Coordinator(farm.url, farm.token)
    coordinator.check_in(CheckIn(pool="farm", name="by-hand", slots=1, backends=[]))
    stage.timon.agents.update("acme.reviewer", pool="farm")
    stage.add()
    (pool_turn,) = wait_for(lambda: list(stage.home.glob("runs/*/*/order")))
    wait_for((pool_turn.parent / "started").exists)
    snapshot = coordinator.claim(
        run := int(pool_turn.parent.name), TICKET, "by-hand"
    ).checkout.parcel
    (bundle := tmp_path / "bundle").write_text("No bundle")

    with pytest.raises(Forbidden, match="A review task delivers no code"):
        coordinator.deliver(run, TICKET, snapshot, bundle)
    headers = {"Authorization": f"Bearer {farm.token}", "Content-Length": str((1 << 30) + 1)}
    refusal = farm.server.request("PUT", f"/api/worker/runs/{run}/code", headers=headers)
    assert (refusal.status, "1 GiB" in refusal.json["detail"]) == (413, True)
