import json
from pathlib import Path

import pytest

from labelled_graphs import gspan, specimen, specimens

EXAMPLE = Path(__file__).parents[2] / "examples/molecules.csv"
NEW, NEW_CLASSES = specimens(12, seed=5)


@pytest.fixture
def run(monkeypatch, tmp_path, command_line):
    """Runs `classify` in a folder of inputs, and returns its output, or its error where it fails."""
    monkeypatch.chdir(tmp_path)
    for kind, count in ("ring", 12), ("star", 8):
        Path(f"{kind}.gspan").write_text(gspan(specimen(kind, seed) for seed in range(count)))
    Path("new.gspan").write_text(gspan(NEW))
    Path("molecules.csv").write_text(EXAMPLE.read_text() + "butanoic acid,CCCC(=O)O,\n")
    Path("acids.csv").write_text("".join(EXAMPLE.read_text().splitlines(keepends=True)[:11]))
    return lambda line, status=0: command_line(f"classify {line}", status)


def test_one_file_for_each_class(run):
    result = json.loads(run("ring.gspan star.gspan --folds 4 --repeats 2 --json"))
    assert (result["baseline"], result["classes"]) == (0.6, {"ring": 12, "star": 8})
    confusion = result["confusion"]
    assert [sum(row.values()) for row in confusion.values()] == [24, 16]
    assert result["accuracy"] == pytest.approx((confusion["ring"]["ring"] + confusion["star"]["star"]) / 40)
    assert result["accuracy"] > 0.9
    assert len(result["fold_accuracies"]) == 8
    assert run("ring.gspan star.gspan --folds 4 --repeats 2").splitlines()[:2] == [
        f"accuracy  {result['accuracy']:.1%} ± {result['deviation']:.1%} over 2 × 4 folds of 20 graphs",
        "baseline  60.0%, by always naming the largest class",
    ]


def test_one_input_with_classes_gives_one_result_on_any_number_of_cores(run):
    result = json.loads(run("molecules.csv --folds 3 --json --jobs 1"))
    assert result["graphs"] == 20 and result["accuracy"] > result["baseline"] == 0.5
    assert json.loads(run("molecules.csv --folds 3 --json --jobs 2")) == result


def test_predict(run):
    records = json.loads(run("ring.gspan star.gspan --predict new.gspan --json"))["predictions"]
    assert [(int(each["member"]), each["predicted"]) for each in records] == list(enumerate(NEW_CLASSES))
    assert run("ring.gspan star.gspan --predict new.gspan").splitlines()[1].split()[:2] == [
        "0",
        NEW_CLASSES[0],
    ]
    explained = json.loads(run("ring.gspan star.gspan --predict new.gspan --explain 10 --json"))
    assert {name: cover["bits"] for name, cover in explained["covers"].items()} == records[10]["bits"]


def test_an_explained_member_is_left_out_of_learning(run):
    explained = json.loads(run("ring.gspan star.gspan --explain ring:10 --json"))
    assert explained["predicted"] == explained["class"] == "ring"
    assert 2 ** -explained["covers"]["ring"]["class_bits"] == pytest.approx(11 / 19)
    ids = {id for each in explained["covers"]["star"]["embeddings"] for id in each["vertices"]}
    assert ids == {f"ring:10:{node}" for node in specimen("ring", 10)}


@pytest.mark.parametrize("way", ["", "--published"])
def test_the_columns_of_an_explanation_add_up(run, way):
    headline, _, _, *lines, total = run(f"molecules.csv --explain 20 {way}").splitlines()
    assert headline.startswith("butanoic acid is taken for acid, by ")
    for column in 0, 1:
        cells = [float(cell) for line in lines if (cell := line.split()[column]) != "-"]
        assert sum(cells) == pytest.approx(float(total.split()[column]), abs=0.05 * (len(cells) + 1))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("ring.gspan", "ring.gspan holds no classes"),
        ("acids.csv", "only one class, 'acid'"),
        ("ring.gspan star.gspan", "the class 'star' has 8 graphs, fewer than the 10 folds: set --folds to 8"),
        ("ring.gspan ./ring.gspan", "given twice"),
        ("ring.gspan molecules.csv", "molecules.csv holds classes of its own"),
        ("ring.gspan star.gspan --explain 30", "no member '30': members have names such as 'ring:0'"),
        ("ring.gspan star.gspan --folds 2 --min-support 7", "a support of 7, which is more than"),
        ("ring.gspan star.gspan --folds 1", "--folds"),
    ],
)
def test_errors(run, line, message):
    assert message in run(line, status=2)


def test_predicting_graphs_with_other_labels_is_warned_of(command_line, examples, monkeypatch):
    told = []
    monkeypatch.setattr("graphmdl_service.cli.classify.tell", told.append)
    monkeypatch.chdir(examples)
    command_line("classify molecules.csv --predict sentences.conllu")
    assert "mostly vertex labels that training never saw" in told[0]
