import random

import networkx
import pytest
from rdkit import Chem

import graphmdl
from graphmdl import InputError, Pattern
from graphmdl.insight.holders import holders_by_key, holders_in, holders_of, pattern_of, smarts_text
from graphmdl.insight.smiles import formula_of, smarts_of
from graphmdl.learning.pool import small_patterns
from graphmdl.matching.counting import Finder

SMILES = [
    "Cc1ccc(cc1)[N+](=O)[O-]",
    "c1ccccc1-c1cc[nH]c1",
    "c1cc[se]c1C[Se]C",
    "[2H]C([2H])([2H])OC(=O)c1ccncc1",
    "O=c1ccc2c[n+](C)ccc2o1",
    "CN(C)(C)->[Cu+2].[Cl-].[Cl-]",
    "C12C3C4C1C5C2C3C45",
    "*CC#N",
    "C[Si](C)(C)N=[N+]=[N-]",
]
MOLECULES = list(map(Chem.MolFromSmiles, SMILES * 3))


def found_by_rdkit(smarts, molecules=MOLECULES):
    query = Chem.MolFromSmarts(smarts)
    return [str(place) for place, molecule in enumerate(molecules) if molecule.HasSubstructMatch(query)]


def with_wildcards(patterns):
    for pattern in patterns:
        yield pattern
        yield Pattern.of([(), *pattern.vertices[1:]], pattern.edges, False)


def test_smarts_find_exactly_the_holders():
    graph = graphmdl.read(MOLECULES)
    patterns = [*small_patterns(graph, graphmdl.MiningOptions(max_vertices=4))]
    patterns += [row.pattern for row in graphmdl.mine(graph).patterns]
    for holders in holders_of(graph, list(with_wildcards(patterns))):
        assert found_by_rdkit(holders.smarts) == holders.names, holders.smarts


@pytest.mark.parametrize("spelt", [str, lambda kind: str(int(kind)), lambda kind: str(kind).title()])
def test_graphs_with_rdkits_own_bond_types_are_molecules(spelt):
    molecules, graphs = [Chem.MolFromSmiles(each) for each in ("Cc1ccccc1", "CC=O", "Oc1ccncc1")], []
    for molecule in molecules:
        graphs.append(networkx.Graph())
        graphs[-1].add_nodes_from(
            (atom.GetIdx(), {"label": atom.GetSymbol()}) for atom in molecule.GetAtoms()
        )
        for bond in molecule.GetBonds():
            graphs[-1].add_edge(bond.GetBeginAtomIdx(), bond.GetEndAtomIdx(), label=spelt(bond.GetBondType()))
    holders = holders_of(
        graphmdl.read(graphs), [Pattern.of(["C", "C"], [(0, 1, spelt(Chem.BondType.SINGLE))], False)]
    )
    assert holders[0].names == found_by_rdkit(holders[0].smarts, molecules) == ["0", "1"]


@pytest.mark.parametrize("smiles", [SMILES[0], SMILES[2], SMILES[6], SMILES[8], "c1ccccc1-c1ccc2ncccc2c1"])
def test_a_whole_molecules_formula_is_its_smiles(smiles):
    assert Chem.CanonSmiles(formula_of(pattern_of(smiles, False))) == Chem.CanonSmiles(smiles)


@pytest.mark.parametrize("directed", [False, True])
def test_counts_and_matches_agree_with_networkx(directed):
    draw, kind = random.Random(3), networkx.DiGraph if directed else networkx.Graph
    graphs = [networkx.gnm_random_graph(7, 11, seed, directed) for seed in range(8)]
    for graph in graphs:
        networkx.set_node_attributes(graph, {node: draw.choice("AB") for node in graph}, "label")
    collection = graphmdl.read(graphs)
    # These are not in canonical order, as a shape's vertices may not be.
    path = Pattern((("B",), ("A",), ("B",), ("A",)), ((0, 1, ""), (1, 2, ""), (3, 2, "")), directed)
    query = kind([edge[:2] for edge in path.edges])
    networkx.set_node_attributes(query, dict(enumerate("BABA")), "label")
    matcher = networkx.isomorphism.DiGraphMatcher if directed else networkx.isomorphism.GraphMatcher
    expected = {
        str(member): sorted(
            [f"{member}:{node}" for node in sorted(found, key=found.get)]
            for found in matcher(graph, query, dict.__eq__).subgraph_monomorphisms_iter()
        )
        for member, graph in enumerate(graphs)
    }
    [holders] = holders_of(collection, [path])
    assert {name: sorted(own) for name, own in holders.matches().items()} == {
        n: m for n, m in expected.items() if m
    }
    assert Finder(collection).count([path], 3).counts.tolist() == [
        min(len(m), 3) for m in expected.values() if m
    ]


def test_a_hub_is_counted_without_trying_all_choices_of_its_leaves():
    graph = graphmdl.read([networkx.star_graph(400), networkx.star_graph(5), networkx.star_graph(7)])
    star, bare = pattern_of(networkx.star_graph(6), False), Pattern.of([()], [], False)
    counts = Finder(graph).count([star, Pattern.of(["Z"], [], False), bare], 50)
    assert counts.supports.tolist() == [2, 0, 3] and counts.counts.tolist() == [50, 7, 50, 6, 8]
    assert list(map(len, holders_of(graph, [star])[0].matches(9).values())) == [9, 7]


def test_holders_include_those_where_the_cover_does_not_use_the_pattern():
    summary = graphmdl.mine([*MOLECULES, *map(Chem.MolFromSmiles, ["CC#N"] * 9)])
    users = {row.key: set(summary.graph.member_codes[row.images[:, 0]]) for row in summary.patterns}
    assert all(users[key] <= set(each.members) for key, each in holders_by_key(summary).items())
    assert any(len(users[key]) < len(each) for key, each in holders_by_key(summary).items())
    row = summary.patterns[0]
    assert holders_in(summary, row) is holders_in(summary, row.key)
    assert holders_in(summary, "c1ccncc1").names == ["3", "4", "12", "13", "21", "22"]
    assert smarts_text(summary).splitlines()[0] == f"{smarts_of(row.pattern)}\t{row.key}"
    for wanted, message in ("0" * 16, "no pattern or shape with the key"), ("C.C", "must be connected"):
        with pytest.raises(InputError, match=message):
            holders_in(summary, wanted)
