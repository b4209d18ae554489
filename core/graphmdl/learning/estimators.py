"""The classifier and a transformer, for scikit-learn.

`X` is a list of NetworkX graphs, of `Graph`s, or of RDKit's molecules or SMILES; or one collection.
"""

import warnings
from numbers import Integral
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from graphmdl.arrays import Floats, Int32s
from graphmdl.errors import InputError
from graphmdl.formats.combining import with_direction
from graphmdl.formats.member_names import written_order
from graphmdl.learning.classifier import Classifier, cover_anew
from graphmdl.learning.explanation import Explanation, explain
from graphmdl.learning.features import chosen_patterns, count_table, feature_names
from graphmdl.learning.known_labels import KnownLabels
from graphmdl.learning.numbering import canonically_numbered
from graphmdl.learning.samples import Reader, in_member_order
from graphmdl.learning.tables import find_tables
from graphmdl.model.graph import Graph
from graphmdl.model.pattern import Pattern
from graphmdl.options import MiningOptions, Watch

try:
    from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_is_fitted, column_or_1d

    from graphmdl.learning.calibration import Calibration
except ImportError:
    raise InputError("the estimators need scikit-learn: install graphmdl[learn]") from None


class _GraphEstimator(BaseEstimator):  # type: ignore[misc]
    def __init__(
        self,
        *,
        min_support: str | float | None = None,
        max_vertices: int | None = None,
        vertex_label: str | None = None,
        edge_label: str | None = None,
        seed: int = 0,
        jobs: int | None = None,
    ) -> None:
        self.min_support, self.max_vertices = min_support, max_vertices
        self.vertex_label, self.edge_label = vertex_label, edge_label
        self.seed, self.jobs = seed, jobs

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array, tags.input_tags.one_d_array = False, True
        return tags

    def _options(self) -> MiningOptions:
        return MiningOptions(
            self.seed, self.jobs, max_vertices=self.max_vertices, min_support=self.min_support
        )

    def _training_graphs(self, X: Any) -> Graph:
        self._reader = Reader(self.vertex_label, self.edge_label).settled_on(X)
        graph = self._reader.read(X)
        self._known, self._directed = KnownLabels.of(graph), graph.directed
        return graph

    def _new_graphs(self, X: Any) -> Graph:
        check_is_fitted(self)
        graph = with_direction(self._reader.read(X), self._directed)
        if warning := self._known.warning(graph):
            warnings.warn(warning, stacklevel=3)
        return graph


class GraphMDLClassifier(ClassifierMixin, _GraphEstimator):  # type: ignore[misc]
    """Gives a graph the class whose code table describes it in the fewest bits.

    Parameters
    ----------
    min_support : such as "20%", 0.2 or 85, of each class's graphs. Select among frequent subgraphs, in place
        of growing patterns.
    max_vertices : of a pattern; 64 by default.
    published : a class's table holds only its own patterns, and only the data's bits count.
    vertex_label, edge_label : the attributes of NetworkX graphs that hold labels; "" for none. By default
        `fit` picks them, and later graphs are read in the same way.
    seed : the same seed gives the same tables.
    jobs : threads; all cores by default.

    Attributes
    ----------
    classes_ : the classes, sorted.
    tables_ : the `ClassTable` of each, by class.

    Examples
    --------
    >>> X, y = graphmdl.read_classes("examples/molecules.csv")
    >>> graphmdl.GraphMDLClassifier().fit(X, y).predict(["CCCCCC(=O)O"]).tolist()
    ['acid']
    """

    def __init__(
        self,
        *,
        min_support: str | float | None = None,
        max_vertices: int | None = None,
        published: bool = False,
        vertex_label: str | None = None,
        edge_label: str | None = None,
        seed: int = 0,
        jobs: int | None = None,
    ) -> None:
        super().__init__(
            min_support=min_support,
            max_vertices=max_vertices,
            vertex_label=vertex_label,
            edge_label=edge_label,
            seed=seed,
            jobs=jobs,
        )
        self.published = published

    def fit(self, X: Any, y: Any) -> Self:
        graph, given = self._training_graphs(X), column_or_1d(y, warn=True)
        check_classification_targets(given)
        member_classes = in_member_order(graph, given)
        self._classifier = Classifier.learn(graph, member_classes, self._options(), self.published)
        self.classes_ = self._classifier.classes
        self.tables_ = dict(zip(self.classes_.tolist(), self._classifier.tables, strict=True))
        truth = self.classes_.searchsorted(member_classes)
        self._calibration = Calibration(graph, truth, self._options(), self.published)
        return self

    def bits(self, X: Any) -> Floats:
        """Description lengths: a row for each graph, and a column for each of `classes_`."""
        graph = self._new_graphs(X)
        return self._classifier.bits(graph, self.jobs)[written_order(graph)]

    def predict(self, X: Any) -> NDArray[Any]:
        bits = self.bits(X)
        return self._classifier.best(bits)

    def predict_proba(self, X: Any) -> Floats:
        """Calibrated probabilities: a row for each graph, and a column for each of `classes_`.

        The first call cross-validates on the training graphs, to learn what a margin in bits is worth.
        Where a margin says little, the likeliest class may be the commonest, and not that of `predict`.
        """
        bits = self.bits(X)
        return self._calibration.probabilities(bits)

    def decision_function(self, X: Any) -> Floats:
        """With two classes, the bits that the second saves over the first. With more, minus `bits`."""
        bits = self.bits(X)
        return bits[:, 0] - bits[:, 1] if len(self.classes_) == 2 else -bits

    def explain(self, graph: Any) -> Explanation:
        """One graph's cover and bits under each class's table."""
        read = self._new_graphs([graph] if isinstance(graph, str) else graph)
        return explain(self._classifier, read, self.jobs)


