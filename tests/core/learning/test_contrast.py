import random

import numpy as np
import pytest
from rdkit import Chem
from scipy.stats import hypergeom

from graphmdl import InputError
from graphmdl.learning.contrast.findings import contrast
from graphmdl.learning.contrast.statistics import Evidence, odds_ratio
from graphmdl.matching.counting import Counts

PARTS = ["C", "CC", "O", "N", "C(=O)", "c1ccc(cc1)", "C(Cl)", "C1CCN(CC1)", "S(=O)(=O)N", "c1cc(ncc1)"]
DRAW = random.Random(0)
SMILES = ["C" + "".join(DRAW.choices(PARTS, k=4)) + "C" for _ in range(240)]


def holding(smarts):
    return np.array(
        [Chem.MolFromSmiles(each).HasSubstructMatch(Chem.MolFromSmarts(smarts)) for each in SMILES]
    )


def test_the_fragment_that_makes_the_classes_comes_first_and_alone():
    holds = holding("NS(=O)=O")
    classes = np.where(holds ^ (np.random.default_rng(1).random(len(SMILES)) < 0.1), "hit", "miss")
    [found] = contrast(SMILES, classes)
    assert found.holders.names == list(map(str, np.flatnonzero(holds))) and found.enriched_in == "hit"
    assert Chem.CanonSmiles(found.holders.description) == Chem.CanonSmiles("NS(=O)=O")
    a, b = ((holds & (classes == name)).sum() for name in ("hit", "miss"))
    hits = (classes == "hit").sum()
    assert found.holders_by_class == {"hit": a, "miss": b}
    assert found.odds_ratio == pytest.approx(a / (hits - a) * (len(SMILES) - hits - b) / b)
    assert hypergeom.sf(a - 1, len(SMILES), hits, a + b) * 10 < found.p_value < 1e-10
    member, ids = found.examples[0]
    atoms = [Chem.MolFromSmiles(SMILES[int(member)]).GetAtomWithIdx(int(id.partition(":")[2])) for id in ids]
    assert classes[int(member)] == "hit" and [(atom.GetSymbol(),) for atom in atoms] == list(
        found.pattern.vertices
    )


def test_each_of_three_classes_gets_its_own_pattern():
    classes = np.where(holding("Cl"), "chloride", np.where(holding("n"), "pyridine", "other"))
    found = contrast({name: np.array(SMILES)[classes == name] for name in set(classes)})
    assert [(each.enriched_in, each.holders_by_class["other"]) for each in found] == [
        ("chloride", 0),
        ("pyridine", 0),
    ]
    assert found[0].examples[0].member.startswith("chloride:") and np.isfinite(found[0].odds_ratio)


def test_shuffled_classes_have_no_contrast():
    results = [contrast(SMILES[:120], np.random.default_rng(seed).permutation(120) % 2) for seed in range(4)]
    assert not any(results) and results[0].headline.startswith("No pattern sets 0 (60) and 1 (60) apart")


def test_the_exact_test_agrees_with_scipy_far_into_the_tail():
    classes = (np.arange(5000) < 1000).astype(np.int64)
    holders = [np.arange(900, 1300), np.arange(0, 1100), np.arange(995, 1001), np.arange(990, 2000)]
    counts = Counts(np.cumsum([0, *map(len, holders)]), np.concatenate(holders), None)
    expected = [-hypergeom.logsf(classes[own].sum() - 1, 5000, 1000, len(own)) for own in holders[:3]]
    assert Evidence(classes).alone(counts)[:, 1] == pytest.approx([*expected, 0])
    assert odds_ratio(10, 10, 0, 10) == 441


@pytest.mark.parametrize(
    ("classes", "options", "message"),
    [
        ([1, 1], {}, "only one class"),
        (None, {}, "no graph with a class"),
        ([0, 1], {"alpha": 1}, "between 0 and 1"),
    ],
)
def test_bad_input(classes, options, message):
    with pytest.raises(InputError, match=message):
        contrast(["CC", "CO"], classes, **options)
