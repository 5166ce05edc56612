"""`attrs.frozen`, put off until a class is first used.

Writing a class's methods takes over half a millisecond. A command imports about a hundred records,
and uses about a quarter of them.
"""

import threading
from functools import partial
from typing import TYPE_CHECKING, Any

import attrs

__all__ = ["frozen"]

# What is looked up to make an instance, to list the fields, and to unpickle.
_FIRST_USES = ("__init__", "__attrs_attrs__", "__setstate__")
_building = threading.RLock()


class _Unbuilt:
    def __init__(self, cls: type, name: str, kw_only: bool) -> None:
        self._cls, self._name, self._kw_only = cls, name, kw_only

    def __get__(self, instance: object, owner: type) -> Any:
        with _building:
            if vars(self._cls).get(self._name) is self:
                # Without slots, attrs changes the class in place. That replaces the other two.
                attrs.frozen(self._cls, kw_only=self._kw_only, init=True, slots=False)
                delattr(self._cls, "__setstate__")
        return getattr(owner if instance is None else instance, self._name)


if TYPE_CHECKING:
    from attrs import frozen
else:

    def frozen(cls: type | None = None, *, kw_only: bool = False) -> Any:
        if cls is None:
            return partial(frozen, kw_only=kw_only)
        for name in _FIRST_USES:
            setattr(cls, name, _Unbuilt(cls, name, kw_only))
        return cls
