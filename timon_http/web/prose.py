"""Markdown as HTML. It has no raw HTML, and no image, which would tell its host who reads it."""

import re
from collections.abc import Sequence
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

from timon_core.rules.delivery.diff_layout import block_in_colours
from timon_http.web import code

_MARKDOWN = MarkdownIt("js-default", {"html": False, "breaks": True, "linkify": True})
_MARKDOWN.disable("image")
assert _MARKDOWN.linkify
_MARKDOWN.linkify.set({"fuzzy_link": False, "fuzzy_email": False})  # Or setup.py would be a link.
_BOX = re.compile(r"\[([ xX])\] +")


def markdown(source: str) -> Markup:
    tokens = _MARKDOWN.parse(source)
    for place, token in enumerate(tokens):
        token.attrs.pop("style", None)  # A table's alignment, which the page's policy refuses.
        if token.type == "inline" and tokens[place - 2].type == "list_item_open":
            _tick(tokens[place - 2], token.children or [])
        for part in token.children or ():
            if re.match("https?:", str(part.attrs.get("href", "")), re.IGNORECASE):
                part.attrs |= {"target": "_blank", "rel": "noreferrer"}
    return Markup(_MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {}))


def _tick(item: Token, parts: list[Token]) -> None:
    if parts and parts[0].type == "text" and (box := _BOX.match(parts[0].content)):
        state = "To do" if box[1] == " " else "Done"
        parts[0].content = parts[0].content[box.end() :]
        html = f'<span class="box" role="img" aria-label="{state}"></span>'
        parts.insert(0, Token("html_inline", "", 0, content=html))
        item.attrs["class"] = "checked-item"


def _block(_: Any, tokens: Sequence[Token], place: int, *__: object) -> str:
    token = tokens[place]
    lines = block_in_colours(token.content, token.info.strip().partition(" ")[0])
    copy = '<button type="button" class="button small" data-copies>Copy</button>'
    shown = f'<pre tabindex="0"><code>{code.block(lines)}</code></pre>'
    return f'<div class="copyable">{shown}{copy}</div>'


_MARKDOWN.add_render_rule("fence", _block)
_MARKDOWN.add_render_rule("code_block", _block)
_MARKDOWN.add_render_rule("table_open", lambda *_: '<div class="scrolls" tabindex="0"><table>')
_MARKDOWN.add_render_rule("table_close", lambda *_: "</table></div>")
