"""Taking secrets out of an ended turn's folder."""

import mmap
import re

from timon_core.host.missions.jobs import Job
from timon_core.rules.team.redaction import Scrubber


def wipe(job: Job, scrubber: Scrubber) -> None:
    (job.own_folder / "mcp.json").unlink(missing_ok=True)
    for name in ("order", "partial", "partial.new"):  # The first is of a turn on a pool.
        (job.folder / name).unlink(missing_ok=True)
    pattern = re.compile(scrubber.pattern.pattern.encode())
    for spool in (job.folder / name for name in ("stdout", "stderr", "denied")):
        if spool.is_file() and spool.stat().st_size:
            with spool.open("r+b") as file, mmap.mmap(file.fileno(), 0) as content:
                # Byte for byte and line for line, since a log's cursor is an offset.
                for start, end in [found.span() for found in pattern.finditer(content)]:
                    content[start:end] = re.sub(rb"[^\n]", b"*", content[start:end])
