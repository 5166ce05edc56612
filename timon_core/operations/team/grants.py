"""The commands that a project's agents may run."""

from pathlib import Path

from timon_core.foundation.home import Home
from timon_core.foundation.operation import staged
from timon_core.foundation.session import Area
from timon_core.host.delivery.git.commands import git_is_installed
from timon_core.host.named_files import read_limited
from timon_core.operations.team.repositories import repository_of
from timon_core.rules.team.commands import repository_grants, suggested_grants
from timon_core.rules.team.commands.repository_grants import Permissions
from timon_core.rules.team.commands.suggested_grants import Suggestion
from timon_core.rules.text import decoded
from timon_core.rules.values import Slug
from timon_core.store.team.projects import ProjectRow, in_project, project_named

_MOST_READ = 8 << 20


class Grants(Area):
    """Help with a project's `allow`."""

    @staged("projects:manage", project=in_project, people_only=True)
    def suggest(self, slug: Slug) -> Suggestion:
        """Suggest commands to allow, from the project's lockfiles. It changes nothing.

        Args:
            slug: The project's short name.
        """
        with self._session.reading():
            row = project_named(slug)
        return suggestion_for(row)


def permissions_on_base(home: Home, project: ProjectRow | None, *, asks: bool) -> Permissions:
    """Never from a checkout, where an agent could grant itself anything."""
    if project is None or not (project.git_dir and project.base and git_is_installed()):
        return Permissions()
    repository = repository_of(home, project)
    for path in dict.fromkeys([project.prefix + repository_grants.FILE, repository_grants.FILE]):
        for ref in repository.base_refs():
            found = repository.git.attempt("cat-file", "blob", f"{ref}:{path}")
            if found.code == 0:
                return repository_grants.read(found.out, f"{path} on {project.base}", asks=asks)
    return Permissions()


def suggestion_for(project: ProjectRow) -> Suggestion:
    files: dict[str, str] = {}
    if project.cwd is not None:
        cwd = Path(project.cwd)
        # A workspace keeps its lockfile at the repository's top. `make` does not look there.
        above = cwd.parents[: project.prefix.count("/")]
        for name in suggested_grants.FILES:
            for folder in (cwd,) if name == "Makefile" else (cwd, *above):
                content = None if name in files else read_limited(folder / name, _MOST_READ)
                if content is not None:
                    files[name] = decoded(name, content, lossy=True)
    return suggested_grants.suggest(
        files, slug=project.slug, check=project.check, allow=project.allow, setup=project.setup
    )
