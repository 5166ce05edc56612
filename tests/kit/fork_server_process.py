"""Forks a gunicorn for each order on its standard input, which is a socket."""

import gc
import json
import os
import socket
import sys
import tempfile

from gunicorn.app.wsgiapp import run

from timon_http import create_app
from timon_http.web.screen import _TEMPLATES


def load_everything():
    with tempfile.TemporaryDirectory() as home:
        create_app(home)
    for name in _TEMPLATES.list_templates():
        _TEMPLATES.get_template(name)
    gc.collect()
    gc.freeze()


def become_gunicorn(order, listener, output):
    os.setsid()
    for stream, file in enumerate([os.open(os.devnull, os.O_RDONLY), output, output]):
        os.dup2(file, stream)
    os.environ.clear()
    os.environ.update(order["env"])
    sys.argv[1:] = [f"--bind=fd://{listener}", "--no-control-socket", "--graceful-timeout=0"]
    sys.argv += ["--preload", *order["options"], "timon_http:create_app()"]
    try:
        run()
    except SystemExit as end:  # A worker ends here too. Python's own clean-up takes long.
        os._exit(end.code or 0)


def main():
    load_everything()
    line = socket.socket(fileno=0)
    while True:
        order, files, *_ = socket.recv_fds(line, 1 << 16, 2)
        if not order:
            return
        if (pid := os.fork()) == 0:
            line.detach()
            become_gunicorn(json.loads(order), *files)
        for file in files:
            os.close(file)
        line.sendall(b"%d\n" % pid)
        os.waitpid(pid, 0)
        line.sendall(b"ended\n")


if __name__ == "__main__":
    main()
