"""What a server asks before it starts an engine, which could only fail again and again."""

from timon_core.host.missions.confinement import problem
from timon_core.rules.team.confinement import confines


def check_confinement(setting: str) -> None:
    if setting == "required":
        confines(setting, served=True, problem=problem())
