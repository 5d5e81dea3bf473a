"""Headings, paragraphs, lists, columns and running heads."""

import re
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.read.documents.pdfs import make_pdf, put, rule, text_page
from tests.read.pdf.reading import PROSE, page_text, read

REPORT = (Path(__file__).parents[1] / "documents" / "report.pdf").read_bytes()
PARAGRAPH = " ".join(PROSE)
WEST = [f"the western quay had {n} boats tied up along it" for n in range(5)]
EAST = [f"the eastern quay had {n} barges moored beside it" for n in range(5)]


def test_a_word_processors_pdf_has_page_marks_structure_and_metadata():
    document = read(REPORT)
    first, second = document.text.split("\n\n[page 2]\n\n")
    assert first.startswith("[page 1]\n\n# Harbour fees\n\nThe cap is 40 seats.")
    assert "\n\n## Steps\n\n" in first
    assert "\n\\# not a heading" in first
    assert second.startswith("Привет, café.")
    assert "\n| Oslo | A\\|1 | 40 |\n|  | B2 | 55 |\n| Total |  | 95 |" in second
    assert (document.format, document.title) == ("pdf", "Harbour report")
    assert (document.author, document.published, document.notes) == ("Harbour Office", None, ())


def test_pdf_is_found_behind_stray_bytes():
    assert read(b"Warning: headers sent\n" + REPORT).format == "pdf"


def test_headings_are_told_by_size_and_weight_and_captions_are_none():
    assert page_text(
        put(50, 740, "The canal", 18, "B"),
        text_page(*PROSE, top=720),
        put(50, 650, "Opening hours", font="B"),
        text_page(*PROSE, top=645),
        put(50, 570, "Figure 2. The gates", font="B"),
        text_page(*PROSE, top=560),
    ).split("\n\n") == [
        *("# The canal", PARAGRAPH),
        *("## Opening hours", PARAGRAPH),
        *("Figure 2. The gates", PARAGRAPH),
    ]


def test_an_indent_starts_a_paragraph():
    second = put(70, 704, PROSE[0]) + text_page(*PROSE[1:], top=704)
    assert page_text(text_page(*PROSE), second) == f"{PARAGRAPH}\n\n{PARAGRAPH}"


def test_lists_keep_their_items_and_depth():
    assert page_text(
        put(50, 700, "•") + put(65, 700, "Call ahead on the radio, and wait for the keeper to"),
        put(65, 686, "answer"),
        put(70, 672, "•") + put(85, 672, "Channel 12"),
        put(50, 658, "•") + put(65, 658, "Moor"),
    ) == ("- Call ahead on the radio, and wait for the keeper to answer\n  - Channel 12\n- Moor")


def test_bullets_that_are_drawn_as_shapes_make_a_list():
    items = [
        f"50 {y + 1} 4 4 re f " + put(62, y, text) for y, text in ((700, "Call"), (686, "Moor"))
    ]
    assert page_text(*items) == "- Call\n- Moor"


def test_a_watermark_does_not_join_columns():
    mark = "q 0.8 0.6 -0.6 0.8 200 600 cm " + put(0, 0, "DRAFT", 60, state="0.8 g") + "Q "
    text = page_text(text_page(*WEST, top=700), mark, text_page(*EAST, left=320, top=700))
    assert text == f"{' '.join(WEST + EAST)}\n\nDRAFT"


def test_code_keeps_its_lines_and_indents():
    code = text_page("if full:", "    wait  = 1", top=700, font="M")
    assert page_text(text_page(*PROSE), code) == f"{PARAGRAPH}\n\n```\nif full:\n    wait  = 1\n```"


@pytest.mark.parametrize("across", [False, True], ids=["by column", "line by line"])
def test_columns_are_read_one_after_the_other(across):
    west = [put(50, 700 - 14 * row, line) for row, line in enumerate(WEST)]
    east = [put(320, 700 - 14 * row, line) for row, line in enumerate(EAST)]
    drawn = (
        [line for pair in zip(west, east, strict=True) for line in pair] if across else west + east
    )
    text = page_text(put(280, 60, "Foot"), *drawn, put(200, 740, "Count of the vessels", 18))
    assert text == f"# Count of the vessels\n\n{' '.join(WEST + EAST)}\n\nFoot"


def test_a_sentence_goes_on_past_the_footnote_that_ends_its_column():
    note = put(50, 600, "Counted at noon.", 7)
    text = page_text(text_page(*WEST, top=700), note, text_page(*EAST, left=320, top=700))
    assert text == f"{' '.join(WEST + EAST)}\n\nCounted at noon."


