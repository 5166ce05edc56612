"""Skills."""

from attrs import evolve

from timon_core.foundation.operation import staged
from timon_core.foundation.session import Area
from timon_core.host.team.skills import SkillFolder, skill_ids
from timon_core.operations.team.agent_fields import instruct_carriers, withdraw
from timon_core.operations.team.agent_limits import give_rights
from timon_core.rules.access.escalation import Rights
from timon_core.rules.actions import TEXT, Hint, partial_action
from timon_core.rules.errors import Conflict
from timon_core.rules.team import skills as rules
from timon_core.rules.team.projects import Grants
from timon_core.rules.team.skills import Skill
from timon_core.rules.values import Line, Name, Page, Reason
from timon_core.store.team.mcp_servers import carriers


class Skills(Area):
    """The folder `skills` of the home, and the skills that ship with Timon."""

    @staged("kanban:read")
    def list(self) -> Page[Skill]:
        """List the skills, without their content."""
        home = self._session.home
        found = (SkillFolder(home, id).look() for id in skill_ids(home))
        return Page(tuple(evolve(skill, content=None) for skill in found))

    @staged("kanban:read")
    def get(self, id: Name) -> Skill:
        """Show a skill with its content.

        Args:
            id: The skill's id, which is its folder's name.
        """
        return SkillFolder(self._session.home, id).existing()

    @staged("skills:manage")
    def put(
        self,
        id: Name,
        *,
        content: Reason,
        description: Line | None = None,
        allowed_tools: Grants | None = None,
    ) -> Skill:
        """Write a skill's SKILL.md. Those who have the skill get the new one from their next turn.

        Args:
            id: The skill's id, which is its folder's name.
            content: The whole file in Markdown, with or without front matter.
            description: What it is for, in place of the front matter's.
            allowed_tools: The commands that it allows, in place of the front matter's.
        """
        content = rules.tidied(content)
        fields = {"description": description, "allowed-tools": allowed_tools}
        if chosen := {key: value for key, value in fields.items() if value is not None}:
            content = rules.with_front_matter(content, id, chosen)
        _, tools = rules.front_matter(content)
        folder = SkillFolder(self._session.home, id)
        with self._session.writing() as tx:
            held = folder.look()
            rules.check_writer(tx.caller, held, tools)
            if carriers("skills", id):  # Otherwise its tools are judged when it is given to one.
                give_rights(tx, Rights(tools=rules.grants(tools)), Rights(tools=held.allowed_tools))
            instruct_carriers(tx, "skills", id)
            tx.record("skill.written", f"Skill {id} written", skill=id, allowed_tools=tools)
            folder.write(content)
        return evolve(folder.look(), content=None)

    @staged("skills:manage")
    def remove(self, id: Name) -> Skill:
        """Remove a skill's folder, and take the skill from every agent and task.

        An edited product skill goes back to the one that ships with Timon.

        Args:
            id: The skill's id.
        """
        folder = SkillFolder(self._session.home, id)
        with self._session.writing() as tx:
            held = folder.existing()
            rules.check_writer(tx.caller, held)
            if held.product and not held.edited:
                raise Conflict(
                    f"The skill {id} ships with Timon, and has no edited copy to remove.",
                    Hint(
                        "To change it, run {}.", partial_action("skills.put", id=id, content=TEXT)
                    ),
                )
            if not held.product:
                withdraw(tx, "skills", id)
            tx.record("skill.removed", f"Skill {id} removed", skill=id)
            folder.remove()
        return held
