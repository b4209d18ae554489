"""Posting alerts to GRAPHMDL_WEBHOOK_URL. That address may hold a secret, and is never shown."""

import logging
from typing import Any

import httpx

from graphmdl.text import counted
from graphmdl_cypher.alerts import Alert, due_alerts, settle_alert, take_alert
from graphmdl_cypher.database import Database
from graphmdl_workers.repeating import log
from graphmdl_workers.settings import Settings

MOST_TRIES = 36  # With the pauses below, they span a day.
_LONGEST_PAUSE_SECONDS = 3600
_TIMEOUT_SECONDS = 10
_HOLD_SECONDS = 60  # After these, the alert of a worker that was killed goes to another.
_LINES_OF_TEXT = 5

logging.getLogger("httpx").setLevel(logging.WARNING)  # Or it logs the address of each request.


def post_alerts(database: Database, settings: Settings) -> None:
    """Try each alert that is due once. Without a webhook, they are let go and do not pile up."""
    for run in due_alerts(database):
        if settings.webhook_url is None:
            settle_alert(database, run)
        elif alert := take_alert(database, run, _HOLD_SECONDS):
            fault = _post(settings.webhook_url.get_secret_value(), message_of(alert))
            pause = (
                min(2**alert.tries, _LONGEST_PAUSE_SECONDS) if fault and alert.tries < MOST_TRIES else None
            )
            if fault:
                outlook = f"trying again in {pause} s" if pause else "giving up"
                log.warning("run %s: the webhook did not take its alert (%s); %s", run, fault, outlook)
            settle_alert(database, run, pause)


def message_of(alert: Alert) -> dict[str, Any]:
    """Chat services show `text`. The other keys are for programs."""
    run = alert.run
    if run.status == "failed":
        text = f"GraphMDL: the run {run.id} of {run.graph!r} failed: {run.error}"
    else:
        lines = [f"• {entry['text']}" for entry in alert.violations[:_LINES_OF_TEXT]]
        if rest := run.new_violations - len(lines):
            lines.append(f"and {rest:,} more")
        text = "\n".join(
            [f"GraphMDL: {counted(run.new_violations, 'new violation')} in {run.graph!r}", *lines]
        )
    return {
        "event": "failed" if run.status == "failed" else "violations",
        "text": text,
        "graph": run.graph,
        "run": run.id,
        "schedule": run.schedule,
        "time": run.finished_at and run.finished_at.isoformat(),
        "error": run.error,
        "count": run.new_violations,
        "violations": alert.violations,
    }


def _post(url: str, message: dict[str, Any]) -> str | None:
    """Return what went wrong, if anything. No redirect is followed, and the answer's body is not read."""
    try:
        with httpx.stream("POST", url, json=message, timeout=_TIMEOUT_SECONDS) as response:
            return None if response.is_success else f"status {response.status_code}"
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        return type(error).__name__
