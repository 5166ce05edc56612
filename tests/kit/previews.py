"""An app to preview, and a client for its link."""

import http.client
import shlex
import sys
from contextlib import closing
from urllib.parse import urlsplit

COMMAND = f"exec {shlex.quote(sys.executable)} app.py"
APP = """
import base64, hashlib, os, pathlib, sys
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

class App(SimpleHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def answer(self, text, status=200, headers=()):
        self.send_response(status)
        for header in (*headers, ("Content-Length", len(text))):
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(text.encode())

    def do_GET(self):
        if key := self.headers["Sec-WebSocket-Key"]:
            return self.echo(key)
        if self.path == "/cookies":
            scopes = ("", "; Domain=localhost", "; Domain=.localhost", "; Domain=127.0.0.1")
            cookies = [("Set-Cookie", f"app{n}=1{scope}") for n, scope in enumerate(scopes)]
            return self.answer(f"Got: {self.headers['Cookie']}", headers=cookies)
        if self.path == "/away":
            there = f"http://localhost:{os.environ['PORT']}/README.md"
            return self.answer("", 302, [("Location", there)])
        if self.path == "/port":
            return self.answer(os.environ["PORT"])
        if self.path == "/crash":
            print("Out of luck", flush=True)
            os._exit(3)
        super().do_GET()

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        try:
            pathlib.Path(self.path[1:]).write_bytes(body)
        except OSError:
            return self.answer("", 409)
        self.answer("Written")

    def echo(self, key):
        digest = hashlib.sha1(f"{key}258EAFA5-E914-47DA-95CA-C5AB0DC85B11".encode()).digest()
        self.send_response(101)
        self.send_header("Upgrade", "websocket")
        self.send_header("Connection", "Upgrade")
        self.send_header("Sec-WebSocket-Accept", base64.b64encode(digest).decode())
        self.end_headers()
        size, mask = self.rfile.read(2)[1] & 127, self.rfile.read(4)
        text = bytes(byte ^ mask[n % 4] for n, byte in enumerate(self.rfile.read(size)))
        self.wfile.write(bytes([0x81, size]) + text.upper())
        self.rfile.read(1)

ThreadingHTTPServer(("127.0.0.1", int(os.environ["PORT"])), App).serve_forever()
"""


def held_task(stage, command=COMMAND):
    """A task with the app in its worktree, which waits for a person's approval."""
    (stage.folder / "app.py").write_text(APP)
    stage.cast("coder", 'cp "$STAGE/app.py" .; echo first > "page-$TIMON_TASK_ID.txt"')
    stage.configure(approval="all", preview=command)
    id = stage.add()
    stage.run()
    return id


def ask(preview, path, body=None, **headers):
    """The response, with its `text`. Not every system finds a name under localhost."""
    headers = {"Host": urlsplit(preview.url).netloc} | headers
    with closing(http.client.HTTPConnection("127.0.0.1", preview.port, timeout=60)) as connection:
        connection.request("GET" if body is None else "POST", path, body, headers)
        response = connection.getresponse()
        response.text = response.read().decode()
        return response
