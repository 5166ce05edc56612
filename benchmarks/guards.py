"""How often the guards stop honest work: 200 commits of this repository, each against its parent.

`python benchmarks/guards.py -v` also prints each flag.
"""

import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from statistics import median

from measuring import judge

from timon_core.foundation.home import Home
from timon_core.host.delivery.git.commands import Git
from timon_core.host.delivery.git.repository import Repository
from timon_core.host.delivery.guards import flags_of
from timon_core.rules.delivery.guards.policy import Policy

LAST, COUNT = "81e0d2c", 200
CHECKS = ("python3 -m venv .venv && .venv/bin/pip install -q tox && .venv/bin/tox", "pytest -q")
SENT_BACK = {"conflict_markers", "credential", "large_file", "ignored_file"}


def replay(repository: Repository, check: str) -> bool:
    rows = repository.git("rev-list", "--parents", f"--max-count={COUNT}", LAST).splitlines()
    found: list[set[str]] = []
    times = []
    for commit, parent, *_ in map(str.split, rows):
        start = time.perf_counter()
        flags = flags_of(repository, parent, commit, Policy(check=check))
        times.append((time.perf_counter() - start) * 1000)
        found.append({flag.code for flag in flags})
        for flag in flags if "-v" in sys.argv else ():
            print(f"  {commit[:7]} {flag.code}: {flag.message}")
    held = [codes - SENT_BACK for codes in found if codes - SENT_BACK]
    certain = [codes for codes in held if codes != {"assertions_removed"}]
    print(f"`{check}`, {len(found)} commits")
    for code, count in Counter(code for codes in found for code in codes).most_common():
        print(f"  {code}: {count} ({count / len(found):.1%})")
    print(f"  sent back: {sum(bool(codes & SENT_BACK) for codes in found) / len(found):.1%}")
    print(f"  held whatever the base's tests say: {len(certain) / len(found):.1%}")
    print(f"  milliseconds for a commit: median {median(times):.0f}, most {max(times):.0f}")
    return judge("  held, with assertions_removed, in %:", 100 * len(held) / len(found), most=10)


if __name__ == "__main__":
    git = Git(Path(__file__).resolve().parents[1])
    if not git.commit(f"{LAST}~{COUNT}"):
        sys.exit(f"This clone lacks the history of {LAST}. Run `git fetch --unshallow`.")
    git_dir = git("rev-parse", "--path-format=absolute", "--git-common-dir")
    with tempfile.TemporaryDirectory() as folder:
        repository = Repository(
            Home(Path(folder)), cwd=str(git.folder), git_dir=git_dir, prefix="", base="main"
        )
        results = [replay(repository, check) for check in CHECKS]
    sys.exit(not all(results))
