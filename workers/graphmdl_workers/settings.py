"""Where Neo4j, Redis and the API are: as the environment says, or else in the local stack."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any
from urllib.parse import urlsplit

import platformdirs
from pydantic import AfterValidator, BaseModel, ByteSize, Field, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from graphmdl.errors import GraphMDLError, InputError

if TYPE_CHECKING:
    from graphmdl_cypher.database import Database

LOOPBACK = "127.0.0.1"
STATE_FORMAT = 1
_SECURITY = "", "+ssc", "+s"  # The endings of Neo4j's schemes, from the weakest to the strongest.
NEO4J_SCHEMES = {name + security for name in ("bolt", "neo4j") for security in _SECURITY}

Folder = Annotated[Path, AfterValidator(lambda path: path.expanduser().resolve())]
Size = Annotated[str, Field(pattern=r"^[1-9]\d*[mMgG]$")]


def _is_address(text: str, schemes: set[str]) -> bool:
    try:
        address = urlsplit(text)
        host = (address.hostname or "").encode("idna")  # As a look-up would, which refuses "a..b".
        return address.scheme in schemes and bool(host) and address.port != 0
    except ValueError:
        return False


def _check_neo4j_address(uri: str, prefix: str) -> None:
    if "@" in uri:
        raise ValueError(f"give the login in {prefix}USERNAME and {prefix}PASSWORD, not in the address")
    if not _is_address(uri, NEO4J_SCHEMES):
        raise ValueError("expected an address such as bolt://HOST:7687 or neo4j+s://HOST")


@dataclass(frozen=True)
class Neo4jAccess:
    """One Neo4j database and its login. With no `database`, the account's home database is meant."""

    uri: str
    username: str
    password: str | None = field(repr=False)
    database: str | None
    # Where the server keeps its files, if it is the local stack's.
    folder: Path | None = field(default=None, compare=False)

    @property
    def auth(self) -> tuple[str, str] | None:
        return None if self.password is None else (self.username, self.password)

    @property
    def server(self) -> str:
        """The same text for the usual spellings of one server's address."""
        address = urlsplit(self.uri)
        host = LOOPBACK if address.hostname == "localhost" else address.hostname
        return f"{host}:{address.port or 7687}"

    @property
    def location(self) -> str:
        """The same text for the usual spellings of one database's address."""
        if self.database is None:
            return f"{self.server} (the home database of {self.username})"
        return f"{self.server}/{self.database.lower()}"

    @property
    def security(self) -> int:
        """0 for plain text, 1 for TLS with any certificate, and 2 for TLS with a verified one."""
        return _SECURITY.index(urlsplit(self.uri).scheme.removeprefix("bolt").removeprefix("neo4j"))

    def connect(self, retry_seconds: float = 3, *, read_only: bool = False) -> "Database":
        """The database. Nothing is sent to it before the first query."""
        from graphmdl_cypher.database import Database

        return Database(
            self.uri, self.auth, self.database, retry_seconds, read_only=read_only, folder=self.folder
        )


class StackState(BaseModel):
    """What the local stack keeps between starts."""

    format: int = STATE_FORMAT
    ports: dict[str, int] = {}
    workers: int = 1
    # The location of the database that the workers were started for.
    serves: str | None = None
    # Its location as a home database, if it is that of the workers' account, and their connections' security.
    serves_as_home: str | None = None
    security: int = 0
    neo4j_password: str | None = Field(default=None, repr=False)
    redis_password: str = Field(repr=False)
    api_token: str = Field(repr=False)