class PatternCounts(TransformerMixin, _GraphEstimator):  # type: ignore[misc]
    """Turns a graph into the number of times that it contains each of a few patterns.

    Parameters
    ----------
    counting : "containment" counts all embeddings, up to 100, of patterns that are chosen as features, with
        the help of `y` if it is given. "cover" counts how often the graph's cover uses each pattern of one
        code table.
    max_features : the most patterns that are chosen, by containment.
    degrees : whether such a pattern may fix how many edges its vertices have, by labels like `degree=2`.
    min_support, max_vertices, vertex_label, edge_label, seed, jobs : as for `GraphMDLClassifier`.

    Attributes
    ----------
    patterns_ : the `Pattern` of each column.

    Examples
    --------
    >>> X, y = graphmdl.read_classes("examples/molecules.csv")
    >>> graphmdl.PatternCounts(max_features=4).fit_transform(X, y).shape
    (20, 4)
    """

    patterns_: list[Pattern]
    _names: list[str]

    def __init__(
        self,
        *,
        counting: Literal["containment", "cover"] = "containment",
        max_features: int = 1024,
        degrees: bool = True,
        min_support: str | float | None = None,
        max_vertices: int | None = None,
        vertex_label: str | None = None,
        edge_label: str | None = None,
        seed: int = 0,
        jobs: int | None = None,
    ) -> None:
        super().__init__(
            min_support=min_support,
            max_vertices=max_vertices,
            vertex_label=vertex_label,
            edge_label=edge_label,
            seed=seed,
            jobs=jobs,
        )
        self.counting, self.max_features, self.degrees = counting, max_features, degrees

    def fit(self, X: Any, y: Any = None) -> Self:
        """`y` may hold a class or a quantity for each graph. Several targets are ignored."""
        if self.counting not in ("containment", "cover"):
            raise InputError(f"counting is 'containment' or 'cover', not {self.counting!r}")
        if not isinstance(self.max_features, Integral) or self.max_features < 1:
            raise InputError(f"max_features is a whole number from 1 on, not {self.max_features!r}")
        graph = canonically_numbered(self._training_graphs(X))
        if self.counting == "cover":
            [found] = find_tables([graph], self._options(), Watch())
            covered, table = cover_anew(graph, found, self.jobs)
            self.patterns_ = table + sorted(pattern for pattern in covered.cover if pattern.is_singleton)
        else:
            is_one_target = y is not None and np.size(y) == len(y)
            target = in_member_order(graph, np.ravel(y)) if is_one_target else None
            self.patterns_ = chosen_patterns(graph, target, self.max_features, self.degrees, self._options())
        self._names = feature_names(self.patterns_, graph)
        return self

    def transform(self, X: Any) -> Int32s:
        graph = self._new_graphs(X)
        counts = (
            self._uses(graph) if self.counting == "cover" else count_table(graph, self.patterns_, self.jobs)
        )
        return counts[written_order(graph)]

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[Any]:
        """The patterns as formulas, or in words."""
        check_is_fitted(self)
        return np.array(self._names, object)

    def _uses(self, graph: Graph) -> Int32s:
        table = [pattern for pattern in self.patterns_ if not pattern.is_singleton]
        covered, _ = cover_anew(canonically_numbered(graph), table, self.jobs)
        counts = np.zeros((graph.member_count, len(self.patterns_)), np.int32)
        for column, pattern in enumerate(self.patterns_):
            if pattern in covered.cover:
                counts[:, column] = np.bincount(covered.owners(pattern), minlength=len(counts))
        return counts
