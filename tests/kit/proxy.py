"""nginx on loopback, with the block that docs/guides/deploying.md gives."""

import contextlib
import getpass
import re
import socket
import subprocess
from pathlib import Path

from tests.kit.clock import wait_for
from tests.kit.temporal import free_port

PAGE = Path(__file__).parents[2] / "docs/guides/deploying.md"


@contextlib.contextmanager
def nginx(upstream, folder, edit=lambda block: block):
    """Gives its URL. Its certificate is fullchain.pem in the folder. Needs nginx and openssl."""
    folder.mkdir()
    certify = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out fullchain.pem"
    certify += " -subj /CN=timon -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(certify.split(), cwd=folder, check=True, capture_output=True)
    block = edit(re.search(r"```nginx\n(.*?)```", PAGE.read_text(), re.S)[1])
    block = block.replace("listen 443", f"listen 127.0.0.1:{(port := free_port())}")
    block = block.replace("/etc/ssl/timon", str(folder)).replace("http://127.0.0.1:3010", upstream)
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    scratch = " ".join(f"{kind}_temp_path {kind};" for kind in kinds)
    (folder / "nginx.conf").write_text(
        f"daemon off; user {getpass.getuser()}; pid pid; error_log stderr; events {{}}\n"
        f"http {{ access_log off; {scratch}\n{block}}}"
    )
    process = subprocess.Popen(["nginx", "-p", folder, "-c", "nginx.conf", "-e", "stderr"])
    try:
        wait_for(lambda: _listens(port) or process.poll() is not None)
        assert process.poll() is None
        yield f"https://127.0.0.1:{port}"
    finally:
        process.terminate()
        process.wait(60)


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
