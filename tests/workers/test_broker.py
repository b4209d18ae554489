"""Celery and redis-py take the same from a URL, and nothing from another project. Nothing here connects."""

import ssl

import pytest

from graphmdl.errors import InputError
from graphmdl_workers.broker import create_app
from graphmdl_workers.redis_address import RedisAddress
from graphmdl_workers.settings import Settings


@pytest.mark.parametrize(
    ("url", "demand"),
    [
        ("rediss://:secret@127.0.0.1/0", ssl.CERT_REQUIRED),
        ("REDISS://:secret@127.0.0.1/0", ssl.CERT_REQUIRED),
        ("rediss://127.0.0.1?ssl_ca_certs=ours.pem", ssl.CERT_REQUIRED),
        ("rediss://127.0.0.1?ssl_cert_reqs=CERT_NONE", ssl.CERT_NONE),
    ],
)
def test_redis_over_tls_must_show_a_valid_certificate_unless_the_url_says_otherwise(url, demand):
    direct = RedisAddress(url).client().connection_pool.make_connection()
    assert (direct.cert_reqs, direct.check_hostname) == (demand, demand == ssl.CERT_REQUIRED)
    app = create_app(Settings(redis_url=url))
    for connection in app.connection_for_read(), app.connection_for_write():
        celerys = type(direct)(**connection.ssl)
        for name in "cert_reqs", "check_hostname", "ca_certs":
            assert getattr(celerys, name) == getattr(direct, name)


def test_options_and_odd_passwords_reach_both_clients():
    url = "redis://ada:a;b%2F@[::1]:7000/1?db=3&socket_timeout=5"
    celerys = create_app(Settings(redis_url=url)).connection_for_write()
    direct = RedisAddress(url).client().connection_pool.make_connection()
    expected = "ada", "a;b/", "::1", 7000
    assert (celerys.userid, celerys.password, celerys.hostname, celerys.port) == expected
    assert (direct.username, direct.password, direct.host, direct.port) == expected
    assert (celerys.virtual_host, celerys.transport_options["socket_timeout"]) == ("3", 5)
    assert (direct.db, direct.socket_timeout) == (3, 5)


@pytest.mark.parametrize("option", ["db=x", "colour=red", "ssl_cert_reqs=required"])
def test_an_option_that_cannot_be_followed_is_named(option):
    with pytest.raises(InputError, match=f"^GRAPHMDL_REDIS_URL: .*'{option.partition('=')[0]}'"):
        RedisAddress(f"redis://127.0.0.1?{option}")


def test_another_projects_variables_are_ignored(monkeypatch):
    for name in "BROKER_URL", "BROKER_READ_URL", "BROKER_WRITE_URL", "RESULT_BACKEND":
        monkeypatch.setenv(f"CELERY_{name}", "theirs://127.0.0.1:1")
    for name in "CELERY_CONFIG_MODULE", "CELERY_LOADER", "DJANGO_SETTINGS_MODULE":
        monkeypatch.setenv(name, "theirs")
    app = create_app(Settings(redis_url="redis://127.0.0.1:7000"))
    assert {app.connection().port, app.connection_for_read().port, app.connection_for_write().port} == {7000}
    assert type(app.backend).__name__ == "DisabledBackend"
