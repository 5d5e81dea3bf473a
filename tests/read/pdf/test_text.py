"""A PDF's characters, as a reader of the page sees them."""

import pytest

from researchpack.read.documents.pdf.characters import letters
from tests.read.documents.pdfs import SCAN, make_pdf, put, rule, text_page
from tests.read.pdf.reading import PROSE, page_text, read

HIDDEN_NOTE = "text that a reader cannot see was dropped from pages: 1"


def with_script(before, script, rise, after):
    return (
        f"BT /F 10 Tf 50 700 Td ({before}) Tj /F 6 Tf {rise} Ts ({script}) Tj"
        f" /F 10 Tf 0 Ts ({after}) Tj ET "
    )


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        (("about 10", "6", 4, " cells"), "about 10^6 cells"),
        (("at 10", "-3", 4, " mol"), "at 10^-3 mol"),
        (("It cost $120", "3", 4, "."), "It cost $120^3."),
        (("as others found", "4,5", 4, " too"), "as others found^(4,5) too"),
        (("2", "1024", 4, ""), "2^1024"),
        (("pure H", "2", -2, "O"), "pure H_(2)O"),
        (("the 21", "st", 4, " of May"), "the 21st of May"),
        (("", "7", 4, "Crew are not counted."), "7 Crew are not counted."),
    ],
)
def test_raised_and_lowered_text_stays_apart_from_its_neighbours(parts, expected):
    assert page_text(with_script(*parts)) == expected


def test_a_fonts_own_raised_figures_stay_raised():
    page = put(50, 700, "10³ boats paid.²³ Pier2 has 103.", font="U")
    assert page_text(page, letters={"²": "2", "³": "3"}) == "10³ boats paid.²³ Pier2 has 103."


def test_cyrillic_that_passes_for_accented_letters_is_read_as_cyrillic():
    shown = "Плата за стоянку".encode("cp1251").decode("cp1252")
    page = put(50, 700, shown) + put(50, 600, "café", font="B")
    assert page_text(page) == "Плата за стоянку\n\ncafé"
    assert page_text(put(50, 700, "été, créée, þýðið")) == "été, créée, þýðið"


def test_letters_drawn_later_in_another_font_take_their_places():
    line = "BT /F 10 Tf 50 700 Td [(the caf) -556 (s take) -1140 (5 a day)] TJ ET "
    later = put(80.1, 700, "é", font="B") + put(114.8, 700, "±", font="B")
    assert page_text(line, later) == "the cafés take ± 5 a day"


LIMIT = put(50, 700, "The limit is nine six knots.")  # "nine" runs from 100 to 119


@pytest.mark.parametrize(
    ("stroke", "expected"),
    [
        (rule(100, 703, 119, 703), "The limit is ~~nine~~ six knots."),
        (rule(100, 698.5, 119, 698.5), "The limit is nine six knots."),
        (rule(20, 703, 500, 703), "The limit is nine six knots."),
    ],
    ids=["struck", "underlined", "a chart's grid"],
)
def test_struck_words_are_marked(stroke, expected):
    assert page_text(LIMIT, stroke) == expected


def test_a_typewritten_page_keeps_its_struck_words_and_joins_its_broken_ones():
    page = text_page("a fine of nine six", top=714, font="M") + rule(110, 703, 134, 703)
    page += text_page("paid to the har-", "bour", top=600, font="M")
    assert page_text(page) == "a fine of ~~nine~~ six\n\npaid to the harbour"


