"""The one way in which a caller's choice of backend and model is accepted."""

from timon_core.foundation.transaction import Transaction
from timon_core.rules import escalation
from timon_core.rules.errors import InvalidInput, show
from timon_core.rules.models import NO_FALLBACK, check_offered
from timon_core.store.backends import all_backends, backend_named


def chosen_backend(
    tx: Transaction,
    backend: str | None,
    model: str | None,
    *,
    held: str | None = None,
    fallback: bool = False,
) -> str | None:
    """The backend's own spelling of its name. `held` is the value that is being replaced."""
    if backend is None:
        return None
    if fallback and backend.casefold() == NO_FALLBACK:
        if model is not None:
            raise InvalidInput(
                f"The fallback none takes no model, and {show(model)} is set.", "Clear the model."
            )
        return NO_FALLBACK
    found = backend_named(backend)
    if found.name != held:
        escalation.check_backend(tx.caller, found.name)
    if model is not None:
        check_offered(all_backends(tx.now)[found.name], model)
    return found.name


def check_pair(
    tx: Transaction, changes: dict[str, object], row: object | None, prefix: str = ""
) -> None:
    """Accept the backend and model that `changes` would leave `row` with."""
    names = f"{prefix}backend", f"{prefix}model"
    if changes.keys().isdisjoint(names):
        return
    held = [getattr(row, name, None) for name in names]
    backend, model = (changes.get(name, value) for name, value in zip(names, held, strict=True))
    assert isinstance(backend, str | None)
    assert isinstance(model, str | None)
    changes[names[0]] = chosen_backend(tx, backend, model, held=held[0], fallback=bool(prefix))
