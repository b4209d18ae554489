"""The commands of the local stack."""

import sys
from typing import TYPE_CHECKING, Annotated, Any

import typer

from graphmdl.errors import GraphMDLError
from graphmdl.text import plain
from graphmdl_service.api.credentials import TICKET_SECONDS
from graphmdl_service.cli.terminal import print_json, print_table, tell

if TYPE_CHECKING:
    from graphmdl_service.stack import Stack


def up(
    workers: Annotated[
        int | None,
        typer.Option(min=0, help="How many runs can go on at once. Default: as last time, at first 1."),
    ] = None,
) -> None:
    """Start the local stack, or the parts of it that are not running."""
    from graphmdl_service.stack import Stack

    stack = Stack(report=tell)
    if not stack.up(workers):
        tell("The stack is already up")
    _print_status(stack.status())
    _print_where_to_click(stack)


def down() -> None:
    """Stop the local stack. Its data is kept."""
    from graphmdl_service.stack import Stack

    stack = Stack(report=tell)
    stopped = stack.down()
    home = stack.settings.home
    tell(f"Stopped {', '.join(stopped)}; the data stays in {home}" if stopped else f"Nothing runs in {home}")


def status(
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    show_password: Annotated[
        bool, typer.Option("--show-password", help="Also print the passwords and the API token.")
    ] = False,
) -> None:
    """Show the stack's addresses and processes. Fail if its database does not answer a query."""
    from graphmdl_service.stack import Stack

    stack = Stack()
    facts = stack.status(show_password)
    if as_json:
        print_json(facts)
    else:
        _print_status(facts)
    if facts["error"]:
        raise GraphMDLError(facts["error"])
    if as_json:
        return
    if stack.process("api").pid or (stack.settings.api_url and stack.settings.api_token):
        _print_where_to_click(stack)
    if not facts["running"]:
        tell("The stack is not up: run `graphmdl up`")


def serve(
    host: Annotated[str | None, typer.Option(help="Default: GRAPHMDL_API_HOST, or 127.0.0.1.")] = None,
    port: Annotated[
        int | None, typer.Option(min=1, max=65535, help="Default: GRAPHMDL_API_PORT, the stack's, or 8000.")
    ] = None,
) -> None:
    """Serve the HTTP API and the pages in the foreground. `up` does so in the background."""
    from graphmdl_service.api import serving
    from graphmdl_workers.settings import Settings

    given = {"api_host": host, "api_port": port}
    serving.serve(Settings(**{name: value for name, value in given.items() if value}))


def _print_where_to_click(stack: "Stack") -> None:
    """The link that signs in goes to a terminal alone: other output may end up in a log."""
    if sys.stdout.isatty():
        print(f"\nOpen {plain(stack.sign_in_link())}")
        print(f"This link signs one browser in, within {TICKET_SECONDS // 60} minutes.")
    else:
        print(f"\nOpen {plain(stack.settings.api_address())}/")
        print("Sign in with the token that `graphmdl status --show-password` prints.")


def _print_status(facts: dict[str, Any]) -> None:
    for name, value in facts.items():
        if isinstance(value, str) and name != "error":
            print(f"{name:<16}{plain(value)}")
    if facts["services"]:
        print()
        print_table(
            ["service", "state", "pid", "log"],
            (
                [each["name"], "running" if each["running"] else "stopped", each["pid"] or "", each["log"]]
                for each in facts["services"]
            ),
        )
