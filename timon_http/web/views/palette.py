"""The command palette."""

from timon_core import Timon
from timon_http.web.view import Names
from timon_http.web.views import lookups

_EACH = 6


def found(timon: Timon, *, search: str = "") -> Names:
    search = search[:500].strip()
    names: dict[str, object] = {"matches": lambda text: lookups.has_words(text, search)}
    if not search:
        return names | dict.fromkeys(("tasks", "ideas", "projects", "agents", "conversations"), ())
    staff = lookups.staff(timon)
    return names | {
        "tasks": timon.tasks.list(search=search, limit=_EACH).items,
        "ideas": timon.ideas.list(search=search, limit=_EACH).items,
        "conversations": lookups.conversations(timon, search)[:_EACH],
        **{
            kind: [name for name in known if lookups.has_words(name, search)][:_EACH]
            for kind, known in staff.items()
        },
    }
