"""What only an island holds, and the widget of a plugin."""

from timon_core import NotFound, Timon
from timon_core.foundation.json_values import to_json
from timon_core.rules.actions import Hint, action
from timon_core.rules.errors import show
from timon_core.rules.text import decoded
from timon_http.web.view import Names


def terminal(timon: Timon, *, project: str = "") -> Names:
    return {"project": project}


def file(timon: Timon, *, project: str = "", path: str = "") -> Names:
    text = decoded(show(path), timon.files.read(project, path=path).content)
    return {"path": path, "text": text, "lines": text.removesuffix("\n").count("\n") + 1}


def browser(timon: Timon, *, agent: str = "", project: str = "") -> Names:
    """An agent with no project of its own drives the browser of the view's."""
    slug = timon.agents.get(agent).project or project
    return {"agent": agent, "browser": timon.browsers.status(slug) if slug else None}


def plugin_widget(timon: Timon, *, name: str = "") -> Names:
    for widget in timon.widgets.get("cockpit").catalog:
        if widget.name == name and widget.operation:
            return {"title": widget.title, "result": to_json(timon.call(widget.operation, {}))}
    raise NotFound(
        f"No plugin offers you the widget {show(name)}.", Hint("See {}.", action("plugins.list"))
    )
