"""How the time of an import grows: 10,000 rows against 1,000, each depending on the one before."""

import tempfile
import time
from pathlib import Path

from timon_core import Timon


def seconds(rows: int) -> float:
    lines = (f"{n},Task {n},What task {n} is for,High,{n - 1 or ''}" for n in range(1, rows + 1))
    content = "\n".join(["Id,Title,Description,Priority,Depends on", *lines]).encode()
    with tempfile.TemporaryDirectory() as folder, Timon.open(Path(folder, "home")) as timon:
        timon.projects.create("acme", cwd=folder)
        start = time.perf_counter()
        result = timon.transfer.import_file(name="plan.csv", content=content, project="acme")
        assert result.added == rows
        return time.perf_counter() - start


if __name__ == "__main__":
    small, large = (min(seconds(rows) for _ in range(3)) for rows in (1_000, 10_000))
    print(f"1,000 rows: {small:.2f} s; 10,000 rows: {large:.2f} s; ratio {large / small:.1f}")
