"""A pattern or shape as text: a title, one line, or an indented outline."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from graphmdl.insight.smiles import formula_of
from graphmdl.insight.wording import ANY, arrow, listed, name_of_labels, repeated
from graphmdl.model.pattern import Pattern

_TITLE_NAMES = 5


class Step(NamedTuple):
    """The edges between two vertices, as they are met on a walk from the root."""

    to: int
    forward: list[str]  # Their labels.
    backward: list[str]
    is_new: bool  # Whether the walk first reaches `to` by this step.

    @property
    def labels(self) -> str:
        """Such as `DIRECTED`, `incoming ACTED_IN` or `KNOWS, both ways`."""
        if self.forward == self.backward:
            return ", ".join(filter(None, [*self.forward, "both ways"]))
        labels = self.forward + [f"incoming {label}".strip() for label in self.backward]
        return labels[0] if len(labels) == 1 else ", ".join(label or "edge" for label in labels)


class Branch(NamedTuple):
    """One edge as a line of the outline."""

    depth: int
    start: int
    label: str
    forward: bool
    end: int
    words: str  # Such as `-[OCCURRED_AT]-> Location`.

    @property
    def edge(self) -> tuple[int, int, str]:
        return (self.start, self.end, self.label) if self.forward else (self.end, self.start, self.label)


class Outline:
    """A pattern as a tree that hangs from its most connected vertex."""

    def __init__(self, pattern: Pattern, names: Sequence[str] | None = None, molecular: bool = False) -> None:
        self.pattern, self.molecular = pattern, molecular
        self.names = names or [name_of_labels(labels) for labels in pattern.vertices]

    @cached_property
    def description(self) -> str:
        """A sentence, or a formula where there is one."""
        if self._formula:
            return self._formula
        clauses: list[str] = []
        for vertex, steps in self._tree.items():
            subject = f"the {self._distinct[vertex]}" if clauses else self._introduced(vertex)
            if steps:
                clauses.append(f"{subject} with {listed([self._phrase(vertex, step) for step in steps])}")
        return "; ".join(clauses) or self._introduced(0)

    @property
    def title(self) -> str:
        """A few words, for where the description has no room."""
        if self._formula:
            return self._formula
        words = list(dict.fromkeys(self.names[v] for v in self._tree if self.names[v] != ANY))
        words.sort(key=lambda word: word.startswith("("))  # An inferred kind says less than a label.
        if len(words) < 2 or len(self.pattern.edges) == 1:
            words += dict.fromkeys(label for _, _, label in self.pattern.edges if label)
        return ", ".join(words[:_TITLE_NAMES] or [ANY]) + ", ..." * (len(words) > _TITLE_NAMES)

    @property
    def lines(self) -> list[str]:
        """The root, then a line for each edge, indented below the vertex that it is read from."""
        if self._formula:
            return [self._formula]
        below = (f"  {'    ' * branch.depth}{branch.words}" for branch in self.branches)
        return [self._distinct[next(iter(self._tree))], *below]

    @cached_property
    def branches(self) -> list[Branch]:
        return list(self._branches_below(next(iter(self._tree)), 0, set()))

    @property
    def roles(self) -> dict[int, tuple[str, str]]:
        """In reading order, each vertex's name and the labels of the edges that lead to it."""
        ways = {step.to: step.labels for steps in self._tree.values() for step in steps if step.is_new}
        return {vertex: (name, ways.get(vertex, "")) for vertex, name in self._distinct.items()}

    @property
    def has_repeats(self) -> bool:
        """Whether some vertex has two edges that look alike from there."""
        ends = [(a, label, True, self.names[b]) for a, b, label in self.pattern.edges]
        ends += [(b, label, False, self.names[a]) for a, b, label in self.pattern.edges]
        return len(set(ends)) < len(ends)

    @cached_property
    def _formula(self) -> str:
        """SMILES for a part of a molecule, and a short form for the simplest other undirected patterns."""
        edges, count = self.pattern.edges, len(self.names)
        if self.molecular:
            return formula_of(self.pattern)
        pairs = {frozenset(edge[:2]) for edge in edges if edge[0] != edge[1]}
        if self.pattern.directed or not edges or len(pairs) < len(edges):
            return ""
        degrees, is_tree = Counter(vertex for pair in pairs for vertex in pair), len(edges) < count
        most = max(degrees.values())
        if count > 2 and len(set(self.names)) == len({label for _, _, label in edges}) == 1:
            forms = {
                "path": is_tree and most == 2,
                "star": is_tree and most == count - 1,
                "ring": most == 2,
                "clique": 2 * len(edges) == count * (count - 1),
            }
            vertices = repeated(self.names[0], count) + (f" ({edges[0][2]})" if edges[0][2] else "")
            if form := next((form for form, holds in forms.items() if holds), None):
                return f"a {form} of {vertices}"
            return f"{vertices}, joined as {' '.join(f'{a + 1}-{b + 1}' for a, b, _ in edges)}"
        return self._path(min(v for v in degrees if degrees[v] == 1)) if is_tree and most <= 2 else ""

    def _path(self, vertex: int) -> str:
        words, edges = [self.names[vertex]], set(self.pattern.edges)
        while edges:
            edge = next(edge for edge in edges if vertex in edge[:2])
            edges.remove(edge)
            vertex = edge[0] + edge[1] - vertex
            words += [arrow(edge[2], directed=False), self.names[vertex]]
        return " ".join(words)

    def _branches_below(self, vertex: int, depth: int, named: set[int]) -> Iterator[Branch]:
        named.add(vertex)
        for step in self._tree[vertex]:
            ways = [(label, True) for label in step.forward] + [(label, False) for label in step.backward]
            for label, forward in ways:
                name = "the same " * (step.to in named) + self._distinct[step.to]
                name = "itself" if step.to == vertex else name
                words = f"{arrow(label, self.pattern.directed, forward)} {name}"
                named.add(step.to)
                yield Branch(depth, vertex, label, forward, step.to, words)
            if step.is_new:
                yield from self._branches_below(step.to, depth + 1, named)

    def _phrase(self, vertex: int, step: Step) -> str:
        return self._reached(vertex, step) + (f" ({step.labels})" if step.labels else "")

    def _reached(self, vertex: int, step: Step) -> str:
        if step.is_new:
            return self._introduced(step.to)
        return "itself" if step.to == vertex else f"the {self._distinct[step.to]}"

    def _introduced(self, vertex: int) -> str:
        return repeated(self._distinct[vertex])

    @cached_property
    def _tree(self) -> dict[int, list[Step]]:
        """Each vertex's steps, breadth first."""
        around: list[dict[int, tuple[list[str], list[str]]]] = [{} for _ in self.names]
        for source, target, label in self.pattern.edges:
            around[source].setdefault(target, ([], []))[0].append(label)
            if source != target:
                around[target].setdefault(source, ([], []))[self.pattern.directed].append(label)
        sources = {source for source, _, _ in self.pattern.edges}
        root = max(range(len(around)), key=lambda v: (len(around[v]), v in sources))
        tree: dict[int, list[Step]] = {root: []}
        queue = [root]
        for vertex in queue:
            for other, ways in sorted(around[vertex].items(), key=lambda to: (len(around[to[0]]), to[1])):
                if all(step.to != vertex for step in tree.get(other, ())):
                    tree[vertex].append(Step(other, *ways, is_new=other not in tree))
                    if other not in tree:
                        tree[other] = []
                        queue.append(other)
        return tree

    @cached_property
    def _distinct(self) -> dict[int, str]:
        """Each vertex's name with its number, if it has one, in reading order."""
        return {v: self.names[v] + (f" #{self.numbers[v]}" if v in self.numbers else "") for v in self._tree}

    @cached_property
    def numbers(self) -> dict[int, int]:
        """Vertices are numbered where the text refers back to one of several that have one name."""
        returned_to = {step.to for steps in self._tree.values() for step in steps if not step.is_new}
        returned_to |= {
            s.to for steps in self._tree.values() for s in steps if len(s.forward + s.backward) > 1
        }
        returned_to |= {vertex for vertex, steps in list(self._tree.items())[1:] if steps}
        namesakes = Counter(self.names)
        numbered = {self.names[vertex] for vertex in returned_to if namesakes[self.names[vertex]] > 1}
        seen, numbers = Counter[str](), {}
        for vertex in (vertex for vertex in self._tree if self.names[vertex] in numbered):
            seen[self.names[vertex]] += 1
            numbers[vertex] = seen[self.names[vertex]]
        return numbers
