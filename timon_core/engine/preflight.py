"""What an engine asks before it starts. A server asks too, or it would start one without end."""

from timon_core.host.confinement import bubblewrap


def check_confinement(setting: str) -> None:
    """Under `auto` it starts all the same, and its tasks wait."""
    if setting == "required" and (lack := bubblewrap.lack()):
        raise lack.error()
