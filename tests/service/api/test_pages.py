"""The pages, in a real browser."""

from datetime import UTC, datetime, timedelta
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from databases import ORPHAN, SHOP, chains, fire, graph_of
from graphmdl_service.pages.history import history_svg
from summaries import HOSTILE

expect.set_options(timeout=120_000)


@pytest.fixture
def page(browser, client):
    """Fails on a script error, a breach of the content security policy, or a request to another server."""
    faults, address = [], client.settings.api_address()
    with browser.new_context(base_url=address) as context:
        page = context.new_page()
        page.set_default_timeout(120_000)
        page.on("pageerror", faults.append)
        page.on("console", lambda message: "Security Policy" in message.text and faults.append(message.text))
        page.on("request", lambda request: request.url.startswith(address) or faults.append(request.url))
        page.on("dialog", lambda dialog: dialog.accept())
        yield page
    assert faults == []


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_a_new_user_goes_from_the_link_to_a_report(page, stack, examples):
    page.goto(stack.sign_in_link())
    expect(page.locator("#graphs")).to_contain_text("There is no graph yet")
    assert "ticket" not in page.url
    page.get_by_label("Files").set_input_files(sorted(examples.glob("shop.*")))
    press(page, "Upload")
    expect(page.locator("h1")).to_have_text("shop")
    press(page, "Mine now")
    expect(page.locator("#past-runs")).to_contain_text("finished")
    expect(page.locator("#headline svg circle")).to_have_count(1)

    page.get_by_role("link", name="Graphs").click()
    page.get_by_role("link", name="shop").click()
    page.get_by_role("link", name="Report", exact=True).click()
    card = page.locator(".card").first
    card.locator("summary").first.click()
    expect(card.locator("pre").first).to_contain_text("MATCH")

    page.get_by_role("link", name="← Runs").click()
    press(page, "Drop this graph")
    expect(page.locator("#graphs")).to_contain_text("There is no graph yet")
    press(page, "Sign out")
    expect(page.locator("h1")).to_have_text("Sign in")


def test_a_run_is_followed_and_stopped_after_signing_in_with_the_token(page, api, client):
    client.load("g", chains())
    page.goto("/graphs/g")
    page.get_by_label("API token").fill("wrong")
    press(page, "Sign in")
    expect(page.get_by_role("alert")).to_contain_text("not this server's token")
    page.get_by_label("API token").fill(client.settings.token())
    client.mine("g")
    api.post("/api/graphs/g/runs", json={"options": {"improve_for": 600, "jobs": 1}}).raise_for_status()
    press(page, "Sign in")
    expect(page.locator("#open-runs")).to_contain_text("best ratio so far")
    press(page, "Stop and keep the best")
    page.get_by_role("link", name="Changes", exact=True).click()
    expect(page.locator("#changes")).to_contain_text("0 added, 0 removed")


def test_a_schedule_is_added_seen_at_work_and_removed(page, stack, client):
    client.load("g", chains())
    client.mine("g")
    client.load("g", chains(31))
    page.goto(stack.sign_in_link().replace("/#", "/graphs/g#"))
    page.locator("#timing").select_option("cron")
    page.get_by_label("Cron expression").fill("daily")
    press(page, "Add schedule")
    expect(page.locator("#schedules .outcome")).to_contain_text("is no cron expression")
    page.locator("#timing").select_option("every")
    page.get_by_label("Every", exact=True).fill("1s")
    press(page, "Add schedule")
    expect(page.locator("#past-runs")).to_contain_text("in a row")
    press(page, "Remove")
    expect(page.locator("#schedule-list")).not_to_contain_text("every 1s")
    assert client.schedules() == []
    page.get_by_role("link", name="Open the report").click()
    expect(page.locator("#changes")).to_contain_text("3 added, 0 removed")


def test_a_graphs_page_shows_what_broke_and_stops_asking_once_it_is_dropped(
    page, stack, client, api, tmp_path
):
    client.database.write(SHOP)
    client.attach("shop", key="id")
    client.mine("shop")
    (tmp_path / "pinned.json").write_text(api.get("/api/graphs/shop/schema").text)
    page.goto(stack.sign_in_link().replace("/#", "/graphs/shop#"))
    expect(page.locator("#violations")).to_contain_text("no violation")
    expect(page.locator("#findings")).to_contain_text("PART_OF")

    client.database.write(ORPHAN, id="p7")
    assert api.post("/api/graphs/shop/check").json()["violations"][0]["ids"] == ["p7"]
    page.get_by_label("Every", exact=True).fill("100d")
    page.get_by_label("Pinned schema").set_input_files(tmp_path / "pinned.json")
    press(page, "Add schedule")
    expect(page.locator("#schedule-list")).to_contain_text("a pinned schema")
    press(page, "Add schedule")
    expect(page.locator("#schedules .outcome")).to_contain_text("already has this schedule")
    fire(client, client.schedules()[0])
    expect(page.locator("#violations summary")).to_contain_text('new Product "Product 7"')
    expect(page.locator("#last-changes")).to_contain_text("0 added, 1 removed")
    assert 'graphmdl_graph_new_violations{graph="shop"} 1.0' in api.get("/metrics").text
    assert [each["new"] for each in api.get("/api/graphs/shop/violations").json()["violations"]] == [1]

    client.drop("shop")
    expect(page.locator("h1")).to_have_text("Not found")
    expect(page.locator("[data-live]")).to_have_count(0)


def test_a_message_names_the_pages_control(page, stack, client):
    page.goto(stack.sign_in_link())
    form = page.locator("form", has_text="Attach what is in Neo4j")
    expect(form).to_be_visible()
    form.evaluate("form => tell(form, 'key: the `key` of \\'`key`\\' is not unique')")
    control = "“Property that identifies nodes”"
    expect(form.get_by_role("alert")).to_have_text(f"{control}: the {control} of '`key`' is not unique")


def test_names_and_labels_stay_text_on_a_narrow_screen(page, stack, client):
    name, labels = "/".join(HOSTILE[:4]), HOSTILE[:4]
    client.load(name, graph_of([[label] for label in labels], [(0, 1, labels[0]), (2, 3, labels[1])]))
    client.mine(name)
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(stack.sign_in_link())
    for link in name, "Open the report", "← Runs":
        expect(page.locator("main")).to_contain_text(name)
        assert page.evaluate("[window.hacked, document.images.length]") == [None, 0]
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        page.get_by_role("link", name=link).click()
    assert page.goto("/graphs/%3Cimg%20src%3Dx%3E").status == 404
    expect(page.locator("main")).to_contain_text("There is no graph '<img src=x>'")


@pytest.mark.parametrize(
    "ratios", [[0.25], [0.2, 0.2], [0.0, 1.0], [0.3, 0.1, 0.2], [0.1612, 0.1613], [1, 9]]
)
def test_the_history_draws_higher_ratios_higher_and_all_within_the_picture(ratios):
    start = datetime(2026, 1, 1, tzinfo=UTC)
    picture = history_svg([(start + timedelta(days=day), ratio) for day, ratio in enumerate(ratios)])
    heights = [float(dot.get("cy")) for dot in ElementTree.fromstring(picture).findall(".//{*}circle")]
    assert all(0 < height < 190 for height in heights)
    assert [height for _, height in sorted(zip(ratios, heights, strict=True))] == sorted(
        heights, reverse=True
    )
