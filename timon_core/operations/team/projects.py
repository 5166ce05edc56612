"""Projects."""

from typing import Any

from timon_core.foundation.operation import read, staged, write
from timon_core.foundation.rows import page_of
from timon_core.foundation.session import Area
from timon_core.rules.access.permissions import require_project
from timon_core.rules.actions import Hint, action
from timon_core.rules.delivery.chains import MergeStyle
from timon_core.rules.delivery.guards.flags import Approval
from timon_core.rules.delivery.remotes import LandingMode, Remote
from timon_core.rules.errors import Conflict, NotFound, show
from timon_core.rules.forges.locations import ForgeKind, ForgeRepo, ForgeUrl, IssueLabel
from timon_core.rules.team.guesses.guess import Guesses
from timon_core.rules.team.projects import (
    Branch,
    Globs,
    Grants,
    Hosts,
    Members,
    Project,
    Variables,
    Verification,
)
from timon_core.rules.team.secrets import SecretName
from timon_core.rules.values import (
    UNSET,
    Cursor,
    Folder,
    Label,
    Limit,
    Line,
    Model,
    Name,
    Page,
    ShellCommand,
    Slug,
    Unset,
    given,
)
from timon_core.store.team.projects import (
    ProjectRow,
    in_project,
    project_holding,
    project_named,
    which_project,
    within,
)


