"""The settings and their defaults."""

from collections.abc import Iterable, Mapping
from datetime import datetime, tzinfo
from typing import Any, Literal, Self

from attrs import Attribute, field, fields

from timon_core.rules.access.backups import EVERY_HOURS, KEEP
from timon_core.rules.errors import NotFound, show, some
from timon_core.rules.lazy import frozen
from timon_core.rules.values import Between

_MINUTE = 60_000
_WEEK = 7 * 24 * 60 * _MINUTE
ADDRESS = r"([\w.-]+|\[[0-9a-fA-F:]+\]):[0-9]{1,5}"


def _setting(default: int | str, doc: str, within: Between | None = None) -> Any:
    return field(default=default, metadata={"doc": doc, "within": within})


def _binary(name: str) -> Any:
    return _setting(name, f"The program of the {name} backend: a name to look for, or a path.")


def _cap(default: int, doc: str) -> Any:
    return _setting(default, f"{doc}, or none for no cap.")


@frozen(kw_only=True)
class Settings:
    """Two underscores in a field's name are a dot in its key."""

    default_backend: str = _setting("claude", "The backend of agents that name none.")
    max_running: int = _setting(4, "Tasks whose agents may work at once.", Between(1, 1000))
    max_checks: int = _setting(
        2, "Repositories whose merge queues may work at once.", Between(1, 100)
    )
    retry_delay_ms: int = _setting(
        3 * _MINUTE, "The wait before a failed task is tried again.", Between(0, _WEEK)
    )
    turn_timeout_ms: int = _setting(
        120 * _MINUTE, "The longest that one agent process may run.", Between(1, _WEEK)
    )
    silence_timeout_ms: int = _setting(
        20 * _MINUTE, "The longest that an agent CLI may print nothing.", Between(1, _WEEK)
    )
    check_timeout_ms: int = _setting(
        60 * _MINUTE, "The longest that a set-up, check or commit hook may run.", Between(1, _WEEK)
    )
    warm_limit_mb: int = _setting(
        10_000, "The disk for set-ups' results. With 0, each task runs its own.", Between(0, 10**7)
    )
    max_previews: int = _setting(4, "Previews that may run at once.", Between(1, 100))
    preview_start_ms: int = _setting(
        _MINUTE, "The longest that a preview's command may take to listen.", Between(1, _WEEK)
    )
    preview_idle_ms: int = _setting(
        30 * _MINUTE, "How long a preview runs on with nobody using it.", Between(1, _WEEK)
    )
    wake_pair_max_messages: int = _setting(
        30, "Requests and answers that two agents may exchange in the window.", Between(1, 10_000)
    )
    wake_pair_window_ms: int = _setting(
        30 * _MINUTE, "The time over which a pair's messages are counted.", Between(1, _WEEK)
    )
    list_all_tools: int = _setting(
        0, "1 lists every tool to every mission, in place of a short list.", Between(0, 1)
    )
    retention__spool_days: int = _setting(
        30, "How long a process's output is kept. An open task's stays.", Between(1, 36_500)
    )
    retention__event_days: int = _setting(
        365, "How long events are kept, and with them the audit log.", Between(1, 36_500)
    )
    fetch_interval_ms: int = _setting(
        _MINUTE, "How often a remote is fetched while work waits to be merged.", Between(0, _WEEK)
    )
    timezone: str = _setting(
        "local", "The zone of a budget's day and of times with no offset, such as Europe/Paris."
    )
    allowed_hosts: str = _setting(
        "localhost", "The names under which the server is reached, with commas between."
    )
    private_addresses: str = _setting(
        "none", "Private or http hosts that automation may call, with commas between."
    )
    backup__enabled: str = _setting("off", "Whether the engine makes backups: on or off.")
    backup__every_hours: int = _setting(24, "The hours between two backups.", EVERY_HOURS)
    backup__keep: int = _setting(7, "The backups that are kept.", KEEP)
    backup__folder: str = _setting("backups", "Where backups go: a path, or a folder in the home.")
    confinement: str = _setting(
        "auto",
        "auto or off. Where nothing can confine, tasks wait; with required, no engine starts.",
    )
    readable_paths: str = _setting(
        "none", "More places that confined processes may read, with colons between them."
    )
    writable_paths: str = _setting(
        "none", "More places that confined processes may write, with colons between them."
    )
    temporal_address: str = _setting(
        "none", "The Temporal server that hands turns to pools, as HOST:PORT."
    )
    worker_timeout_ms: int = _setting(
        _MINUTE, "How long a worker may be silent before it counts as lost.", Between(1000, _WEEK)
    )
    budget__chain__cost_usd: int | str = _cap(200, "The dollars that one chain may cost")
    budget__chain__tokens: int | str = _cap(
        500 * 10**6, "The tokens, cached or not, that one chain may use"
    )
    budget__chain__turns: int | str = _cap(100, "The turns that one chain may take")
    budget__day__cost_usd: int | str = _cap(1000, "The dollars that a project may cost in a day")
    budget__day__tokens: int | str = _cap(3 * 10**9, "The tokens that a project may use in a day")
    budget__day__turns: int | str = _cap(5000, "The turns that a project may take in a day")
    host__binaries__claude: str = _binary("claude")
    host__binaries__copilot: str = _binary("copilot")
    host__binaries__codex: str = _binary("codex")
    host__binaries__opencode: str = _binary("opencode")
    host__binaries__chromium: str = _setting(
        "chromium", "The program of the projects' browsers: a name to look for, or a path."
    )
    index__model: str = _setting(
        "Xenova/all-MiniLM-L6-v2", "The model of the semantic index: this, or one of fastembed's."
    )

    @classmethod
    def of(cls, settings: Iterable["Setting"]) -> Self:
        values: dict[str, Any] = {KEYS[setting.key].name: setting.value for setting in settings}
        return cls(**values)

    def binary(self, backend: str) -> str:
        return str(getattr(self, f"host__binaries__{backend}"))

    def readable(self) -> list[str]:
        return [] if self.readable_paths == "none" else self.readable_paths.split(":")

    def writable(self) -> list[str]:
        return [] if self.writable_paths == "none" else self.writable_paths.split(":")

    def zoned(self, moment: datetime) -> datetime:
        """A time with no offset means the user's zone."""
        if moment.tzinfo is not None:
            return moment
        return moment.replace(tzinfo=zone) if (zone := self.zone()) else moment.astimezone()

    def zone(self) -> tzinfo | None:
        """None stands for the machine's own, as it does in `astimezone`."""
        if self.timezone == "local":
            return None
        from zoneinfo import ZoneInfo

        return ZoneInfo(self.timezone)


@frozen(kw_only=True)
class Setting:
    """A setting's value in force, and where that value comes from."""

    key: str
    value: int | str
    default: int | str
    source: Literal["default", "stored", "environment"]
    variable: str
    description: str


KEYS: Mapping[str, "Attribute[Any]"] = {
    each.name.replace("__", "."): each for each in fields(Settings)
}


def variable_of(key: str) -> str:
    return f"TIMON_{key.upper().replace('.', '_')}"


def known_key(key: str) -> str:
    if key not in KEYS:
        raise NotFound(f"There is no setting {show(key)}.", f"Use one of {some(KEYS, 50)}.")
    return key
