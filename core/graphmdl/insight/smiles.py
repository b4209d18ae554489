"""A part of a molecule as one line: a formula to read, and a SMARTS to search with."""

from collections.abc import Sequence
from itertools import count

from graphmdl.errors import InputError
from graphmdl.insight.chemistry import (
    AROMATIC,
    ATOMIC_NUMBERS,
    BONDS,
    DATIVE,
    SINGLE,
    AtomKind,
    atom_kind,
    has_aromatic_bonds,
)
from graphmdl.model.alphabet import Edge
from graphmdl.model.graph import Graph
from graphmdl.model.pattern import Pattern

# These need no brackets, and RDKit tells their aromatic atoms by their case.
_ORGANIC = {"B", "C", "N", "O", "P", "S", "F", "Cl", "Br", "I"}
_ALSO_AROMATIC = {"Si", "As", "Se", "Te"}


def formula_of(pattern: Pattern) -> str:
    """In the notation of SMILES, with a star for any atom. It may have a part of an aromatic ring."""
    kinds = _kinds(pattern)
    for first, second, label in pattern.edges:
        for end in (first, second) if BONDS[label] == AROMATIC else ():
            kinds[end] = kinds[end]._replace(is_aromatic=bool(kinds[end].element))

    def sign(first: int, second: int, label: str) -> str:
        implied = AROMATIC if kinds[first].is_aromatic and kinds[second].is_aromatic else SINGLE
        return "" if BONDS[label] == implied else "~" if BONDS[label] == DATIVE else BONDS[label].sign

    return _line(list(map(_written, kinds)), pattern.edges, [sign(*edge) for edge in pattern.edges])


def smarts_of(pattern: Pattern, graph: Graph | None = None) -> str:
    """The SMARTS that matches exactly the molecules that hold the pattern.

    Give the graph if it was not read from molecules: it may label aromatic atoms like the others.
    """
    kinds = _kinds(pattern)
    if graph is None:
        ends = (kinds[end] for a, b, label in pattern.edges if BONDS[label] == AROMATIC for end in (a, b))
        tells_aromatic = all(kind.is_aromatic or not kind.element for kind in ends)
    else:
        tells_aromatic = not has_aromatic_bonds(graph.edge_labels.values) or any(
            kind.is_aromatic for kind in filter(None, map(atom_kind, graph.labels.values))
        )
    atoms = [_query(kind, tells_aromatic) for kind in kinds]

    def sign(first: int, second: int, label: str) -> str:
        """No sign matches single and aromatic bonds, and an aliphatic atom has no aromatic one."""
        is_aliphatic = atoms[first] in _ORGANIC or atoms[second] in _ORGANIC
        return "" if BONDS[label] == SINGLE and is_aliphatic else BONDS[label].sign

    return _line(atoms, pattern.edges, [sign(*edge) for edge in pattern.edges])


def is_fragment(pattern: Pattern) -> bool:
    """Whether its labels are those of atoms and bonds."""
    has_bonds = all(label in BONDS for _, _, label in pattern.edges)
    return not pattern.directed and has_bonds and all(map(atom_kind, pattern.vertices))


def _kinds(pattern: Pattern) -> list[AtomKind]:
    if not is_fragment(pattern):
        raise InputError("the pattern is no part of a molecule: its labels are not elements and bonds")
    return list(filter(None, map(atom_kind, pattern.vertices)))


def _written(kind: AtomKind) -> str:
    details = kind.charge_sign + ("" if kind.degree is None else f";D{kind.degree}")
    is_bare = not details and (kind.element in _ORGANIC or kind.symbol == "*")
    return kind.symbol if is_bare else f"[{kind.symbol}{details}]"


def _query(kind: AtomKind, tells_aromatic: bool) -> str:
    if tells_aromatic and kind.element in _ORGANIC:
        return _written(kind)
    # Hydrogens are no vertices, but RDKit keeps some as atoms, such as deuterium.
    tests = [f"#{ATOMIC_NUMBERS[kind.element]}" if kind.element else "!#1"]
    if kind.is_aromatic or (tells_aromatic and kind.element in _ALSO_AROMATIC):
        tests.append("a" if kind.is_aromatic else "A")
    tests += [kind.charge_sign, "" if kind.degree is None else f"D{kind.degree}"]
    return f"[{';'.join(filter(None, tests))}]"


def _line(atoms: Sequence[str], bonds: Sequence[Edge], signs: Sequence[str]) -> str:
    """The atoms and the bonds' signs, with branches in brackets and rings closed by digits."""
    around: list[list[tuple[int, int]]] = [[] for _ in atoms]
    for bond, (first, second, _) in enumerate(bonds):
        around[first].append((second, bond))
        around[second].append((first, bond))
    children: dict[int, list[tuple[int, int]]] = {}
    rings: list[list[int]] = [[] for _ in atoms]
    walked, open_rings = set(), dict[int, int]()

    def explore(atom: int) -> int:
        """Return the size of the atom's branch. The largest branch goes last, as the main chain."""
        children[atom], sizes = [], {}
        for other, bond in around[atom]:
            if bond not in walked:
                walked.add(bond)
                if other in children:
                    rings[atom].append(bond)
                    rings[other].append(bond)
                else:
                    children[atom].append((other, bond))
                    sizes[other] = explore(other)
        children[atom].sort(key=lambda child: sizes[child[0]])
        return 1 + sum(sizes.values())

    def write(atom: int) -> str:
        text, taken = atoms[atom], set(open_rings.values())
        for bond in rings[atom]:
            if bond in open_rings:
                digit = open_rings.pop(bond)
                text += signs[bond]
            else:
                digit = open_rings[bond] = next(n for n in count(1) if n not in taken)
                taken.add(digit)
            text += str(digit) if digit < 10 else f"%{digit}" if digit < 100 else f"%({digit})"
        branches = [signs[bond] + write(child) for child, bond in children[atom]]
        return text + "".join(f"({branch})" for branch in branches[:-1]) + "".join(branches[-1:])

    start = min(range(len(atoms)), key=lambda atom: (len(around[atom]), atoms[atom] not in ("C", "c")))
    explore(start)
    return write(start)
