"""What a card shows: a picture, a video, or an agent's own page."""

from falcon import MEDIA_HTML, Request, Response

from timon_http.arguments import typed
from timon_http.resources import Download

# The sandbox gives the page an origin of its own, even outside its frame. So it has no cookie and
# cannot touch its parent. Forms are allowed for their `submit` event, and can be sent nowhere.
_SANDBOX = (
    "sandbox allow-scripts allow-forms; default-src 'none'; script-src 'unsafe-inline'; "
    "style-src 'unsafe-inline'; img-src data: blob:; media-src data: blob:; font-src data:; "
    "form-action 'none'; base-uri 'none'; frame-ancestors 'self'"
)
# The parent cannot look inside, so the page says how tall it is. It does not when only its frame
# has grown, or one that is taller than 100vh would grow for ever.
_PRELUDE = b"""<!doctype html>
<style>html { font: 14px/1.45 system-ui, sans-serif } body { margin: 16px }</style>
<script>
{
  let frame = innerHeight, page = 0;
  new ResizeObserver(() => {
    const height = document.documentElement.offsetHeight;
    const follows = page && innerHeight !== frame && height - page === innerHeight - frame;
    [frame, page] = [innerHeight, height];
    if (!follows) parent.postMessage({height}, "*");
  }).observe(document.documentElement);
}
</script>
"""


def send_page(req: Request, resp: Response, id: str) -> None:
    file = req.context.timon.call("cards.content", {"id": typed(id, {"type": "integer"})})
    resp.set_header("Content-Security-Policy", _SANDBOX)
    resp.content_type, resp.data = MEDIA_HTML, _PRELUDE + file.content


def send_media(req: Request, resp: Response, id: str) -> None:
    """A browser seeks in a video by asking for a range of it."""
    Download("cards.content").on_get(req, resp, id=id)
    resp.accept_ranges, whole = "bytes", resp.data or b""
    if req.range is not None:
        first, last = req.range
        if part := range(len(whole))[first : last + 1 or None]:
            resp.status, resp.content_range = 206, (part[0], part[-1], len(whole))
            resp.data = whole[part.start : part.stop]
