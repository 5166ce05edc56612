"""The names of a chain's branch and of its candidate's ref."""

import zlib
from datetime import datetime


def own_branch(task_id: int) -> str:
    return f"timon/{task_id}/work"


def shared_branch(task_id: int, created_at: datetime) -> str:
    """For one that goes to a remote, where another home has a task of the same number."""
    return f"{own_branch(task_id)}-{zlib.crc32(created_at.isoformat().encode()):08x}"


def candidate_ref(task_id: int) -> str:
    """It keeps what the queue has built from git's garbage collection."""
    return f"refs/timon/candidates/{task_id}"
