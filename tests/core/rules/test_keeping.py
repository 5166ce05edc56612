import pytest

from timon_core.rules.delivery.kept_files import is_kept, product_at, still_good


@pytest.mark.parametrize(
    ("changes", "good"),
    [
        ({}, {"packages", "built"}),
        ({"src/new.ts": "A"}, {"packages", "built"}),
        ({"src/new.ts": "A", "src/old.ts": "D"}, {"packages"}),
        ({"src/app.ts": "M"}, {"packages"}),
        ({"web/package.json": "A"}, set()),
        ({"pnpm-lock.yaml": "M"}, set()),
        ({"requirements/dev.txt": "M"}, set()),
        ({"scripts/bootstrap.sh": "M"}, set()),
        ({"Makefile": "M"}, set()),
        ({"wheels/a.whl": "M"}, set()),
        ({"wheels/newer/a.whl": "A"}, set()),
        ({"README.md": "M", "new.txt": "A"}, {"packages"}),
        ({"README.md": "D"}, set()),
    ],
)
def test_what_a_set_up_made_outlasts_only_changes_that_it_was_not_made_from(changes, good):
    read = ["Makefile", "README.md", "wheels/a.whl"]

    assert still_good(changes, "./scripts/bootstrap.sh && make deps", read) == good


def test_installed_packages_are_known_by_their_folder():
    assert {product_at(path) for path in ("/g/a/node_modules", "/g/vendor/bundle")} == {"packages"}
    assert {product_at(path) for path in ("/g/dist", "/g/vendor/lib.o")} == {"built"}


@pytest.mark.parametrize(
    ("glob", "kept", "wiped"),
    [
        ("target", "target/debug/app", "crate/target"),
        ("./target/", "target", "targets"),
        ("*.o", "a.o", "src/a.o"),
        ("**/*.o", "a.o", "a.out"),
        ("**/.cache", "a/b/.cache/c", "a/b"),
        ("build/**", "build/a/b", "built/a"),
        ("caf[eé]", "café", "cafx"),
    ],
)
def test_keep_names_a_path_and_all_below_it(glob, kept, wiped):
    assert is_kept(kept, ["other", glob])
    assert not is_kept(wiped, ["other", glob])
