"""What a server asks before it starts an engine, which could only fail again and again."""

from timon_core.host.confinement import obstacle
from timon_core.rules.confinement import confines


def check_confinement(setting: str) -> None:
    if setting == "required":
        confines(setting, served=True, obstacle=obstacle())
