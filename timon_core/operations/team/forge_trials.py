"""Trying a project's forge, with nothing written there."""

from collections.abc import Iterator

from timon_core.foundation.session import Session
from timon_core.host.delivery.remote_base import SharedRepository
from timon_core.operations.team.forge_access import has_token, open_forge
from timon_core.operations.team.repositories import repository_of
from timon_core.rules.errors import TimonError, some
from timon_core.rules.team.projects import Trial
from timon_core.store.team.projects import ProjectRow


def forge_trials(session: Session, project: ProjectRow) -> Iterator[Trial]:
    try:
        repository = repository_of(session.home, project)
        assert isinstance(repository, SharedRepository), "A forge needs a remote."
        yield _push(repository)
        yield _token(session, project, repository.base_tip())
        if has_token(session, project, repository.git("config", "--local", "--list")):
            yield Trial(
                name="token",
                ok=False,
                detail="The forge's token is in the repository's .git/config, which agents read.",
                hint=f"If it is in the remote's address, run `git remote set-url {project.remote} "
                "URL` without it. Let git sign in by SSH key or credential helper.",
            )
    except TimonError as error:
        yield Trial(name="forge", ok=False, detail=error.message, hint=error.hint)


def _push(repository: SharedRepository) -> Trial:
    if said := repository.fetch() or repository.try_push():
        hint = "Git signs in as it does for you, with no prompt: by SSH key or credential helper."
        detail = f"Git cannot fetch from and push to {repository.remote}."
        return Trial(name="push", ok=False, detail=detail, hint=hint, output=said)
    return Trial(name="push", ok=True, detail=f"A dry run of a push to {repository.remote} passed.")


def _token(session: Session, project: ProjectRow, tip: str) -> Trial:
    with open_forge(session, project) as forge:
        rights, where = forge.rights(), f"{project.forge_repo} at {project.forge_url}"
        update = f"timon project update {project.slug}"
        lacks = None
        if not rights.can_write:
            lacks = f"{rights.user} may not write to {where}.", "Give that account write access."
        elif project.landing == "auto" and project.merge_style not in rights.merge_styles:
            lacks = (
                f"{where} does not allow the merge style {project.merge_style}.",
                f"Run `{update} --merge-style` with one of {some(rights.merge_styles)}.",
            )
        elif project.issue_label and not rights.has_issues:
            lacks = f"{where} has its issues off.", f"Run `{update} --clear issue-label`."
        if lacks:
            return Trial(name="forge", ok=False, detail=lacks[0], hint=lacks[1])
        # A token may be narrower than its account.
        forge.open_pulls(), forge.jobs(tip), forge.can_write(rights.user)
        issues = forge.labelled(project.issue_label) if project.issue_label else None
    detail = f"{rights.user} may write to {where}, and the token reads its pull requests and CI."
    if issues is not None:
        detail += f" Open issues with the label {project.issue_label}: {len(issues)}."
    return Trial(name="forge", ok=True, detail=detail)
