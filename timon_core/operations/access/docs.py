"""The manual that was installed with this release."""

from timon_core.foundation.operation import read
from timon_core.foundation.session import Area
from timon_core.host.access import docs
from timon_core.rules.access.docs import ManualPage, Passage, contents, excerpt, place_of
from timon_core.rules.values import Limit, Line, Page, Search


class Docs(Area):
    """Timon's own manual."""

    @read("kanban:read")
    def search(self, query: Search, *, limit: Limit = 8) -> Page[Passage]:
        """Search Timon's manual, the best section first.

        Args:
            query: Words, a question, or the name of a tool or a setting.
            limit: The most to return.
        """
        return Page(docs.search(query, limit))

    @read("kanban:read")
    def read(self, page: Line | None = None) -> ManualPage:
        """Read a page of Timon's manual, or one section.

        Args:
            page: A name such as tasks or tasks#failures. Without one, the list of pages.
        """
        pages = docs.pages()
        if page is None:
            return contents({name: sections[0].title for name, sections in pages.items()})
        name, anchor = place_of(page, pages)
        return excerpt(name, pages[name], anchor)