class Projects(Area):
    """The folders that agents work in."""

    @staged("projects:manage")
    def create(
        self,
        slug: Slug,
        *,
        cwd: Folder | None = None,
        base: Branch | None = None,
        remote: Remote | None = None,
        push: bool = False,
        landing: LandingMode = "auto",
        publish: ShellCommand | None = None,
        forge: ForgeKind | None = None,
        forge_url: ForgeUrl | None = None,
        forge_repo: ForgeRepo | None = None,
        forge_secret: SecretName | None = None,
        issue_label: IssueLabel | None = None,
        merge_style: MergeStyle = "merge",
        approval: Approval = "risky",
        protect: Globs = (),
        check: ShellCommand | None = None,
        setup: ShellCommand | None = None,
        setup_inputs: Globs = (),
        preview: ShellCommand | None = None,
        copy: Globs = (),
        keep: Globs = (),
        pass_env: Variables = (),
        allow: Grants = (),
        allow_host: Hosts = (),
        fallback_backend: Name | None = None,
        fallback_model: Model | None = None,
        workspace: Label | None = None,
        create_workspace: bool = False,
        members: Members = (),
        with_orchestrator: bool = False,
        idempotency_key: Line | None = None,
    ) -> Project:
        """Register a folder as a project.

        Args:
            slug: The project's short name.
            cwd: Its folder on the machine that runs Timon: a git repository, or a folder in one.
                Without one, it holds only ideas, chores and research.
            base: The branch that work lands on. By default, the one checked out now.
            remote: The git remote whose branch of that name teammates push to.
            push: Push each merge there, never by force. With manual landing, push the branch.
            landing: With manual, Timon merges nothing, and waits for people to.
            publish: With manual landing, a shell command that opens a pull request and prints
                its link. It gets $TIMON_TITLE, $TIMON_BODY, $TIMON_BRANCH and $TIMON_BASE.
            forge: Land work by pull requests there, and answer their reviews and CI. For Forgejo,
                say gitea.
            forge_url: Its address. By default, it is read from the remote.
            forge_repo: The repository there, as OWNER/NAME. By default, it is read from the remote.
            forge_secret: The secret that holds its token. By default, GH_TOKEN, GITLAB_TOKEN or
                GITEA_TOKEN, or else a signed-in gh or glab.
            issue_label: An open issue becomes a task when someone with write access gives it this.
            merge_style: How work lands: under a merge commit, as one commit, or as its own.
            approval: Which work waits for a person: what the guards find risky, all, or none.
            protect: Paths whose change is risky, such as migrations/**.
            check: A shell command that every merge must pass, such as the test suite.
            setup: A shell command that prepares a fresh checkout, such as 'npm ci'.
            setup_inputs: The files that the set-up reads, beside manifests and lock files. While
                they stay the same, tasks get its earlier result.
            preview: A shell command that serves the app on $PORT, for `timon task preview ID`.
            copy: Untracked files to copy into each checkout, such as .env. They are never
                committed.
            keep: Ignored files that stay from one check to the next, such as a build cache.
            pass_env: Environment variables that agents, set-up and checks may see.
            allow: Commands that all its agents may run, such as 'Bash(pnpm test:*)'.
            allow_host: Hosts that its confined processes may reach, as HOST or HOST:PORT.
                '*' opens every public one.
            fallback_backend: What its tasks move to when their backend meets a usage limit.
            fallback_model: The model there.
            workspace: An existing workspace. By default, Default.
            create_workspace: Create that workspace if it does not exist.
            members: The only accounts, apart from admins, that may see it. By default, all may.
            with_orchestrator: Also create the agent SLUG.main, to which its agents report.
            idempotency_key: Sending the same key again gives the first result and adds nothing.
        """
        from timon_core.operations.team import forge_fields, project_fields

        fields = given(
            base=base,
            remote=remote,
            push=push,
            landing=UNSET if landing == "auto" else landing,
            publish=publish,
            forge=forge,
            forge_url=forge_url,
            forge_repo=forge_repo,
            forge_secret=forge_secret,
            issue_label=issue_label,
            merge_style=UNSET if merge_style == "merge" else merge_style,
            approval=UNSET if approval == "risky" else approval,
            protect=protect,
            check=check,
            setup=setup,
            setup_inputs=setup_inputs,
            preview=preview,
            copy=copy,
            keep=keep,
            pass_env=pass_env,
            allow=allow,
            allow_host=allow_host,
            fallback_backend=fallback_backend,
            fallback_model=fallback_model,
            workspace=workspace,
            create_workspace=create_workspace,
            members=members,
            with_orchestrator=with_orchestrator,
        )
        with self._session.reading() as tx:
            project_fields.check_rights(tx, fields, new=True)
        place = project_fields.location(cwd, base) if cwd else {}
        project_fields.check_remote(place.get("git_dir"), remote)
        project_fields.check_place(self._session, place)
        fields = forge_fields.completed(fields, ProjectRow(), place.get("git_dir"))
        return self._register(slug, fields=fields, place=place, idempotency_key=idempotency_key)

    @staged("agents:privileged-config", people_only=True)
    def guess(self, *, cwd: Folder, base: Branch | None = None) -> Guesses:
        """Show what `timon init` would propose for a repository, and why. It registers nothing.

        Args:
            cwd: A folder in the repository, on the machine that runs Timon.
            base: The branch whose files and history to go by. By default, that is guessed too.
        """
        from timon_core.operations.team.guesses import guesses

        return guesses(self._session, cwd, base)

    @staged("projects:manage")
    def demo_create(self, slug: Slug = "demo") -> Project:
        """Create a small sample repository as a project, with its orchestrator and its coder.

        Args:
            slug: The project's short name.
        """
        from timon_core.host.team import sample_repository
        from timon_core.operations.team import project_fields
        from timon_core.operations.team.agent_fields import hire

        with self._session.reading():
            _check_free(slug)
        folder = self._session.home.sample(slug)
        if not (folder / ".git").exists():
            sample_repository.create(folder)
        place = project_fields.location(str(folder), None)
        with self._session.writing() as tx:
            fields = {"check": sample_repository.CHECK, "with_orchestrator": True}
            project = self._register(slug, fields=fields, place=place, idempotency_key=None)
            hire(tx, f"{slug}.coder", "coder", project.id)
        return project

    @write("projects:manage")
    def _register(
        self,
        slug: str,
        *,
        fields: dict[str, Any],
        place: dict[str, Any],
        idempotency_key: str | None,
    ) -> Project:
        from timon_core.operations.team import project_fields

        _check_free(slug)
        row = ProjectRow.create(slug=slug, created_at=self._tx.now)
        self._tx.record("project.created", f"Project {slug} registered", project_id=row.id)
        project_fields.write(self._tx, row, fields, place)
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
            require_project(self._tx.caller, row.id)
            return row.record()
        raise NotFound(f"No project holds {show(cwd)}.", which_project())

    @read("kanban:read")
    def list(self, *, limit: Limit = 100, cursor: Cursor | None = None) -> Page[Project]:
        """List the projects.

        Args:
            limit: The most to return.
            cursor: The `next_cursor` of the page before.
        """
        return page_of(
            ProjectRow,
            *within(self._tx.caller, ProjectRow.id),
            limit=limit,
            cursor=cursor,
            records=lambda rows: map(ProjectRow.record, rows),
        )

    @staged("projects:manage", project=in_project)
    def update(
        self,
        slug: Slug,
        *,
        cwd: Folder | Unset = UNSET,
        base: Branch | Unset = UNSET,
        remote: Remote | Unset | None = UNSET,
        push: bool | Unset = UNSET,
        landing: LandingMode | Unset = UNSET,
        publish: ShellCommand | Unset | None = UNSET,
        forge: ForgeKind | Unset | None = UNSET,
        forge_url: ForgeUrl | Unset | None = UNSET,
        forge_repo: ForgeRepo | Unset | None = UNSET,
        forge_secret: SecretName | Unset | None = UNSET,
        issue_label: IssueLabel | Unset | None = UNSET,
        merge_style: MergeStyle | Unset = UNSET,
        approval: Approval | Unset = UNSET,
        protect: Globs | Unset | None = UNSET,
        check: ShellCommand | Unset | None = UNSET,
        setup: ShellCommand | Unset | None = UNSET,
        setup_inputs: Globs | Unset | None = UNSET,
        preview: ShellCommand | Unset | None = UNSET,
        copy: Globs | Unset | None = UNSET,
        keep: Globs | Unset | None = UNSET,
        pass_env: Variables | Unset | None = UNSET,
        allow: Grants | Unset | None = UNSET,
        allow_host: Hosts | Unset | None = UNSET,
        fallback_backend: Name | Unset | None = UNSET,
        fallback_model: Model | Unset | None = UNSET,
        workspace: Label | Unset = UNSET,
        create_workspace: bool = False,
        members: Members | Unset | None = UNSET,
        with_orchestrator: bool = False,
    ) -> Project:
        """Change the given fields of a project. A list replaces the old one.

        Args:
            slug: The project's short name.
            cwd: Its folder, if no work has begun in it or you have moved it.
            base: The branch that work lands on.
            remote: The git remote whose branch of that name teammates push to.
            push: Push each merge there, never by force. With manual landing, push the branch.
            landing: With manual, Timon merges nothing, and waits for people to.
            publish: With manual landing, a shell command that opens a pull request and prints
                its link. It gets $TIMON_TITLE, $TIMON_BODY, $TIMON_BRANCH and $TIMON_BASE.
            forge: Land work by pull requests there, and answer their reviews and CI. For Forgejo,
                say gitea.
            forge_url: Its address. By default, it is read from the remote.
            forge_repo: The repository there, as OWNER/NAME. By default, it is read from the remote.
            forge_secret: The secret that holds its token. By default, GH_TOKEN, GITLAB_TOKEN or
                GITEA_TOKEN, or else a signed-in gh or glab.
            issue_label: An open issue becomes a task when someone with write access gives it this.
            merge_style: How work lands: under a merge commit, as one commit, or as its own.
            approval: Which work waits for a person: what the guards find risky, all, or none.
            protect: Paths whose change is risky, such as migrations/**.
            check: A shell command that every merge must pass.
            setup: A shell command that prepares a fresh checkout.
            setup_inputs: The files that the set-up reads, beside manifests and lock files. While
                they stay the same, tasks get its earlier result.
            preview: A shell command that serves the app on $PORT, for `timon task preview ID`.
            copy: Untracked files to copy into each checkout.
            keep: Ignored files that stay from one check to the next, such as a build cache.
            pass_env: Environment variables that agents, set-up and checks may see.
            allow: Commands that all its agents may run.
            allow_host: Hosts that its confined processes may reach, as HOST or HOST:PORT.
                '*' opens every public one.
            fallback_backend: What its tasks move to when their backend meets a usage limit.
            fallback_model: The model there.
            workspace: An existing workspace.
            create_workspace: Create that workspace if it does not exist.
            members: The only accounts, apart from admins, that may see it.
            with_orchestrator: Create the agent SLUG.main, unless it has an orchestrator.
        """
        from timon_core.operations.team import forge_fields, moved_repository, project_fields

        fields = given(
            base=base,
            remote=remote,
            push=push,
            landing=landing,
            publish=publish,
            forge=forge,
            forge_url=forge_url,
            forge_repo=forge_repo,
            forge_secret=forge_secret,
            issue_label=issue_label,
            merge_style=merge_style,
            approval=approval,
            protect=protect or (),
            check=check,
            setup=setup,
            setup_inputs=setup_inputs or (),
            preview=preview,
            copy=copy or (),
            keep=keep or (),
            pass_env=pass_env or (),
            allow=allow or (),
            allow_host=allow_host or (),
            fallback_backend=fallback_backend,
            fallback_model=fallback_model,
            workspace=workspace,
            members=members or (),
            with_orchestrator=with_orchestrator or UNSET,
        )
        with self._session.reading() as tx:
            project_fields.check_rights(tx, fields, new=False)
            row = project_named(slug)
        folder, place = row.cwd if cwd is UNSET else cwd, {}
        if folder and given(cwd=cwd, base=base):
            place = project_fields.location(folder, row.base if base is UNSET else base)
        if folder != row.cwd:
            project_fields.check_place(self._session, place)
        project_fields.check_remote(place.get("git_dir", row.git_dir), fields.get("remote"))
        fields = forge_fields.completed(fields, row, place.get("git_dir", row.git_dir))
        if row.cwd and place.get("cwd", row.cwd) != row.cwd:
            moved_repository.follow(self._session, row, place)
        with self._session.writing() as tx:
            row = project_named(slug)
            project_fields.write(tx, row, fields | {"create_workspace": create_workspace}, place)
            if names := [*given(cwd=cwd), *fields]:
                message = f"Project {row.slug} updated: {', '.join(names)}"
                tx.record("project.updated", message, project_id=row.id)
            return row.record()

    @staged("projects:manage", project=in_project, people_only=True)
    def delete(self, slug: Slug) -> Project:
        """Delete a project with its ended tasks, ideas, agents and conversations.

        It is refused while work has not landed. The folder and its repository are not touched.

        Args:
            slug: The project's short name.
        """
        from timon_core.operations.team import project_deletion

        return project_deletion.delete(self._session, slug)

    @staged("projects:manage", project=in_project, people_only=True)
    def verify(self, slug: Slug) -> Verification:
        """Try the set-up, check and commit in a fresh checkout, and the forge. Starts no agent.

        Args:
            slug: The project's short name.
        """
        from timon_core.operations.team.forge_trials import forge_trials
        from timon_core.operations.team.project_verification import trials

        with self._session.reading():
            row = project_named(slug)
        steps = (
            *trials(self._session, row),
            *(forge_trials(self._session, row) if row.forge else ()),
        )
        return Verification(project=row.slug, ok=all(step.ok for step in steps), steps=steps)


def _check_free(slug: str) -> None:
    if ProjectRow.first(ProjectRow.slug == slug):
        raise Conflict(
            f"There is already a project {show(slug)}.",
            Hint(
                "Choose another name, or change that one: see {}.",
                action("projects.get", slug=slug),
            ),
        )
