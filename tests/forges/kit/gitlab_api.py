"""What every route of the stand-in for GitLab does alike: strictness, paging and ETags."""

import hashlib
import json
import math
import re
from typing import NamedTuple
from urllib.parse import unquote, urlencode

from tests.forges.kit.stand_in import Reply

ROUTES = []


class Route(NamedTuple):
    """`takes` are the parameters of a GET, and the body's fields of any other."""

    method: str
    path: str
    takes: set[str]
    answer: object

    def match(self, method, path):
        pattern = "/api/v4" + self.path.replace("{}", "([^/]+)")
        return method == self.method and re.fullmatch(pattern, path)


class Refusal(Exception):
    """Its arguments are a status and a message."""


def route(line, takes=""):
    """`~` stands for the project, which the method is not given."""

    def add(answer):
        method, path = line.replace("~", "/projects/{}").split()
        ROUTES.append(Route(method, path, set(takes.split()), answer))
        return answer

    return add


def dispatch(site, request):
    known = [(each, m) for each in ROUTES if (m := each.match(request.method, request.path))]
    assert len(known) == 1, "The stand-in has no such route."
    ((chosen, match),) = known
    is_read = request.method == "GET"
    given = dict(request.query if is_read else request.body or {})
    assert not (request.body if is_read else request.query), "Its arguments are misplaced."
    paging = {
        name: int(given.pop(name)) for name in ("page", "per_page") if is_read and name in given
    }
    assert given.keys() <= chosen.takes, f"It does not take {given.keys() - chosen.takes}."
    parts = [
        int(part) if re.fullmatch(r"\d{1,9}", part) else unquote(part) for part in match.groups()
    ]
    try:
        if not request.user:
            raise Refusal(401, "401 Unauthorized")
        if chosen.path.startswith("/projects") and parts.pop(0) not in site.project_names:
            raise Refusal(404, "404 Project Not Found")
        body = chosen.answer(site, request.user, *parts, **given)
    except Refusal as refusal:
        return Reply(refusal.args[0], {}, {"message": refusal.args[1]})
    if not is_read:
        return (
            body
            if isinstance(body, Reply)
            else Reply(201 if request.method == "POST" else 200, {}, body)
        )
    assert isinstance(body, list) or not paging, "It has no pages."
    headers, body = (
        _page(site.url, request, body, **paging) if isinstance(body, list) else ({}, body)
    )
    headers["etag"] = f'W/"{hashlib.sha256(json.dumps(body).encode()).hexdigest()[:32]}"'
    if request.headers.get("if-none-match") == headers["etag"]:
        return Reply(304, headers)
    return Reply(200, headers, body)


def _page(url, request, items, page=1, per_page=20):
    size = min(per_page, 100)
    last = max(math.ceil(len(items) / size), 1)
    related = {"first": 1, "last": last} | ({"next": page + 1} if page < last else {})
    links = [
        f'<{url}{request.path}?{urlencode(request.query | {"page": number})}>; rel="{name}"'
        for name, number in related.items()
    ]
    headers = {
        "link": ", ".join(links),
        "x-page": page,
        "x-per-page": size,
        "x-next-page": related.get("next", ""),
        "x-total": len(items),
        "x-total-pages": last,
    }
    return headers, items[(page - 1) * size : page * size]
