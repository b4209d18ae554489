"""The report, in a real browser."""

from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

import graphmdl
from graphmdl.insight.diff import diff
from graphmdl.summary import Summary
from graphmdl_cypher.matching import shape_query
from graphmdl_service.report import render_report, rendering
from summaries import HOSTILE, acids, films, hostile, named_films

PAIRS = [([[f"Kind{n}"], []], [(0, 1, "OF")], [[f"k{n}", "s0"]]) for n in range(8)]


@pytest.fixture
def opened(browser, tmp_path):
    """Opens a report, and fails on a console error, a request, or a page that is wider than the window."""

    @contextmanager
    def open_page(report, width=1280, **settings):
        path, faults = tmp_path / "report.html", []
        path.write_text(report, encoding="utf-8")
        permissions = ["clipboard-read", "clipboard-write"]
        with browser.new_context(
            viewport={"width": width, "height": 800}, permissions=permissions, **settings
        ) as context:
            page = context.new_page()
            page.on("console", lambda message: faults.append(message.text))
            page.on("pageerror", faults.append)
            page.on("request", lambda request: request.url == path.as_uri() or faults.append(request.url))
            page.goto(path.as_uri())
            yield page
            assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert faults == []

    return open_page


@pytest.mark.parametrize("width", [1280, 360])
def test_a_card_opens_and_its_cypher_is_copied(opened, width):
    summary = named_films()
    with opened(render_report(summary), width) as page:
        card = page.locator(".card").first
        expect(card.locator(".profile")).to_be_hidden()
        card.locator("summary").first.click()
        expect(card.locator(".profile")).to_be_visible()
        expect(card.locator(".profile")).to_contain_text("year 25%")
        expect(card.locator(".profile")).to_contain_text("Ann Lee")
        expect(card.locator(".variant")).to_have_count(3)
        card.get_by_role("button", name="Copy").first.click()
        expect(card.get_by_role("button", name="Copied")).to_be_visible()
        assert page.evaluate("navigator.clipboard.readText()") == shape_query(summary.shapes[0])


def test_search_paging_and_links_reach_every_card(opened):
    summary = films(PAIRS)
    with opened(render_report(summary)) as page:
        cards, rows = page.locator(".card:visible"), page.locator("#rows tr:visible")
        expect(cards).to_have_count(6)
        for words, count in ("kind7", 1), ("movie made", 1), ("acted", 2), ("no such label", 0), ("", 6):
            page.fill("#search", words)
            expect(cards).to_have_count(count)
        page.fill("#search", "DIRECTED")
        expect(rows).to_have_count(2)
        expect(page.locator("#found")).to_have_text("Found 1 shape here, and 2 patterns in the code table.")
        page.locator(f'#overview a[href="#shape-{summary.shapes[6].key}"]').click()
        expect(page.locator(f"#shape-{summary.shapes[6].key} .body")).to_be_visible()
        page.locator("[data-more=cards]").click()
        expect(cards).to_have_count(len(summary.shapes))


def test_molecules_are_searched_by_whole_symbols(opened):
    with opened(render_report(acids()), 360) as page:
        for symbol, count in ("Se", 1), ("S", 0):
            page.fill("#search", symbol)
            expect(page.locator(".card:visible")).to_have_count(count)
        expect(page.locator("#odd-members tr").first).to_contain_text("molecule 9")
        expect(page.locator("#example svg")).to_have_count(2)


def test_without_scripts_everything_shows(opened):
    with opened(render_report(films(PAIRS)), java_script_enabled=False) as page:
        assert page.locator(".card:visible").count() == 11


@pytest.mark.parametrize("directed", [True, False])
def test_labels_and_names_stay_text(opened, directed):
    summary = hostile(directed)
    with opened(render_report(summary, diff=diff(films(), summary), title=HOSTILE[1]), 360) as page:
        expect(page.locator("h1")).to_have_text(HOSTILE[1])
        assert (page.locator("script").count(), page.locator("img").count()) == (1, 0)
        assert page.evaluate("window.hacked") is None
        for part in "#cards", "#rows", "#changes":
            assert all(text in page.text_content(part) for text in HOSTILE if text.isprintable())


def test_changes_lead_the_report(opened):
    with opened(render_report(films(PAIRS[:1]), diff=diff(films(small=20), films(PAIRS[:1])))) as page:
        expect(page.locator("section").first.locator("tbody tr").first).to_contain_text(
            "a Kind0 with a Studio (OF)"
        )


def test_a_stored_result_gives_the_same_report(tmp_path):
    named_films().save(tmp_path / "s.json")
    assert render_report(graphmdl.read_summary(tmp_path / "s.json")) == render_report(named_films())


def test_stored_queries_are_shown():
    assert "MATCH (stored)" in render_report(films(), queries={films().shapes[0].key: "MATCH (stored)"})


def test_cards_give_way_to_keep_the_file_small(monkeypatch):
    monkeypatch.setattr(rendering, "_CARDS_AND_TABLE_BYTES", 0)
    monkeypatch.setattr(rendering, "_FEWEST_CARDS", 2)
    summary = films(PAIRS)
    report = render_report(summary)
    assert report.count('class="card"') == 2
    assert all(row.key in report for row in summary.patterns)
    assert f'href="#shape-{summary.shapes[2].key}"' not in report


@pytest.mark.parametrize(
    "table", [[([[]], [], [["a"]])], [([["C"]], [], [["a"], ["b"]])], [([[]], [(0, 0, "")], [["a"], ["a"]])]]
)
@pytest.mark.parametrize("directed", [True, False])
def test_the_smallest_graphs_have_a_report(table, directed):
    assert render_report(Summary.of_embeddings(directed, table)).count('class="card"') == 1


@pytest.mark.parametrize(
    "name", ["property/pole", "kg/nobel/nobel.ttl.gz", "aids/aids-ca.gspan.gz", "ud/en_pud.conllu.gz"]
)
def test_reports_of_public_graphs(opened, data, name):
    report = render_report(graphmdl.mine(data / name))
    assert len(report.encode()) < 5_000_000
    with opened(report, 390) as page:
        page.locator(".card > summary").first.click()
        expect(page.locator(".card pre").first).to_contain_text("MATCH")
