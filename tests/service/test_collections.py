import json
import re
from pathlib import Path

import graphmdl
from graphmdl_service.report import render_report


def text_of(html):
    return " ".join(re.sub(r"<(script|style|svg)\b.*?</\1>|<[^>]+>", " ", html, flags=re.S).split())


def stored(source, tmp_path, **options):
    graphmdl.mine(source, **options).save(tmp_path / "summary.json")
    return graphmdl.read_summary(tmp_path / "summary.json")


def test_a_stored_summarys_cards_give_holders_by_name_and_the_contrast(examples, tmp_path):
    summary = stored(examples / "molecules.csv", tmp_path)
    html = render_report(summary)
    for shape in summary.shapes:
        card = text_of(re.search(f'id="shape-{shape.key}".*?Find it with Cypher', html, re.S)[0])
        holders = summary.holders(shape)
        assert f"In {len(holders)} molecule" in card and holders.names[0] in card and holders.smarts in card
    contrast = text_of(re.search('id="contrast".*?</section>', html, re.S)[0])
    assert "More often in nitro" in contrast and "acid 0 of 10 (0%) nitro 10 of 10 (100%)" in contrast
    assert "Kekulé" not in html


def test_a_summary_in_kekule_form_says_what_its_smarts_match(examples, tmp_path):
    html = render_report(stored(examples / "molecules.csv", tmp_path, kekule=True, name_column=""))
    assert "matches only in that same form" in html and "In 10 molecules" in html


def test_sentences_are_shown_whole_with_the_head_told_apart(examples, tmp_path):
    html = render_report(stored(examples / "sentences.conllu", tmp_path))
    sentences = re.findall(r'<span class="sentence unsearched">(.*?)<small>(.*?)</small>', html, re.S)
    words = {name: text_of(re.sub("<rt>.*?</rt>", "", markup)) for markup, name in sentences}
    assert words["2"] == "A baker sold the old oven ."
    assert all(markup.count('class="head"') == 1 for markup, _ in sentences)


def test_the_commands(command_line, examples, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("molecules.csv").write_text((examples / "molecules.csv").read_text())
    Path("new.smi").write_text("OC(=O)c1ccccc1 usual\nFP(F)F odd\n")
    graphmdl.mine("molecules.csv").save("s.json")
    [found] = json.loads(command_line("contrast molecules.csv --json"))["patterns"]
    assert (found["class"], found["holders_by_class"]) == ("nitro", {"acid": 0, "nitro": 10})
    assert f"SMARTS {found['smarts']}" in command_line("contrast molecules.csv")
    assert "holds no classes" in command_line("contrast new.smi", 2)
    assert list(json.loads(command_line("holders s.json --of c1ccco1 --json"))["matches"]) == ["2-nitrofuran"]
    assert command_line("holders s.json --of c1ccco1").splitlines()[1].split()[:3] == [
        "2-nitrofuran",
        "nitro",
        "1",
    ]
    assert [line.split()[0] for line in command_line("novelty s.json --of new.smi").splitlines()[1:]] == [
        "odd",
        "usual",
    ]
    first = json.loads(command_line("show s.json --json"))["patterns"][0]
    assert f" {first['holders']} " in command_line("show s.json").splitlines()[3] and first["smarts"]


def test_a_browser_sorts_cards_and_finds_them_by_a_holders_name(examples, tmp_path, browser):
    summary = graphmdl.mine(examples / "molecules.csv")
    (tmp_path / "report.html").write_text(render_report(summary), encoding="utf-8")
    holders = {f"shape-{shape.key}": summary.holders(shape).names for shape in summary.shapes}
    with browser.new_page() as page:
        page.goto((tmp_path / "report.html").as_uri())

        def listed():
            return page.eval_on_selector_all("#cards > :not([hidden])", "cards => cards.map(card => card.id)")

        page.click('[data-sort="holders"]')
        assert listed() == sorted(holders, key=lambda id: -len(holders[id]))
        page.click("#cards summary")
        page.wait_for_selector("#cards .holders p")
        assert all(name in page.inner_text("#cards .holders") for name in holders[listed()[0]])
        page.fill("#search", "Aspirin")
        assert set(listed()) == {id for id, names in holders.items() if "aspirin" in names}
