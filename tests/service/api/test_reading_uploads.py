"""Uploads are read in a process of their own, and can be previewed."""

import io

import pytest
from playwright.sync_api import expect

from graphmdl.errors import InputError, TooLargeError
from graphmdl.model.view import View
from graphmdl_service.api import uploads

BOARDS = b"person,firm,role,start,end\nAnn,Kiln,chair,2001,2005\nBo,Kiln,<b>clerk,2003,2005\n"


def read(name, content, **options):
    return uploads.read_upload([(name, io.BytesIO(content))], 1 << 28, **options)


def test_a_reader_that_runs_out_of_memory_or_time_fails_alone(monkeypatch):
    monkeypatch.setattr(uploads, "MEMORY_SHARE", 0)
    monkeypatch.setattr(uploads, "LEAST_MEMORY", 150 << 20)
    with pytest.raises(TooLargeError, match="more memory than the server can spare"):
        read("a.sif", b"ab " * 5_000_000)
    monkeypatch.setattr(uploads, "SECONDS", 0)
    with pytest.raises(TooLargeError, match="took over 0 seconds"):
        read("a.csv", BOARDS)


def test_a_doubt_names_the_fields_to_send():
    with pytest.raises(InputError, match=r"^a\.csv: .* send source_column=person and target_column=firm"):
        read("a.csv", BOARDS)


def test_a_side_table_is_never_a_file_of_the_server(tmp_path):
    (private := tmp_path / "types.csv").write_text("a,Secret\n")
    with pytest.raises(InputError, match="not among the files that were sent"):
        read("a.csv", b"a,b\n", type_table=str(private))


def test_the_page_shows_how_files_are_read_before_it_stores_them(browser, stack, client, examples):
    def choose(name, content):
        page.get_by_label("Files").set_input_files({"name": name, "mimeType": "text/csv", "buffer": content})

    with browser.new_context() as context:
        page, slow = context.new_page(), {"timeout": 120_000}
        page.set_default_timeout(120_000)
        page.goto(stack.sign_in_link())
        preview, name = page.locator("#preview"), page.locator("#upload [name=graph]")
        choose("first.csv", b"source,target\na,\n")
        expect(page.locator("#upload .outcome")).to_contain_text("“Skip invalid records”", **slow)
        choose("boards.csv", BOARDS)
        expect(name).to_have_value("boards")
        expect(preview).to_contain_text("<b>clerk", **slow)
        expect(page.get_by_role("button", name="Upload", exact=True)).to_be_disabled()
        preview.get_by_role("button", name="'Ann' to 'Kiln'").click()
        expect(preview).to_contain_text("3 vertices, 2 directed edges", **slow)
        expect(preview.locator(".roles")).to_have_text("sourcetargetedge labelpropertyproperty")
        assert client.graphs() == []
        page.get_by_role("button", name="Upload", exact=True).click()
        expect(page.locator("h1")).to_have_text("boards", **slow)

        client.load("boards", examples / "festival.ttl", View(values=("name",)))
        page.reload()
        choose("new.ttl", b'<a> <name> "A" ; <knows> <b> .')
        with page.expect_navigation():
            page.get_by_role("button", name="Replace", exact=True).click()
    assert (client.graph("boards").edges, client.graph("boards").view.values) == (1, ("name",))
