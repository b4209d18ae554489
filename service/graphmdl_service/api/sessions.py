"""Signing a browser in and out. The guard has checked the token or the ticket by now."""

from fastapi import APIRouter, Request, Response

from graphmdl_service.api.credentials import SESSION_SECONDS, Sessions
from graphmdl_service.api.guard import SESSION, cookie_name, host_of

router = APIRouter(include_in_schema=False)


@router.post(SESSION)
async def sign_in(request: Request, response: Response) -> dict[str, str]:
    credentials: Sessions = request.app.state.credentials
    _end_session(request)
    session = credentials.new_session(host_of(request))
    is_secure = request.scope["scheme"] == "https" or request.headers.get("origin", "").startswith("https:")
    response.set_cookie(
        cookie_name(request), session, SESSION_SECONDS, secure=is_secure, httponly=True, samesite="lax"
    )
    return {"key": credentials.key_of(session)}


@router.delete(SESSION, status_code=204)
async def sign_out(request: Request, response: Response) -> None:
    _end_session(request)
    response.delete_cookie(cookie_name(request))


def _end_session(request: Request) -> None:
    credentials: Sessions = request.app.state.credentials
    credentials.end_session(request.cookies.get(cookie_name(request), ""))
