"""Running the server."""

import uvicorn

from graphmdl.errors import InputError
from graphmdl.spelling import using_interface
from graphmdl_service.api.app import create_app
from graphmdl_service.client import Client
from graphmdl_workers.settings import Settings

DEFAULT_PORT = 8000


def serve(settings: Settings) -> None:
    has_stack = settings.state_file.exists()
    if not (settings.api_token or has_stack):
        raise InputError("the API needs a token: set GRAPHMDL_API_TOKEN, or let `graphmdl up` make one")
    stacks_port = settings.state().ports.get("api") if has_stack else None
    with Client(settings) as client, using_interface("http"):
        uvicorn.run(
            create_app(client),
            host=settings.api_host,
            port=settings.api_port or stacks_port or DEFAULT_PORT,
            access_log=False,  # It would keep a token that someone puts into an address by mistake.
            server_header=False,
            ws="none",
            timeout_keep_alive=75,  # Longer than a client's or a proxy's, so that they hang up first.
            timeout_graceful_shutdown=3,
        )
