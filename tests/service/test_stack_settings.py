"""Settings: the environment first, the local stack otherwise, and never a mixture."""

import pytest

from graphmdl.errors import GraphMDLError, InputError
from graphmdl_service.stack import Stack
from graphmdl_service.stack.files import write_private
from graphmdl_workers.settings import NEO4J_SCHEMES, Neo4jAccess, Settings, StackState


@pytest.fixture
def state():
    state = StackState(
        ports={"neo4j": 20001, "redis": 20002, "api": 20003},
        serves="127.0.0.1:20001/neo4j",
        neo4j_password="local-secret",
        redis_password="redis-secret",
        api_token="token-secret",
    )
    write_private(Settings().state_file, state.model_dump_json())
    return state


def test_without_variables_the_local_stack_is_used(state):
    settings = Settings()
    assert settings.neo4j() == Neo4jAccess("bolt://127.0.0.1:20001", "neo4j", "local-secret", "neo4j")
    assert settings.broker_url() == "redis://:redis-secret@127.0.0.1:20002/0"
    assert (settings.api_address(), settings.token()) == ("http://127.0.0.1:20003", "token-secret")


def test_another_database_never_gets_the_local_password(state, monkeypatch):
    monkeypatch.setenv("NEO4J_URI", "neo4j+s://db.example")
    assert Settings().neo4j().auth is None
    monkeypatch.setenv("NEO4J_USERNAME", "reader")
    monkeypatch.setenv("NEO4J_PASSWORD", "their-secret")
    monkeypatch.setenv("NEO4J_DATABASE", "movies")
    assert Settings().neo4j() == Neo4jAccess("neo4j+s://db.example", "reader", "their-secret", "movies")


def test_the_local_database_never_gets_another_login(state, monkeypatch):
    monkeypatch.setenv("NEO4J_URI", "")
    monkeypatch.setenv("NEO4J_USERNAME", "reader")
    monkeypatch.setenv("NEO4J_PASSWORD", "their-secret")
    assert Settings().neo4j().auth == ("neo4j", "local-secret")


def test_runs_are_not_queued_for_the_workers_of_another_database(state):
    assert Settings(neo4j_uri="neo4j://localhost:20001").broker_url() == Settings().broker_url()
    with pytest.raises(GraphMDLError, match=r"started for the Neo4j at 127\.0\.0\.1:20001.*graphmdl up"):
        Settings(neo4j_uri="bolt://db.example").broker_url()


def test_runs_are_not_queued_for_workers_on_plain_text_or_another_home_database(state):
    state.serves, state.serves_as_home = (
        "db.example:7687/a1b2",
        "db.example:7687 (the home database of neo4j)",
    )
    write_private(Settings().state_file, state.model_dump_json())
    for same in {}, {"neo4j_database": "A1B2"}:
        assert Settings(neo4j_uri="neo4j://db.example", **same).broker_url()
    for other in {"neo4j_username": "ada"}, {"neo4j_database": "neo4j"}:
        with pytest.raises(GraphMDLError, match="started for the Neo4j at"):
            Settings(neo4j_uri="neo4j://db.example", **other).broker_url()
    with pytest.raises(GraphMDLError, match="less securely"):
        Settings(neo4j_uri="neo4j+s://db.example").broker_url()


def test_up_restarts_clients_when_their_encryption_changes(state):
    stacks = [Stack(Settings(neo4j_uri=f"{s}://db.example", redis_url="redis://host")) for s in NEO4J_SCHEMES]
    assert len({stack._fingerprint("worker-1") for stack in stacks}) == len(NEO4J_SCHEMES)


def test_each_source_has_a_login_of_its_own(monkeypatch):
    monkeypatch.setenv("NEO4J_PASSWORD", "not-for-sources")
    monkeypatch.setenv("GRAPHMDL_SOURCE_MY_SHOP_URI", "neo4j+s://shop.example")
    monkeypatch.setenv("GRAPHMDL_SOURCE_MY_SHOP_USERNAME", "reader")
    assert Settings().sources() == {"my_shop": Neo4jAccess("neo4j+s://shop.example", "reader", None, None)}
    monkeypatch.setenv("GRAPHMDL_SOURCE_HR_URI", "hr.example")
    with pytest.raises(InputError, match=r"^GRAPHMDL_SOURCE_HR_URI: expected an address"):
        Settings().sources()


def test_secrets_are_not_shown(state):
    settings = Settings(neo4j_password="a-secret", redis_url="redis://:b-secret@host", api_token="c-secret")
    assert "secret'" not in repr([settings.model_dump(exclude={"home"}), settings.neo4j(), state])
    assert "b-secret" not in repr(settings)


def test_the_environment_carries_every_setting(monkeypatch, tmp_path):
    settings = Settings(neo4j_uri="bolt://db.example", neo4j_password="secret", api_port=81, home=tmp_path)
    for name, value in settings.environment().items():
        monkeypatch.setenv(name, value)
    assert Settings() == settings


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("NEO4J_URI", "localhost:7687"),
        ("NEO4J_URI", "http://localhost:7474"),
        ("NEO4J_URI", "bolt://localhost:port"),
        ("NEO4J_URI", "bolt://neo4j:secret@localhost"),
        ("GRAPHMDL_REDIS_URL", "redis://:secret/more@localhost"),
        ("GRAPHMDL_API_PORT", "70000"),
        ("GRAPHMDL_NEO4J_HEAP", "plenty"),
    ],
)
def test_a_bad_value_names_its_variable_and_is_not_repeated(monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(InputError, match=f"^{name}: ") as error:
        Settings()
    assert "secret" not in str(error.value)


def test_no_stack_says_what_to_do():
    with pytest.raises(GraphMDLError, match="run `graphmdl up`, or set NEO4J_URI"):
        Settings().neo4j()


def test_a_newer_or_damaged_state_is_refused(state):
    settings = Settings()
    write_private(settings.state_file, state.model_copy(update={"format": 2}).model_dump_json())
    with pytest.raises(GraphMDLError, match="newer GraphMDL: upgrade"):
        settings.state()
    write_private(settings.state_file, "{")
    with pytest.raises(GraphMDLError, match="damaged"):
        settings.state()
