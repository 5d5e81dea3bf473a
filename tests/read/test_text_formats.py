"""Telling text formats apart, decoding them and writing them as Markdown."""

import gzip
import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from researchpack.flow.errors import Final, ProviderError
from researchpack.read.documents import parse
from researchpack.read.types import Fetched

RUSSIAN = "Сегодня хорошая погода. Мы идём гулять в парк. Вечером будет дождь."
PAGE = "<!DOCTYPE html><html><body><p>The cap is 40 seats.</p></body></html>"
RSS = """<?xml version="1.0" encoding="windows-1251"?><rss version="2.0"><channel>
<title>Harbour & town</title><item><title>Погода</title><link>/news/1</link>
<pubDate>Tue, 05 Mar 2024 10:00:00 GMT</pubDate>
<description><![CDATA[<p>See <a href="/tariff">the tariff</a>.</p>]]></description></item>
</channel></rss>"""
ATOM = """<feed xmlns="http://www.w3.org/2005/Atom"><title>Releases</title><entry>
<title>Fix &lt;b&gt; in [links]</title><link href="https://example.com/v2"/>
<updated>2024-03-05T10:00:00Z</updated><author><name>Harbour Office</name></author>
<summary>Short</summary><content type="html">&lt;p&gt;The whole entry.&lt;/p&gt;</content>
</entry></feed>"""
TABLE = "| Port | Fee |\n| --- | --- |\n| Tromsø | 1,5 |\n| Oslo | 007 |"


def read(body, content_type="", path="/x"):
    data = body.encode() if isinstance(body, str) else body
    return parse(Fetched(f"https://example.com{path}", data, content_type))


@pytest.mark.parametrize(
    ("body", "content_type", "path", "expected"),
    [
        (PAGE, "application/pdf", "/x", "html"),
        (f"\ufeff <!-- saved -->\n{PAGE}", "", "/x.txt", "html"),
        (PAGE, "text/plain", "/index.html", "text"),
        ("Hello <b>there</b>", "TEXT/HTML", "/README.md", "html"),
        ("<p>A PDF begins with %PDF-1.7</p>", "", "/x", "html"),
        ('<p align="center">Logo</p>\n\nText', "text/plain", "/README.md", "markdown"),
        ("# Title\n\nText", "application/octet-stream", "/x", "markdown"),
        ('{"html": "<p>x</p>"}', "text/html", "/x", "json"),
        ("[1] is a citation", "application/json", "/x", "text"),
        ("[" * 100_000, "application/json", "/x", "text"),
        ("a,b\n1,2", "application/vnd.ms-excel", "/x.CSV?v=1", "csv"),
        ("port,fee\r\nOslo,40\r\nBergen,55", "text/plain", "/export", "csv"),
        ("Calm, clear\nRain, later\nWind, strong", "text/plain", "/x", "text"),
        (ATOM, "text/html", "/x", "feed"),
        ("<rss><title>&#xD800;</title></rss>", "application/rss+xml", "/x", "text"),
        ("<rdf:RDF></rdf:RDF>", "application/xml", "/x", "text"),
        ("Line one\n\nLine two", "text/html", "/x", "text"),
    ],
    ids=lambda value: value[:20],
)
def test_content_decides_the_format(body, content_type, path, expected):
    assert read(body, content_type, path).format == expected


@pytest.mark.parametrize(
    ("text", "encoding", "content_type", "meta"),
    [
        (RUSSIAN, "windows-1251", "text/html", ""),
        (RUSSIAN, "koi8-r", "text/html; charset=KOI8-R", '<meta charset="utf-8">'),
        (RUSSIAN, "utf-16", "text/html; charset=utf-8", ""),
        (RUSSIAN, "utf-8", "text/html; charset=nonsense", ""),
        ("今天天气很好，我们去公园散步吧。", "gbk", "text/html", '<meta charset="gb2312">'),
        ("今日は天気がいいです。公園へ行きましょう。", "shift_jis", "", ""),
        ("Le café coûte 3 €.", "windows-1252", "text/html; charset=iso-8859-1", ""),
    ],
)
def test_declared_and_undeclared_charsets(text, encoding, content_type, meta):
    html = f"<html><head>{meta}</head><body><p>{text}</p></body></html>"
    assert read(html.encode(encoding), content_type).text == text


