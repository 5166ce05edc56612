"""The script that every surface plays. An area's cases are the `CASES` of a module here.

`common` is played first, then the other modules by name, then `events`. A new module needs no
entry anywhere. It should make the records that it acts on, name them with `latest`, and leave the
board unpaused and the common records as they are.
"""

import importlib
import pkgutil

_FOUND = {module.name for module in pkgutil.iter_modules(__path__)}
_AREAS = ["common", *sorted(_FOUND - {"case", "common", "events"}), "events"]

SCRIPT = [case for area in _AREAS for case in importlib.import_module(f"{__name__}.{area}").CASES]
