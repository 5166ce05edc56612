"""What the set-up changes, and what git only shows as changed, is nobody's work."""

import pytest

from tests.kit.both_ways import assert_nothing_is_left, both_ways, paths_since

SET_UP = """sed -i 's/^by .*/by set-up/' lock; ln -sfn {packages} node_modules
echo made > made.txt; rm -f obsolete; chmod +x tool; mkdir -p build; echo built > build/app"""
COMMIT_ALL = "git add -A; git commit -qm Work"
WORK = 'echo work > "task-$TIMON_TASK_ID.txt"'


@pytest.fixture
def start(stage, repo):
    (packages := stage.folder / "packages").mkdir()  # Timon searches all that lies in it.
    stage.configure(setup=SET_UP.format(packages=packages))
    ignored = "node_modules/\nbuild/\n"
    return repo.commit({"lock": "by user\n", "obsolete": "", "tool": "", ".gitignore": ignored})


@both_ways
def test_set_up_lands_through_neither_the_agents_commit_nor_timons(stage, repo, start):
    stage.cast("coder", f"{WORK}; {COMMIT_ALL}; echo more > more.txt")
    stage.cast("reviewer", "grep -q set-up lock; test -L node_modules; close verdict=approved")
    stage.add()

    stage.run()

    assert paths_since(repo, start) == {"task-1.txt", "more.txt"}
    assert "Work" in repo.git("log", "--format=%s").split("\n")
    assert_nothing_is_left(stage)


@pytest.mark.parametrize("script", ["true", COMMIT_ALL])
def test_task_with_no_work_changes_nothing(stage, repo, start, script):
    stage.cast("coder", script)
    id = stage.add()

    stage.run()

    assert (stage.task(id).delivery, repo.tip()) == ("no_changes", start)
    assert_nothing_is_left(stage)


def test_agents_own_change_to_such_a_file_lands(stage, repo, start):
    stage.cast("coder", "echo left-pad >> lock; echo mine > made.txt")
    stage.add()

    stage.run()

    assert paths_since(repo, start) == {"lock", "made.txt"}
    assert repo.read("lock") == "by set-up\nleft-pad\n"


def test_agent_can_take_its_change_back_in_a_repair(stage, repo, start):
    stage.cast("coder", f"{WORK}; if first try; then echo pad >> lock; else sed -i 2d lock; fi")
    verdict = "if first look; then echo changes_requested; else echo approved; fi"
    stage.cast("reviewer", f"close verdict=$({verdict}) comment=No")
    stage.add()

    stage.run()

    assert (repo.read("lock"), repo.read("task-1.txt")) == ("by user\n", "work\n")


def test_commit_or_stash_of_nothing_else_is_not_rescued(stage, repo, start):
    stage.cast("coder", f"{COMMIT_ALL}; git reset -q HEAD~; git stash -u; {WORK}")
    stage.add()

    stage.run()

    assert paths_since(repo, start) == {"task-1.txt"}
    assert_nothing_is_left(stage)


def test_folders_files_and_links_may_take_each_others_place(stage, repo):
    start = repo.commit({"data/a": "a", "file": "f", "folder/x": "x"})
    stage.configure(setup="rm -rf data; ln -s /usr data")
    stage.cast("coder", "rm -r file folder; mkdir file; touch file/new; ln -s /usr folder")
    stage.add()

    stage.run()

    assert paths_since(repo, start) == {"file", "file/new", "folder", "folder/x"}


def test_code_self_agent_lands_without_it(stage, repo, start):
    stage.cast("coder", f"{WORK}; git add task-*; git commit -qm Work; close merged_sha=$(land)")
    stage.add(pipeline="code-self")

    stage.run()

    assert paths_since(repo, start) == {"task-1.txt"}


def test_dispose_does_not_take_it_for_uncommitted_changes(stage, repo, start):
    stage.cast("reviewer", 'call tasks.block "$TIMON_TASK_ID" reason=Busy')
    id = stage.add()
    stage.run()

    assert stage.timon.worktrees.info(id).changes == ()
    stage.timon.worktrees.dispose(id)
    assert_nothing_is_left(stage)


def while_in_review(stage, change):
    stage.cast("reviewer", "signal reviewing; await go; close verdict=approved")
    id = stage.add()
    stage.tick_until(lambda: stage.signalled("reviewing"))
    commit = stage.repo.commit(change)
    stage.signal("go")
    stage.run()
    return id, commit


