"""A project on a forge, and the steps that tests of it share."""

import re

import pytest

from tests.kit.repository import Repo

# For what does not depend on the adapter. This stand-in needs no optional program.
on_one_forge = pytest.mark.parametrize("site", ["gitlab"], indirect=True)

# It adds a line in each round, and answers every comment.
CODER = r"""
head=$(git branch --show-current | cut -d/ -f2)
echo "round of task $TIMON_TASK_ID" >> "task-$head.txt"
for n in $(sed -n 's/^### Comment \([0-9]*\),.*/\1/p' "$PROMPT"); do
    call reviews.comment "$head" reply_to="$n" text="Done as comment $n asks."
done
"""


class Team:
    def __init__(self, stage, site, folder):
        self.stage, self.site, self._folder = stage, site, folder
        stage.timon.secrets.set("FORGE", value=site.tokens["timon"])
        place = {"forge": site.kind, "forge_url": site.url, "forge_repo": site.repo}
        stage.configure(**place, forge_secret="FORGE", landing="manual")
        stage.cast("coder", CODER)

    def run(self):
        """Until Timon has nothing to do that a forge could still be taking in."""
        self.site.settle()
        summary = self.stage.run()
        if any("has yet to hear" in why.reason for why in summary.left):
            self.site.settle()
            summary = self.stage.run()
        self.site.settle()
        return summary

    def publish(self, **fields):
        id = self.stage.add(**fields)
        self.run()
        return id, self.pull(id)

    def pull(self, id):
        """The chain's one pull request."""
        (found,) = [each for each in self.site.pulls() if each.branch.startswith(f"timon/{id}/")]
        return found

    def holds(self, id, *commits):
        """Whether the chain's pull request has them all."""
        return all(self.stage.repo.holds(each, self.pull(id).head) for each in commits)

    def labelled(self, title="Add a file", text="", by="mate"):
        number = self.site.open_issue(title, text)
        self.site.label(number, "timon", by=by)
        return number

    def heads(self):
        tasks = self.stage.timon.tasks.list(limit=1000).items
        return sorted((task for task in tasks if not task.chain_id), key=lambda task: task.id)

    def repairs(self, id):
        return [step for step in self.stage.steps(id) if step.title.startswith("Repair")]

    def answers(self, number):
        return [each for each in self.site.said(number) if each.author == "timon"]

    def status(self, number):
        """What Timon's one comment on the issue says."""
        (own,) = [each for each in self.site.said_on_issue(number) if each.author == "timon"]
        return re.sub("<!--.*?-->", "", own.text).strip()

    def clone(self, branch="main"):
        """A teammate's, at the tip of this branch."""
        mate = Repo(self._folder / "mate")
        if not mate.path.exists():
            self.stage.repo.git("clone", "-q", self.site.remote, mate.path)
            mate.git("config", "user.name", "Team Mate")
            mate.git("config", "user.email", "mate@example.invalid")
        mate.git("fetch", "-q")
        mate.git("checkout", "-q", "-B", branch, f"origin/{branch}")
        return mate

    def push(self, files, branch="main"):
        mate = self.clone(branch)
        commit = mate.commit(files, "Teammate's change")
        mate.git("push", "-q", "origin", branch)
        self.site.settle()
        return commit
