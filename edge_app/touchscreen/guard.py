"""What every request must satisfy before it reaches a route."""

import base64
import hashlib
import re
from ipaddress import ip_address
from pathlib import Path
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from edge_app.label.wording import WORDING
from edge_app.messages.catalogs import in_all_languages
from edge_app.touchscreen.refusals import refused

MAX_UPLOAD_BYTES = 30_000_000
MAX_BODY_BYTES = 100_000
_UPLOADS = {
    "/api/teach/upload": "A photo may be 30 MB at most",
    "/api/teach/good/upload": "A photo may be 30 MB at most",
    "/api/inspect": "A carton's pictures may be 30 MB at most",
    "/api/catalog/upload": "A table may be 30 MB at most",
}

_PAGE = (Path(__file__).parent / "static" / "index.html").read_bytes()
_START_UP = re.findall(rb"(?s)<script>(.*?)</script>", _PAGE)[0]
_START_UP_HASH = base64.b64encode(hashlib.sha256(_START_UP).digest()).decode()
_RESPONSE_HEADERS = {
    "Content-Security-Policy": (
        f"default-src 'self'; script-src 'self' 'sha256-{_START_UP_HASH}'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Guard:
    def __init__(self, app: ASGIApp, host_names: tuple[str, ...]) -> None:
        self._app = app
        self._host_names = {"localhost", *(name.lower() for name in host_names)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_RESPONSE_HEADERS)
            await send(message)

        refusal = None
        if scope["type"] == "http":
            if _wants_translations(scope):
                WORDING.set(in_all_languages)
            refusal = self._refusal(scope)
        app = refused(*refusal) if refusal else self._app
        await app(scope, receive, send_with_headers)

    def _refusal(self, scope: Scope) -> tuple[int, str] | None:
        headers = Headers(scope=scope)
        if not self._is_own(headers.get("host", "")):
            return 421, "This host name is not listed in screen.host_names"
        is_page = scope["method"] == "GET" and not scope["path"].startswith("/api/")
        if not is_page and _is_cross_site(headers):
            return 403, "Requests from other sites are refused"
        # The server holds a body to its stated length, so the limit needs no counting.
        if "transfer-encoding" in headers:
            return 411, "A request must state its length"
        length = int(headers.get("content-length", 0))
        if scope["path"] in _UPLOADS:
            return (413, _UPLOADS[scope["path"]]) if length > MAX_UPLOAD_BYTES else None
        return (413, "The request is too large") if length > MAX_BODY_BYTES else None

    def _is_own(self, host: str) -> bool:
        """DNS rebinding needs a name that somebody else controls; an address is not one."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
            return name in self._host_names or ip_address(name) is not None
        except ValueError:
            return False


def _wants_translations(scope: Scope) -> bool:
    """A browser can set no header on a stream of events."""
    return "labelgate-translate" in Headers(scope=scope) or scope["query_string"] == b"translate"


def _is_cross_site(headers: Headers) -> bool:
    """Browsers name the origin of every change. Other clients have no cookie to be abused."""
    if headers.get("sec-fetch-site", "none") not in ("same-origin", "none"):
        return True
    own = [f"{scheme}://{headers['host']}" for scheme in ("http", "https")]
    return headers.get("origin", own[0]) not in own
