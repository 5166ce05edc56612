"""Projects, and their pauses."""

from collections.abc import Iterable
from datetime import datetime
from pathlib import PurePath

import peewee

from timon_core.foundation.operation import Arguments
from timon_core.foundation.rows import JsonField, Row, TimeField
from timon_core.rules.errors import NotFound, show, some
from timon_core.rules.projects import Project


class ProjectRow(Row):
    slug = peewee.TextField()
    cwd = peewee.TextField()
    git_dir = peewee.TextField(null=True)  # Shared by every project in one repository.
    prefix = peewee.TextField()  # Where `cwd` lies below the repository's top.
    base = peewee.TextField(null=True)
    check = peewee.TextField(null=True)
    setup = peewee.TextField(null=True)
    copy_globs = JsonField[list[str]]()
    pass_env = JsonField[list[str]]()
    allow = JsonField[list[str]]()
    created_at = TimeField[datetime]()

    def record(self) -> Project:
        return Project(
            id=self.id,
            slug=self.slug,
            cwd=self.cwd,
            base=self.base,
            check=self.check,
            setup=self.setup,
            copy=tuple(self.copy_globs),
            pass_env=tuple(self.pass_env),
            allow=tuple(self.allow),
            created_at=self.created_at,
        )


class PauseRow(Row):
    project_id = peewee.IntegerField(null=True)


def project_named(slug: str) -> ProjectRow:
    if row := ProjectRow.first(ProjectRow.slug == slug):
        return row
    raise NotFound(f"There is no project {show(slug)}.", which_project(slug))


def which_project(slug: str = "SLUG") -> str:
    register = f"`timon project create {slug} --cwd DIR`"
    if known := [row.slug for row in ProjectRow.where()]:
        return f"Use one of {some(known)}, or register it with {register}."
    return f"Register it with {register}."


def project_holding(folder: str) -> ProjectRow | None:
    holding = [row for row in ProjectRow.where() if PurePath(folder).is_relative_to(row.cwd)]
    return max(holding, key=lambda row: len(row.cwd), default=None)


def slugs(ids: Iterable[int | None]) -> dict[int | None, str]:
    query = ProjectRow.select(ProjectRow.id, ProjectRow.slug).where(ProjectRow.id.in_(set(ids)))
    return {row.id: row.slug for row in query}


def paused() -> set[int | None]:
    """The ids of paused projects, and None when the whole board is."""
    return {row.project_id for row in PauseRow.where()}


def in_project(arguments: Arguments) -> list[int | None]:
    """For operations that name a project by `project`, or by `slug`."""
    slug = arguments.get("project") or arguments.get("slug")
    return [project_named(slug).id] if slug else []
