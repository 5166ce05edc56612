"""A project's file, for an island."""

from pathlib import Path

from timon_core.foundation.operation import staged
from timon_core.foundation.session import Area
from timon_core.host.named_files import path_within, read_limited
from timon_core.rules.board.attachments import MB, File
from timon_core.rules.errors import Forbidden, InvalidInput, NotFound, show
from timon_core.rules.screen.panes import MAX_FILE
from timon_core.rules.values import Line, Slug
from timon_core.store.team.projects import in_project, project_named


class Files(Area):
    """The files in a project's folder, as they are now."""

    @staged("projects:manage", project=in_project, people_only=True)
    def read(self, project: Slug, *, path: Line) -> File:
        """Give a file of at most 1 MB from a project's folder.

        Args:
            project: The project.
            path: The file's path within the folder.
        """
        with self._session.reading() as tx:
            cwd = project_named(project).cwd
        if cwd is None:
            raise NotFound(f"{project} has no folder.", "Name a project that has one.")
        if (file := path_within(tx.home, Path(cwd), path)) is None:
            raise Forbidden(f"{show(path)} is not a file of {project}.", f"Give a path in {cwd}.")
        if (content := read_limited(file, MAX_FILE)) is None:
            raise NotFound(f"There is no readable file {show(path)} in {cwd}.", "Check the path.")
        if len(content) > MAX_FILE:
            raise InvalidInput(
                f"{show(path)} is over {MAX_FILE // MB} MB.", "Open it in an editor."
            )
        return File(name=file.name, media_type="application/octet-stream", content=content)
