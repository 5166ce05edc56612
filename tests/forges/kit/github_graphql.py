"""The GitHub stand-in's GraphQL, executed on GitHub's published schema."""

import functools
import json

import graphql

from tests.forges.kit.github_description import PACKAGES, Violation


@functools.cache
def _schema():
    found = json.loads((PACKAGES / "graphql-schema/schema.json").read_bytes())
    return graphql.build_client_schema(found.get("data", found), assume_valid=True)


def _refusal(kind, message):
    return graphql.GraphQLError(message, extensions={"type": kind})


def execute(model, user, body):
    def pull_request(_, number):
        if not (pull := model.pulls.get(number)):
            raise _refusal("NOT_FOUND", f"No pull request has the number {number}.")
        queue = {"isInMergeQueue": bool(pull.queued), "isMergeQueueEnabled": model.has_queue}
        return {"id": f"PR_{number}", **queue}

    def to_change(node):
        if not model.can_write(user):
            raise _refusal("FORBIDDEN", f"{user} does not have the correct permissions")
        return model.pulls[int(node.removeprefix("PR_"))]

    def enqueue(_, input):
        pull = to_change(input["pullRequestId"])
        if input.get("expectedHeadOid", pull.head) != pull.head:
            raise _refusal("UNPROCESSABLE", "The head is not the expected one")
        if pull.queued or pull.state != "open" or not model.has_queue or model.obstacles(pull):
            raise _refusal("UNPROCESSABLE", "Pull request cannot be added to the queue")
        pull.queued = model.styles[0]  # The queue has a style of its own.
        return {}

    def dequeue(_, input):
        if not (pull := to_change(input["id"])).queued:
            raise _refusal("UNPROCESSABLE", "Pull request is not in the queue")
        pull.queued = None
        return {}

    root = {
        "viewer": {"login": user},
        "repository": {"pullRequest": pull_request},
        "enqueuePullRequest": enqueue,
        "dequeuePullRequest": dequeue,
    }
    result = graphql.graphql_sync(
        _schema(), body["query"], root, variable_values=body.get("variables")
    )
    errors = []
    for error in result.errors or ():
        if "type" not in (error.extensions or {}):
            raise Violation(error.message)
        errors.append({"type": error.extensions["type"], "message": error.message})
    return {"data": result.data} | ({"errors": errors} if errors else {})
