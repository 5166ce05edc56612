"""The REST routes. A new operation needs one row here, and nothing else."""

from typing import NamedTuple

from timon_core import Timon
from timon_core.foundation.operation import Operation

# A {field} of a path is the argument of that name.
ROUTES = {
    "GET /api/tasks": "tasks.list",
    "POST /api/tasks": "tasks.create",
    "GET /api/tasks/{id}": "tasks.get",
    "PATCH /api/tasks/{id}": "tasks.update",
    "DELETE /api/tasks/{id}": "tasks.delete",
    "GET /api/tasks/{id}/why": "tasks.why",
    "GET /api/tasks/{id}/log": "tasks.log",
    "POST /api/tasks/{id}/done": "tasks.done",
    "POST /api/tasks/{id}/block": "tasks.block",
    "POST /api/tasks/{id}/release": "tasks.release",
    "POST /api/tasks/{id}/mark-merged": "tasks.mark_merged",
    "GET /api/tasks/{id}/worktree": "worktrees.info",
    "POST /api/tasks/{id}/worktree": "worktrees.create",
    "DELETE /api/tasks/{id}/worktree": "worktrees.dispose",
    "POST /api/tasks/{id}/worktree/land": "worktrees.land",
    "GET /api/queue": "queue.status",
    "POST /api/queue/pause": "queue.pause",
    "POST /api/queue/resume": "queue.resume",
    "POST /api/queue/stop": "queue.stop",
    "GET /api/projects": "projects.list",
    "POST /api/projects": "projects.create",
    "GET /api/projects/{slug}": "projects.get",
    "PATCH /api/projects/{slug}": "projects.update",
    "POST /api/projects/{slug}/verify": "projects.verify",
    "GET /api/project-lookup": "projects.find",  # Under /api/projects it could hide a slug.
    "GET /api/agents": "agents.list",
    "POST /api/agents": "agents.create",
    "GET /api/agents/{name}": "agents.get",
    "PATCH /api/agents/{name}": "agents.update",
    "GET /api/backends": "backends.list",
    "POST /api/backends": "backends.add",
    "GET /api/missions": "missions.list",
    "GET /api/missions/{id}": "missions.get",
    "GET /api/events/history": "events.list",
    "GET /api/events/next": "events.wait",
    "GET /api/config": "config.list",
    "GET /api/config/{key}": "config.get",
    "PUT /api/config/{key}": "config.set",
    "DELETE /api/config/{key}": "config.reset",
    "GET /api/me": "users.me",
    "GET /api/users": "users.list",
    "POST /api/users": "users.create",
    "GET /api/tokens": "tokens.list",
    "POST /api/tokens": "tokens.create",
    "DELETE /api/tokens/{id}": "tokens.revoke",
}


class Route(NamedTuple):
    method: str
    path: str
    operation: Operation

    @property
    def has_body(self) -> bool:
        return self.method not in ("GET", "DELETE")

    @property
    def status(self) -> int:
        return 201 if self.operation.function.__name__ in ("create", "add") else 200


def routes() -> list[Route]:
    rows = ((*request.partition(" "), name) for request, name in ROUTES.items())
    return [Route(method, path, Timon.operation(name)) for method, _, path, name in rows]
