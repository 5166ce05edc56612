import pytest

from timon_core.rules.delivery.guards.change import Change


@pytest.fixture
def change():
    """An edit is a file's new text, an (old, new) to replace in it, or None to delete it."""

    def make(before, edits):
        after = dict(before)
        for path, edit in edits.items():
            if edit is None:
                del after[path]
            elif isinstance(edit, tuple):
                assert edit[0] in before[path]
                after[path] = before[path].replace(*edit)
            else:
                after[path] = edit
        return Change(before, after, list(edits))

    return make
