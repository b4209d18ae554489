"""Molecules, through RDKit: atoms are vertices, bonds are edges, and hydrogens are left out."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from graphmdl.arrays import Coded
from graphmdl.errors import InputError
from graphmdl.formats.files import File, Reading, listed, quoted
from graphmdl.formats.member_names import with_member_names
from graphmdl.formats.tables.table import Table
from graphmdl.model.graph import Graph, Labels
from graphmdl.spelling import option

try:
    from rdkit import Chem, rdBase
except ImportError:
    raise InputError("reading molecules needs RDKit: install graphmdl[chemistry]") from None

_LONGEST_SMILES = 20_000
_ORDERS = {"SINGLE": "1", "DOUBLE": "2", "TRIPLE": "3", "QUADRUPLE": "4"}
_KEKULE_ORDERS = _ORDERS | {"DATIVE": "1"}  # A dative bond stands for charges, which this form leaves out.
_CLASS_NAMES = ("class", "label", "activity", "active", "target", "outcome", "y")
_MOST_CLASSES = 20  # In a column that has none of those names.
_NO_SMILES = re.compile(r"(?i)#|\s*smiles +name\s*$")  # A comment, or the header that RDKit writes.
_SDF_FIELD = re.compile(r"(?m)^>[^<\n]*<([^>\n]+)>.*\n(.*)")
# Titles of columns that name molecules, the most telling first.
_NAME_TITLES = r"(?i)name|title", r"(?i).*name", r"(?i)id|.*[ _-]id|.*(chembl|mol|compound|cmpd)id|compound"


class _Record(NamedTuple):
    place: str
    source: Any  # A SMILES, a connection table or one of RDKit's molecules.
    name: str = ""
    fields: Mapping[str, str] = {}


def read_smiles(file: File, reading: Reading) -> Graph:
    """A SMILES on each line, and then perhaps a name, which ends at a tab."""
    records = []
    for line, text in enumerate(file.text(errors="replace").split("\n"), 1):
        if text.strip() and not _NO_SMILES.match(text):
            smiles, *rest = text.split(maxsplit=1)
            name = re.sub(r"^\|.*\|\s*", "", "".join(rest)).partition("\t")[0]
            records.append(_Record(file.place(line), smiles, name))
    return _of_file(file, records, False, reading)


def read_smiles_table(table: Table, column: int, reading: Reading) -> Graph:
    titles = table.names or map(table.title, range(len(table.cells)))
    others = [(at, name) for at, name in enumerate(titles) if at != column]
    records = [
        _Record(table.file.place(line), row[column], fields={name: row[at] for at, name in others})
        for line, row in zip(table.lines.tolist(), zip(*table.cells, strict=True), strict=True)
    ]
    return _of_file(table.file, records, False, reading)


def read_sdf(file: File, reading: Reading) -> Graph:
    return _of_file(file, list(_sdf_records(file)), True, reading)


def read_molecules(molecules: Sequence[Any], reading: Reading) -> Graph:
    """From RDKit's molecules, which are left untouched, or from SMILES. Member `i` is the `i`th of them."""
    records = [_Record(f"molecule {index}", each) for index, each in enumerate(molecules)]
    names = [each.GetProp("_Name") if _has_name(each) else "" for each in molecules]
    return _named(_collection(records, False, "", reading), names)


def _has_name(molecule: Any) -> bool:
    return isinstance(molecule, Chem.Mol) and bool(molecule.HasProp("_Name"))


def _sdf_records(file: File) -> Iterator[_Record]:
    line = 1
    for block in re.split(r"(?m)^\$\$\$\$.*\n?", file.text(errors="replace")):
        if block.strip():
            # The line of counts is the fourth, also where blank lines were added or lost before it.
            counts = re.search(r"(?m)^.*V[23]000 *$", block)
            table = "\n\n\n" + block[counts.start() :] if counts else block
            header = block[: counts.start()].splitlines() if counts else block.splitlines()[:3]
            fields = {name: value.strip() for name, value in _SDF_FIELD.findall(block)}
            yield _Record(file.place(line), table, header[-3] if len(header) >= 3 else "", fields)
        line += block.count("\n") + 1


def _of_file(file: File, records: Sequence[_Record], is_sdf: bool, reading: Reading) -> Graph:
    titles = list(dict.fromkeys(title for record in records for title in record.fields if title))
    class_field = _class_field(file, records, titles, is_sdf, reading)
    graph = _collection(records, is_sdf, class_field, reading)
    if (named := reading.options.name_column) is not None:
        field = _required(file, titles, named, "name")
        return with_member_names(graph, {str(at): r.fields.get(field, "") for at, r in enumerate(records)})
    fields = [t for words in _NAME_TITLES for t in titles if re.fullmatch(words, t) and t != class_field]
    columns = [[record.name for record in records], *([r.fields.get(f, "") for r in records] for f in fields)]
    return _named(graph, *columns)


def _named(graph: Graph, *columns: Sequence[str]) -> Graph:
    """By the first column that tells most molecules apart. Any other holds a class or a program's name."""
    names = next((each for each in columns if 2 * len({*map(str.strip, each)} - {""}) > len(each)), ())
    return with_member_names(graph, {str(index): name for index, name in enumerate(names)})


