"""The labels of atoms and bonds, by which molecules are told from other graphs."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from graphmdl.insight.degrees import DEGREE
from graphmdl.model.graph import Graph, Labels

_SYMBOLS = """
    H He Li Be B C N O F Ne Na Mg Al Si P S Cl Ar K Ca Sc Ti V Cr Mn Fe Co Ni Cu Zn Ga Ge As Se Br Kr
    Rb Sr Y Zr Nb Mo Tc Ru Rh Pd Ag Cd In Sn Sb Te I Xe Cs Ba La Ce Pr Nd Pm Sm Eu Gd Tb Dy Ho Er Tm Yb Lu
    Hf Ta W Re Os Ir Pt Au Hg Tl Pb Bi Po At Rn Fr Ra Ac Th Pa U Np Pu Am Cm Bk Cf Es Fm Md No Lr
    Rf Db Sg Bh Hs Mt Ds Rg Cn Nh Fl Mc Lv Ts Og
"""
ATOMIC_NUMBERS = {symbol: number for number, symbol in enumerate(["*", *_SYMBOLS.split()])}
_CHARGE = re.compile(r"charge([+-][1-9][0-9]?)")


class AtomKind(NamedTuple):
    """What a vertex's labels say about an atom. What they leave open is blank, false or 0."""

    element: str
    is_aromatic: bool
    charge: int
    degree: int | None = None

    @property
    def symbol(self) -> str:
        """As SMILES has it: in lower case if aromatic, and a star for any element."""
        return self.element.lower() if self.is_aromatic else self.element or "*"

    @property
    def charge_sign(self) -> str:
        return {0: "", 1: "+", -1: "-"}.get(self.charge, f"{self.charge:+}")


class Bond(NamedTuple):
    name: str
    sign: str  # In SMARTS.
    order: float


SINGLE, AROMATIC = Bond("single", "-", 1), Bond("aromatic", ":", 1.5)
DATIVE = Bond("dative", "!-!=!#!:!$", 1)  # An edge has no direction, and RDKit cannot match "->,<-".
_NUMBERED = SINGLE, Bond("double", "=", 2), Bond("triple", "#", 3), Bond("quadruple", "$", 4), AROMATIC

# By edge label: its name, and each way in which RDKit spells a bond's type or order.
BONDS = {
    label: bond
    for bond in (*_NUMBERED, DATIVE)
    for label in (bond.name, bond.name.title(), bond.name.upper())
}
BONDS |= {label: bond for bond in _NUMBERED for label in (str(bond.order), str(float(bond.order)))}
BONDS["12"] = AROMATIC  # The number of `BondType.AROMATIC`.


@lru_cache(maxsize=1024)
def atom_kind(labels: Labels) -> AtomKind | None:
    """None unless the labels are at most one element, one charge and one degree."""
    charges = [int(found[1]) for label in labels if (found := _CHARGE.fullmatch(label))]
    symbols = [label for label in labels if label in ATOMIC_NUMBERS or _is_aromatic(label)]
    degrees = [int(found[1]) for label in labels if (found := DEGREE.fullmatch(label))]
    counts = len(charges), len(symbols), len(degrees)
    if max(counts) > 1 or sum(counts) < len(labels):
        return None
    symbol = "".join(symbols)
    return AtomKind(symbol.title(), symbol.islower(), sum(charges), *degrees)


def _is_aromatic(label: str) -> bool:
    return label.islower() and label.title() in ATOMIC_NUMBERS


def is_molecular(directed: bool, label_sets: Sequence[Labels], edge_labels: Iterable[str]) -> bool:
    """Whether all labels are those of atoms and bonds, with carbon among them."""
    return (
        not directed
        and all(label in BONDS for label in edge_labels)
        and all(map(atom_kind, label_sets))
        and any("C" in labels or "c" in labels for labels in label_sets)
    )


def holds_molecules(graph: Graph) -> bool:
    return is_molecular(graph.directed, graph.labels.values, graph.edge_labels.values)


def has_aromatic_bonds(edge_labels: Iterable[str]) -> bool:
    return any(BONDS[label] == AROMATIC for label in edge_labels)