def test_code_inside_a_sentence_stays_inside_it():
    page = text_page(*PROSE[:2]), put(70, 710, "queue.pop", font="M"), put(50, 685, PROSE[2])
    assert page_text(*page) == f"{' '.join(PROSE[:2])}\n\n```\nqueue.pop\n```\n\n{PROSE[2]}"


def test_a_page_on_its_side_is_read_upright():
    assert page_text("0 1 -1 0 800 0 cm ", text_page(*PROSE, top=700)) == PARAGRAPH


def test_running_heads_leave_the_text_but_a_warning_stays_once():
    def page(number):
        foot = put(50, 40, f"Page {number + 10} of 40")
        return put(50, 760, "Draft, not agreed") + text_page(*PROSE, top=700) + foot

    text = read(make_pdf([page(number) for number in range(4)])).text
    assert text.startswith("[page 1]\n\nDraft, not agreed\n\n")
    assert text.endswith("".join(f"\n\n[page {n}]\n\n{PARAGRAPH}" for n in (2, 3, 4)))


def test_footnotes_that_count_up_with_the_pages_are_kept():
    notes = ["1 Ibid., p. 40", "2 Ibid., p. 17", "3 Ibid., p. 92"]
    text = read(make_pdf([text_page(*PROSE) + put(50, 60, note, 8) for note in notes])).text
    assert re.findall(". Ibid.*", text) == notes


def test_commands_in_a_shaded_box_are_code_although_some_hold_figures():
    commands = "$ touch a b", "$ chmod 644 a", "$ chmod 600 b", "$ ls -l"
    listing = "-rw-r--r-- 1 pat Oct 16 21:39 a", "-rw------- 1 pat Oct 16 21:35 b"
    box = "q 0.9 g 45 660 400 90 re f Q " + text_page(*commands, *listing, top=752, font="M")
    text = page_text(box, text_page(*PROSE * 2, top=600))
    assert text.startswith("\n".join(["```", *commands, *listing, "```"]))


def test_tokens_that_a_listing_sets_a_little_apart_stay_together():
    code = "BT /M 10 Tf 50 600 Td [(cd) -800 (/) -270 (usr) -270 (/) -270 (share)] TJ ET"
    assert page_text(text_page(*PROSE), code).endswith("```\ncd /usr/share\n```")


def test_an_address_after_a_bullet_is_an_item_and_not_code():
    item = put(50, 600, "•") + put(60, 600, "https://example.com/tides", font="M")
    assert page_text(text_page(*PROSE), item).endswith("\n\n- https://example.com/tides")


def test_a_line_that_begins_two_pages_by_chance_is_no_running_head():
    starts = ["Usage", "Usage", "Details", "Value", "Notes"]
    pages = [put(50, 740, start) + text_page(*PROSE, top=600) for start in starts]
    assert read(make_pdf(pages)).text.count("Usage") == 2


def test_numbered_headings_at_the_top_of_each_page_are_no_running_heads():
    pages = [put(50, 750, f"Lesson {n}", 16) + text_page(*PROSE, top=700) for n in (1, 2, 3)]
    assert re.findall("# Lesson .", read(make_pdf(pages)).text) == [
        f"# Lesson {n}" for n in (1, 2, 3)
    ]


_PLACES = st.tuples(st.integers(1, 12), st.integers(40, 55))


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.dictionaries(
        _PLACES,
        st.tuples(st.sampled_from("FBM"), st.sampled_from([6, 10, 14])),
        min_size=1,
        max_size=60,
    ),
    st.lists(st.tuples(_PLACES, _PLACES), max_size=8),
)
def test_no_arrangement_loses_or_invents_a_word(places, boxes):
    words = {place: f"{'wW'[place[0] % 2]}{place[0]}x{place[1]}z" for place in places}
    shown = [
        put(45 * x, 13 * y, words[x, y], size, font) for (x, y), (font, size) in places.items()
    ]
    rules = [
        rule(45 * x - 2, 13 * y - 3, 45 * u - 2, 13 * y - 3)
        + rule(45 * x - 2, 13 * y - 3, 45 * x - 2, 13 * v - 3)
        for (x, y), (u, v) in boxes
    ]
    assert Counter(re.findall(r"[wW]\d+x\d+z", page_text(*shown, *rules))) == Counter(
        words.values()
    )
