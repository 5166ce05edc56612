"""The stand-in for GitLab, as python-gitlab finds it."""

import gitlab
import pytest
from gitlab.const import AccessLevel, DetailedMergeStatus, PipelineStatus

from tests.forges.kit.gitlab import GitLab
from tests.forges.kit.gitlab_api import ROUTES


@pytest.fixture
def site(repo):
    with GitLab(repo.path) as site:
        repo.git("checkout", "-qb", "work")
        repo.commit({"a.txt": "one\n"})
        repo.git("push", "-q", site.remote, "work")
        yield site


def connect(site):
    return gitlab.Gitlab(site.url, oauth_token=site.tokens["timon"])


def open_request(project):
    fields = {"source_branch": "work", "target_branch": "main", "title": "Add", "description": "?"}
    return project.mergerequests.create(fields)


def try_accounts(client, project):
    client.auth()
    (mate,) = client.users.list(username="mate")
    assert client.user.username == "timon"
    assert project.members_all.get(mate.id).access_level == AccessLevel.DEVELOPER


def try_notes(site, request):
    site.review(1, "changes_requested", lines=[("a.txt", 1, "Rename")])
    (thread,) = [each for each in request.discussions.list() if not each.individual_note]
    thread.notes.create({"body": "Done"})
    request.notes.create({"body": "Pushed"})
    assert site.said(1)[1:] == [("timon", "Done", "a.txt"), ("timon", "Pushed", None)]
    assert [each.state for each in request.reviewer_details.list()] == ["requested_changes"]


def try_ci(site, project, sha):
    site.report(sha, "test", "failed", "Error 2")
    site.add_job(site.pipelines[0], "child", "success", kind="bridges")
    site.add_job(site.pipelines[0], "jenkins", "success", kind="external")
    pipeline = project.pipelines.get(project.pipelines.list(sha=sha)[0].id)
    (job,) = pipeline.jobs.list()
    assert pipeline.status == PipelineStatus.FAILED
    assert project.jobs.get(job.id, lazy=True).trace() == b"Error 2"
    assert [each.name for each in pipeline.bridges.list()] == ["child"]
    statuses = project.commits.get(sha).statuses.list(stage="external")
    assert [each.name for each in statuses] == ["jenkins"]


def try_merging(site, client, project, request):
    assert request.detailed_merge_status == DetailedMergeStatus.MERGEABLE
    site.use_merge_queue()
    # python-gitlab only lists trains. This path is that of GitLab's JavaScript client, Gitbeaker.
    car = f"{project.merge_trains.path}/merge_requests/{request.iid}"
    client.http_post(car, post_data={"sha": request.sha, "squash": False})
    assert client.http_get(car)["merge_request"]["iid"] == request.iid
    request.cancel_merge_when_pipeline_succeeds()
    request.merge()
    assert request.merge_commit_sha == site.model.branches["main"]


def try_issues(site, project):
    for number in range(25):
        site.label(site.open_issue(f"Bug {number}"), "timon")
    query = {"state": "opened", "labels": ["timon"], "order_by": "created_at", "sort": "asc"}
    assert [each.iid for each in project.issues.list(get_all=True, **query)] == [*range(1, 26)]
    issue = project.issues.get(1)
    assert [each.action for each in issue.resourcelabelevents.list()] == ["add"]
    issue.notes.update(issue.notes.create({"body": "Begun"}).id, {"body": "Landed"})
    assert issue.notes.list(order_by="created_at", sort="asc")[-1].body == "Landed"
    project.issues.update(1, {"state_event": "close"})
    assert not site.is_open(1)


def test_python_gitlab_works_on_every_route(site):
    with connect(site) as client:
        project = client.projects.get(site.repo)
        try_accounts(client, project)
        project.mergerequests.update(open_request(project).iid, {"description": "Why"})
        (listed,) = project.mergerequests.list(state="all", source_branch="work")
        request = project.mergerequests.get(listed.iid)
        assert request.description == "Why"
        try_notes(site, request)
        try_ci(site, project, request.sha)
        try_merging(site, client, project, request)
        try_issues(site, project)

    tried = [(method, path) for method, path, status in site.requests if status < 300]
    assert [each for each in ROUTES if not any(each.match(*one) for one in tried)] == []


def test_filters_and_fields_are_those_that_python_gitlab_declares(site):
    takes = {(each.method, each.path.split("/")[-1]): each.takes for each in ROUTES}
    with connect(site) as client:
        project = client.projects.get(site.repo)
    requests = project.mergerequests

    for manager in (client.users, requests, project.issues, project.pipelines):
        assert takes["GET", manager.path.split("/")[-1]] <= set(manager._list_filters)
    declared = {*requests._create_attrs.required, *requests._create_attrs.optional}
    assert takes["POST", "merge_requests"] <= declared


@pytest.mark.parametrize(("action", "state"), [("/close", "closed"), ("/merge", "merged")])
def test_quick_action_takes_effect_and_leaves_the_text(site, action, state):
    with connect(site) as client:
        open_request(client.projects.get(site.repo)).notes.create({"body": f"Done.\n{action}"})

    assert (site.pulls()[0].state, site.said(1)[0].text) == (state, "Done.")


@pytest.mark.parametrize(
    ("method", "path", "arguments", "complaint"),
    [
        ("get", "/projects/7/wikis", {}, "no such route"),
        ("get", "/projects/7/issues", {"query_data": {"label": "a"}}, "does not take"),
        ("put", "/projects/7/merge_requests/1/merge", {"post_data": {"auto_merge": True}}, "take"),
    ],
)
def test_what_it_does_not_know_is_an_error(site, method, path, arguments, complaint):
    with connect(site) as client, pytest.raises(gitlab.GitlabHttpError, match="500"):
        client.http_request(method, path, **arguments)

    assert complaint in site.errors.pop()