class Settings(BaseSettings):
    """The NEO4J_* and GRAPHMDL_* variables. What they leave open is taken from the local stack.

    Parameters
    ----------
    values : settings that replace those of the environment. Each is named as its variable, in lower case and
        without `GRAPHMDL_`: `neo4j_uri`, `neo4j_username`, `neo4j_password`, `redis_url`, `home`, and so on.

    Examples
    --------
    >>> graphmdl_service.Settings(neo4j_database="shop").neo4j_database
    'shop'
    """

    model_config = SettingsConfigDict(env_prefix="GRAPHMDL_", env_ignore_empty=True, frozen=True)

    neo4j_uri: str | None = Field(None, validation_alias="neo4j_uri")
    neo4j_username: str = Field("neo4j", validation_alias="neo4j_username")
    neo4j_password: SecretStr | None = Field(None, validation_alias="neo4j_password")
    neo4j_database: str | None = Field(None, validation_alias="neo4j_database")
    redis_url: SecretStr | None = None
    webhook_url: SecretStr | None = None
    api_url: str | None = None
    api_host: str = LOOPBACK
    api_port: int | None = Field(None, ge=1, le=65535)
    api_token: SecretStr | None = None
    max_upload: ByteSize = Field(ByteSize(256 << 20), gt=0)
    home: Folder = Field(default_factory=lambda: platformdirs.user_data_path("graphmdl"))
    cache: Folder = Field(default_factory=lambda: platformdirs.user_cache_path("graphmdl"))
    neo4j_version: str | None = None
    neo4j_heap: Size | None = None
    neo4j_page_cache: Size | None = None
    # How long a run's worker may be silent before the run is handed to another.
    lease_seconds: float = Field(30, ge=1, le=86400)

    def __init__(self, **values: Any) -> None:
        try:
            super().__init__(**values)
        except ValidationError as error:
            # Pydantic's own message would repeat the value, which may be a secret.
            fault = error.errors()[0]
            name = str(fault["loc"][0])
            prefix = "" if name in ("neo4j_uri", "neo4j_password") else "GRAPHMDL_"
            raise InputError(
                f"{prefix}{name.upper()}: {fault['msg'].removeprefix('Value error, ')}"
            ) from None

    @field_validator("neo4j_uri")
    @classmethod
    def _check_neo4j_uri(cls, uri: str | None) -> str | None:
        if uri is not None:
            _check_neo4j_address(uri, "NEO4J_")
        return uri

    @field_validator("redis_url")
    @classmethod
    def _check_redis_url(cls, url: SecretStr | None) -> SecretStr | None:
        if url is not None and not _is_address(url.get_secret_value(), {"redis", "rediss"}):
            raise ValueError("expected an address such as redis://:PASSWORD@HOST:6379/0")
        return url

    @field_validator("webhook_url")
    @classmethod
    def _check_webhook_url(cls, url: SecretStr | None) -> SecretStr | None:
        if url is not None and not _is_address(url.get_secret_value(), {"http", "https"}):
            raise ValueError("expected an address such as https://HOST/PATH")
        return url

    @property
    def state_file(self) -> Path:
        return self.home / "stack.json"

    def state(self) -> StackState:
        """The local stack's ports and secrets, read afresh since `up` may change them."""
        try:
            state = StackState.model_validate_json(self.state_file.read_bytes())
        except FileNotFoundError:
            raise GraphMDLError(f"there is no local stack in {self.home}: run `graphmdl up`") from None
        except ValidationError:
            raise GraphMDLError(f"{self.state_file} is damaged, or comes from a newer GraphMDL") from None
        if state.format > STATE_FORMAT:
            raise GraphMDLError(f"{self.state_file} comes from a newer GraphMDL: upgrade to use it")
        return state

    def neo4j(self) -> Neo4jAccess:
        """The database to use. Its address and login come from one source, so no password goes astray."""
        if not self.neo4j_uri:
            return self._local_neo4j()
        password = self.neo4j_password.get_secret_value() if self.neo4j_password else None
        given = Neo4jAccess(self.neo4j_uri, self.neo4j_username, password, self.neo4j_database)
        with suppress(GraphMDLError, OSError):
            if (local := self._local_neo4j()).server == given.server:
                return replace(given, database=given.database or local.database, folder=local.folder)
        return given

    def sources(self) -> dict[str, Neo4jAccess]:
        """The servers of GRAPHMDL_SOURCE_NAME_URI, by lower-case name. Each has a login of its own."""
        given = {name.upper(): value for name, value in os.environ.items() if value}
        sources = {}
        for found in filter(None, map(re.compile("(GRAPHMDL_SOURCE_(.+)_)URI").fullmatch, sorted(given))):
            prefix, uri = found[1], given[found[0]]
            try:
                _check_neo4j_address(uri, prefix)
            except ValueError as error:
                raise InputError(f"{found[0]}: {error}") from None
            login = given.get(f"{prefix}USERNAME", "neo4j"), given.get(f"{prefix}PASSWORD")
            sources[found[2].lower()] = Neo4jAccess(uri, *login, given.get(f"{prefix}DATABASE"))
        return sources

    def broker_url(self) -> str:
        """Redis's address, with its password: not for logs."""
        if self.redis_url:
            return self.redis_url.get_secret_value()
        port = self._local_port("redis", "GRAPHMDL_REDIS_URL")
        state, wanted = self.state(), self.neo4j()
        if wanted.location not in (state.serves, state.serves_as_home):
            fault = f"were started for the Neo4j at {state.serves}, not {wanted.location}"
        elif state.security < wanted.security:
            fault = f"reach Neo4j less securely than {wanted.uri} does"
        else:
            return f"redis://:{state.redis_password}@{LOOPBACK}:{port}/0"
        raise GraphMDLError(f"the local workers {fault}: run `graphmdl up` with the present settings")

    def api_address(self) -> str:
        """The URL at which users reach the API."""
        if self.api_url:
            return self.api_url.rstrip("/")
        host = LOOPBACK if self.api_host in ("0.0.0.0", "::") else self.api_host
        port = self.api_port or self._local_port("api", "GRAPHMDL_API_URL")
        return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"

    def token(self) -> str:
        """The token that the API of this installation asks for."""
        return self.api_token.get_secret_value() if self.api_token else self.state().api_token

    def environment(self) -> dict[str, str]:
        """The variables that give another process these settings."""
        return {
            str(Settings.model_fields[name].validation_alias or f"graphmdl_{name}").upper(): (
                value.get_secret_value() if isinstance(value, SecretStr) else str(value)
            )
            for name, value in self
            if value is not None
        }

    def _local_neo4j(self) -> Neo4jAccess:
        uri = f"bolt://{LOOPBACK}:{self._local_port('neo4j', 'NEO4J_URI')}"
        return Neo4jAccess(uri, "neo4j", self.state().neo4j_password, "neo4j", self.home / "neo4j")

    def _local_port(self, service: str, variable: str) -> int:
        if not self.state_file.exists() or (port := self.state().ports.get(service)) is None:
            raise GraphMDLError(
                f"there is no local stack in {self.home}: run `graphmdl up`, or set {variable}"
            )
        return port
