import ssl

import httpx2
import pytest

from tests.kit.proxy import nginx
from tests.kit.server import gunicorn


@pytest.mark.needs("nginx", "openssl")
def test_documented_proxy_passes_the_name_the_scheme_and_live_events(timon, home, tmp_path):
    with gunicorn(home) as server, nginx(server.url, tmp_path / "nginx") as url:
        trusted = ssl.create_default_context(cafile=tmp_path / "nginx/fullchain.pem")
        named = {"Host": "timon.example.com", "Authorization": f"Bearer {server.token}"}
        with httpx2.Client(base_url=url, headers=named, verify=trusted, timeout=60) as client:
            assert client.get("/api/tasks").status_code == 403
            timon.config.set("allowed_hosts", "timon.example.com")

            signed_in = client.get(timon.signins.create(url=url).link)
            assert "; Secure" in signed_in.headers["Set-Cookie"]

            with client.stream("GET", "/api/events") as stream:
                lines = stream.iter_lines()
                next(lines)  # Behind a buffer, not even this would come.
                timon.users.create("ada")
                assert "user.created" in next(line for line in lines if line.startswith("data:"))
