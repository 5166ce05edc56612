import pytest

from timon_core.rules.delivery.guards import ignored_files
from timon_core.rules.delivery.guards.change import NewFile

BASE = {
    ".gitignore": ".env*\r\nbuild/\n!build/keep.txt\n*.log\n/top\nCargo.lock\nbroken\\\n",
    "web/.gitignore": "!debug.log\n/dist\n",
    "only/.gitignore": "*\n!*/\n!*.py\n",
}


@pytest.mark.parametrize(
    ("path", "rules", "flagged"),
    [
        (".env", None, True),
        ("web/a/b.log", None, True),
        ("web/dist/a.js", None, True),
        ("build/keep.txt", None, True),
        ("only/a/b.txt", None, True),
        ("only/a/b.py", None, False),
        ("web/debug.log", None, False),
        ("web/top", None, False),
        ("dist/a.js", None, False),
        ("build", None, False),
        ("build/.gitkeep", None, False),
        ("a.tmp", ("*.log", "*.tmp"), True),
        (".env", (".env*", ""), True),
        (".env", ("*.log", "!.env"), True),
        ("build/a.js", ("build/\n", ""), True),
        (".env.example", ("*.log", "!.env.example"), False),
        ("Cargo.lock", ("Cargo.lock", ""), False),
    ],
)
def test_file_is_judged_by_both_sets_of_rules(change, path, rules, flagged):
    made = change(BASE, {path: "x"} | ({".gitignore": rules} if rules else {}))
    new = [NewFile(path=path, size=1, at_tip=True)]

    flags = ignored_files.flags(made, new, "", every_commit=True)

    assert [flag.paths for flag in flags] == [(path,)] * flagged
