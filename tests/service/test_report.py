"""The report, in a real browser."""

from contextlib import contextmanager
from dataclasses import replace

import pytest
from playwright.sync_api import expect

import graphmdl
from graphmdl.insight.diff import diff
from graphmdl.summary import Summary
from graphmdl_cypher.matching import shape_query
from graphmdl_service.report import render_report, rendering
from summaries import HOSTILE, acids, films, hostile, named_films, with_properties

PAIRS = [([[f"Kind{n}"], []], [(0, 1, "OF")], [[f"k{n}", "s0"]]) for n in range(8)]


def shelves():
    """Films, and books that their authors wrote, but for one."""
    uses = [[f"b{n}", f"w{n}"] for n in range(101)]
    both = [["Book"], ["Writer"]], [(0, 1, "BY"), (1, 0, "WROTE")], uses[1:]
    one_way = [
        ([["Book"], ["Writer"]], [(0, 1, "BY")], uses[:1]),
        ([[], []], [(0, 1, "WROTE")], [["w1", "b2"]]),
    ]
    return films([*PAIRS, both, *one_way])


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
        expect(cards).to_have_count(5)
        searches = {
            "kind7": 1,
            "movie made": 1,
            "acted": 2,
            "Studios": 5,
            "Kind3:Studio": 1,
            "no such": 0,
            "": 5,
        }
        for words, count in searches.items():
            page.fill("#search", words)
            expect(cards).to_have_count(count)
        page.fill("#search", "<-[DIRECTED]-")
        expect(rows).to_have_count(2)
        expect(page.locator("#found")).to_have_text("Found 1 link, 1 shape, 2 patterns")
        page.fill("#search", "")
        page.locator("[data-more=cards]").press("Enter")
        expect(cards).to_have_count(len(summary.shapes))
        expect(cards.nth(5).locator("summary").first).to_be_focused()


def test_the_schema_leads_and_a_kind_leads_to_its_shapes(opened):
    summary = shelves()
    with opened(render_report(summary), 768) as page:
        assert [each.get_attribute("id") for each in page.locator("section").all()][:3] == [
            "schema",
            "rules",
            "shapes",
        ]
        expect(page.locator("#links")).to_contain_text("every Book has exactly 1")
        expect(page.locator(".rule").first).to_contain_text("1 fails")
        expect(page.locator(".rule pre").first).to_contain_text("NOT EXISTS")
        page.locator(".diagram:visible a", has_text="Studio").click()
        page.get_by_role("button", name="Show its 9 shapes").click()
        expect(page.locator(".card:visible", has_not_text="Studio")).to_have_count(0)
        page.locator(".kind[open] a").nth(1).click()
        expect(page.locator(".card[open]")).to_contain_text("Studio")
        page.click("#of-kind")
        expect(page.locator(".card:visible").first).to_contain_text("Book")


def test_the_report_is_dark_in_dark_mode_and_whole_on_paper(opened):
    summary = shelves()
    with opened(render_report(summary), 700, color_scheme="dark") as page:
        expect(page.locator("body")).to_have_css("background-color", "rgb(18, 18, 19)")
        page.emulate_media(media="print")
        page.evaluate("dispatchEvent(new Event('beforeprint'))")
        expect(page.locator("h1")).to_have_css("color", "rgb(29, 36, 51)")
        expect(page.locator(".card > .body:visible")).to_have_count(len(summary.shapes))
        expect(page.locator("#rows tr:visible")).to_have_count(len(summary.patterns))
        is_cut = "all => all.filter(each => each.scrollWidth > each.clientWidth + 1).length"
        assert page.eval_on_selector_all(".picture, .panel, pre", is_cut) == 0


def test_a_result_that_may_mislead_says_so_first():
    summary = replace(films(), run={"stopped_early": True, "is_outdated": True})
    header = render_report(summary).partition("</header>")[0]
    assert "was stopped early" in header
    assert "an earlier version of the graph" in header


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


def test_the_labels_of_a_schema_stay_text(opened):
    table = [([[text], ["Hub"]], [(0, 1, text)], [[text, "hub"]]) for text in HOSTILE]
    summary = with_properties(Summary.of_embeddings(True, table), lambda id: {id: 1})
    with opened(render_report(summary)) as page:
        assert (page.locator("script").count(), page.locator("img").count()) == (1, 0)
        assert all(text in page.text_content("#schema") for text in HOSTILE if text.isprintable())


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
        expect(page.locator("section").first.locator("#edited-edges")).to_contain_text("Kind0 -[OF]-> Studio")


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
    assert report.count('<details class="card') == 2
    assert all(row.key in report for row in summary.patterns)
    assert f'href="#shape-{summary.shapes[2].key}"' not in report


@pytest.mark.parametrize(
    "table", [[([[]], [], [["a"]])], [([["C"]], [], [["a"], ["b"]])], [([[]], [(0, 0, "")], [["a"], ["a"]])]]
)
@pytest.mark.parametrize("directed", [True, False])
def test_the_smallest_graphs_have_a_report(table, directed):
    assert render_report(Summary.of_embeddings(directed, table)).count('<details class="card') == 1


@pytest.mark.parametrize(
    "name", ["property/pole", "kg/nobel/nobel.ttl.gz", "aids/aids-ca.gspan.gz", "ud/en_pud.conllu.gz"]
)
def test_reports_of_public_graphs(opened, data, name):
    report = render_report(graphmdl.mine(data / name))
    assert len(report.encode()) < 5_000_000
    with opened(report, 390) as page:
        page.locator(".card > summary").first.click()
        expect(page.locator(".card").first.locator("pre", has_text="RETURN").first).to_contain_text("MATCH")