def test_html_at_a_pdf_address_says_that_no_pdf_came():
    document = read(PAGE, "text/html", "/paper.pdf?download=1")
    assert document.text == "The cap is 40 seats."
    assert document.notes[0].startswith("no PDF came back")
    assert read(PAGE, "text/html", "/paper").notes == ()


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        (b"\x89PNG\r\n\x1a\n", "an image"),
        (gzip.compress(b"hello", mtime=0), "an archive"),
        (b"\x00\x00\x00\x18ftypmp42", "audio or video"),
        (bytes(range(256)), "binary data"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_text_ends_the_chain(body, reason):
    with pytest.raises(Final, match=reason):
        read(body, "text/html")


def test_front_matter_gives_title_author_and_date():
    source = (
        '---\r\ntitle: "Fees: 2024"\r\nauthor: Office\r\ndate: 2024-03-05\r\n---\r\n\r\nText\r\n'
    )
    document = read(source, "text/markdown")
    assert (document.title, document.author) == ("Fees: 2024", "Office")
    assert document.published == "2024-03-05"
    assert document.text.endswith("date: 2024-03-05\n```\n\nText")


def test_a_readers_markdown_is_kept_but_for_inline_images():
    body = "<html> is a tag. ![A chart](data:image/png;base64,AAAA) ![Map](https://a.example/m.png)"
    document = parse(Fetched("https://example.com/paper.pdf", body))
    assert document.text == "<html> is a tag. A chart ![Map](https://a.example/m.png)"
    assert document.notes == ()


def test_json_keeps_its_values_and_cannot_close_its_fence():
    source = r'[{"a":1.10,"a":"caf\u00e9 \ud800"},{"b":"``` },"}]'
    assert read(source).text == ('````json\n[{"a":1.10,"a":"café \\ud800"},\n{"b":"``` },"}]\n````')


@pytest.mark.parametrize(
    "body",
    [
        'Port,Fee\nTromsø,"1,5"\nOslo,007\n',
        "\ufeffPort;Fee\r\nTromsø;1,5\r\n;\r\nOslo;007\r\n",
        "sep=|\rPort|Fee|\rTromsø|1,5|\rOslo|007|",
        'Port, Fee\n\nTromsø, "1,5"\nOslo, 007',
        "Port\tFee\nTromsø\t1,5\nOslo\t007".encode("utf-16"),
    ],
)
def test_csv_as_spreadsheets_save_it(body):
    assert read(body, "text/csv").text == TABLE


def test_csv_title_row_stands_above_the_table():
    assert read("Fees;\nPort;Fee\nTromsø;1,5\nOslo;007", "text/csv").text == f"Fees\n\n{TABLE}"


def test_csv_header_with_unnamed_columns_stays_the_header():
    assert read("name,,\nbob,1,2\nann,3,4", "text/csv").text.startswith("| name |  |  |\n| ---")
    assert read("name\nSmith, John\nLee\nDoe, Jane", "text/csv").format == "text"
    assert read("Fees,,\nPort,2023,2024\nOslo,3,4", "text/csv").text.startswith("Fees\n\n| Port")


@pytest.mark.parametrize(
    "hidden",
    [
        "<!-- CANARY\n\n`x` -->",
        '<div style="display: none"><div>A</div>\n\nCANARY</div>',
        "<SPAN hidden>CANARY</span>",
        '<p class="sr-only">CANARY</p>',
        "<script>CANARY</script>",
        "[//]: # (CANARY)",
    ],
)
def test_markdown_loses_what_it_hides_except_in_code(hidden):
    assert read(f"Before\n\n{hidden}\n\nAfter", "text/markdown").text.split() == ["Before", "After"]
    line = hidden.replace("\n", "")
    shown = f"```html\n{hidden}\n```\n\nSee ``{line}``.\n\n    {line}\n\nA <p hidden> tag"
    assert read(shown, "text/markdown").text == shown


def test_csv_cells_stay_in_their_table():
    text = read('a,b\n"x|y\\","one\n# two [z](u)",extra', "text/csv").text
    assert text == "| a | b |  |\n| --- | --- | --- |\n| x\\|y\\\\ | one # two \\[z](u) | extra |"


def test_csv_with_an_unclosed_quote_is_given_as_written():
    source = 'a,b\n"1,2\n3,4'
    assert read(source, "text/csv").text == source


def test_rss_with_a_stray_ampersand():
    document = read(RSS.encode("windows-1251"), "application/rss+xml")
    assert document.title == "Harbour & town"
    assert document.text == (
        "## Погода\n\n2024-03-05 · <https://example.com/news/1>\n\n"
        "See [the tariff](https://example.com/tariff)."
    )


def test_atom_prefers_content_to_summary():
    assert read(ATOM).text == (
        "## Fix \\<b> in \\[links]\n\n2024-03-05 · Harbour Office · <https://example.com/v2>\n\n"
        "The whole entry."
    )


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    start=st.sampled_from([b"", b"<rss>", b"<html>", b"---\ntitle:", b'{"', b"%PDF-", b"PK\3\4"]),
    rest=st.binary() | st.text('",;\n\r\\<>&#[]()é ab').map(str.encode),
    content_type=st.sampled_from(["", "text/csv", "text/html", "text/markdown"]),
)
def test_any_bytes_give_encodable_text_or_a_reason(start, rest, content_type):
    with suppress(ProviderError):
        text = read(start + rest, content_type).text
        assert text.encode(errors="replace").decode() == text


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("berth,fee\n" + "small,£41\nlarge,£78\n", "cp1252"),
        ("berth,fee\n" + "small,£41\nlarge,£78\n" * 1500, "cp1252"),
        ("berth,fee\n" + "small,41\n" * 30_000 + "large,£78\n", "cp1252"),
        ("berth,fee\n" + "small,41\n" * 30_000 + "large,£78\n", "utf-8"),
        ("berth,fee\nsmall,£41\nlarge,£78\n", "utf-16-le"),
        ("Opłata za cumowanie wzrosła w Łodzi o dziesięć złotych.", "cp1250"),
        ("Część łodzi wciąż stoi w porcie, choć świeci słońce.", "iso8859-2"),
    ],
    ids=lambda value: value[-10:],
)
def test_a_file_that_names_no_encoding_reads_as_its_utf_8_copy_does(text, encoding):
    assert read(text.encode(encoding), "") == read(text.encode(), "text/plain; charset=utf-8")


