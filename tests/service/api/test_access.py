"""Who gets in, and what is read of a request before that is settled."""

import http.client
import re
import time

import pytest
from fastapi.routing import iter_route_contexts

from graphmdl_service.api import credentials
from graphmdl_service.api.app import create_app
from graphmdl_service.api.credentials import Credentials, Sessions
from graphmdl_service.api.guard import KEY_HEADER, MOST_JSON_BYTES


def test_every_route_but_health_refuses_a_request_without_the_token(client, stranger):
    routes = {
        (method, re.sub(r"\{\w+\}", "x", route.path))
        for route in iter_route_contexts(create_app(client).routes)
        for method in route.methods
    }
    assert {("GET", "/"), ("GET", "/openapi.json"), ("GET", "/metrics"), ("PUT", "/api/graphs/x")} < routes
    token = client.settings.token()
    for method, path in routes | {
        ("GET", "/nowhere"),
        ("GET", "/health/"),
        ("GET", "/health%2F..%2Fmetrics"),
    }:
        for headers in {}, {"Authorization": f"Bearer {token[:-1]}"}, {"Accept": "text/html"}:
            response = stranger.request(method, path, headers=headers, params={"token": token})
            assert response.status_code == (200 if path == "/health" else 401), (method, path)
            assert "set-cookie" not in response.headers
    assert stranger.get("/api/graphs", headers={"Authorization": b"Bearer \xe9"}).status_code == 401
    assert token not in (client.settings.home / "logs" / "api.log").read_text()


@pytest.mark.parametrize(
    ("method", "path", "has_token", "size", "status"),
    [
        ("PUT", "/api/graphs/x", False, 1000, 401),
        ("PUT", "/api/graphs/x", True, 1 << 40, 413),
        ("POST", "/api/graphs/x/runs", True, MOST_JSON_BYTES + 1, 413),
    ],
)
def test_a_refusal_does_not_wait_for_the_body(stack, method, path, has_token, size, status):
    connection = http.client.HTTPConnection(stack.settings.api_address().removeprefix("http://"), timeout=60)
    headers = {"Content-Length": str(size), "Content-Type": "multipart/form-data; boundary=b"}
    headers |= {"Authorization": f"Bearer {stack.settings.token()}"} if has_token else {}
    connection.request(method, path, headers=headers)
    assert connection.getresponse().status == status
    connection.close()


def test_a_ticket_signs_in_once_and_the_cookie_alone_only_reads(stack, stranger):
    ticket = stack.sign_in_link().partition("#ticket=")[2]
    assert stack.settings.token() not in ticket
    headers = {"Authorization": f"Ticket {ticket}"}
    assert stranger.get("/api/graphs", headers=headers).status_code == 401
    signed_in = stranger.post("/session", headers=headers)
    assert "HttpOnly" in signed_in.headers["set-cookie"]
    assert stack.settings.token() not in signed_in.headers["set-cookie"] + signed_in.text
    assert stranger.post("/session", headers=headers).status_code == 401

    key = {KEY_HEADER: signed_in.json()["key"]}
    assert stranger.get("/api/graphs").status_code == 200
    assert stranger.delete("/api/graphs/absent").status_code == 403
    assert stranger.post("/session").status_code == 403
    assert stranger.delete("/api/graphs/absent", headers=key).status_code == 404

    # As after DNS rebinding, but even with the cookie.
    cookie = signed_in.headers["set-cookie"].partition(";")[0]
    rebound = {"Host": f"rebound.example:{stranger.base_url.port}", "Cookie": cookie}
    assert stranger.get("/api/graphs", headers=rebound).status_code == 401

    stranger.delete("/session", headers=key)
    assert not stranger.cookies
    copied = {"Cookie": cookie, **key}
    for method, path in ("GET", "/api/graphs"), ("DELETE", "/api/graphs/absent"), ("POST", "/session"):
        assert stranger.request(method, path, headers=copied).status_code == 401


def test_a_restart_signs_nobody_in_or_out(tmp_path):
    before = Sessions("token", tmp_path)
    kept, ended = before.new_session("host"), before.new_session("host")
    before.end_session(ended)
    after = Sessions("token", tmp_path)
    assert (after.is_session(kept, "host"), after.is_session(ended, "host")) == (True, False)


def test_tickets_and_sessions_expire_and_stand_in_for_nothing_else(monkeypatch, tmp_path):
    ours = Sessions("token", tmp_path)
    ticket, session = ours.new_ticket(), ours.new_session("host")
    assert ours.is_session(session, "host")
    assert not Sessions("another token", tmp_path).is_session(session, "host")
    assert not ours.is_session(ticket, "host")
    assert not any(ours.spend_ticket(given) or ours.is_token(given) for given in (session, "", ".", "é.é"))

    now = time.time()
    monkeypatch.setattr(time, "time", lambda: now + 1)
    assert not Credentials("token").spend_ticket(ticket)  # After a restart.
    monkeypatch.setattr(time, "time", lambda: now + credentials.TICKET_SECONDS + 1)
    assert not ours.spend_ticket(ticket)
    monkeypatch.setattr(time, "time", lambda: now + credentials.SESSION_SECONDS + 1)
    assert not ours.is_session(session, "host")
