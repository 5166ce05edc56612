"""Which of a worktree's ignored files outlive it."""

from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase

from timon_core.rules.errors import some

MOST_BYTES = 100 << 20  # For one task.
MOST_FILES = 1000
MOST_BYTES_IN_ALL = 1 << 30

# What tools make again by themselves. Deliverables go to `build`, `dist` and `target` too.
_CACHES = """
    .git .DS_Store .cache .*cache *.swp
    __pycache__ *.pyc *.pyo *.egg-info .eggs .venv venv .tox .nox .hypothesis .coverage .coverage.*
    .ipynb_checkpoints node_modules .yarn .pnpm-store .next .nuxt .svelte-kit .turbo .vite .angular
    .nyc_output *.tsbuildinfo .gradle *.class *.o *.d CMakeFiles obj .build
    .dart_tool .terraform .direnv .bundle Pods
""".split()  # noqa: SIM905


def is_cache(name: str) -> bool:
    """Whether a file or folder of this name is nobody's work."""
    return any(fnmatchcase(name, pattern) for pattern in _CACHES)


def within_limits(sizes: Mapping[str, int]) -> list[str]:
    """The files to keep. The smallest go first, so that one huge file displaces no other."""
    kept, room = [], MOST_BYTES
    for path in sorted(sizes, key=lambda path: (sizes[path], path))[:MOST_FILES]:
        if (room := room - sizes[path]) >= 0:
            kept.append(path)
    return sorted(kept)


def to_forget(sizes: Sequence[int]) -> int:
    """How many of the kept folders, given oldest first, have to make room."""
    return next(n for n in range(len(sizes) + 1) if sum(sizes[n:]) <= MOST_BYTES_IN_ALL)


def output_news(folder: str, kept: Sequence[str], dropped: Sequence[str]) -> str:
    parts = [f"{some(kept, 5)} can be found in {folder}"] if kept else []
    parts += [f"{some(dropped, 5)} went past the limit and was not kept"] if dropped else []
    return f"made files that git ignores: {'; '.join(parts)}"