@pytest.mark.parametrize(
    ("rows", "cells"),
    [
        ('1\t"Live\t10\n2\tPlain\t20\n3\tThe 12"\t30', ['"Live', "Plain", 'The 12"']),
        ('1\t"Best" of\t10\n2\t"Open\t20', ['"Best" of', '"Open']),
        ('1\t"Two\nlines"\t10\n2\t"Say ""hi"""\t20', ["Two lines", 'Say "hi"']),
    ],
)
def test_tsv_with_and_without_quoting(rows, cells):
    table = read(f"id\ttitle\tsize\n{rows}", "text/tab-separated-values").text
    assert [line.split(" | ")[1] for line in table.split("\n")[2:]] == cells


@pytest.mark.parametrize(
    ("data", "shown"),
    [
        ({"application/json": {"höhe": [4]}}, '```json\n{"höhe": [4]}\n```'),
        ({"application/json": 0, "text/plain": "<JSON object>"}, "```json\n0\n```"),
        ({"application/vnd.plotly.v1+json": {}}, "application/vnd.plotly.v1+json, which is not"),
        ({"text/html": "<script>draw()</script>"}, "text/html, which is not shown"),
    ],
)
def test_no_output_of_a_notebook_is_dropped_in_silence(data, shown):
    outputs = [{"output_type": "display_data", "data": data}]
    cell = {"cell_type": "code", "source": "x", "outputs": outputs}
    assert shown in read(json.dumps({"cells": [cell], "nbformat": 4}), "").text


def test_a_notebook_is_its_cells_and_their_text_outputs():
    outputs = [
        {"output_type": "stream", "text": ["10%\r100%\n", "done\n"]},
        {"output_type": "display_data", "data": {"image/png": "QUJD" * 200}},
        {"output_type": "execute_result", "data": {"text/html": "<p>A <b>table</b></p>"}},
        {"output_type": "error", "traceback": ["\x1b[0;31mKeyError\x1b[0m: ```"]},
    ]
    cells = [
        {"cell_type": "markdown", "source": ["# Tides\n", "\n", "High."]},
        {"cell_type": "code", "source": "plot()", "outputs": outputs},
    ]
    notebook = {"cells": cells, "metadata": {"language_info": {"name": "r"}}, "nbformat": 4}
    document = read(json.dumps(notebook), "text/plain")
    assert document.title == "Tides"
    assert document.text == (
        "# Tides\n\nHigh.\n\n```r\nplot()\n```\n\nOutput:\n\n```text\n100%\ndone\n```\n\n"
        "[A picture, which is not shown]\n\nA **table**\n\n````text\nKeyError: ```\n````"
    )
    assert read('{"nbformat": 4, "cells": [1]}', "").format == "json"
