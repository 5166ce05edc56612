"""Pictures, videos and pages in a conversation."""

from pathlib import Path

from timon_core.foundation.operation import read, staged, write
from timon_core.foundation.session import Area
from timon_core.foundation.transaction import Transaction
from timon_core.foundation.turn_secrets import scrubber
from timon_core.host.named_files import path_within, read_limited
from timon_core.operations.cards.kind import Kind
from timon_core.operations.cards.new_cards import own_mission, raise_card, status_of
from timon_core.operations.conversations.mission_records import readable
from timon_core.rules.cards import cards as rules
from timon_core.rules.cards.cards import Caption, CardStatus, Choice, Html, Json, Settled
from timon_core.rules.errors import InvalidInput, NotFound, show
from timon_core.rules.values import Id, Line
from timon_core.store.cards.cards import ExhibitRow, card_numbered, of_card


class Document(Kind):
    def choices(self, tx: Transaction) -> tuple[Choice, ...]:
        return Choice("submit", "Submit"), Choice("dismiss", "Dismiss")

    def settle(self, tx: Transaction, choice: str, data: Json) -> Settled:
        if choice == "dismiss":
            return Settled("The user has dismissed it.")
        return Settled("The page has posted this.", data)


class Exhibits(Area):
    """What an agent shows in its conversation. It is copied, so it outlives the agent's folder."""

    @staged("kanban:change")
    def show_media(self, *, file: Line, caption: Caption = "") -> CardStatus:
        """Show the user an image or a video in the conversation.

        Args:
            file: The path of a png, jpg, gif, webp, mp4, mov or webm in your working folder.
            caption: What it shows.
        """
        with self._session.reading() as tx:
            folder = Path(str(own_mission(tx).folder))
        name, path = Path(file).name, path_within(tx.home, folder, file)
        if path is None or (content := read_limited(path, rules.MAX_MEDIA)) is None:
            raise InvalidInput(
                f"{show(file)} is not a readable file in your working folder.",
                f"Give a file in {folder}, or copy it there.",
            )
        media_type = rules.media_type(name, content)
        body = {"name": name, "media_type": media_type, "size": len(content), "caption": caption}
        with self._session.writing() as tx:
            card = raise_card(tx, "media", caption.strip() or name, body, waits=False)
            ExhibitRow.create(card_id=card.id, name=name, media_type=media_type, content=content)
        return status_of(card)

    @write("kanban:change")
    def render(self, *, title: Line, html: Html, needs_answer: bool = False) -> CardStatus:
        """Show the user a table, a chart, a preview or a form, as a sandboxed page of HTML.

        It may post one JSON object, with `parent.postMessage({answer: {...}}, "*")`. That comes to
        you as a message.

        Args:
            title: What it shows.
            html: The page, with its styles and scripts inline. It can load nothing.
            needs_answer: List it in the user's inbox until it is answered.
        """
        tx = self._tx
        card = raise_card(tx, "document", title, {}, waits=needs_answer)
        name, page = f"card-{card.id}.html", scrubber(tx.home, card.mission_id)(html)
        ExhibitRow.create(card_id=card.id, name=name, media_type="text/html", content=page.encode())
        return status_of(card)

    @read("kanban:read", project=of_card)
    def document_get(self, id: Id) -> CardStatus:
        """Read the answer that a page of ui_render has posted.

        Args:
            id: The card's id.
        """
        card = card_numbered(id)
        readable(self._tx.caller, card.mission_id)
        if card.kind != "document":
            raise NotFound(f"Card {id} is no document.", "Give the card_id that ui_render gave.")
        return status_of(card)
