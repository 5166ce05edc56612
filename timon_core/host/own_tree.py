"""The environment in which a process sees the checkout that it works in, not the user's."""

from pathlib import Path

from timon_core.foundation.home import Home
from timon_core.host.redirect.trees import Trees


def trees_of(home: Home, top: Path, checkout: Path) -> Trees:
    """`top` is the user's checkout, and `checkout` one of Timon's."""
    is_worktree = checkout.parent.parent == home.worktree("", 0).parent
    slug = checkout.parent.name if is_worktree else checkout.name
    siblings = [
        home.worktree(slug, 0).with_name("*"),
        home.gate(slug),
        home.scratch("verify") / "*" / "checkout" / slug,
    ]
    return Trees(str(checkout), str(top.resolve()), str(home.path), [*map(str, siblings)])
