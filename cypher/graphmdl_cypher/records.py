"""What is stored about graphs, runs and results, as plain typed values."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from typing import Any, Literal, NamedTuple, get_args

from graphmdl.errors import InputError
from graphmdl.model.view import View
from graphmdl.options import Matcher, MiningOptions, fields_among
from graphmdl.spelling import option
from graphmdl_cypher.matching import Scope

Status = Literal["queued", "running", "finished", "unchanged", "failed", "cancelled"]
Stop = Literal["cancel", "publish"]

MOST_STARTS = 256
KEPT_RESULTS, MOST_KEPT = 10, 10_000  # Of a schedule.
_INPUTS = ("candidates", "against")  # The fields of a request that may be large.


@dataclass(frozen=True)
class StoredGraph:
    name: str
    attached: bool
    directed: bool
    view: View  # The default of its runs.
    key: str | None  # Attached: the property that names its nodes.
    server: str | None  # Attached: the read-only server that holds its nodes, unless our own Neo4j does.
    version: str | None  # Loaded: the `_mdl_version` of its nodes.
    vertices: int | None  # As loaded; for attached data, as last mined.
    edges: int | None
    current_run: str | None
    ratio: float | None
    is_outdated: bool  # It was loaded anew since its current result, which describes an earlier version.
    stopped_early: bool  # The search for its current result was cut short.
    violations: int | None  # The statements that were broken at its current result, if that was checked.
    new_violations: int | None  # Those of them with a case that the check before had not found.

    def scope(self, view: View) -> Scope:
        return Scope(None if self.attached else self.name, self.attached, view)


@dataclass(frozen=True)
class RunRequest:
    """All that a run is asked to do. It travels from the command line, HTTP or Python to the worker.

    `options` steers the search. What `view` leaves open is as the graph was loaded or attached.
    `link` writes MDL_COVERS to attached nodes too. `starts` is the number of searches, of which the best is
    published. `previous` starts from the current result.

    `candidates` are patterns to select among, in place of growing: a gSpan file, graphs or `Pattern`s. Since
    a worker cannot read the caller's files, the client packs them as JSON before it stores the request.
    `matcher` says who finds their embeddings: by default, Cypher.

    `against` pins the schema that the graph is held to: a `Schema`, its JSON or its file. The client stores
    the JSON, so a later change of the file has no effect.
    """

    options: MiningOptions = field(default_factory=MiningOptions)
    view: View = field(default_factory=View)
    link: bool = False
    starts: int = 1
    previous: bool = False
    candidates: Any = None
    matcher: Matcher | None = None
    against: Any = None

    def __post_init__(self) -> None:
        if not 1 <= self.starts <= MOST_STARTS:
            raise InputError(f"{option('starts')} must be from 1 to {MOST_STARTS}")
        self.options.check_search(self.candidates is not None, self.previous)
        if self.starts > 1 and self.selects:
            raise InputError(f"{option('starts')} is for growing: a selection has one outcome")
        if self.matcher not in (None, *get_args(Matcher)):
            raise InputError(f"{option('matcher')} must be one of {', '.join(get_args(Matcher))}")

    @classmethod
    def of(cls, options: MiningOptions | None, view: View | None, **keywords: Any) -> "RunRequest":
        """From keywords that name fields of this class, of `MiningOptions` or of `View`."""
        searching, viewing = fields_among(MiningOptions, keywords), fields_among(View, keywords)
        own = {name: value for name, value in keywords.items() if name not in searching | viewing}
        return cls(
            replace(options or MiningOptions(), **searching), replace(view or View(), **viewing), **own
        )

    @property
    def selects(self) -> bool:
        return self.candidates is not None or self.options.min_support is not None

    def stored(self) -> dict[str, str]:
        """The properties of a run's or a schedule's node. Listings skip `inputs`, which may be large."""
        given = vars(self) | {"options": asdict(self.options), "view": asdict(self.view)}
        inputs = {name: value for name in _INPUTS if (value := given.pop(name)) is not None}
        return {"request": json.dumps(given), "inputs": json.dumps(inputs)}

    @classmethod
    def of_stored(cls, request: str, inputs: str = "{}") -> "RunRequest":
        given = json.loads(request) | json.loads(inputs)
        return cls(**given | {"options": MiningOptions(**given["options"]), "view": View(**given["view"])})


@dataclass(frozen=True)
class Run:
    id: str
    graph: str
    status: Status
    options: MiningOptions
    view: View
    starts: int
    attempts: int
    queued_at: datetime
    started_at: datetime | None
    finished_at: datetime | None
    phase: str | None  # While it runs.
    detail: str | None
    ratio: float | None  # The best so far, and then the result's.
    stop: Stop | None  # What it was asked to do, if to stop.
    error: str | None
    is_bad_input: bool  # It failed for what it was asked, such as a label that the graph lacks.
    seconds: dict[str, float]  # Of each phase.
    is_lost: bool  # Running, but its worker has fallen silent.
    has_result: bool  # Finished, and its result has not been deleted since.
    schedule: str | None  # The one that queued it.
    same_as: str | None  # Unchanged: the run whose result still holds.
    diff_since: str | None  # The run that its stored diff compares with.
    stopped_early: bool  # A time limit or a user cut its search short, so its result may be poor.
    new_violations: int  # The statements with a case that the check before had not found.

    @property
    def is_over(self) -> bool:
        return self.status not in ("queued", "running")


@dataclass(frozen=True)
class Schedule:
    id: str
    graph: str
    when: str  # In words: either `cron` and `timezone`, or `every`.
    cron: str | None
    timezone: str | None
    every: int | None  # Seconds.
    keep: int  # Results.
    options: MiningOptions
    view: View
    link: bool
    starts: int
    is_pinned: bool  # Its runs check against a schema of its own, and not against the one before.
    created_at: datetime
    next_at: datetime
    last_run: str | None
    last_status: Status | None


@dataclass(frozen=True)
class CodeTable:
    graph: str
    run: str
    is_current: bool
    is_outdated: bool  # The graph was loaded anew since, so this describes an earlier version.
    stopped_early: bool  # The search was cut short.
    ratio: float
    total_bits: float
    model_bits: float
    data_bits: float
    baseline_bits: float
    vertices: int
    edges: int
    patterns: int
    shapes: int
    embeddings: int
    ports: int
    directed: bool
    view: View
    content_hash: str  # Of the graph in this view.


@dataclass(frozen=True)
class StoredPort:
    vertex: int
    usage: int
    bits: float


@dataclass(frozen=True)
class StoredPattern:
    key: str
    shape: str
    vertices: list[list[str]]
    edges: list[tuple[int, int, str]]
    usage: int
    code_bits: float
    ports: list[StoredPort]
    cypher: str


@dataclass(frozen=True)
class StoredShape:
    key: str
    description: str
    share: float
    usage: int
    vertices: list[list[str]]
    edges: list[tuple[int, int, str]]
    repeats: list[tuple[int, int]]
    patterns: list[str]
    cypher: str
    one_of: list[list[str]]  # For each vertex, the kinds that it is one of, if there is a choice.


@dataclass(frozen=True)
class Embedding:
    pattern: str
    vertices: list[str]  # The user's ids, in the order of the pattern's vertices.
    is_current: bool  # Whether those nodes are there now, and still match the pattern.


@dataclass(frozen=True)
class Inspection:
    """What a run's check found. Each violation is an entry of `graphmdl check --json`."""

    violations: Sequence[Mapping[str, Any]]  # Each also says, as `new`, how many of its cases are new.
    new: Sequence[Mapping[str, Any]]  # The same violations, with their new cases alone.
    failures: Mapping[str, Any]  # Every case, even a tolerated one. The next check takes them as known.


class Hashes(NamedTuple):
    """They tell whether two readings of a graph are the same."""

    content: str  # Of its ids, labels and edges.
    properties: str
