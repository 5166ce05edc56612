"""Projects, their workspaces, and pauses."""

import zlib
from collections.abc import Iterable
from datetime import datetime
from pathlib import PurePath
from typing import Any, cast

import peewee

from timon_core.foundation.callers import AccountRow, MemberRow
from timon_core.foundation.operation import Arguments
from timon_core.foundation.rows import JsonField, Row, TimeField
from timon_core.rules.access.permissions import Caller
from timon_core.rules.actions import Blank, Hint, action, partial_action
from timon_core.rules.board.pauses import Pauses
from timon_core.rules.errors import InvalidInput, NotFound, show, some
from timon_core.rules.forges.locations import Place
from timon_core.rules.team.projects import Project


class WorkspaceRow(Row):
    name = peewee.TextField()
    key = peewee.TextField()


class ProjectRow(Row):
    slug = peewee.TextField()
    workspace_id = peewee.IntegerField(default=1)
    cwd = peewee.TextField(null=True)
    git_dir = peewee.TextField(null=True)  # Shared by every project in one repository.
    prefix = peewee.TextField(default="")  # Where `cwd` lies below the repository's top.
    base = peewee.TextField(null=True)
    remote = peewee.TextField(null=True)
    push = peewee.BooleanField(default=False)
    landing = peewee.TextField(default="auto")
    publish = peewee.TextField(null=True)
    forge = peewee.TextField(null=True)
    forge_url = peewee.TextField(null=True)
    forge_repo = peewee.TextField(null=True)
    forge_secret = peewee.TextField(null=True)
    issue_label = peewee.TextField(null=True)
    issue_account_id = peewee.IntegerField(null=True)  # The tasks of its issues act for this one.
    merge_style = peewee.TextField(default="merge")
    approval = peewee.TextField(default="risky")
    protect_globs = JsonField[list[str]](default=list)
    check = peewee.TextField(null=True)
    setup = peewee.TextField(null=True)
    setup_inputs = JsonField[list[str]](default=list)
    preview = peewee.TextField(null=True)
    copy_globs = JsonField[list[str]](default=list)
    keep_globs = JsonField[list[str]](default=list)
    pass_env = JsonField[list[str]](default=list)
    allow = JsonField[list[str]](default=list)
    allow_host = JsonField[list[str]](default=list)
    fallback_backend = peewee.TextField(null=True)
    fallback_model = peewee.TextField(null=True)
    created_at = TimeField[datetime]()

    @property
    def recipe(self) -> str:
        """Changes with whatever could give the check another result on the same tree."""
        files = self.copy_globs, self.keep_globs
        return _digest(self.setup, self.check, *files, self.pass_env, *self.setup_inputs)

    @property
    def policy(self) -> str:
        """Changes with whatever could let other work into the merge queue."""
        rules = self.approval, self.protect_globs, self.merge_style, self.landing
        return _digest(self.setup, self.check, *rules, *filter(None, [self.forge]))

    @property
    def by_request(self) -> bool:
        """Whether its work is published on a branch, for people or a forge to merge."""
        return self.landing == "manual" or self.forge is not None

    def place(self) -> Place:
        return Place(cast(Any, self.forge), str(self.forge_url), str(self.forge_repo))

    def record(self) -> Project:
        members = MemberRow.select(MemberRow.account_id).where(MemberRow.project_id == self.id)
        return Project(
            id=self.id,
            slug=self.slug,
            workspace=WorkspaceRow.by_id(self.workspace_id).name,
            cwd=self.cwd,
            base=self.base,
            remote=self.remote,
            push=self.push,
            landing=cast(Any, self.landing),
            publish=self.publish,
            forge=cast(Any, self.forge),
            forge_url=self.forge_url,
            forge_repo=self.forge_repo,
            forge_secret=self.forge_secret,
            issue_label=self.issue_label,
            merge_style=cast(Any, self.merge_style),
            approval=cast(Any, self.approval),
            protect=tuple(self.protect_globs),
            check=self.check,
            setup=self.setup,
            setup_inputs=tuple(self.setup_inputs),
            preview=self.preview,
            copy=tuple(self.copy_globs),
            keep=tuple(self.keep_globs),
            pass_env=tuple(self.pass_env),
            allow=tuple(self.allow),
            allow_host=tuple(self.allow_host),
            fallback_backend=self.fallback_backend,
            fallback_model=self.fallback_model,
            members=tuple(row.name for row in AccountRow.where(AccountRow.id.in_(members))),
            created_at=self.created_at,
        )


def _digest(*values: object) -> str:
    return f"{zlib.crc32(ascii(values).encode()):08x}"


class PauseRow(Row):
    project_id = peewee.IntegerField(null=True)
    series = peewee.TextField(null=True)


def project_named(slug: str) -> ProjectRow:
    if row := ProjectRow.find(slug=slug):
        return row
    raise NotFound(f"There is no project {show(slug)}.", which_project(slug))


def project_meant(caller: Caller, slug: str | None) -> ProjectRow:
    """For what exists only in a project. A mission need not name its own."""
    if slug is not None:
        return project_named(slug)
    if caller.project_id is None:
        listed = Hint("Name one that {} shows.", action("projects.list"))
        cure = listed if ProjectRow.select().exists() else which_project()
        raise InvalidInput("No project is named.", cure)
    return ProjectRow.by_id(caller.project_id)


def which_project(slug: str | None = None) -> str:
    """The caller is not known here, so no project is named while one has members."""
    register: object = "`timon init` in its folder"
    if slug:
        register = partial_action("projects.create", slug=slug, cwd=Blank("DIR"))
    if MemberRow.select().exists():
        return Hint("See {}, or register it with {}.", action("projects.list"), register)
    if known := [row.slug for row in ProjectRow.where()]:
        return Hint("Use one of {}, or register it with {}.", some(known), register)
    return Hint("Register it with {}.", register)


def project_holding(folder: str) -> ProjectRow | None:
    holding = [r for r in ProjectRow.where() if r.cwd and PurePath(folder).is_relative_to(r.cwd)]
    return max(holding, key=lambda row: len(row.cwd or ""), default=None)


def slugs(ids: Iterable[int | None]) -> dict[int | None, str]:
    return {row.id: row.slug for row in ProjectRow.having("slug", id=ids)}


def paused() -> Pauses:
    rows = PauseRow.where()
    return Pauses(
        board=any(row.project_id is None and row.series is None for row in rows),
        projects=slugs(row.project_id for row in rows),
        series={row.series for row in rows if row.series},
    )


def within(caller: Caller, column: Any, slug: str | None = None) -> list[Any]:
    """Conditions on a project column: the project named, or all that the caller may see."""
    if slug is not None:
        return [column == project_named(slug).id]
    hidden = caller.hidden_projects
    return [column.is_null() | column.not_in(hidden)] if hidden else []


def in_project(arguments: Arguments) -> list[int | None]:
    """For operations that name a project by `project`, or by `slug`."""
    slug = arguments.get("project") or arguments.get("slug")
    return [project_named(slug).id] if slug else []
