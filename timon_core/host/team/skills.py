"""The home's folder of skills, which comes before the ones that ship with Timon."""

import os
import shutil
from pathlib import Path

from attrs import evolve

from timon_core.foundation.home import Home
from timon_core.rules.actions import Hint, action
from timon_core.rules.errors import InvalidInput, NotFound, Unavailable, show
from timon_core.rules.team import skills as rules
from timon_core.rules.team.skills import Skill
from timon_core.rules.text import decoded

_SHIPPED = Path(__file__).parents[2] / "skills"
_FILE = "SKILL.md"
_LONGEST = 1_000_000
_LEFT_BEHIND = shutil.ignore_patterns(".git", "node_modules", ".venv", "__pycache__")


class SkillFolder:
    def __init__(self, home: Home, id: str) -> None:
        self.id = id
        self.path = home.skills / id
        self._file = self.path / _FILE
        # On some disks, a name in capitals is the same folder.
        self._shipped = _SHIPPED / id.lower() / _FILE

    def look(self) -> Skill:
        """Never raises. A skill that does not exist has neither content nor problem."""
        product = self._shipped.exists()
        linked = os.path.islink(self.path) or os.path.islink(self._file)  # noqa: PTH114
        own = linked or os.path.lexists(self._file)
        skill = Skill(id=self.id, product=product, edited=product and own, linked=linked)
        if not own and not product:
            return skill
        file = self._file if own else self._shipped
        try:
            if not file.is_file() or file.stat().st_size > 4 * _LONGEST:
                return evolve(skill, problem=f"{file} is not a file of at most 4 MB.")
            skill = evolve(skill, content=decoded(str(file), file.read_bytes()))
            description, tools = rules.front_matter(skill.content or "")
        except OSError as error:
            return evolve(skill, problem=f"{file} cannot be read: {error.strerror}.")
        except InvalidInput as error:
            return evolve(skill, problem=str(error))
        return evolve(skill, description=description, allowed_tools=tools)

    def existing(self) -> Skill:
        skill = self.look()
        if skill.content is None and skill.problem is None:
            raise NotFound(
                f"There is no skill {show(self.id)}.", Hint("See {}.", action("skills.list"))
            )
        return skill

    def usable(self) -> Skill:
        if (skill := self.existing()).problem:
            raise Unavailable(
                f"The skill {self.id} cannot be used. {skill.problem}", f"Mend {self._file}."
            )
        return skill

    def write(self, content: str) -> None:
        """A link stays a link: the file that it leads to is replaced."""
        file = Path(os.path.realpath(self._file))
        draft = file.with_name(f".{_FILE}.new")
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
            draft.write_text(content, "utf-8")
            draft.replace(file)
        except OSError as error:
            raise _stuck(file, error) from None

    def remove(self) -> None:
        """Of a link, only the link."""
        try:
            self.path.unlink() if self.path.is_symlink() else shutil.rmtree(self.path)
        except OSError as error:
            raise _stuck(self.path, error) from None

    def has_other_files(self) -> bool:
        return self.path.is_dir() and any(each.name != _FILE for each in self.path.iterdir())

    def copy_to(self, folder: Path) -> None:
        shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(self.path, folder, symlinks=True, ignore=_LEFT_BEHIND)


def skill_ids(home: Home) -> list[str]:
    entries = [*_SHIPPED.iterdir(), *home.skills.glob("[!.]*")]
    return sorted({e.name for e in entries if e.is_symlink() or os.path.lexists(e / _FILE)})


def _stuck(path: Path, error: OSError) -> Unavailable:
    return Unavailable(
        f"{path} cannot be changed: {error.strerror}.", "Check its folder, and that it is yours."
    )
