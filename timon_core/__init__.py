"""Timon runs coding agents from a Kanban and lands their work.

The names here, and those in `timon_core.records`, are the public API.
"""

from timon_core.handle import Timon
from timon_core.rules.errors import (
    Conflict,
    DependencyCycle,
    Forbidden,
    GitFailed,
    InvalidInput,
    NewerDatabase,
    NotFound,
    NotMerged,
    RateLimited,
    StorageFailed,
    TimonError,
    Unauthenticated,
    Unavailable,
)

__all__ = [
    "Conflict",
    "DependencyCycle",
    "Forbidden",
    "GitFailed",
    "InvalidInput",
    "NewerDatabase",
    "NotFound",
    "NotMerged",
    "RateLimited",
    "StorageFailed",
    "Timon",
    "TimonError",
    "Unauthenticated",
    "Unavailable",
]
