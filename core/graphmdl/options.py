"""The settings of a run, and the means to follow and stop it. Quick to import."""

import math
import numbers
import os
import re
import threading
import time
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, fields
from fractions import Fraction
from typing import Any, Literal, NamedTuple, cast, get_args

from graphmdl.errors import InputError
from graphmdl.spelling import option

Start = Literal["both", "singletons", "labelled"]
Matcher = Literal["cypher", "memory"]

SINGLE_GRAPH_VERTICES, COLLECTION_VERTICES, MOST_GROWN_VERTICES = 16, 64, 256
MAX_CANDIDATES = 100_000
_WHOLE_NUMBERS, _SECONDS = ("seed", "jobs", "max_vertices", "max_candidates"), ("time_limit", "improve_for")


@dataclass(frozen=True)
class MiningOptions:
    """The settings of a search, as one record that can be sent to workers and stored with a result.

    Parameters
    ----------
    seed, jobs, time_limit, improve_for, max_vertices, start, min_support, max_candidates,
        chance : as for `mine`.

    Examples
    --------
    >>> graphmdl.MiningOptions(**summary.run["options"]) == graphmdl.MiningOptions(seed=0)
    True
    """

    seed: int = 0
    jobs: int | None = None
    time_limit: float | None = None
    improve_for: float = 0.0
    max_vertices: int | None = None
    start: Start = "both"
    min_support: str | int | float | None = None
    max_candidates: int = MAX_CANDIDATES
    chance: bool = False

    def __post_init__(self) -> None:
        self._make_numbers_plain()
        object.__setattr__(self, "chance", bool(self.chance))
        for keyword, holds, rule in (
            ("seed", abs(self.seed) < 1 << 63, "fit in 64 bits"),
            ("jobs", self.jobs is None or self.jobs >= 1, "be at least 1"),
            ("time_limit", 0 <= (self.time_limit or 0) < math.inf, "be 0 seconds or more"),
            ("improve_for", 0 <= self.improve_for < math.inf, "be 0 seconds or more"),
            (
                "max_vertices",
                self.max_vertices is None or 2 <= self.max_vertices <= MOST_GROWN_VERTICES,
                f"be from 2 to {MOST_GROWN_VERTICES}",
            ),
            ("max_candidates", self.max_candidates >= 1, "be at least 1"),
        ):
            if not holds:
                raise InputError(f"{option(keyword)} must {rule}, not {getattr(self, keyword)}")
        require_choice("start", self.start, get_args(Start))
        if self.min_support is not None:
            _parsed_support(self.min_support)

    def check_search(self, has_candidates: bool, has_previous: bool) -> None:
        """Refuse what mixes growing with selection, or two sources of candidates."""
        if has_candidates and self.min_support is not None:
            raise InputError(f"give either {option('candidates')} or {option('min_support')}, not both")
        if (has_candidates or self.min_support is not None) and (has_previous or self.improve_for):
            given = option("previous" if has_previous else "improve_for")
            raise InputError(f"{given} is for growing: a selection tries each candidate once")

    def _make_numbers_plain(self) -> None:
        """NumPy's numbers become Python's, which JSON can hold."""
        for name in (*_WHOLE_NUMBERS, *_SECONDS):
            value, is_whole = getattr(self, name), name in _WHOLE_NUMBERS
            if value is None and getattr(MiningOptions, name) is None:
                continue
            if not isinstance(value, numbers.Real) or (is_whole and value % 1):
                raise InputError(f"{option(name)} must be a {'whole ' * is_whole}number, not {value!r}")
            object.__setattr__(self, name, int(cast(int, value)) if is_whole else float(value))
        if isinstance(self.min_support, float):
            object.__setattr__(self, "min_support", float(self.min_support))
        elif not isinstance(self.min_support, int | None):  # As text, a float32's 0.2 stays 0.2.
            object.__setattr__(self, "min_support", str(self.min_support))

    def most_vertices(self, is_collection: bool) -> int:
        return self.max_vertices or (COLLECTION_VERTICES if is_collection else SINGLE_GRAPH_VERTICES)

    def least_support(self, member_count: int, vertex_count: int) -> int:
        """`min_support` as a count. A share is of the members, or of one graph's vertices, rounded up."""
        total, things = (member_count, "graphs") if member_count > 1 else (vertex_count, "vertices")
        support = _parsed_support(self.min_support)
        least = math.ceil(support * total) if isinstance(support, Fraction) else support
        if least > total:
            raise InputError(
                f"{option('min_support')} asks for a support of {least:,}, "
                f"which is more than the number of {things}, {total:,}"
            )
        return least


def fields_among(record: type[Any], keywords: Mapping[str, Any]) -> dict[str, Any]:
    """Those of the keywords that name a field of a record, such as `MiningOptions`."""
    return {each.name: keywords[each.name] for each in fields(record) if each.name in keywords}


def require_choice(keyword: str, given: object, choices: Collection[str | None]) -> None:
    if given not in choices:
        listed = ", ".join(filter(None, choices))
        raise InputError(f"{option(keyword)} must be one of {listed}, not {given!r}")


def thread_count(jobs: int | None) -> int:
    return jobs or os.cpu_count() or 1


def _parsed_support(given: object) -> int | Fraction:
    """A count, or a share."""
    text = f"{given:.20f}".rstrip("0") if isinstance(given, float) and given < 1e-4 else str(given).strip()
    if re.fullmatch(r"[0-9]{1,18}", text) and int(text):
        return int(text)
    if number := re.fullmatch(r"([0-9]{0,18}\.?[0-9]{1,20}) ?(%?)", text):
        share = Fraction(number[1]) / (100 if number[2] else 1)
        if 0 < share < 1 or (share == 1 and number[2]):
            return share
    raise InputError(
        f"{option('min_support')} is a share such as 20% or 0.2, or a count such as 85, not {str(given)!r}"
    )


class Progress(NamedTuple):
    phase: str
    ratio: float | None = None  # Of the best result so far.
    detail: str = ""


@dataclass
class Watch:
    """Follows a search, and can end it early with the best result so far.

    Parameters
    ----------
    on_progress : called, from any thread, with the `phase`, the best `ratio` so far, and a `detail`.
    stop : a `threading.Event`. Setting it ends the search.
    deadline : when the search ends, on the clock of `time.monotonic`.

    Examples
    --------
    >>> steps = []
    >>> _ = graphmdl.mine("examples/festival.ttl", watch=graphmdl.Watch(steps.append))
    >>> steps[-1].phase
    'verifying'
    """

    on_progress: Callable[[Progress], None] = lambda progress: None
    stop: threading.Event = field(default_factory=threading.Event)
    deadline: float = math.inf

    def limit_to(self, seconds: float | None) -> None:
        if seconds is not None:
            self.deadline = min(self.deadline, time.monotonic() + seconds)

    @property
    def should_stop(self) -> bool:
        return self.stop.is_set() or time.monotonic() >= self.deadline
