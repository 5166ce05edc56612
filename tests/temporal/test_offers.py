"""What a pool offers, by what its workers have said. It takes the extra, and no server."""

from timon_core.pools.coordinator import WorkerApi
from timon_core.pools.messages import CheckIn


def test_pool_offers_a_cli_only_if_all_its_workers_have_it(timon, stage, home):
    timon.config.set("temporal_address", "127.0.0.1:1")
    api, token = WorkerApi.open(home), timon.tokens.create(pool="farm").token
    id = stage.add(pool="farm", backend="codex")

    def check_in(name, *backends):
        api.check_in(token, CheckIn(pool="farm", name=name, slots=1, backends=backends))

    check_in("one", "codex")
    check_in("two", "claude")
    assert stage.why(id).reason == "In the pool farm, codex is missing or signed out on two."
    check_in("two", "claude", "codex")
    assert stage.why(id).reason == "It is ready, and no engine is running."
