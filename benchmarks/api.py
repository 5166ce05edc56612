"""`GET /api/tasks/{id}` against a Falcon route that gives the same JSON from memory."""

import json
import re
import sys
from functools import partial
from pathlib import Path
from urllib.request import Request, urlopen

import falcon
from measuring import in_turns, judge, program
from stage import TIMON, Stage

ROUNDS = 7


class Bare:
    def __init__(self) -> None:
        self._task = json.loads(Path("task.json").read_text())

    def on_get(self, req: falcon.Request, resp: falcon.Response, id: str) -> None:
        resp.media = self._task


def bare() -> falcon.App:
    app = falcon.App()
    app.add_route("/api/tasks/{id}", Bare())
    return app


def main() -> bool:
    wrk = [program("wrk"), "--threads=1", "--duration=2s"]
    with Stage() as stage:
        stage.import_tasks(1_000)
        (stage.folder / "task.json").write_text(stage.run(TIMON, "task", "get", 5, "--json"))
        bearer = f"Bearer {stage.timon.tokens.create().token}"

        def rate(url: str, connections: int) -> float:
            options = f"--connections={connections}", f"--header=Authorization: {bearer}"
            report = stage.run(*wrk, *options, f"{url}/api/tasks/5")
            assert "Non-2xx" not in report, report
            return float(re.findall(r"Requests/sec: +(\S+)", report)[0])

        ours, floor = stage.serve("timon_http:create_app()"), stage.serve("api:bare()")
        for url in (ours, floor):  # Waits for each worker to start.
            urlopen(Request(f"{url}/api/tasks/5", headers={"Authorization": bearer})).close()
        sides = (partial(rate, url, connections) for connections in (1, 4) for url in (ours, floor))
        timon_1, falcon_1, timon, falcon = in_turns(ROUNDS, *sides)
    said = f"1 connection: Timon {timon_1:.0f} requests/s; bare route {falcon_1:.0f}; ratio"
    print(f"{said} {timon_1 / falcon_1:.2f}")
    said = f"4 connections: Timon {timon:.0f} requests/s; bare route {falcon:.0f}; ratio"
    return judge(said, timon / falcon, least=0.4)


if __name__ == "__main__":
    sys.exit(not main())
