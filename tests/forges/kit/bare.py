"""A stand-in's git repository, and the three ways in which a forge merges there."""

import os
import subprocess

_COMMITTER = {"GIT_COMMITTER_NAME": "Forge", "GIT_COMMITTER_EMAIL": "forge@example.invalid"}
_AUTHOR = {"GIT_AUTHOR_NAME": "Forge", "GIT_AUTHOR_EMAIL": "forge@example.invalid"}
_GUARD = """#!/bin/sh
if grep -q ' refs/heads/main$'; then
    echo 'main is a protected branch: changes must be made through a pull request' >&2
    exit 1
fi
"""


class Bare:
    def __init__(self, path, source):
        self.path, self._trees = path, {}
        path.mkdir()
        self.git("init", "-q", "--bare", "-b", "main")
        self.git("fetch", "-q", str(source), "main:main")

    def _run(self, *arguments, **variables):
        env = os.environ | _COMMITTER | _AUTHOR | variables
        command = ["git", f"--git-dir={self.path}", *arguments]
        return subprocess.run(command, env=env, capture_output=True, text=True)

    def git(self, *arguments, **variables):
        done = self._run(*arguments, **variables)
        assert done.returncode == 0, done.stderr
        return done.stdout.rstrip("\n")

    def refuse_pushes_to_main(self):
        (self.path / "hooks").mkdir(exist_ok=True)
        (hook := self.path / "hooks/pre-receive").write_text(_GUARD)
        hook.chmod(0o755)

    def branches(self):
        listed = self.git("for-each-ref", "--format=%(refname:strip=2) %(objectname)", "refs/heads")
        return dict(line.split() for line in listed.splitlines())

    def has(self, commit):
        return self._run("cat-file", "-e", f"{commit}^{{commit}}").returncode == 0

    def holds(self, tip, commit):
        return self._run("merge-base", "--is-ancestor", commit, tip).returncode == 0

    def merged_tree(self, base, head):
        """Of two commits. None if they conflict."""
        if (base, head) not in self._trees:
            done = self._run("merge-tree", "--write-tree", base, head)
            assert done.stdout, done.stderr
            self._trees[base, head] = None if done.returncode else done.stdout.split()[0]
        return self._trees[base, head]

    def merged(self, base, head, style, message):
        """The commit that the base would move to, or None at a conflict."""
        if style == "rebase":
            return self._rebased(base, head)
        tree = self.merged_tree(base, head)
        parents = ["-p", base, "-p", head] if style == "merge" else ["-p", base]
        return tree and self.git("commit-tree", tree, *parents, "-m", message)

    def _rebased(self, tip, head):
        for commit in self.git("rev-list", "--reverse", "--no-merges", f"{tip}..{head}").split():
            # The tip's files on the commit's parent, so that the merge adds just that commit.
            files = self.git("commit-tree", f"{tip}^{{tree}}", "-p", f"{commit}^", "-m", "Files")
            if not (tree := self.merged_tree(files, commit)):
                return None
            name, email, text = self.git("log", "-1", "--format=%an%n%ae%n%B", commit).split(
                "\n", 2
            )
            author = {"GIT_AUTHOR_NAME": name, "GIT_AUTHOR_EMAIL": email}
            tip = self.git("commit-tree", tree, "-p", tip, "-m", text, **author)
        return tip

    def hunk(self, base, head, path, line):
        """The file's diff, from the start of the line's hunk down to that line."""
        kept, at = [], 0
        for text in self.git("diff", f"{base}...{head}", "--", path).split("\n"):
            if text.startswith("@@"):
                kept, at = [text], int(text.split()[2].split(",")[0]) - 1
            elif kept:
                kept.append(text)
                at += text[:1] in " +"
                if at == line:
                    return "\n".join(kept)
        raise AssertionError(f"Line {line} of {path} is not in the diff.")
