import subprocess


class Repo:
    """A real repository, handled as its user would."""

    def __init__(self, path):
        self.path = path

    @classmethod
    def create(cls, path, branch="main", identity=True):
        path.mkdir(parents=True)
        repo = cls(path)
        repo.git("init", "-q", "-b", branch)
        if identity:
            repo.git("config", "user.name", "Test User")
            repo.git("config", "user.email", "user@example.invalid")
        repo.write({"README.md": "# Acme\n", ".gitignore": ".env\nbuild/\n"})
        repo.git("add", "-A")
        repo.git(
            "-c", "user.name=U", "-c", "user.email=u@example.invalid", "commit", "-qm", "Start"
        )
        return repo

    def git(self, *arguments, check=True):
        done = subprocess.run(["git", *arguments], cwd=self.path, capture_output=True, text=True)
        assert done.returncode == 0 or not check, done.stderr
        return done.stdout.rstrip("\n")

    def write(self, files):
        for name, text in files.items():
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            (self.path / name).write_text(text)

    def read(self, name):
        return (self.path / name).read_text()

    def commit(self, files, message="Change"):
        self.write(files)
        self.git("add", "--", *files)
        self.git("commit", "-qm", message)
        return self.tip()

    def tip(self, name="HEAD"):
        return self.git("rev-parse", name)

    def holds(self, commit, branch="main"):
        return self.git("merge-base", commit, branch, check=False) == self.tip(commit)

    def refs(self, prefix):
        """Apart from the one that follows the base, which Timon keeps for each project."""
        names = self.git("for-each-ref", "--format=%(refname)", prefix).split()
        return [name for name in names if not name.startswith("refs/timon/landed/")]

    def worktrees(self):
        return self.git("worktree", "list").splitlines()

    def hook(self, name, script):
        path = self.path / ".git/hooks" / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(f"#!/bin/sh\n{script}\n")
        path.chmod(0o755)
