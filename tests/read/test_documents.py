"""PDF and Office files. LibreOffice 7.4 wrote the samples; msoffcrypto-tool locked the DOCX."""

import io
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import pytest

from researchpack.flow.errors import Final
from researchpack.read.documents import office, parse
from researchpack.read.documents.office import package
from researchpack.read.documents.pdf import reader
from researchpack.read.types import Fetched

MERGED_TABLE = """\
| Port | Berth | Fee |
| --- | --- | --- |
| Oslo | A\\|1 | 40 |
|  | B2 | 55 |
| Total |  | 95 |"""


def sample(name):
    return (Path(__file__).parent / "documents" / name).read_bytes()


def read(body):
    return parse(Fetched("https://example.com/download.html", body, "text/html"))


def edited(name, part, old, new):
    buffer = io.BytesIO()
    with ZipFile(io.BytesIO(sample(name))) as source, ZipFile(buffer, "w", ZIP_DEFLATED) as copy:
        assert old in source.read(part)
        for each in source.namelist():
            content = source.read(each)
            copy.writestr(each, content.replace(old, new) if each == part else content)
    return buffer.getvalue()


def test_docx_keeps_its_structure():
    document = read(sample("report.docx"))
    for expected in (
        "# Harbour fees\n",
        "The cap is **40 seats**.[^1] See [the tariff](https://example.com/tariff).\n",
        "\\# not a heading",
        "## Steps\n\n1. Call ahead\n\n   - Channel 12\n\n2. Moor",
        MERGED_TABLE,
        "[^1]: Crew are not counted.",
    ):
        assert expected in document.text
    assert (document.format, document.title) == ("docx", "Harbour report")


def test_docx_drops_hidden_and_deleted_text():
    text = read(sample("report.docx")).text
    assert "CANARY" not in text
    assert "DELETED" not in text
    shown = edited("report.docx", "word/document.xml", b"<w:vanish/>", b'<w:vanish w:val="0"/>')
    assert "CANARY" in read(shown).text


def test_docx_drops_text_hidden_by_its_style():
    style = b'w:styleId="Heading2">'
    hidden = edited("report.docx", "word/styles.xml", style, style + b"<w:rPr><w:vanish/></w:rPr>")
    assert "Steps" not in read(hidden).text


def test_pptx_marks_every_slide_and_keeps_notes():
    assert read(sample("talk.pptx")).text == (
        "[slide 1]\n\n## Why berths fill\n\n- Summer traffic\n\n  - Mostly July\n\n"
        "> Mention the ferry.\n\n[slide 2]\n\n"
        f"[slide 3]\n\n## Fees\n\n{MERGED_TABLE}\n\n[slide 4]\n\nA slide with no title"
    )


def test_xlsx_shows_dates_and_results_of_formulas_but_no_hidden_sheet():
    assert read(sample("fees.xlsx")).text == (
        "## Income\n\n| Day | Boats | Share | Takings | Code |\n| --- | --- | --- | --- | --- |\n"
        f"| 2024-03-05 | 12 | 12.5% | 481.2 | 007 |\n\n## Berths\n\n{MERGED_TABLE}"
    )


def test_doc_is_read_and_says_what_it_may_get_wrong():
    document = read(sample("report.doc"))
    assert "The cap is **40 seats**." in document.text
    assert "raised text is not marked" in document.notes[0]


@pytest.mark.parametrize("name", ["locked.pdf", "locked.docx"])
def test_encrypted_files_say_so(name):
    with pytest.raises(Final, match="encrypted"):
        read(sample(name))


@pytest.mark.parametrize(
    "name", ["report.pdf", "report.doc", "report.docx", "talk.pptx", "fees.xlsx"]
)
def test_truncated_files_say_so(name):
    with pytest.raises(Final, match="damaged"):
        read(sample(name)[:3000])


def test_a_corrupt_sheet_is_not_skipped_in_silence():
    with pytest.raises(Final, match="damaged"):
        read(edited("fees.xlsx", "xl/worksheets/sheet2.xml", b"</sheetData>", b"</sheetDa"))


def test_a_misencoded_title_or_bookmark_costs_no_text():
    document = read(sample("report.pdf").replace(b"<FEFF0048", b"<FEFFD848"))
    assert document.title is None
    assert "## Steps" in document.text


def test_an_archive_is_no_document():
    buffer = io.BytesIO()
    with ZipFile(buffer, "w") as archive:
        archive.writestr("a.txt", "hello")
    with pytest.raises(Final, match="an archive"):
        read(buffer.getvalue())


@pytest.mark.parametrize(("module", "name"), [(reader, "report.pdf"), (package, "talk.pptx")])
def test_page_limit(monkeypatch, module, name):
    monkeypatch.setattr(module, "MAX_PAGES", 1)
    with pytest.raises(Final, match="over the limit of 1"):
        read(sample(name))


def test_unpacked_size_limit(monkeypatch):
    monkeypatch.setattr(office, "MAX_UNPACKED_BYTES", office.MB)
    padded = edited("report.docx", "word/document.xml", b"<w:body>", b"<w:body>" + b" " * office.MB)
    with pytest.raises(Final, match="unpacks to more than the limit of 1 MB"):
        read(padded)


@pytest.mark.parametrize(
    ("name", "part", "tag"),
    [
        ("report.docx", "word/document.xml", b"<w:body>"),
        ("fees.xlsx", "xl/workbook.xml", b"<sheets>"),
    ],
)
def test_nesting_limit(name, part, tag):
    with pytest.raises(Final, match="limit of 256 levels"):
        read(edited(name, part, tag, tag + b"<a>" * 260 + b"</a>" * 260))
