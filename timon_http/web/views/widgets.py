"""The widgets. Each reads all that it shows, so it can stand on any page."""

from timon_core import Timon
from timon_http.web.view import Names


def quotas(timon: Timon) -> Names:
    backends = timon.backends.list().items
    return {"backends": [each for each in backends if each.installed is not False]}
