import itertools
import random
from xml.etree import ElementTree

import pytest

from graphmdl.drawing import molecules, svg
from graphmdl.drawing.charts import curve_svg, overview_svg
from graphmdl.drawing.covers import cover_picture, rewritten_picture
from graphmdl.drawing.schemas import PAGE, SCREEN, schema_picture
from graphmdl.insight.excerpt import excerpt_of
from graphmdl.model.pattern import Pattern
from graphmdl.summary import Summary
from summaries import HOSTILE, acids, films, hostile


def elements(picture, name):
    return list(ElementTree.fromstring(picture).iter(f"{{http://www.w3.org/2000/svg}}{name}"))


def texts(picture):
    return sorted(each.text for each in elements(picture, "text"))


def test_a_shape_shows_its_labels_and_a_pattern_its_ports(capfd):
    picture = films().shapes[0]._repr_svg_()
    assert texts(picture) == ["ACTED_IN", "DIRECTED", "Movie", "Person", "Person"]
    boxes = elements(films().patterns[0]._repr_svg_(), "rect")
    assert [box.get("stroke") for box in boxes].count(svg.PORT) == 2
    assert capfd.readouterr().err == ""


def test_boxes_do_not_overlap_and_lie_inside_the_picture():
    summary = films()
    excerpt = excerpt_of(summary)
    pictures = (
        cover_picture(summary, excerpt, {}).whole(""),
        rewritten_picture(summary, excerpt, {}, 0).whole(""),
    )
    for picture in (*pictures, overview_svg(summary, 0)):
        *_, width, height = map(float, ElementTree.fromstring(picture).get("viewBox").split())
        boxes = [
            [float(box.get(key)) for key in ("x", "y", "width", "height")]
            for box in elements(picture, "rect")
        ]
        assert len(boxes) >= 3
        assert all(0 <= x <= width - w and 0 <= y <= height - h for x, y, w, h in boxes)
        for (x, y, w, h), (left, top, wide, high) in itertools.combinations(boxes, 2):
            assert x + w <= left or left + wide <= x or y + h <= top or top + high <= y


def test_parallel_edges_loops_and_edges_both_ways_are_all_drawn():
    edges = [(0, 1, "a"), (0, 1, "a"), (0, 1, "b"), (1, 1, "loop"), (1, 2, "both"), (2, 1, "both")]
    picture = Pattern.of("XYZ", edges, directed=True)._repr_svg_()
    assert texts(picture) == ["X", "Y", "Z", "a ×2", "b", "both", "loop"]
    assert sum(path.get("d").endswith("Z") for path in elements(picture, "path")) == 4


@pytest.mark.parametrize("has_rdkit", [True, False])
def test_a_molecule_is_a_skeletal_formula(monkeypatch, has_rdkit):
    if not has_rdkit:
        monkeypatch.setattr(molecules, "find_spec", lambda name: None)
    ring, acid = (shape._repr_svg_() for shape in acids().shapes[:2])
    assert (texts(ring), texts(acid)) == (["1"], ["*", "1", "O", "O"])
    assert elements(ring, "path")[0].get("d").count("M") == 9
    assert (len(elements(acid, "circle")), elements(acid, "rect")) == (1, [])


@pytest.mark.parametrize("directed", [True, False])
def test_labels_stay_text(directed):
    summary = hostile(directed)
    pictures = [each._repr_svg_() for row in summary.patterns for each in (row, row.pattern)]
    page = ElementTree.fromstring(
        summary._repr_html_().replace("<br>", " ").translate({0: " ", 7: " ", 27: " "})
    )
    found = {
        each.text for picture in pictures for name in ("text", "title") for each in elements(picture, name)
    }
    assert {text for text in HOSTILE if text.isprintable()} <= found
    assert not {each.tag.rpartition("}")[2] for each in page.iter()} & {"script", "img"}


def test_a_summary_draws_itself_for_a_notebook():
    page = films()._repr_html_()
    assert "1 of 3 shapes holds 81.9% of the edges" in page
    assert page.count("<svg") == 4
    assert page.index("of 3 kinds") < page.index("No rule") < page.index("81.9%")
    assert "1 shape: 81.9%" in texts(curve_svg(films()))


def test_a_hub_that_only_looks_like_an_atom_is_drawn():
    star = Pattern.of("C" * 51, [(0, leaf, "3") for leaf in range(1, 51)], directed=False)
    assert elements(star._repr_svg_(), "path")[0].get("d").count("M") == 150


@pytest.mark.parametrize("room", [SCREEN, PAGE])
def test_a_schema_of_many_kinds_is_thinned_out_until_it_fits(room):
    rng, table = random.Random(0), []
    for n in range(150):
        ends = [f"Kind{n % 45}", f"Kind{int(45 * rng.random() ** 3)}"]
        uses = [[f"{n}a{k}", f"{n}b{k}"] for k in range(1 + 60 // (n + 1))]
        table.append(([[end] for end in ends], [(0, 1, f"link{n}")], uses))
    picture, caption = schema_picture(Summary.of_embeddings(True, table).schema(), room)
    assert 0.8 * picture.width <= room[0]
    assert {"Kind0", "Kind1", "link1"} <= {each.removeprefix("↻ ") for each in texts(picture.whole(""))}
    assert "of the 150 links" in caption


def test_arrows_keep_their_direction_in_a_schema_that_is_spread_around_its_hub():
    table = [([[f"Leaf{n}"], ["Hub"]], [(0, 1, "to")], [[f"l{n}", "hub"]]) for n in range(24)]
    picture = schema_picture(Summary.of_embeddings(True, table).schema()).picture.whole("")
    x, y, width, height = (
        float(elements(picture, "rect")[0].get(key)) for key in ("x", "y", "width", "height")
    )
    tips = [
        path.get("d")[1:].split()[:2] for path in elements(picture, "path") if path.get("d").endswith("Z")
    ]
    assert len(tips) == 24
    assert all(x - 3 <= float(a) <= x + width + 3 and y - 3 <= float(b) <= y + height + 3 for a, b in tips)
