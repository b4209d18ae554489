import math
import pickle
import subprocess
import sys
from collections import Counter
from pathlib import Path

import networkx
import numpy as np
import pytest
from rdkit import Chem
from sklearn.base import clone, is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

import graphmdl
from graphmdl import GraphMDLClassifier, InputError, PatternCounts
from graphmdl.insight.smiles import formula_of, smarts_of
from graphmdl.learning.codes import SizeCode
from labelled_graphs import specimen, specimens

X, Y = specimens(24)
NEW, NEW_Y = specimens(14, seed=1)
MOLECULES = Path(__file__).parents[3] / "examples/molecules.csv"
SMILES = [line.split(",")[1] for line in MOLECULES.read_text().splitlines()[1:]]
SMILES += ["CCNC(=NC#N)NCCSCc1ncccc1Br", "CCCCCCCC(CC)CCC(C)C(=O)O"]
WAYS = [{}, {"published": True}, {"min_support": "50%", "max_vertices": 5, "published": True}]


@pytest.fixture(scope="module", params=WAYS, ids=["pooled", "published", "selected"])
def fitted(request):
    return GraphMDLClassifier(**request.param).fit(X, Y)


def test_structure_alone_tells_the_classes(fitted):
    assert fitted.score(NEW, NEW_Y) > 0.9
    assert np.array_equal(fitted.decision_function(NEW) > 0, fitted.predict(NEW) == "star")


def test_a_graph_gets_its_bits_whatever_comes_with_it(fitted):
    together = fitted.bits(NEW)
    assert np.array_equal(fitted.bits(NEW[::-1]), together[::-1])
    assert np.array_equal(fitted.bits([graphmdl.read(graph) for graph in NEW]), together)
    assert np.array_equal(fitted.bits(graphmdl.read(NEW)), together)
    assert np.array_equal(fitted.bits([NEW[11]]), together[11:12])


@pytest.mark.filterwarnings("ignore:.*training never saw")
def test_what_training_never_saw_costs_finite_bits(fitted):
    strange = networkx.MultiGraph([(0, 0), (0, 1), (0, 1), (1, 2)])
    strange.add_nodes_from([(1, {"label": "Z"}), (7, {})])
    all_ports = specimen("ring", 0)
    all_ports.add_edges_from([(node, f"leaf {node}") for node in list(all_ports)], label="new")
    bits = fitted.bits([strange, all_ports, networkx.empty_graph(1), networkx.path_graph(2000)])
    assert np.isfinite(bits).all() and (bits > 0).all()


def test_an_explanation_covers_the_graph_and_adds_up(fitted):
    graph = networkx.relabel_nodes(NEW[0], "n{}".format)
    explanation = fitted.explain(graph)
    assert explanation.predicted == NEW_Y[0]
    assert [cover.bits for cover in explanation.covers.values()] == fitted.bits([graph])[0].tolist()
    for bits, *sums, embeddings in explanation.covers.values():
        assert bits == pytest.approx(sum(sums) + sum(each.bits for each in embeddings))
        edges = [{e.vertices[a], e.vertices[b]} for e in embeddings for a, b, _ in e.pattern.edges]
        assert sorted(map(sorted, edges)) == sorted(map(sorted, graph.edges))
        uses = Counter(id for each in embeddings for id in each.vertices)
        assert {id for each in embeddings for id in each.ports} == {id for id in uses if uses[id] > 1}


def test_the_bits_of_a_worked_example():
    def path(*labels):
        graph = networkx.path_graph(len(labels))
        networkx.set_node_attributes(graph, dict(enumerate(labels)), "label")
        return graph

    model = GraphMDLClassifier(published=True).fit([path(*"AB")] * 9 + [path(*"CD")] * 9, [0] * 9 + [1] * 9)
    # Codes go to A-B, four labels, an edge, a loop, the bare vertex and new labels. A-B was used nine times.
    known, unseen = math.log2(18 / 10), math.log2(18)
    # The path A-B-A is A-B twice, joined at B: U(1), and for each a count of ports and one of two ports.
    assert model.bits([path(*"ABA")])[0, 0] == pytest.approx(4 + 2 * (known + math.log2(3) + 1))
    # Under the other table, A-B is two labels and an edge, with two port vertices to name.
    label, edge = unseen + 1 + 1, unseen + math.log2(3) + 2 * (1 + 1)
    assert model.bits([path(*"AB")])[0, 1] == pytest.approx(4 + 2 * label + edge)


