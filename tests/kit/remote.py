from tests.kit.repository import Repo


class Team:
    """A bare remote `origin` of the user's repository, and a teammate's clone of it."""

    def __init__(self, repo, folder):
        repo.git("clone", "-q", "--bare", ".", folder / "origin.git")
        repo.git("remote", "add", "origin", folder / "origin.git")
        repo.git("clone", "-q", folder / "origin.git", folder / "mate")
        self.origin, self.mate = Repo(folder / "origin.git"), Repo(folder / "mate")
        self.mate.git("config", "user.name", "Team Mate")
        self.mate.git("config", "user.email", "mate@example.invalid")

    def push(self, files):
        self.mate.git("pull", "-q", "--ff-only")
        commit = self.mate.commit(files, "Teammate's change")
        self.mate.git("push", "-q")
        return commit

    def files(self, branch="main"):
        return set(self.origin.git("ls-tree", "-r", "--name-only", branch).split())

    def merge(self, branch, style):
        """As the three buttons of a pull request do. The branch is deleted afterwards."""
        git = self.mate.git
        git("pull", "-q", "--ff-only")
        if style == "merge":
            git("merge", "-q", "--no-ff", "-m", "Merge pull request", f"origin/{branch}")
        elif style == "squash":
            git("merge", "-q", "--squash", f"origin/{branch}")
            git("commit", "-qm", "Squashed")
        else:
            git("cherry-pick", f"main..origin/{branch}")
        git("push", "-q", "origin", "main", f":{branch}")
        return self.mate.tip()
