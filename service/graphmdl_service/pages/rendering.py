"""Filling the pages' templates. They share the report's style, and each is whole in itself."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import quote

import jinja2
from markupsafe import Markup
from starlette.responses import HTMLResponse

from graphmdl_service.report.templating import asset, script_hash, templates

_SCRIPT = asset("pages.js", __package__) + asset("upload.js", __package__)
_POLICY = (
    "default-src 'none'; img-src data:; style-src 'unsafe-inline'; connect-src 'self'; "
    f"script-src 'sha256-{script_hash(_SCRIPT)}'; base-uri 'none'; form-action 'none'"
)


def page_of(graph: str) -> str:
    return f"/graphs/{quote(graph, safe='')}"


def duration(seconds: float) -> str:
    if seconds < 60:
        return f"{seconds:.1f} s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes < 60 else f"{minutes // 60} h {minutes % 60} min"


_templates = templates.overlay(loader=jinja2.PackageLoader(str(__package__)), auto_reload=False)
_templates.globals = templates.globals | {
    "style": asset("report.css") + asset("pages.css", __package__) + asset("upload.css", __package__),
    "script": _SCRIPT,
    "page_of": page_of,
    "duration": duration,
}


def render_page(
    template: str, status_code: int = 200, headers: Mapping[str, str] | None = None, /, **values: Any
) -> HTMLResponse:
    content = _templates.get_template(template).render(values)
    return HTMLResponse(content, status_code, {"Content-Security-Policy": _POLICY, **(headers or {})})


def render_part(template: str, /, **values: Any) -> Markup:
    """A part of a page that is kept and used again."""
    return Markup(_templates.get_template(template).render(values))
