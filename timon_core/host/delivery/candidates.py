"""Building the commits that would put a branch's work on the base."""

from timon_core.host.delivery.git.repository import Repository
from timon_core.host.delivery.git.trees import merged_tree, tree_of
from timon_core.rules.delivery.merge_queue import Tip

_AUTHOR = ("GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_AUTHOR_DATE")


def build(
    repository: Repository, onto: str, commit: str, *, style: str, message: str, fork: str | None
) -> Tip | list[str]:
    """The candidate, or the paths in conflict. Each style gives the same tree.

    With `fork`, the branch began on history that the base has lost, and only its own commits come.
    """
    tree = merged_tree(repository.git, onto, commit, fork)
    if isinstance(tree, list):
        return tree
    if style == "rebase" or (style == "merge" and fork):
        replayed = _replay(repository, onto, commit, fork, tree)
        if replayed and style == "rebase":
            return Tip(replayed, tree)
        parents = [onto, replayed] if replayed else [onto]
    else:
        parents = [onto, commit] if style == "merge" else [onto]
    return Tip(repository.make_commit(tree, parents, message), tree)


def _replay(
    repository: Repository, onto: str, commit: str, fork: str | None, wanted: str
) -> str | None:
    """The branch's commits, one by one on `onto`. None unless they arrive at the `wanted` tree."""
    git, tip = repository.git, onto
    tree = tree_of(git, onto)
    fields = "--format=%H%n%P%n%an%n%ae%n%aI%n%B"
    order = ("--reverse", "--topo-order", "--no-merges", "--no-show-signature", "--encoding=UTF-8")
    for entry in git.paths(
        "log", *order, fields, commit, "--not", onto, *filter(None, [fork]), "--"
    ):
        own, parent, *author, message = entry.split("\n", 5)
        if parent == tip:
            tip, tree = own, tree_of(git, own)
            continue
        picked = merged_tree(git, tip, own, parent) if parent else []
        if isinstance(picked, list):
            return None
        if picked != tree:
            by = dict(zip(_AUTHOR, author, strict=True))
            tip, tree = repository.make_commit(picked, [tip], message, author=by), picked
    return tip if tree == wanted and tip != onto else None