def _collection(records: Sequence[_Record], is_sdf: bool, class_field: str, reading: Reading) -> Graph:
    """Member `i` is record `i`, also when others are skipped."""
    if reading.options.directed:
        raise InputError(f"bonds have no direction: leave out {option('directed', True)}")
    kekule = reading.options.kekule
    ids: list[str] = []
    kinds: list[tuple[str, bool, int]] = []
    members: list[str] = []
    ends: list[int] = []
    orders: list[Any] = []
    classes = {}
    for index, record in enumerate(records):
        try:
            molecule = _molecule(record.source, is_sdf, kekule)
        except (ValueError, RuntimeError) as error:
            is_smiles = isinstance(record.source, str) and not is_sdf
            noun = f"the bad SMILES {quoted(record.source)}" if is_smiles else "a bad molecule"
            reading.reject(record.place, f"{noun}: {' '.join(str(error).split())[:200]}")
            continue
        member, first, atoms = str(index), len(ids), range(molecule.GetNumAtoms())
        ids += [f"{member}:{atom}" for atom in atoms]
        kinds += [
            (atom.GetSymbol(), atom.GetIsAromatic(), 0 if kekule else atom.GetFormalCharge())
            for atom in map(molecule.GetAtomWithIdx, atoms)
        ]
        members += [member] * len(atoms)
        for bond in map(molecule.GetBondWithIdx, range(molecule.GetNumBonds())):
            ends += first + bond.GetBeginAtomIdx(), first + bond.GetEndAtomIdx()
            orders.append(bond.GetBondType())
        if record.fields.get(class_field):
            classes[member] = record.fields[class_field]
    atom_kinds, bond_kinds, order_of = (
        Coded.of(kinds),
        Coded.of(orders),
        _KEKULE_ORDERS if kekule else _ORDERS,
    )
    bond_labels = [order_of.get(kind, kind.lower()) for kind in map(str, bond_kinds.values)]
    sources, targets = np.array(ends, np.int32).reshape(-1, 2).T
    return Graph.build(
        directed=False,
        ids=ids,
        labels=Coded([_atom_labels(*kind) for kind in atom_kinds.values], atom_kinds.codes),
        sources=sources,
        targets=targets,
        edge_labels=Coded(bond_labels, bond_kinds.codes),
        members=Coded.of(members),
        classes=classes,
    )


def _atom_labels(symbol: str, is_aromatic: bool, charge: int) -> Labels:
    """The charge is a label of its own, so that a pattern without it matches any charge, as in SMARTS."""
    element = symbol.lower() if is_aromatic else symbol
    return (element, f"charge{charge:+}") if charge else (element,)


def _molecule(source: Any, is_sdf: bool, kekule: bool) -> Any:
    """Sanitized and without hydrogens. A ValueError says what is wrong with it."""
    with rdBase.BlockLogs():
        molecule = _parsed(source, is_sdf) if isinstance(source, str) else Chem.Mol(source)
        if molecule.GetNumHeavyAtoms() < molecule.GetNumAtoms():
            molecule = Chem.RemoveHs(molecule, sanitize=False)
        Chem.SanitizeMol(molecule)
        if kekule:
            molecule = _kekulized(molecule)
        if molecule.GetNumHeavyAtoms() < molecule.GetNumAtoms():
            molecule = Chem.RemoveAllHs(molecule, sanitize=False)
    if not molecule.GetNumAtoms():
        raise ValueError("it has no atom but hydrogen")
    return molecule


def _parsed(text: str, is_sdf: bool) -> Any:
    if not is_sdf and len(text) > _LONGEST_SMILES:
        raise ValueError(f"it is over the limit of {_LONGEST_SMILES:,} characters")
    if not is_sdf and not re.fullmatch(r"[!-~]+( \|.*\|)?", text):
        raise ValueError("it has a space or a character that SMILES lacks" if text else "it is blank")
    molecule = (Chem.MolFromMolBlock if is_sdf else Chem.MolFromSmiles)(text, sanitize=False)
    if molecule is None:
        raise ValueError("its syntax is wrong")
    return molecule


def _kekulized(molecule: Any) -> Any:
    """Before its release of 2026, RDKit places double bonds by the order of the atoms and bonds. So they
    are placed in the canonical spelling, and the atoms then get their own numbers back.
    """
    if not molecule.GetAromaticAtoms():
        return molecule
    canonical = Chem.MolFromSmiles(Chem.MolToSmiles(molecule, isomericSmiles=False), sanitize=False)
    written = list(molecule.GetPropsAsDict(True, True)["_smilesAtomOutputOrder"])
    Chem.SanitizeMol(canonical)
    Chem.Kekulize(canonical, clearAromaticFlags=True)
    return Chem.RenumberAtoms(canonical, np.argsort(written).tolist())


def _class_field(
    file: File, records: Sequence[_Record], names: Sequence[str], is_sdf: bool, reading: Reading
) -> str:
    if (named := reading.options.class_column) is not None:
        return _required(file, names, named, "class")

    def is_few(name: str, most: float) -> bool:
        return len({record.fields.get(name) for record in records}) <= most

    chosen = _called(
        [name for name in names if is_few(name, max(_MOST_CLASSES, len(records) / 2))], _CLASS_NAMES
    )
    few = [
        name for name in names if is_few(name, min(_MOST_CLASSES, len(records) - 1)) and not is_few(name, 1)
    ]
    if not chosen and not is_sdf and len(few) == 1:
        chosen = few[0]
    if chosen:
        reading.note(f"classes: the column {quoted(chosen)} ({option('class_column')} names another)")
    return chosen


def _required(file: File, titles: Sequence[str], named: str, role: str) -> str:
    """The column that an option names, or none if the option is blank."""
    if named and not _called(titles, [named]):
        raise file.error(None, f"it has no {role} column {quoted(named)}; there are: {listed(titles)}")
    return _called(titles, [named])


def _called(names: Sequence[str], wanted: Iterable[str]) -> str:
    return next((name for word in wanted for name in names if name.lower() == word.lower()), "")
