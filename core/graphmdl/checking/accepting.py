"""Known violations, which a user has accepted so that a check fails only on new ones.

    {"format": 1, "accepted": [{"key": "...", "statement": "...", "cases": [[vertex id, ...], ...]}]}

An entry without `cases` accepts every violation of its statement.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphmdl.arrays import Flags
from graphmdl.errors import InputError

FORMAT = 1


class Accepted:
    def __init__(self, document: Mapping[str, Any] | None = None) -> None:
        self._cases: dict[str, Counter[tuple[str, ...]] | None] = {}
        try:
            if document is not None and document["format"] != FORMAT:
                raise InputError(
                    f"the accepted violations have format {document['format']!r}: upgrade graphmdl"
                )
            for entry in document["accepted"] if document is not None else ():
                self._cases[entry["key"]] = Counter(map(tuple, entry["cases"])) if "cases" in entry else None
        except (KeyError, TypeError):
            raise InputError(
                "it is not a list of accepted violations, as `graphmdl check --accept` writes"
            ) from None

    def __contains__(self, key: str) -> bool:
        return key in self._cases

    def is_whole(self, key: str) -> bool:
        return self._cases.get(key, Counter()) is None

    def are_new(self, key: str, cases: NDArray[Any], ids: Sequence[str]) -> Flags:
        """Whether each case of the statement with this key has not been accepted."""
        if not (known := self._cases.get(key)):
            return np.full(len(cases), not self.is_whole(key))
        left, are_new = known.copy(), []
        for case in map(tuple, ids_of(cases, ids)):
            left[case] -= 1
            are_new.append(left[case] < 0)
        return np.array(are_new, bool)


def ids_of(cases: NDArray[Any], ids: Sequence[str]) -> list[list[str]]:
    return [[ids[vertex] for vertex in case] for case in cases.tolist()]
