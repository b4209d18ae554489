"""Collections of molecules against RDKit and the usual features.

    GRAPHMDL_DATA=... python benchmarks/molecules.py PART [SET ...]

smarts      RDKit's search with our SMARTS finds exactly our holders, and how long each takes (CA, CM, NCI).
spelling    Respelt molecules and renumbered graphs get the same features, bits and classes.
features    ROC AUC of a random forest on our features and on the usual ones, on the same folds. A SET is HIV,
            a folder of tu/, or a CSV file with the columns `smiles` and `class` (0 or 1).
contrast    With shuffled classes nothing is significant, and a planted fragment comes first.
calibration How far `predict_proba` is from the observed frequencies.

Times are CPU seconds on one thread.
"""

import argparse
import csv
import gzip
import os
import time
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import networkx
import numpy as np
from rdkit import Chem, rdBase
from rdkit.Chem.rdFingerprintGenerator import GetMorganGenerator
from rdkit.Chem.Scaffolds.MurckoScaffold import MurckoScaffoldSmiles
from scipy.sparse import csr_matrix
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction import DictVectorizer
from sklearn.metrics import brier_score_loss, roc_auc_score
from sklearn.model_selection import GroupKFold, StratifiedKFold, cross_val_predict

import graphmdl
from graphmdl.insight.holders import holders_of
from graphmdl.learning.contrast.findings import contrast

DATA = Path(os.environ.get("GRAPHMDL_DATA", "."))
TU_SETS = "MUTAG", "PTC_MR", "PTC_FR", "PTC_MM", "PTC_FM"
FRAGMENTS = (
    "[N+](=O)[O-]",
    "S(=O)(=O)N",
    "C(=O)Nc1ccccc1",
    "c1ccncc1",
    "Clc1ccccc1",
    "c1ccc2ccccc2c1",
    "CC(=O)OCC",
    "c1ccccc1N=Nc1ccccc1",
)


def parsed(rows: Sequence[tuple[str, Any]]) -> tuple[list[Any], Any]:
    """The molecules that RDKit accepts, and what stands beside each."""
    pairs = [(molecule, value) for smiles, value in rows if (molecule := Chem.MolFromSmiles(smiles))]
    return [molecule for molecule, _ in pairs], np.array([value for _, value in pairs])


def molecules_of(name: str) -> tuple[list[Any], Any]:
    if name == "NCI":
        lines = (DATA / "formats/nci_first_5K.smi").read_text().splitlines()
        return parsed([(line.split()[0], 0) for line in lines])
    if name.endswith(".csv"):
        rows = csv.DictReader(Path(name).read_text().splitlines())
        return parsed([(row["smiles"], int(row["class"])) for row in rows])
    with gzip.open(DATA / "aids/hiv.csv.gz", "rt") as file:
        chosen = [row for row in csv.DictReader(file) if name in ("HIV", row["activity"])]
    return parsed([(row["smiles"], int(row["HIV_active"])) for row in chosen])


def smarts(given: argparse.Namespace) -> None:
    for name in given.sets or ("CA", "CM", "NCI"):
        molecules, _ = molecules_of(name)
        graph = graphmdl.read(molecules)
        patterns = [row.pattern for row in graphmdl.mine(graph, jobs=1).patterns]
        holders_of(graph, patterns[:1], jobs=1)  # Start-up.
        start = time.process_time()
        ours = holders_of(graph, patterns, jobs=1)
        our_seconds = time.process_time() - start
        queries, start = [Chem.MolFromSmarts(each.smarts) for each in ours], time.process_time()
        theirs = [[at for at, each in enumerate(molecules) if each.HasSubstructMatch(q)] for q in queries]
        their_seconds = time.process_time() - start
        differing = sum(list(map(int, own)) != other for own, other in zip(ours, theirs, strict=True))
        seconds = f"{our_seconds:.2f} s, RDKit {their_seconds:.2f} s"
        print(f"{name}: {len(patterns)} patterns, {differing} with other holders; {seconds}")


def renumbered(graph: graphmdl.Graph, draw: np.random.Generator) -> networkx.Graph:
    shuffled = dict(zip(graph.ids, draw.permutation(graph.ids).tolist(), strict=True))
    return networkx.relabel_nodes(graphmdl.to_networkx(graph), shuffled)


def spelling(given: argparse.Namespace) -> None:
    molecules, _ = molecules_of("CM")
    respelt = [Chem.MolToRandomSmilesVect(each, 1, randomSeed=1)[0] for each in molecules[:1000]]
    graphs, classes = graphmdl.read_classes(DATA / "tu/MUTAG")
    draw = np.random.default_rng(0)
    for name, X, same, y in (
        ("1,000 of AIDS-CM", molecules[:1000], respelt, ["S" in each.upper() for each in respelt]),
        ("MUTAG", graphs, [renumbered(each, draw) for each in graphs], classes),
    ):
        outputs = {
            "bits": graphmdl.GraphMDLClassifier(jobs=1).fit(X[::2], y[::2]).bits,
            "counts": graphmdl.PatternCounts(jobs=1).fit(X[::2], y[::2]).transform,
            "uses": graphmdl.PatternCounts(counting="cover", jobs=1).fit(X[::2]).transform,
        }
        changed = {
            kind: int((output(X) != output(same)).any(axis=1).sum()) for kind, output in outputs.items()
        }
        print(f"{name}: rows changed: {changed}")


