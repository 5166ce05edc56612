"""A worker that reaches Timon through the documented proxy."""

import pytest

from tests.kit.clock import wait_for
from tests.kit.proxy import nginx

pytestmark = pytest.mark.needs("nginx", "openssl")


@pytest.fixture(autouse=True)
def large_task(stage, cast, tmp_path, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "nginx/fullchain.pem"))
    stage.timon.config.reset("retry_delay_ms")
    cast("coder", "head -c 23068672 /dev/urandom > large; git add large; git commit -qm Large")


def test_branch_larger_than_any_attachment_is_delivered(stage, farm, tmp_path):
    with nginx(farm.url, tmp_path / "nginx") as farm.url:
        farm.hire("one")
        id = stage.add()

        # The guards have read it, and will send it back for its size.
        wait_for(lambda: stage.task(id).flags or stage.task(id).failures, 120)

    assert stage.repo.git("cat-file", "-s", f"timon/{id}/work:large") == "23068672"


def test_proxy_that_refuses_a_branch_is_named_and_the_work_is_kept(stage, farm, tmp_path):
    with nginx(farm.url, tmp_path / "nginx", lambda block: block.replace("1g;", "1m;")) as farm.url:
        (worker,) = farm.hire("one")
        id = stage.add()

        wait_for(lambda: stage.task(id).failures, 120)

    assert "refused 22 MB from the worker: 413" in stage.why(id).reason
    assert [(kept / "large").exists() for kept in worker.kept()] == [True]
