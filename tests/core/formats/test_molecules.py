import pytest
from rdkit import Chem

import graphmdl
from graphmdl import InputError, Pattern
from graphmdl.formats.member_names import member_names, written_order
from graphmdl.formats.writers.gspan import gspan_text


def whole(graph):
    return Pattern.of(list(graph.labels), graph.edges(), False)


def names(graph):
    return [member_names(graph)[member] for member in written_order(graph)]


def sdf(*molecules):
    blocks = (
        f"{title}{Chem.MolToMolBlock(Chem.MolFromSmiles(smiles))}{fields}"
        for title, smiles, fields in molecules
    )
    return "".join(f"{block}$$$$\n" for block in blocks)


def test_molecules_have_aromatic_rings_and_charges_but_no_hydrogens(read_text):
    graph = read_text("a.smi", "[2H]C1=CC=CC=C1N(=O)=O\n")
    assert sorted(graph.edge_labels) == ["1", "1", "2", *["aromatic"] * 6]
    assert sorted(graph.labels) == [("N", "charge+1"), ("O",), ("O", "charge-1"), *[("c",)] * 6]


def test_the_kekule_form_is_the_papers(read_text):
    graph = read_text("a.smi", "c1ccccc1[N+](=O)[O-]\n", kekule=True)
    assert sorted(graph.edge_labels) == ["1"] * 5 + ["2"] * 4 and graph.label_names == ["C", "N", "O"]
    assert graph.labels[graph.ids.index("0:6")] == ("N",)


@pytest.mark.parametrize("kekule", [False, True])
@pytest.mark.parametrize(
    "smiles", ["CC(=O)Oc1ccccc1C(=O)O", "Cc1cc2ccc(Cl)nc2c2[nH]ccc12", "[O-][n+]1ccccc1C"]
)
def test_one_molecule_is_one_graph_however_it_is_spelt(read_text, smiles, kekule):
    molecule = Chem.MolFromSmiles(smiles)
    spellings = [
        *Chem.MolToRandomSmilesVect(molecule, 10, randomSeed=1),
        *Chem.MolToRandomSmilesVect(molecule, 10, randomSeed=2, kekuleSmiles=True),
    ]
    graphs = [read_text("a.smi", text, kekule=kekule) for text in spellings]
    graphs += [read_text("a.sdf", sdf(("", smiles, "")), kekule=kekule)]
    graphs += [graphmdl.read(Chem.AddHs(molecule), kekule=kekule)]
    assert len(set(map(whole, graphs))) == 1


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("a.smi", "CO wood spirit\nCC\tethane\t30.07\nO\nN ethane\n", None),
        ("a.smi", "CO wood spirit\nCC\tethane\t30.07\nO\nN a:b\n", ["wood spirit", "ethane", "2", "a:b"]),
        ("a.smi", "C x\nN x (2)\nO x\nS y\n", ["x", "x (2)", "x (3)", "y"]),
        ("a.smi", "C 1\nN 0\nO 1\nS 1\n", None),
        ("a.smi", "SMILES Name\nCC ethane\nC marsh gas\n", ["ethane", "marsh gas"]),
        ("a.csv", "mol_id,smiles\n900,C\n80,N\n", ["900", "80"]),
        ("a.csv", "id,smiles,Drug name\n1,C,z\n2,N,y\n", ["z", "y"]),
        ("a.sdf", sdf(("second", "C", ""), ("first", "N", "")), ["second", "first"]),
        ("a.sdf", sdf(("", "C", "> <ID>\nk9\n\n"), ("", "N", "> <ID>\nk1\n\n")), ["k9", "k1"]),
    ],
)
def test_molecules_keep_their_names_and_order(read_text, name, text, expected):
    graph = read_text(name, text)
    assert names(graph) == (expected or ["0", "1", "2", "3"])
    assert all(id.rpartition(":")[0] == member for id, member in zip(graph.ids, graph.members, strict=True))


def test_names_outlast_joining_files_and_a_summary_file(read_text, tmp_path):
    graph = read_text(
        "a.csv", "name,smiles,class\nz:1,CO,p\n7000000,CN,q\n", "b.smi", "CCO z:1\n", "c.smi", "O\n"
    )
    assert names(graph) == ["z:1", "7000000", "z:1 (2)", "3"]
    graphmdl.mine(graph).save(tmp_path / "summary.json")
    stored = graphmdl.read_summary(tmp_path / "summary.json").graph
    assert stored.ids == graph.ids and stored.classes == {"z:1": "p", "7000000": "q"}


def test_large_numbers_as_names_make_no_empty_graphs_in_gspan_text(read_text):
    assert gspan_text(read_text("a.smi", "C 5000000\nN 17\n")).count("t #") == 2


def test_a_skipped_molecule_does_not_shift_the_others(read_text):
    graph = read_text("a.csv", "smiles,class\nC(,a\nO,b\n", skip_invalid=True)
    assert graph.ids == ["1:0"] and graph.classes == {"1": "b"}


def test_columns_of_molecules_are_found_or_named(read_text):
    def read(**options):
        text = "name;Structure;toxic;lot\na;C;0;x\nb;N;1;y\nc;O;1;z\n"
        return read_text("a.csv", text, smiles_column="structure", **options)

    assert read().classes == {"a": "0", "b": "1", "c": "1"}
    assert read(class_column="name").classes["2"] == "c"
    assert names(read(name_column="LOT")) == ["x", "y", "z"] and names(read(name_column="")) == [
        "0",
        "1",
        "2",
    ]
    for role in "class", "name":
        with pytest.raises(InputError, match=f"no {role} column 'x'"):
            read(**{f"{role}_column": "x"})
    assert read_text("a.csv", "smiles\nCC\nO\n").vertex_count == 3


def test_a_field_in_another_encoding_does_not_stop_an_sdf(tmp_path):
    (tmp_path / "a.sdf").write_bytes(
        sdf(("x", "CO", "> <note>\n20 °C\n\n> <class>\nhigh\n\n")).encode("latin-1")
    )
    assert graphmdl.read(tmp_path / "a.sdf").classes == {"x": "high"}
