"""New files that would swell the repository for good."""

from collections.abc import Sequence

from timon_core.rules.delivery.guards.change import REWRITE, NewFile, listed
from timon_core.rules.delivery.guards.flags import Flag

MB = 1024 * 1024
LARGEST = 5 * MB


def flags(files: Sequence[NewFile], *, every_commit: bool) -> list[Flag]:
    large = [file for file in files if file.size > LARGEST]
    now = {file.path: file for file in large if file.at_tip}
    earlier = {file.path: file for file in large if file.path not in now}
    cure = "Leave it out or store it with Git LFS" + (f", and {REWRITE}" if every_commit else "")
    return [
        Flag(
            code="large_file",
            message=wording.format(
                listed(f"{path} ({file.size / MB:.1f} MB)" for path, file in found.items())
            ),
            paths=tuple(found),
        )
        for found, wording in (
            (now, f"The change adds a file over 5 MB: {{}}. {cure}."),
            (earlier, f"An earlier commit adds a file over 5 MB: {{}}. To drop it, {REWRITE}."),
        )
        if found
    ]
