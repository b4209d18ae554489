"""Skeletal formulas. RDKit places the atoms where it is installed, and Graphviz otherwise."""

import math
from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from typing import NamedTuple

import numpy as np

from graphmdl.arrays import Floats
from graphmdl.drawing import svg
from graphmdl.drawing.diagram import Line, port_stroke
from graphmdl.drawing.layout import POINTS_AN_INCH, Span, lay_out
from graphmdl.insight.chemistry import AROMATIC, ATOMIC_NUMBERS, BONDS, DATIVE, SINGLE, AtomKind, atom_kind
from graphmdl.model.graph import Labels

_BOND, _SHORTEST_BOND, _MARGIN, _LETTER_RADIUS, _GAP = 26, 22, 24, 8.5, 4.4
_LARGEST_RING = 8  # Larger ones are drawn like chains.
_MOST_BONDS = 16  # On one atom. More is no chemistry, and RDKit fails on a valence over 127.
_ELEMENT_COLOURS = {"O": "#d12d2d", "N": "#2456d6", "S": "#a87900", "P": "#b3550f"}
_ELEMENT_COLOURS |= dict.fromkeys(("F", "Cl", "Br", "I"), "#1f8a4c")


class Atom(NamedTuple):
    labels: Labels  # Without an element, it is drawn as a star.
    port_share: float = 0.0
    number: str = ""  # Written beside it.

    @property
    def kind(self) -> AtomKind:
        return atom_kind(self.labels) or AtomKind("", False, 0)


def molecule(atoms: Sequence[Atom], bonds: Sequence[Line], room: float = 310) -> svg.Picture:
    """The more room, the longer the bonds.

    A whole aromatic ring has a circle, and a part of one a dotted line. An aromatic atom that shows neither
    is written in lower case.
    """
    around: list[list[int]] = [[] for _ in atoms]
    for bond in bonds:
        around[bond.source].append(bond.target)
        around[bond.target].append(bond.source)
    suits_rdkit = find_spec("rdkit") and max(map(len, around)) <= _MOST_BONDS
    places = (_rdkit_places if suits_rdkit else _graphviz_places)(atoms, bonds)
    places -= places.min(axis=0)
    places *= min(_BOND + room / 50, max(_SHORTEST_BOND, (room - 2 * _MARGIN) / (places[:, 0].max() or 1)))
    places += _MARGIN
    on_aromatic = {end for bond in bonds if BONDS[bond.label] == AROMATIC for end in bond[:2]}
    symbols = [_symbol(atom.kind, bool(around[v]), v in on_aromatic) for v, atom in enumerate(atoms)]
    parts = [
        svg.element("circle", cx=x, cy=y, r=9.5, fill=svg.PORT_COLOUR[1], **port_stroke(atom.port_share))
        for atom, (x, y) in zip(atoms, places.tolist(), strict=True)
        if atom.port_share
    ]
    parts += _bond_parts(bonds, places, around, list(map(bool, symbols)))
    for index, (atom, (x, y)) in enumerate(zip(atoms, places.tolist(), strict=True)):
        taken, colour = places[around[index]] - places[index], _ELEMENT_COLOURS.get(atom.kind.element)
        if symbols[index]:
            parts.append(svg.text((x, y), symbols[index], fill=colour, font_weight=600))
        if charge := atom.kind.charge:
            sign = f"{abs(charge) if abs(charge) > 1 else ''}{'+' if charge > 0 else '−'}"
            offset = (4 + 4 * len(symbols[index] + sign)) * _freest_direction(taken, leaning=(1, -1))
            parts.append(svg.text(tuple(places[index] + offset), sign, 12, fill=colour, font_weight=700))
            taken = np.vstack((taken, 2 * offset))
        if atom.number:
            beside = places[index] + 17 * _freest_direction(taken)
            parts.append(svg.text(tuple(beside), atom.number, 11, fill=svg.PORT, font_weight=700))
    width, height = places.max(axis=0) + _MARGIN
    return svg.Picture(width, height, "".join(parts))


def _symbol(kind: AtomKind, has_bond: bool, has_aromatic_bond: bool) -> str:
    """Nothing for a carbon that its bonds say all about."""
    if kind.is_aromatic and not has_aromatic_bond:
        return kind.symbol
    return "" if kind.element == "C" and has_bond and not kind.charge else kind.element or "*"