@pytest.mark.parametrize("sizes", [[12], [12] * 500, [1, 3, 40, 17]])
def test_sizes_have_a_proper_code(sizes):
    bits = SizeCode.learn(np.array(sizes)).bits(np.arange(1, 200_000))
    assert np.isfinite(bits).all() and 0.95 < np.exp2(-bits).sum() <= 1 + 1e-9


def test_three_classes_keep_their_type():
    graphs, kinds = specimens(18, ("ring", "star", "clique"))
    numbers = [{"ring": 10, "star": 2, "clique": -1}[kind] for kind in kinds]
    model = GraphMDLClassifier().fit(graphs, numbers)
    assert model.predict(graphs).tolist() == numbers
    assert model.classes_[model.decision_function(graphs).argmax(axis=1)].tolist() == numbers


def test_direction_tells_classes_apart():
    outward = [networkx.DiGraph((0, leaf) for leaf in range(1, 4 + n % 2)) for n in range(6)]
    graphs = outward + [graph.reverse() for graph in outward]
    model = GraphMDLClassifier().fit(graphs, [0] * 6 + [1] * 6)
    assert model.predict(graphs).tolist() == [0] * 6 + [1] * 6
    with pytest.raises(InputError, match="undirected"):
        model.predict([networkx.star_graph(3)])


def test_the_attribute_picked_in_training_labels_later_graphs():
    graphs, classes = specimens(12, attribute="element")
    model, graph = GraphMDLClassifier().fit(graphs, classes), graphs[0].copy()
    networkx.set_node_attributes(graph, {node: node % 2 for node in graph}, "type")
    assert np.array_equal(model.bits([graph]), model.bits(graphs[:1]))
    assert any(labels == ("A",) for pattern in model.tables_["ring"].patterns for labels in pattern.vertices)


def test_it_is_a_scikit_learn_estimator():
    model = GraphMDLClassifier(max_vertices=8, seed=3)
    assert is_classifier(model) and clone(model).get_params() == model.get_params()
    with pytest.raises(NotFittedError):
        model.predict(NEW)
    bits = model.fit(X, Y).bits(NEW)
    assert np.array_equal(pickle.loads(pickle.dumps(model)).bits(NEW), bits)
    assert np.array_equal(clone(model).set_params(jobs=1).fit(X, Y).bits(NEW), bits)
    assert cross_val_score(model, X, Y, cv=2, n_jobs=2, scoring="roc_auc").tolist() == [1, 1]


def test_counts_in_the_cover_account_for_every_edge():
    counter = PatternCounts(counting="cover").fit(X)
    counts = pickle.loads(pickle.dumps(counter)).transform(X)
    edges = [len(pattern.edges) for pattern in counter.patterns_]
    assert (counts @ edges).tolist() == [graph.number_of_edges() for graph in X]
    assert not counter.transform([networkx.empty_graph(2)]).any()


def test_features_tell_the_classes_and_have_distinct_names():
    pipeline = make_pipeline(PatternCounts(max_features=12), LogisticRegression()).fit(X, Y)
    assert pickle.loads(pickle.dumps(pipeline)).score(NEW, NEW_Y) == 1
    assert len(set(pipeline[0].get_feature_names_out())) == len(pipeline[0].patterns_) == 12


def test_features_of_molecules_count_what_rdkit_finds():
    counter = PatternCounts().fit(SMILES, np.linspace(0, 1, len(SMILES)))
    molecules = list(map(Chem.MolFromSmiles, SMILES))
    counts = counter.transform(molecules)
    assert np.array_equal(counts, counter.transform(np.array(SMILES)[:, None]))
    for pattern, name, column in zip(
        counter.patterns_, counter.get_feature_names_out(), counts.T, strict=True
    ):
        query = Chem.MolFromSmarts(smarts_of(pattern))
        symmetries = len(whole_matches(pattern))
        assert [len(each.GetSubstructMatches(query, uniquify=False)) for each in molecules] == list(
            column * symmetries
        )
        assert name == formula_of(pattern)


def whole_matches(pattern):
    graph, same = pattern.to_networkx(), networkx.isomorphism
    vertices, edges = same.categorical_node_match("labels", ()), same.categorical_multiedge_match("label", "")
    return list(same.MultiGraphMatcher(graph, graph, vertices, edges).isomorphisms_iter())