def test_catch_up_goes_over_it_and_the_set_up_runs_again(stage, repo, start):
    stage.configure(check="test ! -e rule -o -e mended -o ! -e task-1.txt")
    mend = f"cp lock mended; {COMMIT_ALL}"
    stage.cast("coder", f"if first try; then {WORK}; else {mend}; fi")

    _, moved = while_in_review(stage, {"lock": "by user\nnew\n", "made.txt": "", "rule": ""})

    assert repo.read("mended") == "by set-up\nnew\n"
    assert paths_since(repo, moved) == {"task-1.txt", "mended"}


def test_merger_has_what_the_set_up_made_and_lands_none_of_it(stage, repo, start):
    needs = "test -L node_modules; grep -q set-up lock"
    stage.cast("merger", f"{needs}; printf 'work\\ntheirs\\n' > task-1.txt; {COMMIT_ALL}")

    _, moved = while_in_review(stage, {"lock": "by user\nnew\n", "task-1.txt": "theirs\n"})

    assert repo.git("diff", "--name-only", moved, "main") == "task-1.txt"
    assert_nothing_is_left(stage)


def test_repository_that_the_set_up_clones_needs_no_repair(stage, repo):
    stage.configure(setup=f"test -e vendor || git clone -q {repo.path} vendor")
    start = repo.tip()
    stage.add()

    stage.run()

    assert (stage.runs(), paths_since(repo, start)) == (["code", "review"], {"task-1.txt"})
    assert_nothing_is_left(stage)


UNNORMALISED = {
    "auto": ("text=auto", "a\r\nb\r\n"),
    "text": ("text", "a\r\nb\r\n"),
    "mixed": ("text eol=crlf", "a\r\nb\n"),
    "id": ("ident", "$Id: old $\n"),
    "upper": ("filter=upper", "lower case\n"),
}


@pytest.fixture
def unnormalised(repo):
    """Files that were committed before the attributes that would convert them."""
    repo.commit({name: text for name, (_, text) in UNNORMALISED.items()})
    repo.git("config", "filter.upper.clean", "tr a-z A-Z")
    rules = "".join(f"{name} {rule}\n" for name, (rule, _) in UNNORMALISED.items())
    return repo.commit({".gitattributes": rules})


@both_ways
def test_file_that_nobody_edited_is_not_committed(stage, repo, unnormalised):
    clean = 'test -z "$(git status --porcelain)"'
    stage.cast("coder", f"{clean}; touch text mixed; {WORK}; {COMMIT_ALL}; touch *")
    stage.add()

    stage.run()

    assert paths_since(repo, unnormalised) == {"task-1.txt"}
    assert_nothing_is_left(stage)


def test_edit_of_such_a_file_lands_in_a_checkout_that_shows_it_as_modified(
    stage, repo, unnormalised
):
    for name in UNNORMALISED:
        (repo.path / name).touch()
    assert " M text" in repo.git("status", "--porcelain")
    stage.cast("coder", f"for file in {' '.join(UNNORMALISED)}; do echo 3 >> $file; done")
    stage.add()

    stage.run()

    assert paths_since(repo, unnormalised) == set(UNNORMALISED)
    assert repo.read("text") == "a\nb\n3\n"


def test_users_real_edit_of_such_a_file_holds_the_merge(stage, repo, unnormalised):
    repo.write({"text": "a\r\nB\r\n"})
    stage.cast("coder", "echo 3 >> text")
    stage.add()

    stage.run()

    assert (repo.tip(), repo.read("text")) == (unnormalised, "a\nB\n")


def test_such_a_file_blocks_no_merge_in_the_worktree(stage, repo, unnormalised):
    stage.cast("coder", f"{WORK}; touch *")
    stage.cast("merger", "printf 'work\\ntheirs\\n' > task-1.txt")

    _, moved = while_in_review(stage, {"text": "new\n", "task-1.txt": "theirs\n"})

    assert repo.git("diff", "--name-only", moved, "main") == "task-1.txt"


def test_task_that_changes_the_attributes_may_normalise(stage, repo):
    repo.commit({"old.txt": "a\r\n"})
    stage.cast("coder", f"echo '* text' > .gitattributes; git add --renormalize .; {COMMIT_ALL}")
    stage.add()

    stage.run()

    assert repo.git("cat-file", "-s", "main:old.txt") == "2"
