"""What Office files mean beyond their plain text. LibreOffice 7.4 wrote the samples."""

import io
import re
from zipfile import ZipFile

import pytest

from tests.read.test_documents import edited, read, sample

WATER = "We found 10^6 cells and CO_2 on days 10-12, for ~~£20~~ £15. A note[^1] follows."
W = 'xmlns="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
W += " " + W.replace("xmlns", "xmlns:w")
RAISED, WHITE = '<vertAlign w:val="superscript"/>', '<color w:val="FFFFFF"/>'
LEVEL = '<lvl w:ilvl="{}"><start w:val="1"/><numFmt w:val="decimal"/><lvlText w:val="{}"/></lvl>'
NUMBERING = (
    f'<abstractNum w:abstractNumId="0">{LEVEL.format(0, "%1")}{LEVEL.format(1, "%1.%2")}'
    '</abstractNum><num w:numId="1"><abstractNumId w:val="0"/></num>'
)


def zipped(parts, base=None):
    buffer = io.BytesIO()
    if base:
        with ZipFile(io.BytesIO(sample(base))) as source:
            parts = {name: source.read(name) for name in source.namelist()} | parts
    with ZipFile(buffer, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def docx(body, styles=""):
    parts = {
        "word/document.xml": f"<document {W}><body>{body}</body></document>",
        "word/styles.xml": f"<styles {W}>{styles}</styles>",
        "word/numbering.xml": f"<numbering {W}>{NUMBERING}</numbering>",
        "word/footnotes.xml": f"<footnotes {W}/>",
    }
    return read(zipped(parts, "report.docx"))


def run(text, look=""):
    return f'<r><rPr>{look}</rPr><t xml:space="preserve">{text}</t></r>'


def style(name, content):
    return f'<style w:type="paragraph" w:styleId="{name}">{content}</style>'


def xlsx(rows, after="", before="", calculation=""):
    space = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
    relations = 'xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships"'
    sheets = '<sheets><sheet name="A" sheetId="1" r:id="rId2"/></sheets>'
    data = f"{before}<sheetData>{rows}</sheetData>{after}"
    parts = {
        "xl/workbook.xml": f"<workbook {space} {relations}>{sheets}{calculation}</workbook>",
        "xl/worksheets/sheet1.xml": f"<worksheet {space}>{data}</worksheet>",
    }
    return read(zipped(parts, "fees.xlsx"))


def row(number, *cells, state=""):
    cells = (cell if "<" in str(cell) else f"<v>{cell}</v>" for cell in cells)
    inner = "".join(f'<c r="{x}{number}">{cell}</c>' for x, cell in zip("AB", cells, strict=False))
    return f'<row r="{number}" {state}>{inner}</row>'


@pytest.mark.parametrize(
    ("runs", "text"),
    [
        (run("10") + run("-", RAISED) + run("3", RAISED) + run(" mol"), "10^-3 mol"),
        (run("x") + run("n+1", '<rStyle w:val="Low"/>'), "x_(n+1)"),
        (run("the 2") + run("nd", RAISED), "the 2nd"),
        (run("5 ") + '<r><sym w:font="Symbol" w:char="F06D"/></r>' + run("g"), "5 μg"),
        (run("p ") + run("£", '<rFonts w:ascii="Symbol"/>') + run(" 1"), "p ≤ 1"),
        ('<r><sym w:font="Wingdings" w:char="00FC"/></r>', "✓"),
        ('<r><sym w:font="Webdings" w:char="F021"/></r>', "�"),
        ('<r><sym w:font="Unknown" w:char="F0B3"/></r>', "�"),
        ("<r><t>10</t><noBreakHyphen/><t>12</t></r>", "10-12"),
        (run("10") + run("6", '<position w:val="8"/>'), "10^6"),
        (run("See ") + run("the chart", '<position w:val="8"/>'), "See the chart"),
        (run("eight", "<dstrike/>") + run(" five"), "~~eight~~ five"),
        (f"<del><r><delText>old</delText></r></del><ins>{run('new')}</ins>", "new"),
        (f"<moveFrom>{run('twice ')}</moveFrom><moveTo>{run('once')}</moveTo>", "once"),
        (run("white on blue", WHITE + '<shd w:val="clear" w:fill="003366"/>'), "white on blue"),
    ],
)
def test_word_text_keeps_its_meaning(runs, text):
    styles = style("Base", '<rPr><vertAlign w:val="subscript"/></rPr>')
    document = docx(f"<p>{runs}</p>", styles + style("Low", '<basedOn w:val="Base"/>'))
    assert (document.text, document.notes) == (text, ())


@pytest.mark.parametrize("look", [WHITE, '<sz w:val="2"/>', "<vanish/>"])
def test_word_text_that_nobody_sees_is_dropped_with_a_note(look):
    document = docx(f"<p>{run('Seen.')}{run('CANARY', look)}</p>")
    assert (document.text, document.notes) == ("Seen.", ("Left out 6 characters of hidden text.",))


def test_white_text_in_a_table_is_kept():
    assert "Port" in docx(f"<tbl><tr><tc><p>{run('Port', WHITE)}</p></tc></tr></tbl>").text


def test_word_equations_and_text_boxes():
    math = 'xmlns="http://schemas.openxmlformats.org/officeDocument/2006/math"'
    fraction = f"<oMath {math}><f><num><r><t>a</t></r></num><den><r><t>b</t></r></den></f></oMath>"
    box = f"<r><pict><txbxContent><p>{run('10')}{run('2', RAISED)}</p></txbxContent></pict></r>"
    text = docx(f"<p>{fraction}</p><p>{box}</p>").text
    assert r"\frac{a}{b}" in text
    assert text.endswith("10^2")


def test_section_numbers_follow_the_level_in_the_style():
    levels = (
        '<pPr><numPr><ilvl w:val="{0}"/><numId w:val="1"/></numPr><outlineLvl w:val="{0}"/></pPr>'
    )
    styles = style("H0", levels.format(0)) + style("H1", levels.format(1))
    body = "".join(f'<p><pPr><pStyle w:val="H{n}"/></pPr>{run("T")}</p>' for n in (0, 1, 1, 0, 1))
    assert docx(body, styles).text.split()[1::3] == ["1", "1.1", "1.2", "2", "2.1"]


def test_raised_text_on_a_slide():
    raised = b'Summer 10</a:t></a:r><a:r><a:rPr baseline="30000"/><a:t>3'
    deck = edited("talk.pptx", "ppt/slides/slide1.xml", b"Summer traffic", raised)
    assert "Summer 10^3" in read(deck).text


def test_filtered_rows_are_shown_and_hidden_ones_counted():
    rows = row(1, 11, 91) + row(2, 22, state='hidden="1"') + row(3, 33, state='hidden="1"')
    columns = '<cols><col min="2" max="99" hidden="1"/></cols>'
    document = xlsx(rows, '<autoFilter ref="A1:B2"/>', columns)
    assert [n for n in ("11", "22", "33", "91") if n in document.text] == ["11", "22"]
    assert document.notes == (
        "Includes 1 row that a filter or a closed group hides.",
        "Left out 1 hidden row, 1 hidden column, which totals may still count.",
    )


@pytest.mark.parametrize(
    ("result", "calculation", "shown"),
    [
        ("", "", "=SUM(A1:A2)"),
        ("<v/>", "", "=SUM(A1:A2)"),
        ("<v>0</v>", '<calcPr fullCalcOnLoad="1"/>', "=SUM(A1:A2)"),
        ("<v>0</v>", "", "0"),
        ("<v>12</v>", '<calcPr fullCalcOnLoad="1"/>', "12"),
    ],
)
def test_a_formula_without_a_result_is_shown_as_written(result, calculation, shown):
    rows = row(1, 5) + row(2, 7) + row(3, f"<f>SUM(A1:A2)</f>{result}")
    document = xlsx(rows, calculation=calculation)
    assert document.text.endswith(f"| {shown} |")
    assert bool(document.notes) == shown.startswith("=")


@pytest.mark.parametrize("name", ["water.odt", "water.rtf"])
def test_other_word_processors_files(name):
    document = read(sample(name))
    assert document.text.replace("‑", "-") == f"# Water\n\n{WATER}\n\n[^1]: Counted twice."
    assert document.notes == ("Left out 6 characters of hidden text.",)


@pytest.mark.parametrize("name", ["fees.ods", "fees.xls"])
def test_other_spreadsheets_read_as_xlsx_does(name):
    assert read(sample(name)).text == read(sample("fees.xlsx")).text


def test_an_xls_counts_its_hidden_rows():
    body = bytearray(sample("fees.xls"))
    body[body.index(b"\x08\x02\x10\x00\x01\x00") + 16] |= 0x20
    document = read(bytes(body))
    assert "2024-03-05" not in document.text
    assert "1 hidden or filtered row" in document.notes[0]


def test_odp_marks_each_slide_above_its_title():
    text = read(sample("talk.odp")).text
    assert text.startswith("[slide 1]\n\n## Why berths fill")
    assert "[slide 2]\n\n[slide 3]\n\n## Fees" in text


def epub(body):
    parts = {
        "mimetype": "application/epub+zip",
        "META-INF/container.xml": '<container><rootfiles><rootfile full-path="a.opf"/></rootfiles>'
        "</container>",
        "a.opf": '<package xmlns:dc="http://purl.org/dc/elements/1.1/"><metadata><dc:title>Tides'
        '</dc:title></metadata><manifest><item id="a" href="a.xhtml"/></manifest>'
        '<spine><itemref idref="a"/></spine></package>',
        "a.css": "p { margin: 0 } span.low, .other { vertical-align: sub }",
        "a.xhtml": f"<html><body>{body}</body></html>",
    }
    return read(zipped(parts))


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ('10<sup>6</sup> of CO<span class="low">2</span>', "10^6 of CO_2"),
        ("<div>12</div><div><span>34</span></div>", "12\n\n34"),
        ("<dl><dt>neap</dt><dd>least</dd></dl>", "neap\n\nleast"),
        ("<ruby>港<rp>[</rp><rt>みなと</rt><rp>]</rp></ruby>", "港(みなと)"),
    ],
)
def test_epub(body, text):
    document = epub(body)
    assert (document.title, document.text) == ("Tides", f"# Tides\n\n{text}")


