"""Finding code by what it does."""

from timon_core.foundation.operation import staged
from timon_core.foundation.session import Area
from timon_core.host.team.semantic_index import IndexFile, grepai_server
from timon_core.operations.team.repositories import repository_of
from timon_core.rules.actions import Hint, action
from timon_core.rules.conversations.history import words_of
from timon_core.rules.errors import Conflict
from timon_core.rules.team.semantic_index import Index, Match
from timon_core.rules.values import Limit, Page, Search, Slug
from timon_core.store.team.projects import ProjectRow, in_project, project_meant


class Indexes(Area):
    """The built-in semantic index of each project's base branch."""

    @staged("projects:manage", project=in_project, people_only=True)
    def update(self, project: Slug) -> Index:
        """Build the project's semantic index, or bring it up to date.

        The first run downloads a model. From then on, the project's missions can search it.

        Args:
            project: The project.
        """
        row, file, model = self._find(project)
        if row.base is None:
            raise Conflict(
                f"The built-in index holds what is committed, and {row.slug} is no git repository.",
                "For a plain folder, install grepai and set it up there.",
            )
        return file.record(embedded=file.follow(repository_of(self._session.home, row), model))

    @staged("kanban:read", project=in_project)
    def search(
        self, query: Search, *, project: Slug | None = None, limit: Limit = 10
    ) -> Page[Match]:
        """Find code by what it does, in the project's base branch, the closest first.

        Args:
            query: What you look for, in plain words.
            project: The project. A mission means its own.
            limit: The most to return.
        """
        words_of(query)  # Refuses a query that has none.
        row, file, setting = self._find(project)
        if not file.exists():
            raise Conflict(
                f"{row.slug} has no built-in index.",
                Hint("Build one with {}.", action("indexes.update", project=row.slug)),
            )
        model = file.record().model or setting  # Only an update may take the time to change it.
        file.follow(repository_of(self._session.home, row), model)
        return Page(file.search(query, model, limit))

    @staged("kanban:read", project=in_project)
    def status(self, project: Slug | None = None) -> Index:
        """Say which semantic index the project's missions get, and what it holds.

        Args:
            project: The project. A mission means its own.
        """
        row, file, _ = self._find(project)
        if grepai_server(row.cwd):
            return Index(project=row.slug, engine="grepai")
        return file.record() if file.exists() else Index(project=row.slug, engine=None)

    @staged("projects:manage", project=in_project, people_only=True)
    def delete(self, project: Slug) -> Index:
        """Delete the project's built-in index.

        Args:
            project: The project.
        """
        self._find(project)[1].delete()
        return self.status(project)

    def _find(self, slug: str | None) -> tuple[ProjectRow, IndexFile, str]:
        with self._session.reading() as tx:
            project = project_meant(tx.caller, slug)
            return project, IndexFile(tx.home, project.slug), tx.settings.index__model