def test_words_that_a_reviewer_struck_out_are_marked():
    mark = (
        "/Subtype /StrikeOut /Rect [100 698 119 710] /QuadPoints [100 710 119 710 100 698 119 698]"
    )
    assert page_text(LIMIT, annotations=(mark,)) == "The limit is ~~nine~~ six knots."


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (("the har-", "bour is"), "the harbour is"),
        (("a sea-wall and the old sea-", "wall"), "a sea-wall and the old sea-wall"),
        (
            ("a breakwater, break water or break-", "water"),
            "a breakwater, break water or breakwater",
        ),
        (("pre-", "and post-war"), "pre- and post-war"),
        (("an os-arm64 or os-", "arm64 build"), "an os-arm64 or os-arm64 build"),
        (("ages 18-", "65 only"), "ages 18-65 only"),
        (("after COVID-", "19 came"), "after COVID-19 came"),
        (("the anti-", "TNF drug"), "the anti-TNF drug"),
        (("a well-", "known port"), "a well-known port"),
        (("ship-to-", "shore radio"), "ship-to-shore radio"),
    ],
)
def test_a_hyphen_at_a_line_end_stays_only_if_it_is_real(lines, expected):
    assert page_text(text_page(*lines)) == expected


def test_a_forms_values_stand_beside_their_labels():
    def field(name, y, entries):
        return f"/Subtype /Widget /T ({name}) /Rect [150 {y - 4} 300 {y + 12}] {entries}"

    labels = ["Boat:", "Berth:", "Insured:", "Code:", "Office use:"]
    text = page_text(
        *(put(50, 700 - 50 * row, label) for row, label in enumerate(labels)),
        annotations=(
            field("a", 700, "/FT /Tx /V (Sea Otter)"),
            field("b", 650, "/FT /Ch /Ff 131072 /Opt [[(n) (North)] [(s) (South)]] /V (s)"),
            field("c", 600, "/FT /Btn /V /Yes /AS /Yes /AP << /N << /Yes 3 0 R >> >>"),
            field("d", 550, "/FT /Tx /Ff 8192 /V (a password)"),
            field("e", 500, "/FT /Tx /F 2 /V (hidden)"),
        ),
    )
    assert text == "Boat: Sea Otter\n\nBerth: South\n\nInsured: ☒\n\nCode:\n\nOffice use:"


def test_hebrew_reads_from_the_right_and_its_numbers_from_the_left():
    letters = dict(zip("abcdefg", "מחירשקל", strict=True))
    assert page_text(put(400, 700, "gfe 250 dcba", font="U"), letters=letters) == "מחיר 250 שקל"


def test_latin_words_keep_their_order_inside_hebrew():
    letters = dict(zip("abcdefg", "מחירשקל", strict=True))
    line = put(400, 700, "gfe gfe NEW YORK dcba", font="U")
    assert page_text(line, letters=letters) == "מחיר NEW YORK שקל שקל"


def test_hebrew_drawn_letter_by_letter_keeps_its_brackets_and_full_stop():
    letters = dict(zip("abdeg", "מחרשל", strict=True))
    shown = [".2020", " ", r"\(", *"ge", r"\)", " ", *"dba"]
    line = "BT /U 10 Tf 400 700 Td " + " ".join(f"({piece}) Tj" for piece in shown) + " ET"
    assert page_text(line, letters=letters) == "מחר (של) 2020."


def test_spaced_out_capitals_are_closed_up():
    assert page_text(put(50, 700, "T O L L S  D U E")) == "TOLLS DUE"


def test_an_arabic_ligature_keeps_its_letters_in_order():
    letters = {"a": "خ", "b": "لا", "c": "ل"}
    assert page_text(put(400, 700, "cba", font="U"), letters=letters) == "خلال"


