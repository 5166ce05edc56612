from timon_core.rules.delivery import ignored_outputs


def test_caches_are_known_by_name_and_places_for_deliverables_are_none():
    names = ["__pycache__", "node_modules", ".mypy_cache", "a.pyc", "build", "dist", "report.pdf"]

    assert [name for name in names if not ignored_outputs.is_cache(name)] == names[4:]


def test_huge_file_displaces_no_other():
    sizes = {"a-film": ignored_outputs.MOST_BYTES, "report": 10, "notes": 1}

    assert ignored_outputs.within_limits(sizes) == ["notes", "report"]


def test_number_of_files_is_limited():
    sizes = dict.fromkeys(map(str, range(ignored_outputs.MOST_FILES + 5)), 0)

    assert len(ignored_outputs.within_limits(sizes)) == ignored_outputs.MOST_FILES


def test_only_as_many_old_folders_go_as_must():
    half = ignored_outputs.MOST_BYTES_IN_ALL // 2

    assert [ignored_outputs.to_forget(each) for each in ([], [half, half], [1, half, half])] == [
        0,
        0,
        1,
    ]
