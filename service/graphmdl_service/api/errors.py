"""Every failure as a status and one message: JSON, or a page if a browser is navigating."""

from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from graphmdl.errors import ConflictError, GraphMDLError, InputError, TooLargeError
from graphmdl.text import plain
from graphmdl_cypher.database import NotFoundError
from graphmdl_cypher.drafts import SupersededError
from graphmdl_service.pages.rendering import render_page

# The first that fits counts.
STATUSES: dict[type[Exception], int] = {
    NotFoundError: 404,
    ConflictError: 409,
    SupersededError: 409,
    TooLargeError: 413,
    InputError: 400,
    GraphMDLError: 503,
    OSError: 503,  # Such as a full disk.
}
EXPECTED = (HTTPException, RequestValidationError, *STATUSES)


class Error(BaseModel):
    detail: str


def too_large(limit: int) -> HTTPException:
    return HTTPException(
        413, f"the upload is over the limit of {limit:,} bytes, packed or unpacked (GRAPHMDL_MAX_UPLOAD)"
    )


def error_response(request: Request, error: Exception) -> Response:
    status, message = _described(error)
    headers = error.headers if isinstance(error, HTTPException) else None
    if request.method == "GET" and "text/html" in request.headers.get("accept", ""):
        template = "sign-in.html" if status == 401 else "error.html"
        return render_page(template, status, headers, status=status, message=plain(message))
    return JSONResponse({"detail": plain(message)}, status, headers)


def _described(error: Exception) -> tuple[int, str]:
    if isinstance(error, HTTPException):
        return error.status_code, error.detail
    if isinstance(error, RequestValidationError):
        fault = error.errors()[0]
        if fault["type"] == "json_invalid":
            return 400, f"the body is not JSON: {fault['ctx']['error']}"
        if isinstance(fault.get("input"), bytes):
            return 400, "send the body as JSON, with `Content-Type: application/json`"
        if "Expected UploadFile" in fault["msg"]:
            return 400, "each of `files` must be a file with its name, as curl's `-F files=@FILE` sends it"
        place = ".".join(map(str, fault["loc"][1:] or fault["loc"]))
        return 400, f"{place}: {fault['msg'].removeprefix('Value error, ')}"
    for kind, status in STATUSES.items():
        if isinstance(error, kind):
            return status, str(error)
    return 500, "a fault in GraphMDL: the server's log has the details"