def test_a_comment_is_counted_and_stays_out_of_its_sentence():
    comment = b"<office:annotation><text:p>7 at most</text:p></office:annotation>"
    document = read(edited("water.odt", "content.xml", b"We found", b"We" + comment + b" found"))
    assert "We found 10^6" in document.text
    assert document.notes[-1] == "Left out 1 comment."
    comments = f"<comments {W}><comment/><comment/></comments>"
    assert (
        "Left out 2 comments." in read(zipped({"word/comments.xml": comments}, "report.docx")).notes
    )


def test_words_headers_and_footers_come_once_without_page_numbers():
    header = (
        f"<hdr {W}><p>{run('Draft')}{run('unseen', '<vanish/>')}</p><p>{run('Page 2')}</p></hdr>"
    )
    text = read(zipped({f"word/header{n}.xml": header for n in (1, 2)}, "report.docx")).text
    assert re.findall("Header or footer.*", text) == ["Header or footer: Draft"]


def test_struck_cells_are_marked_or_named():
    space = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
    fonts = '<fonts><font><strike val="0"/></font><font><strike/></font></fonts>'
    formats = '<cellXfs><xf fontId="0"/><xf fontId="1"/></cellXfs>'
    runs = "<r><rPr><strike/></rPr><t>May </t></r><r><t>June</t></r>"
    rows = (
        '<row r="1"><c r="A1" t="s" s="1"><v>0</v></c><c r="B1" t="s" s="0"><v>0</v></c></row>'
        '<row r="2"><c r="A2" t="s"><v>1</v></c><c r="B2" s="1"><v>89</v></c></row>'
    )
    parts = {
        "xl/styles.xml": f"<styleSheet {space}>{fonts}{formats}</styleSheet>",
        "xl/sharedStrings.xml": f"<sst {space}><si><t>Open</t></si><si>{runs}</si></sst>",
        "xl/worksheets/sheet1.xml": f"<worksheet {space}><sheetData>{rows}</sheetData></worksheet>",
    }
    document = read(zipped(parts, "fees.xlsx"))
    assert "| ~~Open~~ | Open |" in document.text
    assert "| ~~May~~ June | 89 |" in document.text
    assert "Struck out, but not marked so: 1 value (B2)." in document.notes


def test_struck_cells_of_an_ods_are_marked():
    names = ("office", "style", "table", "text")
    spaces = " ".join(f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in names)
    content = f"""<office:document-content {spaces}><office:automatic-styles>
    <style:style style:name="s"><style:text-properties style:text-line-through-type="single"/>
    </style:style></office:automatic-styles><office:body><office:spreadsheet><table:table>
    <table:table-column table:default-cell-style-name="s"/>
    <table:table-row><table:table-cell><text:p>89</text:p></table:table-cell>
    <table:table-cell><text:p>In <text:span text:style-name="s">May</text:span> June</text:p>
    </table:table-cell></table:table-row></table:table></office:spreadsheet></office:body>
    </office:document-content>"""
    assert "| ~~89~~ | In ~~May~~ June |" in read(zipped({"content.xml": content}, "fees.ods")).text