@pytest.mark.parametrize("published", [False, True])
def test_spelling_changes_no_bits_and_no_features(published):
    classes = ["N" in smiles for smiles in SMILES]
    respelt = [Chem.MolToRandomSmilesVect(Chem.MolFromSmiles(each), 1, randomSeed=7)[0] for each in SMILES]
    first, second = (GraphMDLClassifier(published=published).fit(each, classes) for each in (SMILES, respelt))
    assert np.array_equal(first.bits(SMILES), first.bits(respelt))
    assert np.array_equal(first.bits(SMILES), second.bits(SMILES))
    counter = PatternCounts(counting="cover" if published else "containment")
    assert np.array_equal(
        counter.fit(SMILES, classes).transform(respelt), counter.fit_transform(respelt, classes)
    )


def test_probabilities_are_sure_only_where_the_classes_can_be_told():
    model = GraphMDLClassifier().fit(X, Y)
    sure = pickle.loads(pickle.dumps(model)).predict_proba(NEW)
    assert model.classes_[sure.argmax(axis=1)].tolist() == NEW_Y and sure.max(axis=1).mean() > 0.8
    assert np.allclose(sure.sum(axis=1), 1)
    unsure = GraphMDLClassifier().fit(X, np.random.default_rng(0).permutation(Y)).predict_proba(NEW)
    assert unsure.max(axis=1).mean() < 0.65


def test_edge_labels_that_training_never_saw_are_warned_of(fitted):
    graph = NEW[0].copy()
    networkx.set_edge_attributes(graph, "y", "label")
    with pytest.warns(UserWarning, match="1 of 2 graphs has mostly edge labels that training never saw"):
        fitted.predict([graph, NEW[1]])


def test_a_collection_is_never_taken_for_one_sample(fitted):
    collection = graphmdl.read(NEW[:3])
    assert len(fitted.predict(collection)) == 3
    with pytest.raises(InputError, match="sample 0 holds 3 graphs"):
        fitted.predict([collection])


def test_rows_follow_the_file_and_not_the_names():
    graphs, classes = graphmdl.read_classes(MOLECULES)
    assert classes.tolist() == ["acid"] * 10 + ["nitro"] * 10
    model = GraphMDLClassifier().fit(MOLECULES, classes)
    assert np.array_equal(model.bits(MOLECULES), model.bits(graphs))


def test_a_collection_gives_graphs_and_classes_in_its_own_order():
    graphs = [graph.copy() for graph in X]
    for graph, name in zip(graphs[1:], Y[1:], strict=True):
        graph.graph["class"] = name
    members, classes = graphmdl.read_classes(graphs)
    assert classes.tolist() == Y[1:]
    model = GraphMDLClassifier().fit(members, classes)
    assert np.array_equal(model.bits(members), model.bits(X[1:]))
    with pytest.raises(InputError, match="no classes"):
        graphmdl.read_classes(X)


@pytest.mark.parametrize(
    ("graphs", "classes", "message"),
    [
        (X, ["ring"] * 24, "only one class, 'ring'"),
        (X, Y[:5], "X has 24 graphs, and y has 5"),
        ([], [], "no graphs"),
        ([X[0], networkx.Graph()], [0, 1], "sample 1 is a graph with no vertices"),
        ([X[0], "CCO"], [0, 1], "some samples are molecules"),
        (["CCO", "C("], [0, 1], "molecule 1: the bad SMILES"),
        ([Chem.MolFromSmiles("C"), None], [0, 1], "sample 1 is None"),
        (np.ones((2, 3)), [0, 1], "sample 0 is a ndarray"),
        (X[:2], [0.5, 1.7], "continuous"),
    ],
)
def test_bad_training_data(graphs, classes, message):
    with pytest.raises(ValueError, match=message):
        GraphMDLClassifier().fit(graphs, classes)


def test_without_scikit_learn_one_line_names_the_extra():
    code = (
        "import sys; sys.modules['sklearn'] = None\n"
        "import graphmdl, graphmdl.learning.validation\n"
        "try: graphmdl.GraphMDLClassifier\n"
        "except graphmdl.InputError as error: print(error)"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.stdout == "the estimators need scikit-learn: install graphmdl[learn]\n", done.stderr
