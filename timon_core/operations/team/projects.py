"""Projects."""

from pathlib import Path
from typing import Any

from timon_core.foundation.operation import read, staged, write
from timon_core.foundation.rows import page_of
from timon_core.foundation.session import Area
from timon_core.host.git import locate
from timon_core.operations.team.verification import trials
from timon_core.rules.errors import Conflict, InvalidInput, NotFound, show
from timon_core.rules.projects import Branch, Globs, Grants, Project, Variables, Verification
from timon_core.rules.values import (
    UNSET,
    Cursor,
    Folder,
    Limit,
    Line,
    Page,
    ShellCommand,
    Slug,
    Unset,
    given,
)
from timon_core.store.projects import (
    ProjectRow,
    in_project,
    project_holding,
    project_named,
    which_project,
)


class Projects(Area):
    """The folders that agents work in."""

    @staged("projects:manage", people_only=True)
    def create(
        self,
        slug: Slug,
        *,
        cwd: Folder,
        base: Branch | None = None,
        check: ShellCommand | None = None,
        setup: ShellCommand | None = None,
        copy: Globs = (),
        pass_env: Variables = (),
        allow: Grants = (),
        idempotency_key: Line | None = None,
    ) -> Project:
        """Register a folder as a project.

        Args:
            slug: The project's short name.
            cwd: Its folder on the machine that runs Timon: a git repository, or a folder in one.
            base: The branch that work lands on. By default, the one checked out now.
            check: A shell command that every merge must pass, such as the test suite.
            setup: A shell command that prepares a fresh checkout, such as 'npm ci'.
            copy: Untracked files to copy into each checkout, such as .env. They are never
                committed.
            pass_env: Environment variables that agents, set-up and checks may see.
            allow: Commands that all its agents may run, such as 'Bash(pnpm test:*)'.
            idempotency_key: Sending the same key again gives the first result and adds nothing.
        """
        folder = _existing_folder(cwd)
        location = locate(folder, base)
        if location is None and (base or check or setup or copy):
            raise InvalidInput(
                f"{folder} is not in a git repository, so it has no base, check, set-up or copies.",
                "Run `git init` and make a commit there, or register it without those.",
            )
        return self._register(
            columns={
                "slug": slug,
                "cwd": str(folder),
                **(location._asdict() if location else {"prefix": ""}),
                "check": check,
                "setup": setup,
                "copy_globs": copy,
                "pass_env": pass_env,
                "allow": allow,
            },
            idempotency_key=idempotency_key,
        )

    @write("projects:manage", people_only=True)
    def _register(self, *, columns: dict[str, Any], idempotency_key: str | None) -> Project:
        slug = columns["slug"]
        if ProjectRow.first(ProjectRow.slug == slug):
            raise Conflict(
                f"There is already a project {show(slug)}.",
                f"Change it with `timon project update {slug}`, or choose another name.",
            )
        row: ProjectRow = ProjectRow.create(created_at=self._tx.now, **columns)
        self._tx.record("project.created", f"Project {slug} registered", project_id=row.id)
        return row.record()

    @read("kanban:read", project=in_project)
    def get(self, slug: Slug) -> Project:
        """Show a project.

        Args:
            slug: The project's short name.
        """
        return project_named(slug).record()

    @read("kanban:read", people_only=True)
    def find(self, *, cwd: Folder) -> Project:
        """Show the project that holds a folder.

        Args:
            cwd: An absolute path, with links resolved.
        """
        if row := project_holding(cwd):
            return row.record()
        raise NotFound(f"No project holds {show(cwd)}.", which_project())

    @read("kanban:read")
    def list(self, *, limit: Limit = 100, cursor: Cursor | None = None) -> Page[Project]:
        """List the projects.

        Args:
            limit: The most to return.
            cursor: The `next_cursor` of the page before.
        """
        caller = self._tx.caller
        return page_of(
            ProjectRow,
            *[ProjectRow.id == caller.project_id] * caller.is_mission,
            limit=limit,
            cursor=cursor,
            records=lambda rows: map(ProjectRow.record, rows),
        )

    @staged("projects:manage", project=in_project, people_only=True)
    def update(
        self,
        slug: Slug,
        *,
        base: Branch | Unset = UNSET,
        check: ShellCommand | Unset | None = UNSET,
        setup: ShellCommand | Unset | None = UNSET,
        copy: Globs | Unset | None = UNSET,
        pass_env: Variables | Unset | None = UNSET,
        allow: Grants | Unset | None = UNSET,
    ) -> Project:
        """Change the given fields of a project. A list replaces the old one.

        Args:
            slug: The project's short name.
            base: The branch that work lands on.
            check: A shell command that every merge must pass.
            setup: A shell command that prepares a fresh checkout.
            copy: Untracked files to copy into each checkout.
            pass_env: Environment variables that agents, set-up and checks may see.
            allow: Commands that all its agents may run.
        """
        changes = given(
            check=check,
            setup=setup,
            copy_globs=copy or (),
            pass_env=pass_env or (),
            allow=allow or (),
        )
        if base is not UNSET:
            folder = _existing_folder(self.get(slug).cwd)
            if (location := locate(folder, base)) is None:
                raise InvalidInput(
                    f"{folder} is not in a git repository, so it has no branch {show(base)}.",
                    "Run `git init` and make a commit there first.",
                )
            changes |= location._asdict()
        with self._session.writing() as tx:
            row = project_named(slug)
            if changes:
                row.change(**changes)
                message = f"Project {row.slug} updated"
                tx.record("project.updated", message, project_id=row.id, fields=sorted(changes))
            return row.record()

    @staged("projects:manage", project=in_project, people_only=True)
    def verify(self, slug: Slug) -> Verification:
        """Try the set-up, the check and a commit in a fresh checkout. Starts no agent.

        Args:
            slug: The project's short name.
        """
        with self._session.reading() as tx:
            row, timeout_ms = project_named(slug), tx.settings.check_timeout_ms
        steps = tuple(trials(self._session.home, row, timeout_ms))
        return Verification(project=row.slug, ok=all(step.ok for step in steps), steps=steps)


def _existing_folder(cwd: str) -> Path:
    try:
        folder = Path(cwd).expanduser().resolve()
        if folder.is_dir():
            return folder
    except (OSError, RuntimeError):
        pass
    raise InvalidInput(f"There is no folder {show(cwd)}.", "Give the path of an existing folder.")
