"""What every request passes before it is routed, and before any of its body is read."""

import asyncio
from contextlib import nullcontext
from dataclasses import dataclass, field

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from graphmdl_service.api.credentials import Sessions
from graphmdl_service.api.errors import error_response, too_large

HEALTH, SESSION = "/health", "/session"
KEY_HEADER = "X-GraphMDL-Key"
MOST_JSON_BYTES = 16 << 20  # Unlike an upload, it is held in memory.
LARGE_AT_ONCE = 2  # Others wait with their bodies unread, so they take neither memory nor disk.
SILENT_SECONDS = 60  # Within a body. Or a client that hangs would keep its turn.
_SMALL_BYTES = 64 << 10
_READING = ("GET", "HEAD")
_HEADERS = {
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


def host_of(request: Request) -> str:
    return request.headers.get("host", "")


def cookie_name(request: Request) -> str:
    """With the port, or two servers on one host would sign each other's users out."""
    port = host_of(request).rpartition(":")[2]
    return f"graphmdl-{port}" if port.isascii() and port.isdigit() else "graphmdl"


@dataclass
class Guard:
    app: ASGIApp
    credentials: Sessions
    max_upload: int
    _turns: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(LARGE_AT_ONCE))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self.app(scope, receive, send)
            return

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        # Routes match the path as it was sent, since a graph's name may hold a slash.
        scope["path"] = scope["raw_path"].decode("latin-1")
        request = Request(scope)
        limit = self.max_upload if request.method == "PUT" else min(self.max_upload, MOST_JSON_BYTES)
        size = int(request.headers.get("content-length", 0))
        try:
            self._check_access(request)
            self._check_size(size, limit)
        except HTTPException as refusal:
            await error_response(request, refusal)(scope, receive, send_with_headers)
            return
        # A small upload may unpack to a large one. No turn goes to a stranger.
        is_large = request.method == "PUT" or size > _SMALL_BYTES or "transfer-encoding" in request.headers
        async with self._turns if is_large and scope["path"] != HEALTH else nullcontext():
            await self.app(scope, self._limited(receive, limit), send_with_headers)

    def _check_access(self, request: Request) -> None:
        credentials, path = self.credentials, request.scope["path"]
        scheme, _, given = request.headers.get("authorization", "").partition(" ")
        session = request.cookies.get(cookie_name(request), "")
        if path == HEALTH:
            return
        if scheme.lower() == "bearer":
            if not credentials.is_token(given.strip()):
                raise _unknown("that is not this server's token")
        elif (scheme, request.method, path) == ("Ticket", "POST", SESSION):
            if not credentials.spend_ticket(given):
                raise _unknown("this link was used before, or is too old: `graphmdl status` prints a new one")
        elif not credentials.is_session(session, host_of(request)):
            raise _unknown("send `Authorization: Bearer TOKEN`; `graphmdl status --show-password` prints it")
        elif request.method not in _READING and not credentials.is_key(
            request.headers.get(KEY_HEADER, ""), session
        ):
            raise HTTPException(403, "the cookie alone allows no change: sign in again")

    def _check_size(self, size: int, limit: int) -> None:
        if size > limit == self.max_upload:
            raise too_large(limit)
        if size > limit:
            raise HTTPException(413, f"a body other than an upload may have {limit:,} bytes")

    def _limited(self, receive: Receive, limit: int) -> Receive:
        """For a body that comes in chunks, with no stated length, or that stops coming."""
        size = 0

        async def receive_within_limit() -> Message:
            nonlocal size
            try:
                message = await asyncio.wait_for(receive(), SILENT_SECONDS)
            except TimeoutError:
                raise HTTPException(408, f"no more of the body came for {SILENT_SECONDS} seconds") from None
            size += len(message.get("body", b""))
            self._check_size(size, limit)
            return message

        return receive_within_limit


def _unknown(reason: str) -> HTTPException:
    return HTTPException(401, reason, {"WWW-Authenticate": "Bearer"})
