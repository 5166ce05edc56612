import pytest

from tests.forges.kit import story
from tests.forges.kit.dying import run_dying


def test_issue_in_and_merge_out(team):
    story.play(team, team.run)


@pytest.mark.timeout(900)
@pytest.mark.parametrize(
    "site", [pytest.param("gitea", marks=pytest.mark.needs("gitea"))], indirect=True
)
def test_the_same_with_the_engine_killed_at_each_step(team, home, tmp_path):
    (folder := tmp_path / "lives").mkdir()
    died = []

    def run():
        died.extend(run_dying(home, folder, team.site.settle))
        team.run()

    story.play(team, run)

    print(f"{len(died)} kills:", *died, sep="\n")
    writes = {point.split()[2].rpartition("/")[2] for point in died if "after POST" in point}
    assert {"pulls", "comments", "reviews", "merge"} <= writes