def _bond_parts(
    bonds: Sequence[Line], places: Floats, around: list[list[int]], is_written: list[bool]
) -> list[str]:
    aromatic: list[list[int]] = [[] for _ in around]
    for bond in bonds:
        if BONDS[bond.label] == AROMATIC:
            aromatic[bond.source].append(bond.target)
            aromatic[bond.target].append(bond.source)
    strokes: dict[tuple[str, float, bool], str] = {}
    circles: dict[frozenset[int], str] = {}
    for bond in bonds:
        order = BONDS[bond.label].order
        ring = _smallest_ring(bond, aromatic if order == AROMATIC.order else around) if order > 1 else []
        if ring and order == AROMATIC.order:
            centre = places[ring].mean(axis=0)
            radius = 0.55 * np.linalg.norm(places[ring] - centre, axis=1).min()
            circles[frozenset(ring)] = svg.element(
                "circle", cx=centre[0], cy=centre[1], r=radius, fill="none", stroke=bond.colour
            )
            order = 1
        beside = ring or around[bond.source] + around[bond.target]
        is_last = min(len(around[bond.source]), len(around[bond.target])) == 1
        for is_dotted, start, end in _strokes(bond, order, places, beside, is_last, is_written):
            style = bond.colour, bond.width, is_dotted or BONDS[bond.label] == DATIVE
            strokes[style] = strokes.get(style, "") + f"M{svg.points(tuple(start), tuple(end))}"
    return [
        *(
            svg.path(commands, colour, width, stroke_dasharray="2 4" if is_dotted else None)
            for (colour, width, is_dotted), commands in strokes.items()
        ),
        *circles.values(),
    ]


def _smallest_ring(bond: Line, around: list[list[int]]) -> list[int]:
    """The atoms of the smallest ring through a bond, or none."""
    paths, reached = [[bond.source]], {bond.source}
    for path in paths:
        for atom in around[path[-1]] if len(path) < _LARGEST_RING else ():
            if atom == bond.target and len(path) > 1:
                return [*path, atom]
            if atom != bond.target and atom not in reached:
                reached.add(atom)
                paths.append([*path, atom])
    return []


def _strokes(
    bond: Line, order: float, places: Floats, beside: list[int], is_last: bool, is_written: list[bool]
) -> Iterator[tuple[bool, Floats, Floats]]:
    """A bond's lines, and whether each is dotted. A second line lies on the side with most of `beside`."""
    start, end = places[bond.source], places[bond.target]
    along = (end - start) / (math.dist(start, end) or 1)
    across = np.array([-along[1], along[0]]) * _GAP
    side = np.sign(((places[beside] - start) @ across).round(1)).sum()
    start = start + along * _LETTER_RADIUS * is_written[bond.source]
    end = end - along * _LETTER_RADIUS * is_written[bond.target]
    is_centred = is_last or (not side and is_written[bond.source] and is_written[bond.target])
    across *= -1 if side < 0 else 1
    if order == AROMATIC.order or (order == 2 and not is_centred):
        yield False, start, end
        inset = 3 * along * [[not is_written[bond.source]], [not is_written[bond.target]]]
        yield order == AROMATIC.order, start + across + inset[0], end + across - inset[1]
    else:
        for shift in np.arange(order) - (order - 1) / 2:
            yield False, start + shift * across, end + shift * across


def _freest_direction(taken: Floats, leaning: tuple[float, float] = (0, 0)) -> Floats:
    """The one farthest from the directions taken. Of nearly equal ones, it takes that of `leaning`."""
    angles = np.linspace(0, 2 * np.pi, 12, endpoint=False)
    directions = np.stack((np.cos(angles), np.sin(angles)), axis=1)
    crowding = (directions @ taken.T).max(axis=1, initial=-_BOND) - 7 * directions @ leaning
    freest: Floats = directions[crowding.argmin()]
    return freest


def _rdkit_places(atoms: Sequence[Atom], bonds: Sequence[Line]) -> Floats:
    """In bond lengths."""
    from rdkit import Chem
    from rdkit.Chem import rdDepictor

    molecule = Chem.RWMol()
    for atom in atoms:
        molecule.AddAtom(Chem.Atom(ATOMIC_NUMBERS.get(atom.kind.element, 0)))
    for source, target, label, *_ in bonds:
        if source != target and not molecule.GetBondBetweenAtoms(source, target):
            kind = SINGLE if BONDS[label] == DATIVE else BONDS[label]
            molecule.AddBond(source, target, Chem.BondType.names[kind.name.upper()])
    molecule.UpdatePropertyCache(strict=False)
    Chem.SetHybridization(molecule)
    rdDepictor.Compute2DCoords(molecule)
    rdDepictor.StraightenDepiction(molecule)
    places: Floats = molecule.GetConformer().GetPositions()[:, :2] / 1.5
    return places


def _graphviz_places(atoms: Sequence[Atom], bonds: Sequence[Line]) -> Floats:
    edges = [Span(bond.source, bond.target) for bond in bonds]
    layout = lay_out([(8, 8)] * len(atoms), edges, program="neato", settings="edge[len=1]")
    places: Floats = np.array(layout.centres) / POINTS_AN_INCH
    return places