def test_japanese_that_runs_downwards_is_read_from_the_right():
    text = "みなとのふねはあさはやくでてゆうがたにもどります"
    codes = "abcdefghijklmnopqrstuvwx"
    page = [put(300 - 20 * (n // 8), 700 - 11 * (n % 8), x, font="U") for n, x in enumerate(codes)]
    assert page_text(*page, letters=dict(zip(codes, text, strict=True))) == text


def test_widely_spaced_lines_of_a_script_with_no_capitals_are_one_paragraph():
    lines = [put(50, 700 - 18 * n, "ab" * 15, font="U") for n in range(3)]
    assert page_text(*lines, letters={"a": "港", "b": "口"}) == "港口" * 45


def test_ligatures_become_letters():
    assert page_text(put(50, 700, "the o#ce", font="U"), letters={"#": "ﬃ"}) == "the office"


def test_a_character_with_no_letter_is_marked():
    document = read(make_pdf([put(50, 700, "a #aw in it", font="U")], letters={"#": "\uf002"}))
    assert document.text.endswith("a \ufffdaw in it")
    assert document.notes == ("\ufffd stands for letters that the PDF does not name, on pages: 1",)


def test_an_accent_drawn_over_a_letter_joins_it():
    assert (
        page_text("BT /F 10 Tf 50 700 Td [(G¨) 333 (odel wrote it´s)] TJ ET") == "Gödel wrote it´s"
    )


def test_a_space_drawn_by_spreading_two_letters_is_a_space():
    assert (
        page_text("BT /F 10 Tf 50 700 Td (belo) Tj 3 Tc (wf) Tj 0 Tc 31.9 0 Td (or) Tj ET")
        == "below for"
    )


@pytest.mark.parametrize(
    "hidden",
    [
        put(50, 600, "CANARY", state="1 g"),
        put(50, 600, "CANARY", state="3 Tr"),
        put(50, 600, "CANARY", size=0.5),
        "q 0 0 1 rg 40 590 99 30 re f Q " + put(50, 600, "CANARY", state="0 0 1 rg"),
        put(50, 600, "CANARY") + "40 590 99 30 re f ",
    ],
    ids=["white", "unpainted", "tiny", "blue on blue", "covered"],
)
def test_text_that_cannot_be_seen_is_dropped_with_a_note(hidden):
    document = read(make_pdf([text_page(*PROSE) + hidden]))
    assert document.text == "[page 1]\n\n" + " ".join(PROSE)
    assert document.notes == (HIDDEN_NOTE,)


@pytest.mark.parametrize(
    "shown",
    [
        "40 590 99 30 re f " + put(50, 600, "SHOWN", state="1 g"),
        "30 580 m 200 580 l 60 680 l f " + put(50, 600, "SHOWN", state="1 g"),
        put(50, 600, "SHOWN") + "q 0 0 1 1 re W n 40 590 99 30 re f Q ",
    ],
    ids=["white on a box", "white on a shape", "under a box that is clipped away"],
)
def test_text_that_only_seems_hidden_is_kept(shown):
    document = read(make_pdf([text_page(*PROSE) + shown]))
    assert document.text.endswith("SHOWN")
    assert not document.notes


def test_a_scans_own_ocr_layer_is_kept():
    document = read(make_pdf([SCAN + "3 Tr " + text_page(*PROSE)]))
    assert (document.text, document.notes) == ("[page 1]\n\n" + " ".join(PROSE), ())


@pytest.mark.parametrize("rotate", [0, 90])
def test_text_beyond_the_pages_edge_is_dropped(rotate):
    page = text_page("Left") + text_page("Right", left=570) + text_page("CANARY", left=-900)
    assert page_text(page, rotate=rotate) == "Left Right"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[page 9]", "\\[page 9]"),
        ("# one", "\\# one"),
        ("| a | b |", "\\| a | b |"),
        ("see ![x](y) <img> ~~z~~", "see ![x\\](y) \\<img> \\~~z\\~~"),
    ],
)
def test_text_cannot_forge_markup(text, expected):
    assert page_text(text_page(text)) == expected


@pytest.mark.parametrize(
    ("end", "start", "joined"),
    [
        ("https:", "//port.example/fees", "https://port.example/fees"),
        ("https://www.", "port.example/fees", "https://www.port.example/fees"),
        ("https://port.example.", "Boats wait", "https://port.example. Boats wait"),
    ],
)
def test_an_address_cut_at_a_lines_end_is_whole_again(end, start, joined):
    lines = f"The fees for all of the berths in the harbour are listed at {end}", f"{start} there."
    assert joined in page_text(text_page(*lines))


def test_the_ligatures_of_a_tex_bitmap_font_are_spelled_out():
    assert letters("e\x1ecient, \x1cnal, o\x0b \x1c", "") == "efficient, final, off \ufffd"
    assert letters("\x1cnal", "Garamond") == "\ufffdnal"
