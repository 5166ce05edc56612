"""Conflicts in files that are stored through a filter, as encrypted ones are.

Git merges what is stored, so it leaves one side in the folder, with no markers.
"""

import shutil
from collections.abc import Sequence

from timon_core.host.delivery.git import staging
from timon_core.host.delivery.git.commands import Git
from timon_core.host.delivery.git.staging import Change


def merge_as_checked_out(git: Git, conflicts: Sequence[str], incoming: str) -> None:
    """Merge them line by line. Those that merge cleanly are staged, and the rest get markers."""
    found = staging.attributes(git, conflicts, "filter", "merge")
    paths = {path for path, attributes in found.items() if "merge" not in attributes}
    stages: dict[str, dict[str, str]] = {"1": {}, "2": {}, "3": {}}
    for entry in git.paths("ls-files", "--unmerged") if paths else ():
        about, _, path = entry.partition("\t")
        version, _, stage = about.rpartition(" ")
        if path in paths and version.startswith("100"):
            stages[stage][path] = version
    if not (whole := [path for path in paths if all(path in each for each in stages.values())]):
        return
    with staging.scratch_of(git) as scratch:
        for stage, versions in stages.items():
            staging.write_out(git, versions, scratch / stage)
        for path in whole:
            ours, base, theirs = (scratch / stage / path for stage in "213")
            labels = ("-L", "HEAD", "-L", "base", "-L", incoming)
            conflicts_left = git.attempt("merge-file", *labels, ours, base, theirs).code
            if conflicts_left < 128:  # Otherwise it is binary in plain form too.
                (git.folder / path).unlink(missing_ok=True)
                shutil.copy(ours, git.folder / path, follow_symlinks=False)
            if conflicts_left == 0:
                staging.add(git, [Change(path)])