def weisfeiler_lehman(graph: graphmdl.Graph, rounds: int = 3) -> Counter[str]:
    colours = [str(labels) for labels in graph.labels]
    counts = Counter(colours)
    for _ in range(rounds):
        around: list[list[str]] = [[] for _ in colours]
        for source, target, label in graph.edges():
            around[source].append(label + colours[target])
            around[target].append(label + colours[source])
        colours = [f"{own}({' '.join(sorted(others))})" for own, others in zip(colours, around, strict=True)]
        counts.update(colours)
    return counts


def folds_of(name: str, count: int) -> Iterator[tuple[list[Any], Any, Any, Any, Any]]:
    """The graphs, their classes, the usual features, and the rows to train and to test on."""
    if name in TU_SETS:
        X, y = graphmdl.read_classes(DATA / "tu" / name)
        usual = DictVectorizer(sparse=False).fit_transform(map(weisfeiler_lehman, X))
        splits = StratifiedKFold(count, shuffle=True, random_state=0).split(X, y)
    else:
        X, y = molecules_of(name)
        usual = csr_matrix(np.array(list(map(GetMorganGenerator(2, fpSize=2048).GetFingerprintAsNumPy, X))))
        splits = GroupKFold(count).split(X, y, [MurckoScaffoldSmiles(mol=each) for each in X])
    return ((X, y, usual, train, test) for train, test in splits)


def features(given: argparse.Namespace) -> None:
    for name in given.sets or (*TU_SETS, "HIV"):
        scores = []
        for fold, (X, y, usual, train, test) in enumerate(folds_of(name, given.folds)):
            if given.only_fold not in (None, fold):
                continue
            counter = graphmdl.PatternCounts(jobs=1).fit([X[at] for at in train], y[train])
            ours = counter.transform(X)
            scores.append([area_under_curve(each, y, train, test, given.trees) for each in (ours, usual)])
        our_mean, their_mean = np.mean(scores, axis=0)
        rival = "Weisfeiler-Lehman" if name in TU_SETS else "Morgan"
        print(
            f"{Path(name).stem}: {our_mean:.3f} with {ours.shape[1]} features; {rival} {their_mean:.3f}",
            flush=True,
        )


def area_under_curve(table: Any, y: Any, train: Any, test: Any, trees: int) -> float:
    forest = RandomForestClassifier(trees, random_state=0).fit(table[train], y[train])
    return float(roc_auc_score(y[test], forest.predict_proba(table[test])[:, 1]))


def contrasts(given: argparse.Namespace) -> None:
    draw, (everything, _) = np.random.default_rng(0), molecules_of("NCI")
    molecules = everything[::3]
    graph = graphmdl.read(molecules)
    for fragment in FRAGMENTS:
        query = Chem.MolFromSmarts(fragment)
        holds = np.array([each.HasSubstructMatch(query) for each in molecules])
        found = contrast(graph, holds ^ (draw.random(len(holds)) < 0.1), jobs=1)
        planted, first = {*np.flatnonzero(holds).tolist()}, {*map(int, found[0].holders)} if found else set()
        words = found[0].holders.description if found else "nothing"
        overlap = len(planted & first) / len(planted | first)
        print(
            f"{fragment} in {len(planted)}: {words} first of {len(found)}, sharing {overlap:.1%}", flush=True
        )
    graph = graphmdl.read(everything[::8])
    classes = np.arange(graph.member_count) % 3 == 0
    empty = sum(not contrast(graph, draw.permutation(classes), jobs=1) for _ in range(20))
    print(f"shuffled classes: nothing significant in {empty} of 20 trials")


def calibration(given: argparse.Namespace) -> None:
    for name in given.sets or TU_SETS:
        X, y = graphmdl.read_classes(DATA / "tu" / name) if name in TU_SETS else molecules_of(name)
        folds = StratifiedKFold(given.folds, shuffle=True, random_state=0)
        model = graphmdl.GraphMDLClassifier(jobs=1)
        chances = cross_val_predict(model, X, y, cv=folds, method="predict_proba")[:, 1]
        truth = y == np.unique(y)[1]
        fifths = np.array_split(chances.argsort(), 5)
        error = np.mean([abs(chances[rows].mean() - truth[rows].mean()) for rows in fifths])
        brier = (
            f"Brier score {brier_score_loss(truth, chances):.3f}, of the class shares alone {truth.var():.3f}"
        )
        print(f"{Path(name).stem}: calibration error {error:.3f}; {brier}", flush=True)


def main() -> None:
    parts = {each.__name__: each for each in (smarts, spelling, features, calibration)} | {
        "contrast": contrasts
    }
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", choices=parts)
    parser.add_argument("sets", nargs="*", metavar="SET")
    parser.add_argument("--folds", type=int, default=5)
    parser.add_argument("--only-fold", type=int, help="counting from 0")
    parser.add_argument("--trees", type=int, default=100)
    given = parser.parse_args()
    warnings.filterwarnings("ignore", ".*training never saw")
    with rdBase.BlockLogs():
        parts[given.part](given)


if __name__ == "__main__":
    main()
